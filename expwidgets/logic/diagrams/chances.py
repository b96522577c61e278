"""Probabilities on a 0/1 diagram, when the features are independent."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...data.arrays import Array, Codes, Floats, Indices, Integers, Mask, TableLike
from ...data.domain import Domain
from ...limits import TooLargeError
from .diagram import Diagram

MAX_WORK = 300_000_000
_BLOCK_CELLS = 2**23


@dataclass(frozen=True, eq=False)
class Marginals:
    """How often each feature has each value: whole counts (features, most values)."""

    counts: Integers
    name: str

    @staticmethod
    def of(domain: Domain, background: TableLike | None = None) -> "Marginals":
        if background is None:
            return Marginals(domain.exists.astype(np.int64), "uniform inputs")
        return Marginals.of_codes(domain, domain.encode(background))

    @staticmethod
    def of_codes(domain: Domain, codes: Codes) -> "Marginals":
        if not len(codes):
            raise ValueError("the background has no rows. Give some, or None for uniform inputs.")
        counts = np.zeros(domain.exists.shape, np.int64)
        for value in range(1, max(domain.sizes)):
            counts[:, value] = (codes == value).view(np.uint8).sum(axis=0, dtype=np.uint32)
        counts[:, 0] = len(codes) - counts.sum(axis=1)
        return Marginals(counts, f"independent marginals of {len(codes):,} background rows")

    @cached_property
    def shares(self) -> Floats:
        return self.counts / self.counts.sum(axis=1, keepdims=True)


def probability(diagram: Diagram, marginals: Marginals, given: dict[int, int]) -> Fraction:
    """The exact chance that the diagram is true, with some features' values given."""
    ways = diagram.leaves.astype(object)
    total = 1
    for feature, level in zip(diagram.features[::-1], diagram.levels[::-1], strict=True):
        if feature in given:
            ways = ways[level[:, given[feature]]]
        else:
            counts = marginals.counts[feature, : level.shape[1]].astype(object)
            ways = ways[level] @ counts
            total *= counts.sum()
    return Fraction(int(ways[0]), total)


def _require_work(diagram: Diagram, passes: int, question: str) -> None:
    if diagram.nodes * passes > MAX_WORK:
        raise TooLargeError(
            f"{question} would take {passes:,} passes over {diagram.nodes:,} nodes, and the "
            f"limit is {MAX_WORK:,} steps. Ask for sufficient(x), or use a smaller budget."
        )


def _failing(
    diagram: Diagram, shares: Floats, values: Codes, held: Floats, every_level: bool
) -> list[Floats]:
    """Each node's chance of leading to false: (nodes, cases), for the root or for every level.

    In each case, feature i keeps its value with the chance `held[i, case]`, and else is random.
    """
    chances = [np.repeat(1.0 - diagram.leaves[:, None], held.shape[1], axis=1)]
    for i in reversed(range(len(values))):
        by_value = chances[-1][diagram.levels[i].T]
        if_random = np.einsum("v,vnc->nc", shares[i, : len(by_value)], by_value)
        if not every_level:
            chances.clear()
        chances.append(held[i] * by_value[values[i]] + (1 - held[i]) * if_random)
    return chances[::-1]


def _held_and_random(
    diagram: Diagram, shares: Floats, values: Codes, held: Floats
) -> tuple[Floats, Floats]:
    """The chance of false with each feature held, and with it random: both (features, cases)."""
    cases = held.shape[1]
    below = _failing(diagram, shares, values, held, every_level=True)[1:]
    # The chance of arriving at each node of the current level.
    arriving: Array = np.ones((1, cases))
    if_held = np.empty(held.shape)
    if_random = np.empty(held.shape)
    for i, level in enumerate(diagram.levels):
        share = shares[i, : level.shape[1]]
        by_value = np.einsum("nc,vnc->vc", arriving, below[i][level.T])
        if_held[i] = by_value[values[i]]
        if_random[i] = share @ by_value
        value_chances = share[:, None] * (1 - held[i])
        value_chances[values[i]] += held[i]
        targets = level.T[:, :, None] * cases + np.arange(cases)
        flows = value_chances[:, None] * arriving
        arriving = np.bincount(targets.ravel(), flows.ravel(), below[i].size).reshape(-1, cases)
    return if_held, if_random


def _in_blocks(diagram: Diagram, cases: int) -> list[Indices]:
    """The cases in blocks that are small enough to hold a chance for every node."""
    return np.array_split(np.arange(cases), min(cases, 1 + diagram.nodes * cases // _BLOCK_CELLS))


def shapley(diagram: Diagram, marginals: Marginals, row: Codes) -> Floats:
    """Each feature's Shapley value in the game "the chance of true, given these features".

    It is the integral of the feature's effect as every other is held with a chance from 0 to 1.
    That is a polynomial, so Gauss-Legendre quadrature has no error but rounding.
    """
    from scipy.special import roots_legendre

    features = list(diagram.features)
    result = np.zeros(len(row))
    points, weights = roots_legendre(len(features) // 2 + 1)
    _require_work(diagram, 2 * len(points), "Shapley values")
    for cases in _in_blocks(diagram, len(points)):
        held = np.tile((points[cases] + 1) / 2, (len(features), 1))
        if_held, if_random = _held_and_random(
            diagram, marginals.shares[features], row[features], held
        )
        result[features] += (if_random - if_held) @ weights[cases] / 2
    return result


def probable(
    diagram: Diagram, marginals: Marginals, row: Codes, least: Fraction, certain: tuple[int, ...]
) -> tuple[dict[int, int], Fraction]:
    """A short set of the row's values that makes the diagram true with at least this chance.

    No single one of them can go. `certain` is a set of features that forces true. Returns the
    values by feature, and their exact chance.
    """
    _require_work(diagram, len(diagram.features) + len(certain), "a probable reason")
    search = _ProbableSearch(diagram, marginals, row, least)
    given = search.given(search.pruned(search.shortest_prefix(certain)))
    return given, probability(diagram, marginals, given)


class _ProbableSearch:
    """The steps of `probable`. Sets of features are masks over the diagram's levels."""

    def __init__(self, diagram: Diagram, marginals: Marginals, row: Codes, least: Fraction) -> None:
        self.diagram = diagram
        self.marginals = marginals
        self.least = least
        self.features = np.array(diagram.features, np.intp)
        self.shares = marginals.shares[self.features]
        self.values = row[self.features]

    def given(self, kept: Mask) -> dict[int, int]:
        return dict(zip(self.features[kept].tolist(), self.values[kept].tolist(), strict=True))

    def is_enough(self, kept: Mask, failing: float) -> bool:
        """Whether a set with this chance of false will do. Near-ties are settled exactly."""
        if math.isclose(failing, 1 - self.least, rel_tol=1e-9, abs_tol=1e-300):
            return probability(self.diagram, self.marginals, self.given(kept)) >= self.least
        return failing < 1 - self.least

    def shortest_prefix(self, certain: tuple[int, ...]) -> Mask:
        """Take the most helpful features first, among all of them or among the certain ones."""
        count = len(self.features)
        half_held = np.full((count, 1), 0.5)
        if_held, if_random = _held_and_random(self.diagram, self.shares, self.values, half_held)
        # In float32, effects that differ only by rounding are ties.
        order = np.argsort((if_held - if_random)[:, 0].astype(np.float32), kind="stable")
        certain_order = order[np.isin(self.features[order], certain)]
        prefixes = np.vstack([_prefixes(order, count), _prefixes(certain_order, count)])
        prefixes = prefixes[np.argsort(prefixes.sum(axis=1), kind="stable")]
        for cases in _in_blocks(self.diagram, len(prefixes)):
            block = prefixes[cases]
            held = block.T.astype(float)
            (root,) = _failing(self.diagram, self.shares, self.values, held, every_level=False)
            for prefix, failing in zip(block, root[0], strict=True):
                if self.is_enough(prefix, failing):
                    return prefix
        raise AssertionError("holding every feature must make the diagram true.")

    def pruned(self, kept: Mask) -> Mask:
        """Drop the feature that is missed least, for as long as the rest are enough."""
        positions = np.arange(len(kept))
        while kept.any():
            held = kept[:, None].astype(float)
            without = _held_and_random(self.diagram, self.shares, self.values, held)[1][:, 0]
            spare = [
                i for i in positions[kept] if self.is_enough(kept & (positions != i), without[i])
            ]
            if not spare:
                break
            kept[spare[without[spare].astype(np.float32).argmin()]] = False
        return kept


def _prefixes(order: Indices, width: int) -> Mask:
    """A mask for each prefix of the order, from the empty one to the whole."""
    prefixes = np.zeros((len(order) + 1, width), bool)
    prefixes[:, order] = np.tri(len(order) + 1, len(order), -1, bool)
    return prefixes


def sample(diagram: Diagram, marginals: Marginals, count: int, rng: np.random.Generator) -> Codes:
    """The codes of inputs drawn from those on which the diagram is true."""
    with np.errstate(divide="ignore"):
        log_shares = np.log(marginals.shares)
        # For each level, from the leaves up: the logarithm of each node's chance of true.
        below = [np.log(diagram.leaves.astype(float))]
    for feature, level in zip(diagram.features[::-1], diagram.levels[::-1], strict=True):
        options = below[-1][level] + log_shares[feature, : level.shape[1]]
        below.append(np.logaddexp.reduce(options, axis=1))
    if np.isinf(below.pop()[0]):
        raise ValueError(
            f"there is nothing to sample: the circuit is never true on {marginals.name}."
        )
    codes = np.column_stack([rng.choice(len(row), count, p=row) for row in marginals.shares])
    node: Indices = np.zeros(count, np.intp)
    for feature, level, chances in zip(diagram.features, diagram.levels, below[::-1], strict=True):
        options = chances[level[node]] + log_shares[feature, : level.shape[1]]
        # The largest after adding Gumbel noise is a draw by these log-chances.
        codes[:, feature] = (options + rng.gumbel(size=options.shape)).argmax(axis=1)
        node = level[node, codes[:, feature]]
    return codes
