"""An error in a handler reaches the view, and leaves it as it was."""

import pytest
from acting import act
from loans import loans

import expwidgets as ew
from expwidgets.logic.row_query import RowQuery

X, y = loans(200)
MODEL = ew.BudgetedNeuron(6, "naive_bayes").fit(X, y)


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "text"),
    [(RuntimeError("oh"), "RuntimeError('oh')"), (KeyboardInterrupt(), "Interrupted.")],
)
@pytest.mark.parametrize(
    ("part", "action"),
    [
        (None, {"kind": "budget", "budget": 20}),
        ("reasons", {"kind": "step", "by": 1}),
        ("reasons", {"kind": "ask", "reason": "contrastive", "alternative": 0}),
        ("reasons", {"kind": "browse", "order": "mistakes"}),
        ("reasons", {"kind": "heat", "on": True}),
    ],
)
def test_a_failed_action_changes_nothing_and_can_be_tried_again(part, action, error, text):
    dashboard = ew.explain(MODEL, X, y)
    view = dashboard.reasons

    def state():
        return repr(dashboard), dashboard.budget, view.row, view.kind, view.browse, view.heat

    def send():
        message = {"revision": 0, "actions": [action], **({"part": part} if part else {})}
        dashboard._receive(dashboard, message, [])
        return getattr(dashboard, f"{part}:_reply" if part else "_reply")

    before = state()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("sufficient", "contrastive_reasons", "count_sufficient"):
            patch.setattr(RowQuery, name, failing(error))
        assert send() == {"revision": 1, "error": text}
    assert state() == before
    assert send() == {"revision": 2, "error": None}
    assert state() != before


def test_a_reason_past_its_limit_is_a_sentence_and_the_slider_still_moves(monkeypatch):
    dashboard = ew.explain(MODEL, X, y)
    dashboard.reasons.kind = "probable"
    monkeypatch.setattr(RowQuery, "probable", failing(ew.TooLargeError("it is too large.")))
    assert act(dashboard, kind="budget", budget=20)["error"] is None
    assert dashboard.model.budget == 20
    assert "No probable reason was found: it is too large." in repr(dashboard)


def test_a_late_failure_moves_every_view_back(monkeypatch):
    dashboard = ew.explain(MODEL, X, y)
    before = repr(dashboard)
    follow = dashboard.table._follow

    def refusing(neuron):
        if neuron.budget == 20:
            raise ValueError("no table.")
        follow(neuron)

    monkeypatch.setattr(dashboard.table, "_follow", refusing)
    assert act(dashboard, kind="budget", budget=20)["error"] == "No table."
    assert repr(dashboard) == before


def test_a_budget_that_fails_is_left_out_of_the_plot(monkeypatch):
    dashboard = ew.explain(MODEL, X, y)
    with monkeypatch.context() as patch:
        patch.setattr(dashboard, "_summary_of", failing(RuntimeError("oh")))
        act(dashboard, kind="measure")
    act(dashboard, kind="measure")
    assert [point is None for point in dashboard._points] == [True, False]


def test_an_error_in_an_observer_is_shown():
    bars = ew.WeightBars(MODEL)
    bars.observe(failing(ValueError("no sorting here.")), "sort")
    bars.set_state({"sort": "input"})
    assert bars._reply["error"] == "No sorting here."
    assert "no class number 5" in act(bars, kind="class", index=5)["error"]
