"""A sufficient or a probable reason, apart from how it was found."""

from dataclasses import dataclass, field

import numpy as np

from ..data.arrays import Codes, Indices, Label, Mask, TableLike
from ..data.conditions import Condition, Interval
from ..data.domain import Domain
from ..data.wording import written
from .answers import shortness_caveat
from .box import Box
from .diagrams.circuit import Circuit
from .diagrams.rules import conjunction


@dataclass(frozen=True, repr=False)
class Reason:
    """Conditions on an input's features that force its prediction.

    Attributes
    ----------
    features : tuple of int
        The flat positions in X of the columns with a condition, rising.
    conditions : list of str
        Each condition in the user's terms.
    prediction : label or float
    proven_minimal : bool
        Whether it is proven that no feature can go.
    proven_smallest : bool
        Whether it is proven that the input has no reason with fewer features.
    probability : float
        Below 1, the reason is only probable: the chance of the prediction where it holds.
    distribution : str or None
        What that chance is over.
    exact : bool
        False if `probability` is a lower bound from samples.
    within : float or None
        For a regressor, how far the prediction may move.
    cutoff : float or None
        For a regressor, the number that its prediction reaches if `prediction` is True.
    radius : float or None
        The share of its range by which a number outside the reason may move.
    ranges : dict
        By column, the lowest and the highest number that the proof covers.
    kept : tuple of int
        The features with a condition, as positions in `domain.features`.
    allowed : tuple
        The condition on each of those: value numbers, or an interval.

    Examples
    --------
    >>> import expwidgets as ew
    >>> reason = ew.Explainer(ew.Neuron([3, -2, 1], threshold=1)).sufficient([1, 1, 0])
    >>> reason
    Reason(1 because x0 = 1)
    >>> reason.features, reason.proven_smallest
    ((0,), True)
    """

    kept: tuple[int, ...]
    allowed: tuple[Condition, ...]
    prediction: Label
    proven_smallest: bool
    domain: Domain = field(hash=False)
    probability: float = 1.0
    distribution: str | None = None
    exact: bool = True
    proven_minimal: bool = True
    within: float | None = None
    cutoff: float | None = None
    radius: float | None = None
    scope: Box | None = field(default=None, compare=False)
    """The inputs that the proof ranges over, if they are not simply the domain."""

    @property
    def features(self) -> tuple[int, ...]:
        return self.domain.positions(self.kept)

    @property
    def conditions(self) -> list[str]:
        return [self.domain.describe([pair]) for pair in zip(self.kept, self.allowed, strict=True)]

    @property
    def ranges(self) -> dict[object, tuple[float, float]]:
        if self.scope is None:
            return {}
        low, high = self.scope.low, self.scope.high
        bounded = np.flatnonzero(self.domain.is_number & (np.isfinite(low) | np.isfinite(high)))
        return {self.domain.features[f].name: (float(low[f]), float(high[f])) for f in bounded}

    @property
    def box(self) -> Box:
        """The inputs for which the reason is proven."""
        box = self.scope or Box.whole(self.domain)
        for feature, condition in zip(self.kept, self.allowed, strict=True):
            box = box.narrowed(feature, condition)
        return box

    @property
    def circuit(self) -> Circuit:
        """The circuit that is true where the conditions hold."""
        if self.domain.has_numbers:
            raise ValueError("a circuit needs finitely many values, and this model reads numbers.")
        allowed = self.box.allowed
        masks = {feature: allowed[feature, : self.domain.sizes[feature]] for feature in self.kept}
        return Circuit(conjunction(masks), self.domain)

    def __len__(self) -> int:
        return len(self.kept)

    def __str__(self) -> str:
        if self.kept:
            return " and ".join(self.conditions)
        return "always" if self.radius is None else "always, within the radius"

    def __repr__(self) -> str:
        claim = repr(self.prediction)
        if self.within is not None:
            claim = f"{self.prediction:.4g} ± {self.within:g}"
        if self.cutoff is not None:
            claim = f"prediction {'>=' if self.prediction else '<'} {written(self.cutoff)}"
        if self.distribution:
            where = f"where {self}" if self.kept else "where nothing is known"
            chance = f"{self.probability:.6g}"
            if not self.exact:
                chance = f"at least {chance}, a bound from samples,"
            return f"Reason({claim} {where}, with probability {chance} under {self.distribution})"
        because = f"because {self}" if self.kept else "whatever the input"
        if self.radius is not None:
            because += f", while other numbers move by up to {100 * self.radius:g}% of their ranges"
        elif self.ranges:
            because += ", for numbers within their ranges"
        if self.domain.premise:
            because += f", {self.domain.premise}"
        caveat = shortness_caveat(self.proven_minimal, self.proven_smallest)
        return f"Reason({claim} {because}{caveat})"

    def rows_covered(self, codes: Codes) -> Indices:
        """The positions of the encoded rows that meet every condition, within the proof's scope."""
        rows = np.arange(len(codes))
        for feature, condition in zip(self.kept, self.allowed, strict=True):
            rows = rows.compress(_meets(codes[:, feature][rows], condition))
        return rows if self.scope is None else rows[self.scope.contains(codes[rows])]

    def covers(self, X: TableLike) -> Mask:
        """Whether the reason holds for each row.

        Parameters
        ----------
        X : table or images

        Returns
        -------
        bool array (rows,)
            True where a row meets every condition, and its numbers are within `ranges`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> reason = ew.Explainer(ew.Neuron([1, 1], threshold=1)).sufficient([1, 0])
        >>> reason.covers([[1, 1], [0, 1]])
        array([ True, False])
        """
        codes = self.domain.encode(X)
        covered = np.zeros(len(codes), bool)
        covered[self.rows_covered(codes)] = True
        return covered


def _meets(column: Codes, condition: Condition) -> Mask:
    if isinstance(condition, Interval):
        is_inside = (column >= condition.low) & (column <= condition.high)
        return is_inside | (np.isnan(column) & condition.missing)
    if len(condition) == 1:
        return column == condition[0]
    if condition == tuple(range(condition[0], condition[-1] + 1)):
        return (column >= condition[0]) & (column <= condition[-1])
    return np.isin(column, condition)
