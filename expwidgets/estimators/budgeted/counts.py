"""All that the naive Bayes methods need of the data. The counts of parts add up."""

from dataclasses import dataclass

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain


@dataclass(frozen=True, eq=False)
class Counts:
    classes: Array
    rows: Array
    """The weight of each class: (classes,)."""
    on: Array
    """The weight of each class's rows that pass each variable: (classes, variables)."""

    @staticmethod
    def of(
        domain: Domain, codes: Array, classes: Array, positions: Array, weights: Array | None
    ) -> "Counts":
        count = len(classes)
        on = np.zeros((count, len(domain.variables)))
        if domain.is_binary:
            for c in range(count):
                own = positions == c
                if weights is None:
                    on[c] = codes[own].sum(axis=0, dtype=np.uint32)
                else:
                    on[c] = np.einsum("r,rv->v", weights[own], codes[own])
        else:
            for i, (feature, size) in enumerate(zip(domain.features, domain.sizes, strict=True)):
                cells = np.bincount(positions * size + codes[:, i], weights, count * size)
                on[:, domain.variables_of(i)] = cells.reshape(count, size) @ feature.truth
        return Counts(classes, np.bincount(positions, weights, count).astype(float), on)

    def __add__(self, other: "Counts") -> "Counts":
        if not (len(self.classes) and len(other.classes)):
            return self if len(self.classes) else other
        classes = np.union1d(self.classes, other.classes)
        rows, on = np.zeros(len(classes)), np.zeros((len(classes), self.on.shape[1]))
        for part in (self, other):
            position = classes.searchsorted(part.classes)
            rows[position] += part.rows
            on[position] += part.on
        return Counts(classes, rows, on)

    def against_rest(self, c: int, factors: Array) -> "Counts":
        """Class `c` as the second of two classes, with each class's weight times its factor."""
        sides = np.array([np.arange(len(factors)) != c, np.arange(len(factors)) == c]) * factors
        return Counts(np.arange(2), (sides @ self.rows).clip(1e-9), sides @ self.on)
