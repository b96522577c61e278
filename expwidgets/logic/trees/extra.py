"""The libraries of the `trees` extra."""

from importlib import import_module
from types import ModuleType


def library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise ImportError(
            f'tree models need {name}. In the checkout, run: pip install ".[trees]"'
        ) from error
