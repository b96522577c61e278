"""Freeing many features of one row, in batches, guided by a linear estimate of their harm."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from .attack import descend
from .bounds import Relaxation
from .folding import FoldedNetwork
from .goals import Goal
from .slots import Inputs, Regions
from .unit_splitting import UnitSplitting, can_split_units

_SLOPE_STEPS = 6
_ATTACK_STEPS = 12
_MOST_FAILURES = 3
_MOST_ESTIMATES = 40
_TINY = 1e-300


class Slack(NamedTuple):
    """With some features free: the least lead over each rival, and its slopes (rivals, slots)."""

    leads: Floats
    slopes: Floats


Estimate = Callable[[Mask, Slack], Slack]
"""Gives the slack with these features free. It may start from the slack with fewer."""


class Freeing:
    """The boxes between one row and its scope. A mask says which of the support are free."""

    def __init__(self, network: FoldedNetwork, goal: Goal, row: Regions, scope: Regions) -> None:
        self.network = network
        self.goal = goal
        self.row = row
        self._scope = scope
        self.can_split_units = can_split_units(network, goal)

    def against(self, rivals: Indices) -> "Freeing":
        """The same boxes, with these rivals. One may come several times."""
        return Freeing(self.network, self.goal.take(rivals), self.row, self._scope)

    def regions(self, free: Mask) -> Regions:
        """The box of one mask, or the boxes of several."""
        return self.network.slots.mixed(np.atleast_2d(free), self.row, self._scope)

    def slack_at(self, inputs: Inputs) -> Slack:
        outputs, activations = self.network.run(inputs.at)
        leads, output_slopes = self.goal.best_leads(outputs)
        return Slack(leads, self.network.gradient(activations, output_slopes))

    def at_row(self) -> Slack:
        return self.slack_at(self.network.slots.inputs_at(self.row))

    def harms(self, slopes: Floats) -> Floats:
        """How far freeing each feature lowers linear functions: (functions, support)."""
        slots = self.network.slots
        fixed = slots.lowest_terms(slopes[None], self.row)
        return (fixed - slots.lowest_terms(slopes[None], self._scope))[0]

    def bounded(self, free: Mask, start: Slack) -> Slack:
        """A slack that is proven. It needs no start."""
        relaxation = Relaxation(self.network, self.regions(free))
        leads, slopes, _ = relaxation.bound(self.goal)
        failing = np.flatnonzero(leads <= 0)
        if len(failing) and self.can_split_units:
            splitting = UnitSplitting(relaxation, self.goal)
            leads[failing], slopes[failing] = splitting.root_bounds(failing, _SLOPE_STEPS)
        return Slack(leads, slopes)

    def worst_inputs(self, free: Mask, start: Slack) -> Inputs:
        """For each rival, the input with the least lead that gradient descent finds."""
        regions = self.regions(free)
        return descend(self.network, self.goal, regions, start.slopes, _ATTACK_STEPS)[0]

    def attacked(self, free: Mask, start: Slack) -> Slack:
        """The slack that gradient descent finds. The true one may be less."""
        return self.slack_at(self.worst_inputs(free, start))

    def cheapest_first(self, slack: Slack, waiting: Mask, prices: Floats) -> tuple[Indices, Floats]:
        """The waiting features, and the largest share of a lead that each with those before takes.

        A feature's harm to each lead counts by how little of that lead is left.
        """
        places = np.flatnonzero(waiting)
        shares = self.harms(slack.slopes)[:, places] / slack.leads[:, None]
        # A lead that is far from spent when the first runs out counts less in the next order.
        weights = np.ones(len(shares))
        for _ in range(3):
            order = np.argsort(weights @ shares / (prices[places] + _TINY), kind="stable")
            taken = shares[:, order].cumsum(axis=1)
            end = min(int(np.searchsorted(taken.max(axis=0), 1)), len(order) - 1)
            weights *= (taken[:, end] / (taken[:, end].max() + _TINY)) ** 2 + 0.01
        return places[order], taken.max(axis=0)

    def grown(self, free: Mask, prices: Floats, estimate: Estimate, slack: Slack) -> Indices:
        """More features to free, in order, for as long as the estimate of every lead is positive.

        Each batch takes a share of the slack. The share halves when a batch fails.
        """
        slack = estimate(free, slack)
        free = free.copy()
        waiting = ~free
        freed: list[int] = []
        failures = 0
        share = 0.5
        for _ in range(_MOST_ESTIMATES if (slack.leads > 0).all() else 0):
            if not waiting.any() or failures == _MOST_FAILURES:
                break
            order, taken = self.cheapest_first(slack, waiting, prices)
            batch = order[: max(1, np.searchsorted(taken, share))]
            free[batch] = True
            tried = estimate(free, slack)
            if (tried.leads > 0).all():
                slack = tried
                freed += batch.tolist()
                waiting[batch] = False
                continue
            free[batch] = False
            if len(batch) == 1:
                waiting[batch] = False
                failures += 1
            else:
                share = min(share, taken[len(batch) - 1]) / 2
        return np.array(freed, np.intp)


def with_freed(free: Mask, places: Indices) -> Mask:
    freed = free.copy()
    freed[places] = True
    return freed
