"""Tables, features, domains and conditions, and the bundled datasets."""
