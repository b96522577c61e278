"""Columns and labels to features, and the diagnosis of bad input."""
