"""How a row's score is made, its form, and labels that must be cut."""

import numpy as np
import pandas as pd
import pytest
from acting import act
from loans import loans
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier

import expwidgets as ew
from expwidgets.widgets.drawing import shorten

X, y = loans(300)


def points(frame):
    return dict(frame["tally"]["points"])


def test_the_points_add_up_to_the_models_decision_and_chance():
    model = ew.BudgetedNeuron(12).fit(X, y)
    view = ew.ReasonView(model, X)
    for row, chances in enumerate(model.predict_proba(X[:30])):
        frame = act(view, kind="row", row=row)
        gauge = frame["gauge"]
        assert sum(points(frame).values()) == frame["tally"]["total"] == gauge["score"]
        assert gauge["lowest"] <= gauge["score"] <= gauge["highest"]
        is_second = model.predict(X[row : row + 1])[0] == model.classes_[1]
        assert (gauge["score"] >= gauge["threshold"]) == is_second
        assert frame["chances"][0]["share"] == pytest.approx(chances[1])


def test_sentences_suit_numbered_classes_and_settle_ties():
    view = ew.ReasonView(ew.Neuron([2, 1], 2), [[1, 0]])
    assert "".join(view._frame["standing"]) == (
        "Score 2, just at the threshold. It predicts 1 at 2 points or more."
    )
    view = ew.ReasonView(ew.Neuron([[0, 1], [3, 0], [1, 1]], [0, 1, 0]), [[1, 1], [1, 0]])
    assert "".join(view._frame["standing"]) == (
        "Classes 1 and 2 tie at 2 points, and a tie goes to the earlier class."
    )
    frame = act(view, kind="row", row=1)
    assert "".join(frame["standing"]) == "Class 1 has 2 points, and class 2 has 1."
    assert (points(frame), frame["tally"]["start"]) == ({0: 3}, -1)

    rows = np.array([[0.0], [0.0], [1.0]])
    frame = ew.ReasonView(DecisionTreeClassifier().fit(rows, [0, 1, 1]), rows)._frame
    assert "".join(frame["standing"]) == "The chances of 0 and 1 tie. The model picks 0."
    assert (frame["tally"], frame["chances"][0]["text"]) == (None, "50.0%")


def test_a_number_that_is_cut_into_ranges_can_be_typed():
    table = pd.DataFrame({"age": [25, 47, 52, 33] * 9})
    model = ew.BudgetedNeuron(2, thresholds={"age": [30, 40]}).fit(table, table.age >= 40)
    view = ew.ReasonView(model, table, row=1)
    for age in (41, 40, 39.9, 29):
        frame = act(view, kind="type", feature=0, text=str(age))
        assert view.prediction == model.predict(pd.DataFrame({"age": [age]}))[0]
        assert (frame["numbers"], frame["originals"]) == ([str(age)], ["47"])
        assert frame["turn"][1::2] == ([] if age >= 40 else ["True", "False"])
    for text, message in [("old", "takes a number"), ("", "no gap"), ("inf", "finite")]:
        assert message in act(view, kind="type", feature=0, text=text)["error"]
    assert act(view, kind="undo")["numbers"] == ["39.9"]
    assert act(view, kind="draw", changes=[[0, 0]])["numbers"] == [""]
    frame = act(view, kind="type", feature=0, text="47")
    assert (frame["edited"], frame["originals"]) == (False, [None])


@pytest.mark.parametrize(
    ("bound", "test"),
    [("", " >= 40"), ("-3.5 <= ", " < 1e-05"), ("", " = own"), ("", " is not missing")],
)
def test_a_cut_label_keeps_its_condition(bound, test):
    short = shorten(f"{bound}time in hospital since the account is open{test}")
    assert short.startswith(f"{bound}time")
    assert short.endswith(test)
    assert len(short) == 28


def test_a_cut_label_keeps_each_of_its_alternatives():
    name = "time in hospital since the account is open"
    assert shorten(f"({name} < 3 or {name} >= 8)", 40) == "(time in …pen < 3 or time in …pen >= 8)"


def test_long_class_names_leave_a_picture_its_sentences():
    names = np.array([f"{'a very long name ' * 12}{end}" for end in "AB"])
    ax = ew.ReasonView(ew.Neuron([2, 1], 2, classes=names), [[1, 0], [1, 1]], names).plot(
        Figure().add_subplot()
    )
    assert "B: this feature decides it" in ax.get_title("left").replace("\n", " ")
    assert max(len(line) for text in ax.texts for line in text.get_text().splitlines()) <= 110
