"""The trees of a model that treelite has parsed."""

import numpy as np

from ..data.arrays import Array, ModelLike
from ..logic.trees.extra import library
from .tree_snapshot import Tree

frontend = library("treelite").frontend

# treelite's numbers for a kind of node, and for a comparison.
_CATEGORY_TEST = 2
_LESS_THAN = 2


def trees_of(parsed: ModelLike) -> list[Tree]:
    outputs = parsed.get_header_accessor().get_field("class_id").tolist()
    return [_tree(parsed.get_tree_accessor(i), output) for i, output in enumerate(outputs)]


def _tree(accessor: ModelLike, output: int) -> Tree:
    def field(name: str) -> Array:
        # The field is a view of memory that treelite frees with the model.
        return np.array(accessor.get_field(name))

    left = field("cleft")
    right = field("cright")
    gap_goes_left = field("default_left").astype(bool)
    threshold = field("threshold").astype(np.float64)
    is_strict = field("cmp") == _LESS_THAN
    threshold[is_strict] = np.nextafter(threshold[is_strict], -np.inf)

    categories = {}
    tests_categories = field("node_type") == _CATEGORY_TEST
    if tests_categories.any():
        codes = field("category_list").tolist()
        starts = field("category_list_begin")
        ends = field("category_list_end")
        for node in np.flatnonzero(tests_categories).tolist():
            categories[node] = tuple(codes[starts[node] : ends[node]])
        is_mirrored = tests_categories & field("category_list_right_child").astype(bool)
        left, right = np.where(is_mirrored, [right, left], [left, right])
        gap_goes_left ^= is_mirrored
    values = field("leaf_value").astype(np.float64)[:, None]
    return Tree(
        left, right, field("split_index"), threshold, gap_goes_left, values, output, categories
    )
