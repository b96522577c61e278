"""Smallest sufficient reasons, for any decision.

A reason is found in two steps. First come the fewest features. Then their conditions are widened,
one after another in column order, as far as the rule as a whole still holds.
"""

from typing import Any

import numpy as np

from ..data.columns import Array
from . import diagram_reasons, neuron_reasons
from .circuit import neuron_behind
from .compilers import diagram_of
from .decision import Decision
from .neuron import Neuron
from .reason import Reason

_BLOCK_CELLS = 2**17


class ReasonFinder:
    """Finds reasons for one decision, compiling it once if it is not a neuron."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision
        self._form = neuron_behind(decision) or diagram_of(decision)
        # A negated circuit shares its neuron's reasons, with the classes swapped.
        origin = np.zeros((1, len(decision.domain.features)), decision.domain.code_dtype)
        self._swapped = isinstance(self._form, Neuron) and bool(
            self._form.decide(origin) != decision.decide(origin)
        )
        self._contests: dict[int, tuple[Array, Array]] = {}
        self._alone = np.fromiter(((value,) for value in range(max(decision.domain.sizes))), object)

    @property
    def block_rows(self) -> int:
        """How many rows make a piece of work: many if they are sorted, few if each is searched."""
        sorts = isinstance(self._form, Neuron) and len(self._form.classes) == 2
        return max(1, _BLOCK_CELLS // len(self.decision.domain.features)) if sorts else 16

    def sufficient(self, codes: Array) -> list[Reason]:
        """One reason for each encoded row."""
        form, labels = self._form, self.decision.classes.tolist()
        reasons: list[Any] = [None] * len(codes)
        leaves = form.decide(codes) if isinstance(form, Neuron) else form.evaluate(codes)
        features = form.support if isinstance(form, Neuron) else np.array(form.features, np.intp)
        sizes = np.take(self.decision.domain.sizes, features)
        for leaf in set(leaves.tolist()):
            rows = np.flatnonzero(leaves == leaf)
            values = codes[rows].take(features, axis=1)
            if isinstance(form, Neuron):
                if leaf not in self._contests:
                    self._contests[leaf] = form.contest(leaf)
                kept, proven, wider = neuron_reasons.find(*self._contests[leaf], values, sizes)
            else:
                kept, proven, wider = diagram_reasons.find(form, leaf, values)
            allowed = self._alone[values]
            for place, widened in wider.items():
                allowed[place] = widened
            label = labels[leaf ^ self._swapped]
            for row, keep, own, sure in zip(rows, kept, allowed, proven.tolist(), strict=True):
                conditions = tuple(features[keep].tolist()), tuple(own[keep].tolist())
                reasons[row] = Reason(*conditions, label, sure, self.decision.domain)
        return reasons
