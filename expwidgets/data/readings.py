"""Where two domains read the same raw cell differently.

A proof over two models' common refinement covers a cell only if both accept it, and some value of
the refinement is read as that cell is. This module tries every kind of cell that may be left out.
"""

from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Mask
from .cells import is_numeral, spelling
from .columns import Column
from .domain import Domain
from .dtypes import read_stored
from .features import MISSING, OTHER, Binary, Binned, Categorical, Feature, Group, Ignored, Number
from .moments import iso_date
from .refinement import floor_of, named_cells, named_labels, unnamed_digests, value_map
from .wording import listing

_REFUSED = -np.inf
_NEW_LABEL = "(a label that neither model has met)"
_NOT_BITS = "anything but '0', '1'"


@dataclass(frozen=True)
class Readings:
    """What a proof over the common refinement leaves out."""

    only_first: dict[Hashable, list[str]] = field(default_factory=dict)
    """By column, the cells that only the first domain accepts."""
    only_second: dict[Hashable, list[str]] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    """Sentences on the cells that both may accept, but not read alike."""


class _Reader(NamedTuple):
    feature: Feature
    fallback: float | None

    def read(self, columns: list[Column]) -> Floats:
        try:
            codes = self.feature.encode(columns).astype(float)
        except ValueError:
            return np.full(len(columns[0].values), _REFUSED)
        unknown = self.feature.refuses(codes) if isinstance(self.feature, Number) else codes < 0
        return np.where(unknown, _REFUSED if self.fallback is None else self.fallback, codes)


class _Cells(NamedTuple):
    """Raw cells of one dtype, and how each is named in a message."""

    names: list[str]
    columns: list[Column]


def _reader(domain: Domain, feature: int) -> _Reader:
    fallback = None if domain.fallback is None else domain.fallback[feature]
    return _Reader(domain.features[feature], fallback)


def compare_readings(
    common: Domain,
    first: tuple[Domain, Indices],
    second: tuple[Domain, Indices],
    used: Container[int],
) -> Readings:
    """Each domain comes with its features' places in `common`. A model reads those in `used`."""
    readings = Readings()
    if first[0] == second[0]:
        return readings
    scales = [_grey_scale(domain, common) for domain, _ in (first, second)]
    if scales[0] != scales[1]:
        readings.conflicts.append(f"The first reads {scales[0]}, and the second {scales[1]}.")
    if common.image_shape:
        return readings
    _, firsts, seconds = np.intersect1d(first[1], second[1], return_indices=True)
    for f, g in zip(firsts.tolist(), seconds.tolist(), strict=True):
        a = _reader(first[0], f)
        b = _reader(second[0], g)
        if a != b:
            place = int(first[1][f])
            _compare_feature(readings, common.features[place], a, b, place in used)
    return readings


def _grey_scale(domain: Domain, common: Domain) -> str:
    if not domain.image_shape:
        return "no grey levels"
    levels = f"{domain.pixel_type or 'any'} grey levels on 0..{domain.white}"
    if not common.is_binary:
        return levels
    return f"{levels} as on from {domain.on_from * domain.white:g} up"


def _compare_feature(
    readings: Readings, common: Feature, a: _Reader, b: _Reader, is_used: bool
) -> None:
    only_first: list[str] = []
    only_second: list[str] = []
    uncovered: list[str] = []
    for cells in _trial_cells(a.feature, b.feature):
        firsts = a.read(cells.columns)
        seconds = b.read(cells.columns)
        names = np.array(cells.names, object)
        only_first += names[(firsts != _REFUSED) & (seconds == _REFUSED)].tolist()
        only_second += names[(firsts == _REFUSED) & (seconds != _REFUSED)].tolist()
        is_shared = (firsts != _REFUSED) & (seconds != _REFUSED)
        if is_used and is_shared.any():
            is_covered = _is_covered(common, a.feature, b.feature, cells, firsts, seconds)
            uncovered += names[is_shared & ~is_covered].tolist()
    if only_first:
        readings.only_first[common.name] = list(dict.fromkeys(only_first))
    if only_second:
        readings.only_second[common.name] = list(dict.fromkeys(only_second))
    if uncovered:
        shown = listing(list(dict.fromkeys(uncovered)), 3)
        readings.conflicts.append(f"They read {common.name} differently for {shown}.")
    if _pool_unlike_labels(a.feature, b.feature):
        readings.conflicts.append(f"They may accept different rare labels of {common.name}.")


def _is_covered(
    common: Feature, a: Feature, b: Feature, cells: _Cells, firsts: Floats, seconds: Floats
) -> Mask:
    """Whether some value of the common feature has each cell's pair of codes."""
    if isinstance(common, Number):
        numbers = _Reader(common, None).read(cells.columns)
        is_covered = numbers != _REFUSED
        for side, codes in [(a, firsts), (b, seconds)]:
            if isinstance(side, Binned):
                is_covered &= side.values_of(numbers) == codes
        are_numbers = isinstance(a, Number) and isinstance(b, Number)
        return is_covered | ((firsts == seconds) & are_numbers)
    in_first = value_map(common, a) == firsts[:, None]
    in_second = value_map(common, b) == seconds[:, None]
    return (in_first & in_second).any(axis=1)


def _pool_unlike_labels(a: Feature, b: Feature) -> bool:
    """Whether two closed pools hold labels that are known only by digests that do not match."""
    if not (isinstance(a, Categorical) and isinstance(b, Categorical)):
        return False
    if a.is_open or b.is_open:
        return False
    labels = named_labels(a, b)
    return unnamed_digests(a, labels) != unnamed_digests(b, labels)


def _trial_cells(a: Feature, b: Feature) -> Iterator[_Cells]:
    if isinstance(a, Ignored):
        a = b
    elif isinstance(b, Ignored):
        b = a
    if isinstance(a, Group) and isinstance(b, Group):
        yield _patterns(a, b)
        return
    if isinstance(a, Categorical) and isinstance(b, Categorical):
        yield from _labels(a, b)
    elif isinstance(a, Binary) or isinstance(b, Binary):
        for number in (-1, 0.5, 2):
            yield _Cells([_NOT_BITS], [read_stored(np.array([number]))])
    elif isinstance(a, Binned | Number) and isinstance(b, Binned | Number):
        yield from _numbers(a, b)
    yield _Cells([MISSING], [read_stored(np.array([np.nan]))])


def _patterns(a: Group, b: Group) -> _Cells:
    names = dict(zip(a.patterns + b.patterns, a.labels + b.labels, strict=True))
    # No pattern holds a gap, so one stands for all that a fallback takes.
    cells = np.array([*names, [np.nan] * len(a.columns)])
    return _Cells([*names.values(), OTHER], [read_stored(column) for column in cells.T])


def _objects(names: list[str], cells: Sequence[object]) -> _Cells:
    return _Cells(names, [read_stored(np.array(cells, object))])


def _labels(a: Categorical, b: Categorical) -> Iterator[_Cells]:
    cells = named_cells(a, b)
    yield _objects([spelling(cell) or MISSING for cell in cells], cells)
    yield _objects([OTHER], [_NEW_LABEL])
    yield _objects([MISSING], [None])
    for feature in (a, b):
        if feature.other:
            yield _objects([OTHER], [feature.examples[len(feature.categories)]])
    # A further spelling of a label may go to that label, to one like it, to the pool or to none.
    labels = named_labels(a, b)
    are_unlike = type(a) is not type(b) or a.is_literal != b.is_literal
    for label in labels:
        if are_unlike or max(len(a.matches(label)), len(b.matches(label))) > 1:
            yield _objects(["other spellings"] * 3, [f"{label}.", f"{label} ", _padded(label)])
            if is_numeral(label):
                yield _objects(["other spellings"], [float(label)])


def _padded(label: str) -> str:
    """Another way to write a label that is a number or a date."""
    if is_numeral(label):
        return f"{label}0" if "." in label else f"{label}.0"
    moment = iso_date(label)
    if moment is not None:
        return moment.isoformat(timespec="microseconds")
    return {"true": "1", "false": "0"}.get(label.lower(), label)


def numbers_around(thresholds: tuple[float, ...]) -> Floats:
    """Each threshold, and the numbers at which float32 or float64 may start to reach it."""
    cuts = np.array(thresholds, float)
    limit = np.finfo(np.float32).max / 2
    singles = cuts.clip(-limit, limit).astype(np.float32)
    below = np.nextafter(singles, np.float32(-np.inf)).astype(float)
    points = np.concatenate([cuts, singles, (singles + below) / 2])
    return np.concatenate([points, np.nextafter(points, -np.inf), np.nextafter(points, np.inf)])


def _numbers(a: Binned | Number, b: Binned | Number) -> Iterator[_Cells]:
    if a.is_date:
        yield _Cells(["dates without a time zone"], [Column("", "date", np.zeros(1))])
        yield _Cells(
            ["dates in a time zone"], [Column("", "date", np.zeros(1), time_zone="+01:00")]
        )
        return
    for floor in {floor_of(a), floor_of(b)} - {-np.inf}:
        below = np.nextafter([floor], -np.inf)
        yield _Cells([f"numbers below {floor:g}"], [read_stored(below)])
    cuts = tuple(cut for side in (a, b) if isinstance(side, Binned) for cut in side.thresholds)
    numbers = numbers_around(cuts)
    # Every run of `cuts` in `numbers` lies next to them, in their order.
    names = np.resize([f"numbers next to {a.written(cut)}" for cut in cuts], len(numbers))
    for dtype in (np.float64, np.float32):
        with np.errstate(over="ignore"):
            cast = numbers.astype(dtype)
        is_read = np.isfinite(cast) & (cast.astype(float) >= max(floor_of(a), floor_of(b)))
        if is_read.any():
            yield _Cells(names[is_read].tolist(), [read_stored(cast[is_read])])
