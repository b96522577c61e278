"""Linear models: on 0/1 columns they are neurons, and on numbers they have an engine."""

import itertools

import numpy as np
import pandas as pd
import pytest
from applicants import applicants, by_kind, inputs_in, rows_of
from brute_force import bits
from loans import loans
from sklearn import linear_model, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Perceptron, Ridge, RidgeClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

import expwidgets as ew

BITS = bits(6)
CLASSIFIERS = [LogisticRegression, Perceptron, RidgeClassifier, svm.LinearSVC, BernoulliNB]


def labelled(X, classes, rng):
    scores = (X - X.mean(axis=0)) @ rng.normal(size=(X.shape[1], classes))
    return np.take(
        ["a", "b", "c", "d"], (scores + rng.normal(size=scores.shape) / 4).argmax(axis=1)
    )


@pytest.mark.parametrize("kind", CLASSIFIERS)
@pytest.mark.parametrize("classes", [2, 3])
def test_on_zeros_and_ones_a_linear_model_is_a_neuron(kind, classes):
    rng = np.random.default_rng(0)
    X = (rng.random((200, 6)) < 0.5).astype(int)
    theirs = kind().fit(X, labelled(X, classes, rng))
    model = ew.wrap(theirs, X)
    predictions = theirs.predict(BITS)
    reasons = ew.Explainer(model).sufficient_per_row(BITS)
    for prediction, reason in zip(predictions, reasons, strict=True):
        assert reason.prediction == prediction
        assert (predictions[reason.covers(BITS)] == prediction).all()
    rounding = ew.round_weights(model, 12)
    rounded = rounding.neuron.predict(BITS)
    assert np.abs(rounding.neuron.weights).sum(axis=-1).max() <= 12
    assert rounding.agreement == (rounded == predictions).mean() > 0.7
    assert ew.compile(rounding.neuron, label="a").count() == (rounded == "a").sum()


def test_a_pipeline_behind_the_encoder_needs_no_rows():
    X, y = loans()
    model = make_pipeline(ew.Encoder(), LogisticRegression()).fit(X, y)
    reason = ew.Explainer(model).sufficient(X.iloc[0])
    assert (model.predict(X)[reason.covers(X)] == reason.prediction).all()
    assert "port = Sand" in str(reason)
    assert (ew.wrap(model, X).predict(X) == model.predict(X)).all()
    with pytest.raises(ValueError, match="round_weights"):
        ew.compile(model)
    assert "1,500 rows" in repr(ew.round_weights(model, 200, X))


@pytest.mark.parametrize(
    "final",
    [
        RidgeClassifier(),
        BernoulliNB(),
        BernoulliNB(binarize=1.0),
        svm.SVC(kernel="linear"),
        Ridge(),
    ],
)
def test_a_pipeline_behind_the_encoder_gets_true_reasons_without_rows(final):
    X, y = loans()
    X = X[:200]
    model = make_pipeline(ew.Encoder(), final).fit(X, np.unique(y, return_inverse=True)[1][:200])
    cutoff = None if hasattr(final, "classes_") else 0.5
    expected = model.predict(X) if cutoff is None else model.predict(X) >= cutoff
    reasons = ew.Explainer(model, cutoff=cutoff).sufficient_per_row(X[:20])
    assert [reason.prediction for reason in reasons] == expected[:20].tolist()
    for reason in reasons:
        assert (expected[reason.covers(X)] == reason.prediction).all()


def test_several_targets_behind_the_encoder_are_refused():
    targets = np.random.default_rng(0).integers(2, size=(16, 3))
    model = make_pipeline(ew.Encoder(), RidgeClassifier()).fit(bits(4), targets)
    with pytest.raises(TypeError, match="several targets"):
        ew.Explainer(model)


@pytest.mark.parametrize(("theirs", "at_zero"), [(Perceptron(), 0), (svm.SVC(kernel="linear"), 1)])
@pytest.mark.parametrize("X", [[[-1], [1]], [[1, 0], [0, 1]]])
def test_a_tie_goes_where_the_model_sends_it(theirs, at_zero, X):
    theirs.set_params(**{"fit_intercept": False} if at_zero == 0 else {}).fit(X, [0, 1])
    origin = np.zeros((1, len(X[0])))
    assert theirs.decision_function(origin) == 0
    assert ew.wrap(theirs, X).predict(origin) == theirs.predict(origin) == at_zero


def small_case(kind, classes, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 2, (150, 5)).round(2)
    X[:, 4] = X[:, 4] > 0.5
    theirs = kind().fit(X, labelled(X, classes, rng))
    return theirs, ew.wrap(theirs, X), X


def corners(x, free, model):
    """A linear model's classes are convex, so the corners of a box settle all of it."""
    low, high = np.nan_to_num(model.domain_.ranges, neginf=0, posinf=1)
    choices = [(low[c], high[c]) if c in free else (x[c],) for c in range(len(x))]
    return np.array(list(itertools.product(*choices)))


SUBSETS = [set(s) for size in range(6) for s in itertools.combinations(range(5), size)]


@pytest.mark.parametrize(
    ("kind", "classes"),
    [
        (LogisticRegression, 2),
        (LogisticRegression, 4),
        (LinearDiscriminantAnalysis, 3),
        (svm.LinearSVC, 3),
        (lambda: svm.SVC(kernel="linear"), 2),
        (lambda: linear_model.SGDClassifier(random_state=0), 2),
    ],
)
def test_reasons_and_changes_equal_brute_force(kind, classes):
    theirs, model, X = small_case(kind, classes, seed=classes)
    why = ew.Explainer(model)
    costs = np.array([1, 3.5, 2, 0.5, 1.2])
    for x, label in zip(X[:6], theirs.predict(X), strict=False):
        stays = [(theirs.predict(corners(x, free, model)) == label).all() for free in SUBSETS]
        forcing = [set(range(5)) - free for free, kept in zip(SUBSETS, stays, strict=True) if kept]
        flipping = [free for free, kept in zip(SUBSETS, stays, strict=True) if not kept]
        for prices in (None, costs):
            each = np.ones(5) if prices is None else prices
            given = None if prices is None else dict(enumerate(prices))
            reason = why.sufficient(x, costs=given)
            change = why.contrastive(x, costs=given)
            for answer, sets in [(reason, forcing), (change, flipping)]:
                assert answer.proven_smallest
                assert set(answer.features) in sets
                cheapest = min(each[list(features)].sum() for features in sets)
                assert each[list(answer.features)].sum() == pytest.approx(cheapest)
            assert theirs.predict([change.counterfactual])[0] == change.alternative != label
            box = reason.box
            ends = [(box.low[c], box.high[c]) for c in range(4)] + [box.condition(4)]
            assert set(theirs.predict(list(itertools.product(*ends)))) == {label}
        minimal = {frozenset(s) for s in forcing if not any(other < s for other in forcing)}
        assert {frozenset(r.features) for r in why.sufficient_reasons(x)} == minimal


def test_a_change_to_a_chosen_class_is_no_larger_than_any_on_a_grid():
    theirs, model, X = small_case(LogisticRegression, 4, seed=4)
    why = ew.Explainer(model)
    grid = np.linspace(-1, 2, 25)
    for x, label in itertools.product(X[:3], theirs.classes_):
        if theirs.predict([x])[0] == label:
            continue
        change = why.contrastive(x, label=label)
        assert change.proven_smallest
        assert theirs.predict([change.counterfactual])[0] == label
        for free in itertools.combinations(range(5), len(change.features) - 1):
            choices = [((0, 1) if c == 4 else grid) if c in free else [x[c]] for c in range(5)]
            assert label not in theirs.predict(list(itertools.product(*choices)))


def test_a_row_beyond_the_range_stretches_it_and_a_radius_narrows_it():
    _, model, X = small_case(LogisticRegression, 2, seed=2)
    why = ew.Explainer(model)
    assert why.sufficient([9, 0, 0, 0, 1]).ranges["x0"][1] == 9
    near = why.sufficient(X[0], radius=0.01)
    assert len(near) < len(why.sufficient(X[0]))
    assert near.ranges["x1"] == pytest.approx((X[0, 1] - 0.03, X[0, 1] + 0.03), abs=0.003)


@pytest.mark.parametrize("classes", [2, 3])
def test_verdicts_on_dependence_and_direction(classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 1, (50, 3)), columns=["up", "faint", "unused"])
    theirs = LogisticRegression().fit(X, np.arange(50) % classes)
    # The faint column matters on so thin a slice that no probe finds it.
    theirs.coef_ = np.array([[0, 0, 0], [-4, 0, 0], [4, -1e-5, 0]])[-1 if classes == 2 else 0 :]
    theirs.intercept_ = np.array([0, 1, -2.0])[-1 if classes == 2 else 0 :]
    model = ew.wrap(theirs, X)
    why = ew.Explainer(model)
    top = classes - 1
    ew.testing.assert_ignores(model, "unused")
    ew.testing.assert_monotone(model, "up", label=top)
    ew.testing.assert_monotone(model, "faint", increasing=False, label=top)
    for verdict in (why.depends_on("faint"), why.monotone("faint", label=top)):
        before, after = pd.DataFrame(list(verdict.witness)).pipe(theirs.predict)
        assert before != after


@pytest.mark.parametrize("kind", [Ridge, linear_model.HuberRegressor, svm.LinearSVR])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_regressors_reason_keeps_its_prediction_near(kind):
    X, score = applicants()
    theirs = make_pipeline(by_kind(), kind()).fit(X, score)
    model = ew.wrap(theirs, X)
    predictions = theirs.predict(X)
    assert model.predict(X) == pytest.approx(predictions)
    assert (ew.wrap(theirs, X, cutoff=0.5).predict(X) == (predictions >= 0.5)).all()
    why = ew.Explainer(model)
    reason = why.sufficient(X.iloc[0], within=2.5)
    assert reason.proven_smallest
    inside = rows_of(model, X, inputs_in(reason.box, 500, np.random.default_rng(0)))
    assert 2 < np.abs(theirs.predict(inside) - predictions[0]).max() <= 2.5
    changed = why.contrastive(X.iloc[[0]], within=2.5).counterfactual
    assert abs(theirs.predict(changed)[0] - predictions[0]) > 2.5
    assert why.monotone("age")
    assert not why.monotone("debt")


def test_bernoulli_bayes_cuts_numbers_where_it_binarizes():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 3))
    theirs = BernoulliNB().fit(X, X[:, 0] > 0)
    model = ew.wrap(theirs, X)
    rows = np.array(list(itertools.product([-1e-300, 0, 5e-324], repeat=3)))
    assert (model.predict(rows) == theirs.predict(rows)).all()
    assert str(ew.Explainer(model).sufficient([1, 1, 1])) == "x0 > 0"


@pytest.mark.parametrize(
    ("theirs", "targets", "message"),
    [
        (svm.SVC(), np.arange(30) % 2, "SVC has no exact decision"),
        (svm.SVC(kernel="linear"), np.arange(30) % 3, "votes on pairs"),
        (linear_model.PoissonRegressor(), np.arange(30), "PoissonRegressor"),
        (Ridge(), np.ones((30, 2)), "several targets"),
        (RidgeClassifier(), np.arange(60).reshape(30, 2) % 3 % 2, "several targets"),
    ],
)
def test_other_models_are_refused_by_name(theirs, targets, message):
    X = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(TypeError, match=message):
        ew.wrap(theirs.fit(X, targets), X)
