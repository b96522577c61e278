"""Better integer weights, as proposed by a quadratic model of the loss."""

from dataclasses import dataclass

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

    def _neighbours(self, weights: Integers, count: int) -> tuple[Integers, float]:
        """The best few ways to shrink or drop one weight and grow another, best first.

        Either half of a move may be left out. Also returns how much merit the best move adds.
        """
        H = self.H
        c = self.c
        diagonal = self.H.diagonal()
        held = weights.nonzero()[0]
        sizes = np.abs(weights)
        large = held[sizes[held] > 1]
        # The moves form a grid. A row adds `taken` to one weight: nothing, one unit towards zero,
        # or all the way to zero. A column grows another weight by the row's `given` units.
        shrunk = np.concatenate([[0], held, large, large])
        taken = np.concatenate([[0], -np.sign(weights[held]), -weights[large], -weights[large]])
        given = np.concatenate([np.ones(len(shrunk) - len(large), np.int64), sizes[large]])
        side, grown = (self.limits.signs & [weights <= 0, weights >= 0]).nonzero()
        grown = np.concatenate([grown, [0]])
        direction = np.concatenate([2 * side - 1, [0]])

        H_weights = H @ weights
        pull = c @ weights
        curve = weights @ H_weights
        if len(shrunk) > _MOST_MOVES:
            # With many weights, only the halves that do best alone are paired up.
            def alone(variables: Indices, by: Integers) -> Indices:
                merits = self.merit(
                    pull + by * c[variables],
                    curve + by * (2 * H_weights[variables] + by * diagonal[variables]),
                )
                return np.sort(largest(np.where(by == 0, np.inf, merits), _MOST_MOVES))

            best_rows = alone(shrunk, taken)
            best_columns = alone(grown, direction)
            shrunk = shrunk[best_rows]
            taken = taken[best_rows]
            given = given[best_rows]
            grown = grown[best_columns]
            direction = direction[best_columns]
        # Mixed dtypes would convert the whole grid at each step below.
        added = np.multiply.outer(given.astype(float), direction.astype(float))
        pulls = (pull + taken * c[shrunk])[:, None] + added * c[grown]
        cross = H_weights[grown] + taken.astype(float)[:, None] * H[shrunk].take(grown, axis=1)
        curves = (curve + taken * (2 * H_weights[shrunk] + taken * diagonal[shrunk]))[:, None]
        merits = self.merit(pulls, curves + added * (2 * cross + added * diagonal[grown]))
        # The first row takes nothing, and the last column gives nothing.
        if sizes.sum() >= self.limits.budget:
            merits[0] = -np.inf
        if self.limits.max_features is not None:
            is_dropped = (weights[shrunk] == -taken) & (taken != 0)
            blocked = self.limits.blocked(weights, np.where(is_dropped, shrunk, -1))
            if blocked is not None:
                merits[:, :-1][blocked[:, grown[:-1]]] = -np.inf
        # These moves change nothing.
        merits[0, -1] = -np.inf
        same = np.divmod(np.flatnonzero(shrunk[:, None] == grown), len(grown))
        merits[same] = np.where(added[same] == -taken[same[0]], -np.inf, merits[same])

        flat = merits.ravel()
        best = largest(flat, count)
        best = best[flat[best] > -np.inf]
        rows, columns = np.divmod(best, len(grown))
        moved = weights[None].repeat(len(best), axis=0)
        each = np.arange(len(best))
        moved[each, shrunk[rows]] += taken[rows]
        moved[each, grown[columns]] += given[rows] * direction[columns]
        return moved, float(flat.max() - self.merit(pull, curve))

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
