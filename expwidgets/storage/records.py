"""A model as a record of the current version, and back. docs/file-format.md is the schema."""

from importlib import import_module
from typing import Any, NamedTuple

from .layouts import Kind
from .values import Record

VERSION = 2


class _Home(NamedTuple):
    class_name: str
    module: str
    """The module here whose `KINDS` has the kind. It loads on need, as torch is slow to import."""


HOMES = {
    "card": _Home("BudgetedNeuron", "cards"),
    "cross_validated_card": _Home("BudgetedNeuronCV", "cards"),
    "network_classifier": _Home("ExpDNNClassifier", "networks"),
    "network_regressor": _Home("ExpDNNRegressor", "networks"),
    "encoder": _Home("Encoder", "estimators"),
    "neuron": _Home("Neuron", "neurons"),
    "circuit": _Home("Circuit", "circuits"),
    "domain": _Home("Domain", "domains"),
}
_NAMES_BY_CLASS = {home.class_name: name for name, home in HOMES.items()}


def kind_named(name: str) -> Kind:
    return import_module(f".{HOMES[name].module}", __package__).KINDS[name]


def kind_name(model: object) -> str | None:
    """The kind of the model's class, or of its nearest base that has one."""
    for base in type(model).__mro__:
        name = _NAMES_BY_CLASS.get(base.__name__)
        if name is not None and kind_named(name).model_class is base:
            return name
    return None


def write_record(model: object, name: str) -> Record:
    return {"kind": name, **kind_named(name).write(model)}


def read_record(record: Record) -> Any:
    """Build the model. Only the kinds in `HOMES` can be built, so no stored code runs."""
    return kind_named(record["kind"]).read(record)


def refuse_newer(version: int, source: object) -> None:
    if version > VERSION:
        raise ValueError(
            f"{source} has format version {version}, which is newer than this release reads "
            f"({VERSION}). Upgrade expwidgets."
        )
