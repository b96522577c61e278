"""The engine for sums of points, which answers by sorting."""
