"""What BudgetHeatmap shows, in words and as a static picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ...data.arrays import Array
from ...estimators.budgeted.budget_table import BudgetTable
from ..drawing import (
    MUTED,
    PALETTE,
    bare,
    caption,
    counted,
    draw_bars,
    draw_weight_map,
    panels,
    shorten,
)
from ..view import digest
from .refinement import Refinement

RAMP = colormaps["YlGnBu"](np.linspace(0.14, 0.92, 256))
_BELOW_BASELINE = "#e4e4e4"
# A picture has no room for more cells than this along a side.
_PICTURE_CELLS = 800
# The inches below the table that show a refinement.
_STRIP = 2.0


@dataclass(frozen=True, eq=False)
class BudgetHeatmapData:
    table: BudgetTable
    image_shape: tuple[int, int] | None
    budget: int
    hide_unused: bool
    subject: str
    refinement: Refinement | None
    """How the model's weights differ from the table's, if a search went on from it."""

    @property
    def fit(self) -> str:
        """What the table's path is: the model itself, or only where its search began."""
        return f"the {'naive Bayes start' if self.refinement else 'best fit'}{self.subject}"

    @property
    def parameters(self) -> Array:
        """The bias and the weights at the chosen budget."""
        return self.table.parameters(self.budget)

    @property
    def rows(self) -> Array:
        """The rows on show. The full budget uses every row that a smaller one does."""
        used = np.flatnonzero(self.table.parameters(self.table.budget))
        return used if self.hide_unused and len(used) else np.arange(len(self.table.names))

    @property
    def headline(self) -> str:
        units = np.abs(self.parameters)
        return (
            f"With a budget of {self.budget:,}, {self.fit} gives {counted(units.sum(), 'unit')} "
            f"to {np.count_nonzero(units):,} of {len(units):,} parameters."
        )

    @property
    def _is_small(self) -> bool:
        return len(self.rows) <= 16 and self.table.budget <= 7

    def text(self) -> str:
        lines = [f"BudgetHeatmap: {self.headline}"]
        if len(self.table.names) <= 16:
            named = zip(self.table.names, self.parameters, strict=True)
            lines.append(", ".join(f"{name} {value:+d}" for name, value in named))
        lines.append(repr(self.table))
        if self.refinement:
            lines.append(self.refinement.summary)
        state = digest(self.parameters, *([self.refinement.final] if self.refinement else []))
        return "\n".join([*lines, f"digest {state}"])

    @property
    def figure_size(self) -> tuple[float, float]:
        return 8.4, float(np.clip(1.2 + 0.36 * len(self.rows), 2.4, 4.2)) + _STRIP * bool(
            self.refinement
        )

    def plot(self, ax: Axes) -> None:
        low = (_STRIP + 0.3) / (self.figure_size[1] - 0.3) if self.refinement else 0
        boxes = (0.08, low, 0.6, 0.92 - low), (0.81, low, 0.19, 0.92 - low)
        grid, side = panels(ax, self.headline, *boxes)
        if self.refinement:
            self.refinement.plot(ax.inset_axes((0, 0, 1, low * 0.8)), self.image_shape)
        self._plot_cells(grid)
        self._plot_path(grid)
        parameters = self.parameters
        if self.image_shape:
            draw_weight_map(side, parameters[1:], self.image_shape)
        else:
            top = np.sort(np.argsort(-np.abs(parameters), kind="stable")[:12])
            draw_bars(side, [shorten(self.table.names[i], 10) for i in top], parameters[top])
        caption(side, f"{'start' if self.refinement else 'weights'} at budget {self.budget:,}")

    def _plot_cells(self, ax: Axes) -> None:
        table, rows = self.table, self.rows
        down, across = (1 + n // _PICTURE_CELLS for n in (len(rows), table.budget))
        values = table.values[rows[::down], ::across]
        best = table.values[-1, table.best_column]
        shades = (values - table.baseline) / (best - table.baseline or 1)
        ax.imshow(
            shades,
            cmap=ListedColormap(RAMP).with_extremes(under=_BELOW_BASELINE),
            vmin=0,
            vmax=1,
            aspect="auto",
            interpolation="nearest",
            extent=(-0.5, table.budget + 0.5, len(rows) - 0.5, -0.5),
        )
        if self._is_small:
            size = min(8.5, 380 / values.shape[1] / len(f"{values.min():.2f}"))
            for (row, column), value in np.ndenumerate(values):
                ink = "white" if shades[row, column] > 0.55 else "black"
                text = f"{value:.2f}".replace("-", "−")
                ax.text(column, row, text, ha="center", va="center", size=size, color=ink)
        labelled = range(0, len(rows), 1 + len(rows) // 21)
        names = [shorten(table.names[rows[i]]) for i in labelled]
        ax.set_yticks(labelled, names, parse_math=False)
        ax.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5], integer=True, min_n_ticks=1))
        ax.xaxis.tick_top()
        bare(ax)
        ax.tick_params(colors=MUTED)
        caption(ax, "Log-likelihood by units spent. Darker is better; grey is worse than no units.")

    def _plot_path(self, ax: Axes) -> None:
        columns = np.abs(self.parameters).cumsum()[self.rows]
        casing = [patheffects.withStroke(linewidth=3.6, foreground="white")]
        style: dict[str, Any] = {"color": PALETTE["positive"], "lw": 2, "path_effects": casing}
        edges = np.arange(len(columns) + 1) - 0.5
        if self._is_small:
            ax.hlines(edges[1:-1], columns[:-1], columns[1:], **style)
            for row, column in enumerate(columns):
                corner = column - 0.5, row - 0.5
                ax.add_patch(Rectangle(corner, 1, 1, fill=False, clip_on=False, zorder=3, **style))
        else:
            ax.plot(columns.repeat(2), edges.repeat(2)[1:-1], clip_on=False, **style)
