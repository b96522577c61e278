"""What one cell means, whatever container or dtype it came in."""

import math
import re
import struct
import unicodedata
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

from .moments import iso_date, seconds, written_date, zone_name

__all__ = [
    "CellValue",
    "as_float32_prints",
    "folded",
    "is_missing",
    "is_numeral",
    "match_key",
    "read_cell",
    "seconds",
    "spelling",
    "tidy",
]

CellValue: TypeAlias = bool | int | float | datetime | timedelta | str | None

# The soft hyphen, zero-width spaces, marks of direction and the byte order mark.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# Joiners change how some scripts are drawn, so a label keeps them. Matching ignores them.
_JOINERS = re.compile("[\u200c\u200d]")
_NUMERAL = re.compile(r"[-+]?(\d{1,40}\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.ASCII)
_TRUTH_VALUES = {"true": "1", "false": "0"}
_FLOAT32 = struct.Struct("f")
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def read_cell(cell: object) -> CellValue:
    """A cell as a plain Python value. None, NaN, NaT, NA and blank text are None."""
    if isinstance(cell, str):
        return _visible(cell) or None
    if cell is None or _is_nan(cell):
        return None
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return cell.astype(f"{cell.dtype.kind}8[us]").item()
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, float):
        return float(cell)
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real | Decimal):
        return float(cell)
    if isinstance(cell, datetime | timedelta):
        return cell
    if isinstance(cell, date):
        return datetime(cell.year, cell.month, cell.day)
    return _visible(str(cell)) or None


def _is_nan(cell: object) -> bool:
    try:
        return bool(cell != cell)
    except TypeError:  # pandas.NA has no truth value.
        return True


def is_missing(cell: object) -> bool:
    return read_cell(cell) is None


def tidy(text: str) -> str:
    """Text without stray spaces, and with its accents composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _visible(text: str) -> str:
    return " ".join(text.split()) if text.isascii() else tidy(_INVISIBLE.sub("", text))


def as_float32_prints(number: float) -> float:
    """0.7 for 0.699999988..., which is the float32 nearest to it. Other numbers stay the same."""
    if abs(number) > _LARGEST_FLOAT32 or _FLOAT32.unpack(_FLOAT32.pack(number))[0] != number:
        return number
    return float(str(np.float32(number)))


def spelling(cell: object) -> str:
    """A cell as a label. 3 and 3.0 are one label. Stray spaces and invisible marks do not count."""
    value = read_cell(cell)
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else as_float32_prints(value))
    if isinstance(value, datetime):
        return written_date(seconds(value), zone_name(value.tzinfo, value))
    return "" if value is None else str(value)


def folded(label: str) -> str:
    """What labels share that differ only in case, letter width or a closing full stop."""
    if label.isascii():
        text = " ".join(label.split())
    else:
        text = _visible(_JOINERS.sub("", unicodedata.normalize("NFKC", label)))
    return text.casefold().rstrip(".") or label


def match_key(label: str) -> str:
    """What all the forms of a label share, whichever dtype a file's reader gave it.

    "02134" and 2134 have one key. So have "250.00" and 250, "TRUE" and 1, and "Cork" and "CORK".
    """
    word = folded(label)
    if _NUMERAL.fullmatch(word):
        number = int(word) if word.lstrip("+-").isdigit() else float(word)
        return spelling(number) if math.isfinite(number) else word
    moment = iso_date(word)
    if moment is not None:
        return written_date(seconds(moment))
    return _TRUTH_VALUES.get(word, word)


def is_numeral(label: str) -> bool:
    return _NUMERAL.fullmatch(label) is not None
