"""Which input is being looked at: the state that linked views share."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import Codes, Indices
from ..limits import TooLargeError
from ..logic.answers import Contrast, NoReasonError
from ..logic.background import Background
from ..logic.engine import Engine
from ..logic.reason import Reason
from ..logic.row_query import RowQuery
from .row_names import RowNames
from .scrambling import scrambled

KINDS = ("sufficient", "contrastive", "probable", "corrective")
PROBABILITY = 0.95
MAX_ALTERNATIVES = 200
_MOST_UNDONE = 100


class Answer(NamedTuple):
    reason: Reason | Contrast | None
    """None if there is no such reason, or if the search gave up."""
    obstacle: str = ""
    """Why the search gave up, if it did."""


class _Edits(NamedTuple):
    codes: Mapping[int, float]
    greys: Mapping[int, int]
    typed: Mapping[int, str]


@dataclass(frozen=True, eq=False)
class Selection:
    """A model, one of the rows that it is shown on, the edits to that row, and which reason."""

    model: Engine
    rows: Codes
    row: int = 0
    edits: Mapping[int, float] = field(default_factory=dict)
    """The code of each feature that no longer has the row's."""
    greys: Mapping[int, int] = field(default_factory=dict)
    """The level, from 0 to 255, of each painted pixel of a grey image. Its code may not tell."""
    typed: Mapping[int, str] = field(default_factory=dict)
    """The number that was typed for each feature whose code gives only a range."""
    kind: str = "sufficient"
    alternative: int = 0
    held: Reason | None = None
    """The reason that a scramble kept. The next edit lets go of it."""
    names: RowNames = field(default_factory=RowNames)
    wanted: Indices | None = None
    """The class number of each row's label."""
    history: tuple[_Edits, ...] = ()
    """The edits as they were before each stroke."""
    answers: dict[tuple[str, int], Answer] = field(default_factory=dict, init=False)
    """What has been found for this input so far, by kind and alternative."""

    @cached_property
    def codes(self) -> Codes:
        """The row as edited."""
        codes = self.rows[self.row].copy()
        codes[list(self.edits)] = list(self.edits.values())
        return codes

    @property
    def edited_features(self) -> list[int]:
        return sorted({*self.edits, *self.greys, *self.typed})

    @property
    def edit_count(self) -> int:
        return len(self.edited_features)

    @property
    def name(self) -> str:
        """What sentences call the row."""
        return self.names.written(self.row)

    @property
    def label_index(self) -> int | None:
        return None if self.wanted is None else int(self.wanted[self.row])

    @property
    def is_change(self) -> bool:
        return self.kind in ("contrastive", "corrective")

    @cached_property
    def query(self) -> RowQuery:
        return self.model.query(self.codes)

    @property
    def answer(self) -> Answer:
        if self.held is not None:
            return Answer(self.held)
        return self.answer_to(self.kind, self.alternative)

    @property
    def reason(self) -> Reason | Contrast | None:
        return self.answer.reason

    def answer_to(self, kind: str, alternative: int = 0) -> Answer:
        if (kind, alternative) not in self.answers:
            try:
                answer = Answer(self._search(kind, alternative))
            except NoReasonError:
                answer = Answer(None)
            except TooLargeError as error:
                answer = Answer(None, str(error))
            self.answers[kind, alternative] = answer
        return self.answers[kind, alternative]

    def _search(self, kind: str, alternative: int) -> Reason | Contrast | None:
        query = self.query
        if kind == "corrective" and self.label_index is None:
            raise ValueError(
                "a corrective reason leads to the row's label. Give the view y, and for a "
                "regressor, cutoff= too."
            )
        if kind == "sufficient" and not alternative:
            return query.sufficient()
        if kind in ("sufficient", "contrastive"):
            every: Iterator[Reason | Contrast] = (
                query.sufficient_reasons() if kind == "sufficient" else query.contrastive_reasons()
            )
            return next(itertools.islice(every, alternative, None), None)
        if alternative:
            return None
        if kind == "corrective":
            return query.contrastive(class_index=self.label_index)
        return query.probable(PROBABILITY, Background(self.model.domain, self.rows))

    def _next(self, **changes: Any) -> "Selection":
        return replace(self, **{"alternative": 0, "held": None, **changes})

    def at(self, row: int) -> "Selection":
        """Another row, or this one, without edits."""
        if not 0 <= row < len(self.rows):
            message = f"row must be from 0 to {len(self.rows) - 1:,}, not {row}."
            if self.names.index is not None:
                message += " It is a position. For a label of the frame's index, use index."
            raise ValueError(message)
        return self._next(row=row, edits={}, greys={}, typed={}, history=())

    def under(self, model: Engine) -> "Selection":
        """The same input and kind of reason, for another model on the same domain."""
        return self._next(model=model)

    def asking(self, kind: str, alternative: int = 0) -> "Selection":
        """Another kind of reason, or another of its kind."""
        if kind not in KINDS or not 0 <= alternative < MAX_ALTERNATIVES:
            raise ValueError(
                f"a view shows the first {MAX_ALTERNATIVES} reasons of a kind in {KINDS}."
            )
        asked = self._next(kind=kind, alternative=alternative)
        asked.answers.update(self.answers)
        if alternative and asked.reason is None:
            raise ValueError(asked.answer.obstacle or f"this input has no more {kind} reasons.")
        return asked

    def undone(self) -> "Selection":
        if not self.history:
            return self
        last = self.history[-1]
        return self._next(
            edits=last.codes, greys=last.greys, typed=last.typed, history=self.history[:-1]
        )

    def _checked(self, feature: int, code: float) -> float:
        domain = self.model.domain
        count = len(domain.features)
        if not isinstance(feature, Integral) or not 0 <= feature < count:
            raise ValueError(f"features run from 0 to {count - 1:,}, not {feature!r}.")
        if not domain.is_number[feature]:
            if code not in range(domain.sizes[feature]):
                raise ValueError(f"feature {feature} has no value {code!r}.")
            return int(code)
        name = domain.features[feature].name
        if not isinstance(code, Real) or math.isinf(code):
            raise ValueError(f"{name!r} takes a finite number, not {code!r}.")
        if math.isnan(code) and domain.sizes[feature] == 1:
            raise ValueError(f"{name!r} needs a value, since the model takes no gap there.")
        return float(code)

    def edited(
        self,
        changes: Mapping[int, float],
        same_stroke: bool = False,
        greys: Mapping[int, int] | None = None,
        typed: Mapping[int, str] | None = None,
    ) -> "Selection":
        """With these features, by position in the domain, set to these codes."""
        original = self.rows[self.row].tolist()
        edits = dict(self.edits)
        for feature, given in changes.items():
            code = self._checked(feature, given)
            edits[feature] = code
            if code == original[feature] or (math.isnan(code) and math.isnan(original[feature])):
                del edits[feature]
        all_greys = {pixel: grey for pixel, grey in self.greys.items() if pixel not in changes}
        all_greys.update(greys or {})
        all_typed = {i: text for i, text in self.typed.items() if i not in changes}
        all_typed.update(typed or {})
        history = self.history
        if not same_stroke:
            history = (*history[-_MOST_UNDONE:], _Edits(self.edits, self.greys, self.typed))
        return self._next(edits=edits, greys=all_greys, typed=all_typed, history=history)

    def scrambled(self, rng: np.random.Generator) -> "Selection":
        """With every feature outside the sufficient reason drawn at random."""
        reason = self.reason
        if self.kind != "sufficient" or not isinstance(reason, Reason):
            raise ValueError("only a sufficient reason is sure to survive a scramble.")
        noise = scrambled(reason, self.codes, self.rows, rng)
        kept_greys = {pixel: self.greys[pixel] for pixel in reason.kept if pixel in self.greys}
        kept_typed = {i: self.typed[i] for i in reason.kept if i in self.typed}
        # The reason still holds with nothing to spare, but the new input may have a smaller one.
        held = replace(reason, proven_smallest=reason.proven_smallest and len(reason) <= 1)
        changes = dict(enumerate(noise.tolist()))
        return replace(self.edited(changes, greys=kept_greys, typed=kept_typed), held=held)
