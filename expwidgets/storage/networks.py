"""The records of the ExpDNN estimators. This is the one module here that imports torch."""

from functools import partial

import numpy as np
import torch

from ..estimators.expdnn.estimators import ExpDNNClassifier, ExpDNNRegressor
from ..estimators.expdnn.evidence import Evidence
from ..estimators.expdnn.network import ACTIVATIONS, ExpDNN
from ..estimators.expdnn.scaling import Scaling
from .estimators import ENCODER, Attributes, estimator_kind
from .layouts import (
    FLAG,
    LABELS,
    REAL,
    REALS,
    WHOLE,
    Fields,
    Form,
    Kind,
    Layout,
    optional,
    read_fields,
    require,
    tuple_of,
    write_fields,
)
from .values import Record, read_reals

SCALING = Layout(
    Scaling,
    {"fences": ("fences", REALS), "center": ("center", REALS), "spread": ("spread", REALS)},
)
EVIDENCE = Layout(
    Evidence,
    {
        "loss": ("loss", REAL),
        "constant_loss": ("constant_loss", REAL),
        "rows": ("rows", WHOLE),
        "held_out": ("held_out", FLAG),
        "learned": ("learned", optional(FLAG)),
    },
)


def _write_module(module: ExpDNN) -> Record:
    gate, *arrays = [tensor.detach().cpu().numpy() for tensor in module.tensors]
    parts = zip(arrays[::2], arrays[1::2], module.activations, strict=True)
    layers = [
        {"weights": weights, "biases": biases[:, 0], "activation": activation}
        for weights, biases, activation in parts
    ]
    return {
        "precision": gate.dtype.name,
        "input_weights": gate[0],
        "layers": layers,
    }


def _read_module(record: Record) -> ExpDNN:
    arrays = [read_reals(record["input_weights"])[None]]
    width = arrays[0].size
    for layer in record["layers"]:
        weights = read_reals(layer["weights"])
        biases = read_reals(layer["biases"])
        require(weights.shape == (len(biases), width), "a layer does not fit the one before it")
        require(layer["activation"] in ACTIVATIONS, "an activation is unknown")
        arrays += [weights, biases[:, None]]
        width = len(biases)
    precision = np.dtype(record["precision"])
    require(precision.kind == "f", "the precision is not a type of float")
    tensors = [torch.from_numpy(array.astype(precision)) for array in arrays]
    return ExpDNN(tensors, [layer["activation"] for layer in record["layers"]])


_SHARED: Fields = {
    "encoder": ("encoder_", Form(ENCODER.write, ENCODER.read)),
    "scaling": ("scaling_", SCALING.form),
    "network": ("module_", Form(_write_module, _read_module)),
    "importances": ("feature_importances_", REALS),
    "importance_spread": ("importance_spread_", REALS),
    "evidence": ("evidence_", EVIDENCE.form),
    "loss_curve": ("loss_curve_", REALS),
    "interrupted": ("stopped_early_", FLAG),
}
_CLASSIFIER: Fields = {**_SHARED, "classes": ("classes_", LABELS)}
_REGRESSOR: Fields = {
    **_SHARED,
    "target_scaling": ("target_scaling_", SCALING.form),
    "target_shape": ("_target_shape", tuple_of(WHOLE)),
}


def _read_network(record: Record, fields: Fields) -> Attributes:
    attributes = read_fields(record, fields)
    return attributes | {"schema_": attributes["encoder_"].schema_}


def _network_kind(estimator_class: type, fields: Fields) -> Kind:
    return estimator_kind(
        estimator_class,
        partial(write_fields, fields=fields),
        partial(_read_network, fields=fields),
        [name for name, _ in fields.values()],
    )


KINDS = {
    "network_classifier": _network_kind(ExpDNNClassifier, _CLASSIFIER),
    "network_regressor": _network_kind(ExpDNNRegressor, _REGRESSOR),
}
