"""What an ensemble's sums must do for an input to have a class, and the search for one."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, Integers, Mask
from ..box import Box
from ..outcomes import UNKNOWN, Outcome, Witness
from . import search_loops
from .compiling import Records
from .ensemble import Ensemble, room_for_regions
from .search_loops import FOUND, SPENT, TREE, Goals

MAX_WORK = 100_000_000
"""The nodes that one search may visit."""


class Lead(NamedTuple):
    """The condition that one output's sum, less another's, exceeds `need`. None counts as 0."""

    plus: int | None
    minus: int | None
    need: float
    wins_ties: bool = False
    trees: Mask | None = None
    """The trees that count, if not all."""

    def shifted(self, outputs: int) -> "Lead":
        plus = None if self.plus is None else self.plus + outputs
        minus = None if self.minus is None else self.minus + outputs
        return self._replace(plus=plus, minus=minus)


Goal = Sequence[Lead]


def _trees_of(ensemble: Ensemble, lead: Lead, number: int) -> Records:
    """The trees that move a lead."""
    zero = ensemble.leaves.shape[1]
    trees = np.zeros(len(ensemble.roots), TREE)
    trees["root"] = ensemble.roots
    trees["lead"] = number
    trees["reads"] = -1
    for field, output in [("plus", lead.plus), ("minus", lead.minus)]:
        column = (-1 if output is None else output) - ensemble.outputs
        trees[field] = np.where((column >= 0) & (column < zero), column, zero)
    counts = trees["plus"] != trees["minus"]
    return trees[counts if lead.trees is None else counts & lead.trees]


def _need(ensemble: Ensemble, lead: Lead) -> float:
    need = lead.need
    if lead.plus is not None:
        need -= ensemble.base[lead.plus]
    if lead.minus is not None:
        need += ensemble.base[lead.minus]
    return math.nextafter(need, -math.inf) if lead.wins_ties else need


def packed(ensemble: Ensemble, goals: Sequence[Goal]) -> Goals:
    """Goals as the compiled search reads them."""
    trees = [np.zeros(0, TREE)]
    needs: list[float] = []
    starts = [(0, 0)]
    for goal in goals:
        trees += [_trees_of(ensemble, lead, number) for number, lead in enumerate(goal)]
        needs += [_need(ensemble, lead) for lead in goal]
        starts.append((sum(map(len, trees)), len(needs)))
    return Goals(np.concatenate(trees), np.array(needs, np.float64), np.array(starts, np.int64))


class GoalSearch:
    """Searches regions for an input that meets a goal, within one limit of work for them all.

    `settle` is given a row from each part that rounding leaves in doubt.
    """

    def __init__(
        self,
        ensemble: Ensemble,
        goals: Goals,
        settle: Callable[[Codes], Outcome],
        limit: int | None = None,
    ) -> None:
        self.grid = ensemble.grid
        self.space = ensemble.workspace
        self.goals = goals
        self.settle = settle
        self.work_left = MAX_WORK if limit is None else limit
        self._found = room_for_regions(self.grid.whole)

    def __call__(self, region: Integers, box: Box, near: Codes) -> Outcome:
        """Search a region of a box. A witness is as near to a row of the box as its cells allow."""
        found = self._found
        ending, count, work = search_loops.search(
            self.space, self.goals, region, found, self.work_left
        )
        self.work_left -= work
        if ending == FOUND:
            return Witness(self.grid.nearest(found[0], box, near))
        outcome = None
        if count > 1:
            rows = [self.grid.nearest(part, box, near) for part in found[1:count]]
            outcome = self.settle(np.array(rows))
        return outcome or (UNKNOWN if ending == SPENT else None)
