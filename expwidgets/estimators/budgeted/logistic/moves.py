"""Better integer weights, as proposed by a quadratic model of the loss."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....data.arrays import Floats, Indices, Integers, Mask

_CLIMB_STEPS = 24
_MOST_MOVES = 80
_SWAPS = 6
_SHARES = np.linspace(0.55, 1.25, 24)


@dataclass(frozen=True, eq=False)
class Limits:
    budget: int
    max_features: int | None
    owners: Indices
    """The feature of each variable."""
    signs: Mask
    """Whether each variable's weight may be negative, and whether positive: (2, variables)."""

    def on(self, variables: Indices) -> "Limits":
        owners = np.unique(self.owners[variables], return_inverse=True)[1]
        return Limits(self.budget, self.max_features, owners, self.signs[:, variables])

    def blocked(self, weights: Integers, leaving: Indices) -> Mask | None:
        """Which variables may not enter once each of `leaving` (or -1, none) has left."""
        if self.max_features is None:
            return None
        members = np.bincount(self.owners[weights != 0], minlength=len(weights))
        if np.count_nonzero(members) < self.max_features:
            return None
        frees_a_feature = (leaving >= 0) & (members[self.owners[leaving]] == 1)
        return ~frees_a_feature[:, None] & (members[self.owners] == 0)


class _Growths(NamedTuple):
    """Each way to add a unit to a weight, and what it adds to c·w and w·H·w. The last adds none."""

    variables: Indices
    units: Integers
    pulls: Floats
    curves: Floats
    cross: Floats
    """What it adds to w·H·w for each unit of each weight: (variables, growths)."""


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The loss of real weights θ, at their best intercept, is about θ·H·θ / 2 - c·θ."""

    H: Floats
    c: Floats
    limits: Limits
    fixed_scale: float | None

    def merit(self, pull: Floats, curve: Floats) -> Floats:
        """Twice what weights w take off that loss, given c·w and w·H·w."""
        if self.fixed_scale is None:
            return pull * np.abs(pull) / (curve + 1e-9)
        return self.fixed_scale * (2 * pull - self.fixed_scale * curve)

    @cached_property
    def _growths(self) -> _Growths:
        sides, variables = self.limits.signs.nonzero()
        variables = np.append(variables, 0)
        units = np.append(2 * sides - 1, 0)
        pulls = units * self.c[variables]
        curves = units**2 * self.H.diagonal()[variables]
        cross = 2.0 * units * self.H.take(variables, axis=1)
        return _Growths(variables, units, pulls, curves, cross)

    def _neighbours(self, weights: Integers, count: int) -> tuple[list[Integers], float]:
        """The best few ways to shrink or drop one weight and grow another, best first.

        Either half of a move may be left out. Also returns how much merit the best move adds.
        """
        held = weights.nonzero()[0]
        sizes = np.abs(weights)
        large = (sizes > 1).nonzero()[0]
        # The moves form a grid. A row adds `taken` to one weight: nothing, one unit towards zero,
        # or all the way to zero. A column grows another weight by the row's `given` units.
        shrunk = np.concatenate([[0], held, large, large])
        emptied = weights[large]
        taken = -np.concatenate([[0], np.sign(weights[held]), emptied, emptied], dtype=float)
        given = np.ones(len(shrunk))
        given[len(shrunk) - len(large) :] = sizes[large]

        real = weights.astype(float)
        H_weights = self.H @ real
        pull = self.c @ real
        curve = real @ H_weights
        row_pulls = pull + taken * self.c[shrunk]
        row_curves = curve + taken * (2 * H_weights[shrunk] + taken * self.H.diagonal()[shrunk])
        growths = self._growths
        slopes = real @ growths.cross
        columns = (growths.units * weights[growths.variables] >= 0).nonzero()[0]
        if len(shrunk) > _MOST_MOVES:
            # With many weights, only the halves that do best alone are paired up.
            best_rows = _best_halves(self.merit(row_pulls, row_curves), taken)
            alone = self.merit(pull + growths.pulls, curve + slopes + growths.curves)
            columns = columns[_best_halves(alone[columns], growths.units[columns])]
            shrunk = shrunk[best_rows]
            taken = taken[best_rows]
            given = given[best_rows]
            row_pulls = row_pulls[best_rows]
            row_curves = row_curves[best_rows]
        grown = growths.variables[columns]
        units = growths.units[columns]
        # A matrix product adds up its terms several times faster than broadcasting does.
        terms = np.array([growths.pulls, np.ones(len(slopes)), slopes, growths.curves])
        terms = terms.take(columns, axis=1)
        pulls = np.array([given, row_pulls]).T @ terms[:2]
        curves = growths.cross.take(shrunk, axis=0).take(columns, axis=1)
        curves *= (given * taken)[:, None]
        curves += np.array([row_curves, given, given * given]).T @ terms[1:]
        merits = self.merit(pulls, curves)
        # The first row takes nothing, and the last column gives nothing.
        if sizes.sum() >= self.limits.budget:
            merits[0] = -np.inf
        if self.limits.max_features is not None:
            is_dropped = (weights[shrunk] == -taken) & (taken != 0)
            blocked = self.limits.blocked(weights, np.where(is_dropped, shrunk, -1))
            if blocked is not None:
                merits[:, :-1][blocked[:, grown[:-1]]] = -np.inf
        # These moves change nothing. A weight that is held has at most one column.
        merits[0, -1] = -np.inf
        column_of = np.full(len(weights), -1)
        column_of[grown[:-1]] = np.arange(len(grown) - 1)
        same = column_of[shrunk]
        undone = ((given == np.abs(taken)) & (same >= 0)).nonzero()[0]
        merits[undone, same[undone]] = -np.inf

        moved = []
        for position in largest(merits.ravel(), count).tolist():
            row, column = divmod(position, len(grown))
            if merits[row, column] > -np.inf:
                neighbour = weights.copy()
                neighbour[shrunk[row]] += int(taken[row])
                neighbour[grown[column]] += int(given[row]) * units[column]
                moved.append(neighbour)
        return moved, float(merits.max() - self.merit(pull, curve))

    def climb(self, weights: Integers, width: int, tolerance: float) -> list[Integers]:
        """The `width` best single moves, and points along a run of best moves."""
        moved, gain = self._neighbours(weights, width)
        found = list(moved)
        latest = None
        for step in range(2, _CLIMB_STEPS + 1):
            if gain <= tolerance:
                break
            moved, gain = self._neighbours(moved[0], 1)
            if gain > tolerance:
                latest = moved[0]
                if step in (3, 8):
                    found.append(latest)
                    latest = None
        return found if latest is None else [*found, latest]

    def swaps(self, weights: Integers) -> Floats:
        """Real weights refitted on the same variables, and after the best swaps and additions."""
        held = np.flatnonzero(weights)
        size = len(weights)
        inverse = np.linalg.inv(self.H[np.ix_(held, held)])
        theta = inverse @ self.c[held]
        lean = inverse @ self.H[held]
        pull = self.c - theta @ self.H[held]
        curve = self.H.diagonal() - (lean * self.H[held]).sum(axis=0)
        # Row k drops the k-th variable held, and the last row drops none.
        stiffness = np.append(1 / inverse.diagonal(), 0)[:, None]
        dropped_theta = np.append(theta, 0)[:, None]
        leans = np.vstack([lean, np.zeros(size)])
        pulls = pull + leans * dropped_theta * stiffness
        entering = pulls / np.maximum(curve + leans**2 * stiffness, 1e-9)
        gains = pulls * entering - dropped_theta**2 * stiffness
        is_allowed = self.limits.signs[(entering > 0).astype(int), np.arange(size)]
        gains[(weights != 0) | ~is_allowed] = -np.inf
        blocked = self.limits.blocked(weights, np.append(held, -1))
        if blocked is not None:
            gains[blocked] = -np.inf
        best = largest(gains.ravel(), _SWAPS)
        leaving, grown = np.divmod(best[gains.flat[best] > -np.inf], size)
        entered = entering[leaving, grown][:, None]
        dropped = np.vstack([inverse, np.zeros(len(held))])[leaving]
        thetas = np.zeros((len(leaving) + 1, size))
        thetas[-1, held] = theta
        left_over = dropped_theta[leaving] - leans[leaving, grown][:, None] * entered
        released = left_over * stiffness[leaving]
        thetas[:-1, held] = theta - lean.T[grown] * entered - dropped * released
        thetas[np.arange(len(leaving)), grown] = entered[:, 0]
        return thetas

    def rounded(self, thetas: Floats) -> Integers:
        """For each row of real weights, the best of its roundings that fit the budget."""
        thetas = thetas * np.where(thetas > 0, self.limits.signs[1], self.limits.signs[0])
        used = np.flatnonzero(thetas.any(axis=0))
        real = thetas[:, None, used]
        budget = self.limits.budget
        norms = np.abs(real).sum(axis=2, keepdims=True) + 1e-300
        whole = np.rint(real / norms * (budget * _SHARES)[:, None])
        curves = ((whole @ self.H[np.ix_(used, used)]) * whole).sum(axis=2)
        merits = self.merit(whole @ self.c[used], curves)
        merits[np.abs(whole).sum(axis=2) > budget] = -np.inf
        weights = np.zeros(thetas.shape, np.int64)
        weights[:, used] = whole[np.arange(len(thetas)), merits.astype(np.float32).argmax(axis=1)]
        return weights[merits.max(axis=1) > -np.inf]


def _best_halves(merits: Floats, changes: Floats | Integers) -> Indices:
    """The halves of moves that do best alone, in order. The one that changes nothing is kept."""
    return np.sort(largest(np.where(changes == 0, np.inf, merits), _MOST_MOVES))


def largest(values: Floats, count: int) -> Indices:
    """The positions of the largest values, falling, the earlier first among equals.

    Comparing in float32 keeps noise in the last bits from breaking a tie.
    """
    values = values.astype(np.float32)
    if count == 1:
        return np.array([values.argmax()])
    place = max(0, len(values) - count)
    top = (values >= np.partition(values, place)[place]).nonzero()[0]
    return top[np.argsort(-values[top], kind="stable")[:count]]
