"""Small random models, and answers found by trying every input."""

import itertools

import numpy as np
from hypothesis import strategies as st
from pysdd.sdd import SddManager, Vtree

import expwidgets as ew
from expwidgets.adapters.models import engine_of
from expwidgets.data.features import Binary, Binned, Categorical, Ignored


def features(name):
    return st.sampled_from(
        [
            Binary(name),
            Binary(name),
            Binned(name, (10, 20)),
            Binned(name, (15,)),
            Categorical(name, ("a", "b", "c")),
            Binned(name, (10, 20), missing=True),
            Categorical(name, ("only",)),
            Categorical(name, ("a",), other=True, missing=True),
            Ignored(name),
        ]
    )


@st.composite
def domains(draw):
    return ew.Domain([draw(features(f"f{i}")) for i in range(draw(st.integers(1, 4)))])


@st.composite
def neurons(draw, domain=None):
    domain = domain or draw(domains())
    count = len(domain.variables)
    scale = draw(st.sampled_from([1, 1, 10**12]))
    weights = draw(st.lists(st.integers(-4, 4), min_size=count, max_size=count))
    return ew.Neuron(np.array(weights) * scale, draw(st.integers(-6, 6)) * scale, domain)


@st.composite
def neurons_of_several_classes(draw):
    domain, classes = draw(domains()), draw(st.integers(2, 4))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    scale = draw(st.sampled_from([1, 1, 10**9]))
    weights = rng.integers(-3, 4, (classes, len(domain.variables))) * scale
    return ew.Neuron(weights, rng.integers(-2, 3, classes) * scale, domain)


def every_input(domain):
    return np.array(list(itertools.product(*(f.examples for f in domain.features))), dtype=object)


def bits(count):
    return np.array(list(itertools.product([0, 1], repeat=count)))


def variables_of(domain, row):
    """Each variable's truth, worked out from the raw row and not by the domain."""
    truths = []
    for feature, cell in zip(domain.features, row, strict=True):
        match feature:
            case Binary():
                truths.append(cell == 1)
            case Binned():
                truths += [cell is not None and cell >= cut for cut in feature.thresholds]
                truths += [cell is None] * feature.missing
            case Categorical():
                truths += [cell == category for category in feature.categories]
                truths += [cell not in (*feature.categories, None)] * feature.other
                truths += [cell is None] * feature.missing
    return tuple(map(bool, truths))


def fires(neuron, X):
    """Whether the neuron fires on each row, or with a threshold per class, which class wins."""
    variables = np.array([variables_of(neuron.domain, row) for row in X], int)
    margins = variables @ neuron.weights.T - neuron.threshold
    return margins >= 0 if margins.ndim == 1 else margins.argmax(axis=1)


def forces(X, predictions, row, kept):
    same = (X[:, list(kept)] == X[row, list(kept)]).all(axis=1)
    return (predictions[same] == predictions[row]).all()


def smallest_reasons(X, predictions, row):
    """All of them, earliest columns first."""
    for size in range(X.shape[1] + 1):
        subsets = itertools.combinations(range(X.shape[1]), size)
        if found := [kept for kept in subsets if forces(X, predictions, row, kept)]:
            return found


def sdd_holds(node, truths):
    """Evaluate a pysdd node by walking it."""
    while node.is_decision():
        node = next(sub for prime, sub in node.elements() if sdd_holds(prime, truths))
    if node.is_literal():
        return bool(truths[abs(node.literal) - 1]) == (node.literal > 0)
    return bool(node.is_true())


def subsets_of(items):
    sizes = range(len(items) + 1)
    return [frozenset(own) for size in sizes for own in itertools.combinations(items, size)]


def random_sdd(manager, rng, depth=3):
    if not depth:
        return manager.literal(int(rng.integers(1, manager.var_count() + 1) * rng.choice([-1, 1])))
    a, b = (random_sdd(manager, rng, depth - 1) for _ in range(2))
    return [a & b, a | b, (a & ~b) | (~a & b)][rng.integers(3)]


@st.composite
def sdds(draw, variables=None):
    """A live pysdd node, over a vtree of any shape and order."""
    count, rng = (
        variables or draw(st.integers(1, 6)),
        np.random.default_rng(draw(st.integers(0, 10**6))),
    )
    shape = draw(st.sampled_from(["balanced", "balanced", "left", "right", "vertical"]))
    vtree = Vtree(count, (rng.permutation(count) + 1).tolist(), shape)
    return random_sdd(SddManager.from_vtree(vtree), rng)


@st.composite
def models(draw, domain=None, floats=True):
    """Neurons with ties, constants, floats and several classes, and circuits of every origin."""
    kind = draw(
        st.sampled_from(
            ["neuron", "classes", "tangle", "negated"]
            + ["floats"] * floats
            + ["sdd"] * (not domain)
        )
    )
    if kind == "sdd":
        return ew.Circuit.from_sdd(draw(sdds()))
    domain = domain or draw(domains() | st.just(ew.Domain([Binary(f"f{i}") for i in range(6)])))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))

    def neuron(classes=(), unit=1):
        weights = rng.integers(-3, 4, (*classes, len(domain.variables)))
        return ew.Neuron(
            weights * unit,
            (weights.sum(axis=-1) // 2 + rng.integers(-1, 2, classes)) * unit,
            domain,
        )

    match kind:
        case "tangle":
            return ew.compile(neuron()) ^ (ew.compile(neuron()) | ew.compile(neuron()))
        case "negated":
            return ~ew.compile(neuron())
        case "floats":
            return neuron(draw(st.sampled_from([(), (3,)])), 0.1)
    return neuron((draw(st.integers(2, 4)),) if kind == "classes" else ())


class SearchOnly(ew.Engine):
    """A model seen through its engine's search alone, so that it gets no fast path."""

    def __init__(self, model):
        self._engine = engine_of(model)
        self.domain, self.classes, self.predict = model.domain, model.classes, model.predict

    def decide(self, codes):
        return self._engine.decide(codes)

    def search(self, box, target):
        return self._engine.search(box, target)
