"""The questions about one encoded row, answered in the user's terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..data.arrays import Array
from . import instance
from .answers import Contrast, NoReasonError, Shapley
from .diagrams import chances
from .diagrams.compilers import require_whole
from .diagrams.diagram import Diagram
from .engine import Prover
from .reason import Reason


@dataclass(frozen=True, eq=False)
class Case:
    """Features are positions in the domain, and costs have one entry for each."""

    prover: Prover
    row: Array

    @cached_property
    def leaf(self) -> int:
        return int(self.prover.leaves(self.row[None])[0])

    @cached_property
    def _instance(self) -> instance.Instance:
        return self.prover.instance(self.row, self.leaf)

    def _without(self, features: Sequence[int]) -> Array:
        return ~np.isin(self._instance.features, features)

    def sufficient(self, exclude: Sequence[int] = (), costs: Array | None = None) -> Reason:
        usable = self._without(exclude)
        if not self._instance.forces(usable):
            found = self.contrastive(self._instance.features[usable].tolist())
            raise NoReasonError(
                f"every sufficient reason needs an excluded feature: the prediction would be "
                f"{found.alternative!r} if {found}."
            )
        prices = None if costs is None else costs[self._instance.features]
        kept, proven = self._instance.cheapest_reason(usable, prices)
        return self.prover.reason(self._instance, self.leaf, kept, proven)

    def sufficient_reasons(self, exclude: Sequence[int] = ()) -> Iterator[Reason]:
        usable = self._without(exclude)
        if not self._instance.forces(usable):
            return
        first, proven = self._instance.cheapest_reason(usable, None)
        fewest = int(first.sum()) if proven else -1
        for kept in instance.all_sufficient(self._instance, usable, first):
            yield self.prover.reason(self._instance, self.leaf, kept, int(kept.sum()) == fewest)

    def count_sufficient(self, exclude: Sequence[int] = ()) -> tuple[int, Array]:
        """How many sufficient reasons there are, and how many hold each feature of the domain."""
        total, own = instance.count_sufficient(self._instance, self._without(exclude))
        counts = np.zeros(len(self.row), object)
        counts[self._instance.features] = own
        return int(total), counts

    def necessary(self) -> list[int]:
        return self._instance.features[self._instance.necessary()].tolist()

    def _contrast(
        self, values: Array, proven: bool, start: instance.Start | None = None
    ) -> Contrast:
        after, labels = self.row.copy(), self.prover.labels
        after[(start or self._instance).features] = values
        changed, other = np.flatnonzero(after != self.row), int(self.prover.leaves(after[None])[0])
        changes = tuple(changed.tolist()), tuple(after[changed].tolist())
        return Contrast(*changes, labels[self.leaf], labels[other], proven, self.prover.domain)

    def change_within(self, allowed: Array) -> Contrast | None:
        """The nearest input of another class among the values allowed (features, most values)."""
        own = allowed[self._instance.features]
        found = instance.nearest_change(self._instance, self.prover.domain, own)
        return None if found is None else self._contrast(*found)

    def contrastive(
        self, fixed: Sequence[int] = (), costs: Array | None = None, leaf: int | None = None
    ) -> Contrast:
        """The cheapest change to the class `leaf`, or to any other."""
        labels = self.prover.labels
        if leaf == self.leaf:
            raise NoReasonError(f"the prediction is {labels[self.leaf]!r} already.")
        start: instance.Start = self._instance
        outcome = f"alters the prediction {labels[self.leaf]!r}"
        if leaf is not None and len(labels) > 2:
            start, outcome = self.prover.start_towards(self.row, leaf), f"gives {labels[leaf]!r}"
        changeable = ~np.isin(start.features, fixed)
        prices = None if costs is None else costs[start.features]
        if (found := instance.contrastive(start, self.prover.domain, changeable, prices)) is None:
            scope = "the features that may change" if len(fixed) else "any input"
            raise NoReasonError(f"no change to {scope} {outcome}.")
        return self._contrast(*found, start)

    def contrastive_reasons(self, fixed: Sequence[int] = ()) -> Iterator[Contrast]:
        domain, fewest = self.prover.domain, 0
        for changed in instance.all_contrastive(self._instance, domain, self._without(fixed)):
            found = instance.contrastive(self._instance, domain, changed)
            assert found is not None
            fewest = fewest or int(changed.sum())
            yield self._contrast(found[0], int(changed.sum()) == fewest)

    def _diagram(self, leaf: int) -> Diagram:
        if self.prover.knowledge is not None:
            raise ValueError(
                "probabilities take the features as independent, which background knowledge "
                "denies. Ask an Explainer without it, and give background rows."
            )
        require_whole(self.prover.decision)
        return self.prover.diagram(leaf)

    def probable(self, least: float, marginals: chances.Marginals) -> Reason:
        diagram, certain = self._diagram(self.leaf), self.sufficient().kept
        given, chance = chances.probable(
            diagram, marginals, self.row, Fraction(str(least)), certain
        )
        kept, label = tuple(sorted(given)), self.prover.labels[self.leaf]
        allowed = tuple((given[feature],) for feature in kept)
        # A chance short of 1 never reads as 1.
        shown = 1.0 if chance == 1 else min(float(chance), 1 - 2**-53)
        return Reason(kept, allowed, label, not kept, self.prover.domain, shown, marginals.name)

    def shapley(self, leaf: int, marginals: chances.Marginals) -> Shapley:
        diagram, names = (
            self._diagram(leaf),
            tuple(str(f.name) for f in self.prover.domain.features),
        )
        values, base = (
            chances.shapley(diagram, marginals, self.row),
            chances.probability(diagram, marginals, {}),
        )
        return Shapley(values, names, self.prover.labels[leaf], float(base), marginals.name)
