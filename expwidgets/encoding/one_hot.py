"""Noticing 0/1 columns that are really one feature."""

from collections import deque
from collections.abc import Hashable

import numpy as np

from ..data.arrays import Codes, Integers
from ..data.bits import packed_columns
from ..data.domain import Domain
from ..data.features import Binary
from ..data.table import Table
from ..data.wording import listing


def _as_integer(packed: Integers) -> int:
    return int.from_bytes(packed.tobytes())


def one_hot_notes(domain: Domain, table: Table, bits: Codes | None) -> dict[Hashable, str]:
    """Find runs of neighbouring 0/1 columns of which every row has exactly one on."""
    notes: dict[Hashable, str] = {}
    # Each column is one big integer, a bit per row. No two in the run share a row.
    run: deque[tuple[Hashable, int]] = deque()
    covered = 0
    every_row = _as_integer(np.packbits(np.ones(len(table), bool)))
    packed = None if bits is None else packed_columns(bits)
    for feature, (position, *_) in zip(domain.features, domain.sources, strict=True):
        if not isinstance(feature, Binary):
            run.clear()
            covered = 0
            continue
        on = np.packbits(table.column(position).values == 1) if packed is None else packed[position]
        rows = _as_integer(on)
        if rows:
            while covered & rows:
                covered ^= run.popleft()[1]
            run.append((feature.name, rows))
            covered |= rows
        if len(run) > 1 and covered == every_row:
            first, *others = (name for name, _ in run)
            notes[first] = f"looks one-hot with {listing(others)}; groups= makes them one feature"
            run.clear()
            covered = 0
    return notes
