"""BudgetHeatmap: the dynamic programme's table, with the path to the best fit."""

import copy
from typing import Any

import numpy as np
import traitlets

from ...analysis.weights import sides_of
from ...data.arrays import Array
from ..view import PerClassView, bundle, pack
from .heatmap_data import RAMP, BudgetHeatmapData
from .refinement import Refinement


class BudgetHeatmap(PerClassView):
    """A fitted BudgetedNeuron's table: parameters down, units spent across.

    `budget` is the column whose path and weights are shown, and `hide_unused` hides the
    parameters that the fit gave nothing. Both are traits. `label` picks the class of a neuron
    with more than two. For method="logistic" the table is the naive Bayes one that the search
    started from, and what the search moved is shown below it.
    """

    _esm = bundle("budget_heatmap.js")
    budget = traitlets.CInt().tag(sync=True)
    _refinement: Any = traitlets.Dict(None, allow_none=True).tag(sync=True)
    hide_unused = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        neuron: Any,
        *,
        budget: int | None = None,
        hide_unused: bool = False,
        label: Any = None,
    ) -> None:
        if isinstance(neuron, type) or not hasattr(neuron, "table_of"):
            raise TypeError(
                f"{type(neuron).__name__} has no budget table. Pass a fitted BudgetedNeuron."
            )
        classes = neuron.neuron_.classes.tolist()
        # A copy, so that the view stays as it is when the neuron is fitted again.
        self._neuron = copy.deepcopy(neuron)
        self._most = self._neuron.table_of(classes[0]).budget
        self._weights, self._start = self._neuron.weights_, self._most
        labels, budget = classes * (len(classes) > 2), self._most if budget is None else budget
        super().__init__(labels, label, budget=budget, hide_unused=hide_unused)
        self._show_refinement(None)
        self.observe(self._show_refinement, "class_index")

    def _class_data(self, position: int, budget: int, hide_unused: bool) -> BudgetHeatmapData:
        neuron = self._neuron
        table, refinement = neuron.table_of(neuron.classes_[position]), None
        if neuron.is_refined_:
            start, final = table.parameters(self._start)[1:], np.atleast_2d(self._weights)
            refinement = Refinement(table.names[1:], start, final[position])
        subject = f" of {neuron.classes_[position]} against the rest" if self._labels else ""
        shape = neuron.domain_.image_shape
        return BudgetHeatmapData(table, shape, budget, hide_unused, subject, refinement)

    def _payload_of(self, position: int) -> dict[str, Any]:
        data = self._class_data(position, 0, False)
        table = data.table
        # The dense table can be 30 MB. Each row's changes to the row above are a hundredth of it.
        return {
            "names": list(table.names),
            "signs": pack(table.signs, "int8"),
            "budget": table.budget,
            "bestColumn": table.best_column,
            "baseline": table.baseline,
            "ends": pack(np.cumsum([len(steps) for steps in table.steps]), "int32"),
            "steps": pack(np.concatenate(table.steps), "int32"),
            "gains": pack(np.concatenate(table.gains), "float64"),
            "ramp": pack((RAMP[:, :3] * 255).round(), "uint8"),
            "imageShape": data.image_shape,
            "legend": sides_of(self._neuron.classes_, position),
            "fit": data.fit,
            "features": pack(self._neuron.domain_.owners, "int32"),
        }

    def follow(self, neuron: Any) -> None:
        """Show a like neuron at a smaller budget: its column, and what its search moved."""
        self._weights, self._start = neuron.weights_, neuron.fitted_budget_
        self.budget = min(self._start, self._most)
        self._show_refinement(None)

    def _show_refinement(self, _: Any) -> None:
        refinement = self.data.refinement
        self._refinement = refinement and {
            "summary": refinement.summary,
            "moves": refinement.moves,
            "start": pack(refinement.start, "int32"),
            "final": pack(refinement.final, "int32"),
        }

    @traitlets.validate("budget")
    def _within_the_table(self, proposal: Any) -> int:
        if not 0 <= proposal.value <= self._most:
            raise ValueError(f"budget must be from 0 to {self._most}: {proposal.value}.")
        return proposal.value

    @property
    def data(self) -> BudgetHeatmapData:
        return self._class_data(self.class_index, self.budget, self.hide_unused)

    @property
    def weights(self) -> Array:
        """The table's weights at the chosen budget. For a refined neuron, these are a start."""
        return self.data.parameters[1:]
