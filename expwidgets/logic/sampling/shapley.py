"""Shapley values from random orders of the features, with their standard errors."""

from collections.abc import Callable

import numpy as np

from ...data.arrays import Codes, Floats, Indices
from ..background import Background

_EVALUATIONS = 100_000
_FEWEST_WALKS, _MOST_WALKS = 100, 2000
_BLOCK_CELLS = 2**22


def sampled_shapley(
    worth: Callable[[Codes], Floats], row: Codes, features: Indices, background: Background
) -> tuple[Floats, Floats, float]:
    """Each feature's value, its standard error, and the mean worth when nothing is known.

    A walk leads from a random input to the row, fixing the features in a random order, and credits
    each with the change in worth. Every order is walked backwards too, which lowers the error.
    """
    rng = np.random.default_rng(0)
    count = len(features)
    walks = int(np.clip(_EVALUATIONS // (2 * count + 2), _FEWEST_WALKS, _MOST_WALKS))
    starts = background.sample(row, features, walks, rng)
    places = rng.permuted(np.tile(np.arange(count), (walks, 1)), axis=1)
    credits = np.zeros((walks, len(row)))
    for place_of_feature in (places, count - 1 - places):
        worths = _worth_along(worth, row, features, starts, place_of_feature)
        credits[:, features] += np.take_along_axis(np.diff(worths), place_of_feature, axis=1) / 2
    errors = credits.std(axis=0, ddof=1) / np.sqrt(walks)
    return credits.mean(axis=0), errors, float(worths[:, 0].mean())


def _worth_along(
    worth: Callable[[Codes], Floats], row: Codes, features: Indices, starts: Codes, places: Indices
) -> Floats:
    """The worth before and after each step of each walk: (walks, features + 1)."""
    steps = len(features) + 1
    worths = np.empty(len(starts) * steps)
    block_rows = max(1, _BLOCK_CELLS // len(row))
    for first in range(0, len(worths), block_rows):
        walk, step = np.divmod(np.arange(first, min(first + block_rows, len(worths))), steps)
        inputs = starts[walk]
        is_fixed = places[walk] < step[:, None]
        inputs[:, features] = np.where(is_fixed, row[features], inputs[:, features])
        worths[first : first + block_rows] = worth(inputs)
    return worths.reshape(len(starts), steps)
