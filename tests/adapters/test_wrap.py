"""What wrap promises of any model: a checked snapshot, with stated ranges and no rows."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from applicants import applicants, by_kind
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

import expwidgets as ew

X, SCORE = applicants()
Y = np.where(SCORE > 0.8, "grant", "deny")
AGES = pd.DataFrame({"age": range(18, 80), "member": [0, 1] * 31})


def pipeline(final=None):
    return make_pipeline(by_kind(), final or LogisticRegression())


def test_a_snapshot_outlives_a_refit_and_pickles_without_rows():
    theirs = pipeline().fit(X, Y)
    before = theirs.predict(X)
    model = ew.wrap(theirs, X)
    reason = ew.Explainer(model).sufficient(X.iloc[0])
    theirs.fit(X.assign(age=-X.age), Y[::-1])
    saved = pickle.dumps(model)
    again = pickle.loads(saved)
    assert (again.predict(X) == before).all()
    assert ew.Explainer(again).sufficient(X.iloc[0]) == reason
    for number in X.debt.to_numpy():
        assert number.tobytes() not in saved
        assert number.byteswap().tobytes() not in saved


def test_a_model_with_unknown_inputs_is_refused_without_rows():
    theirs = LogisticRegression().fit(AGES, AGES.age > 40)
    for call in (ew.Explainer, ew.compile, lambda m: ew.testing.assert_ignores(m, "age")):
        with pytest.raises(TypeError, match=r"ew\.wrap\(model, X\)"):
            call(theirs)
    with pytest.raises(AssertionError):
        ew.testing.assert_ignores(ew.wrap(theirs, AGES), "age")


class Strict(LogisticRegression):
    def predict(self, X):
        return self.predict_proba(X)[:, 1] > 1e-300


class Doubling(StandardScaler):
    def transform(self, X):
        return 2 * super().transform(X)


class Renamed(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X, y)

    def describe(self):
        return "the same model"


def test_a_model_with_a_method_of_its_own_is_refused(monkeypatch):
    y = AGES.age > 40
    patched = LogisticRegression().fit(AGES, y)
    patched.decision_function = lambda X: np.ones(len(X))
    for theirs in (Strict(), make_pipeline(Doubling(), LogisticRegression())):
        with pytest.raises(TypeError, match=r"has its own (predict|transform)"):
            ew.wrap(theirs.fit(AGES, y), AGES)
    with pytest.raises(TypeError, match="has its own decision_function"):
        ew.wrap(patched, AGES)
    renamed = Renamed().fit(AGES, y)
    assert (ew.wrap(renamed, AGES).predict(AGES) == y).all()
    monkeypatch.setattr(LogisticRegression, "predict", Strict.predict)
    with pytest.raises(TypeError, match="has its own predict"):
        ew.wrap(renamed, AGES)


@pytest.mark.parametrize(("odd_age", "where"), [(30, "of X"), (31, "made-up rows")])
def test_a_difference_from_predict_is_refused(monkeypatch, odd_age, where):
    rows = pd.DataFrame({"age": [29, 30, 32, 33]})
    theirs = LogisticRegression().fit(rows, rows.age > 32)
    plain = LogisticRegression.predict

    def predict(self, X):
        return plain(self, X) ^ (X.age == odd_age).to_numpy()

    predict.__module__ = plain.__module__
    monkeypatch.setattr(LogisticRegression, "predict", predict)
    with pytest.raises(ValueError, match=where):
        ew.wrap(theirs, rows)


def tuned(**options):
    return TunedThresholdClassifierCV(pipeline(), cv=2, thresholds=10, **options)


@pytest.mark.parametrize(
    "theirs",
    [
        GridSearchCV(pipeline(), {"logisticregression__C": [0.01, 1]}, cv=2),
        tuned(),
        tuned(scoring=make_scorer(f1_score, pos_label="deny")),
        tuned(response_method="decision_function"),
        FixedThresholdClassifier(pipeline(), threshold=0.8),
        FixedThresholdClassifier(pipeline(), threshold=0.8, pos_label="deny"),
        pipeline(FixedThresholdClassifier(LinearSVC(), threshold=0.6, pos_label="deny")),
        FixedThresholdClassifier(FrozenEstimator(pipeline().fit(X, Y)), threshold=0.1),
    ],
    ids=range(8),
)
def test_searches_and_thresholds_are_read(theirs):
    theirs.fit(X, Y)
    others, _ = applicants(2000, seed=1)
    assert (ew.wrap(theirs, X).predict(others) == theirs.predict(others)).all()


def test_a_cutoff_is_on_the_second_class_probability():
    theirs = pipeline().fit(X, Y)
    is_granted = ew.wrap(theirs, X, cutoff=0.9).predict(X) == "grant"
    assert (is_granted == (theirs.predict_proba(X)[:, 1] >= 0.9)).all()
    with pytest.raises(ValueError, match="is a probability"):
        ew.wrap(theirs, X, cutoff=6)
    with pytest.raises(ValueError, match="gives none"):
        ew.wrap(pipeline(LinearSVC()).fit(X, Y), X, cutoff=0.5)
    with pytest.raises(ValueError, match="has 3"):
        ew.wrap(pipeline().fit(X, X.grade), X, cutoff=0.5)


def test_ranges_are_rounded_outwards_or_given():
    theirs = LogisticRegression().fit(AGES, AGES.age + 9 * AGES.member > 40)

    def ranges(**options):
        return ew.Explainer(ew.wrap(theirs, AGES, **options)).sufficient(AGES.iloc[0]).ranges

    assert ranges() == {"age": (17, 80)}
    assert ranges(ranges={"age": (0, 120), "member": (0, 3)}) == {"age": (0, 120), "member": (0, 3)}
    assert ranges(ranges=(0, 99)) == {"age": (0, 99), "member": (0, 99)}
    for bad in [(3, 1), (0, np.nan), 5, {"age": "wide"}, {"height": (0, 1)}, (0, np.inf)]:
        with pytest.raises(ValueError, match="range"):
            ranges(ranges=bad)
    with pytest.raises(ValueError, match="'job', which the model does not read as a number"):
        ew.wrap(pipeline().fit(X, Y), X, ranges={"job": (0, 1)})


def test_a_column_that_was_taken_for_zeros_and_ones_takes_nothing_else():
    model = ew.wrap(LogisticRegression().fit(AGES, AGES.age > 40), AGES)
    assert "only 0 and 1" in model.domain_.premise
    with pytest.raises(ValueError, match="'member' holds '2'"):
        model.predict(AGES.assign(member=2))


@pytest.mark.parametrize("white", [16, 1])
def test_every_pixel_has_the_whole_grey_range(white):
    images, digits = load_digits(n_class=2, return_X_y=True)
    images = images * white / 16
    assert images[:, 0].max() == 0
    model = ew.wrap(LogisticRegression().fit(images, digits), images)
    assert set(zip(*model.domain_.ranges, strict=True)) == {(0, white)}
    why = ew.Explainer(model)
    assert len(why.sufficient(images[0], radius=0.3)) < len(why.sufficient(images[0]))


def test_bad_calls_name_their_cause():
    theirs = pipeline().fit(X, Y)
    with pytest.raises(NotFittedError):
        ew.wrap(LogisticRegression(), AGES)
    with pytest.raises(ValueError, match="no rows"):
        ew.wrap(theirs, X.head(0))
    with pytest.raises(ValueError, match="age"):
        ew.wrap(theirs, X.drop(columns="age"))
    with pytest.raises(TypeError, match="not the class"):
        ew.wrap(LogisticRegression, X)
    with pytest.raises(TypeError, match="str has no exact decision"):
        ew.wrap("model.pkl", X)
    with pytest.raises(TypeError, match="DataFrame has no exact decision"):
        ew.wrap(X, theirs)


def test_one_of_our_models_wraps_as_itself():
    neuron = ew.BudgetedNeuron(budget=8).fit(X, Y)
    assert (ew.wrap(neuron, X).predict(X) == neuron.predict(X)).all()
    moved = ew.wrap(neuron, X, cutoff=0.9).predict(X)
    assert (moved == neuron.with_cutoff(0.9).predict(X)).all()


def test_a_linear_model_loads_no_heavy_library():
    program = (
        "import sys, expwidgets as ew; from sklearn.linear_model import Ridge;"
        "X = [[0], [2]]; ew.wrap(Ridge().fit(X, [0, 1]), X);"
        "print({'torch', 'numba', 'treelite', 'xgboost'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_a_float32_model_keeps_a_margin_for_its_rounding():
    rng = np.random.default_rng(0)
    rows = rng.normal(1000, 1, (200, 40)).astype(np.float32)
    theirs = pipeline().set_params(columntransformer=StandardScaler())
    theirs.fit(rows, rows[:, :10].sum(axis=1) > 10_000)
    why = ew.Explainer(ew.wrap(theirs, rows))
    is_helped = theirs[-1].coef_[0] > 0
    for row in rows[:10]:
        reason = why.sufficient(row)
        worst = np.where(is_helped == reason.prediction, reason.box.low, reason.box.high)
        assert theirs.predict(worst[None].astype(np.float32))[0] == reason.prediction


def test_a_wrapped_tree_takes_a_cutoff_and_still_covers_every_number():
    theirs = DecisionTreeRegressor().fit(AGES, AGES.age // 20)
    model = ew.wrap(ew.wrap(theirs, AGES), AGES, cutoff=2)
    assert (model.predict(AGES) == (theirs.predict(AGES) >= 2)).all()
    assert not ew.Explainer(model).sufficient(AGES.iloc[0]).ranges


def test_one_row_tells_no_ranges():
    theirs = LogisticRegression().fit(AGES, AGES.age > 40)
    with pytest.raises(ValueError, match="one row, which tells no range of 'age'"):
        ew.testing.assert_ignores(theirs, "age", X=AGES[:1])
    assert ew.Explainer(ew.wrap(theirs, AGES[:1], ranges={"age": (18, 80)})).depends_on("age")
