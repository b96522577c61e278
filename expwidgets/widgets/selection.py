"""Which input is being looked at: the state that linked views share."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..logic.answers import Contrast, NoReasonError
from ..logic.diagrams.chances import Marginals
from ..logic.engine import Engine
from ..logic.reason import Reason
from ..logic.row_query import RowQuery

KINDS = ("sufficient", "contrastive", "probable", "corrective")
PROBABILITY = 0.95
MAX_ALTERNATIVES = 200
_MOST_UNDONE = 100


@dataclass(frozen=True, eq=False)
class Selection:
    """A model, one of the rows that it is shown on, the edits to that row, and which reason."""

    model: Engine
    rows: Array
    row: int = 0
    edits: Mapping[int, int] = field(default_factory=dict)
    kind: str = "sufficient"
    alternative: int = 0
    held: Reason | None = None
    """The reason that a scramble kept. The next edit lets go of it."""
    revision: int = 0
    numbers: Array | None = None
    """If `rows` are only some of the user's, the position of each among them all."""
    wanted: Array | None = None
    """The class number of each row's label, or -1 for a label that the model lacks."""
    history: tuple[Mapping[int, int], ...] = ()
    """The edits as they were before each stroke."""

    @property
    def codes(self) -> Array:
        """The row as edited."""
        codes = self.rows[self.row].copy()
        codes[list(self.edits)] = list(self.edits.values())
        return codes

    @property
    def number(self) -> int:
        return self.row if self.numbers is None else int(self.numbers[self.row])

    @property
    def label_index(self) -> int | None:
        return None if self.wanted is None else int(self.wanted[self.row])

    @property
    def is_change(self) -> bool:
        return self.kind in ("contrastive", "corrective")

    @cached_property
    def query(self) -> RowQuery:
        return self.model.query(self.codes)

    @cached_property
    def reason(self) -> Reason | Contrast | None:
        """None if there is no such reason: the alternatives have run out, or nothing can change."""
        if self.held is not None:
            return self.held
        if self.kind == "probable":
            marginals = Marginals.of_codes(self.model.domain, self.rows)
            return None if self.alternative else self.query.probable(PROBABILITY, marginals)
        if self.kind == "corrective":
            if self.label_index is None:
                raise ValueError("a corrective reason leads to the row's label. Give the view y.")
            try:
                hopeless = self.alternative or self.label_index < 0
                return None if hopeless else self.query.contrastive(class_index=self.label_index)
            except NoReasonError:
                return None
        if self.kind == "sufficient" and not self.alternative:
            return self.query.sufficient()
        contrastive = self.kind == "contrastive"
        found: Iterator[Any] = (
            self.query.contrastive_reasons() if contrastive else self.query.sufficient_reasons()
        )
        return next(itertools.islice(found, self.alternative, None), None)

    def solved(self) -> "Selection":
        """Itself, once its reason has been found."""
        _ = self.reason
        return self

    def _next(self, **changes: Any) -> "Selection":
        fresh: dict[str, Any] = {"alternative": 0, "held": None, "revision": self.revision + 1}
        return replace(self, **fresh | changes)

    def at(self, row: int) -> "Selection":
        """Another row, or this one, without edits."""
        if not 0 <= row < len(self.rows):
            raise ValueError(f"row must be from 0 to {len(self.rows) - 1:,}, not {row}.")
        return self._next(row=row, edits={}, history=())

    def asking(self, kind: str, alternative: int = 0) -> "Selection":
        """Another kind of reason, or another of its kind."""
        if kind not in KINDS or not 0 <= alternative < MAX_ALTERNATIVES:
            raise ValueError(
                f"a view shows the first {MAX_ALTERNATIVES} reasons of a kind in {KINDS}."
            )
        asked = self._next(kind=kind, alternative=alternative)
        if alternative and asked.reason is None:
            raise ValueError(f"this input has no more {kind} reasons.")
        return asked

    def undone(self) -> "Selection":
        return (
            self._next(edits=self.history[-1], history=self.history[:-1]) if self.history else self
        )

    def edited(self, changes: Mapping[int, int], same_stroke: bool = False) -> "Selection":
        """With these features, by position in the domain, set to these value numbers."""
        sizes = self.model.domain.sizes
        for feature, value in changes.items():
            if not isinstance(feature, Integral) or not 0 <= feature < len(sizes):
                raise ValueError(f"features run from 0 to {len(sizes) - 1:,}, not {feature!r}.")
            if value not in range(sizes[feature]):
                raise ValueError(f"feature {feature} has no value {value!r}.")
        original = self.rows[self.row]
        return self._next(
            edits={f: int(v) for f, v in {**self.edits, **changes}.items() if original[f] != v},
            history=self.history if same_stroke else (*self.history[-_MOST_UNDONE:], self.edits),
        )

    def scrambled(self, rng: np.random.Generator) -> "Selection":
        """With every feature outside the sufficient reason drawn at random."""
        reason = self.reason
        if self.kind != "sufficient" or not isinstance(reason, Reason):
            raise ValueError("only a sufficient reason is sure to survive a scramble.")
        noise = rng.integers(reason.domain.sizes)
        noise[list(reason.kept)] = self.codes[list(reason.kept)]
        # The reason still holds with nothing to spare, but the new input may have a smaller one.
        held = replace(reason, proven_smallest=len(reason) <= 1)
        return replace(self.edited(dict(enumerate(noise.tolist()))), held=held)
