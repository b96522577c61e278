"""A model's weights as bars."""
