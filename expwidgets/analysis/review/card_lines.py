"""A card's bins, with how many rows each has and how those turned out."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ...data.arrays import Indices
from ...data.conditions import Values
from ...logic.neurons.neuron import Neuron
from ..bins import bins_of, starting_points
from ..groups import tally
from .pooling import pooled_runs
from .trial import Trial

Joined: TypeAlias = Literal["with above", "with below"]


class CardLine(NamedTuple):
    feature: str
    condition: str
    points: tuple[int, ...]
    rows: int | Joined
    """The rows of a small bin are counted with those of a neighbour."""
    rates: tuple[float, ...]
    """The share of those rows that has each of the card's `outcomes`."""


class CardLines(NamedTuple):
    start: tuple[int, ...]
    threshold: int | None
    """None with more than two classes."""
    outcomes: list[str]
    lines: list[CardLine]


def card_lines(trial: Trial, card: Neuron) -> CardLines:
    outcomes = trial.outcomes if trial.subject is None else [np.array([trial.subject])]
    lines = []
    for position in card.support.tolist():
        bins = bins_of(card, position)
        bin_of_value = _bin_of_value([bin_.values for bin_ in bins])
        places = bin_of_value[trial.codes[:, position].astype(np.intp)]
        counts = tally(places, trial.truth, (len(bins), len(trial.labels)))
        sizes = counts.sum(axis=1)
        pools = pooled_runs(sizes)
        name = str(card.domain.features[position].name)
        for line, bin_ in enumerate(bins):
            largest = np.where(pools == pools[line], sizes, -1).argmax()
            if line != largest:
                place: Joined = "with above" if line > largest else "with below"
                lines.append(CardLine(name, bin_.condition, bin_.points, place, ()))
                continue
            by_class = counts[pools == pools[line]].sum(axis=0)
            rows = int(by_class.sum())
            rates = tuple(float(by_class[classes].sum() / rows) for classes in outcomes)
            lines.append(CardLine(name, bin_.condition, bin_.points, rows, rates))
    threshold = int(card.threshold) if card.weights.ndim == 1 else None
    start = tuple(starting_points(card).tolist())
    return CardLines(start, threshold, list(map(trial.name_of, outcomes)), lines)


def _bin_of_value(bins: list[Values]) -> Indices:
    places = np.zeros(sum(map(len, bins)), np.intp)
    for place, values in enumerate(bins):
        places[list(values)] = place
    return places
