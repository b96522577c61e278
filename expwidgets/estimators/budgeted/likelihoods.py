"""The two naive Bayes models whose log-likelihood is a sum of one concave term per parameter.

Parameter 0 is the bias and parameter 1 + i is the weight of variable i. A unit is 1 / grade.
"""

from typing import Protocol

import numpy as np

from ...data.arrays import Floats, Indices, Integers
from .counts import Counts


class Likelihood(Protocol):
    signs: Integers
    """The better sign for each parameter."""
    peaks: Floats
    """The number of units, not a whole one, at which each parameter's term is largest."""
    scale: float
    """The log-odds that one point of score is worth."""

    def terms(self, parameters: Indices, units: Floats | Integers | int) -> Floats:
        """What these parameters add to the log-likelihood with these units. Broadcasts."""

    def boundary(self, units: Integers) -> float:
        """The score at which both classes are equally likely, given each parameter's units."""


def _softplus(x: Floats) -> Floats:
    return np.logaddexp(0, x)


class Symmetric:
    """The poster's model: P(y) = σ(b / g) and P(xᵢ = y) = σ(wᵢ / g)."""

    def __init__(self, counts: Counts, grade: float) -> None:
        self._total = counts.rows.sum()
        self._grade = grade
        agree = np.append(counts.rows[1], counts.on[1] + counts.rows[0] - counts.on[0])
        self._misses = np.minimum(agree, self._total - agree).clip(0)
        self.signs = np.where(2 * agree >= self._total, 1, -1)
        # A parameter that never misses has no peak. Past odds of e**40 it gains nothing in floats.
        odds = (self._total - self._misses) / np.maximum(self._misses, self._total * np.exp(-40))
        self.peaks = grade * np.log(odds)
        self.scale = 2 / grade

    def terms(self, parameters: Indices, units: Floats | Integers | int) -> Floats:
        size = np.divide(units, self._grade)
        return -self._misses[parameters] * size - self._total * _softplus(-size)

    def boundary(self, units: Integers) -> float:
        # The model's inputs are ±1, and the neuron's are 0/1.
        signed = self.signs * units
        return float(signed[1:].sum() - signed[0]) / 2


class NaiveBayes:
    """P(xᵢ = 1 | y) = σ(aᵢ + y · wᵢ / g) with a free offset aᵢ, on add-one smoothed counts.

    The prior is free too, so units given to the bias change nothing: they are left unspent.
    """

    def __init__(self, counts: Counts, grade: float) -> None:
        self._grade = grade
        self._prior = counts.rows / counts.rows.sum()
        self._bias_term = counts.rows @ np.log(self._prior)
        rows = counts.rows + 2.0
        on = counts.on + 1.0
        log_odds = np.log(on) - np.log(rows[:, None] - on)
        ratio = np.append(0, log_odds[1] - log_odds[0])
        self.signs = np.where(ratio >= 0, 1, -1)
        self.peaks = grade * np.abs(ratio)
        self.scale = 1 / grade
        # "High" is the class in which the variable is more often on. The bias is a dummy here.
        high = (ratio >= 0).astype(int)
        on = np.column_stack([[1, 1], on])
        self._rows_high = rows[high]
        self._rows_low = rows[1 - high]
        self._on_high = on[high, np.arange(len(high))]
        self._on = on.sum(axis=0)

    def _log_odds_high(self, parameters: Indices | slice, size: Floats) -> Floats:
        """The best log-odds of "on" in the high class, when the low class's are `size` lower.

        With s = exp(-size), the odds v solve (rows - on)·s·v² + b·v - on = 0. The root is taken
        in logs, and in the form that subtracts nothing, so it holds at any size.
        """
        high = self._rows_high[parameters]
        low = self._rows_low[parameters]
        on = self._on[parameters]
        b = np.exp(-size) * (low - on) + (high - on)
        with np.errstate(divide="ignore"):
            log_b = np.log(np.abs(b))
        log_a = np.log(high + low - on) - size
        log_on = np.log(on)
        log_root = np.logaddexp(2 * log_b, np.log(4) + log_a + log_on) / 2
        log_half_sum = np.logaddexp(log_b, log_root) - np.log(2)
        return np.where(b > 0, log_on - log_half_sum, log_half_sum - log_a)

    def terms(self, parameters: Indices, units: Floats | Integers | int) -> Floats:
        size = np.divide(units, self._grade)
        high = self._log_odds_high(parameters, size)
        terms = (
            self._on[parameters] * (high - size)
            + self._on_high[parameters] * size
            - self._rows_high[parameters] * _softplus(high)
            - self._rows_low[parameters] * _softplus(high - size)
        )
        return np.where(parameters == 0, self._bias_term, terms)

    def boundary(self, units: Integers) -> float:
        size = units[1:] / self._grade
        high = self._log_odds_high(slice(1, None), size)
        all_off = self.signs[1:] @ (_softplus(high - size) - _softplus(high))
        return float(-self._grade * (np.log(self._prior[1] / self._prior[0]) + all_off))
