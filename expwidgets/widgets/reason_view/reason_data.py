"""What ReasonView shows for one input, in words and as a static picture."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...data.arrays import Array
from ...data.edits import change_text
from ...limits import TooLargeError
from ...logic.answers import Contrast, count_text
from ...logic.reason import Reason
from ..drawing import counted
from ..selection import Selection
from ..view import digest
from .reason_pictures import MOST_LINES, plot_conditions, plot_image

EXAMPLES = 12


def _shading(selection: Selection) -> tuple[Array | None, str]:
    try:
        total, counts = selection.query.count_sufficient()
    except TooLargeError as error:
        return None, f"No shading: {error}"
    note = f"More green is in more of the {count_text(total)} sufficient reasons."
    shares = np.array([count / total for count in counts])
    return shares, note if total > 1 else "This is the only sufficient reason."


def _points(number: Any) -> str:
    return f"{number:,}".replace("-", "−")


@dataclass(frozen=True, eq=False)
class ReasonData:
    selection: Selection
    labels: Array | None
    image_shape: tuple[int, int] | None
    paper: int
    """The value that most pixels have, which is drawn blank."""
    index: str
    """The row's name in the user's frame, if that is not its position."""
    cells: Mapping[int, str]
    """The row's own numbers and dates by feature, of which its values give only the range."""
    heated: bool

    @property
    def prediction(self) -> Any:
        # Asked of the model and not of the reason, so that a scramble is a real test.
        return self.selection.model.labels[self.selection.query.class_index]

    @cached_property
    def covered(self) -> Array:
        """The other rows that the reason covers."""
        if not isinstance(reason := self.selection.reason, Reason):
            return np.arange(0)
        rows = reason.rows_covered(self.selection.rows)
        return rows[rows != self.selection.row]

    @cached_property
    def _shading(self) -> tuple[Array | None, str]:
        return _shading(self.selection) if self.heated else (None, "")

    @property
    def heat(self) -> Array | None:
        """For each feature, the share of all the sufficient reasons that hold it."""
        return self._shading[0]

    @property
    def heat_note(self) -> str:
        return self._shading[1]

    def ink(self, codes: Array) -> Array:
        """The codes as they are drawn."""
        return codes ^ 1 if self.paper else codes

    @property
    def marked(self) -> tuple[int, ...]:
        """The features of the reason."""
        reason = self.selection.reason
        return (
            () if reason is None else reason.kept if isinstance(reason, Reason) else reason.changed
        )

    @property
    def conditions(self) -> list[str]:
        return [] if self.selection.reason is None else self.selection.reason.conditions

    @property
    def listed(self) -> list[str]:
        """The conditions, or the changes from the row's own values."""
        reason, codes = self.selection.reason, self.selection.codes.tolist()
        if not isinstance(reason, Contrast):
            return self.conditions
        features = reason.domain.features
        return [
            change_text(
                features[f], self.cells.get(f) or features[f].labels[codes[f]], codes[f], int(v)
            )
            for f, v in zip(reason.changed, reason.values, strict=True)
        ]

    @property
    def keys(self) -> list[str]:
        """What the mark on a blank pixel means, and that on one with ink."""
        if self.selection.is_change:
            return ["to ink", "to erase"] if self.paper else ["to turn on", "to turn off"]
        return ["must be paper", "must be ink"] if self.paper else ["must be off", "must be on"]

    @property
    def examples(self) -> Array:
        """The first few covered rows after the selected one, wrapping round."""
        return np.roll(self.covered, -self.covered.searchsorted(self.selection.row))[:EXAMPLES]

    @property
    def headline(self) -> list[str]:
        """The opening sentence. Every second part is stressed."""
        noun = "pixel" if self.image_shape else "feature"
        reason, held = self.selection.reason, self.selection.held is not None
        kept, rest = len(self.marked), self.selection.rows.shape[1] - len(self.marked)
        these = f"this {noun}" if kept == 1 else f"these {kept:,} {noun}s"
        decide = f"{these} {'decides' if kept == 1 else 'decide'} it"
        others = "the other one is" if rest == 1 else f"the other {rest:,} are"
        parts = ["Still predicted " if held else "Predicted ", str(self.prediction)]
        if reason is None and self.selection.kind == "corrective":
            is_right = self.selection.query.class_index == self.selection.label_index
            ending = (
                ", as labelled: nothing to correct." if is_right else ": no change gives its label."
            )
            return [*parts, ending]
        if reason is None:
            return [*parts, ": the model always does, so no change alters it."]
        if isinstance(reason, Contrast):
            parts += [f": a change to {these} would make it ", str(reason.alternative), "."]
        elif reason.distribution:
            given = (
                f"with {these} as {'it is' if kept == 1 else 'they are'}"
                if kept
                else "knowing nothing"
            )
            chance = f"{math.floor(1000 * reason.probability) / 10}%"
            return [*parts, f": {given}, it has a chance of {chance} under {reason.distribution}."]
        elif not kept:
            parts.append(f": the model always does, so no {noun} is needed.")
        elif not rest:
            parts.append(f": it takes every {noun} to decide it.")
        else:
            parts.append(
                f": {decide}, though {others} now random."
                if held
                else f": {decide}, whatever {others}."
            )
        if not (reason.proven_smallest or held or self.selection.alternative):
            parts[-1] += " None is spare, but a smaller reason may exist."
        return parts

    @property
    def origin(self) -> str:
        """Which row this is."""
        selection = self.selection
        text = f"Row {selection.number:,}"
        if self.labels is not None:
            text += f", labelled {self.labels[selection.row]}"
        if selection.held is not None:
            return f"{text}, scrambled"
        return f"{text}, with {counted(len(selection.edits), 'edit')}" if selection.edits else text

    @property
    def whereabouts(self) -> str:
        """The same, with the row's index."""
        row, comma, rest = self.origin.partition(", ")
        return f"{row} (index {self.index}){comma}{rest}" if self.index else self.origin

    @property
    def caption(self) -> tuple[str, str]:
        """Two short lines: the row with its label, and its prediction."""
        selection, row = self.selection, f"row {self.selection.number:,}"
        if self.labels is None:
            return row, f"predicted {self.prediction}"
        verb = (
            "predicted"
            if selection.label_index in (None, selection.query.class_index)
            else "taken for"
        )
        return f"{row}: {self.labels[selection.row]}", f"{verb} {self.prediction}"

    @property
    def standing(self) -> str:
        """How near a neuron's decision was."""
        neuron, labels = self.selection.model.neuron, self.selection.model.labels
        if neuron is None or not neuron.is_whole:
            return ""
        scores = neuron.scores(self.selection.codes[None])[0]
        if not scores.ndim:
            return f"Score {_points(scores)}; {labels[1]} from {_points(neuron.threshold)} up."
        scores = scores - neuron.threshold
        shown = [
            f"{_points(scores[class_index])} for {labels[class_index]}"
            for rank, class_index in enumerate(np.argsort(-scores, kind="stable"))
            if rank < 3 or class_index == self.selection.label_index
        ]
        return f"Scores: {', '.join(shown)}."

    @property
    def coverage(self) -> str:
        count, others = len(self.covered), len(self.selection.rows) - 1
        if self.selection.is_change:
            return ""
        if not count:
            return "The same reason covers no other row."
        text = f"The same reason covers {count:,} of the other {counted(others, 'row')}"
        # A circuit's true and false are not the user's labels.
        if self.labels is None or not self.selection.model.has_labels:
            return f"{text}."
        agree = np.count_nonzero(self.labels[self.covered] == self.prediction)
        return f"{text}, {agree:,} of them labelled {self.prediction}."

    def text(self) -> str:
        rule = " and ".join(self.conditions[:8])
        if len(self.marked) > 8:
            rule += f" and {len(self.marked) - 8:,} more"
        state = digest(self.selection.codes, np.array(self.marked), self.covered)
        lines = f"ReasonView: {self.origin}", "".join(self.headline), rule, self.coverage
        return "\n".join([*filter(None, lines), *filter(None, [self.heat_note]), f"digest {state}"])

    @property
    def figure_size(self) -> tuple[float, float]:
        if self.image_shape is None:
            return 7.6, 1.15 + 0.24 * min(len(self.marked), MOST_LINES + 1)
        return 7.6, float(np.clip(0.7 + 3 * self.image_shape[0] / self.image_shape[1], 2.9, 3.7))

    def plot(self, ax: Axes) -> None:
        if self.image_shape is None:
            plot_conditions(self, ax)
        else:
            plot_image(self, self.image_shape, ax)
