"""A column on its way through a pipeline, and what is known of how it depends on a raw one."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn, TypeAlias

import numpy as np

from ..data.arrays import Array, Floats, Label, Mask
from ..logic.trees.floats import first_true
from .curves import Affine, Curve, Operation
from .operations import Apply, Count, Round

Cells: TypeAlias = tuple[Label, ...]


@dataclass(frozen=True, eq=False)
class Strand:
    """A function of one raw column. One of `curve`, `cuts`, `labels` and `obstacle` says which."""

    source: int
    """The raw column's feature."""
    values: Array = field(default_factory=lambda: np.empty(0))
    """What the steps so far have made of the rows that are being followed."""
    curve: Curve | None = None
    """It is this monotone function of a number."""
    cuts: tuple[float, ...] | None = None
    """It changes only where a number reaches one of these, or turns into a gap."""
    labels: Cells | None = None
    """It is the same for all cells but these and gaps."""
    obstacle: str = ""
    """The step that makes it none of those."""
    is_raw: bool = False
    """Whether its cells are the user's own, but for the ones that an imputer fills."""
    filled: Cells = ()
    """The cells, other than NaN, that an imputer fills."""
    floor: float = -math.inf
    """The lowest raw number that its steps take."""
    route: tuple[int, ...] = ()
    """The identity of each step that it has passed."""

    def then(self, step: str, *operations: Operation) -> "Strand":
        """The strand after some operations on its numbers."""
        if self.curve is None:
            return replace(self, is_raw=False)
        strand = replace(self, is_raw=False)
        for operation in operations:
            strand = strand._after(step, operation)
        return strand

    def _after(self, step: str, operation: Operation) -> "Strand":
        before = self.curve
        if before is None:
            return self
        is_single = before.is_single or isinstance(operation, Round)
        strand = replace(self, curve=Curve((*before.operations, operation), is_single))
        if isinstance(operation, Count) and self.cuts is None:
            return replace(strand, cuts=_raw_cuts(before, operation.edges))
        if isinstance(operation, Apply) and operation.floor > -math.inf and self.cuts is None:
            if not before.rises:
                return replace(self, curve=None, obstacle=step)
            floors = _raw_cuts(before, (operation.floor,))
            return replace(strand, floor=max((self.floor, *floors)))
        return strand

    def unordered(self, step: str) -> "Strand":
        """The strand after a step that keeps no order, which only finitely many values survive."""
        is_finite = self.cuts is not None or self.labels is not None
        obstacle = "" if is_finite else self.obstacle or step
        return replace(self, curve=None, obstacle=obstacle, is_raw=False)

    def encoded(self, step: str, categories: Cells) -> "Strand":
        """The strand after a step that knows these labels, and treats all others alike."""
        if not self.is_raw:
            return self.unordered(step)
        labels = categories + self.filled
        return replace(self, curve=None, labels=labels, obstacle="", is_raw=False)

    def flagged(self) -> "Strand":
        """The strand that says whether this one is a gap."""
        if self.curve is None:
            return replace(self, is_raw=False)
        return replace(self, curve=None, cuts=self.cuts or (), is_raw=False)


def _is_past(curve: Curve, edge: float, numbers: Floats) -> Mask:
    return curve(numbers) >= edge if curve.rises else curve(numbers) < edge


def _raw_cuts(curve: Curve, edges: tuple[float, ...]) -> tuple[float, ...]:
    """The raw numbers at which a curve crosses these edges."""
    if not curve.operations:
        return edges
    cuts = {first_true(partial(_is_past, curve, edge)) for edge in edges}
    return tuple(sorted(cut for cut in cuts if abs(cut) < np.finfo(float).max))


@dataclass(frozen=True, eq=False)
class Blend:
    """`strands @ weights + bias`: what an affine step that mixes columns gives."""

    strands: tuple[Strand, ...]
    weights: Floats
    bias: float
    step: str

    def then(self, step: str, *operations: Operation) -> "Blend":
        affine = Curve(operations).affine
        if affine is None or affine._replace(slope=1.0, offset=0.0) != Affine():
            raise self._refusal(step)
        bias = affine.slope * self.bias + affine.offset
        return replace(self, weights=affine.slope * self.weights, bias=bias)

    def _refusal(self, step: str) -> TypeError:
        return TypeError(
            f"{step} comes after {self.step}, which mixes columns. Only scalers and selections can."
        )

    def unordered(self, step: str) -> NoReturn:
        raise self._refusal(step)

    def encoded(self, step: str, categories: Cells) -> NoReturn:
        raise self._refusal(step)


Flow: TypeAlias = list[Strand | Blend]
"""The columns between two steps."""


def flattened(flow: Flow) -> tuple[list[Strand], Floats | None, Floats]:
    """The strands that some columns are made of, with the weights and biases that blend them.

    The weights are None if no column is a blend.
    """
    strands = [column for column in flow if isinstance(column, Strand)]
    biases = np.array([column.bias if isinstance(column, Blend) else 0.0 for column in flow])
    if len(strands) == len(flow):
        return strands, None, biases
    parts = [column.strands if isinstance(column, Blend) else (column,) for column in flow]
    strands = list(dict.fromkeys(strand for part in parts for strand in part))
    places = {strand: place for place, strand in enumerate(strands)}
    weights = np.zeros((len(strands), len(flow)))
    for position, (column, part) in enumerate(zip(flow, parts, strict=True)):
        rows = [places[strand] for strand in part]
        weights[rows, position] = column.weights if isinstance(column, Blend) else 1
    return strands, weights, biases
