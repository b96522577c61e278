"""The migration from format version 1 to version 2. It turns JSON into JSON, and builds no model.

Version 1 named Python classes and attributes. Those names live on only here.
"""

import hashlib
import json
from fractions import Fraction

import numpy as np

from ..data.arrays import Floats
from .values import SAFE_INTEGERS, Entry, Record, label_type, write_exact, write_value

_DEFAULT_THRESHOLDS = 9


def checksum(model: Entry) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()


def migrate(model: Record) -> Record:
    """The version-2 record of a version-1 model."""
    match model["kind"]:
        case "Neuron":
            return {"kind": "neuron", **_neuron(model["fields"])}
        case "Circuit":
            return {"kind": "circuit", **_circuit(model["fields"])}
        case "Encoder":
            return {"kind": "encoder", **_encoder(model)}
        case "BudgetedNeuron":
            kind = "card"
            fitted = _card(model["fitted"])
        case "BudgetedNeuronCV":
            kind = "cross_validated_card"
            fitted = _card(model["fitted"]) | _search(model["fitted"])
        case "ExpDNNClassifier":
            kind = "network_classifier"
            fitted = _network(model["fitted"]) | {"classes": _labels(model["fitted"]["classes_"])}
        case "ExpDNNRegressor":
            kind = "network_regressor"
            fitted = _network(model["fitted"]) | _targets(model["fitted"])
        case unknown:
            raise ValueError(f"{unknown!r} is not a kind of model")
    return {"kind": kind, "parameters": _parameters(model), "fitted": fitted}


def _items(entry: Entry) -> list[Entry]:
    """The items of a tuple or a list."""
    return entry["tuple"] if isinstance(entry, dict) else entry


def _real(entry: Entry) -> str:
    return entry["float"] if isinstance(entry, dict) else repr(float(entry))


def _exact(entry: Entry) -> int | str:
    if isinstance(entry, dict):
        return write_exact(Fraction(*entry["fraction"]))
    return entry if abs(entry) < SAFE_INTEGERS else str(entry)


def _shaped(cells: list[Entry], array: Record) -> Entry:
    """An array's flat cells as nested lists."""
    return np.fromiter(cells, object).reshape(array["shape"]).tolist()


def _reals(array: Record) -> Floats:
    """A record may hold an array in place of its JSON, which spares printing each number."""
    cells = [float(cell["float"]) if type(cell) is dict else cell for cell in array["array"]]
    return np.array(cells, np.float64).reshape(array["shape"])


def _array_values(array: Record) -> list[Entry]:
    dtype = np.dtype(array["dtype"])
    if dtype.kind == "M":
        moments = np.array(array["array"], dtype).astype("M8[us]").tolist()
        return [write_value(moment) for moment in moments]
    return _value(array["array"])


def _value(entry: Entry) -> Entry:
    match entry:
        case str() | None:
            return entry
        case list():
            return [_value(item) for item in entry]
        case {"float": text}:
            return {"real": text}
        case {"fraction": [numerator, denominator]}:
            return write_value(Fraction(numerator, denominator))
        case {"tuple": items}:
            return {"tuple": _value(items)}
        case {"dict": pairs}:
            return {"map": _value(pairs)}
        case {"datetime": text}:
            return {"time": text}
        case {"array": _}:
            return _shaped(_array_values(entry), entry)
        case {"kind": "Domain"}:
            return {"domain": _domain(entry)}
        case {"date": _}:
            return entry
    return write_value(entry)


def _labels(array: Record) -> Record:
    dtype = np.dtype(array["dtype"])
    if dtype.kind == "M":
        values = np.array(array["array"], dtype).astype(str).tolist()
    else:
        values = _value(array["array"])
    return {"type": label_type(dtype), "values": values}


def _parameters(model: Record) -> Record:
    parameters = {name: _value(entry) for name, entry in model["parameters"].items()}
    if parameters.get("thresholds") == _DEFAULT_THRESHOLDS:
        parameters["thresholds"] = "auto"
    if "thresholds" in parameters:
        parameters["special"] = None
    return parameters


def _notes(notes: Record) -> list[Record]:
    return [{"about": _value(name), "note": note} for name, note in notes["dict"]]


def _feature(feature: Record) -> Record:
    fields = feature["fields"]
    name = _value(fields["name"])
    match feature["kind"]:
        case "Binary":
            return {"kind": "bit", "name": name, "pixel": fields["is_pixel"]}
        case "Binned":
            return {
                "kind": "ranges",
                "name": name,
                "thresholds": list(map(_real, _items(fields["thresholds"]))),
                "special": [],
                "missing": fields["missing"],
                "dates": fields["is_date"],
                # Version 1 read dates in any zone, or in none.
                "time_zone": "",
                "zoneless": False,
                "float32": fields["is_single"],
                "column_precision": True,
                "whole": False,
                "common_values": [],
            }
        case "Categorical":
            return {
                "kind": "labels",
                "name": name,
                "categories": _items(fields["categories"]),
                "other": fields["other"],
                "missing": fields["missing"],
                # In version 1 the pool took any new label.
                "open": True,
                "literal": True,
                "pooled_digests": [],
                "salt": "",
                "pooled_labels": _items(fields["lookalikes"]),
            }
        case "Group":
            return {
                "kind": "patterns",
                "name": name,
                "columns": _value(_items(fields["columns"])),
                "patterns": [list(map(int, _items(bits))) for bits in _items(fields["patterns"])],
            }
        case "Ignored":
            return {"kind": "unused", "name": name}
    raise ValueError(f"{feature['kind']!r} is not a kind of feature")


def _domain(domain: Record) -> Record:
    fields = domain["fields"]
    return {
        "columns": _value(_items(fields["columns"])),
        "by_name": fields["by_name"],
        "features": list(map(_feature, _items(fields["features"]))),
        "fallback": _items(fields["fallback"]),
        "image_shape": _items(fields["image_shape"]),
        "white": write_exact(fields["white"]),
        "on_from": _real(fields.get("on_from", 0.5)),
        "pixel_type": None,
        "premise": "",
    }


def _points(weights: Record, threshold: Entry, classes: Record) -> Record:
    rows = _shaped(list(map(_exact, weights["array"])), weights)
    has_several_scores = len(weights["shape"]) == 2
    thresholds = threshold["array"] if has_several_scores else [threshold]
    return {
        "classes": _labels(classes),
        "weights": rows if has_several_scores else [rows],
        "thresholds": list(map(_exact, thresholds)),
    }


def _neuron(fields: Record) -> Record:
    points = _points(fields["weights"], fields["threshold"], fields["classes"])
    return {"domain": _domain(fields["domain"]), **points}


def _circuit(fields: Record) -> Record:
    diagram = fields["diagram"]["fields"]
    levels = zip(_items(diagram["features"]), _items(diagram["levels"]), strict=True)
    domain = _domain(fields["domain"])
    neuron = None if fields["neuron"] is None else _neuron(fields["neuron"]["fields"])
    if neuron is not None and neuron["domain"] == domain:
        neuron["domain"] = None
    return {
        "domain": domain,
        "levels": [{"feature": feature, "children": level["array"]} for feature, level in levels],
        "leaves": diagram["leaves"]["array"],
        "neuron": neuron,
    }


def _with_numbers(domain: Record, fills: list[list[Entry]]) -> Record:
    """Version 1 held an uncut number as one with no thresholds, and did not record its range."""
    is_pixel = domain["image_shape"] is not None
    low, high = (0, domain["white"]) if is_pixel else (-np.inf, np.inf)
    for position, fill in fills:
        feature = domain["features"][position]
        if feature["kind"] != "ranges":
            continue
        shared = ("name", "missing", "dates", "time_zone", "zoneless", "common_values")
        domain["features"][position] = {
            "kind": "number",
            **{key: feature[key] for key in shared},
            "low": _real(low),
            "high": repr(float(high)),
            "pixel": is_pixel,
            "decimals": None,
        }
        if domain["fallback"] is not None:
            domain["fallback"][position] = _real(fill)
    return domain


def _encoder(model: Record) -> Record:
    fitted = model["fitted"]
    fills = fitted["_whole"]["dict"]
    return {
        "parameters": _parameters(model),
        "fitted": {
            "domain": _with_numbers(_domain(fitted["domain_"]), fills),
            "uncut": [feature for feature, _ in fills],
            "gap_fills": [_real(fill) for _, fill in fills],
            "notes": _notes(fitted["notes_"]),
        },
    }


def _counts(counts: Record | None) -> Record | None:
    if counts is None:
        return None
    return {
        "classes": _reals(counts["fields"]["rows"]),
        "variables": _reals(counts["fields"]["on"]),
        "constant_columns": [],
    }


def _card(fitted: Record) -> Record:
    settings = fitted["_settings"]["fields"]
    return {
        "domain": _domain(fitted["domain_"]),
        **_points(fitted["weights_"], fitted["threshold_"], fitted["classes_"]),
        "scale": _real(fitted["scale_"]),
        "intercept": _real(fitted["intercept_"]),
        "notes": _notes(fitted["notes_"]),
        "limits": {
            "method": settings["method"],
            "grade": _real(settings["grade"]),
            "budget": settings["budget"],
            "max_features": settings["max_features"],
            "allowed_signs": np.array(settings["signs"]["array"], bool).reshape(2, -1),
            "class_factors": _reals(settings["class_factors"]),
        },
        "counts": _counts(fitted["_counts"]),
    }


def _search(fitted: Record) -> Record:
    return {
        "budget": fitted["budget_"],
        "budgets": fitted["budgets_"]["array"],
        "fold_scores": _reals(fitted["cv_scores_"]),
    }


def _scaling(scaling: Record) -> Record:
    return {name: _reals(scaling["fields"][name]) for name in ("fences", "center", "spread")}


def _module(fields: Record) -> Record:
    gate, *arrays = fields["parameters"]
    parts = zip(arrays[::2], arrays[1::2], _items(fields["activations"]), strict=True)
    layers = [
        {
            "weights": _reals(weights),
            "biases": _reals(biases)[:, 0],
            "activation": activation,
        }
        for weights, biases, activation in parts
    ]
    return {
        "precision": np.dtype(gate["dtype"]).name,
        "input_weights": _reals(gate)[0],
        "layers": layers,
    }


def _network(fitted: Record) -> Record:
    evidence = fitted["evidence_"]["fields"]
    losses = {name: _real(evidence[name]) for name in ("loss", "constant_loss")}
    return {
        "encoder": _encoder(fitted["encoder_"]),
        "scaling": _scaling(fitted["scaling_"]),
        "network": _module(fitted["module_"]["fields"]),
        "importances": _reals(fitted["feature_importances_"]),
        "importance_spread": _reals(fitted["importance_spread_"]),
        "evidence": evidence | losses,
        "loss_curve": _reals(fitted["loss_curve_"]),
        "interrupted": fitted["stopped_early_"],
    }


def _targets(fitted: Record) -> Record:
    return {
        "target_scaling": _scaling(fitted["target_scaling_"]),
        "target_shape": _items(fitted["_target_shape"]),
    }
