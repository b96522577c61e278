"""The models that expwidgets trains."""
