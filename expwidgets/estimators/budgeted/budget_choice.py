"""Choosing a budget from the scores of the folds.

Differences between budgets are often smaller than the noise of the folds. A rule that takes the
smallest budget not shown to be worse then takes a tiny one, which ranks rows badly. So the choice
starts at the default budget, and moves only as far as the folds show to be safe.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ...data.arrays import Floats, Mask
from .parameters import DEFAULT_BUDGET

_CONFIDENCE = 0.95
# What a smaller card may cost, in AUC and in score.
_AFFORDABLE = 0.002
# Scores that differ by less than this differ only by rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Gains:
    """What each budget gains over one of them, from the differences within each fold."""

    mean: Floats
    standard_error: Floats
    lower_bound: Floats

    @staticmethod
    def of(scores: Floats, reference: int) -> "Gains":
        """`scores` is (folds, budgets). With one fold, there is no error to estimate."""
        differences = scores - scores[:, [reference]]
        degrees_of_freedom = max(1, len(scores) - 1)
        mean = differences.mean(axis=0)
        error = differences.std(axis=0) / np.sqrt(degrees_of_freedom)
        return Gains(mean, error, mean - stdtrit(degrees_of_freedom, _CONFIDENCE) * error)

    @property
    def within_one_error(self) -> Mask:
        return self.mean + self.standard_error >= -_ROUNDING


def choose_budget(budgets: Sequence[int], scores: Floats, aucs: Floats) -> int:
    """One of the rising `budgets`, given the folds' scores and AUCs: both (folds, budgets)."""
    start = int(np.abs(np.log1p(np.array(budgets, float)) - np.log1p(DEFAULT_BUDGET)).argmin())
    score_gains = Gains.of(scores, start)
    is_better = score_gains.lower_bound > _ROUNDING
    is_as_good = score_gains.within_one_error | (score_gains.lower_bound >= -_AFFORDABLE)
    # A fold that lacks a class has no AUC.
    aucs = aucs[np.isfinite(aucs).all(axis=1)]
    if len(aucs):
        auc_gains = Gains.of(aucs, start)
        is_better &= auc_gains.lower_bound >= -_ROUNDING
        is_as_good &= auc_gains.lower_bound >= -_AFFORDABLE

    larger = [position for position in np.flatnonzero(is_better).tolist() if position > start]
    if larger:
        best = int(scores[:, larger].mean(axis=0).argmax())
        near_best = Gains.of(scores[:, larger], best).within_one_error
        return budgets[larger[near_best.argmax()]]
    # Stopping at the first failure keeps a lucky tiny budget from being chosen.
    chosen = start
    while chosen > 0 and is_as_good[chosen - 1]:
        chosen -= 1
    return budgets[chosen]
