"""Values as they are written in messages and conditions."""

from collections.abc import Sequence

import numpy as np

from .arrays import Array, Label
from .moments import written_date


def plain(value: Label) -> Label:
    """The Python value of a numpy scalar, which prints as the user wrote it."""
    return value.item() if isinstance(value, np.generic) else value


def listing(items: Sequence[object] | Array, most: int = 5) -> str:
    """The first few items, for a message."""
    shown = ", ".join(repr(plain(item)) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def written(value: float, is_date: bool = False, time_zone: str = "") -> str:
    """A number, or a date held as seconds, as a person would write it."""
    return written_date(value, time_zone) if is_date else str(value).removesuffix(".0")
