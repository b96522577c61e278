"""What the readers of networks share: from layers behind a pipeline's columns, to an engine."""

import math
from collections.abc import Sequence

import numpy as np

from ..data.arrays import Labels
from ..data.domain import Domain
from ..logic.engine import Engine
from ..logic.networks.engine import classifier_engine
from ..logic.networks.feeds import Feed, Feeds
from ..logic.networks.network import Layer, Network, logit_of
from ..logic.networks.regression import NetworkRegression
from ..logic.regression import RegressionEngine
from .inputs import Cutoff, Input, Inputs


def _feed(domain: Domain, column: Input) -> Feed:
    name = domain.features[column.feature].name
    table = np.array(column.table[: domain.sizes[column.feature]], float)
    if column.curve is not None:
        table[0] = 0
    if not np.isfinite(table).all():
        raise ValueError(f"a gap in column {name!r} would reach the network. Impute it first.")
    if column.curve is None:
        return Feed(column.feature, table)
    affine = column.curve.affine
    if affine is None:
        raise TypeError(
            f"column {name!r} reaches the network through a step that is not linear, such as a "
            "logarithm. Transform the column first, and wrap the steps that follow."
        )
    center = -affine.offset / affine.slope
    return Feed(column.feature, table, True, center, 1 / affine.slope, (affine.low, affine.high))


def _least_logit(cutoff: Cutoff) -> float:
    """The lowest logit for which the second class is predicted."""
    logit = cutoff.value if cutoff.response == "score" else logit_of(cutoff.value)
    return logit if cutoff.class_index == 1 else math.nextafter(-logit, math.inf)


def network_engine(
    layers: Sequence[Layer],
    is_float32: bool,
    inputs: Inputs,
    classes: Labels | None,
    cutoff: Cutoff | None,
) -> Engine:
    """The engine of a classifier whose layers end in logits, or with no `classes`, a regressor."""
    feeds = Feeds.of(inputs.domain, [_feed(inputs.domain, column) for column in inputs.columns])
    layers = list(layers)
    if inputs.mixing is not None:
        layers.insert(0, Layer(*inputs.mixing))
    width = len(inputs.columns)
    for layer in layers:
        if len(layer.weights) != width:
            raise ValueError(f"a layer takes {len(layer.weights):,} inputs, but gets {width:,}.")
        if not (np.isfinite(layer.weights).all() and np.isfinite(layer.bias).all()):
            raise ValueError("the network has weights that are NaN or infinite. Train it again.")
        width = len(layer.bias)
    network = Network(tuple(layers), is_float32 or inputs.is_single)
    if classes is None:
        return RegressionEngine(NetworkRegression(network, feeds))
    least_logit = None if cutoff is None else _least_logit(cutoff)
    return classifier_engine(network, feeds, np.array(classes), least_logit)
