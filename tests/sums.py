"""Hand-written engines over numbers, which decide by a weighted sum."""

import math

import numpy as np

import expwidgets as ew
from expwidgets.logic.outcomes import UNKNOWN
from expwidgets.logic.regression import RegressionEngine


class Between(ew.Engine):
    """Whether the sum is from `low` to `high`. A gap counts as 0."""

    classes = np.array([False, True])

    def __init__(self, domain, weights, low, high=math.inf):
        self.domain = domain
        self.weights = np.array(weights, float)
        self.low = low
        self.high = high

    def decide(self, codes):
        sums = np.nan_to_num(codes) @ self.weights
        return ((sums >= self.low) & (sums <= self.high)).astype(int)

    def _ends(self, condition):
        if isinstance(condition, tuple):
            return [condition[0], condition[-1]]
        numbers = [condition.low, condition.high] if condition.has_numbers else []
        return numbers + ([math.nan] if condition.missing else [])

    def search(self, box, target):
        ends = [
            sorted(self._ends(condition), key=lambda code: weight * np.nan_to_num(code))
            for condition, weight in zip(box.conditions, self.weights, strict=True)
        ]
        for side in (0, -1):
            codes = np.array([end[side] for end in ends], self.domain.code_dtype)
            if self.decide(codes[None])[0] not in target:
                return ew.Witness(codes)
        return None


class Undecided(Between):
    """It gives up on every box in which anything can vary."""

    def search(self, box, target):
        return UNKNOWN if box.can_vary.any() else super().search(box, target)


class Sum:
    def __init__(self, domain, weights):
        self.domain = domain
        self.weights = np.array(weights, float)

    def values(self, codes):
        return np.nan_to_num(codes) @ self.weights

    def between(self, low, high):
        return Between(self.domain, self.weights, low, high)


def regressor(domain, weights):
    return RegressionEngine(Sum(domain, weights))
