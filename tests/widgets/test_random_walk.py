"""No run of actions locks a dashboard, or leaves it showing anything but what Python reports."""

import random

import numpy as np
import pytest
from loans import loans
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from walking import Page

import expwidgets as ew

# The only errors that a walk may meet: it asks for things that some inputs do not have.
REFUSALS = ("has no more", "There are no rows", "Only a sufficient reason", "The search found")


def card():
    X, y = loans(200)
    return ew.BudgetedNeuron(6).fit(X, y), X, y, {"train": (X, y)}


def ten_digits():
    digits = ew.datasets.mnist()
    X, y = digits.X_test[:200], digits.y_test[:200]
    return ew.budget_path(X, y, [2, 5, 20], method="naive_bayes"), X, y, {}


def network():
    X, y = ew.datasets.expdnn_case("3", as_frame=True)
    return ew.ExpDNNClassifier(epochs=40, random_state=0).fit(X, y), X[::25], y[::25], {}


def regressor():
    X, _ = ew.datasets.expdnn_case("3", as_frame=True)
    width = X.pop("petal width")
    X = X.iloc[:, 1:]
    return ew.ExpDNNRegressor(epochs=40, random_state=0).fit(X, width), X[::25], width[::25], {}


def tree_pipeline():
    X, y = ew.datasets.expdnn_case("3", as_frame=True)
    forest = RandomForestClassifier(5, max_depth=3, random_state=0)
    return make_pipeline(StandardScaler(), forest).fit(X, y), X[::25], y[::25], {}


def circuit():
    X, y = loans(200)
    return ew.compile(ew.BudgetedNeuron(6).fit(X, y)), X, None, {}


def an_edit(dashboard, rng):
    selection = dashboard.reasons.selection
    feature = rng.randrange(len(selection.codes))
    if selection.model.domain.image_shape:
        return {"kind": "paint", "pixels": [feature], "ink": rng.random() < 0.5}
    return {"kind": "draw", "changes": [[feature, rng.choice(selection.rows)[feature].item()]]}


def requests(page, rng):
    """One request for each control that the page has, as the part and its action."""
    state = page.state
    payload = state["reasons:_payload"]
    orders = list(payload["orders"])
    if state["_summary"]["mistakes"]:
        orders += rng.choice(state["_summary"]["mistakes"]["orders"])
    kind = rng.choice(payload["kinds"])
    yield "reasons", {"kind": "step", "by": rng.choice([-1, 1])}
    yield "reasons", {"kind": "row", "row": rng.randrange(payload["rows"])}
    yield "reasons", {"kind": "browse", "order": rng.choice(orders)}
    yield "reasons", {"kind": "ask", "reason": kind, "alternative": rng.choice([0, 0, 1])}
    yield "reasons", {"kind": rng.choice(["scramble", "undo"])}
    yield "reasons", {"kind": "heat", "on": payload["canShade"] and rng.random() < 0.3}
    yield "reasons", an_edit(page.dashboard, rng)
    if len(state["_payload"]["budgets"]) > 1:
        yield None, {"kind": "budget", "budget": rng.choice(state["_payload"]["budgets"])}
        yield None, {"kind": "measure"}
    if state["_summary"]["alternatives"]:
        yield None, {"kind": "alternative", "number": rng.randrange(4)}
    for part in ("bars", "table"):
        names = state.get(f"{part}:_class_names")
        if names:
            yield part, {"kind": "class", "index": rng.randrange(len(names))}
    yield None, {"kind": "circuit", "open": rng.random() < 0.5}
    if state["show_circuit"] and "circuit:_frame" in state:
        yield "circuit", {"kind": "step", "by": 1}
        yield "circuit", {"kind": "level", "level": rng.randrange(3)}


def settings(page, rng):
    """Some are out of range, as one is that was set just before the budget moved."""
    yield "bars:top", rng.choice([1, 3, 5000])
    if "table:budget" in page.state:
        yield "table:budget", rng.choice([1, 4, 60])


def assert_shows_what_python_reports(page):
    dashboard = page.dashboard
    assert page.state == dashboard.get_state()
    for name, part in dashboard._parts.items():
        for key in part._shared_keys:
            assert page.state[f"{name}:{key}"] == getattr(part, key), (name, key)
    assert page.state["reasons:_frame"]["headline"] == dashboard.reasons.data.headline
    assert page.state["reasons:_frame"]["kind"] == dashboard.reasons.kind


@pytest.mark.parametrize("make", [card, ten_digits, network, regressor, tree_pipeline, circuit])
def test_a_random_walk_of_200_actions(make):
    model, X, y, options = make()
    dashboard = ew.explain(model, X, y, **options)
    page = Page(dashboard)
    rng = random.Random(15)
    for _ in range(200):
        if rng.random() < 0.15:
            page.set(*rng.choice(list(settings(page, rng))))
        else:
            error = page.act(*rng.choice(list(requests(page, rng))))
            assert error is None or any(refusal in error for refusal in REFUSALS), error
        assert_shows_what_python_reports(page)

    page.act("reasons", {"kind": "ask", "reason": "sufficient", "alternative": 0})
    assert page.act("reasons", {"kind": "row", "row": 3}) is None
    fresh = ew.explain(dashboard.model, X, y)
    fresh.reasons.row = 3
    assert page.state["reasons:_frame"]["headline"] == fresh.reasons.data.headline
    for key in ("figures", "mistakes", "rules"):
        assert page.state["_summary"][key] == fresh._summary[key]
    assert repr(dashboard.circuit) == repr(fresh.circuit)
    if dashboard.budget is not None:
        assert dashboard.model.budget == dashboard.budget
        weights = np.atleast_2d(dashboard.model.weights_)[dashboard.bars.class_index]
        assert np.array_equal(dashboard.bars.data.weights.values, weights)


def test_a_probable_reason_of_ten_digits_follows_the_slider():
    path, X, y, _ = ten_digits()
    page = Page(ew.explain(path, X, y))
    assert page.act(None, {"kind": "budget", "budget": 2}) is None
    assert page.act("reasons", {"kind": "ask", "reason": "probable", "alternative": 0}) is None
    assert page.act(None, {"kind": "budget", "budget": 20}) is None
    fresh = ew.ReasonView(path.models[-1], X, y, kind="probable")
    assert page.state["reasons:_frame"]["headline"] == fresh.data.headline
    assert page.state["_summary"]["figures"][0][0] == f"{path.models[-1].score(X, y):.1%}"
