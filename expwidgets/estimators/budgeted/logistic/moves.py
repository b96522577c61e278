"""Better integer weights, as proposed by a quadratic model of the loss."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Array

_CLIMB_STEPS = 24
_MOST_MOVES = 80
_SWAPS = 6
_SHARES = np.linspace(0.55, 1.25, 24)


@dataclass(frozen=True, eq=False)
class Limits:
    budget: int
    max_features: int | None
    owners: Array
    """The feature of each variable."""
    signs: Array
    """Whether each variable's weight may be negative, and whether positive: bool (2, variables)."""

    def on(self, variables: Array) -> "Limits":
        owners = np.unique(self.owners[variables], return_inverse=True)[1]
        return Limits(self.budget, self.max_features, owners, self.signs[:, variables])

    def blocked(self, w: Array, leaving: Array) -> Array | None:
        """Which variables may not enter once each of `leaving` (or -1, none) has left."""
        if self.max_features is None:
            return None
        members = np.bincount(self.owners[w != 0], minlength=len(w))
        if np.count_nonzero(members) < self.max_features:
            return None
        frees_a_feature = (leaving >= 0) & (members[self.owners[leaving]] == 1)
        return ~frees_a_feature[:, None] & (members[self.owners] == 0)


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The loss of real weights θ, at their best intercept, is about θ·H·θ / 2 - c·θ."""

    H: Array
    c: Array
    limits: Limits
    fixed_scale: float | None

    def merit(self, pull: Array, curve: Array) -> Array:
        """Twice what weights w take off that loss, given c·w and w·H·w."""
        if self.fixed_scale is None:
            return pull * np.abs(pull) / (curve + 1e-9)
        return self.fixed_scale * (2 * pull - self.fixed_scale * curve)

    def _neighbours(self, w: Array, count: int) -> tuple[Array, float]:
        """The best few ways to shrink or drop one weight and grow another, best first, and how
        much merit the best adds. Either half of a move may be left out."""
        H, c, diagonal = self.H, self.c, self.H.diagonal()
        held, sizes = np.flatnonzero(w), np.abs(w)
        large = held[sizes[held] > 1]
        # A row of moves takes a unit, or a whole weight; it gives a unit, or that whole weight.
        i = np.concatenate([[0], held, large, large])
        taken = np.concatenate([[0], -np.sign(w[held]), -w[large], -w[large]])
        given = np.concatenate([np.ones(len(i) - len(large), np.int64), sizes[large]])
        side, j = (self.limits.signs & [w <= 0, w >= 0]).nonzero()
        j, direction = np.append(j, 0), np.append(2 * side - 1, 0)

        Hw = H @ w
        pull, curve = c @ w, w @ Hw
        if len(i) > _MOST_MOVES:
            # With many weights, only the halves that do best alone are paired up.
            def alone(v: Array, by: Array) -> Array:
                merits = self.merit(pull + by * c[v], curve + by * (2 * Hw[v] + by * diagonal[v]))
                return np.sort(largest(np.where(by == 0, np.inf, merits), _MOST_MOVES))

            best_i, best_j = alone(i, taken), alone(j, direction)
            i, taken, given = i[best_i], taken[best_i], given[best_i]
            j, direction = j[best_j], direction[best_j]
        added = np.multiply.outer(given, direction)
        pulls = (pull + taken * c[i])[:, None] + added * c[j]
        cross = (Hw + taken[:, None] * H[i])[:, j]
        curves = (curve + taken * (2 * Hw[i] + taken * diagonal[i]))[:, None]
        merits = self.merit(pulls, curves + added * (2 * cross + added * diagonal[j]))
        if sizes.sum() >= self.limits.budget:
            merits[0] = -np.inf
        blocked = self.limits.blocked(w, np.where((w[i] == -taken) & (taken != 0), i, -1))
        if blocked is not None:
            merits[:, :-1][blocked[:, j[:-1]]] = -np.inf
        merits[0, -1] = -np.inf
        merits[(i[:, None] == j) & (added == -taken[:, None])] = -np.inf

        flat = merits.ravel()
        best = largest(flat, count)
        best = best[flat[best] > -np.inf]
        rows, columns = np.divmod(best, len(j))
        moved, each = np.tile(w, (len(best), 1)), np.arange(len(best))
        moved[each, i[rows]] += taken[rows]
        moved[each, j[columns]] += added[rows, columns]
        return moved, float(flat.max() - self.merit(pull, curve))

    def climb(self, w: Array, width: int, tolerance: float) -> list[Array]:
        """The `width` best single moves, and points along a run of best moves."""
        moved, gain = self._neighbours(w, width)
        found, latest = list(moved), None
        for step in range(2, _CLIMB_STEPS + 1):
            if gain <= tolerance:
                break
            moved, gain = self._neighbours(moved[0], 1)
            if gain > tolerance:
                latest = moved[0]
                if step in (3, 8):
                    found, latest = [*found, latest], None
        return found if latest is None else [*found, latest]

    def swaps(self, w: Array) -> Array:
        """Real weights refitted on the same variables, and after the best swaps and additions."""
        held, size = np.flatnonzero(w), len(w)
        inverse = np.linalg.inv(self.H[np.ix_(held, held)])
        theta, lean = inverse @ self.c[held], inverse @ self.H[held]
        pull = self.c - theta @ self.H[held]
        curve = self.H.diagonal() - (lean * self.H[held]).sum(axis=0)
        # Row k drops the k-th variable held, and the last row drops none.
        stiffness = np.append(1 / inverse.diagonal(), 0)[:, None]
        own, leans = np.append(theta, 0)[:, None], np.vstack([lean, np.zeros(size)])
        pulls = pull + leans * own * stiffness
        entering = pulls / np.maximum(curve + leans**2 * stiffness, 1e-9)
        gains = pulls * entering - own**2 * stiffness
        gains[(w != 0) | ~self.limits.signs[(entering > 0).astype(int), np.arange(size)]] = -np.inf
        if (blocked := self.limits.blocked(w, np.append(held, -1))) is not None:
            gains[blocked] = -np.inf
        best = largest(gains.ravel(), _SWAPS)
        k, j = np.divmod(best[gains.flat[best] > -np.inf], size)
        t, dropped = entering[k, j][:, None], np.vstack([inverse, np.zeros(len(held))])[k]
        thetas = np.zeros((len(k) + 1, size))
        thetas[-1, held] = theta
        released = (own[k] - leans[k, j][:, None] * t) * stiffness[k]
        thetas[:-1, held] = theta - lean.T[j] * t - dropped * released
        thetas[np.arange(len(k)), j] = t[:, 0]
        return thetas

    def rounded(self, thetas: Array) -> Array:
        """For each row of real weights, the best of its roundings that fit the budget."""
        thetas = thetas * np.where(thetas > 0, self.limits.signs[1], self.limits.signs[0])
        used = np.flatnonzero(thetas.any(axis=0))
        real, budget = thetas[:, None, used], self.limits.budget
        norms = np.abs(real).sum(axis=2, keepdims=True) + 1e-300
        whole = np.rint(real / norms * (budget * _SHARES)[:, None])
        curves = ((whole @ self.H[np.ix_(used, used)]) * whole).sum(axis=2)
        merits = self.merit(whole @ self.c[used], curves)
        merits[np.abs(whole).sum(axis=2) > budget] = -np.inf
        weights = np.zeros(thetas.shape, np.int64)
        weights[:, used] = whole[np.arange(len(thetas)), merits.astype(np.float32).argmax(axis=1)]
        return weights[merits.max(axis=1) > -np.inf]


def largest(values: Array, count: int) -> Array:
    """The positions of the largest values, falling, the earlier first among equals.

    Comparing in float32 keeps noise in the last bits from breaking a tie.
    """
    values = values.astype(np.float32)
    if count == 1:
        return np.array([values.argmax()])
    place = max(0, len(values) - count)
    top = np.flatnonzero(values >= np.partition(values, place)[place])
    return top[np.argsort(-values[top], kind="stable")[:count]]
