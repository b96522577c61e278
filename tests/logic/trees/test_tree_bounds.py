"""The search's bound, where a wrong one shows first: at an ensemble's very highest and lowest."""

import itertools

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from expwidgets.adapters.models import engine_of
from expwidgets.logic.box import Box
from expwidgets.logic.trees.branch_loops import BUCKETS


@pytest.mark.parametrize("seed", range(4))
def test_a_search_reaches_the_extreme_predictions_of_a_box_and_nothing_beyond(seed):
    rng = np.random.default_rng(seed)
    columns = [[*range(3 * BUCKETS), np.nan], [*range(6), np.nan], range(20)]
    X = np.column_stack([rng.choice(column, 400) for column in columns]).astype(float)
    model = HistGradientBoostingRegressor(
        max_iter=30, max_leaf_nodes=6, min_samples_leaf=3, categorical_features=[2]
    ).fit(X, rng.normal(size=400))
    regression = engine_of(model, X).regression
    domain = regression.domain
    codes = domain.encode(np.array(list(itertools.product(*columns))))
    values = regression.values(codes)
    for row in rng.choice(codes, 6):
        box = Box.at(domain, row).taking(rng.random(3) < 0.8, Box.whole(domain))
        inside = values[box.contains(codes)]
        low = inside.min()
        high = inside.max()
        for ends, has_witness in [
            ((low, high), False),
            ((low + 1e-9, np.inf), True),
            ((-np.inf, high - 1e-9), True),
        ]:
            outcome = regression.between(*ends).search(box, frozenset([1]))
            assert bool(outcome) if has_witness else outcome is None
