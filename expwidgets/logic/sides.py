"""An engine asked about the inputs of a finer or a wider domain than its own."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np

from ..data.arrays import Array, Codes, Floats, Indices, Label, Mask
from ..data.conditions import Interval
from ..data.domain import Domain
from ..data.features import Binned, Feature, Number
from ..data.readings import numbers_around
from ..data.refinement import value_map
from .box import GAP, NUMBER, Box
from .outcomes import UNKNOWN, Outcome, Target, Witness
from .row_search import confirmed_search

if TYPE_CHECKING:
    from .engine import Engine
    from .regression import Regression, RegressionEngine

Outputs: TypeAlias = Array
"""For each row, its class number, or a regressor's prediction."""

Region: TypeAlias = Target | Interval
"""Some outputs: class numbers, or a regressor's predictions."""

_MOST_SPLITS = 64


def regression_of(engine: "Engine") -> "Regression":
    """The regression behind an engine that predicts numbers."""
    return cast("RegressionEngine", engine).regression


def outputs_of(engine: "Engine", codes: Codes) -> Outputs:
    return engine.predictions(codes) if engine.predicts_numbers else engine.decide(codes)


def thresholds_of(engine: "Engine", feature: int) -> Floats:
    if engine.predicts_numbers:
        engine = regression_of(engine).between(-np.inf, np.inf)
    return engine.thresholds(feature)


def is_inside(outputs: Outputs, region: Region) -> Mask:
    if isinstance(region, Interval):
        return (outputs >= region.low) & (outputs <= region.high)
    return np.isin(outputs, list(region))


@dataclass(frozen=True, eq=False)
class Side:
    """An engine over a domain in which each of its features is refined by another."""

    engine: "Engine"
    domain: Domain
    sources: Indices
    """For each of the engine's features, the one in `domain` that it reads."""
    seen_as: Domain | None = None
    """The engine's features, at the places of their sources. None if those have their codes."""

    def _seen(self, feature: int) -> Feature:
        return (self.seen_as or self.domain).features[self.sources[feature]]

    @cached_property
    def value_maps(self) -> list[Codes | None]:
        """For each feature, its code for each value of a finite source that differs from it."""
        maps: list[Codes | None] = []
        for feature, source in enumerate(self.sources.tolist()):
            fine = self.domain.features[source]
            coarse = self._seen(feature)
            is_same = fine is coarse or isinstance(fine, Number) or fine == coarse
            maps.append(None if is_same else value_map(fine, coarse))
        return maps

    @cached_property
    def _recoded(self) -> list[int]:
        """The features whose codes are not those of their source."""
        cuts_numbers = self.domain.is_number[self.sources] & ~self.engine.domain.is_number
        return [
            f for f, codes in enumerate(self.value_maps) if codes is not None or cuts_numbers[f]
        ]

    @property
    def support(self) -> Indices:
        return self.sources[self.engine.support]

    def thresholds(self, source: int) -> Floats:
        """The numbers of a feature of `domain` at which the engine's output may change."""
        if source not in self.support:
            return np.empty(0)
        feature = self.sources.tolist().index(source)
        seen = self._seen(feature)
        if isinstance(seen, Binned):
            return np.array(seen.thresholds, float)
        return thresholds_of(self.engine, feature)

    def _recode(self, feature: int, codes: Codes) -> Codes:
        mapped = self.value_maps[feature]
        if mapped is not None:
            return mapped[codes.astype(np.intp)]
        coarse = self._seen(feature)
        return coarse.values_of(codes) if isinstance(coarse, Binned) else np.zeros(len(codes))

    def _engine_codes(self, codes: Codes) -> Codes:
        recoded = codes[:, self.sources].astype(float if self._recoded else codes.dtype, copy=False)
        for feature in self._recoded:
            recoded[:, feature] = self._recode(feature, recoded[:, feature])
        return recoded.astype(self.engine.domain.code_dtype, copy=False)

    def outputs(self, codes: Codes) -> Outputs:
        """The engine's output for each encoded row of `domain`."""
        return outputs_of(self.engine, self._engine_codes(codes))

    def prediction(self, codes: Codes) -> Label:
        """The engine's label or number for one encoded row of `domain`."""
        return self.engine.predictions(self._engine_codes(codes[None])).tolist()[0]

    def _options(self, feature: int, box: Box) -> Floats:
        """Codes of a recoded feature's source in the box, which reach every code that any does."""
        source = self.sources[feature]
        allowed = box.allowed[source]
        if not self.domain.is_number[source]:
            return np.flatnonzero(allowed).astype(float)
        coarse = self._seen(feature)
        options = np.empty(0)
        if allowed[NUMBER]:
            cuts = coarse.thresholds if isinstance(coarse, Binned) else ()
            # The round numbers come first, so that a witness takes one of those if it can.
            plain = [0.0, *cuts, *np.subtract(cuts, 1)]
            options = np.append(plain, numbers_around(cuts)).clip(box.low[source], box.high[source])
        return np.append(options, np.nan) if allowed[GAP:].any() else options

    def _engine_box(self, box: Box) -> Box:
        """The smallest box of the engine's that holds these inputs."""
        domain = self.engine.domain
        allowed = np.zeros_like(domain.exists)
        width = min(allowed.shape[1], box.allowed.shape[1])
        allowed[:, :width] = box.allowed[self.sources, :width]
        low = box.low[self.sources]
        high = box.high[self.sources]
        for feature in self._recoded:
            codes = self._recode(feature, self._options(feature, box))
            allowed[feature] = False
            if domain.is_number[feature]:
                allowed[feature, NUMBER] = True
                low[feature] = codes.min()
                high[feature] = codes.max()
            else:
                allowed[feature, codes.astype(np.intp)] = True
        return Box(domain, allowed, low, high)

    def _engine_search(self, box: Box, region: Region) -> Outcome:
        if isinstance(region, Interval):
            engine = regression_of(self.engine).between(region.low, region.high)
            return confirmed_search(engine, box, frozenset([1]))
        if len(region) == len(self.engine.classes):
            return None
        return confirmed_search(self.engine, box, region)

    def _lifted(self, found: Codes, box: Box) -> tuple[Codes, list[int]]:
        """The input of the box nearest to one of the engine's, and the sources that miss it."""
        codes = box.example().astype(float)
        codes[self.sources] = found
        missed = []
        for feature in self._recoded:
            options = self._options(feature, box)
            distances = np.abs(self._recode(feature, options) - float(found[feature]))
            codes[self.sources[feature]] = options[distances.argmin()]
            if distances.min() > 0:
                missed.append(int(self.sources[feature]))
        return codes.astype(self.domain.code_dtype), missed

    def search(self, box: Box, region: Region) -> Outcome:
        """Is there an input in this box of `domain` whose output is outside the region?"""
        boxes = [box]
        for _ in range(_MOST_SPLITS):
            box = boxes.pop()
            outcome = self._engine_search(self._engine_box(box), region)
            if outcome is UNKNOWN:
                return UNKNOWN
            if outcome is not None:
                codes, missed = self._lifted(outcome.codes, box)
                if not missed or not is_inside(self.outputs(codes[None]), region)[0]:
                    return Witness(codes)
                # The engine found a number between two values of a 0/1 column.
                values = np.flatnonzero(box.allowed[missed[0]]).tolist()
                boxes += [box.narrowed(missed[0], (value,)) for value in values]
            if not boxes:
                return None
        return UNKNOWN
