"""The one-row questions, asked of many rows. Rows that agree on the support are asked once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..data.arrays import Codes, Floats, Indices, Mask
from .answers import Contrast, NoReasonError
from .box import differing
from .outcomes import UndecidedError
from .reason import Reason

if TYPE_CHECKING:
    from .engine import Engine


class Changes(NamedTuple):
    """Rows after their smallest changes. A row for which none was found stays as it is."""

    codes: Codes
    proven: Mask
    """Whether it is proven that the change is smallest, or that there is none."""


def reasons(engine: "Engine", codes: Codes, exclude: Sequence[int]) -> list[Reason | None]:
    known: dict[bytes, Reason | None] = {}
    found = []
    for row in codes:
        key = row[engine.support].tobytes()
        if key not in known:
            try:
                known[key] = engine.query(row).sufficient(exclude)
            except NoReasonError:
                known[key] = None
        found.append(known[key])
    return found


def _change(
    engine: "Engine", row: Codes, fixed: Sequence[int], wanted: int
) -> tuple[Contrast | None, bool]:
    query = engine.query(row)
    class_index = None if wanted in (-1, query.class_index) else wanted
    try:
        contrast = query.contrastive(fixed, None, class_index)
    except NoReasonError:
        return None, True
    except UndecidedError:
        return None, False
    return contrast, contrast.proven_smallest


def changes(
    engine: "Engine", codes: Codes, fixed: Sequence[int], wanted: Indices | None
) -> Changes:
    """`wanted` holds a class number for each row, or -1 for any other class."""
    found = Changes(codes.copy(), np.ones(len(codes), bool))
    known: dict[tuple[bytes, int], tuple[Contrast | None, bool]] = {}
    for position, row in enumerate(codes):
        class_index = -1 if wanted is None else int(wanted[position])
        key = row[engine.support].tobytes(), class_index
        if key not in known:
            known[key] = _change(engine, row, fixed, class_index)
        contrast, found.proven[position] = known[key]
        if contrast is not None:
            found.codes[position, list(contrast.changed)] = contrast.values
    return found


def robustness(engine: "Engine", codes: Codes) -> Floats:
    found = engine.changes(codes)
    sizes = differing(found.codes, codes).sum(axis=1)
    fewest = np.where(sizes > 0, sizes, np.inf)
    for position in np.flatnonzero(~found.proven):
        fewest[position] = engine.query(codes[position]).fewest_changes()
    return fewest
