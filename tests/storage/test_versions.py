"""Files that earlier releases wrote open, and predict as they did."""

import json

import pandas as pd
import pytest
import saved_cases
import saved_models
from saved_models import FIXTURES

import expwidgets as ew
from expwidgets.storage import version_1
from expwidgets.storage.values import json_form

CASES = saved_cases.cases()
FILES = sorted(FIXTURES.glob("*/*.json"))
OLD_FILES = [file for file in FILES if file.parent.name.startswith("version-1")]


def short(file):
    return f"{file.parent.name}-{file.stem}"


def answers(model, file):
    if file.parent.name.endswith("cases"):
        return saved_cases.answers(model, CASES[file.stem][1])
    rows = pd.read_csv(file.with_name("rows.csv"), parse_dates=["opened"])
    return saved_models.answers(model, rows)


@pytest.mark.parametrize("file", FILES, ids=short)
def test_files_of_every_version_predict_as_they_did(file):
    expected = json.loads(file.with_name("answers.txt").read_text())[file.stem]
    found = answers(ew.load(file), file)
    assert found.keys() == expected.keys()
    for call, cells in expected.items():
        saved_cases.assert_same_answers(found[call], cells)


def parsed(text):
    """Without the two flags that a feature clears where they make no difference."""

    def without_flags(pairs):
        return {key: entry for key, entry in pairs if key not in ("literal", "column_precision")}

    return json.loads(text, object_pairs_hook=without_flags)


@pytest.mark.parametrize("file", OLD_FILES, ids=short)
def test_the_migration_gives_the_json_that_saving_again_does(file, tmp_path):
    migrated = version_1.migrate(json.loads(file.read_bytes())["model"])
    ew.save(ew.load(file), tmp_path / "model.json")
    saved = parsed((tmp_path / "model.json").read_bytes())["model"]
    assert parsed(json.dumps(migrated, default=json_form)) == saved


def test_the_old_files_have_the_parts_that_only_version_1_made():
    text = "".join(file.read_text() for file in OLD_FILES)
    for part in ('"is_single": true', '"lookalikes": {"tuple": ["CORK"]}', '"fraction"'):
        assert part in text


def test_a_changed_version_1_file_is_refused(tmp_path):
    text = (FIXTURES / "version-1" / "neuron.json").read_text()
    (tmp_path / "model.json").write_text(text.replace('"threshold": 2', '"threshold": 3'))
    with pytest.raises(ValueError, match="changed since it was saved"):
        ew.load(tmp_path / "model.json")


def test_an_old_card_has_its_table_and_fits_again():
    card = ew.load(FIXTURES / "version-1-cases" / "given-domain.json")
    assert card.table_.values.shape == (1 + len(card.weights_), 13)
    X, points = saved_cases.mixed()
    assert card.fit(X, points >= 2).score(X, points >= 2) > 0.8


def test_an_old_network_asks_for_rows_before_it_proves_anything():
    network = ew.load(FIXTURES / "version-1-cases" / "network.json")
    with pytest.raises(ValueError, match=r"ew\.wrap"):
        ew.Explainer(network).sufficient(CASES["network"][1].iloc[0])


def test_an_old_network_takes_its_ranges_from_a_call_with_rows():
    network = ew.load(FIXTURES / "version-1-cases" / "network.json")
    X = CASES["network"][1][:5]
    assert repr(ew.ReasonView(network, X)) == repr(ew.ReasonView(ew.wrap(network, X), X))
