"""A small engine over numbers, written by hand: a sum of boxes' points, searched cell by cell."""

import itertools

import numpy as np

import expwidgets as ew
from expwidgets.data.features import Categorical, Number
from expwidgets.logic.regression import RegressionEngine

CUTS = (-1.5, 0.3, 2.0)
DOMAIN = ew.Domain(
    [Number("a", missing=True), Number("b"), Categorical("c", ("p", "q", "r")), Number("d")]
)
# One number of every interval between the cuts, and both ends of each.
NUMBERS = (-9.0, *CUTS, *np.nextafter(CUTS, -9), 9.0)
GRID = np.array(list(itertools.product([*NUMBERS, np.nan], NUMBERS, range(3), [0.0])))


class Stumps:
    """Each term adds its points where all its tests, `feature >= cut`, come out as it says."""

    def __init__(self, terms, domain=DOMAIN):
        self.terms, self.domain = terms, domain

    @staticmethod
    def random(rng, count=3):
        def test():
            feature = int(rng.integers(3))
            return feature, rng.choice((1, 2) if feature == 2 else CUTS), rng.random() < 0.7

        return Stumps([(rng.integers(-1, 3), [test(), test()]) for _ in range(count)])

    def values(self, codes):
        total = np.zeros(len(codes))
        for points, tests in self.terms:
            total += points * np.all([(codes[:, f] >= cut) == on for f, cut, on in tests], axis=0)
        return total

    def between(self, low, high):
        return Between(self, low, high)

    @property
    def regressor(self):
        return RegressionEngine(self)

    @property
    def classifier(self):
        return self.between(1, np.inf)


class Between(ew.Engine):
    classes = np.array([False, True])

    def __init__(self, stumps, low, high):
        self.stumps, self.domain, self.low, self.high = stumps, stumps.domain, low, high

    @property
    def support(self):
        return np.unique([f for _, tests in self.stumps.terms for f, _, _ in tests])

    def decide(self, codes):
        values = self.stumps.values(codes)
        return ((values >= self.low) & (values <= self.high)).astype(int)

    def _options(self, feature, condition):
        if isinstance(condition, tuple):
            return condition
        cuts = [cut for _, tests in self.stumps.terms for f, cut, _ in tests if f == feature]
        numbers = np.unique(
            np.clip([min(cuts, default=1) - 1, *cuts], condition.low, condition.high)
        )
        return [*numbers[: len(numbers) * condition.has_numbers], *[np.nan] * condition.missing]

    def search(self, box, target):
        options = itertools.starmap(self._options, enumerate(box.conditions))
        codes = np.array(list(itertools.product(*options)), float)
        leaves = ~np.isin(self.decide(codes), list(target))
        return ew.Witness(codes[leaves.argmax()]) if leaves.any() else None


class Undecided(Between):
    """Its search always spends its limit."""

    def search(self, box, target):
        return ew.UNKNOWN
