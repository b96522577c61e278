"""Small integer programs, through HiGHS. It works in floats, so callers check its answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...progress import working

# A count of nodes, unlike a time, gives the same answer on every machine.
MAX_NODES = 2000
# HiGHS cannot be stopped. After an interrupt, its thread runs on for this long at most.
MAX_SECONDS = 5
_INFEASIBLE = 2


def scaled(gains: Array, needs: Array) -> tuple[Array, Array]:
    """The same conditions `gains @ x >= needs`, in floats small enough for the tolerances."""
    common = np.maximum(np.gcd.reduce(gains, axis=1), 1)
    gains, needs = gains // common[:, None], -(-needs // common)
    reach = np.abs(gains).sum(axis=1) + 1
    unit = np.maximum(np.abs(gains).max(axis=1) // 10_000, 1)
    needs = np.minimum(np.maximum(needs, -reach), reach)
    return (gains / unit[:, None]).astype(float), (needs / unit).astype(float)


def cheapest(prices: Array, most: Any, rows: Sequence[Any]) -> tuple[Array | None, bool]:
    """Whole amounts from 0 to `most` that keep each (matrix, low, high), or None if none is found.

    With them comes whether it is proven that there are none cheaper, or none at all.
    """
    from concurrent.futures import ThreadPoolExecutor

    from scipy.optimize import Bounds, LinearConstraint, milp

    pool = ThreadPoolExecutor(1)
    solving = pool.submit(
        milp,
        prices,
        integrality=1,
        bounds=Bounds(0, most),
        constraints=[LinearConstraint(*row) for row in rows],
        options={"node_limit": MAX_NODES, "time_limit": MAX_SECONDS, "mip_rel_gap": 0},
    )
    pool.shutdown(wait=False)
    with working("Solving"):
        result = solving.result()
    return None if result.x is None else result.x.round(), result.status in (0, _INFEASIBLE)
