"""The models that a dashboard's budget slider moves through, each with its figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...data.arrays import Array
from ...limits import TooLargeError
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ..drawing import counted
from ..reason_view.browsing import Overview
from .confusions import Confusions


def models_of(model: Any, train: tuple[Any, Any] | None) -> tuple[list[Any], int, str]:
    """The models by rising budget, the position of the user's own, and why there is only one."""
    if train is not None and not (isinstance(train, tuple | list) and len(train) == 2):
        raise ValueError("train must be a pair: train=(X_train, y_train).")
    if hasattr(model, "budgets") and hasattr(model, "models"):
        return list(model.models), len(model.models) // 2, ""
    if not hasattr(model, "table_of"):
        if train is not None:
            raise ValueError(
                "train= is for a budget slider, and only a BudgetedNeuron has a budget."
            )
        return [model], 0, ""
    from ...estimators.budgeted.path import path_through

    if (found := path_through(model, train)) is None:
        return [model], 0, "For a budget slider, pass train=(X, y), or pass an ew.budget_path."
    return *found, ""


@dataclass(frozen=True, eq=False)
class Stop:
    model: Any
    engine: Engine
    rows: Array
    labels: Array | None
    wanted: Array | None
    """The class number of each row's label."""

    @cached_property
    def overview(self) -> Overview:
        return Overview.of(self.engine, self.rows, self.labels)

    @cached_property
    def confusions(self) -> Confusions | None:
        if self.wanted is None:
            return None
        return Confusions.of(self.engine.labels, self.wanted, self.engine.decide(self.rows))

    @property
    def accuracy(self) -> float | None:
        return self.confusions.accuracy if self.confusions else None

    @cached_property
    def circuit(self) -> Circuit | str:
        """The circuit, or why there is none and how to get one."""
        engine = self.engine
        if len(engine.labels) > 2:
            return "A circuit is one class against the rest: ew.CircuitView(model, X, label=...)."
        if not engine.compiles_quickly and engine.points is not None:
            return "This circuit is large. To build and see it: ew.CircuitView(model, X)."
        try:
            return engine.circuit(1)
        except (TooLargeError, ValueError) as error:
            return f"No circuit: {error}"

    @cached_property
    def figures(self) -> list[tuple[str, str]]:
        """Each figure, and what it is of."""
        overview, noun = self.overview, "pixels" if self.engine.domain.image_shape else "features"
        figures = [
            (
                f"{overview.mean_length:.1f}",
                f"{noun} per reason, on {counted(overview.explained, 'row')}",
            )
        ]
        if self.confusions:
            figures.insert(0, self.confusions.figure)
        if isinstance(self.circuit, Circuit):
            figures.append((f"{self.circuit.size:,}", "circuit size"))
        return figures

    @cached_property
    def rules(self) -> dict[str, Any]:
        overview, is_image = self.overview, self.engine.domain.image_shape
        listed = [
            [
                rule.row,
                str(rule.reason.prediction),
                counted(len(rule.reason), "pixel") if is_image else str(rule.reason),
                f"{rule.coverage:.1%}",
                "" if rule.accuracy is None or self.accuracy is None else f"{rule.accuracy:.1%}",
            ]
            for rule in overview.rules
        ]
        share = f"{overview.covered:.0%} of {counted(overview.judged, 'row')}"
        title = f"{counted(len(listed), 'reason')} for {share}"
        return {"title": title, "listed": listed}
