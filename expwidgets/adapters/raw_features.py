"""The feature of each raw column, from the way that a model's steps read it."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Label
from ..data.domain import Domain
from ..data.exact_features import ExactBinned, ExactCategorical, FlooredNumber
from ..data.features import Binary, Feature, Ignored, Number
from ..encoding.image_choice import Greys
from ..encoding.ranges import Range, few_values, range_of
from ..limits import TooLargeError
from .made_up_rows import RowMaker
from .model_parts import ModelParts
from .number_ranges import Pair, Ranges, given_ranges, grey_range, range_above, require_numbers
from .strands import Strand

MAX_LABELS = 5000
_PREMISE = "for columns that hold only 0 and 1"


@dataclass(frozen=True, eq=False)
class _Use:
    """The strands of one raw column that reach the final model."""

    position: int
    name: Hashable
    strands: list[Strand]
    maker: RowMaker

    @cached_property
    def labels(self) -> tuple[Label, ...] | None:
        """The cells that some step tells apart, if one reads the column as labels."""
        known = [strand.labels for strand in self.strands if strand.labels is not None]
        if not known:
            return None
        cells = dict.fromkeys(cell for labels in known for cell in labels)
        if len(cells) > MAX_LABELS:
            raise TooLargeError(
                f"column {self.name!r} has {len(cells):,} labels, and the limit is {MAX_LABELS:,}."
            )
        if not self.can_hold_none:
            cells.pop(None, None)
        return tuple(cells)

    @property
    def can_hold_none(self) -> bool:
        """Whether None can be a cell that is other than the column's usual gap."""
        dtype = self.maker.columns[self.position].dtype
        return dtype.kind == "O" and dtype.name != "category" and not self.maker.has_nulls

    @property
    def is_bool(self) -> bool:
        return bool(self.maker.columns[self.position].dtype == bool)

    @cached_property
    def numbers(self) -> Floats:
        return self.maker.table.column(self.position).expect("number").astype(np.float64)

    @property
    def floor(self) -> float:
        return max(strand.floor for strand in self.strands)

    def refusal(self, cause: str) -> TypeError:
        return TypeError(
            f"column {self.name!r} {cause}, so no interval of it is one of the model's input. "
            "Apply that step to X first, and wrap the rest of the pipeline."
        )


class _Trials:
    """Finds which unusual cells a model takes, by trying them."""

    def __init__(self, parts: ModelParts, maker: RowMaker) -> None:
        self._parts = parts
        self._maker = maker

    def _takes(self, cells: dict[int, Label]) -> bool:
        try:
            rows = self._maker.rows({p: np.array([cell], object) for p, cell in cells.items()})
            answers = self._parts.answers(rows)
        except (ValueError, TypeError, RuntimeError):
            return False
        return answers.dtype.kind != "f" or bool(np.isfinite(answers).all())

    def accepted(self, cells: dict[int, Label]) -> set[int]:
        """The positions of the columns in which the model takes these cells."""
        if not cells or self._takes(cells):
            return set(cells)
        if len(cells) == 1:
            return set()
        return {position for position, cell in cells.items() if self._takes({position: cell})}

    def gaps(self, uses: Sequence[_Use]) -> set[int]:
        """The columns that may have a gap. Of numbers that pass the same steps, one is tried."""
        tried: dict[Hashable, int] = {}
        twins = {}
        for use in uses:
            routes = frozenset(strand.route for strand in use.strands)
            is_alike = use.labels is None and all(strand.curve for strand in use.strands)
            twins[use.position] = tried.setdefault(routes if is_alike else use, use.position)
        accepted = self.accepted(dict.fromkeys(tried.values(), math.nan))
        return {position for position, twin in twins.items() if twin in accepted}


def raw_domain(
    parts: ModelParts, maker: RowMaker, strands: Sequence[Strand], ranges: Ranges
) -> Domain:
    """The inputs that a model takes, as one feature for each column of X."""
    table = maker.table
    schema = table.schema
    by_source: dict[int, list[Strand]] = {}
    for strand in strands:
        by_source.setdefault(strand.source, []).append(strand)
    uses = [_Use(p, schema.names[p], by_source[p], maker) for p in sorted(by_source)]
    trials = _Trials(parts, maker)
    open_uses = [use for use in uses if not use.is_bool]
    gaps = trials.gaps(open_uses)
    pools = trials.accepted(
        {use.position: _categorical(use).new_cell for use in open_uses if use.labels is not None}
    )
    given = given_ranges(ranges, schema)
    grey = grey_range(table) if parts.reader.is_arithmetic else None
    features: list[Feature] = [Ignored(name) for name in schema.names]
    for use in uses:
        position = use.position
        if use.labels is not None:
            features[position] = _categorical(use, position in pools, position in gaps)
        elif use.is_bool or _is_taken_as_binary(use, parts, position in gaps, given, grey):
            features[position] = Binary(use.name, schema.image_shape is not None)
        else:
            features[position] = _numeric(use, parts, position in gaps, given.get(position), grey)
    if parts.reader.is_arithmetic and not grey:
        _require_spread([u for u in uses if isinstance(features[u.position], Number)], given)
    is_assumed = any(isinstance(features[use.position], Binary) for use in open_uses)
    domain = Domain(tuple(features), None, schema.by_name, premise=_PREMISE if is_assumed else "")
    require_numbers(ranges, domain)
    return _as_images(domain, maker, grey)


def _require_spread(uses: Sequence[_Use], given: dict[int, Pair]) -> None:
    """Refuse rows that tell no number's range. Every proof over them would be empty."""
    unranged = [use for use in uses if use.position not in given]
    if unranged and len(unranged[0].numbers) == 1:
        raise ValueError(
            f"X has one row, which tells no range of {unranged[0].name!r} for a proof to cover. "
            "Use ew.wrap(model, X) with rows like those that it was fitted on, or with ranges=."
        )


def _as_images(domain: Domain, maker: RowMaker, grey: Range | None) -> Domain:
    """The domain with the shape and the scale of X's images, if it holds some."""
    shape = maker.table.schema.image_shape
    if shape is None or not (domain.is_binary or (grey and grey.low == 0)):
        return domain
    greys = Greys.of(maker.table, None, needs_histogram=False)
    return replace(domain, image_shape=shape, white=greys.white, pixel_type=greys.pixel_type)


def _categorical(use: _Use, other: bool = False, missing: bool = False) -> ExactCategorical:
    assert use.labels is not None
    if other and any(strand.labels is None and strand.cuts != () for strand in use.strands):
        raise TypeError(
            f"column {use.name!r} is read both as a number and as labels, with new labels allowed. "
            "Give the encoder handle_unknown='error', or give it a copy of the column."
        )
    return ExactCategorical.of(use.name, use.labels, other, missing, not use.can_hold_none)


def _is_taken_as_binary(
    use: _Use, parts: ModelParts, missing: bool, given: dict[int, Pair], grey: Range | None
) -> bool:
    """Whether 0 and 1 are a column's range. A tree needs none, so it assumes nothing."""
    if not parts.reader.is_arithmetic or missing or grey or use.position in given:
        return False
    return bool(((use.numbers == 0) | (use.numbers == 1)).all())


def _numeric(
    use: _Use, parts: ModelParts, missing: bool, given: Pair | None, grey: Range | None
) -> Feature:
    for strand in use.strands:
        if strand.obstacle:
            raise use.refusal(f"passes {strand.obstacle}, which keeps no order of numbers")
    floor = use.floor
    if all(strand.cuts is not None for strand in use.strands):
        return _binned(use, missing)
    if any(strand.curve is None and strand.cuts for strand in use.strands):
        raise use.refusal("is read both as a number and as one-hot ranges")
    low, high, decimals = grey or range_above(use.numbers, floor)
    if not parts.reader.is_arithmetic:
        low, high = floor, math.inf
    if given is not None:
        low, high = given
        if low < floor:
            raise ValueError(
                f"the range of {use.name!r} starts at {low:g}, which is too low for the logarithm "
                "or the root that the pipeline takes of it."
            )
    number = Number(use.name, low, high, missing, is_pixel=grey is not None, decimals=decimals)
    if grey is None:
        number = replace(number, common_values=few_values(use.numbers))
    return number if floor == -math.inf else FlooredNumber(**number.__getstate__(), floor=floor)  # type: ignore[arg-type]


def _binned(use: _Use, missing: bool) -> ExactBinned:
    """A number that only steps with finitely many ranges read."""
    cuts = sorted({cut for strand in use.strands for cut in strand.cuts or () if cut > use.floor})
    low, high, decimals = range_of(use.numbers)
    if decimals is None:
        decimals = 3 - math.floor(math.log10(high - low or 1))
    # Counterfactuals take the round numbers on either side of a cut.
    steps = np.add.outer([-1, 0, 1], np.rint(np.multiply(cuts, 10.0**decimals))).ravel()
    beside = np.unique(steps / 10.0**decimals) if cuts else np.array([high])
    # In a range that holds one of a column's few values, they take that.
    few = np.array(few_values(use.numbers))
    is_covered = np.isin(
        np.searchsorted(cuts, beside, "right"), np.searchsorted(cuts, few, "right")
    )
    beside = np.union1d(beside[~is_covered], few)
    return ExactBinned(
        use.name,
        tuple(cuts),
        missing,
        common_values=tuple(beside[beside >= use.floor].tolist()),
        floor=use.floor,
    )
