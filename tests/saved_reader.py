"""Predicts from a saved file by the rules of docs/file-format.md, with only the standard library.

A row is a dict of Python values, with None for a gap.
"""

import hashlib
import json
import math
import struct
from datetime import UTC
from fractions import Fraction

ACTIVATIONS = {
    "linear": lambda x: x,
    "relu": lambda x: max(x, 0.0),
    "tanh": math.tanh,
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
}


def canonical(entry):
    if isinstance(entry, dict):
        pairs = [f'"{key}":{canonical(entry[key])}' for key in sorted(entry)]
        return "{" + ",".join(pairs) + "}"
    if isinstance(entry, list):
        return "[" + ",".join(map(canonical, entry)) + "]"
    assert not isinstance(entry, float)
    assert not isinstance(entry, int) or abs(entry) < 2**53
    return json.dumps(entry, ensure_ascii=False)


def read(path):
    document = json.loads(path.read_text(encoding="utf-8"))
    assert document["version"] == 2
    assert hashlib.sha256(canonical(document["model"]).encode()).hexdigest() == document["sha256"]
    return document["model"]


def reals(entries):
    return [float(entry) for entry in entries]


def float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def number_of(feature, cell):
    if not feature.get("dates"):
        return cell
    return (cell if cell.tzinfo else cell.replace(tzinfo=UTC)).timestamp()


def reaches(feature, number, threshold):
    if feature["float32"]:
        return float32(number) >= float32(threshold)
    is_its_float32 = number == float32(threshold) and not float(number).is_integer()
    return number >= threshold or is_its_float32


def key_of(label):
    """The key of a word or a numeral."""
    word = label.casefold().rstrip(".")
    is_numeral = word.replace(".", "", 1).isdigit()
    return repr(float(word)).removesuffix(".0") if is_numeral else word


def label_value(feature, label):
    categories = feature["categories"]
    if label in categories:
        return categories.index(label)
    key = key_of(label)
    digest = hashlib.sha256((feature["salt"] + key).encode()).hexdigest()[:16]
    is_pooled = label in feature["pooled_labels"] or digest in feature["pooled_digests"]
    alike = [value for value, name in enumerate(categories) if key_of(name) == key]
    if len(alike) == 1 and not is_pooled:
        return alike[0]
    return len(categories) if feature["other"] and (feature["open"] or is_pooled) else None


def truth_table(feature):
    """The variables of each value."""
    match feature["kind"]:
        case "bit":
            return [[0], [1]]
        case "unused":
            return [[]]
        case "number":
            return [[0], [1]] if feature["missing"] else [[]]
        case "patterns":
            return feature["patterns"]
        case "labels":
            count = len(feature["categories"]) + feature["other"] + feature["missing"]
            return [[int(i == value) for i in range(count)] for value in range(count)]
    count = len(feature["thresholds"])
    table = [[int(i < value) for i in range(count)] for value in range(count + 1)]
    if feature["missing"]:
        return [[*passed, 0] for passed in table] + [[0] * count + [1]]
    return table


def value_of(domain, feature, row):
    kind = feature["kind"]
    if kind == "unused":
        return 0
    if kind == "patterns":
        cells = [row[column] for column in feature["columns"]]
        return feature["patterns"].index(cells) if cells in feature["patterns"] else None
    cell = row[feature["name"]]
    if kind == "number":
        # `encode` reads the number itself. Only a gap has a variable.
        return int(cell is None and feature["missing"])
    if cell is None:
        return len(truth_table(feature)) - 1 if feature.get("missing") else None
    if kind == "labels":
        return label_value(feature, cell)
    if kind == "ranges":
        number = number_of(feature, cell)
        return sum(reaches(feature, number, cut) for cut in reals(feature["thresholds"]))
    if domain["image_shape"]:
        return int(cell >= float(domain["on_from"]) * int(domain["white"]))
    return int(cell) if cell in (0, 1) else None


def values(domain, row):
    found = [value_of(domain, feature, row) for feature in domain["features"]]
    return [domain["fallback"][i] if value is None else value for i, value in enumerate(found)]


def variables_by_feature(domain, row):
    pairs = zip(domain["features"], values(domain, row), strict=True)
    return [truth_table(feature)[value] for feature, value in pairs]


def encode(encoder, row):
    domain = encoder["domain"]
    parts = variables_by_feature(domain, row)
    for position, fill in zip(encoder["uncut"], reals(encoder["gap_fills"]), strict=True):
        feature = domain["features"][position]
        cell = row[feature["name"]]
        number = fill if cell is None else number_of(feature, cell)
        if domain["image_shape"]:
            number /= int(domain["white"])
        parts[position] = [number, int(cell is None)] if feature.get("missing") else [number]
    return [number for part in parts for number in part]


def dot(weights, inputs):
    return sum(weight * x for weight, x in zip(weights, inputs, strict=True))


def softmax(scores):
    odds = [math.exp(score - max(scores)) for score in scores]
    return [each / sum(odds) for each in odds]


def class_of(model, position):
    label = model["classes"]["values"][position]
    return float(label["real"]) if isinstance(label, dict) else label


def neuron_answers(neuron, row):
    variables = [bit for part in variables_by_feature(neuron["domain"], row) for bit in part]
    scores = [dot(map(Fraction, weights), variables) for weights in neuron["weights"]]
    margins = [s - Fraction(t) for s, t in zip(scores, neuron["thresholds"], strict=True)]
    winner = int(margins[0] >= 0) if len(scores) == 1 else margins.index(max(margins))
    answers = {"predict": class_of(neuron, winner)}
    if "scale" in neuron:
        scale = float(neuron["scale"])
        logits = [scale * margin for margin in margins]
        if len(scores) == 1:
            logits = [0, scale * scores[0] + float(neuron["intercept"])]
        answers["predict_proba"] = softmax(logits)
    return answers


def circuit_answers(circuit, row):
    domain = circuit["domain"]
    found = values(domain, row)
    node = 0
    for level in circuit["levels"]:
        count = len(truth_table(domain["features"][level["feature"]]))
        node = level["children"][node * count + found[level["feature"]]]
    return {"predict": bool(circuit["leaves"][node])}


def network_outputs(model, row):
    scaling = model["scaling"]
    inputs = encode(model["encoder"]["fitted"], row)
    lists = [*scaling["fences"], scaling["center"], scaling["spread"]]
    columns = zip(inputs, *map(reals, [*lists, model["network"]["input_weights"]]), strict=True)
    units = [
        (min(max(x, low), high) - center) / spread * weight
        for x, low, high, center, spread, weight in columns
    ]
    for layer in model["network"]["layers"]:
        activation = ACTIVATIONS[layer["activation"]]
        pairs = zip(layer["weights"], reals(layer["biases"]), strict=True)
        units = [activation(dot(reals(weights), units) + bias) for weights, bias in pairs]
    return units


def network_answers(model, row):
    outputs = network_outputs(model, row)
    if "classes" not in model:
        scaling = model["target_scaling"]
        parts = zip(outputs, reals(scaling["spread"]), reals(scaling["center"]), strict=True)
        return {"predict": [output * spread + center for output, spread, center in parts]}
    scores = [0.0, *outputs] if len(outputs) == 1 else outputs
    return {"predict": class_of(model, scores.index(max(scores))), "predict_proba": softmax(scores)}


def answers(model, row):
    """What `predict`, `predict_proba` or `transform` gives for the row."""
    match model["kind"]:
        case "neuron":
            return neuron_answers(model, row)
        case "card" | "cross_validated_card":
            return neuron_answers(model["fitted"], row)
        case "circuit":
            return circuit_answers(model, row)
        case "encoder":
            return {"transform": encode(model["fitted"], row)}
    return network_answers(model["fitted"], row)
