"""The code that an exported Python module is put together from. It is copied, and not run here.

An export takes the definitions that its card needs, from here and from `data/`. The first four
functions replace those of the same name in `data/`, which need numpy.
"""

import math
import struct
import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real

from ...data.categorical import digest
from ...data.cells import _is_nan, _visible, folded, match_key, spelling
from ...data.moments import iso_date, moment_at, zone_name


def read_cell(cell: object) -> object:
    """A cell as a plain value. None, NaN and blank text are None."""
    if hasattr(cell, "astype") and hasattr(cell, "item"):  # A numpy scalar.
        is_date = type(cell).__name__ == "datetime64"
        cell = cell.astype("M8[us]").item() if is_date else cell.item()
    if cell is None or _is_nan(cell):
        return None
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real | Decimal) and math.isfinite(cell):
        return float(cell)
    if isinstance(cell, Real | Decimal | timedelta | list | dict | set):
        raise ValueError(f"a cell must be text, a date or a finite number, not {cell!r}.")
    if isinstance(cell, date):
        return cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
    return _visible(str(cell)) or None


def as_float32_prints(number: float) -> float:
    """0.7 for 0.699999988..., which is the float32 nearest to it. Other numbers stay the same."""
    for digits in range(1, 10):
        short = float(f"{number:.{digits}g}")
        if struct.unpack("f", struct.pack("f", short))[0] == number:
            return short
    return number


def seconds(moment: datetime) -> float:
    """Seconds since 1970. A date with no time zone is in UTC."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (aware - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) / 1e6


def written_date(number: float, time_zone: str = "") -> str:
    """A date in as few fields as it needs."""
    moment = moment_at(number, time_zone)
    if not (moment.second or moment.microsecond):
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    text = moment.isoformat(" ")
    return text.removesuffix("000") if moment.microsecond else text


Row = Mapping[Hashable, object]


@dataclass(kw_only=True)
class Factor:
    """A feature with points. Points are a list: of one number, or of one for each class."""

    name: Hashable
    bins: list[list[int]]
    gap: int | None = None  # The bin of a gap.
    fallback: int | None = None  # The bin of a cell that has none. None refuses the row.

    def bin_of_cell(self, cell: object) -> int | None:
        raise NotImplementedError

    def bin_of_row(self, row: Row) -> int | None:
        cell = cell_in(row, self.name)
        return self.gap if cell is None else self.bin_of_cell(cell)

    def points(self, row: Row) -> list[int]:
        found = self.bin_of_row(row)
        if found is not None:
            return self.bins[found]
        cause = f"{self.name!r} has a value or a gap that training did not have."
        if self.fallback is None:
            raise ValueError(cause)
        warnings.warn(f"{cause} Read it as the most common value.", stacklevel=2)
        return self.bins[self.fallback]


def cell_in(row: Row, column: Hashable) -> object:
    if column not in row:
        raise ValueError(f"the row lacks the column {column!r}, which the card needs.")
    try:
        return read_cell(row[column])
    except ValueError as error:
        raise ValueError(f"column {column!r}: {error}") from None


def number_of(cell: object, column: Hashable) -> float:
    if not isinstance(cell, int | float):
        raise ValueError(f"column {column!r} holds {cell!r}, but the card takes numbers there.")
    return float(cell)


@dataclass(kw_only=True)
class Numbers(Factor):
    """Each cut is the first number of the next bin."""

    cuts: list[float]
    float32_forms: dict[float, float] = field(default_factory=dict)  # These count as their cuts.
    special: dict[float, int] = field(default_factory=dict)  # Codes, and their bins.

    def bin_of_cell(self, cell: object) -> int:
        number = number_of(cell, self.name)
        if number in self.special:
            return self.special[number]
        return sum(self.float32_forms.get(number, number) >= cut for cut in self.cuts)


@dataclass(kw_only=True)
class Dates(Factor):
    """Each cut is the first moment of the next bin, in seconds since 1970."""

    cuts: list[float]
    needs_zone: bool = False
    only_utc: bool = False

    def bin_of_cell(self, cell: object) -> int:
        moment = iso_date(cell) if isinstance(cell, str) else cell
        if not isinstance(moment, datetime):
            raise ValueError(f"column {self.name!r} holds {cell!r}, but the card takes dates.")
        zone = zone_name(moment.tzinfo, moment)
        if (self.needs_zone and not zone) or (self.only_utc and zone not in ("", "UTC")):
            raise ValueError(f"column {self.name!r} has gained or lost a time zone since training.")
        return sum(seconds(moment) >= cut for cut in self.cuts)


@dataclass(kw_only=True)
class Flags(Factor):
    """One or several columns of 0 and 1."""

    columns: list[Hashable]
    patterns: dict[tuple[float, ...], int]  # The bin of each.

    def bin_of_row(self, row: Row) -> int | None:
        cells = {column: cell_in(row, column) for column in self.columns}
        flags = (math.nan if cell is None else number_of(cell, c) for c, cell in cells.items())
        return self.patterns.get(tuple(flags))


@dataclass(kw_only=True)
class Labels(Factor):
    """Categories, in any spelling, and a pool of rare labels that are known only by digest."""

    categories: dict[str, int]  # The bin of each.
    pool: int | None = None  # The bin of the pooled labels.
    pool_label: str = ""  # A label that stands for the pool.
    is_open: bool = False  # Whether the pool takes any label.
    salt: str = ""
    digests: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.by_key: dict[str, list[str]] = {}
        for category in self.categories:
            self.by_key.setdefault(match_key(category), []).append(category)

    def bin_of_cell(self, cell: object) -> int | None:
        label = spelling(cell)
        is_number = isinstance(cell, int | float)
        if label in self.categories and not is_number:
            return self.categories[label]
        key = match_key(label)
        matches = self.by_key.get(key, [])
        is_pooled = digest(self.salt, key) in self.digests
        if is_number and len(matches) + is_pooled > 1:
            return None  # 7 may have been "7" or "007".
        if len(matches) > 1:
            matches = [category for category in matches if folded(category) == folded(label)]
        if len(matches) == 1 and not is_pooled:
            return self.categories[matches[0]]
        return self.pool if is_pooled or self.is_open or label == self.pool_label else None


@dataclass(kw_only=True)
class ScoreCard:
    classes: list[object]
    start: list[int]
    factors: list[Factor]
    threshold: int | None = None  # Of two classes, the second is predicted from this score up.
    scale: float = math.nan  # The log-odds of a point.
    intercept: float = 0.0
    reason_count: int = 0

    def scores(self, row: Row) -> list[int]:
        points = [factor.points(row) for factor in self.factors]
        return [sum(column) for column in zip(self.start, *points, strict=True)]

    def class_index(self, row: Row) -> int:
        scores = self.scores(row)
        if self.threshold is None:
            return scores.index(max(scores))
        return int(scores[0] >= self.threshold)

    def predict(self, row: Row) -> object:
        """The class of a row, which is a dict by column."""
        return self.classes[self.class_index(row)]

    def score(self, row: Row) -> int:
        """The row's points. With more than two classes, those of the predicted one."""
        return max(self.scores(row))

    def predict_proba(self, row: Row) -> list[float]:
        """The probability of each class."""
        logits = [self.scale * score + self.intercept for score in self.scores(row)]
        if self.threshold is not None:
            logits.insert(0, 0.0)
        odds = [math.exp(logit - max(logits)) for logit in logits]
        return [share / sum(odds) for share in odds]

    def reason_codes(self, row: Row) -> list[Hashable]:
        """The features that add most to the predicted class, over the least that they could."""
        class_index = self.class_index(row)
        output = class_index if self.threshold is None else 0
        sign = -1 if self.threshold is not None and class_index == 0 else 1
        gains = {}
        for factor in self.factors:
            least = min(sign * points[output] for points in factor.bins)
            gains[factor.name] = sign * factor.points(row)[output] - least
        ranked = sorted(gains, key=lambda name: -gains[name])
        return [name for name in ranked if gains[name] > 0][: self.reason_count]
