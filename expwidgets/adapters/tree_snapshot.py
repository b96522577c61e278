"""Another library's trees, over the columns that the model itself is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..data.arrays import Floats, Indices, Labels, Mask
from ..logic.trees.link import Link


class Tree(NamedTuple):
    """One tree, with an entry for each node. Node 0 is the root, and a leaf's `left` is -1."""

    left: Indices
    right: Indices
    column: Indices
    threshold: Floats
    """A number goes left if it is at most this."""
    gap_goes_left: Mask
    values: Floats
    """(nodes, width): what a leaf adds to the outputs from `output` on."""
    output: int = 0
    categories: Mapping[int, tuple[int, ...]] = {}
    """By node that tests categories, the codes that go left. Every other number goes right."""


@dataclass(frozen=True)
class Reading:
    """What a library does to a column's numbers before it tests them."""

    is_single: bool = False
    """Whether it rounds them to float32."""
    zero_within: float = 0.0
    """Numbers this near to 0 are 0."""
    gaps: tuple[float, ...] = ()
    """Numbers that stand for a gap."""
    lowest_code: float = 0.0
    """A category's code is a number's whole part, for numbers from this one up."""

    def rounded(self, numbers: Floats) -> Floats:
        """The part of the reading that keeps the numbers' order."""
        with np.errstate(over="ignore"):
            numbers = np.asarray(numbers, np.float32 if self.is_single else np.float64)
        return np.where(np.abs(numbers) <= self.zero_within, 0.0, numbers.astype(np.float64))

    def __call__(self, numbers: Floats) -> Floats:
        numbers = self.rounded(numbers)
        return np.where(np.isin(numbers, self.gaps), np.nan, numbers)


@dataclass(frozen=True, eq=False)
class TreeSnapshot:
    """A snapshot of a fitted tree model.

    Attributes
    ----------
    trees : sequence of Tree
    readings : sequence of Reading
        One for each column.
    base : float array (outputs,)
    link : Link
    classes : array, or None for a regressor
    rule : str
        What decides the class: the highest "probability", the highest "sum", or for one output,
        also a "sum from 0" up.
    unstored_is_gap : bool
        Whether the zeros that a sparse matrix leaves out are gaps.
    """

    trees: Sequence[Tree]
    readings: Sequence[Reading]
    base: Floats
    link: Link
    classes: Labels | None
    rule: Literal["probability", "sum", "sum from 0"] = "probability"
    unstored_is_gap: bool = False


def unsupported(model: object, what: str) -> ValueError:
    return ValueError(
        f"this {type(model).__name__} has {what}, which cannot be read exactly. docs/trees.md "
        "lists the tree models that can."
    )
