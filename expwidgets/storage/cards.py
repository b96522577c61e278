"""The records of the budgeted estimators."""

from collections.abc import Mapping

import pandas as pd

from ..data.cells import read_cell
from ..estimators.budgeted.classifier import BudgetedNeuron
from ..estimators.budgeted.constant_columns import Tally
from ..estimators.budgeted.counts import Counts
from ..estimators.budgeted.cross_validation import BudgetedNeuronCV
from ..estimators.budgeted.neuron_state import NeuronState
from ..estimators.budgeted.solution import Settings
from ..logic.neurons.card import Card
from .estimators import Attributes, estimator_kind, read_notes, write_notes
from .layouts import (
    FLAGS,
    REAL,
    REALS,
    TEXT,
    WHOLE,
    WHOLES,
    Fields,
    Form,
    Layout,
    optional,
    read_fields,
    require,
    write_fields,
)
from .neurons import read_neuron, write_neuron
from .values import Entry, Record, kept, read_value, write_value

SETTINGS = Layout(
    Settings,
    {
        "method": ("method", TEXT),
        "grade": ("grade", REAL),
        "budget": ("budget", WHOLE),
        "max_features": ("max_features", optional(WHOLE)),
        "allowed_signs": ("signs", FLAGS),
        "class_factors": ("class_factors", REALS),
    },
)
CALIBRATION: Fields = {"scale": ("scale", REAL), "intercept": ("intercept", REAL)}
COUNTS: Fields = {"classes": ("rows", REALS), "variables": ("on", REALS)}
_SEARCH: Fields = {
    "budget": ("budget_", WHOLE),
    "budgets": ("budgets_", WHOLES),
    "fold_scores": ("cv_scores_", REALS),
}


def _write_cells(cells: pd.Series) -> list[Entry]:
    return [kept(cell, in_file=write_value(read_cell(cell))) for cell in cells.tolist()]


TALLY = Layout(
    Tally,
    {
        "cells": ("cells", Form(_write_cells, lambda entry: pd.Series(read_value(entry)))),
        "weights": ("weights", REALS),
        "rows": ("rows", REALS),
    },
)


def _write_counts(counts: Counts, constants: Mapping[int, Tally]) -> Record:
    columns = [
        {"column": int(position), **TALLY.write(tally)}
        for position, tally in constants.items()
        if not tally.gives_a_row_away
    ]
    return {**write_fields(counts, COUNTS), "constant_columns": columns}


def _write_card(model: NeuronState) -> Record:
    counts = model._counts
    record = {
        **write_neuron(model._card.neuron),
        **write_fields(model._card, CALIBRATION),
        "notes": write_notes(model.notes_),
        "limits": SETTINGS.write(model._settings),
        "counts": None,
    }
    if counts is not None and not counts.gives_a_row_away:
        record["counts"] = _write_counts(counts, getattr(model, "_constants", {}))
    return record


def _read_card(record: Record) -> Attributes:
    neuron = read_neuron(record)
    require(neuron.is_whole, "a card's points are not whole numbers")
    attributes = {
        "_card": Card(neuron, **read_fields(record, CALIBRATION)),
        "_settings": SETTINGS.read(record["limits"]),
        "_counts": None,
        "_tables": {},
        "classes_": neuron.classes.copy(),
        "domain_": neuron.domain,
        "schema_": neuron.domain.schema,
        "notes_": read_notes(record["notes"]),
    }
    counts = record["counts"]
    if counts is not None:
        attributes["_counts"] = Counts(neuron.classes.copy(), **read_fields(counts, COUNTS))
        constants = {entry["column"]: TALLY.read(entry) for entry in counts["constant_columns"]}
        if constants:
            attributes["_constants"] = constants
    return attributes


def _write_searched_card(model: BudgetedNeuronCV) -> Record:
    return _write_card(model) | write_fields(model, _SEARCH)


def _read_searched_card(record: Record) -> Attributes:
    return _read_card(record) | read_fields(record, _SEARCH)


_ATTRIBUTES = ["classes_", "domain_", "notes_", "_card", "_settings", "_counts", "_tables"]

KINDS = {
    "card": estimator_kind(BudgetedNeuron, _write_card, _read_card, [*_ATTRIBUTES, "_constants"]),
    "cross_validated_card": estimator_kind(
        BudgetedNeuronCV,
        _write_searched_card,
        _read_searched_card,
        [*_ATTRIBUTES, "budget_", "budgets_", "cv_scores_"],
    ),
}
