"""The answers that are more than a number. Each says in words what it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..data.arrays import Floats, Label, RowLike
from ..data.domain import Domain

_MOST_SHAPLEY_LINES = 8


class NoReasonError(ValueError):
    """No reason of the kind asked for exists.

    Examples
    --------
    >>> import expwidgets as ew
    >>> try:
    ...     ew.Explainer(ew.Neuron([1], threshold=5)).contrastive([1])
    ... except ew.NoReasonError as error:
    ...     print(error)
    no change to any input alters the prediction 0.
    """


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"{Decimal(count):.3e}"


def shortness_caveat(proven_minimal: bool, proven_smallest: bool) -> str:
    if not proven_minimal:
        return "; may not be minimal"
    return "" if proven_smallest else "; not proven smallest"


@dataclass(frozen=True, repr=False)
class Contrast:
    """Features whose change alters the prediction.

    Attributes
    ----------
    features : tuple of int
        The flat positions in X of the columns to change, rising.
    conditions : list of str
        What each becomes, in the user's terms.
    counterfactual : row
        The input with those changes, in the form that it was given in.
    prediction, alternative : label or float
        The prediction before the change, and after it.
    proven_minimal : bool
        Whether it is proven that no feature can go.
    proven_smallest : bool
        Whether it is proven that no change is smaller, or with costs, cheaper.
    changed : tuple of int
        The features to change, as positions in `domain.features`.
    values : tuple
        The code that each of those has in the counterfactual.

    Examples
    --------
    >>> import expwidgets as ew
    >>> change = ew.Explainer(ew.Neuron([3, -2, 1], threshold=1)).contrastive([1, 0, 0])
    >>> change
    Contrast(0 instead of 1 if x0 = 0)
    >>> change.counterfactual
    array([0, 0, 0])
    """

    changed: tuple[int, ...]
    values: tuple[float, ...]
    prediction: Label
    alternative: Label
    proven_smallest: bool
    domain: Domain = field(hash=False)
    counterfactual: RowLike = field(default=None, compare=False)
    proven_minimal: bool = True

    @property
    def features(self) -> tuple[int, ...]:
        return self.domain.positions(self.changed)

    @property
    def conditions(self) -> list[str]:
        return [
            self.domain.describe([(feature, self.domain.condition_of(feature, code))])
            for feature, code in zip(self.changed, self.values, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.changed)

    def __str__(self) -> str:
        return " and ".join(self.conditions)

    def __repr__(self) -> str:
        caveat = shortness_caveat(self.proven_minimal, self.proven_smallest)
        return f"Contrast({self.alternative!r} instead of {self.prediction!r} if {self}{caveat})"


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """A proven yes or no, which is its truth value.

    Attributes
    ----------
    decided : bool
        False if the search reached its work limit. The truth value is then the one that promises
        nothing: a reason is not confirmed, a model is not monotone, and a feature may matter.
    witness : tuple of rows
        The inputs that show the answer. `counterexample` is the last of them.
    rates : dict or None
        For each group, the share of its rows that gets each class.

    Examples
    --------
    >>> import expwidgets as ew
    >>> verdict = ew.Explainer(ew.Neuron([2, 1], threshold=2)).check([1, 1], ["x1"])
    >>> verdict
    No: the prediction would be 0 if x0 = 0.
    >>> bool(verdict), verdict.counterexample
    (False, array([0, 1]))
    """

    answer: bool
    text: str
    witness: tuple[RowLike, ...] = ()
    rates: dict[Any, dict[Label, float]] | None = None
    decided: bool = True

    @property
    def counterexample(self) -> RowLike:
        return self.witness[-1] if self.witness else None

    def __bool__(self) -> bool:
        return self.answer

    def __repr__(self) -> str:
        lines = [self.text]
        for group, shares in (self.rates or {}).items():
            rates = ", ".join(f"{share:.1%} {label}" for label, share in shares.items())
            lines.append(f"Rows of group {group}: {rates}")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class Shapley:
    """Each feature's share in the chance of a class.

    Attributes
    ----------
    values : array (features,), or (rows, features)
        With `base`, they add up to 1 if the input gets `label`, and otherwise to 0. A regressor's
        add up to its prediction.
    exact : bool
        False if they are estimated from samples.
    error : array, shaped as `values`
        The standard error of each estimate. Exact values have none.
    names : tuple of str
    label : label, or one per row
        None for a regressor.
    base : float, or one per row
        The chance of `label`, or the mean prediction, when nothing is known.
    distribution : str
        What the chances are over.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.Explainer(ew.Neuron([1, 1], threshold=2)).shapley([1, 1])
    Shapley values of predicting 1, from 25.0% under uniform inputs
    +0.375  x0
    +0.375  x1
    """

    values: Floats
    names: tuple[str, ...]
    label: Label
    base: float | Floats
    distribution: str
    error: Floats
    exact: bool = True

    @staticmethod
    def stacked(rows: Sequence["Shapley"]) -> "Shapley":
        return replace(
            rows[0],
            values=np.array([row.values for row in rows]),
            label=[row.label for row in rows],
            base=np.array([row.base for row in rows]),
            error=np.array([row.error for row in rows]),
            exact=all(row.exact for row in rows),
        )

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def _decimals(self, shown: Floats) -> int:
        """Three for chances. A regressor's unit may be any, so its largest value gets 3 digits."""
        largest = np.abs(shown).max(initial=0)
        is_chance = np.ravel(np.array(self.label, object))[0] is not None
        if is_chance or not largest:
            return 3
        return max(0, 2 - int(np.floor(np.log10(largest))))

    def __repr__(self) -> str:
        if self.values.ndim == 2:
            header = f"Mean size of the Shapley values of {len(self):,} rows,"
            shown = np.abs(self.values).mean(axis=0)
            errors = self.error.mean(axis=0)
        else:
            header = f"Shapley values of predicting {self.label!r}, from {self.base:.1%}"
            if self.label is None:
                header = f"Shapley values of the prediction, from {self.base:.4g}"
            shown = self.values
            errors = self.error
        decimals = self._decimals(shown)
        shown = shown.round(decimals + 6)
        lines = [f"{header} under {self.distribution}"]
        if not self.exact:
            lines.append("Estimated from samples, ± one standard error")
        count = min(_MOST_SHAPLEY_LINES, np.count_nonzero(shown))
        for i in np.argsort(-np.abs(shown), kind="stable")[:count]:
            error = "" if self.exact else f" ± {errors[i]:,.{decimals}f}"
            lines.append(f"{shown[i]:+,.{decimals}f}{error}  {self.names[i]}")
        return "\n".join(lines)
