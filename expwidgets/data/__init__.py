"""Features, their encoding, and the bundled datasets."""
