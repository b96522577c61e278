"""How well a model ranks and how true its chances are, and what each cutoff would do."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...data.arrays import Floats, Indices, Integers, Mask
from ..charts import round_step
from ..cutoffs import area_under_curve
from .pooling import FEWEST, pooled_runs
from .trial import Trial

_MOST_BANDS = 20
# The edges are fixed, since a quantile would be the number of one row.
_CHANCE_EDGES = np.array([1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99]) / 100
_ALL_CUTOFFS = [0.5, *_CHANCE_EDGES, *np.arange(1, 100) / 100]


class ClassFigures(NamedTuple):
    """One class against the rest."""

    label: str
    rows: int
    recall: float
    auc: float | None


class Bands(NamedTuple):
    """Rows by their score, chance or margin, from the likeliest to be a hit down.

    A hit is a row with the class that the review speaks of, or else one that is predicted rightly.
    """

    measure: Literal["score", "chance", "margin"]
    lows: Floats
    """Where each band starts. The last starts at minus infinity. Scores rise towards the class."""
    rows: Integers
    hits: Integers
    chances: Floats | None
    """The mean chance of a hit that the model gives in each band."""
    present: int | None
    """The last band that gets the class, if the model's decision falls between two bands."""

    @property
    def calibration_error(self) -> float | None:
        """The gap between a band's mean chance and its share of hits, averaged over the rows."""
        if self.chances is None:
            return None
        return float(np.abs(self.chances * self.rows - self.hits).sum() / self.rows.sum())


def class_figures(trial: Trial) -> list[ClassFigures]:
    figures = []
    for classes in trial.outcomes:
        has_label = np.isin(trial.truth, classes)
        recall = np.mean((trial.decisions == trial.truth)[has_label])
        ranks = trial.ranks(int(classes[0])) if len(classes) == 1 else None
        auc = None if ranks is None else area_under_curve(ranks, has_label)
        figures.append(
            ClassFigures(trial.name_of(classes), int(has_label.sum()), float(recall), auc)
        )
    return figures


def auc_of(trial: Trial) -> float | None:
    """That of the class that the review speaks of, or else the mean over the classes."""
    if trial.subject is not None:
        ranks = trial.ranks(trial.subject)
        return None if ranks is None else area_under_curve(ranks, trial.truth == trial.subject)
    known = [figures.auc for figures in class_figures(trial) if figures.auc is not None]
    return float(np.mean(known)) if known else None


def bands_of(trial: Trial) -> Bands | None:
    subject = trial.subject
    if subject is None:
        if trial.chances is None:
            return None
        sureness = trial.chances[np.arange(len(trial.truth)), trial.decisions]
        is_right = trial.decisions == trial.truth
        return _bands("chance", sureness, _CHANCE_EDGES, is_right, sureness, None)
    ranks = trial.ranks(subject)
    if ranks is None:
        return None
    chances = None if trial.chances is None else trial.chances[:, subject]
    is_hit = trial.truth == subject
    gets = trial.decisions == subject
    card = trial.card
    if card is not None and card.weights.ndim == 1:
        cutoff = float(card.threshold) if subject == 1 else 1 - float(card.threshold)
        return _bands("score", ranks, _edges(ranks, cutoff, 1), is_hit, chances, cutoff)
    if chances is not None:
        edge = _deciding_edge(chances, gets, _ALL_CUTOFFS)
        edges = _CHANCE_EDGES if edge is None else np.union1d(_CHANCE_EDGES, [edge])
        return _bands("chance", chances, edges, is_hit, chances, edge)
    edge = _deciding_edge(ranks, gets, [0.0])
    return _bands("margin", ranks, _edges(ranks, 0, 1e-9), is_hit, None, edge)


def _deciding_edge(ranks: Floats, gets: Mask, edges: Sequence[float]) -> float | None:
    """The first of these edges from which exactly the rows that get the class lie."""
    highest_refused = ranks[~gets].max(initial=-np.inf)
    lowest_granted = ranks[gets].min(initial=np.inf)
    return next((edge for edge in edges if highest_refused < edge <= lowest_granted), None)


def _edges(ranks: Floats, cutoff: float, least_step: float) -> Floats:
    """Round steps out from the cutoff, across all but the farthest rows."""
    low, high = np.quantile(ranks, [0.01, 0.99]) - cutoff
    step = round_step(max((high - low) / _MOST_BANDS, least_step))
    steps = np.arange(math.floor(low / step), math.ceil(high / step) + 1)
    return cutoff + step * np.union1d(steps, [0])


def _pools(rows: Integers, getting: int | None) -> Indices:
    """The bands' pools. None lies across the decision, unless one side has too few rows."""
    if getting is None or min(rows[:getting].sum(), rows[getting:].sum()) < FEWEST:
        return pooled_runs(rows)
    upper = pooled_runs(rows[:getting])
    return np.append(upper, upper[-1] + 1 + pooled_runs(rows[getting:]))


def _bands(
    measure: Literal["score", "chance", "margin"],
    ranks: Floats,
    edges: Floats,
    is_hit: Mask,
    chances: Floats | None,
    cutoff: float | None,
) -> Bands:
    lows = np.append(edges[::-1], -np.inf)
    lines = len(edges) - edges.searchsorted(ranks, "right")
    getting = None if cutoff is None else int(np.count_nonzero(lows >= cutoff))
    pools = _pools(np.bincount(lines, minlength=len(lows)), getting)
    ends = np.flatnonzero(np.diff(pools, append=-1))
    places = pools[lines]
    rows = np.bincount(places)
    hits = np.bincount(places[is_hit], minlength=len(rows))
    means = None if chances is None else np.bincount(places, chances) / rows
    present = None
    if getting is not None and getting - 1 in ends:
        present = int(pools[getting - 1])
    return Bands(measure, lows[ends], rows, hits, means, present)
