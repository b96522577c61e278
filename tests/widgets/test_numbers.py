"""The views of an engine over numbers: a table, a regressor and grey images."""

import json

import numpy as np
import pandas as pd
import pytest
from acting import act
from sums import Between, Undecided, regressor

import expwidgets as ew
from expwidgets.data.features import Binary
from expwidgets.data.number import Number
from expwidgets.data.table import Schema

DOMAIN = ew.Domain(
    [
        Number("size", 0, 10),
        Number("age", 0, 80, missing=True),
        Number("noise", -1, 1),
        Binary("lift"),
    ]
)
WEIGHTS = [1, -0.02, 0.1, 0.5]
RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "size": [9.0, *RNG.uniform(0, 10, 29).round(1)],
        "age": RNG.integers(0, 80, 30),
        "noise": RNG.uniform(-1, 1, 30).round(2),
        "lift": RNG.integers(0, 2, 30),
    }
)
SUMS = X.to_numpy() @ WEIGHTS
MODEL = Between(DOMAIN, WEIGHTS, 5)


def test_a_typed_number_is_explained_and_a_mistyped_one_is_refused():
    view = ew.ReasonView(MODEL, X, SUMS >= 5)
    assert view.reason == ew.Explainer(MODEL).sufficient(X.iloc[0])
    assert "The proof covers size 0 to 10, age 0 to 80, noise -1 to 1." in repr(view)
    frame = act(view, kind="type", feature=0, text=" 1.5 ")
    assert (view.prediction, frame["numbers"][0], frame["cells"][0]) == (False, "1.5", "0 to 10")
    assert act(view, kind="type", feature=0, text="25")["cells"][0] == "0 to 25"
    for text, message in [("1,5", "such as 1234.5"), ("", "takes no gap"), ("inf", "finite")]:
        frame = act(view, kind="type", feature=0, text=text)
        assert message in frame["error"]
        assert frame["numbers"][0] == "25"
    frame = act(view, kind="type", feature=1, text="")
    assert (frame["error"], frame["numbers"][1], view.x[1]) == (None, "", None)
    view.reset()
    view.kind = "contrastive"
    assert view._frame["conditions"][0].startswith("size 9 → ")


def test_a_scramble_stays_within_the_proof():
    view = ew.ReasonView(MODEL, X)
    reason, seen = view.reason, []
    for _ in range(40):
        view.scramble()
        seen.append(view.selection.codes)
        assert view.prediction == reason.prediction
    assert reason.box.contains(np.array(seen)).all()
    ages = np.array(seen)[:, 1]
    assert np.isnan(ages).any()
    assert np.nanmax(ages) - np.nanmin(ages) > 50


@pytest.mark.parametrize("kind", ["sufficient", "contrastive", "probable"])
@pytest.mark.parametrize(
    "model", [MODEL, Undecided(DOMAIN, WEIGHTS, 5), regressor(DOMAIN, WEIGHTS)]
)
def test_every_kind_and_order_is_shown_and_saved(model, kind, tmp_path):
    dashboard = ew.explain(model, X[:6])
    view = dashboard.reasons
    view.kind = kind
    for order in view._payload["orders"]:
        assert act(view, kind="browse", order=order)["error"] is None
        assert act(view, kind="step", by=1)["error"] is None
    dashboard.save(tmp_path / "page.html", rows=[0, 1])
    json.dumps(dashboard._snapshot([0, 1]).frames, allow_nan=False, default=len)
    assert "".join(view._frame["headline"]) in dashboard._repr_mimebundle_()[0]["text/plain"]


def test_an_undecided_search_says_so():
    view = ew.ReasonView(Undecided(DOMAIN, WEIGHTS, 5), X)
    assert "may not be minimal" in repr(view)


def test_an_engines_text_changes_with_its_decision_on_any_row():
    moved = Between(DOMAIN, WEIGHTS, SUMS[SUMS >= 5].min() + 1e-6)
    assert repr(ew.ReasonView(MODEL, X)).split()[-1] != repr(ew.ReasonView(moved, X)).split()[-1]


def test_a_regressors_dashboard_says_why_the_prediction_stays():
    model = regressor(DOMAIN, WEIGHTS)
    dashboard = ew.explain(model, X, SUMS + 0.25)
    view = dashboard.reasons
    within = view.reason.within
    assert SUMS.std() / 4 < within < SUMS.std()
    assert view.prediction == pytest.approx(SUMS[0])
    assert f"Predicted {SUMS[0]:.1f}: " in repr(view)
    assert f"within {within:g} of that" in repr(view)
    assert "mean error on the 30 rows" in repr(dashboard)
    for _ in range(20):
        view.scramble()
        assert abs(view.prediction - SUMS[0]) <= within
    assert ew.explain(model, X, within=0.5).reasons.reason == ew.Explainer(model).sufficient(
        X.iloc[0], within=0.5
    )
    with pytest.raises(ValueError, match="one number per row"):
        ew.ReasonView(model, X, ["a"] * 30)


def test_a_cutoff_makes_a_regressor_a_classifier():
    actual = SUMS + 1
    dashboard = ew.explain(regressor(DOMAIN, WEIGHTS), X, actual, cutoff=5)
    assert "Predicted 5 or more: " in repr(dashboard)
    assert f"{np.mean((SUMS >= 5) == (actual >= 5)):.1%} accurate" in repr(dashboard)
    dashboard.reasons.browse = "5 or more taken for below 5"
    assert SUMS[dashboard.reasons.row] < 5 <= actual[dashboard.reasons.row]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_grey_image_is_drawn_as_it_is_and_can_be_painted(dtype, tmp_path):
    greys = RNG.integers(0, 200, (5, 4, 4))
    greys[0, 0, 0] = 255
    images = greys.astype(dtype) if dtype == np.uint8 else (greys / 255).astype(dtype)
    pixels = [Number(name, 0, 1, is_pixel=True) for name in Schema.of_shape((4, 4)).names]
    scale = (
        {"white": 256, "pixel_type": "integer"} if dtype == np.uint8 else {"pixel_type": "float"}
    )
    domain = ew.Domain(pixels, (4, 4), by_name=False, **scale)
    view = ew.ReasonView(Between(domain, [5, -5, *[0.01] * 14], -0.5), images)
    assert list(view._frame["codes"]["buffer"]) == greys[0].ravel().tolist()
    assert view.prediction

    act(view, kind="paint", pixels=[0], ink=False)
    frame = act(view, kind="paint", pixels=[1], ink=True)
    assert list(frame["codes"]["buffer"]) == [0, 255, *greys[0].ravel()[2:]]
    assert (view.prediction, frame["origin"]) == (False, "Row 0, with 2 edits")
    view.scramble()
    assert not view.prediction
    view.undo()
    assert view._frame["codes"] == frame["codes"]
    view.save(tmp_path / "sheet.png", rows=[0, 1])


def test_a_long_certain_reason_offers_a_probable_one():
    rows = np.vstack([np.ones(20, int), RNG.random((200, 20)) < 0.8])
    neuron = ew.Neuron([1] * 20, 14)
    view = ew.ReasonView(neuron, rows)
    assert view._frame["offer"]["kind"] == "probable"
    frame = act(view, kind="ask", reason="probable", alternative=0)
    size = len(ew.Explainer(neuron).probable(rows[0], 0.95, background=rows))
    sizes = f"A certain reason takes 14 features, and a 95% one takes {size}."
    assert (frame["offer"]["kind"], frame["offer"]["sizes"]) == ("sufficient", sizes)
    assert sizes in repr(view)
    assert ew.ReasonView(ew.Neuron([1] * 20, 3), rows)._frame["offer"] is None
