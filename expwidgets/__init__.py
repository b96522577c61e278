"""Train small models, prove why they decide as they do, and show it live in Jupyter."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import testing as testing
    from .analysis.auditing import audit as audit
    from .analysis.circuits import compile as compile
    from .analysis.circuits import rule as rule
    from .analysis.comparison import compare as compare
    from .analysis.explainer import Explainer as Explainer
    from .analysis.rounding import round_weights as round_weights
    from .data import datasets as datasets
    from .data.domain import Domain as Domain
    from .encoding.encoder import Encoder as Encoder
    from .estimators.budgeted.classifier import BudgetedNeuron as BudgetedNeuron
    from .estimators.budgeted.cross_validation import BudgetedNeuronCV as BudgetedNeuronCV
    from .estimators.budgeted.path import budget_path as budget_path
    from .estimators.expdnn.estimators import ExpDNNClassifier as ExpDNNClassifier
    from .estimators.expdnn.estimators import ExpDNNRegressor as ExpDNNRegressor
    from .estimators.expdnn.network import ExplainableLayer as ExplainableLayer
    from .limits import TooLargeError as TooLargeError
    from .logic.answers import NoReasonError as NoReasonError
    from .logic.diagrams.circuit import Circuit as Circuit
    from .logic.neurons.neuron import Neuron as Neuron
    from .logic.reason import Reason as Reason
    from .storage.model_files import load as load
    from .storage.model_files import save as save
    from .widgets.budget_heatmap.budget_heatmap import BudgetHeatmap as BudgetHeatmap
    from .widgets.circuit_view.circuit_view import CircuitView as CircuitView
    from .widgets.dashboard.dashboard import Dashboard as Dashboard
    from .widgets.dashboard.dashboard import explain as explain
    from .widgets.reason_view.reason_view import ReasonView as ReasonView
    from .widgets.view import set_static as set_static
    from .widgets.weight_bars.live import watch as watch
    from .widgets.weight_bars.weight_bars import WeightBars as WeightBars

# Names load on first use, so that a neuron never waits for torch.
_HOMES = {
    "datasets": "data.datasets",
    "Domain": "data.domain",
    "Circuit": "logic.diagrams.circuit",
    "TooLargeError": "limits",
    "Neuron": "logic.neurons.neuron",
    "Reason": "logic.reason",
    "BudgetedNeuron": "estimators.budgeted.classifier",
    "Encoder": "encoding.encoder",
    "ExpDNNClassifier": "estimators.expdnn.estimators",
    "ExpDNNRegressor": "estimators.expdnn.estimators",
    "ExplainableLayer": "estimators.expdnn.network",
    "BudgetedNeuronCV": "estimators.budgeted.cross_validation",
    "budget_path": "estimators.budgeted.path",
    "save": "storage.model_files",
    "load": "storage.model_files",
    "Explainer": "analysis.explainer",
    "NoReasonError": "logic.answers",
    "audit": "analysis.auditing",
    "compare": "analysis.comparison",
    "rule": "analysis.circuits",
    "round_weights": "analysis.rounding",
    "compile": "analysis.circuits",
    "BudgetHeatmap": "widgets.budget_heatmap.budget_heatmap",
    "CircuitView": "widgets.circuit_view.circuit_view",
    "ReasonView": "widgets.reason_view.reason_view",
    "Dashboard": "widgets.dashboard.dashboard",
    "explain": "widgets.dashboard.dashboard",
    "set_static": "widgets.view",
    "testing": "testing",
    "watch": "widgets.weight_bars.live",
    "WeightBars": "widgets.weight_bars.weight_bars",
}
__all__ = list(_HOMES)
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'expwidgets' has no attribute {name!r}")
    from .progress import working

    with working("Importing", show="ipykernel" in sys.modules):
        home = import_module(f".{_HOMES[name]}", __name__)
    globals()[name] = home if name in ("datasets", "testing") else getattr(home, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    import_module(".extension", __name__).load(shell)


def unload_ipython_extension(shell: Any) -> None:
    import_module(".extension", __name__).unload(shell)
