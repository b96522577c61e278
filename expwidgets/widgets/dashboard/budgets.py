"""The models that a dashboard's budget slider moves through."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ...data.arrays import ColumnLike, ModelLike, TableLike
from ..budget_heatmap.budget_heatmap import HasBudgetTable

TrainingRows = tuple[TableLike, ColumnLike]


@runtime_checkable
class _Path(Protocol):
    budgets: Sequence[int]
    models: Sequence[ModelLike]


@dataclass(frozen=True, eq=False)
class Slider:
    budgets: list[int]
    """Rising. A model with no budget has none, and is the only one."""
    fitted: dict[int, ModelLike]
    """The models that there are so far, by position."""
    start: int = 0
    refit: Callable[[int], ModelLike] | None = None
    note: str = ""
    """How to get more than one budget, if there is only one."""

    @staticmethod
    def of(model: ModelLike, train: TrainingRows | None) -> "Slider":
        if train is not None and not (isinstance(train, tuple | list) and len(train) == 2):
            raise ValueError("train must be a pair: train=(X_train, y_train).")
        if isinstance(model, _Path):
            budgets = [int(budget) for budget in model.budgets]
            return Slider(budgets, dict(enumerate(model.models)), len(budgets) // 2)
        if isinstance(model, HasBudgetTable) and not isinstance(model, type):
            return Slider._around(model, train)
        if train is not None:
            raise ValueError(
                "train= is for a budget slider, and only a BudgetedNeuron has a budget."
            )
        return Slider([], {0: model})

    @staticmethod
    def _around(neuron: ModelLike, train: TrainingRows | None) -> "Slider":
        # These load scikit-learn, which a dashboard of another model does not need.
        from ...estimators.budgeted.other_budgets import refitter
        from ...estimators.budgeted.parameters import BUDGETS

        budget = neuron.fitted_budget_
        refit = refitter(neuron, train)
        if refit is None:
            note = "For a budget slider, pass train=(X, y), or pass an ew.budget_path."
            return Slider([budget], {0: neuron}, note=note)
        budgets = sorted({*BUDGETS, budget})
        start = budgets.index(budget)
        return Slider(budgets, {start: copy.deepcopy(neuron)}, start, refit)

    def model_at(self, position: int) -> ModelLike:
        """A neuron at another budget is fitted when it is first asked for."""
        if position not in self.fitted and self.refit is not None:
            self.fitted[position] = self.refit(self.budgets[position])
        return self.fitted[position]
