"""Other libraries' classifiers over 0/1 inputs, as neurons with the very same float weights."""

import math
import sys
from fractions import Fraction
from typing import Any

import numpy as np

from ..data.domain import Domain
from ..data.table import Schema
from ..logic.neurons.neuron import Neuron


def neuron_of(model: Any) -> Neuron | None:
    """The neuron of a linear classifier or a BernoulliNB, alone or behind an `Encoder`."""
    if "sklearn" not in sys.modules:
        return None
    from sklearn.linear_model._base import LinearClassifierMixin
    from sklearn.naive_bayes import BernoulliNB
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import check_is_fitted

    from ..encoding.encoder import Encoder

    encoder = None
    if isinstance(model, Pipeline) and len(model) == 2 and isinstance(model[0], Encoder):
        encoder, model = model[0], model[1]
    if not isinstance(model, BernoulliNB | LinearClassifierMixin):
        return None
    check_is_fitted(model)
    if isinstance(model, BernoulliNB):
        if model.binarize is not None and not 0 <= model.binarize < 1:
            raise ValueError(f"binarize={model.binarize} is not for 0/1 inputs. Fit on X > that.")
        off = np.log(1 - np.exp(model.feature_log_prob_))
        weights, biases = model.feature_log_prob_ - off, model.class_log_prior_ + off.sum(axis=1)
    else:
        weights = np.atleast_2d(
            model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
        )
        biases = np.broadcast_to(model.intercept_, len(weights))
    if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
        raise ValueError("the model has weights that are not finite. Fit it with smoothing.")
    if encoder is not None and encoder.continuous_:
        raise ValueError("the Encoder leaves numbers whole. Give it thresholds.")
    if encoder is not None:
        domain = encoder.domain_
    elif hasattr(model, "feature_names_in_"):
        domain = Domain.binary(Schema(tuple(model.feature_names_in_), by_name=True))
    else:
        domain = Domain.binary(Schema.of_shape(weights.shape[1:]))
    if len(model.classes_) > 2:
        return Neuron(weights, -biases, domain, model.classes_)
    # The second class must score strictly more, which is by one unit of the finest fraction.
    rows = np.frompyfunc(Fraction, 1, 1)(np.column_stack([weights, biases]).astype(float))
    lead = rows[-1] - (rows[0] if len(rows) == 2 else 0)
    unit = Fraction(1, math.lcm(*(number.denominator for number in lead)))
    return Neuron(lead[:-1], unit - lead[-1], domain, model.classes_)
