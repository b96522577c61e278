"""Reading scikit-learn's MLPClassifier and MLPRegressor."""

import sys

import numpy as np

from ..data.arrays import ModelLike
from ..logic.engine import Engine
from ..logic.networks.network import Layer
from .inputs import Cutoff, Inputs
from .network_inputs import network_engine

_ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid", "relu": "relu", "tanh": "tanh"}


def reads(model: ModelLike) -> bool:
    library = sys.modules.get("sklearn.neural_network")
    return library is not None and isinstance(model, library.MLPClassifier | library.MLPRegressor)


def read(model: ModelLike, inputs: Inputs, cutoff: Cutoff | None) -> Engine:
    name = type(model).__name__
    classes = getattr(model, "classes_", None)
    if classes is None and model.out_activation_ != "identity":
        raise TypeError(f"this {name} has loss={model.loss!r}. Only 'squared_error' is supported.")
    if classes is not None and len(classes) < 2:
        raise ValueError(f"this {name} knows one class, so it decides nothing.")
    activations = [_ACTIVATIONS[model.activation]] * (len(model.coefs_) - 1) + ["linear"]
    layers = list(map(Layer, model.coefs_, model.intercepts_, activations))
    return network_engine(layers, model.coefs_[0].dtype == np.float32, inputs, classes, cutoff)
