"""A probable reason from samples, with a certified lower bound on its chance.

Features are fixed one at a time, each time the one that helps the weakest samples most. The chance
is then bounded on fresh samples, which played no part in the choice.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Codes, Floats, Indices
from ..background import Background

if TYPE_CHECKING:
    from ..row_query import RowQuery

# The chance, over the samples, that a stated bound is wrong. All the tries share it.
RISK = 0.001
_MOST_TRIES = 5
_CHOOSING_SAMPLES = 4000
_CERTIFYING_SAMPLES = 40_000
_MOST_CERTIFYING_SAMPLES = 400_000
_WEAKEST_SAMPLES = 300
_SHORTLIST = 12
_BLOCK_CELLS = 2**22


def lower_bound(successes: int, trials: int) -> float:
    """The Clopper-Pearson bound on a chance, rounded down to four decimals."""
    from scipy.special import betaincinv

    if not successes:
        return 0.0
    bound = betaincinv(successes, trials - successes + 1, RISK / _MOST_TRIES)
    return math.floor(10_000 * bound) / 10_000


class _Choice:
    """The features fixed so far, and the samples that they are chosen on."""

    def __init__(self, query: "RowQuery", background: Background) -> None:
        self.query = query
        self.background = background
        self.rng = np.random.default_rng(0)
        self.kept: list[int] = []
        count = int(np.clip(_BLOCK_CELLS // len(query.row), 500, _CHOOSING_SAMPLES))
        self.drawn = background.sample(query.row, query.engine.support, count, self.rng)

    @property
    def free(self) -> Indices:
        return np.setdiff1d(self.query.engine.support, self.kept)

    def leads(self, samples: Codes) -> Floats:
        return self.query.engine.leads(samples, self.query.class_index)

    def fixing(self, samples: Codes, features: list[int]) -> Codes:
        fixed = samples.copy()
        fixed[:, features] = self.query.row[features]
        return fixed

    def grow(self, least_share: float, most_features: int) -> None:
        """Fix features until this share of the samples gets the row's class."""
        while len(self.kept) < most_features:
            samples = self.fixing(self.drawn, self.kept)
            leads = self.leads(samples)
            if (leads > 0).mean() >= least_share:
                return
            self.kept += self._most_helpful(samples, leads)

    def _most_helpful(self, samples: Codes, leads: Floats) -> list[int]:
        # While most samples fail, any of them will do. Later the weakest are the ones to mend.
        count = max(_WEAKEST_SAMPLES, int((leads <= 0).sum()))
        rows = np.sort(np.argsort(leads, kind="stable")[:count])[:_WEAKEST_SAMPLES]
        weak = samples[rows]
        softness = float(leads.std()) / 3 or 1.0

        def losses(samples: Codes) -> Floats:
            return np.logaddexp(0, -self.leads(samples) / softness)

        candidates = self.free
        if len(candidates) > 2 * _SHORTLIST:
            # Fixing a random few at once, and seeing which go with a fall, screens them all.
            copies = 1 + min(len(candidates) // 30, _BLOCK_CELLS // weak.size)
            probes = np.tile(weak, (copies, 1))
            is_fixed = self.rng.random((len(probes), len(candidates))) < 0.05
            row_values = self.query.row[candidates]
            probes[:, candidates] = np.where(is_fixed, row_values, probes[:, candidates])
            falls = np.tile(losses(weak), copies) - losses(probes)
            promise = (falls - falls.mean()) @ is_fixed / is_fixed.sum(axis=0).clip(1)
            candidates = candidates[np.argsort(-promise, kind="stable")[:_SHORTLIST]]
        remaining = [losses(self.fixing(weak, [feature])).sum() for feature in candidates]
        # A long reason grows by several features a step.
        count = min(1 + len(self.kept) // 40, _SHORTLIST)
        return candidates[np.argsort(remaining, kind="stable")[:count]].tolist()

    def prune(self, least_share: float) -> None:
        """Free each feature, earliest choice first, that the share does not need."""
        for feature in self.kept[:-1]:
            others = [other for other in self.kept if other != feature]
            if (self.leads(self.fixing(self.drawn, others)) > 0).mean() >= least_share:
                self.kept = others

    def certified_chance(self, trials: int) -> float:
        query = self.query
        block_rows = max(1, _BLOCK_CELLS // len(query.row))
        successes = 0
        for start in range(0, trials, block_rows):
            count = min(block_rows, trials - start)
            fresh = self.background.sample(query.row, self.free, count, self.rng)
            successes += int((query.engine.decide(fresh) == query.class_index).sum())
        return lower_bound(successes, trials)


def sampled_reason(
    query: "RowQuery", least: float, background: Background, fewer_than: int
) -> tuple[list[int], float] | None:
    """Features under which the row's class has at least this chance, and a lower bound on it.

    None if no set with fewer than `fewer_than` features could be certified.
    """
    if least == 1:
        return None
    trials = int(np.clip(200 / (1 - least), _CERTIFYING_SAMPLES, _MOST_CERTIFYING_SAMPLES))
    if lower_bound(trials, trials) < least:
        return None
    choice = _Choice(query, background)
    # The share aimed at leaves room for the bound, and more after each try that falls short.
    room = 4 * math.sqrt(least * (1 - least) / trials)
    for tries in range(1, _MOST_TRIES + 1):
        share = min(least + tries * room, 1)
        choice.grow(share, fewer_than)
        if tries == 1:
            choice.prune(share)
        if len(choice.kept) >= fewer_than:
            return None
        chance = choice.certified_chance(trials)
        if chance >= least:
            return sorted(choice.kept), chance
        # The choice has been fitted to its samples, so it goes on with new ones.
        choice.drawn = background.sample(
            query.row, query.engine.support, len(choice.drawn), choice.rng
        )
    return None
