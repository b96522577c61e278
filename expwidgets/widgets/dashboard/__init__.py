"""The views of one model, linked."""
