"""The engine for decision diagrams, and their SDD files."""
