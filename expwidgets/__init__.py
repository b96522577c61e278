"""Train small models, prove why they decide as they do, and show it live in Jupyter."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import testing as testing
    from .data import datasets as datasets
    from .data.domain import Domain as Domain
    from .limits import TooLargeError as TooLargeError
    from .logic.answers import NoReasonError as NoReasonError
    from .logic.circuit import Circuit as Circuit
    from .logic.neuron import Neuron as Neuron
    from .logic.reason import Reason as Reason
    from .models.auditing import audit as audit
    from .models.budgeted import BudgetedNeuron as BudgetedNeuron
    from .models.encoder import Encoder as Encoder
    from .models.expdnn.estimators import ExpDNNClassifier as ExpDNNClassifier
    from .models.expdnn.estimators import ExpDNNRegressor as ExpDNNRegressor
    from .models.expdnn.network import ExplainableLayer as ExplainableLayer
    from .models.explainer import Explainer as Explainer
    from .models.path import BudgetedNeuronCV as BudgetedNeuronCV
    from .models.path import budget_path as budget_path
    from .models.queries import compare as compare
    from .models.queries import compile as compile
    from .models.queries import round_weights as round_weights
    from .models.queries import rule as rule
    from .saving import load as load
    from .saving import save as save
    from .widgets.budget_heatmap import BudgetHeatmap as BudgetHeatmap
    from .widgets.circuit_view import CircuitView as CircuitView
    from .widgets.dashboard import Dashboard as Dashboard
    from .widgets.dashboard import explain as explain
    from .widgets.live import watch as watch
    from .widgets.reason_view import ReasonView as ReasonView
    from .widgets.view import set_static as set_static
    from .widgets.weight_bars import WeightBars as WeightBars

# Names load on first use, so that a neuron never waits for torch.
_HOMES = {
    "datasets": "data.datasets",
    "Domain": "data.domain",
    "Circuit": "logic.circuit",
    "TooLargeError": "limits",
    "Neuron": "logic.neuron",
    "Reason": "logic.reason",
    "BudgetedNeuron": "models.budgeted",
    "Encoder": "models.encoder",
    "ExpDNNClassifier": "models.expdnn.estimators",
    "ExpDNNRegressor": "models.expdnn.estimators",
    "ExplainableLayer": "models.expdnn.network",
    "BudgetedNeuronCV": "models.path",
    "budget_path": "models.path",
    "save": "saving",
    "load": "saving",
    "Explainer": "models.explainer",
    "NoReasonError": "logic.answers",
    "audit": "models.auditing",
    "compare": "models.queries",
    "rule": "models.queries",
    "round_weights": "models.queries",
    "compile": "models.queries",
    "BudgetHeatmap": "widgets.budget_heatmap",
    "CircuitView": "widgets.circuit_view",
    "ReasonView": "widgets.reason_view",
    "Dashboard": "widgets.dashboard",
    "explain": "widgets.dashboard",
    "set_static": "widgets.view",
    "testing": "testing",
    "watch": "widgets.live",
    "WeightBars": "widgets.weight_bars",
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
