"""All that the naive Bayes methods need of the data. The counts of parts add up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Labels
from ...data.domain import Domain

# The counts of a class with fewer rows would give those rows away.
FEWEST_ROWS_SAVED = 3
_BLOCK_ROWS = 4096


def _value_totals(
    domain: Domain, codes: Codes, class_indices: Indices, weights: Floats | None, classes: int
) -> Iterator[Floats]:
    """For each feature, the weight of each class's rows that have each value: (classes, values)."""
    for feature, size in enumerate(domain.sizes):
        cells = class_indices * size + codes[:, feature]
        yield np.bincount(cells, weights, classes * size).astype(float).reshape(classes, size)


def _variable_totals(
    domain: Domain, codes: Codes, class_indices: Indices, weights: Floats | None, classes: int
) -> Floats:
    """The weight of each class's rows that pass each variable: (classes, variables)."""
    on = np.zeros((classes, len(domain.variables)))
    if not domain.is_binary and domain.pixel_thresholds is None:
        by_feature = _value_totals(domain, codes, class_indices, weights, classes)
        for feature, totals in enumerate(by_feature):
            on[:, domain.variables_of(feature)] = totals @ domain.features[feature].truth
        return on
    for class_index in range(classes):
        members = np.flatnonzero(class_indices == class_index)
        for start in range(0, len(members), _BLOCK_ROWS):
            block = members[start : start + _BLOCK_ROWS]
            passes = codes[block] if domain.is_binary else domain.indicators(codes[block])
            if weights is None:
                on[class_index] += passes.sum(axis=0, dtype=np.uint16)
            else:
                on[class_index] += np.einsum("r,rv->v", weights[block], passes)
            # The next block can then reuse this one's memory.
            del passes
    return on


def _shows_a_weight(
    domain: Domain, codes: Codes, class_indices: Indices, weights: Floats, classes: int
) -> bool:
    """Whether a row with a weight that no other has is alone in its class with some value.

    The count of that value is then the row's exact weight, which may be an amount of money.
    """
    _, kinds, repeats = np.unique(weights, return_inverse=True, return_counts=True)
    if (repeats > 1).all():
        return False
    # A total of 1 can only be one row with a weight of its own.
    marks = np.where(repeats[kinds] == 1, 1.0, 2.0) * (weights > 0)
    if domain.is_binary:
        on = _variable_totals(domain, codes, class_indices, marks, classes)
        off = np.bincount(class_indices, marks, classes)[:, None] - on
        return bool((on == 1).any() or (off == 1).any())
    by_feature = _value_totals(domain, codes, class_indices, marks, classes)
    return any((totals == 1).any() for totals in by_feature)


@dataclass(frozen=True, eq=False)
class Counts:
    classes: Labels
    rows: Floats
    """The weight of each class: (classes,)."""
    on: Floats
    """The weight of each class's rows that pass each variable: (classes, variables)."""
    members: Floats | None = None
    """How many rows each class has, whatever their weights. A file does not keep this."""
    shows_a_weight: bool = False
    """Whether a single row's sample weight can be read from these counts."""

    @staticmethod
    def of(
        domain: Domain,
        codes: Codes,
        classes: Labels,
        class_indices: Indices,
        weights: Floats | None,
    ) -> "Counts":
        count = len(classes)
        rows = np.bincount(class_indices, weights, count).astype(float)
        on = _variable_totals(domain, codes, class_indices, weights, count)
        if weights is None:
            return Counts(classes, rows, on, rows)
        members = np.bincount(class_indices, weights > 0, count).astype(float)
        shows_a_weight = _shows_a_weight(domain, codes, class_indices, weights, count)
        return Counts(classes, rows, on, members, shows_a_weight)

    @staticmethod
    def of_no_rows(domain: Domain, classes: Labels) -> "Counts":
        on = np.zeros((len(classes), len(domain.variables)))
        return Counts(classes, np.zeros(len(classes)), on)

    @property
    def class_sizes(self) -> Floats:
        # Counts that come from a file had enough rows in each class to be saved.
        return FEWEST_ROWS_SAVED * np.sign(self.rows) if self.members is None else self.members

    @property
    def gives_a_row_away(self) -> bool:
        """Whether a file or a pickle must leave these counts out."""
        sizes = self.class_sizes
        return self.shows_a_weight or bool((sizes[sizes > 0] < FEWEST_ROWS_SAVED).any())

    def _arguments(self) -> dict[str, Any]:
        """The fields that a file holds."""
        return {"classes": self.classes, "rows": self.rows, "on": self.on}

    def __add__(self, other: "Counts") -> "Counts":
        if not len(other.classes):
            return self
        if not len(self.classes):
            return other
        classes = np.union1d(self.classes, other.classes)
        rows = np.zeros(len(classes))
        members = np.zeros(len(classes))
        on = np.zeros((len(classes), self.on.shape[1]))
        for part in (self, other):
            class_indices = classes.searchsorted(part.classes)
            rows[class_indices] += part.rows
            members[class_indices] += part.class_sizes
            on[class_indices] += part.on
        return Counts(classes, rows, on, members, self.shows_a_weight or other.shows_a_weight)

    def against_rest(self, class_index: int, factors: Floats) -> "Counts":
        """One class as the second of two, with each class's weight multiplied by its factor."""
        is_class = np.arange(len(factors)) == class_index
        sides = np.array([~is_class, is_class]) * factors
        return Counts(np.arange(2), (sides @ self.rows).clip(1e-9), sides @ self.on)
