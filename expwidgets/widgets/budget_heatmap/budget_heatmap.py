"""BudgetHeatmap: the dynamic programme's table, with the path to the best fit."""

import copy
from typing import Protocol, runtime_checkable

import numpy as np
import traitlets
from traitlets.utils.bunch import Bunch

from ...adapters.models import engine_of
from ...analysis.weights import sides_of
from ...data.arrays import Integers, Label, ModelLike
from ...estimators.budgeted.budget_table import BudgetTable
from ..class_view import PerClassView, map_payload
from ..export import State
from ..view import bundle, pack
from .heatmap_data import MOST_BARS, RAMP, BudgetHeatmapData
from .refinement import Refinement


@runtime_checkable
class HasBudgetTable(Protocol):
    def table_of(self, label: Label = None) -> BudgetTable: ...


class BudgetHeatmap(PerClassView):
    """A fitted BudgetedNeuron's table: parameters down, units spent across.

    For method="logistic" the table is the naive Bayes one that the search started from, and what
    the search moved is shown below it.

    Parameters
    ----------
    neuron : BudgetedNeuron
    budget : int, optional
        The column whose path and weights are shown. The default is the last.
    hide_unused : bool
        Hide the parameters that the fit gave nothing.
    label : label, optional
        The class to show, for a neuron with more than two.

    Attributes
    ----------
    budget, hide_unused
        Traits.
    label : label or None
    weights : array
        The table's weights at `budget`.

    Examples
    --------
    >>> import expwidgets as ew
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
    >>> table = ew.BudgetHeatmap(neuron)
    >>> table.budget = 2
    >>> table.weights
    array([0, 1, 0])
    """

    _esm = bundle("budget_heatmap.js")
    _constants = traitlets.Dict().tag(sync=True)
    """What every budget and class shares, and so is sent once."""
    _refinement = traitlets.Any(None).tag(sync=True)
    budget = traitlets.CInt().tag(sync=True)
    hide_unused = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        neuron: ModelLike,
        *,
        budget: int | None = None,
        hide_unused: bool = False,
        label: Label | None = None,
    ) -> None:
        if isinstance(neuron, type) or not isinstance(neuron, HasBudgetTable):
            raise TypeError(
                f"{type(neuron).__name__} has no budget table. Pass a fitted BudgetedNeuron."
            )
        self._engine = engine_of(neuron)
        # A copy, so that the view stays as it is when the neuron is fitted again.
        self._take_table(copy.deepcopy(neuron))
        labels = self._engine.labels if len(self._engine.labels) > 2 else []
        budget = self._most if budget is None else budget
        constants = {
            "names": list(self._neuron.table_of(self._engine.labels[0]).names),
            "features": pack(self._engine.domain.owners, "int32"),
            "ramp": pack((RAMP[:, :3] * 255).round(), "uint8"),
        }
        super().__init__(
            labels, label, _constants=constants, budget=budget, hide_unused=hide_unused
        )
        self._show_refinement()
        self.observe(self._show_refinement, "class_index")

    @property
    def data(self) -> BudgetHeatmapData:
        """What the view shows now, as plain data."""
        return self._data_of(self.class_index, self.budget, self.hide_unused)

    @property
    def weights(self) -> Integers:
        """The table's weights at the chosen budget. For a refined neuron, these are a start."""
        return self.data.parameters[1:]

    def _take_table(self, neuron: ModelLike) -> None:
        self._neuron = neuron
        self._most = neuron.table_of(neuron.classes_[0]).budget

    def _data_of(self, class_index: int, budget: int, hide_unused: bool) -> BudgetHeatmapData:
        neuron = self._neuron
        label = neuron.classes_[class_index]
        table = neuron.table_of(label)
        refinement = None
        if neuron.is_refined_:
            start = table.parameters(self._most)[1:]
            final = np.atleast_2d(neuron.weights_)[class_index]
            refinement = Refinement(table.names[1:], start, final, self._most)
        subject = f" of {label} against the rest" if self._labels else ""
        return BudgetHeatmapData(self._engine, table, budget, hide_unused, subject, refinement)

    def _payload_of(self, class_index: int) -> State:
        data = self._data_of(class_index, 0, False)
        table = data.table
        # The dense table can be 30 MB. Each row's changes to the row above are a hundredth of it.
        return {
            "signs": pack(table.signs, "int8"),
            "budget": table.budget,
            "bestColumn": table.best_column,
            "baseline": table.baseline,
            "ends": pack(np.cumsum([len(steps) for steps in table.steps]), "int32"),
            "steps": pack(np.concatenate(table.steps), "int32"),
            "gains": pack(np.concatenate(table.gains), "float64"),
            "map": map_payload(data.layout),
            "legend": sides_of(self._engine.classes, class_index),
            "headline": data.headline_template,
            "caption": data.caption_template,
            "mostBars": MOST_BARS,
        }

    def _follow(self, neuron: ModelLike) -> None:
        """Show a like neuron at another budget.

        A naive Bayes one is a column of this table. A refined one brings its own, with its moves.
        """
        self._engine = engine_of(neuron)
        if not neuron.is_refined_:
            self.budget = min(neuron.fitted_budget_, self._most)
            return
        self._take_table(neuron)
        self.budget = self._most
        self._show_refinement()
        self._payload = self._payload_of(self.class_index)

    def _show_refinement(self, _: Bunch | None = None) -> None:
        refinement = self.data.refinement
        if refinement is not None:
            self._refinement = {
                "summary": refinement.summary,
                "elsewhere": refinement.elsewhere,
                "moves": refinement.moves,
                "more": refinement.more,
                "start": pack(refinement.start, "int32"),
                "final": pack(refinement.final, "int32"),
            }

    @traitlets.validate("budget")
    def _within_the_table(self, proposal: Bunch) -> int:
        if not 0 <= proposal.value <= self._most:
            raise ValueError(f"budget must be from 0 to {self._most}: {proposal.value}.")
        return proposal.value
