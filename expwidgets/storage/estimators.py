"""What the records of all estimators share, and the record of an encoder."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

from ..data.domain import Domain
from ..encoding.encoder import Encoder
from ..encoding.estimator import Estimator
from .domains import DOMAIN
from .layouts import REALS, Kind, require
from .values import Entry, Record, kept, read_value, write_value

Attributes = dict[str, Any]
"""An estimator's fitted attributes, by name."""


def _write_parameter(name: str, value: object) -> Entry:
    if type(value) is Domain:
        return {"domain": DOMAIN.write(value)}
    if name in ("cv", "random_state") and not isinstance(value, Integral | None):
        # A splitter or a generator matters only to `fit`.
        return kept(value, in_file=None)
    if name == "device" and not isinstance(value, str):
        return kept(value, in_file=str(value))
    return write_value(value)


def _read_parameter(entry: Entry) -> object:
    if isinstance(entry, dict) and "domain" in entry:
        return DOMAIN.read(entry["domain"])
    return read_value(entry)


def estimator_kind(
    estimator_class: type[Estimator],
    write_fitted: Callable[[Any], Record],
    read_fitted: Callable[[Record], Attributes],
    fitted_attributes: Iterable[str],
) -> Kind:
    """The kind whose record has `parameters`, and `fitted`, which is None before a fit."""
    names = estimator_class._get_param_names()

    def write(estimator: Estimator) -> Record:
        # A subclass need not have all of the parameters.
        held = vars(estimator)
        parameters = {name: _write_parameter(name, held[name]) for name in names if name in held}
        fitted = write_fitted(estimator) if "schema_" in held else None
        return {"parameters": parameters, "fitted": fitted}

    def read(record: Record) -> Estimator:
        parameters = {name: _read_parameter(entry) for name, entry in record["parameters"].items()}
        estimator = estimator_class(**parameters)
        if record["fitted"] is not None:
            estimator.__dict__.update(read_fitted(record["fitted"]))
        return estimator

    return Kind(estimator_class, write, read, frozenset({*names, "schema_", *fitted_attributes}))


def write_notes(notes: dict[Any, str]) -> list[Record]:
    return [{"about": write_value(name), "note": note} for name, note in notes.items()]


def read_notes(entries: list[Record]) -> dict[Any, str]:
    return {read_value(entry["about"]): entry["note"] for entry in entries}


def _write_encoder(encoder: Encoder) -> Record:
    return {
        "domain": DOMAIN.write(encoder.domain_),
        "uncut": [int(feature) for feature in encoder._whole],
        "gap_fills": REALS.write(list(encoder._whole.values())),
        "notes": write_notes(encoder.notes_),
    }


def _read_encoder(record: Record) -> Attributes:
    domain = DOMAIN.read(record["domain"])
    fills = dict(zip(record["uncut"], REALS.read(record["gap_fills"]).tolist(), strict=True))
    require(fills.keys() <= set(range(len(domain.features))), "an uncut feature does not exist")
    return {
        "domain_": domain,
        "schema_": domain.schema,
        "notes_": read_notes(record["notes"]),
        "_whole": fills,
    }


ENCODER = estimator_kind(Encoder, _write_encoder, _read_encoder, ["domain_", "notes_", "_whole"])
KINDS = {"encoder": ENCODER}
