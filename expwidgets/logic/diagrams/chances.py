"""Probabilities on a 0/1 diagram, when the features are independent."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...data.domain import Domain
from ...limits import TooLargeError
from .diagram import Diagram

MAX_WORK = 300_000_000
_BLOCK_CELLS = 2**23


@dataclass(frozen=True, eq=False)
class Marginals:
    """How often each feature has each value: whole counts (features, most values)."""

    counts: Array
    name: str

    @staticmethod
    def of(domain: Domain, background: Any = None) -> "Marginals":
        if background is None:
            return Marginals(domain.exists.astype(np.int64), "uniform inputs")
        return Marginals.of_codes(domain, domain.encode(background))

    @staticmethod
    def of_codes(domain: Domain, codes: Array) -> "Marginals":
        if not len(codes):
            raise ValueError("the background has no rows. Give some, or None for uniform inputs.")
        counts = np.zeros(domain.exists.shape, np.int64)
        for value in range(1, max(domain.sizes)):
            counts[:, value] = (codes == value).view(np.uint8).sum(axis=0, dtype=np.uint32)
        counts[:, 0] = len(codes) - counts.sum(axis=1)
        return Marginals(counts, f"independent marginals of {len(codes):,} background rows")

    @cached_property
    def shares(self) -> Array:
        return self.counts / self.counts.sum(axis=1, keepdims=True)


def probability(diagram: Diagram, marginals: Marginals, given: dict[int, int]) -> Fraction:
    """The exact chance that the diagram is true, with some features' values given."""
    ways, total = diagram.leaves.astype(object), 1
    for feature, level in zip(diagram.features[::-1], diagram.levels[::-1], strict=True):
        if feature in given:
            ways = ways[level[:, given[feature]]]
        else:
            counts = marginals.counts[feature, : level.shape[1]].astype(object)
            ways, total = ways[level] @ counts, total * counts.sum()
    return Fraction(int(ways[0]), total)


def _require_work(diagram: Diagram, passes: int, question: str) -> None:
    if diagram.nodes * passes > MAX_WORK:
        raise TooLargeError(
            f"{question} would take {passes:,} passes over {diagram.nodes:,} nodes, and the "
            f"limit is {MAX_WORK:,} steps. Ask for sufficient(x), or use a smaller budget."
        )


def _failing(
    diagram: Diagram, shares: Array, values: Array, held: Array, keep: bool
) -> list[Array]:
    """Each node's chance of failing, from the root down: (nodes, cases), for every level if `keep`.

    In each case, feature i has its own value with the chance `held[i, case]`, and else is random.
    """
    chances = [np.repeat(1.0 - diagram.leaves[:, None], held.shape[1], axis=1)]
    for i in reversed(range(len(values))):
        options = chances[-1][diagram.levels[i].T]
        random = np.einsum("v,vnc->nc", shares[i, : len(options)], options)
        chances[len(chances) * keep :] = [held[i] * options[values[i]] + (1 - held[i]) * random]
    return chances[::-1]


def _toggled(diagram: Diagram, shares: Array, values: Array, held: Array) -> tuple[Array, Array]:
    """The chance of failing with each feature held, and with it random: both (features, cases)."""
    below = _failing(diagram, shares, values, held, True)[1:]
    reach: Array = np.ones((1, held.shape[1]))
    on, off = np.empty((2, *held.shape))
    for i, level in enumerate(diagram.levels):
        share = shares[i, : level.shape[1]]
        by_value = np.einsum("nc,vnc->vc", reach, below[i][level.T])
        on[i], off[i] = by_value[values[i]], share @ by_value
        taken = share[:, None] * (1 - held[i])
        taken[values[i]] += held[i]
        cells = level.T[:, :, None] * held.shape[1] + np.arange(held.shape[1])
        flows = (taken[:, None] * reach).ravel()
        reach = np.bincount(cells.ravel(), flows, below[i].size).reshape(below[i].shape)
    return on, off


def _in_blocks(diagram: Diagram, cases: int) -> list[Array]:
    return np.array_split(np.arange(cases), min(cases, 1 + diagram.nodes * cases // _BLOCK_CELLS))


def shapley(diagram: Diagram, marginals: Marginals, row: Array) -> Array:
    """Each feature's Shapley value in the game "the chance of true, given these features".

    It is the integral of the feature's effect as every other is held with a chance from 0 to 1.
    That is a polynomial, so Gauss-Legendre quadrature has no error but rounding.
    """
    from scipy.special import roots_legendre

    features, result = list(diagram.features), np.zeros(len(row))
    points, weights = roots_legendre(len(features) // 2 + 1)
    _require_work(diagram, 2 * len(points), "Shapley values")
    for cases in _in_blocks(diagram, len(points)):
        held = np.tile((points[cases] + 1) / 2, (len(features), 1))
        on, off = _toggled(diagram, marginals.shares[features], row[features], held)
        result[features] += (off - on) @ weights[cases] / 2
    return result


def probable(
    diagram: Diagram, marginals: Marginals, row: Array, least: Fraction, certain: tuple[int, ...]
) -> tuple[dict[int, int], Fraction]:
    """A short set of the row's features under which the diagram is true with at least this chance,
    of which no single one can go; and that chance. `certain` is a set that forces it."""
    features = np.array(diagram.features, np.intp)
    shares, values, count = marginals.shares[features], row[features], len(features)
    _require_work(diagram, count + len(certain), "a probable reason")

    def given(kept: Array) -> dict[int, int]:
        return dict(zip(features[kept].tolist(), values[kept].tolist(), strict=True))

    def enough(kept: Array, failing: float) -> bool:
        if math.isclose(failing, 1 - least, rel_tol=1e-9, abs_tol=1e-300):
            return probability(diagram, marginals, given(kept)) >= least
        return failing < 1 - least

    # Try the most helpful features first: among all of them, and among the certain ones.
    on, off = _toggled(diagram, shares, values, np.full((count, 1), 0.5))
    order = np.argsort((on - off)[:, 0].astype(np.float32), kind="stable")
    orders = order, order[np.isin(features[order], certain)]
    prefixes = np.zeros((count + len(certain) + 2, count), bool)
    prefixes[: count + 1, order] = np.tri(count + 1, count, -1, bool)
    prefixes[count + 1 :, orders[1]] = np.tri(len(certain) + 1, len(certain), -1, bool)
    prefixes = prefixes[np.argsort(prefixes.sum(axis=1), kind="stable")]
    blocks = (prefixes[cases] for cases in _in_blocks(diagram, len(prefixes)))
    kept = next(
        prefix
        for block in blocks
        for prefix, failing in zip(
            block, _failing(diagram, shares, values, block.T * 1.0, False)[0][0], strict=True
        )
        if enough(prefix, failing)
    )
    while kept.any():
        without = _toggled(diagram, shares, values, kept[:, None] * 1.0)[1][:, 0]
        spare = [
            i for i in np.flatnonzero(kept) if enough(kept & (np.arange(count) != i), without[i])
        ]
        if not spare:
            break
        kept[min(spare, key=lambda i: float(np.float32(without[i])))] = False
    return given(kept), probability(diagram, marginals, given(kept))


def sample(diagram: Diagram, marginals: Marginals, count: int, rng: np.random.Generator) -> Array:
    """The codes of inputs drawn from those on which the diagram is true."""
    with np.errstate(divide="ignore"):
        log_shares, below = np.log(marginals.shares), [np.log(diagram.leaves * 1.0)]
    for feature, level in zip(diagram.features[::-1], diagram.levels[::-1], strict=True):
        options = below[-1][level] + log_shares[feature, : level.shape[1]]
        below.append(np.logaddexp.reduce(options, axis=1))
    if np.isinf(below.pop()[0]):
        raise ValueError(
            f"there is nothing to sample: the circuit is never true on {marginals.name}."
        )
    codes = np.column_stack([rng.choice(len(own), count, p=own) for own in marginals.shares])
    node = np.zeros(count, np.intp)
    for feature, level, chances in zip(diagram.features, diagram.levels, below[::-1], strict=True):
        options = chances[level[node]] + log_shares[feature, : level.shape[1]]
        codes[:, feature] = (options + rng.gumbel(size=options.shape)).argmax(axis=1)
        node = level[node, codes[:, feature]]
    return codes
