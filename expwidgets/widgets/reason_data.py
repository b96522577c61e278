"""What ReasonView shows for one input, in words and as a static picture."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.patches import Patch, Rectangle

from ..data.columns import Array
from ..limits import TooLargeError
from ..logic.answers import Contrast, count_text
from ..logic.circuit import Circuit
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
    covered: Array
    """The other rows that the reason covers."""
    heat: Array | None
    """For each feature, the share of all the sufficient reasons that hold it."""
    heat_note: str

    @staticmethod
    def of(
        selection: Selection, labels: Array | None, image_shape: tuple[int, int] | None, heat: bool
    ) -> "ReasonData":
        # Asked of the model and not of the reason, so that a scramble is a real test.
        prediction, reason = selection.model.labels[selection.case.leaf], selection.reason
        covered = (
            reason.rows_covered(selection.rows) if isinstance(reason, Reason) else np.arange(0)
        )
        shares, note = None, ""
        if heat:
            try:
                total, counts = selection.case.count_sufficient()
                shares = np.array([count / total for count in counts])
                note = f"More green is in more of the {count_text(total)} sufficient reasons."
                note = note if total > 1 else "This is the only sufficient reason."
            except TooLargeError as error:
                note = f"No shading: {error}"
        others = covered[covered != selection.row]
        return ReasonData(selection, labels, image_shape, prediction, others, shares, note)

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
    def keys(self) -> list[str]:
        """What the mark on a pixel that is off means, and that on one that is on."""
        if self.selection.kind == "contrastive":
            return ["to turn on", "to turn off"]
        return ["must be off", "must be on"]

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
    def coverage(self) -> str:
        count, others = len(self.covered), len(self.selection.rows) - 1
        if self.selection.kind == "contrastive":
            return ""
        if not count:
            return "The same reason covers no other row."
        text = f"The same reason covers {count:,} of the other {counted(others, 'row')}"
        # A circuit's true and false are not the user's labels.
        if self.labels is None or isinstance(self.selection.model.decision, Circuit):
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
        lines = min(len(self.marked), _PICTURE_LINES + 1)
        return 7.6, 3.7 if self.image_shape else 1 + 0.24 * lines

    def plot(self, ax: Axes) -> None:
        if self.image_shape is None:
            self._plot_conditions(ax)
            return
        main, others = panels(ax, "".join(self.headline), (0, 0, 0.42, 1), (0.45, 0.16, 0.55, 0.55))
        self._plot_image(main, self.image_shape)
        draw_image(others, self._mosaic(self.image_shape))
        caption(main, self.origin)
        if self.heat is not None:
            shade = np.tile(to_rgba(PALETTE["heat"]), (*self.image_shape, 1))
            shade[..., 3] = 0.85 * self.heat.reshape(self.image_shape)
            main.imshow(shade, interpolation="nearest")
        note = textwrap.fill(self.heat_note, 64, max_lines=2)
        ax.text(0.45, 0.02, note, size=9, color=MUTED, parse_math=False, transform=ax.transAxes)
        keys = [
            Patch(label=f"{len(self._pixels(value)):,} {self.keys[value]}", **_MARKS[value])
            for value in (1, 0)
        ]
        corner: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0.44, 1.02)}
        ax.legend(handles=keys, frameon=False, fontsize=9, handlelength=0.8, ncols=2, **corner)
        coverage = self.coverage.replace("rows, ", "rows,\n")
        ax.text(0.45, 0.75, coverage, size=9, color=MUTED, parse_math=False, transform=ax.transAxes)

    def _pixels(self, value: int) -> Array:
        marked = np.array(self.marked, int)
        return marked[self.selection.codes[marked] == value]

    def _mosaic(self, shape: tuple[int, int]) -> Array:
        """The covered rows as one picture, six to a line. An axis each would triple its time."""
        codes = self.selection.rows[self.examples]
        tiles = np.ones((EXAMPLES, codes.shape[1], 4))
        tiles[: len(codes)] = _INK(codes.astype(int))
        for value, role in [(1, "positive"), (0, "negative")]:
            tiles[: len(codes), self._pixels(value)] = to_rgba(PALETTE[role])
        gaps = (0, 0), (0, 0), (0, 2), (0, 2), (0, 0)
        grid = np.pad(tiles.reshape(-1, 6, *shape, 4), gaps, constant_values=1)
        return np.vstack([np.hstack(line) for line in grid])

    def _plot_image(self, ax: Axes, shape: tuple[int, int]) -> None:
        draw_image(ax, self.selection.codes.reshape(shape), cmap=_INK, vmin=0, vmax=1)
        for value, side in [(1, 1.0), (0, 0.76)]:
            pixels = self._pixels(value)
            squares = [
                Rectangle((column - side / 2, row - side / 2), side, side)
                for row, column in zip(*np.divmod(pixels, shape[1]), strict=True)
            ]
            marks = PatchCollection(squares, linewidth=1.3, **_MARKS[value])
            ax.add_collection(marks, autolim=False)

    def _plot_conditions(self, ax: Axes) -> None:
        panels(ax, "".join(self.headline))
        lines = [f"•  {shorten(condition, 80)}" for condition in self.conditions]
        if len(lines) > _PICTURE_LINES:
            lines[_PICTURE_LINES:] = [f"and {len(lines) - _PICTURE_LINES:,} more"]
        style: dict[str, Any] = {"parse_math": False, "transform": ax.transAxes}
        ax.text(0, 0.96, "\n".join(lines), va="top", size=10, linespacing=1.6, **style)
        ax.text(0, 0, f"{self.origin}. {self.coverage}", size=9, color=MUTED, **style)
