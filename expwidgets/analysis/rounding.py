"""Whole weights for a model that has float ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..adapters.models import as_decision
from ..logic.neurons.neuron import Neuron
from ..progress import working

_ESTIMATED_FROM = 10_000


@dataclass(frozen=True, repr=False)
class Rounding:
    """A neuron with whole weights, and the share of inputs on which it kept the decision."""

    neuron: Neuron
    agreement: float
    measured_on: str

    def __repr__(self) -> str:
        return f"Rounding(keeps {self.agreement:.2%} of the decisions on {self.measured_on})"


@working("Rounding")
def round_weights(model: Any, budget: int = 1000, X: Any = None) -> Rounding:
    """Scale and round a neuron's weights to fit a budget, so that it can compile.

    The agreement is on the rows of `X`. Without them it is on the domain: exact for a few features,
    else estimated from a sample.
    """
    exact = as_decision(model)
    if not isinstance(exact, Neuron):
        raise TypeError(f"{type(model).__name__} has no weights to round.")
    if not isinstance(budget, int | np.integer) or not 1 <= budget <= 10**12:
        raise ValueError(f"budget must be a whole number from 1 to 10**12, not {budget!r}.")
    domain, largest = exact.domain, float(np.abs(exact.weights).max()) or 1.0
    weights, scale, too_large = exact.weights / largest, 0.0, budget + 1.0
    for _ in range(60):
        middle = (scale + too_large) / 2
        fits = np.abs(np.rint(middle * weights)).sum(axis=-1).max() <= budget
        scale, too_large = (middle, too_large) if fits else (scale, middle)
    whole = np.rint(scale * weights)
    if X is not None:
        codes = domain.encode(X)
        measured_on = f"the {len(codes):,} rows given"
    elif domain.size <= 2**16:
        codes, measured_on = np.indices(domain.sizes).reshape(len(domain.sizes), -1).T, "the domain"
    else:
        codes = np.random.default_rng(0).integers(
            domain.sizes, size=(_ESTIMATED_FROM, len(domain.sizes)), dtype=np.int16
        )
        measured_on = f"{_ESTIMATED_FROM:,} random inputs of the domain, an estimate"
    if not len(codes):
        raise ValueError("X has no rows. Give some, or leave it out.")
    # The thresholds take up what rounding adds to the average score.
    drift = (whole - scale * weights) @ domain.indicators(codes).mean(axis=0)
    threshold = np.clip(scale * exact.threshold / largest + drift, -(2.0**50), 2.0**50)
    neuron = Neuron(
        whole, np.rint(threshold) if whole.ndim == 2 else threshold, domain, exact.classes
    )
    return Rounding(
        neuron, float((neuron.decide(codes) == exact.decide(codes)).mean()), measured_on
    )
