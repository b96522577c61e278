"""The cells that could stand for a feature's value, in every form that a column might need."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, time

import numpy as np

from .binned import Cell
from .cells import is_missing, is_numeral, match_key, read_cell, seconds
from .dtypes import Slot, read_stored
from .features import Binned, Categorical, Feature, Number
from .moments import iso_date, moment_at, written_date

_TIME = re.compile(r"([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?")
_ISO_CLOCK = re.compile(r"\d{4}-\d\d(-\d\d(.[\d:.]+)?)?")


def nearest_cell(feature: Binned | Number, before: float, after: float) -> Cell | None:
    """The cell of a code. For a range, it is the end that faces the range `before`."""
    if isinstance(feature, Number):
        return feature.cell(after)
    falls = after < before <= len(feature.thresholds)
    return feature.top_of(int(after)) if falls else feature.examples[int(after)]


def number_of(cell: Cell) -> float:
    return seconds(cell) if isinstance(cell, datetime) else cell


def cell_forms(feature: Feature, before: float, after: float, slot: Slot) -> Iterator[object]:
    """Cells to try in a slot for the code `after`, the best first."""
    if isinstance(feature, Binned | Number):
        cell = nearest_cell(feature, before, after)
        if cell is None:
            yield None
        elif isinstance(cell, datetime):
            yield from _date_forms(feature, seconds(cell), after < before, slot)
        else:
            yield from _number_forms(cell, after < before)
    elif isinstance(feature, Categorical):
        yield from _label_forms(feature, feature.examples[int(after)])
    else:
        yield from (int(after), bool(after), str(int(after)))


def exact_cell(feature: Feature, before: float, after: float) -> object:
    """A cell that has the code `after`, in a dtype that is wide enough for it."""
    if isinstance(feature, Binned | Number):
        return nearest_cell(feature, before, after)
    return feature.examples[int(after)]


def nearest_categories(slot: Slot, cell: object) -> list[object]:
    """The categories of a slot's dtype, with those nearest to a number or a date first."""
    categories = list(slot.categories or ())
    if not isinstance(cell, int | float | datetime):
        return categories

    def distance(category: object) -> float:
        value = read_cell(category)
        if not isinstance(value, int | float | datetime):
            return math.inf
        return abs(number_of(value) - number_of(cell))

    return sorted(categories, key=distance)


def _number_forms(number: float, falls: bool) -> Iterator[object]:
    """The number, and its neighbours in coarser dtypes, first on the side away from the row."""
    yield number
    yield str(number)
    yield from sorted([math.floor(number), math.ceil(number)], reverse=not falls)
    for dtype in (np.float32, np.float16):
        if abs(number) < float(np.finfo(dtype).max):
            yield float(np.nextafter(dtype(number), dtype(-math.inf if falls else math.inf)))


def _moments(number: float, falls: bool, zone: str) -> Iterator[datetime]:
    """The moment, and then the whole seconds, days, months and years on both sides of it."""
    moment = moment_at(number, zone)
    yield moment
    clock = np.datetime64(moment.replace(tzinfo=None), "us")
    for unit in ("ms", "s", "m", "D", "M", "Y"):
        whole = clock.astype(f"M8[{unit}]")
        for step in (0, -1, 1) if falls else (0, 1):
            yield (whole + step).astype("M8[us]").item().replace(tzinfo=moment.tzinfo)


def _written_like(moment: datetime, text: str) -> str:
    """A moment in the ISO form, and to the precision, of another one's text."""
    clock = _ISO_CLOCK.match(text)
    length = clock.end() if clock else len(text)
    full = moment.isoformat(text[10:11] or " ", "microseconds")
    offset = "Z" if text.endswith("Z") else full[len("2000-01-01 00:00:00.000000") :]
    return full[:26].ljust(length, "0")[:length] + offset


def _date_forms(
    feature: Binned | Number, number: float, falls: bool, slot: Slot
) -> Iterator[object]:
    column = read_stored(slot.current)
    dates = column.as_dates()
    zone = dates.time_zone if dates.kind == "date" else feature.time_zone
    text = column.text(0) if column.kind == "label" else ""
    # Text can hold any moment, so it comes in the column's form first, and in full only last.
    for moment in _moments(number, falls, zone):
        if text:
            yield _written_like(moment, text)
        else:
            yield moment
            yield moment.date()
    if text:
        yield written_date(number, zone)


def _label_forms(feature: Categorical, label: object) -> Iterator[object]:
    """The label, and then the number, truth value or date that it spells."""
    yield label
    if is_missing(label):
        yield None
    if not isinstance(label, str):
        return
    key = match_key(label)
    if is_numeral(key):
        yield int(key) if key.lstrip("-").isdigit() else float(key)
    moment = iso_date(label)
    if moment is not None:
        yield from (moment, moment.date())
    if _TIME.fullmatch(label):
        yield time.fromisoformat(label)
    if label not in feature.categories:
        # In a column of codes, an unused number may stand for the pool.
        codes = [float(category) for category in feature.categories if is_numeral(category)]
        yield math.floor(max(codes, default=0)) + 1
