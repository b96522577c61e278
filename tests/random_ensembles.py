"""Small random ensembles, and every input that their thresholds can tell apart."""

import itertools

import numpy as np

from expwidgets.adapters.curves import Curve
from expwidgets.adapters.inputs import Input, Inputs
from expwidgets.adapters.tree_pull_back import pull_back
from expwidgets.adapters.tree_snapshot import Reading, Tree, TreeSnapshot
from expwidgets.data.domain import Domain
from expwidgets.data.features import Binary, Categorical, Number
from expwidgets.logic.trees.engine import HighestSum, SumInRange, TreeRegression
from expwidgets.logic.trees.link import Link

DOMAIN = Domain(
    (
        Number("a", decimals=0),
        Number("b", missing=True),
        Number("c", missing=True, decimals=0),
        Binary("d"),
        Categorical("e", ("p", "q", "r", "s")),
    )
)
# Column c reads 1 as a gap, so its tests are not thresholds.
READINGS = [Reading(), Reading(), Reading(gaps=(1.0,)), Reading(), Reading()]
INPUTS = Inputs(
    DOMAIN,
    (
        Input(0, np.zeros(1), Curve()),
        Input(1, np.array([0, np.nan]), Curve()),
        Input(2, np.array([0, np.nan]), Curve()),
        Input(3, np.arange(2.0)),
        Input(4, np.arange(4.0)),
    ),
)
VALUES = [range(4), [0, 1, 2, 3, np.nan], [0, 0.7, 1, 1.2, 2, np.nan], range(2), range(4)]
THRESHOLDS = [[0.5, 1.5, 2.5], [0.5, 1.5, 2.5], [0.5, 1.5], [0.5], [0.0]]
EVERY_INPUT = np.array(list(itertools.product(*VALUES)), float)

KINDS = ["boosted", "float32", "boosted classes", "votes", "shares"]


def _tree(rng, values, output=0):
    """A full tree of depth 3. Its paths may repeat or contradict their tests."""
    left = np.array([*range(1, 15, 2), *[-1] * 8])
    columns = rng.integers(5, size=15)
    categories = {
        node: tuple(np.flatnonzero(rng.random(4) < 0.5).tolist())
        for node in range(7)
        if columns[node] == 4
    }
    thresholds = np.array([rng.choice(THRESHOLDS[column]) for column in columns])
    gaps = rng.random(15) < 0.5
    return Tree(left, left + 1, columns, thresholds, gaps, values, output, categories)


def random_snapshot(kind, seed, tree_count=4):
    """Leaves have few different values, so that sums often tie or differ only by rounding."""
    rng = np.random.default_rng(seed)
    if kind in ("votes", "shares"):
        votes = rng.multinomial(1 if kind == "votes" else 3, [1 / 3] * 3, (tree_count, 15))
        trees = [_tree(rng, counts / counts.sum(axis=1, keepdims=True)) for counts in votes]
        return TreeSnapshot(trees, READINGS, np.zeros(3), Link(divisor=tree_count), np.arange(3))
    outputs = 3 if kind in ("boosted classes", "softmax") else 1
    dtype = np.float32 if kind == "float32" else np.float64
    leaves = (rng.integers(-9, 10, (tree_count * outputs, 15, 1)) / 10).astype(dtype).astype(float)
    trees = [_tree(rng, values, i % outputs) for i, values in enumerate(leaves)]
    link = Link("softmax" if outputs > 1 else "identity", is_single=kind == "float32")
    return TreeSnapshot(trees, READINGS, np.zeros(outputs), link, np.arange(max(outputs, 2)))


def random_engine(kind, seed, tree_count=4):
    snapshot = random_snapshot(kind, seed, tree_count)
    ensemble = pull_back(snapshot, INPUTS)
    if len(snapshot.base) > 1:
        return HighestSum(ensemble, snapshot.classes, by_sums=kind == "boosted classes")
    return SumInRange(ensemble, snapshot.classes, 0.0, np.inf)


def random_regression(seed, tree_count=4):
    return TreeRegression(pull_back(random_snapshot("boosted", seed, tree_count), INPUTS))


def differs_from(row):
    """For every input, the features on which it differs from the row."""
    return (row != EVERY_INPUT) & ~(np.isnan(EVERY_INPUT) & np.isnan(row))
