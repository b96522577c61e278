"""Numbers, labels, names and parameters, as a record holds them.

A record is JSON but for two things, which a pickle takes as they are: numpy arrays, and objects
marked by `kept`. `json_form` turns both into JSON for a file.
"""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ..data.arrays import Array, Floats, Labels

Entry: TypeAlias = Any
"""Any part of a record."""
Record: TypeAlias = dict[str, Entry]

# Every JSON reader holds the whole numbers below this exactly.
SAFE_INTEGERS = 2**53
_MICROSECOND = timedelta(microseconds=1)
_PLAIN_TYPES: tuple[type, ...] = (int, float, list, tuple)


def write_real(number: float) -> str:
    """The shortest decimal that reads back as this float64."""
    return repr(float(number))


def read_reals(entry: Entry) -> Floats:
    return np.array(entry, np.float64)


def write_exact(number: int | Fraction) -> int | str:
    """A JSON integer where that is safe, or else text such as "1/3"."""
    is_safe = number.denominator == 1 and abs(number.numerator) < SAFE_INTEGERS
    return int(number) if is_safe else str(number)


def read_exact(entry: int | str) -> int | Fraction:
    if isinstance(entry, int):
        return entry
    numerator, _, denominator = entry.partition("/")
    return Fraction(int(numerator), int(denominator)) if denominator else int(numerator)


def kept(original: object, in_file: Entry) -> Entry:
    """An object that a pickle keeps as it is, and the entry that a file has in its place."""
    return SimpleNamespace(original=original, in_file=in_file)


def write_value(value: object) -> Entry:
    """A label, a name or a parameter, with its type."""
    if value is None or type(value) in (str, bool):
        return value
    if type(value) is int:
        return value if abs(value) < SAFE_INTEGERS else {"exact": str(value)}
    if type(value) is float:
        return {"real": write_real(value)}
    if type(value) is Fraction:
        return {"exact": f"{value.numerator}/{value.denominator}"}
    if type(value) is list:
        return write_values(value)
    if type(value) is tuple:
        return {"tuple": write_values(value)}
    if type(value) is dict:
        return {"map": [write_values(pair) for pair in value.items()]}
    if type(value) is date:
        return {"date": value.isoformat()}
    if type(value) is datetime and value.tzinfo is None:
        return {"time": value.isoformat()}
    # Whether a file can hold it is only asked when a file is written.
    return SimpleNamespace(original=value)


def write_values(values: Iterable[object]) -> list[Entry]:
    return [write_value(value) for value in values]


def read_value(entry: Entry) -> Any:
    match entry:
        case str() | int() | None:
            return entry
        case list():
            return [read_value(item) for item in entry]
        case SimpleNamespace():
            return entry.original
        case {"real": str(text)}:
            return float(text)
        case {"exact": str(text)}:
            return read_exact(text)
        case {"tuple": list(items)}:
            return tuple(read_value(items))
        case {"map": list(pairs)}:
            return dict(read_value(pairs))
        case {"date": str(text)}:
            return date.fromisoformat(text)
        case {"time": str(text)}:
            return datetime.fromisoformat(text)
        case {"microseconds": count}:
            return int(count) * _MICROSECOND
    raise ValueError(f"{entry!r} is not a value")


def write_labels(labels: Labels) -> Record:
    kind = labels.dtype.kind
    if kind == "M":
        labels_as_values = labels.astype(str).tolist()
    elif kind == "m":
        labels_as_values = labels.astype(np.int64).tolist()
    else:
        labels_as_values = labels.tolist()
    return {"type": label_type(labels.dtype), "values": write_values(labels_as_values)}


def label_type(dtype: np.dtype[Any]) -> str:
    return {"U": "text", "S": "bytes", "O": "any"}.get(dtype.kind, dtype.name)


def read_labels(record: Record) -> Labels:
    values = read_value(record["values"])
    if record["type"] == "any":
        return np.fromiter(values, object)
    return np.array(values, str if record["type"] == "text" else record["type"])


def json_form(entry: Array | SimpleNamespace) -> Entry:
    """The JSON for a part of a record that is not JSON itself."""
    if isinstance(entry, SimpleNamespace):
        return entry.in_file if hasattr(entry, "in_file") else _nearest_value(entry.original)
    if entry.dtype.kind != "f":
        return entry.tolist()
    # Rows go through this function again.
    return list(entry) if entry.ndim > 1 else list(map(repr, entry.tolist()))


def _nearest_value(value: Any) -> Entry:
    """The entry of the plain value that means the same, such as 3 for numpy's 3."""
    if isinstance(value, np.datetime64):
        return write_value(value.astype("M8[us]").item())
    if isinstance(value, np.floating):
        return write_value(float(value))
    if isinstance(value, np.generic):
        return write_value(value.item())
    if isinstance(value, datetime):
        return {"time": value.isoformat()}
    if isinstance(value, timedelta):
        return {"microseconds": write_exact(value // _MICROSECOND)}
    if isinstance(value, str):
        # `str(value)` would give an enum member's name.
        return str.__str__(value)
    for plain_type in _PLAIN_TYPES:
        if isinstance(value, plain_type):
            return write_value(plain_type(value))
    if isinstance(value, set | frozenset):
        return write_value(tuple(sorted(value, key=repr)))
    if isinstance(value, range):
        return write_value(tuple(value))
    is_series = hasattr(value, "to_dict") and getattr(value, "ndim", 0) == 1
    if isinstance(value, Mapping) or is_series:
        return write_value(dict(value.items()))
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return write_value(list(array) if array.ndim else array[()])
    raise TypeError(
        f"cannot save {value!r}: a {type(value).__name__} has no JSON form. Use text, numbers or "
        "dates for labels, names and parameters."
    )
