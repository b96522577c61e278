"""The kinds of model that `wrap` reads. A new kind is one module, listed here.

A reader's module has:

- `reads(model) -> bool`: whether a fitted model is of its kind.
- `read(model, inputs: Inputs, cutoff: Cutoff | None) -> Engine`: a snapshot over `inputs.domain`.
  A regressor gets no cutoff, and gives a RegressionEngine.
- `read_on_variables(model, domain) -> Engine | None`, optional: a quicker `read`, for a model that
  takes an Encoder's variables as they are.
- `categories(model) -> {column: labels}`, optional: the columns that the model itself reads as
  labels. Such an Input's table holds positions in its labels, and NaN for a gap or a new label.
- `first_steps(model) -> list`, optional: transformers that stand for what the model first does to
  its columns.
- `responses(model, rows) -> array`, optional: what a model with no `predict` over rows gives. That
  is a regressor's prediction, or each class's probability (rows, classes).
"""

import sys
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from ..data.arrays import ModelLike


@dataclass(frozen=True)
class Reader:
    """A kind of model. Its module is loaded only once one of its `libraries` is."""

    name: str
    libraries: tuple[str, ...]
    is_arithmetic: bool
    """Whether the model computes with its numbers, where a tree only compares them. Its proofs
    then need ranges, and an affine step before it may mix columns."""

    @property
    def module(self) -> ModuleType:
        return import_module(f".{self.name}", __package__)


READERS = (
    Reader("sklearn_linear", ("sklearn",), is_arithmetic=True),
    Reader("sklearn_networks", ("sklearn",), is_arithmetic=True),
    Reader("tree_models", ("sklearn", "xgboost", "lightgbm"), is_arithmetic=False),
    Reader("torch_networks", ("torch",), is_arithmetic=True),
)


def reader_of(model: ModelLike) -> Reader | None:
    """The reader of a final model, if there is one."""
    for reader in READERS:
        is_loaded = any(library in sys.modules for library in reader.libraries)
        if is_loaded and reader.module.reads(model):
            return reader
    return None
