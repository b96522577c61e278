"""Train small models, prove why they decide as they do, and show it live in Jupyter."""

import sys
from importlib import import_module
from typing import Any

import lazy_loader

from .stored import Stored as _Stored

__version__ = "0.2.0"

# The names in __init__.pyi load on first use, so that a neuron never waits for torch.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'expwidgets' has no attribute {name!r}")
    from .progress import working

    with working("Importing", show="ipykernel" in sys.modules):
        globals()[name] = _load(name)
    return globals()[name]


def _reduce_model(model: _Stored) -> tuple[Any, ...]:
    return import_module(".storage.pickles", __name__).reduce_model(model)


# Storage lies above the classes that it pickles, so they cannot import it themselves.
_Stored._reducer = _reduce_model


def load_ipython_extension(shell: Any) -> None:
    import_module(".extension", __name__).load(shell)


def unload_ipython_extension(shell: Any) -> None:
    import_module(".extension", __name__).unload(shell)
