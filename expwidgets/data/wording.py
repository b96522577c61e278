"""Values as they are written in messages and conditions."""

from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """The Python value of a numpy scalar, which prints as the user wrote it."""
    return value.item() if isinstance(value, np.generic) else value


def listing(items: Any, most: int = 5) -> str:
    """The first few items, for a message."""
    shown = [repr(plain(item)) for item in items[:most]]
    return ", ".join(shown) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def written(value: float, is_date: bool = False) -> str:
    """A number, or a date held as seconds, as a person would write it."""
    if is_date:
        moment = np.datetime64(round(value * 1e6), "us")
        return str(np.datetime_as_string(moment, "auto")).replace("T", " ")
    return str(value).removesuffix(".0")
