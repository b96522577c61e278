"""Whole weights for a model that has float ones."""

from dataclasses import dataclass

import numpy as np

from ..adapters.models import engine_of
from ..data.arrays import Codes, Floats, ModelLike, TableLike
from ..data.domain import Domain
from ..logic.neurons.neuron import Neuron
from ..progress import working

_MOST_ENUMERATED = 2**16
_ESTIMATED_FROM = 10_000


@dataclass(frozen=True, repr=False)
class Rounding:
    """A neuron with whole weights, and how often it keeps the model's decision.

    Attributes
    ----------
    neuron : Neuron
    agreement : float
        The share of inputs on which it decides as the model does.
    measured_on : str
        Which inputs those are.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.round_weights(ew.Neuron([0.52, -0.26, 0.24], 0.2), budget=4).agreement
    1.0
    """

    neuron: Neuron
    agreement: float
    measured_on: str

    def __repr__(self) -> str:
        return f"Rounding(keeps {self.agreement:.2%} of the decisions on {self.measured_on})"


def _inputs(domain: Domain, X: TableLike | None) -> tuple[Codes, str]:
    """The inputs on which agreement is measured, and what to call them."""
    if X is not None:
        codes = domain.encode(X)
        if not len(codes):
            raise ValueError("X has no rows. Give some, or leave it out.")
        return codes, f"the {len(codes):,} rows given"
    if domain.size <= _MOST_ENUMERATED:
        return np.indices(domain.sizes).reshape(len(domain.sizes), -1).T, "the domain"
    shape = _ESTIMATED_FROM, len(domain.sizes)
    codes = np.random.default_rng(0).integers(domain.sizes, size=shape, dtype=np.int16)
    return codes, f"{_ESTIMATED_FROM:,} random inputs of the domain, an estimate"


def _scales_at_budget(weights: Floats, budget: int) -> tuple[float, float]:
    """The largest scale whose rounded weights fit the budget, and one just too large."""
    fitting = 0.0
    too_large = budget + 1.0
    for _ in range(60):
        middle = (fitting + too_large) / 2
        if np.abs(np.rint(middle * weights)).sum(axis=-1).max() <= budget:
            fitting = middle
        else:
            too_large = middle
    return fitting, too_large


def _topped_up(whole: Floats, over_budget: Floats, budget: int) -> Floats:
    """Spend what is left of the budget on the first weights that would round up next.

    Weights of equal size round up at the same scale, so there may be room for only some of them.
    """
    steps = over_budget - whole
    left = budget - np.abs(whole).sum(axis=-1, keepdims=True)
    return whole + steps * (np.abs(steps).cumsum(axis=-1) <= left)


@working("Rounding")
def round_weights(model: ModelLike, budget: int = 1000, X: TableLike | None = None) -> Rounding:
    """Scale and round a neuron's weights to fit a budget, so that it can compile.

    The scale is the largest that fits. Units that are still left go to the weights that would
    round up next, where that keeps more decisions.

    Parameters
    ----------
    model : Neuron or linear model
    budget : int
        The most that the sizes of the weights may sum to. With several classes, each has this.
    X : table or None
        The rows to measure the agreement on. Without them it is on the domain: exact up to 65,536
        inputs, and otherwise estimated from a sample.

    Returns
    -------
    Rounding
        The `.neuron` with whole weights, and its `.agreement` with the model.

    Examples
    --------
    >>> import expwidgets as ew
    >>> rounding = ew.round_weights(ew.Neuron([0.52, -0.26, 0.24], 0.2), budget=4)
    >>> rounding.neuron.weights.tolist()
    [2, -1, 1]
    >>> rounding
    Rounding(keeps 100.00% of the decisions on the domain)
    """
    exact = engine_of(model, X).neuron
    if exact is None:
        raise TypeError(f"{type(model).__name__} has no weights to round.")
    if not isinstance(budget, int | np.integer) or not 1 <= budget <= 10**12:
        raise ValueError(f"budget must be a whole number from 1 to 10**12, not {budget!r}.")
    codes, measured_on = _inputs(exact.domain, X)
    decisions = exact.decide(codes)
    variable_means = exact.domain.indicators(codes).mean(axis=0)
    largest = float(np.abs(exact.weights).max()) or 1.0
    weights = exact.weights / largest
    scale, too_large = _scales_at_budget(weights, budget)

    def rounding_with(whole: Floats) -> Rounding:
        # The threshold takes up what rounding adds to the average score.
        drift = (whole - scale * weights) @ variable_means
        threshold = np.clip(scale * exact.threshold / largest + drift, -(2.0**50), 2.0**50)
        if whole.ndim == 2:
            threshold = np.rint(threshold)
        neuron = Neuron(whole, threshold, exact.domain, exact.classes)
        return Rounding(neuron, float((neuron.decide(codes) == decisions).mean()), measured_on)

    nearest = np.rint(scale * weights)
    fuller = _topped_up(nearest, np.rint(too_large * weights), budget)
    if np.array_equal(fuller, nearest) or not nearest.any():
        return rounding_with(fuller)
    return max(map(rounding_with, [nearest, fuller]), key=lambda rounding: rounding.agreement)
