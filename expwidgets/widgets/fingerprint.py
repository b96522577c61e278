"""The digests in a view's text, which make a notebook fail when its model changes."""

import dataclasses
import hashlib
import itertools
import json
import math

import numpy as np

from ..data.arrays import Array, Codes
from ..data.domain import Domain
from ..data.wording import plain
from ..logic.diagrams.diagram import Diagram
from ..logic.engine import Engine

# A model with up to this many inputs is identified by its decision on each of them.
_MOST_INPUTS_TRIED = 4096


def _as_bytes(part: Array | str) -> bytes:
    if isinstance(part, str):
        return part.encode()
    if part.dtype == object:
        return repr(part.tolist()).encode()
    if part.dtype.kind != "f":
        return part.astype("<i8").tobytes()
    # Processors differ in the bits that they give a NaN.
    return np.where(np.isnan(part), np.nan, part).astype("<f8").tobytes()


def digest(*parts: Array | str) -> str:
    """A short fingerprint of arrays and text. Equal parts give the same one on every machine."""
    hashes = b"".join(hashlib.sha256(_as_bytes(part)).digest() for part in parts)
    return hashlib.sha256(hashes).hexdigest()[:8]


def _as_json(value: object) -> object:
    if not dataclasses.is_dataclass(value):
        return repr(plain(value))
    # Fields at their default are left out, so that a release can add one and keep the digests.
    fields = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {field.name: content for field, content in fields if content != field.default}


def domain_digest(domain: Domain) -> str:
    """It covers how cells are read: names, thresholds, categories, ranges and grey levels."""
    return digest(json.dumps(domain, default=_as_json, sort_keys=True))


def diagram_digest(diagram: Diagram) -> str:
    return digest(np.array(diagram.features, np.intp), *diagram.levels, diagram.leaves)


def _every_input(engine: Engine) -> Codes | None:
    """Every combination of the values that the model reads, if there are few."""
    domain = engine.domain
    sizes = [domain.sizes[feature] for feature in engine.support]
    count = math.prod(sizes)
    if domain.has_numbers or count > _MOST_INPUTS_TRIED:
        return None
    codes = np.zeros((count, len(domain.features)), domain.code_dtype)
    codes[:, engine.support] = list(itertools.product(*map(range, sizes)))
    return codes


def _decisions(engine: Engine, rows: Codes | None, step: float | None) -> list[Array | str]:
    if engine.neuron is not None and engine.neuron.is_whole:
        return [engine.neuron.weights, np.array(engine.neuron.threshold)]
    if engine.trains_reproducibly and engine.fingerprint:
        return list(engine.fingerprint)
    inputs = _every_input(engine)
    if inputs is None and engine.neuron is not None:
        # These are the exact weights and thresholds, which floats might round.
        contests = map(engine.neuron.contest, range(len(engine.classes)))
        return [engine.support, *(array for contest in contests for array in contest)]
    if inputs is None and engine.compiles_quickly:
        return [diagram_digest(engine.diagram(index)) for index in range(len(engine.classes))]
    inputs = rows if inputs is None else inputs
    if inputs is None:
        return []
    if not engine.predicts_numbers:
        return [engine.support, engine.decide(inputs)]
    # The last digits of a prediction differ between processors.
    return [engine.support, np.floor(engine.predictions(inputs) / step)] if step else []


def model_digest(engine: Engine, rows: Codes | None = None, step: float | None = None) -> str:
    """A digest that changes when the model's decisions do.

    That holds on every input for a neuron, a circuit, a tree ensemble, and any
    model with few inputs. A larger network's parameters differ between processors, so it is known
    only by its decisions on `rows`, and a regressor by its predictions in steps of `step`.
    """
    decisions = _decisions(engine, rows, step)
    return digest(domain_digest(engine.domain), repr(engine.labels), *decisions)


class ModelDigests:
    """The digests of the models that a view has shown on its rows, each worked out once."""

    def __init__(self, rows: Codes, step: float | None) -> None:
        self._rows = rows
        self._step = step
        self._known: dict[Engine, str] = {}

    def of(self, engine: Engine) -> str:
        if engine not in self._known:
            self._known[engine] = model_digest(engine, self._rows, self._step)
        return self._known[engine]
