"""A regressor's predictions as decisions: within some distance of a value, or from a cutoff up."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Protocol

import numpy as np

from ..data.arrays import Array, Codes, Floats, Indices, Labels
from ..data.domain import Domain
from .box import Box
from .engine import Engine
from .outcomes import Outcome, Target
from .reason import Reason
from .reason_search import Kept
from .row_query import RowQuery

_NO_DECISION = (
    "a regressor predicts a number, and this question needs a decision. Pass cutoff= for "
    "'prediction >= cutoff', or for a reason or a change, within= for 'the prediction stays that "
    "near its value'."
)


class Regression(Protocol):
    """What a kind of model offers for predicting one number."""

    @property
    def domain(self) -> Domain: ...

    def values(self, codes: Codes) -> Floats:
        """The prediction for each encoded row. It never depends on the other rows."""

    def between(self, low: float, high: float) -> Engine:
        """The decision `low <= prediction <= high`, with the classes False and True.

        Either end may be infinite. Each call gives a new engine. There is one for every row, so it
        should cost little.
        """


@dataclass(frozen=True, eq=False, kw_only=True)
class _NearbyQuery(RowQuery):
    """The questions about one row, where the decision is that the prediction stays near its own."""

    regressor: "RegressionEngine"
    centre: float

    def prediction_of(self, row: Codes) -> float:
        return float(self.regressor.predictions(row[None])[0])

    @cached_property
    def prediction(self) -> float:
        return self.centre if self.class_index else self.prediction_of(self.row)

    @property
    def claim(self) -> str:
        return f"{self.prediction:.4g} ± {self.regressor.within:g}"

    def _reason(self, kept: Kept) -> Reason:
        return replace(super()._reason(kept), within=self.regressor.within)


class RegressionEngine(Engine):
    """A regressor. With `within`, each row's decision is that its prediction stays that near."""

    def __init__(
        self, regression: Regression, within: float | None = None, centre: float | None = None
    ) -> None:
        self.regression = regression
        self.within = within
        self._centre = centre
        self.domain = regression.domain
        self.classes = np.array([False, True])

    def decide(self, codes: Codes) -> Indices:
        raise ValueError(_NO_DECISION)

    def search(self, box: Box, target: Target) -> Outcome:
        raise ValueError(_NO_DECISION)

    @cached_property
    def _any_decision(self) -> Engine:
        """A decision of this regressor, to ask what all of them share."""
        return self.regression.between(-math.inf, math.inf)

    @cached_property
    def support(self) -> Indices:
        return self._any_decision.support

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return self._any_decision.fingerprint

    @property
    def trains_reproducibly(self) -> bool:
        return self._any_decision.trains_reproducibly

    @property
    def block_rows(self) -> int:
        return self._any_decision.block_rows

    @property
    def has_labels(self) -> bool:
        return False

    @property
    def predicts_numbers(self) -> bool:
        return True

    def predictions(self, codes: Codes) -> Labels:
        return self.regression.values(codes)

    def deciding(
        self, within: float | None, cutoff: float | None, centre: float | None = None
    ) -> Engine:
        if within is not None and cutoff is not None:
            raise ValueError("within= and cutoff= are two different decisions. Pass one of them.")
        if cutoff is not None:
            if not isinstance(cutoff, Real) or not math.isfinite(cutoff):
                raise ValueError(f"cutoff must be a finite number, not {cutoff!r}.")
            decision = self.regression.between(float(cutoff), math.inf)
            decision.regression_cutoff = float(cutoff)
            return decision
        if within is None:
            return self
        if not isinstance(within, Real) or not 0 <= within < math.inf:
            raise ValueError(f"within must be a finite number, 0 or more, not {within!r}.")
        return RegressionEngine(self.regression, float(within), centre)

    def query(self, row: Codes, radius: float | None = None) -> RowQuery:
        if self.within is None:
            raise ValueError(_NO_DECISION)
        centre = self._centre
        if centre is None:
            centre = float(self.predictions(row[None])[0])
        nearby = self.regression.between(centre - self.within, centre + self.within)
        return _NearbyQuery(nearby, row, radius, regressor=self, centre=centre)
