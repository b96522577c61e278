import numpy as np
import pytest
from acting import act
from letters import letters
from loans import loans
from PIL import Image
from sklearn.metrics import confusion_matrix

import expwidgets as ew

X, y = letters(400)
MODEL = ew.BudgetedNeuron(12, "naive_bayes").fit(X, y)
PREDICTED = MODEL.predict(X)
WRONG = np.flatnonzero(y != PREDICTED)


def test_the_confusion_matrix_leads_to_its_rows_and_the_bars_follow():
    dashboard = ew.explain(MODEL, X, y)
    mistakes = dashboard._summary["mistakes"]
    assert mistakes["counts"] == confusion_matrix(y, PREDICTED).tolist()
    label, prediction = y[WRONG[3]], PREDICTED[WRONG[3]]
    rows = np.flatnonzero((y == label) & (prediction == PREDICTED))
    frame = act(dashboard.reasons, kind="browse", order=f"{label} taken for {prediction}")
    assert (frame["row"], frame["place"]) == (rows[0], f"1 of {len(rows)}")
    assert dashboard.bars.label == prediction
    with pytest.raises(ValueError, match="taken for"):
        dashboard.reasons.browse = "errors"


def test_a_corrective_reason_gives_the_label_when_drawn():
    view = ew.ReasonView(MODEL, X, y, browse="mistakes", kind="corrective")
    assert (view.row, view.reason.alternative) == (WRONG[0], y[WRONG[0]])
    view.draw(dict(zip(view.reason.changed, view.reason.values, strict=True)))
    assert view.prediction == y[WRONG[0]]
    assert "nothing to correct" in repr(view)
    with pytest.raises(ValueError, match="Give the view y"):
        ew.ReasonView(MODEL, X, kind="corrective")


def test_dark_strokes_on_light_paper_are_the_ink():
    view = ew.ReasonView(ew.BudgetedNeuron(12, "naive_bayes").fit(X >= 128, y), X >= 128)
    assert list(view._frame["codes"]["buffer"]) == (X[0] < 128).ravel().tolist()
    frame = act(view, kind="paint", pixels=[0], ink=True)
    assert list(frame["codes"]["buffer"][:2]) == [1, 0]
    assert view.x[0, :2].tolist() == [False, True]


def test_a_neurons_grey_image_keeps_its_levels_beside_a_stroke():
    view = ew.ReasonView(MODEL, X)
    frame = act(view, kind="paint", pixels=[0], ink=True)
    painted = X[0].copy()
    painted[0, 0] = 0
    assert list(frame["codes"]["buffer"]) == painted.ravel().tolist()
    assert view.reason == ew.Explainer(MODEL).sufficient(painted)


def test_the_mistakes_are_saved_as_a_sheet_and_as_a_page(tmp_path):
    view = ew.ReasonView(MODEL, X, y, kind="corrective")
    before = repr(view)
    view.save(tmp_path / "all.png", rows="mistakes")
    view.save(tmp_path / "few.png", rows=WRONG[:3])
    view.save(tmp_path / "all.html", rows="mistakes")
    assert Image.open(tmp_path / "all.png").height > 3 * Image.open(tmp_path / "few.png").height
    assert f"holds {len(WRONG)} rows" in (tmp_path / "all.html").read_text()
    captions = [text.get_text() for text in view.plot(rows=WRONG[:3]).child_axes[0].texts]
    assert captions == [f"row {r}: {y[r]}\ntaken for {PREDICTED[r]}" for r in WRONG[:3]]
    assert repr(view) == before


def test_a_tables_row_shows_its_index_its_score_and_its_own_values():
    table, labels = loans(300)
    model = ew.BudgetedNeuron(1).fit(table, labels)
    table = table[table.age < 40]
    frame = ew.ReasonView(model, table, row=20, kind="contrastive")._frame
    assert frame["origin"] == f"Row {table.index[20]}"
    assert "".join(frame["standing"]) == "Score 0, short of the 1 point that good needs."
    assert frame["conditions"] == [f"age {table.age.iloc[20]} → 40"]


def test_a_filter_lets_go_of_a_row_that_no_longer_passes_it():
    name = f"{y[WRONG[3]]} taken for {PREDICTED[WRONG[3]]}"
    view = ew.ReasonView(MODEL, X, y, browse=name, kind="corrective")
    order = np.flatnonzero((y == y[WRONG[3]]) & (PREDICTED[WRONG[3]] == PREDICTED))
    view.draw(dict(zip(view.reason.changed, view.reason.values, strict=True)))
    assert (view._frame["isOutside"], view._frame["place"]) == (True, "")
    assert view._frame["turn"][1::2] == [PREDICTED[WRONG[3]], y[WRONG[3]]]
    view.undo()
    assert (view._frame["isOutside"], view._frame["turn"]) == (False, [])

    outsider = next(row for row in range(order[0], order[-1]) if row not in order)
    view.row = outsider
    assert view._frame["isOutside"]
    assert act(view, kind="step", by=1)["row"] == order[order > outsider][0]

    other = ew.BudgetedNeuron(60, "naive_bayes").fit(X, y)
    still_wrong = np.flatnonzero(other.predict(X) != y).tolist()
    view.browse = "mistakes"
    view.selection = view.selection.under(ew.ReasonView(other, X).selection.model)
    for row in WRONG[:12]:
        view.row = row
        place = f"{still_wrong.index(row) + 1} of {len(still_wrong)}" if row in still_wrong else ""
        assert (view._frame["isOutside"], view._frame["place"]) == (not place, place)
