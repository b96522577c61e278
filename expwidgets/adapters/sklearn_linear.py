"""The reader of scikit-learn's linear classifiers and regressors, and of BernoulliNB."""

import math

import numpy as np

from ..data.arrays import Floats, Mask, ModelLike
from ..data.domain import Domain
from ..logic.engine import Engine
from ..logic.neurons.engine import NeuronEngine
from ..logic.neurons.linear import HighestScore, LinearEngine, LinearRegression, ScoreInRange
from ..logic.regression import RegressionEngine
from ..logic.trees.floats import first_true
from .inputs import Cutoff, Inputs
from .library_classes import class_name
from .linear_inputs import Weights, linear_neuron, linear_scores, neuron_on_variables

_KERNEL_MACHINES = ("SVC", "NuSVC", "SVR", "NuSVR")
_OTHERS = ("LinearSVC", "LinearSVR", "LinearDiscriminantAnalysis", "BernoulliNB")
# These are among the linear models, but predict something other than a weighted sum.
_NOT_SUMS = ("PoissonRegressor", "GammaRegressor", "TweedieRegressor", "SGDOneClassSVM")
_LOGISTIC = ("LogisticRegression", "LogisticRegressionCV", *_OTHERS[2:])


def reads(model: ModelLike) -> bool:
    name = class_name(model)
    if name in _KERNEL_MACHINES:
        return bool(model.kernel == "linear")
    is_linear = class_name(model, "sklearn.linear_model") and name != "RANSACRegressor"
    return name in _OTHERS or bool(is_linear and name not in _NOT_SUMS)


def first_steps(model: ModelLike) -> list[ModelLike]:
    if class_name(model) != "BernoulliNB" or model.binarize is None:
        return []
    from sklearn.preprocessing import Binarizer

    return [Binarizer(threshold=model.binarize)]


def _weights(model: ModelLike) -> Weights:
    if class_name(model) == "BernoulliNB":
        with np.errstate(divide="ignore", invalid="ignore"):
            off = np.log(1 - np.exp(model.feature_log_prob_))
            matrix = model.feature_log_prob_ - off
            biases = model.class_log_prior_ + off.sum(axis=1)
            if len(biases) == 2:
                matrix = np.diff(matrix, axis=0)
                biases = np.diff(biases)
    else:
        matrix = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
        matrix = np.atleast_2d(matrix)
        biases = np.broadcast_to(model.intercept_, len(matrix))
    if not (np.isfinite(matrix).all() and np.isfinite(biases).all()):
        raise ValueError("the model has weights that are not finite. Fit it with smoothing.")
    return Weights(np.array(matrix, np.float64), np.array(biases, np.float64))


def _least_score(model: ModelLike, cutoff: Cutoff | None) -> float:
    """The lowest score for which the second class is predicted."""
    name = class_name(model)
    if cutoff is None:
        # Only libsvm gives a tie to the second class.
        return 0.0 if name in _KERNEL_MACHINES else math.nextafter(0, 1)
    score = cutoff.value
    if cutoff.response == "probability":
        if name not in _LOGISTIC and getattr(model, "loss", "") != "log_loss":
            raise TypeError(
                f"this {name}'s probability is not the logistic function of its score. Set the "
                "threshold on the score, with response_method='decision_function'."
            )
        score = _logit(cutoff.value)
    return score if cutoff.class_index == 1 else math.nextafter(-score, math.inf)


def _is_logistic(model: ModelLike) -> bool:
    """Whether `predict_proba` is the logistic function, or the softmax, of the scores."""
    scheme = getattr(model, "multi_class", "")
    if len(model.classes_) == 2:
        has_log_loss = class_name(model) in _LOGISTIC or getattr(model, "loss", "") == "log_loss"
        return has_log_loss and scheme != "multinomial"
    is_one_against_rest = scheme == "ovr" or getattr(model, "solver", "") == "liblinear"
    return class_name(model) in _LOGISTIC and not is_one_against_rest


def _logit(chance: float) -> float:
    from scipy.special import expit

    def reaches(scores: Floats) -> Mask:
        return np.asarray(expit(scores) >= chance)

    return float(np.clip(first_true(reaches), -1e30, 1e30))


def read_on_variables(model: ModelLike, domain: Domain) -> Engine | None:
    """The neuron of a classifier on the domain's variables. None if it needs the full `read`."""
    classes = np.array(getattr(model, "classes_", ()))
    name = class_name(model)
    is_binarized = name == "BernoulliNB" and not 0 <= (model.binarize or 0) < 1
    if len(classes) < 2 or is_binarized or (name in _KERNEL_MACHINES and len(classes) > 2):
        return None
    least = _least_score(model, None)
    return NeuronEngine(neuron_on_variables(_weights(model), domain, classes, least))


def read(model: ModelLike, inputs: Inputs, cutoff: Cutoff | None) -> Engine:
    weights = _weights(model)
    name = type(model).__name__
    classes = getattr(model, "classes_", None)
    is_single = inputs.is_single or getattr(model, "coef_", weights.matrix).dtype == np.float32
    if classes is None:
        return RegressionEngine(LinearRegression(linear_scores(weights, inputs, is_single)))
    if class_name(model) in _KERNEL_MACHINES and len(classes) > 2:
        raise TypeError(f"with more than two classes, {name} votes on pairs. Use LinearSVC.")
    if len(classes) < 2:
        raise ValueError(f"this {name} knows one class, so it decides nothing.")
    classes = np.array(classes)
    least = _least_score(model, cutoff)
    if not inputs.domain.has_numbers:
        return NeuronEngine(linear_neuron(weights, inputs, classes, least))
    scores = linear_scores(weights, inputs, is_single)
    engine: LinearEngine
    if len(classes) > 2:
        engine = HighestScore(scores, classes)
    else:
        engine = ScoreInRange(scores, least, math.inf, classes)
    engine.is_logistic = _is_logistic(model)
    return engine
