"""The error for work that is refused for its size."""


class TooLargeError(ValueError):
    """The work asked for is past a stated limit."""
