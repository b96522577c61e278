"""From a linear model's weights on a pipeline's columns, to its terms for the raw features."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..data.arrays import Floats, Labels
from ..data.domain import Domain
from ..data.features import Binned, Categorical, Feature
from ..logic.neurons.linear_scores import Bend, LinearScores, Sums
from ..logic.neurons.neuron import Neuron
from .inputs import Inputs

_FLOAT32_ROUNDING = 2.0**-24
_FLOAT64_ROUNDING = 2.0**-51
# Beside a sum's terms: the bias, and the steps that each input has been through.
_EXTRA_ROUNDINGS = 8


class Weights(NamedTuple):
    """The scores `columns @ matrix.T + biases`."""

    matrix: Floats
    biases: Floats

    def before(self, inputs: Inputs) -> "Weights":
        """The same scores, from the columns as they are before any mixing."""
        if inputs.mixing is None:
            return self
        weights, bias = inputs.mixing
        return Weights(self.matrix @ weights.T, self.matrix @ bias + self.biases)

    def sizes(self, inputs: Inputs) -> "Weights":
        """`before`, with every term made positive."""
        matrix = np.abs(self.matrix)
        if inputs.mixing is None:
            return Weights(matrix, np.abs(self.biases))
        weights, bias = map(np.abs, inputs.mixing)
        return Weights(matrix @ weights.T, matrix @ bias + np.abs(self.biases))


def _as_variables(feature: Feature, table: Floats) -> tuple[Floats, float]:
    """Weights on a feature's variables, and a constant, which together give a value's entry."""
    if isinstance(feature, Categorical):
        return table, 0.0
    if isinstance(feature, Binned):
        steps = np.diff(table)
        # The values after the ranges, such as a gap, have no order.
        count = len(feature.thresholds)
        steps[count:] = table[count + 1 :] - table[0]
        return steps, table[0]
    # A column that comes of a 0/1 column or of a group follows one of the variables.
    weights = np.zeros(feature.truth.shape[1])
    for variable, is_on in enumerate(feature.truth.T):
        if 0 < is_on.sum() < len(is_on) and np.ptp(table[is_on]) == np.ptp(table[~is_on]) == 0:
            weights[variable] = table[is_on][0] - table[~is_on][0]
            return weights, table[~is_on][0]
    return weights, table[0]


def linear_neuron(weights: Weights, inputs: Inputs, classes: Labels, least: float) -> Neuron:
    """The neuron of a classifier over finite features. One score gives class 1 from `least` up."""
    domain = inputs.domain
    matrix, biases = weights.before(inputs)
    on_variables = np.zeros((len(biases), len(domain.variables)))
    for column, column_weights in zip(inputs.columns, matrix.T, strict=True):
        shares, constant = _as_variables(domain.features[column.feature], column.table)
        on_variables[:, domain.variables_of(column.feature)] += np.outer(column_weights, shares)
        biases = biases + column_weights * constant
    return neuron_on_variables(Weights(on_variables, biases), domain, classes, least)


def neuron_on_variables(weights: Weights, domain: Domain, classes: Labels, least: float) -> Neuron:
    """`linear_neuron`, for weights on the domain's own variables."""
    on_variables, biases = weights
    if len(biases) > 1:
        return Neuron(on_variables, -biases, domain, classes)
    bias = float(biases[0])
    # Every score is a multiple of this, so the threshold can be one too.
    unit = Fraction(1, max(n.as_integer_ratio()[1] for n in (*on_variables[0].tolist(), bias)))
    threshold = math.ceil(Fraction(least) / unit) * unit - Fraction(bias)
    return Neuron(on_variables[0], threshold, domain, classes)


def linear_scores(weights: Weights, inputs: Inputs, is_single: bool) -> LinearScores:
    """The scores of a linear model over any features."""
    domain = inputs.domain
    matrix, biases = weights.before(inputs)
    sizes, bias_sizes = (part.max(axis=0) for part in weights.sizes(inputs))
    count = len(domain.features)
    tables = np.zeros((len(biases), count, max(domain.sizes)))
    slopes = np.zeros((len(biases), count))
    slope_sizes = np.zeros(count)
    fences = np.tile([[-np.inf], [np.inf]], count)
    bends: dict[int, Bend] = {}
    shapes: dict[int, object] = {}
    for column, column_weights, size in zip(inputs.columns, matrix.T, sizes, strict=True):
        if not column_weights.any():
            continue
        feature = column.feature
        table = column.table.copy()
        if column.curve is not None:
            affine = column.curve.affine
            shape = column.curve if affine is None else (affine.low, affine.high)
            if shapes.setdefault(feature, shape) != shape:
                raise TypeError(
                    f"column {domain.features[feature].name!r} reaches the model along two "
                    "different curves, whose sum need not be monotone. Give each a copy of it."
                )
            if affine is None:
                bends[feature] = column.curve
            else:
                fences[:, feature] = affine.low, affine.high
            slope, table[0] = (1.0, 0.0) if affine is None else affine[:2]
            slopes[:, feature] += column_weights * slope
            slope_sizes[feature] += size * abs(slope)
        tables[:, feature, : len(table)] += np.outer(column_weights, table)
        bias_sizes += size * np.abs(table).max()
    varies = (tables != tables[:, :, :1]) & domain.exists
    is_read = varies.any(axis=(0, 2)) | slopes.any(axis=0)
    support = np.flatnonzero(is_read)
    offsets = biases + tables[:, ~is_read, 0].sum(axis=1)
    roundings = len(inputs.columns) + weights.matrix.shape[1] * (inputs.mixing is not None)
    share = (roundings + _EXTRA_ROUNDINGS) * (_FLOAT32_ROUNDING if is_single else _FLOAT64_ROUNDING)
    scores = LinearScores(
        domain,
        support,
        Sums(tables[:, support], slopes[:, support], offsets),
        fences[:, support],
        error_slopes=share * slope_sizes[support],
        error_offset=float(share * bias_sizes),
        bends={place: bends[f] for place, f in enumerate(support.tolist()) if f in bends},
    )
    _require_finite(scores)
    return scores


def _require_finite(scores: LinearScores) -> None:
    ends = np.array(scores.domain.ranges)[:, scores.support]
    is_finite = np.isfinite(scores.levels(ends)).all(axis=0)
    if not is_finite.all():
        name = scores.domain.features[scores.support[is_finite.argmin()]].name
        raise ValueError(f"a proof about a linear model needs a finite range of {name!r}.")
