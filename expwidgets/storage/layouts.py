"""Tables that say which key of a record holds which attribute, and in what form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .values import (
    Entry,
    Record,
    read_labels,
    read_reals,
    read_value,
    write_exact,
    write_labels,
    write_real,
    write_value,
)


class Form(NamedTuple):
    """How one attribute is written, and read back."""

    write: Callable[[Any], Entry]
    read: Callable[[Entry], Any]


def optional(form: Form) -> Form:
    return Form(
        lambda value: None if value is None else form.write(value),
        lambda entry: None if entry is None else form.read(entry),
    )


def tuple_of(form: Form) -> Form:
    return Form(
        lambda values: list(map(form.write, values)),
        lambda entries: tuple(map(form.read, entries)),
    )


FLAG = Form(bool, bool)
TEXT = Form(str, str)
WHOLE = Form(lambda number: write_exact(int(number)), int)
REAL = Form(write_real, float)
VALUE = Form(write_value, read_value)
LABELS = Form(write_labels, read_labels)
FLAGS = Form(np.asarray, lambda entry: np.array(entry, bool))
WHOLES = Form(np.asarray, lambda entry: np.array(entry, np.int64))
REALS = Form(lambda numbers: np.asarray(numbers, np.float64), read_reals)

Fields = Mapping[str, tuple[str, Form]]
"""For each key of a record, the attribute that it holds, and its form."""


def write_fields(source: object, fields: Fields) -> Record:
    return {key: form.write(getattr(source, name)) for key, (name, form) in fields.items()}


def read_fields(record: Record, fields: Fields) -> dict[str, Any]:
    """The attributes, by name."""
    return {name: form.read(record[key]) for key, (name, form) in fields.items()}


@dataclass(frozen=True)
class Layout:
    """The record of a dataclass."""

    dataclass: type
    fields: Fields

    def write(self, source: object) -> Record:
        return write_fields(source, self.fields)

    def read(self, record: Record) -> Any:
        return self.dataclass(**read_fields(record, self.fields))

    @property
    def form(self) -> Form:
        return Form(self.write, self.read)


@dataclass(frozen=True)
class Kind:
    """The record of a model: anything that can be saved or pickled on its own."""

    model_class: type
    write: Callable[[Any], Record]
    read: Callable[[Record], Any]
    attributes: frozenset[str]
    """Those that the record stands for. A pickle keeps any others beside it."""


def require(holds: object, problem: str) -> None:
    """Refuse a record whose parts do not fit together."""
    if not holds:
        raise ValueError(problem)
