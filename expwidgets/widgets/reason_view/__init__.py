"""One row at a time, with its reason."""
