"""What every question shares: the engine, and reading the user's rows, features and costs."""

from dataclasses import replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ...data.arrays import Codes, FeatureNames, Floats, RowLike, TableLike
from ...data.domain import Domain
from ...data.edits import edited
from ...data.table import Table
from ...data.wording import listing
from ...logic.answers import Contrast
from ...logic.engine import Engine
from ...logic.row_query import RowQuery

Costs = dict[object, float] | ArrayLike | None
"""A cost for each feature: by name, where the others cost 1, or one per feature."""


class Questions:
    domain: Domain
    _engine: Engine

    def _codes(self, X: TableLike) -> Codes:
        return self.domain.encode(X, self._engine.support)

    def _query(
        self,
        x: RowLike,
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
        table: Table | None = None,
    ) -> RowQuery:
        """The questions about `x`. `table` is `x`, if it has been read already."""
        if table is None or self.domain.is_plain_numbers:
            row = self.domain.encode_row(x, self._engine.support)
        else:
            row = self._codes(table)[0]
        return self._engine.deciding(within, cutoff).query(row, self._radius(radius))

    def _radius(self, radius: float | None) -> float | None:
        if radius is None:
            return None
        if not isinstance(radius, Real) or not 0 <= radius <= 1:
            raise ValueError(f"radius is a share of a range, from 0 to 1, not {radius!r}.")
        if not self.domain.has_numbers:
            raise ValueError(
                "radius limits how far numbers move, and this model reads only 0/1 values, ranges "
                "or categories. Leave it out."
            )
        low, high = self.domain.ranges
        is_endless = self.domain.is_number & np.isinf(high - low)
        endless = [self.domain.features[f].name for f in self._engine.support if is_endless[f]]
        if endless:
            raise ValueError(
                f"radius is a share of a range, and column {listing(endless)} has none. Give it "
                "one with ew.wrap(model, X, ranges=)."
            )
        return float(radius)

    def _features(self, names: FeatureNames | None) -> list[int]:
        return [] if names is None else self.domain.find_all(names)

    def _costs(self, costs: Costs) -> Floats | None:
        if costs is None:
            return None
        prices: Floats = np.ones(len(self.domain.features))
        if hasattr(costs, "items"):
            for name, cost in costs.items():
                prices[self.domain.find(name)] = cost
        elif np.size(costs) == len(prices):
            prices = np.ravel(costs).astype(float)
        else:
            raise ValueError(f"costs must be a dict by feature, or hold {len(prices)} numbers.")
        if not ((prices > 0) & (prices <= 1e9 * prices.min())).all():
            raise ValueError("each cost must be above 0, and within a factor of 1e9 of the others.")
        return prices

    def _with_counterfactual(
        self, contrast: Contrast, x: RowLike, query: RowQuery, table: Table | None = None
    ) -> Contrast:
        after = query.row.copy()
        changed = list(contrast.changed)
        after[changed] = contrast.values
        rounded: list[Codes] = []

        def keeps(codes: Codes) -> bool:
            wanted, found = query.engine.decide(np.array([after, codes]))
            if wanted == found:
                rounded.append(codes)
            return wanted == found

        counterfactual = edited(self.domain, x, query.row, after, keeps, table)
        contrast = replace(contrast, counterfactual=counterfactual)
        if not rounded:
            return contrast
        # The float32 form of a number still prints as that number.
        prints_alike = np.isclose(rounded[-1], after, rtol=1e-6, atol=0, equal_nan=True)
        values = np.where(prints_alike, after, rounded[-1])[changed]
        return replace(
            contrast, values=tuple(values.tolist()), alternative=query.prediction_of(rounded[-1])
        )
