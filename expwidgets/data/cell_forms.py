"""The cells that could stand for a feature's value, in every form that a column might need."""

import math
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from .binned import Cell
from .cells import is_missing, is_numeral, match_key, read_cell, seconds
from .dtypes import Slot, read_stored
from .features import Binned, Categorical, Feature, Number
from .moments import iso_date, midnight_before, moment_at, written_date

_DAY = 86_400


def nearest_cell(feature: Binned | Number, before: float, after: float) -> Cell | None:
    """The cell of a code. For a range, it is the end that faces the range `before`."""
    if isinstance(feature, Number):
        return feature.cell(after)
    falls = after < before <= len(feature.thresholds)
    return feature.top_of(int(after)) if falls else feature.examples[int(after)]


def number_of(cell: Cell) -> float:
    return seconds(cell) if isinstance(cell, datetime) else cell


def cell_forms(feature: Feature, before: float, after: float, slot: Slot) -> Iterator[object]:
    """Cells to try in a slot for the code `after`. The first has that code in any wide dtype."""
    if isinstance(feature, Binned | Number):
        cell = nearest_cell(feature, before, after)
        if cell is None:
            yield None
        elif isinstance(cell, datetime):
            yield from _date_forms(seconds(cell), after < before, _zone_for(feature, slot))
        else:
            yield from _number_forms(cell, after < before)
    elif isinstance(feature, Categorical):
        yield from _label_forms(feature, feature.examples[int(after)])
    else:
        yield from (int(after), bool(after), str(int(after)))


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
    """The number, and then its neighbours in coarser dtypes, on the side away from the row."""
    yield number
    yield str(number)
    yield math.floor(number) if falls else math.ceil(number)
    for dtype in (np.float32, np.float16):
        if abs(number) < float(np.finfo(dtype).max):
            yield float(np.nextafter(dtype(number), dtype(-math.inf if falls else math.inf)))


def _zone_for(feature: Binned | Number, slot: Slot) -> str:
    column = read_stored(slot.current).as_dates()
    return column.time_zone if column.kind == "date" else feature.time_zone


def _date_forms(number: float, falls: bool, zone: str) -> Iterator[object]:
    """The moment, and then the next whole second and the next midnight, away from the row."""
    midnight = midnight_before(number, zone)
    if midnight < number and not falls:
        midnight = midnight_before(midnight + 1.5 * _DAY, zone)
    second = math.floor(number) if falls else math.ceil(number)
    yield moment_at(number, zone)
    yield written_date(number, zone)
    yield moment_at(second, zone)
    yield moment_at(midnight, zone)
    yield moment_at(midnight, zone).date()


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
    if label not in feature.categories:
        # In a column of codes, an unused number may stand for the pool.
        codes = [float(category) for category in feature.categories if is_numeral(category)]
        yield math.floor(max(codes, default=0)) + 1
