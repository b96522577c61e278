"""The models that a dashboard's budget slider moves through, each with its figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..data.columns import Array
from ..limits import TooLargeError
from ..logic.circuit import Circuit, circuit_of
from ..logic.prover import Prover
from ..models.groups import tally
from .browsing import Overview, confusion_name
from .drawing import counted

# A circuit is drawn if compiling it is quick.
_MOST_DRAWN_FEATURES = 250
_MOST_CLASSES = 12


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
    from ..models.path import path_through

    if (found := path_through(model, train)) is None:
        return [model], 0, "For a budget slider, pass train=(X, y), or pass an ew.budget_path."
    return *found, ""


@dataclass(frozen=True, eq=False)
class Stop:
    model: Any
    prover: Prover
    rows: Array
    labels: Array | None
    wanted: Array | None
    """The class number of each row's label."""

    @cached_property
    def overview(self) -> Overview:
        return Overview.of(self.prover, self.rows, self.labels)

    @cached_property
    def _confusions(self) -> Array | None:
        """Rows by label and by prediction. The first line is of labels that the model lacks."""
        if self.wanted is None:
            return None
        count = len(self.prover.labels)
        return tally(self.wanted + 1, self.prover.leaves(self.rows), (count + 1, count))

    @cached_property
    def accuracy(self) -> float | None:
        counts = self._confusions
        return None if counts is None else float(counts[1:].trace() / len(self.rows))

    @cached_property
    def mistakes(self) -> dict[str, Any] | None:
        """The confusion matrix, cut to the classes in the commonest mistakes."""
        if self._confusions is None:
            return None
        counts, labels = self._confusions[1:], self.prover.labels
        wrong = counts - np.diag(counts.diagonal())
        pairs = np.column_stack(np.divmod(np.argsort(-wrong.ravel(), kind="stable"), len(labels)))
        shown = sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:_MOST_CLASSES])
        worst = [
            f"{confusion_name(labels[a], labels[b])} ({wrong[a, b]:,})"
            for a, b in pairs[:3]
            if wrong[a, b]
        ]
        title = counted(len(self.rows) - int(counts.trace()), "mistake")
        return {
            "title": title
            + f"; {len(shown)} of {len(labels)} classes" * (len(shown) < len(labels)),
            "worst": f"{', '.join(worst)}" if worst and len(labels) > 2 else "",
            "classes": [str(labels[leaf]) for leaf in shown],
            "counts": counts[np.ix_(shown, shown)].tolist(),
            "orders": [[confusion_name(labels[a], labels[b]) for b in shown] for a in shown],
        }

    @cached_property
    def circuit(self) -> Circuit | str:
        """The circuit, or why there is none and how to get one."""
        prover, neuron = self.prover, self.prover.neuron
        if len(prover.labels) > 2:
            return "A circuit is one class against the rest: ew.CircuitView(model, X, label=...)."
        if neuron is not None and len(neuron.support) > _MOST_DRAWN_FEATURES and neuron.is_whole:
            return "This circuit is large. To build and see it: ew.CircuitView(model, X)."
        try:
            return (
                circuit_of(prover.decision) if neuron else Circuit(prover.diagram(1), prover.domain)
            )
        except (TooLargeError, ValueError) as error:
            return f"No circuit: {error}"

    @cached_property
    def figures(self) -> list[tuple[str, str]]:
        """Each figure, and what it is of."""
        overview, noun = self.overview, "pixels" if self.prover.domain.image_shape else "features"
        figures = [
            (
                f"{overview.mean_length:.1f}",
                f"{noun} per reason, on {counted(overview.explained, 'row')}",
            )
        ]
        if self.accuracy is not None:
            figures.insert(
                0,
                (f"{self.accuracy:.1%}", f"accurate on the {counted(len(self.rows), 'row')} shown"),
            )
        if isinstance(self.circuit, Circuit):
            figures.append((f"{self.circuit.size:,}", "circuit size"))
        return figures

    @cached_property
    def rules(self) -> dict[str, Any]:
        overview, is_image = self.overview, self.prover.domain.image_shape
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
