"""Other libraries' models."""

import numpy as np
import pytest
from brute_force import bits
from loans import loans
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import expwidgets as ew

BITS = bits(6)


@pytest.mark.parametrize(
    "kind", [LogisticRegression, Perceptron, RidgeClassifier, LinearSVC, BernoulliNB]
)
@pytest.mark.parametrize("classes", [2, 3])
def test_scikit_learn_models_keep_their_own_decisions(kind, classes):
    rng = np.random.default_rng(0)
    X = rng.random((200, 6)) < 0.5
    labels = (X @ rng.normal(size=(6, classes)) + rng.normal(size=(200, classes))).argmax(axis=1)
    model = kind().fit(X, np.take(["a", "b", "c"], labels))
    predictions = model.predict(BITS)
    for prediction, reason in zip(
        predictions, ew.Explainer(model).sufficient_per_row(BITS), strict=True
    ):
        assert reason.prediction == prediction
        assert (predictions[reason.covers(BITS)] == prediction).all()
    rounding = ew.round_weights(model, 12)
    assert np.abs(rounding.neuron.weights).sum(axis=-1).max() <= 12
    assert rounding.agreement == (rounding.neuron.predict(BITS) == predictions).mean() > 0.7
    assert (
        ew.compile(rounding.neuron, label="a").count()
        == (rounding.neuron.predict(BITS) == "a").sum()
    )


def test_a_pipeline_behind_the_encoder_speaks_in_the_tables_terms():
    X, y = loans()
    model = make_pipeline(ew.Encoder(), LogisticRegression()).fit(X, y)
    reason = ew.Explainer(model).sufficient(X.iloc[0])
    assert (model.predict(X)[reason.covers(X)] == reason.prediction).all()
    assert "port = Sand" in str(reason)
    with pytest.raises(ValueError, match="round_weights"):
        ew.compile(model)
    assert "1,500 rows" in repr(ew.round_weights(model, 200, X))
