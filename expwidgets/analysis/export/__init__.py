"""A score card as SQL or as Python, to score rows without this library."""
