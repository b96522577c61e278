"""What the logistic search moved, beside the naive Bayes optimum that it started from."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from ...data.arrays import Integers
from ..drawing import MUTED, MapLayout, caption, draw_weight_map, shorten, signed

_LISTED = 12


@dataclass(frozen=True, eq=False)
class Refinement:
    names: tuple[str, ...]
    start: Integers
    final: Integers
    budget: int
    """The model's. The search started from that column of the table."""

    @property
    def elsewhere(self) -> str:
        """What stands in place of the moves while another column is chosen."""
        return f"The logistic search started from the column at budget {self.budget:,}."

    @property
    def summary(self) -> str:
        before = self.start != 0
        after = self.final != 0
        if np.array_equal(self.start, self.final):
            return "The logistic search then kept these weights as the model's."
        changed = (before & after & (self.start != self.final)).sum()
        return (
            f"The logistic search then changed {changed:,} of its weights, dropped "
            f"{(before & ~after).sum():,} and added {(after & ~before).sum():,}, giving the model."
        )

    @property
    def moves(self) -> list[tuple[str, int, int]]:
        """The largest changes: each one's name, its start and its weight in the model."""
        change = np.abs(self.final - self.start)
        largest = np.argsort(-change, kind="stable")[: min(_LISTED, np.count_nonzero(change))]
        return [(self.names[v], int(self.start[v]), int(self.final[v])) for v in np.sort(largest)]

    @property
    def more(self) -> str:
        """How many moves are not listed, in words."""
        count = np.count_nonzero(self.start != self.final) - len(self.moves)
        return f"and {count:,} more" if count else ""

    def plot(self, ax: Axes, layout: MapLayout | None) -> None:
        ax.set_axis_off()
        ax.text(0, 1, self.summary, va="top", size=10, transform=ax.transAxes)
        if layout:
            maps = {"start": self.start, "moved": self.final - self.start, "model": self.final}
            for i, (title, weights) in enumerate(maps.items()):
                panel = ax.inset_axes((0.2 * i, 0.1, 0.18, 0.72))
                draw_weight_map(panel, weights, layout)
                caption(panel, title)
            return
        for i, (name, start, final) in enumerate(self.moves):
            text = f"{shorten(name, 36)}:  {signed(start)} → {signed(final)}"
            line, column = divmod(i, 2)
            place = 0.5 * column, 0.76 - 0.13 * line
            ax.text(*place, text, size=9, color=MUTED, parse_math=False, transform=ax.transAxes)
        ax.text(0, -0.02, self.more, size=9, color=MUTED, transform=ax.transAxes)
