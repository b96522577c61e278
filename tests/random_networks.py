"""Small random networks, and independent ways to find their witnesses."""

import itertools

import numpy as np

from expwidgets.data.domain import Domain
from expwidgets.data.features import Binary, Categorical, Number
from expwidgets.logic.networks.engine import NetworkEngine
from expwidgets.logic.networks.feeds import Feed, Feeds
from expwidgets.logic.networks.network import Layer, Network


def random_layers(rng, sizes, activation="relu"):
    activations = [activation] * (len(sizes) - 2) + ["linear"]
    return tuple(
        Layer(rng.normal(size=shape) * 2 / np.sqrt(shape[0]), rng.normal(size=shape[1]) / 3, name)
        for shape, name in zip(itertools.pairwise(sizes), activations, strict=True)
    )


def feeds_of(kinds):
    """A feature for each letter: a bit, a category, a number, a fenced one, or one with gaps."""
    features = []
    feeds = []
    for position, kind in enumerate(kinds):
        name = f"x{position}"
        if kind == "b":
            features.append(Binary(name))
            feeds.append(Feed(position, (-1, 1)))
        elif kind == "c":
            features.append(Categorical(name, ("p", "q", "r")))
            feeds += [Feed(position, row) for row in np.eye(3)]
        else:
            features.append(Number(name, 10, 30, missing=kind == "g"))
            fences = (12, 25) if kind == "f" else (-np.inf, np.inf)
            feeds.append(Feed(position, (0, 0.3), True, 20, 8, fences))
        if kind == "g":
            feeds.append(Feed(position, (0, 1)))
    return Feeds.of(Domain(tuple(features)), feeds)


def centred(layers, inputs):
    """The layers, with outputs that average 0 on these inputs, so that every class occurs."""
    *hidden, last = layers
    mean = Network(layers).outputs(inputs, np.asarray).mean(axis=0)
    return Network((*hidden, Layer(last.weights, last.bias - mean)))


def random_engine(seed, kinds, hidden=(6, 5), classes=2, activation="relu"):
    rng = np.random.default_rng(seed)
    feeds = feeds_of(kinds)
    outputs = 1 if classes == 2 else classes
    layers = random_layers(rng, [len(feeds.features), *hidden, outputs], activation)
    network = centred(layers, feeds.inputs(random_rows(rng, feeds.domain, 200)))
    return NetworkEngine(network, feeds, np.arange(classes))


def random_rows(rng, domain, count):
    values = rng.integers(domain.sizes, size=(count, len(domain.sizes)))
    numbers = np.where(values == 1, np.nan, rng.uniform(10, 30, values.shape).round(1))
    return np.where(domain.is_number, numbers, values).astype(domain.code_dtype)


def grid(box, steps=7):
    """Every combination of the box's values, with a few numbers from each interval."""
    axes = []
    for condition in box.conditions:
        if isinstance(condition, tuple):
            axes.append(condition)
            continue
        numbers = [np.nan] if condition.missing else []
        if condition.has_numbers:
            low, high = np.clip([condition.low, condition.high], -1e3, 1e3)
            numbers += np.unique(np.linspace(low, high, steps)).tolist()
        axes.append(numbers)
    return np.array(list(itertools.product(*axes)), box.domain.code_dtype)
