"""The models that a dashboard's budget slider and its list of alternatives move through."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ...data.arrays import ColumnLike, ModelLike, TableLike
from ..budget_heatmap.budget_heatmap import BudgetHeatmap, HasBudgetTable
from ..drawing import counted
from ..export import State

TrainingRows = tuple[TableLike, ColumnLike]

ALTERNATIVES = 10


class Choice(NamedTuple):
    """Which of a dashboard's models."""

    position: int
    """On the slider."""
    alternative: int = 0
    """0 for the model of that budget, and from 1 up for its alternatives."""


@runtime_checkable
class _Path(Protocol):
    budgets: Sequence[int]
    models: Sequence[ModelLike]


def _rows_for_alternatives(neuron: ModelLike, train: TrainingRows | None) -> TrainingRows | None:
    """An image's neuron gets none, since they would differ from it by a pixel or two."""
    if train is None or neuron.domain_.image_shape:
        return None
    return copy.copy(train[0]), copy.copy(train[1])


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
    train: TrainingRows | None = None
    """A copy of the training rows, where the models are cards that have alternatives."""
    found: dict[int, Sequence[ModelLike]] = field(default_factory=dict)
    """The alternatives that there are so far, by position."""

    @staticmethod
    def of(model: ModelLike, train: TrainingRows | None) -> "Slider":
        if train is not None and not (isinstance(train, tuple | list) and len(train) == 2):
            raise ValueError("train must be a pair: train=(X_train, y_train).")
        if isinstance(model, _Path):
            budgets = [int(budget) for budget in model.budgets]
            rows = _rows_for_alternatives(model.models[0], train)
            return Slider(budgets, dict(enumerate(model.models)), len(budgets) // 2, train=rows)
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
        rows = _rows_for_alternatives(neuron, train)
        return Slider(budgets, {start: copy.deepcopy(neuron)}, start, refit, train=rows)

    def model_at(self, position: int) -> ModelLike:
        """A neuron at another budget is fitted when it is first asked for."""
        if position not in self.fitted and self.refit is not None:
            self.fitted[position] = self.refit(self.budgets[position])
        return self.fitted[position]

    def table(self) -> BudgetHeatmap:
        """The view of the first model's table, which can follow the slider."""
        model = self.model_at(self.start)
        if model.is_refined_:
            return BudgetHeatmap(model, hide_unused=True)
        # A naive Bayes table at the largest budget has every smaller one as a column.
        table = BudgetHeatmap(self.model_at(len(self.budgets) - 1), hide_unused=True)
        table._follow(model)
        return table

    def model_of(self, choice: Choice) -> ModelLike:
        """A budget's alternatives are searched for when one is first asked for."""
        position, alternative = choice
        model = self.model_at(position)
        if not alternative:
            return model
        if self.train is None:
            raise ValueError("alternatives are for a BudgetedNeuron on a table, with train=(X, y).")
        if position not in self.found:
            self.found[position] = model.alternatives(*self.train, n=ALTERNATIVES)
        found = self.found[position]
        if alternative > len(found):
            raise ValueError(f"the search found {counted(len(found), 'alternative')} to this card.")
        return found[alternative - 1]

    def stepper(self, choice: Choice) -> State | None:
        """The control for the alternatives, as the browser draws it."""
        if self.train is None:
            return None
        found = self.found.get(choice.position)
        state = {
            "number": choice.alternative,
            "count": ALTERNATIVES if found is None else len(found),
            "title": "Alternatives",
            "text": "Near-best cards on other features",
        }
        if choice.alternative:
            state["title"] = f"Alternative {choice.alternative} of {state['count']}"
            state["text"] = _difference(self.model_at(choice.position), self.model_of(choice))
        return state


def _names_only_in(neuron: ModelLike, other: ModelLike) -> str:
    positions = np.setdiff1d(neuron.neuron_.support, other.neuron_.support)
    return ", ".join(str(neuron.domain_.features[position].name) for position in positions)


def _difference(card: ModelLike, alternative: ModelLike) -> str:
    dropped = _names_only_in(card, alternative)
    added = _names_only_in(alternative, card)
    return f"Drops {dropped}; adds {added}" if added else f"Drops {dropped}"
