"""Small integer programs, through HiGHS. It works in floats, so callers check its answers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ...data.arrays import Floats, Integers, Points
from ...progress import working

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult
    from scipy.sparse import sparray

# Counts, unlike a time, give the same answer on every machine. They also bound how long the
# solver's thread runs on after an interrupt, since HiGHS cannot be stopped.
MAX_NODES = 2000
MAX_WORK = 5_000_000
"""The most nodes times coefficients: a node of a larger program takes longer."""
MAX_COEFFICIENTS = 100_000
"""Past this size the first node alone takes too long, so the program is not tried."""

_OPTIMAL = 0
_INFEASIBLE = 2
_LARGEST_COEFFICIENT = 10_000

Constraint: TypeAlias = "tuple[Floats | sparray, Floats | float, Floats | float]"
"""A matrix, and the least and the most that `matrix @ amounts` may be."""


def scaled(gains: Points, needs: Points) -> tuple[Floats, Floats]:
    """The same conditions `gains @ x >= needs`, in floats small enough for the tolerances."""
    divisor = np.maximum(np.gcd.reduce(gains, axis=1), 1)
    gains = gains // divisor[:, None]
    needs = -(-needs // divisor)  # Rounded up.
    out_of_reach = np.abs(gains).sum(axis=1) + 1
    needs = np.minimum(np.maximum(needs, -out_of_reach), out_of_reach)
    unit = np.maximum(np.abs(gains).max(axis=1) // _LARGEST_COEFFICIENT, 1)
    return (gains / unit[:, None]).astype(float), (needs / unit).astype(float)


def cheapest(
    prices: Floats, most: Integers | int, rows: Sequence[Constraint]
) -> tuple[Floats | None, bool]:
    """The cheapest whole amounts from 0 to `most` that meet the constraints, or None.

    The second result says whether it is proven that none are cheaper, or that none exist.
    """
    from concurrent.futures import ThreadPoolExecutor

    coefficients = sum(matrix.size for matrix, _, _ in rows)
    if coefficients > MAX_COEFFICIENTS:
        return None, False
    node_limit = min(MAX_NODES, MAX_WORK // coefficients)
    # The caller waits on another thread, so that an interrupt reaches it at once.
    pool = ThreadPoolExecutor(1)
    solving = pool.submit(_solve, prices, most, rows, node_limit)
    pool.shutdown(wait=False)
    with working("Solving"):
        result = solving.result()
    amounts = None if result.x is None else result.x.round()
    return amounts, result.status in (_OPTIMAL, _INFEASIBLE)


def _solve(
    prices: Floats, most: Integers | int, rows: Sequence[Constraint], node_limit: int
) -> "OptimizeResult":
    from scipy.optimize import Bounds, LinearConstraint, milp

    from .solver_output import silenced

    with silenced():
        return milp(
            prices,
            integrality=1,
            bounds=Bounds(0, most),
            constraints=[LinearConstraint(*row) for row in rows],
            options={"node_limit": node_limit, "mip_rel_gap": 0},
        )
