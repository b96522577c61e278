"""A target, as linear conditions on a network's outputs."""

import math
from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Indices
from ..outcomes import Target
from .network import class_scores


class Goal(NamedTuple):
    """An input has a target class if, against every rival, one of some leads is positive.

    With one target class there is one lead for each rival.
    """

    slopes: Floats
    """(rivals, leads, outputs)."""
    offsets: Floats
    """(rivals, leads)."""

    def take(self, rivals: Indices) -> "Goal":
        return Goal(self.slopes[rivals], self.offsets[rivals])

    def best_leads(self, outputs: Floats) -> tuple[Floats, Floats]:
        """With one row of outputs for each rival: the best lead, and its slopes."""
        if self.offsets.shape[1] == 1:
            slopes = self.slopes[:, 0]
            return (slopes * outputs).sum(axis=1) + self.offsets[:, 0], slopes
        leads = (self.slopes @ outputs[:, :, None])[..., 0] + self.offsets
        return leads.max(axis=1), self.slopes[np.arange(len(leads)), leads.argmax(axis=1)]

    def leads(self, outputs: Floats) -> Floats:
        """The best lead of each row of outputs over each rival: (rows, rivals)."""
        flat = outputs @ self.slopes.reshape(-1, outputs.shape[1]).T
        return (flat.reshape(len(outputs), *self.offsets.shape) + self.offsets).max(axis=2)


def class_goal(outputs: int, target: Target) -> Goal:
    scores = class_scores(np.eye(outputs)).T
    is_target = np.isin(np.arange(len(scores)), list(target))
    slopes = scores[is_target] - scores[~is_target, None]
    return Goal(slopes, np.zeros(slopes.shape[:2]))


def range_goal(low: float, high: float, target: Target) -> Goal:
    """The goal for one output, whose class 1 is to lie from `low` to `high`."""
    ends = [(sign, end) for sign, end in [(1.0, low), (-1.0, high)] if math.isfinite(end)]
    if len(target) == 2:
        ends = []
    slopes = np.array([sign for sign, _ in ends])
    offsets = np.array([-sign * end for sign, end in ends])
    if 1 in target:
        return Goal(slopes.reshape(-1, 1, 1), offsets.reshape(-1, 1))
    return Goal(-slopes.reshape(1, -1, 1), -offsets.reshape(1, -1))
