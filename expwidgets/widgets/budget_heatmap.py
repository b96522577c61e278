"""BudgetHeatmap: the dynamic programme's table, with the path to the best fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import traitlets
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ..data.table import Array
from ..models.budget_table import BudgetTable
from .drawing import (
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
from .view import View, bundle, digest, pack

_RAMP = colormaps["YlGnBu"](np.linspace(0.14, 0.92, 256))
_BELOW_BASELINE = "#e4e4e4"
# A picture has no room for more cells than this along a side.
_PICTURE_CELLS = 800


@dataclass(frozen=True, eq=False)
class BudgetHeatmapData:
    table: BudgetTable
    image_shape: tuple[int, int] | None
    budget: int
    hide_unused: bool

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
            f"With a budget of {self.budget:,}, the best fit gives {counted(units.sum(), 'unit')} "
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
        return "\n".join([*lines, repr(self.table), f"digest {digest(self.parameters)}"])

    @property
    def figure_size(self) -> tuple[float, float]:
        return 8.4, float(np.clip(1.2 + 0.36 * len(self.rows), 2.4, 4.2))

    def plot(self, ax: Axes) -> None:
        grid, side = panels(ax, self.headline, (0.08, 0, 0.62, 0.9), (0.79, 0, 0.21, 0.9))
        self._plot_cells(grid)
        self._plot_path(grid)
        parameters = self.parameters
        if self.image_shape:
            draw_weight_map(side, parameters[1:], self.image_shape)
        else:
            top = np.sort(np.argsort(-np.abs(parameters), kind="stable")[:12])
            draw_bars(side, [shorten(self.table.names[i], 10) for i in top], parameters[top])
        caption(side, f"weights at budget {self.budget:,}")

    def _plot_cells(self, ax: Axes) -> None:
        table, rows = self.table, self.rows
        down, across = (1 + n // _PICTURE_CELLS for n in (len(rows), table.budget))
        values = table.values[rows[::down], ::across]
        best = table.values[-1, table.best_column]
        shades = (values - table.baseline) / (best - table.baseline or 1)
        ax.imshow(
            shades,
            cmap=ListedColormap(_RAMP).with_extremes(under=_BELOW_BASELINE),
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
        names = [shorten(table.names[rows[i]], 16) for i in labelled]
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


class BudgetHeatmap(View):
    """A fitted BudgetedNeuron's table: parameters down, units spent across.

    `budget` is the column whose path and weights are shown, and `hide_unused` hides the
    parameters that the fit gave nothing. Both are traits. The neuron is never changed.
    """

    _esm = bundle("budget_heatmap.js")
    budget = traitlets.CInt().tag(sync=True)
    hide_unused = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self, neuron: Any, *, budget: int | None = None, hide_unused: bool = False
    ) -> None:
        if not hasattr(type(neuron), "table_"):
            raise TypeError(
                f"{type(neuron).__name__} has no budget table. Pass a fitted BudgetedNeuron."
            )
        table: BudgetTable = neuron.table_
        self._table, self._image_shape = table, neuron.domain_.image_shape
        # The dense table can be 30 MB. Each row's changes to the row above are a hundredth of it.
        payload = {
            "names": list(table.names),
            "signs": pack(table.signs, "int8"),
            "budget": table.budget,
            "bestColumn": table.best_column,
            "baseline": table.baseline,
            "ends": pack(np.cumsum([len(steps) for steps in table.steps]), "int32"),
            "steps": pack(np.concatenate(table.steps), "int32"),
            "gains": pack(np.concatenate(table.gains), "float64"),
            "ramp": pack((_RAMP[:, :3] * 255).round(), "uint8"),
            "imageShape": self._image_shape,
            "legend": [f"towards {label}" for label in neuron.classes_.tolist()],
        }
        budget = table.budget if budget is None else budget
        super().__init__(_payload=payload, budget=budget, hide_unused=hide_unused)

    @traitlets.validate("budget")
    def _within_the_table(self, proposal: Any) -> int:
        if not 0 <= proposal.value <= self._table.budget:
            raise ValueError(f"budget must be from 0 to {self._table.budget}: {proposal.value}.")
        return proposal.value

    @property
    def data(self) -> BudgetHeatmapData:
        return BudgetHeatmapData(self._table, self._image_shape, self.budget, self.hide_unused)

    @property
    def weights(self) -> Array:
        """The `weights_` that a fit with the chosen budget has."""
        return self.data.parameters[1:]
