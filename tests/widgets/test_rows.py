"""What a row is called, which rows a file holds, and that its frames are the live ones."""

import numpy as np
import pandas as pd
import pytest
from acting import act
from letters import letters
from loans import loans

import expwidgets as ew
from expwidgets.widgets.row_choice import AS_SHOWN

TABLE, LABELS = loans(300)
MODEL = ew.BudgetedNeuron(10).fit(TABLE, LABELS)
X = TABLE.sample(200, random_state=0)
EXAMPLES = ("examples", "exampleNames", "exampleCodes")


def saved(view, rows):
    return view._snapshot(rows).frames["_frame"]


def answers(frame):
    return {key: value for key, value in frame.items() if key not in EXAMPLES}


@pytest.mark.parametrize("kind", ["sufficient", "contrastive", "probable", "corrective"])
def test_saved_frames_are_the_live_ones_and_hold_no_other_row(kind):
    images, y = letters(200)
    view = ew.ReasonView(ew.BudgetedNeuron(6, "naive_bayes").fit(images, y), images, y, kind=kind)
    for frame in saved(view, [5, 17, 40]):
        view.row = frame["row"]
        place = f"{[5, 17, 40].index(view.row) + 1} of 3"
        assert answers(frame) == {**answers(view._frame), "browse": "chosen rows", "place": place}
        assert set(frame["examples"]) == {5, 17, 40} & set(view.data.covered.tolist())
        assert len(frame["exampleCodes"]["buffer"]) == len(frame["examples"]) * images[0].size
    assert view._snapshot([5, 17, 40]).state["_frame"]["row"] == 40


def test_the_row_on_screen_is_saved_as_it_stands():
    view = ew.ReasonView(ew.Neuron([1] * 6, 2), np.ones((9, 6), int), browse="predicted 1")
    for change in (lambda: view.ask("sufficient", 2), view.scramble, lambda: view.draw({0: 0})):
        change()
        (frame,) = saved(view, None)
        assert answers(frame) == answers(view._frame)
        assert view._frame["examples"]
        assert not frame["examples"]
        assert saved(view, AS_SHOWN) == [view._frame]


def test_a_saved_order_is_named_in_the_menu():
    view = ew.ReasonView(MODEL, TABLE, LABELS, browse="predicted good")
    before = view._frame["place"]
    frames = saved(view, "mistakes")
    assert {frame["browse"] for frame in frames} == {"mistakes"}
    assert frames[1]["place"] == f"2 of {np.sum(MODEL.predict(TABLE) != LABELS)}"
    assert act(view, kind="row", row=view.row)["place"] == before


def test_a_file_has_room_for_the_mistakes_of_ten_thousand_digits(tmp_path):
    view = ew.ReasonView(ew.Neuron([1, 1], 2), np.ones((1500, 2), int), np.zeros(1500, int))
    view.save(tmp_path / "mistakes.html", rows="mistakes")
    assert "holds 1,500 rows" in (tmp_path / "mistakes.html").read_text()


def test_a_reports_index_saves_those_very_rows():
    report = ew.Explainer(MODEL).report(X)
    report = report[report.index < 20]
    names = [str(label) for label in report.index]
    dashboard = ew.explain(MODEL, X)
    for rows in (report.index, X.index < 20, pd.Series(X.index < 20, X.index)):
        for frames in dashboard._snapshot(rows).frames.values():
            assert [frame["name"] for frame in frames] == names
    for rows in (report.index.tolist(), report.index.to_numpy()):
        with pytest.raises(ValueError, match="could be labels"):
            dashboard._snapshot(rows)


def test_numbers_are_read_where_they_can_mean_only_one_thing():
    view = ew.ReasonView(MODEL, TABLE[:50].set_axis(range(1000, 1050)))
    for rows in ([3, 7], [1003, 1007], slice(3, 8, 4), [3, 7, 3]):
        assert [frame["name"] for frame in saved(view, rows)] == ["1003", "1007"]
    for rows, message in [
        ([3, 1007], "3 is not in the index"),
        (pd.Index([3]), "3 is not in the index"),
        ([70], "below 50"),
        ([True, False], "needs 50 values"),
        (pd.Series([True] * 50), "mask's index"),
        ([], "empty"),
    ]:
        with pytest.raises(ValueError, match=message):
            saved(view, rows)


@pytest.mark.parametrize(
    ("index", "name"),
    [
        (pd.Index([2000, 1, 0]), "2000"),
        (pd.Index(["<b>", "b", "c"]), "<b>"),
        (pd.date_range("2024-03-01", periods=3), "2024-03-01"),
        (pd.MultiIndex.from_product([["a"], [1, 2, 3]]), "a / 1"),
    ],
)
def test_a_row_goes_by_its_label(index, name):
    view = ew.ReasonView(MODEL, TABLE.iloc[[0, 0, 0]].set_axis(index), index=index[2])
    assert (view.row, view.index) == (2, index[2])
    assert view._frame["exampleNames"][0] == name
    frame = act(view, kind="named", name=name)
    assert (view.row, frame["name"], frame["origin"]) == (0, name, f"Row {name}")
    assert "No row is called '7'" in act(view, kind="named", name="7")["error"]
    assert [frame["row"] for frame in saved(view, index[1:])] == [1, 2]
    view.row = 1
    assert view.index == index[1]


def test_an_index_that_repeats_names_no_row():
    view = ew.ReasonView(MODEL, TABLE[:4].set_axis([0, 1, 0, 1]), row=3)
    assert view._frame["origin"] == "Row 3"
    for rows in (pd.Index([1]), [1]):
        with pytest.raises(ValueError, match="repeats a label"):
            saved(view, rows)
    assert [frame["row"] for frame in saved(view, [False, False, True, True])] == [2, 3]
