"""What one cell means: a gap, a label or a moment."""

import unicodedata
from typing import Any

import numpy as np


def is_missing(cell: Any) -> bool:
    """None, NaN, NaT, NA or a blank string."""
    if isinstance(cell, str):
        return not cell.strip()
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA
        return True


def spelling(cell: Any) -> str:
    """A cell as a label. 3 and 3.0 are one label, and stray spaces do not count."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        cell = int(cell)
    return " ".join(unicodedata.normalize("NFC", str(cell)).split())


def folded(label: str) -> str:
    """What labels share that differ only in case, letter width or a closing full stop."""
    return spelling(unicodedata.normalize("NFKC", label)).casefold().rstrip(".") or label


def is_numeral(label: str) -> bool:
    return label.replace(".", "", 1).lstrip("-").isdigit()


def seconds(moment: Any) -> float:
    """A date as seconds since 1970, in UTC if it has a time zone."""
    if getattr(moment, "tzinfo", None):
        return moment.timestamp()
    return float(np.datetime64(moment, "us").astype(np.int64) / 1e6)
