"""The entry points that take any model: `compile` and `Explainer`."""

from typing import Any

from ..logic.circuit import Circuit, circuit_of
from ..logic.decision import Decision
from ..logic.reason import Reason
from ..logic.sufficient import ReasonFinder
from ..progress import progress


def as_decision(model: Any) -> Decision:
    """A snapshot of the function that `model` computes. Refitting the model leaves it alone."""
    if isinstance(model, type):
        raise TypeError(f"expected a fitted model, not the class {model.__name__}. Fit one first.")
    if hasattr(model, "_decision"):
        return model._decision()
    if isinstance(model, Decision):
        return model
    raise TypeError(
        f"{type(model).__name__} has no exact decision to compile or explain. Expected a "
        "BudgetedNeuron, an ExpDNNClassifier, a Neuron or a Circuit."
    )


def compile(model: Any, label: Any = None) -> Circuit:
    """The circuit that is true on exactly the inputs where `model` predicts `label`.

    With two classes `label` defaults to the second; with more it is required.
    """
    return circuit_of(as_decision(model), label)


class Explainer:
    """Exact answers to why a classifier decides as it does."""

    def __init__(self, model: Any) -> None:
        self._finder = ReasonFinder(as_decision(model))
        self.domain = self._finder.decision.domain

    def __repr__(self) -> str:
        return f"Explainer({self.domain!r})"

    def sufficient(self, x: Any) -> Reason:
        """A smallest set of the row's features that forces its prediction."""
        return self._finder.sufficient(self.domain.encode_row(x)[None])[0]

    def sufficient_per_row(self, X: Any, n_jobs: int | None = None) -> list[Reason]:
        """What `sufficient` gives for each row of `X`, on `n_jobs` joblib workers."""
        from joblib import Parallel, delayed

        codes, step = self.domain.encode(X), self._finder.block_rows
        starts, reasons = range(0, len(codes), step), []
        tasks = (delayed(self._finder.sufficient)(codes[i : i + step]) for i in starts)
        blocks = Parallel(n_jobs, return_as="generator")(tasks)
        with progress(starts, "Explaining", "block") as steps:
            for _, block in zip(steps, blocks, strict=True):
                reasons += block
        return reasons
