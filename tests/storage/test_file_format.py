"""A file is what docs/file-format.md says that it is."""

import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import saved_reader
from saved_cases import assert_same_answers, cases, model_of

import expwidgets as ew
from expwidgets.data.exact_features import ExactBinned, ExactCategorical, FlooredNumber
from expwidgets.data.features import Feature, Number
from expwidgets.estimators.budgeted.counts import Counts
from expwidgets.logic.diagrams.diagram import Diagram
from expwidgets.logic.neurons.card import Card
from expwidgets.storage import cards, domains, networks, records

PAGE = (Path(__file__).parents[2] / "docs" / "file-format.md").read_text(encoding="utf-8")
CASES = cases()
LAYOUTS = [
    *domains.FEATURES.values(),
    domains.DOMAIN,
    cards.SETTINGS,
    cards.TALLY,
    networks.SCALING,
    networks.EVIDENCE,
]
RARE_KINDS = ew.Domain(
    (
        Number("pay", -0.1, 1e300, missing=True, decimals=2, common_values=(0.5, 7.0)),
        Number("seen", 0, np.inf, is_date=True, time_zone="Asia/Tokyo"),
        FlooredNumber("debt", floor=-1.0),
        ExactBinned("age", (np.nextafter(40, 41),)),
        ExactCategorical.of("job", ["clerk ", 1, 0.5, None], True, True, none_is_gap=False),
    ),
    fallback=(0.25, 86_400.0, 0.0, 1, 2),
    premise="pay is given",
)


def plain_rows(rows, model):
    if isinstance(rows, pd.DataFrame):
        return rows.astype(object).where(rows.notna(), None).to_dict("records")
    names = getattr(model, "schema_", None) or model.domain.schema
    return [dict(zip(names.names, row.ravel().tolist(), strict=True)) for row in rows]


@pytest.mark.filterwarnings("ignore:.*most common value")
@pytest.mark.parametrize("name", [name for name in CASES if name != "names"])
def test_the_standard_library_can_check_a_file_and_predict_from_it(name, tmp_path):
    model = model_of(name)
    rows = CASES[name][1]
    ew.save(model, tmp_path / "model.json")
    record = saved_reader.read(tmp_path / "model.json")
    answers = [saved_reader.answers(record, row) for row in plain_rows(rows, model)]
    for call in answers[0]:
        found = np.ravel([answer[call] for answer in answers]).tolist()
        assert_same_answers(found, getattr(model, call)(rows).ravel().tolist())


def keys_of(entry):
    if isinstance(entry, list):
        return set().union(*map(keys_of, entry))
    if not isinstance(entry, dict):
        return set()
    parts = [part for key, part in entry.items() if key != "parameters"]
    return entry.keys() | keys_of(parts) | {entry.get("kind", "kind")}


def test_every_key_is_documented_and_none_is_a_python_name(tmp_path):
    streamed = ew.BudgetedNeuron(method="symmetric").partial_fit(
        {"bank": ["A"] * 8, "bit": [0, 1] * 4}, [0, 1] * 4
    )
    keys = set()
    for model in [*map(model_of, CASES), streamed, RARE_KINDS]:
        ew.save(model, tmp_path / "model.json")
        keys |= keys_of(json.loads((tmp_path / "model.json").read_bytes()))
    assert {"cells", "number", "fold_scores", "children"} <= keys
    assert [key for key in keys if not re.search(rf'[`".]{key}[`"]', PAGE)] == []
    assert [key for key in keys if not re.fullmatch("[a-z]([a-z0-9_]*[a-z0-9])?", key)] == []


def field_names(dataclass):
    return {field.name for field in dataclasses.fields(dataclass)}


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.dataclass.__name__)
def test_a_layout_has_every_field_of_its_class(layout):
    assert {name for name, _ in layout.fields.values()} == field_names(layout.dataclass)


def test_the_other_saved_classes_have_gained_no_field():
    """If this fails, put the new field in the record and in the docs, or say why it stays out."""
    kinds = set(Feature.__args__)
    kinds |= {subclass for kind in kinds for subclass in kind.__subclasses__()}
    ours = {kind for kind in kinds if kind.__module__.startswith("expwidgets.")}
    assert {layout.dataclass for layout in domains.FEATURES.values()} == ours
    assert field_names(Card) == {"neuron", "scale", "intercept"}
    assert field_names(Diagram) == {"features", "levels", "leaves"}
    assert field_names(ew.Circuit) == {"diagram", "domain", "neuron"}
    # These two only decide whether the counts may be saved.
    assert field_names(Counts) - {"members", "shows_a_weight"} == {"classes", "rows", "on"}
    worked_out = {"points", "support", "_threshold_points", "_given"}
    assert field_names(ew.Neuron) - worked_out == {"weights", "threshold", "domain", "classes"}


@pytest.mark.parametrize("name", CASES)
def test_a_record_has_every_attribute_of_its_model(name, tmp_path):
    model = model_of(name)
    assert model.__reduce__()[2] == {}
    ew.save(model, tmp_path / "model.json")
    loaded = ew.load(tmp_path / "model.json")
    attributes = records.kind_named(records.kind_name(model)).attributes
    assert vars(loaded).keys() & attributes == vars(model).keys() & attributes
    if hasattr(model, "module_"):
        assert vars(loaded.module_).keys() == vars(model.module_).keys()
        assert loaded.encoder_.domain_ == model.encoder_.domain_


def test_the_kinds_of_feature_that_no_estimator_has_come_back(tmp_path):
    ew.save(RARE_KINDS, tmp_path / "domain.json")
    loaded = ew.load(tmp_path / "domain.json")
    assert (loaded, loaded.premise) == (RARE_KINDS, "pay is given")
