"""The estimators, and the entry points that accept any of them."""
