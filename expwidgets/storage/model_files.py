"""Models as versioned JSON. Loading builds only the kinds listed here, and runs no stored code."""

import dataclasses
import datetime
import hashlib
import json
import math
from collections.abc import Mapping
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..files import FilePath, write_whole
from ..progress import working

VERSION = 1

_MODELS = {
    "BudgetedNeuron": "estimators.budgeted.classifier",
    "BudgetedNeuronCV": "estimators.budgeted.cross_validation",
    "Circuit": "logic.diagrams.circuit",
    "Encoder": "encoding.encoder",
    "ExpDNNClassifier": "estimators.expdnn.estimators",
    "ExpDNNRegressor": "estimators.expdnn.estimators",
    "Neuron": "logic.neurons.neuron",
}
_KINDS = {
    **_MODELS,
    **dict.fromkeys(["Binary", "Binned", "Categorical", "Group", "Ignored"], "data.features"),
    "Evidence": "estimators.expdnn.fitting",
    "ExpDNN": "estimators.expdnn.network",
    "Scaling": "estimators.expdnn.frozen",
    "Counts": "estimators.budgeted.counts",
    "Diagram": "logic.diagrams.diagram",
    "Domain": "data.domain",
    "Settings": "estimators.budgeted.solution",
}
# These parameters may be objects that only matter to `fit`. Such an object is stored as None.
_FIT_ONLY = ("cv", "random_state")


def _class(kind: str) -> Any:
    return getattr(import_module(f"expwidgets.{_KINDS[kind]}"), kind)


def _kind(value: Any) -> str | None:
    kind = type(value).__name__
    return kind if kind in _KINDS and type(value) is _class(kind) else None


def _fields(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _encode(value) for name, value in values.items()}


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = (value.astype("M8[us]") if isinstance(value, np.datetime64) else value).item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, tuple | range | set | frozenset):
        return {"tuple": _encode(list(value))}
    if isinstance(value, Mapping):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    if isinstance(value, datetime.date):
        return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    if (kind := _kind(value)) and hasattr(value, "get_params"):
        parameters = value.get_params(deep=False)
        if "device" in parameters:
            parameters["device"] = str(parameters["device"])
        for name in parameters.keys() & _FIT_ONLY:
            parameters[name] = (
                parameters[name] if isinstance(parameters[name], int | np.integer) else None
            )
        return {"kind": kind, "parameters": _fields(parameters), "fitted": _fields(value._state())}
    if kind and hasattr(value, "_arguments"):
        return {"kind": kind, "fields": _fields(value._arguments())}
    if kind:
        names = [field.name for field in dataclasses.fields(value)]
        return {"kind": kind, "fields": _fields({name: getattr(value, name) for name in names})}
    if hasattr(value, "to_dict") and getattr(value, "ndim", 0) == 1:
        return _encode(value.to_dict())
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        cells = (array.astype(np.int64) if array.dtype.kind in "mM" else array).ravel().tolist()
        cells = cells if array.dtype.kind in "biu" else _encode(cells)
        return {"array": cells, "dtype": array.dtype.str, "shape": array.shape}
    raise TypeError(
        f"cannot save {value!r}: a {type(value).__name__} has no JSON form. Use text, numbers or "
        "dates for labels, names and parameters."
    )


def _decode(stored: Any) -> Any:
    match stored:
        case list():
            return [_decode(item) for item in stored]
        case {"float": text}:
            return float(text)
        case {"fraction": [int(above), int(below)]} if below:
            return Fraction(above, below)
        case {"tuple": items}:
            return tuple(_decode(items))
        case {"dict": pairs}:
            return dict(_decode(pairs))
        case {"datetime": text}:
            return datetime.datetime.fromisoformat(text)
        case {"date": text}:
            return datetime.date.fromisoformat(text)
        case {"array": cells, "dtype": dtype, "shape": shape}:
            plain = np.dtype(dtype).kind in "biu"
            return np.fromiter(cells if plain else _decode(cells), dtype).reshape(shape)
        case {"kind": kind, "fields": fields}:
            build = getattr(_class(kind), "_from_arguments", _class(kind))
            return build(**{name: _decode(value) for name, value in fields.items()})
        case {"kind": kind, "parameters": parameters, "fitted": fitted}:
            model = _class(kind)(**{name: _decode(value) for name, value in parameters.items()})
            vars(model).update({name: _decode(fitted[name]) for name in model._saved})
            model._restore()
            return model
        case dict():
            raise ValueError(f"unknown entry with the keys {list(stored)}")
    return stored


def _checksum(model: Any) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()


@working("Saving")
def save(model: Any, path: FilePath) -> None:
    """Write a fitted model, a Neuron or a Circuit. If that fails, an earlier file stays whole."""
    if _kind(model) not in _MODELS:
        raise TypeError(f"cannot save a {type(model).__name__}. Expected: {', '.join(_MODELS)}.")
    stored = _encode(model)
    document = {"format": "expwidgets", "version": VERSION, "sha256": _checksum(stored)}
    text = json.dumps(document | {"model": stored}, allow_nan=False) + "\n"
    write_whole({path: text.encode()})


@working("Loading")
def load(path: FilePath) -> Any:
    """Read what `save` wrote."""
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is no saved model: it is not JSON.") from error
    match document:
        case {"format": "expwidgets", "version": int(version)} if version > VERSION:
            raise ValueError(
                f"{path} has format version {version}, which is newer than this release reads "
                f"({VERSION}). Upgrade expwidgets."
            )
        case {
            "format": "expwidgets",
            "version": 1,
            "sha256": checksum,
            "model": {"kind": _} as model,
        }:
            if checksum != _checksum(model):
                raise ValueError(f"{path} is damaged: it has changed since it was saved.")
            try:
                return _decode(model)
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
                raise ValueError(f"{path} is damaged: {error!r}.") from error
    raise ValueError(f"{path} is damaged, or was not written by ew.save.")
