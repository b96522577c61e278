"""Features from version-1 files read each cell as that version did."""

import numpy as np

from expwidgets.data.columns import column_of_array
from expwidgets.data.features import Binned, Categorical


def values(feature, cells, dtype=object):
    return feature.encode([column_of_array("", np.array(cells, dtype))]).tolist()


def test_only_a_float32_column_is_compared_in_float32():
    feature = Binned("v", (0.7, 100_000_001), follows_dtype=True)
    singles = np.array([0.7, 100_000_001], "f4")
    assert values(feature, singles, "f4") == [1, 2]
    assert values(feature, singles, "f8") == [0, 1]


def test_a_pooled_code_is_not_taken_for_a_category():
    feature = Categorical("code", ("250.0", "007", "V45"), other=True, is_literal=True)
    assert values(feature, ["250.0", "250.00", "250", "7", "007", "v45"]) == [0, 3, 3, 3, 1, 2]
    assert values(Categorical("code", ("7", "007"), is_literal=True), [7], int) == [0]


def test_a_rule_that_changes_nothing_leaves_features_equal():
    assert Binned("v", (0.5, 40), follows_dtype=True) == Binned("v", (0.5, 40))
    assert Categorical("port", ("C", "Q"), is_literal=True) == Categorical("port", ("C", "Q"))
