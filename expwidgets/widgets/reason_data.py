"""What ReasonView shows for one input, in words and as a static picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch, Rectangle

from ..data.columns import Array, plain
from ..logic.reason import Reason
from .drawing import MUTED, PALETTE, PAPER, caption, counted, draw_image, panels, shorten
from .selection import Selection
from .view import digest

EXAMPLES = 12
_PICTURE_LINES = 20
_INK = ListedColormap([PAPER, "#9a9a9a"])
_MARKS: dict[int, dict[str, Any]] = {
    1: {"facecolor": PALETTE["positive"], "edgecolor": "none"},
    0: {"facecolor": "none", "edgecolor": PALETTE["negative"]},
}


@dataclass(frozen=True, eq=False)
class ReasonData:
    selection: Selection
    labels: Array | None
    image_shape: tuple[int, int] | None
    prediction: Any
    reason: Reason
    covered: Array
    """The other rows that the reason covers."""

    @staticmethod
    def of(
        selection: Selection, labels: Array | None, image_shape: tuple[int, int] | None
    ) -> "ReasonData":
        decision, reason = selection.model.decision, selection.reason
        # Asked of the model and not of the reason, so that a scramble is a real test.
        prediction = plain(decision.classes[decision.decide(selection.codes[None])[0]])
        covered = reason.rows_covered(selection.rows)
        others = covered[covered != selection.row]
        return ReasonData(selection, labels, image_shape, prediction, reason, others)

    @property
    def examples(self) -> Array:
        """The first few covered rows after the selected one, wrapping round."""
        return np.roll(self.covered, -self.covered.searchsorted(self.selection.row))[:EXAMPLES]

    @property
    def headline(self) -> list[str]:
        """The opening sentence. Every second part is stressed."""
        noun = "pixel" if self.image_shape else "feature"
        kept, rest = len(self.reason), self.selection.rows.shape[1] - len(self.reason)
        these = f"this {noun} decides" if kept == 1 else f"these {kept:,} {noun}s decide"
        others = "the other one is" if rest == 1 else f"the other {rest:,} are"
        if not kept:
            clause = f"the model always does, so no {noun} is needed."
        elif not rest:
            clause = f"it takes every {noun} to decide it."
        elif self.selection.held is not None:
            clause = f"{these} it, though {others} now random."
        else:
            clause = f"{these} it, whatever {others}."
        if not self.reason.proven_smallest and self.selection.held is None:
            clause += " None is spare, but a smaller reason may exist."
        opening = "Predicted " if self.selection.held is None else "Still predicted "
        return [opening, str(self.prediction), f": {clause}"]

    @property
    def origin(self) -> str:
        """Which row this is."""
        selection = self.selection
        text = f"Row {selection.row:,}"
        if self.labels is not None:
            text += f", labelled {self.labels[selection.row]}"
        if selection.held is not None:
            return f"{text}, scrambled"
        return f"{text}, with {counted(len(selection.edits), 'edit')}" if selection.edits else text

    @property
    def coverage(self) -> str:
        count, others = len(self.covered), len(self.selection.rows) - 1
        if not count:
            return "The same reason covers no other row."
        text = f"The same reason covers {count:,} of the other {counted(others, 'row')}"
        if self.labels is None:
            return f"{text}."
        agree = np.count_nonzero(self.labels[self.covered] == self.prediction)
        return f"{text}, {agree:,} of them labelled {self.prediction}."

    def text(self) -> str:
        reason = self.reason
        rule = " and ".join(reason.conditions[:8])
        if len(reason) > 8:
            rule += f" and {len(reason) - 8:,} more"
        state = digest(self.selection.codes, np.array(reason.features), self.covered)
        lines = f"ReasonView: {self.origin}", "".join(self.headline), rule, self.coverage
        return "\n".join([*filter(None, lines), f"digest {state}"])

    @property
    def figure_size(self) -> tuple[float, float]:
        lines = min(len(self.reason), _PICTURE_LINES + 1)
        return 7.6, 3.7 if self.image_shape else 1 + 0.24 * lines

    def plot(self, ax: Axes) -> None:
        if self.image_shape is None:
            self._plot_conditions(ax)
            return
        boxes = [
            (0.45 + 0.092 * (i % 6), 0.49 - 0.25 * (i // 6), 0.086, 0.22)
            for i in range(len(self.examples))
        ]
        main, *thumbnails = panels(ax, "".join(self.headline), (0, 0, 0.42, 1), *boxes)
        self._plot_image(main, self.selection.codes, self.image_shape, line=1.3)
        caption(main, self.origin)
        for thumbnail, row in zip(thumbnails, self.examples, strict=True):
            self._plot_image(thumbnail, self.selection.rows[row], self.image_shape, line=0.5)
        keys = [
            Patch(label=f"{self.reason.allowed.count((value,)):,} must be {word}", **_MARKS[value])
            for value, word in [(1, "on"), (0, "off")]
        ]
        corner: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0.44, 1.02)}
        ax.legend(handles=keys, frameon=False, fontsize=9, handlelength=0.8, ncols=2, **corner)
        coverage = self.coverage.replace("rows, ", "rows,\n")
        ax.text(0.45, 0.75, coverage, size=9, color=MUTED, parse_math=False, transform=ax.transAxes)

    def _plot_image(self, ax: Axes, codes: Array, shape: tuple[int, int], line: float) -> None:
        draw_image(ax, codes.reshape(shape), cmap=_INK, vmin=0, vmax=1)
        for value, side in [(1, 1.0), (0, 0.76)]:
            pixels = np.array(self.reason.kept, int)[
                [own == (value,) for own in self.reason.allowed]
            ]
            squares = [
                Rectangle((column - side / 2, row - side / 2), side, side)
                for row, column in zip(*np.divmod(pixels, shape[1]), strict=True)
            ]
            marks = PatchCollection(squares, linewidth=line, **_MARKS[value])
            ax.add_collection(marks, autolim=False)

    def _plot_conditions(self, ax: Axes) -> None:
        panels(ax, "".join(self.headline))
        lines = [f"•  {shorten(condition, 80)}" for condition in self.reason.conditions]
        if len(lines) > _PICTURE_LINES:
            lines[_PICTURE_LINES:] = [f"and {len(lines) - _PICTURE_LINES:,} more"]
        style: dict[str, Any] = {"parse_math": False, "transform": ax.transAxes}
        ax.text(0, 0.96, "\n".join(lines), va="top", size=10, linespacing=1.6, **style)
        ax.text(0, 0, f"{self.origin}. {self.coverage}", size=9, color=MUTED, **style)
