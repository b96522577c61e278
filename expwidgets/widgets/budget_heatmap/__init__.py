"""The budget table as a heatmap."""
