"""What BudgetHeatmap shows, in words and as a static picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ...data.arrays import Indices, Integers
from ...estimators.budgeted.budget_table import BudgetTable
from ...logic.engine import Engine
from ..drawing import (
    MUTED,
    PALETTE,
    MapLayout,
    bare,
    caption,
    counted,
    draw_bars,
    draw_weight_map,
    minus,
    panels,
    shorten,
)
from ..fingerprint import digest, model_digest
from .refinement import Refinement

RAMP = colormaps["YlGnBu"](np.linspace(0.14, 0.92, 256))
MOST_BARS = 12
_BELOW_BASELINE = "#e4e4e4"
# A picture has no room for more cells than this along a side.
_PICTURE_CELLS = 800
# The inches below the table that show a refinement.
_STRIP = 2.0


@dataclass(frozen=True, eq=False)
class BudgetHeatmapData:
    engine: Engine
    table: BudgetTable
    budget: int
    hide_unused: bool
    subject: str
    """Which class the table is of, in words, if each has its own."""
    refinement: Refinement | None
    """How the model's weights differ from the table's, if a search went on from it."""

    @property
    def parameters(self) -> Integers:
        """The bias and the weights at the chosen budget."""
        return self.table.parameters(self.budget)

    @property
    def moves(self) -> Refinement | None:
        """The refinement, if it is of the chosen column."""
        if self.refinement and self.refinement.budget == self.budget:
            return self.refinement
        return None

    @property
    def rows(self) -> Indices:
        """The rows on show. The full budget uses every row that a smaller one does."""
        used = np.flatnonzero(self.table.parameters(self.table.budget))
        return used if self.hide_unused and len(used) else np.arange(len(self.table.names))

    @property
    def layout(self) -> MapLayout | None:
        weights = self.table.parameters(self.table.budget)[1:]
        domain = self.engine.domain
        return MapLayout.of(weights, domain.owners, domain.image_shape)

    # The browser changes the budget by itself, so these two have gaps for what depends on it.

    @property
    def headline_template(self) -> list[str]:
        """Every second part is stressed, and only those have gaps."""
        fit = "naive Bayes start" if self.refinement else "best fit"
        return [
            "With a budget of ",
            "{budget}",
            f", the {fit}{self.subject} gives ",
            "{units}",
            " to ",
            "{used}",
            f" of {len(self.table.names):,} parameters.",
        ]

    @property
    def caption_template(self) -> str:
        """What stands over the weights beside the table."""
        if self.refinement:
            return "Start at budget {budget}"
        is_whole = self.engine.domain.image_shape or len(self.table.names) <= MOST_BARS
        return "Weights at budget {budget}" if is_whole else "Largest weights at budget {budget}"

    def _filled(self, template: str) -> str:
        units = np.abs(self.parameters)
        return template.format(
            budget=f"{self.budget:,}",
            units=counted(units.sum(), "unit"),
            used=f"{np.count_nonzero(units):,}",
        )

    @property
    def headline(self) -> str:
        parts = self.headline_template
        parts[1::2] = map(self._filled, parts[1::2])
        return "".join(parts)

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
            lines.append(self.moves.summary if self.moves else self.refinement.elsewhere)
        state = digest(self.parameters, model_digest(self.engine))
        return "\n".join([*lines, f"digest {state}"])

    @property
    def figure_size(self) -> tuple[float, float]:
        height = float(np.clip(1.2 + 0.36 * len(self.rows), 2.4, 4.2))
        return 8.4, height + _STRIP if self.moves else height

    def plot(self, ax: Axes) -> None:
        low = (_STRIP + 0.3) / (self.figure_size[1] - 0.3) if self.moves else 0
        boxes = (0.08, low, 0.6, 0.92 - low), (0.81, low, 0.19, 0.92 - low)
        grid, side = panels(ax, self.headline, *boxes)
        if self.moves:
            self.moves.plot(ax.inset_axes((0, 0, 1, low * 0.8)), self.layout)
        self._plot_cells(grid)
        self._plot_path(grid)
        self._plot_weights(side)

    def _plot_weights(self, ax: Axes) -> None:
        parameters = self.parameters
        layout = self.layout
        if layout:
            draw_weight_map(ax, parameters[1:], layout)
        else:
            top = np.argsort(-np.abs(parameters), kind="stable")[:MOST_BARS]
            if len(parameters) > MOST_BARS:
                top = top[parameters[top] != 0]
            top.sort()
            draw_bars(ax, [shorten(self.table.names[i], 10) for i in top], parameters[top])
        caption(ax, self._filled(self.caption_template))

    def _plot_cells(self, ax: Axes) -> None:
        table = self.table
        rows = self.rows
        down = 1 + len(rows) // _PICTURE_CELLS
        across = 1 + table.budget // _PICTURE_CELLS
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
                text = minus(f"{value:.2f}")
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
