"""Other libraries' models, read as functions that can be proved about."""
