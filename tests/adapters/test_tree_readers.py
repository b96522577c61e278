"""Snapshots of tree models against each library's own predictions, around every threshold."""

import pickle

import lightgbm
import numpy as np
import pytest
import scipy.sparse
import xgboost
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, tree
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

from expwidgets.adapters import tree_models
from expwidgets.adapters.curves import Curve
from expwidgets.adapters.inputs import Cutoff, Input, Inputs
from expwidgets.data.domain import Domain
from expwidgets.data.features import Number

COLUMNS = 4
DOMAIN = Domain(tuple(Number(f"x{column}", missing=True) for column in range(COLUMNS)))
SOURCES = tuple(Input(column, np.array([0, np.nan]), Curve()) for column in range(COLUMNS))

FEW = {"n_estimators": 6, "random_state": 0}
XGB = {"max_depth": 3, "n_jobs": 1, **FEW}
LGBM = {"num_leaves": 6, "min_child_samples": 5, "n_jobs": 1, "verbose": -1, **FEW}
HISTOGRAM = {"max_iter": 6, "max_leaf_nodes": 6, "min_samples_leaf": 5}
BAGGED = {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}

CLASSIFIERS = [
    tree.DecisionTreeClassifier(max_depth=5),
    tree.ExtraTreeClassifier(max_depth=5, random_state=0),
    ensemble.RandomForestClassifier(max_depth=4, **FEW),
    ensemble.ExtraTreesClassifier(max_leaf_nodes=12, class_weight="balanced", **FEW),
    ensemble.GradientBoostingClassifier(**FEW),
    ensemble.GradientBoostingClassifier(n_estimators=30, n_iter_no_change=1, tol=0.03),
    ensemble.GradientBoostingClassifier(init="zero", **FEW),
    ensemble.HistGradientBoostingClassifier(**HISTOGRAM),
    XGBClassifier(**XGB),
    XGBClassifier(missing=0.0, **XGB),
    XGBClassifier(booster="dart", rate_drop=0.4, **XGB),
    XGBRFClassifier(**XGB),
    LGBMClassifier(**LGBM),
    LGBMClassifier(zero_as_missing=True, **LGBM),
    LGBMClassifier(use_missing=False, sigmoid=0.7, **LGBM),
    LGBMClassifier(boosting_type="dart", **LGBM),
    LGBMClassifier(**BAGGED, **LGBM),
]
REGRESSORS = [
    tree.DecisionTreeRegressor(max_depth=5),
    ensemble.RandomForestRegressor(max_depth=4, **FEW),
    ensemble.ExtraTreesRegressor(max_depth=4, **FEW),
    ensemble.GradientBoostingRegressor(loss="huber", **FEW),
    ensemble.HistGradientBoostingRegressor(**HISTOGRAM),
    ensemble.HistGradientBoostingRegressor(loss="poisson", **HISTOGRAM),
    XGBRegressor(**XGB),
    XGBRegressor(base_score=0.3, objective="reg:absoluteerror", **XGB),
    XGBRegressor(objective="count:poisson", **XGB),
    XGBRegressor(objective="reg:logistic", **XGB),
    XGBRegressor(booster="dart", rate_drop=0.4, **XGB),
    LGBMRegressor(**LGBM),
    LGBMRegressor(reg_sqrt=True, **LGBM),
    LGBMRegressor(objective="tweedie", **LGBM),
    LGBMRegressor(objective="cross_entropy", **LGBM),
    LGBMRegressor(**BAGGED, **LGBM),
]


def takes_gaps(model):
    return not type(model).__name__.startswith("GradientBoosting")


def table(classes=0, gaps=True):
    """Rows, and classes or else numbers between 0 and 1."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, COLUMNS)) * [1, 1000, 1, 1]
    X[:, 2] = X[:, 2].round(1)
    X[:, 3] = rng.integers(6, size=300)
    score = X[:, 0] + X[:, 1] / 1000 * X[:, 2] + 2 * (X[:, 3] % 3 == 0) + rng.normal(size=300) / 2
    if gaps:
        X[(rng.random(300) < 0.3) & (score > 0), 0] = np.nan
    ranks = (score.argsort().argsort() + 0.5) / 300
    return X, (ranks**2 * classes).astype(int) if classes else ranks


def snapshot(model, cutoff=None, is_sparse=False):
    return tree_models.read(model, Inputs(DOMAIN, SOURCES, is_sparse=is_sparse), cutoff)


def probes(model, X, dtype):
    """Rows with one number at, just below or just above a threshold, or at an odd value."""
    trees = tree_models._module(model).read(model).trees
    rng = np.random.default_rng(1)
    blocks = [X]
    for column in range(COLUMNS):
        limits = np.concatenate([t.threshold[(t.left >= 0) & (t.column == column)] for t in trees])
        limits = np.unique([0, 1e-35, -1e-35, -1, -0.5, 1, 2.5, 99, *limits[abs(limits) < 1e30]])
        single = limits.astype(np.float32)
        neighbours = [np.nextafter(single, np.float32(end)) for end in (-np.inf, np.inf)]
        # Halfway between two float32 numbers, rounding changes its direction.
        halves = [(single.astype(float) + neighbour) / 2 for neighbour in neighbours]
        centres = np.concatenate([limits, single, *neighbours, *halves])
        numbers = [centres, np.nextafter(centres, -np.inf), np.nextafter(centres, np.inf)]
        numbers = np.concatenate([*numbers, [np.nan] * 30 if takes_gaps(model) else []])
        rows = rng.choice(X, 4 * len(numbers))
        rows[:, column] = np.tile(numbers, 4)
        blocks.append(rows)
    return np.concatenate(blocks).astype(dtype)


def check_equal(model, X):
    engine = snapshot(model)
    for dtype in (np.float32, np.float64):
        rows = probes(model, X, dtype)
        predicted = engine.predictions(rows.astype(float))
        if is_classifier(model):
            np.testing.assert_array_equal(predicted, model.predict(rows))
            chances = engine.probabilities(rows.astype(float))
            np.testing.assert_allclose(chances, model.predict_proba(rows), rtol=0, atol=3e-7)
        elif engine.regression.ensemble.link.kind == "identity":
            np.testing.assert_array_equal(predicted, model.predict(rows))
        else:
            # Implementations of exp differ in their last digit.
            theirs = model.predict(rows)
            np.testing.assert_allclose(predicted, theirs, rtol=2 * np.finfo(theirs.dtype).eps)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda model: type(model).__name__)
def test_a_classifier_predicts_as_its_library_does(model, classes):
    X, y = table(classes, takes_gaps(model))
    check_equal(clone(model).fit(X, y), X)


@pytest.mark.parametrize("model", REGRESSORS, ids=lambda model: type(model).__name__)
def test_a_regressor_predicts_as_its_library_does(model):
    X, y = table(gaps=takes_gaps(model))
    check_equal(clone(model).fit(X, y), X)


@pytest.mark.parametrize("classes", [2, 3])
def test_xgboost_sums_are_the_very_same_float32_numbers(classes):
    X, y = table(classes)
    model = XGBClassifier(n_estimators=60, n_jobs=1).fit(X, y)
    margins = model.predict(X, output_margin=True).reshape(len(X), -1)
    np.testing.assert_array_equal(snapshot(model).ensemble.sums(X), margins)


def test_whole_numbers_as_native_categories():
    X, y = table()
    check_equal(LGBMRegressor(min_data_per_group=5, **LGBM).fit(X, y, categorical_feature=[3]), X)
    for most in (1, 10):
        options = {"feature_types": list("qqqc"), "max_cat_to_onehot": most}
        check_equal(XGBRegressor(enable_categorical=True, **options, **XGB).fit(X, y), X)


def test_early_stopping_keeps_the_rounds_that_predict_uses():
    X, y = table()
    held_out = [(X[200:], y[200:])]
    model = XGBRegressor(early_stopping_rounds=5, n_jobs=1)
    model.fit(X[:200], y[:200], eval_set=held_out, verbose=False)
    check_equal(model, X)
    booster = model.get_booster()
    np.testing.assert_array_equal(
        snapshot(booster).predictions(X), tree_models.responses(booster, X)
    )
    assert len(snapshot(booster).regression.ensemble.roots) == model.best_iteration + 6

    booster = lightgbm.train(
        {"learning_rate": 0.8, "verbose": -1, "num_threads": 1},
        lightgbm.Dataset(X[:200], y[:200]),
        valid_sets=lightgbm.Dataset(*held_out[0]),
        callbacks=[lightgbm.early_stopping(5, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.num_trees()
    np.testing.assert_array_equal(snapshot(booster).predictions(X), booster.predict(X))


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (XGBClassifier(**XGB), 2),
        (XGBClassifier(booster="dart", rate_drop=0.4, **XGB), 3),
        (XGBClassifier(objective="multi:softmax", **XGB), 3),
        (LGBMClassifier(**LGBM), 2),
        (LGBMClassifier(**LGBM), 3),
    ],
)
def test_a_booster_predicts_its_likeliest_class(model, classes):
    X, y = table(classes)
    model.fit(X, y)
    booster = model.get_booster() if isinstance(model, XGBClassifier) else model.booster_
    rows = probes(model, X, np.float64)
    expected = tree_models.responses(booster, rows).argmax(axis=1)
    np.testing.assert_array_equal(snapshot(booster).predictions(rows), expected)


def test_xgboost_reads_the_zeros_of_a_sparse_matrix_as_gaps():
    X, y = table(gaps=False)
    model = XGBRegressor(**XGB).fit(scipy.sparse.csr_matrix(X), y)
    predicted = snapshot(model, is_sparse=True).predictions(X)
    np.testing.assert_array_equal(predicted, model.predict(scipy.sparse.csr_matrix(X)))
    assert (predicted != model.predict(X)).any()


@pytest.mark.parametrize("class_index", [0, 1])
@pytest.mark.parametrize("model", [CLASSIFIERS[2], XGBClassifier(**XGB), LGBMClassifier(**LGBM)])
def test_a_cutoff_that_equals_a_probability_includes_it(model, class_index):
    X, y = table(2)
    model = clone(model).fit(X, y)
    chances = model.predict_proba(X)[:, class_index]
    for cutoff in [0.0, 1.0, *chances[:10].tolist()]:
        engine = snapshot(model, Cutoff(cutoff, class_index=class_index))
        np.testing.assert_array_equal(engine.decide(X) == class_index, chances >= cutoff)


@pytest.mark.parametrize(
    ("model", "classes", "name"),
    [
        (XGBClassifier(objective="binary:hinge", **XGB), 2, "binary:hinge"),
        (XGBRegressor(booster="gblinear", n_estimators=2), 0, "gblinear"),
        (XGBClassifier(multi_strategy="multi_output_tree", **XGB), 3, "multi_output_tree"),
        (XGBRegressor(objective="reg:quantileerror", quantile_alpha=[0.1, 0.9], **XGB), 0, "2 t"),
        (LGBMClassifier(objective="multiclassova", **LGBM), 3, "multiclassova"),
        (LGBMRegressor(linear_tree=True, **LGBM), 0, "linear_tree"),
        (LGBMRegressor(objective=lambda y, p: (p - y, np.ones(len(y))), **LGBM), 0, "custom"),
        (ensemble.GradientBoostingRegressor(init=LinearRegression(), **FEW), 0, "LinearRegression"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(model, classes, name):
    model.fit(*table(classes, gaps=False))
    with pytest.raises(ValueError, match=name):
        snapshot(model)


@pytest.mark.parametrize("model", [CLASSIFIERS[0], XGBClassifier(**XGB), LGBMClassifier(**LGBM)])
def test_a_model_with_no_test_needs_no_reason(model):
    X, y = table(2)
    engine = snapshot(clone(model).fit(np.ones_like(X), y))
    assert str(engine.query(X[0]).sufficient()) == "always"


def test_a_snapshot_outlives_its_model_and_pickles_without_its_workspace():
    X, y = table(2)
    model = clone(CLASSIFIERS[2]).fit(X, y)
    engine = snapshot(model)
    reasons = engine.reasons(X[:5])
    model.fit(X, 1 - y)
    saved = pickle.dumps(engine)
    assert len(saved) < 50_000
    assert pickle.loads(saved).reasons(X[:5]) == reasons


def test_a_booster_from_train_is_read():
    X, y = table()
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(X, y), 5)
    np.testing.assert_array_equal(snapshot(booster).predictions(X), booster.inplace_predict(X))


@pytest.mark.parametrize("model", [REGRESSORS[1], XGBRegressor(**XGB), LGBMRegressor(**LGBM)])
def test_thresholds_pull_back_through_rising_and_falling_columns_of_one_feature(model):
    columns = (
        Input(0, np.array([0, 0.25]), lambda raw: (raw - 0.1) / 3),
        Input(0, np.array([0, np.nan]), lambda raw: -0.7 * raw),
        Input(0, np.array([0.0, 1.0])),
        Input(1, np.array([0, np.nan]), np.arcsinh),
    )
    inputs = Inputs(DOMAIN, columns)
    X, y = table()
    model = clone(model).fit(inputs.values(X), y)
    engine = tree_models.read(model, inputs, None)
    edges = engine.regression.ensemble.grid.by_feature[0].edges
    numbers = [np.nan, *edges, *np.nextafter(edges, np.inf)] * 20
    rows = np.random.default_rng(0).choice(X, len(numbers))
    rows[:, 0] = numbers
    np.testing.assert_array_equal(engine.predictions(rows), model.predict(inputs.values(rows)))


def test_a_change_avoids_the_one_number_that_is_read_as_a_gap():
    odd = float(np.float32(0.123456789))
    X = np.zeros((300, COLUMNS))
    X[:, 0] = np.repeat([odd, -5, 5], 100)
    model = XGBClassifier(missing=odd, n_jobs=1).fit(X, np.repeat([1, 0, 0], 100))
    domain = Domain(tuple(Number(f"x{column}") for column in range(COLUMNS)))
    query = tree_models.read(model, Inputs(domain, SOURCES), None).query(X[100])
    # XGBoost sends the numbers beyond its training range the way of the gaps.
    assert abs(query.contrastive().values[0]) > 5
