"""A circuit's diagram, with a row's path."""
