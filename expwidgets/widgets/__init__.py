"""The views: each one's data, traits and static picture."""
