"""Probable reasons and Shapley values: exact on a diagram where one fits, and otherwise sampled."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Codes, Floats
from ..limits import TooLargeError
from .answers import Shapley
from .background import Background
from .diagrams import chances
from .reason import Reason
from .sampling.probable import sampled_reason
from .sampling.shapley import sampled_shapley

if TYPE_CHECKING:
    from .engine import Engine
    from .row_query import RowQuery


def probable(query: "RowQuery", least: float, background: Background) -> Reason:
    """A short set of the row's features that gives its prediction with at least this chance."""
    diagram = query.engine.diagram_if_small(query.class_index)
    certain = query.sufficient()

    def fixing(features: list[int], chance: float, exact: bool) -> Reason:
        condition_of = query.engine.domain.condition_of
        return replace(
            certain,
            kept=tuple(features),
            allowed=tuple(condition_of(feature, query.row[feature]) for feature in features),
            probability=chance,
            distribution=background.name,
            exact=exact,
            proven_smallest=not features,
            proven_minimal=diagram is not None or not features,
            scope=None,
        )

    if diagram is not None:
        with suppress(TooLargeError):
            given, chance = chances.probable(
                diagram, background.marginals, query.row, Fraction(str(least)), certain.kept
            )
            # A chance short of 1 never reads as 1.
            shown = 1.0 if chance == 1 else min(float(chance), 1 - 2**-53)
            return fixing(sorted(given), shown, exact=True)
        diagram = None
    # The certain reason has a chance of 1 only if no number is drawn from beyond its ranges.
    sure = (
        list(certain.kept) if background.is_within(query.scope) else query.engine.support.tolist()
    )
    sampled = sampled_reason(query, least, background, fewer_than=len(sure))
    if sampled is None:
        return fixing(sure, 1.0, exact=True)
    return fixing(*sampled, exact=False)


def shapley(
    engine: "Engine", row: Codes, class_index: int | None, background: Background
) -> Shapley:
    """Each feature's share in the chance of a class, by default the row's, or in a prediction."""
    names = tuple(str(feature.name) for feature in engine.domain.features)
    if engine.predicts_numbers:
        values, errors, base = sampled_shapley(engine.predictions, row, engine.support, background)
        return Shapley(values, names, None, base, background.name, errors, exact=False)
    if class_index is None:
        class_index = engine.query(row).class_index
    label = engine.labels[class_index]
    diagram = engine.diagram_if_small(class_index)
    if diagram is not None:
        with suppress(TooLargeError):
            values = chances.shapley(diagram, background.marginals, row)
            base = float(chances.probability(diagram, background.marginals, {}))
            return Shapley(values, names, label, base, background.name, np.zeros(len(row)))

    def gets_class(codes: Codes) -> Floats:
        return (engine.decide(codes) == class_index).astype(float)

    values, errors, base = sampled_shapley(gets_class, row, engine.support, background)
    return Shapley(values, names, label, base, background.name, errors, exact=False)
