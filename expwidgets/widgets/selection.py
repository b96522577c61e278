"""Which input is being looked at: the state that linked views share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral

import numpy as np

from ..data.columns import Array
from ..logic.reason import Reason
from ..logic.sufficient import ReasonFinder


@dataclass(frozen=True, eq=False)
class Selection:
    """A model, one of the rows that it is shown on, and the edits made to that row."""

    model: ReasonFinder
    rows: Array
    row: int = 0
    edits: Mapping[int, int] = field(default_factory=dict)
    held: Reason | None = None
    """The reason that a scramble kept. The next edit lets go of it."""
    revision: int = 0

    @property
    def codes(self) -> Array:
        """The row as edited."""
        codes = self.rows[self.row].copy()
        codes[list(self.edits)] = list(self.edits.values())
        return codes

    @property
    def reason(self) -> Reason:
        return self.model.sufficient(self.codes[None])[0] if self.held is None else self.held

    def at(self, row: int) -> "Selection":
        """Another row, or this one, without edits."""
        if not 0 <= row < len(self.rows):
            raise ValueError(f"row must be from 0 to {len(self.rows) - 1:,}, not {row}.")
        return Selection(self.model, self.rows, row, revision=self.revision + 1)

    def edited(self, changes: Mapping[int, int]) -> "Selection":
        """With these features, by position in the domain, set to these value numbers."""
        sizes = self.model.decision.domain.sizes
        for feature, value in changes.items():
            if not isinstance(feature, Integral) or not 0 <= feature < len(sizes):
                raise ValueError(f"features run from 0 to {len(sizes) - 1:,}, not {feature!r}.")
            if value not in range(sizes[feature]):
                raise ValueError(f"feature {feature} has no value {value!r}.")
        original = self.rows[self.row]
        edits = {f: int(v) for f, v in {**self.edits, **changes}.items() if original[f] != v}
        return replace(self, edits=edits, held=None, revision=self.revision + 1)

    def scrambled(self, rng: np.random.Generator) -> "Selection":
        """With every feature outside the reason drawn at random."""
        reason = self.reason
        noise = rng.integers(reason.domain.sizes)
        noise[list(reason.kept)] = self.codes[list(reason.kept)]
        # The reason still holds with nothing to spare, but the new input may have a smaller one.
        held = replace(reason, proven_smallest=len(reason) <= 1)
        return replace(self.edited(dict(enumerate(noise.tolist()))), held=held)
