"""The entry points that take any model and answer about all of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..adapters.models import engine_of
from ..data.arrays import Array
from ..data.domain import Domain
from ..data.refinement import beside, refine, refused_by
from ..data.table import read_table
from ..data.wording import listing
from ..limits import TooLargeError
from ..logic import disagreement
from ..logic.answers import count_text
from ..progress import working


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Where two models differ. `disagreements` of the `total` inputs that both accept do."""

    disagreements: int | None
    """None if the models are too large to count on."""
    domain: Domain
    example: Any
    """An input on which they differ, or None. It is a real row, if one of those given is such."""
    only_first: dict[Any, list[str]]
    """By column, the values that only the first model accepts. They are not in `total`."""
    only_second: dict[Any, list[str]]
    unread: tuple[list[Any], list[Any]]
    """For each model, the other's columns that it does not have."""
    rows: Array | None = None
    """Whether they differ on each of the rows given."""

    @property
    def total(self) -> int:
        return self.domain.size

    @property
    def row_share(self) -> float | None:
        return None if self.rows is None else float(self.rows.mean())

    def __repr__(self) -> str:
        if (count := self.disagreements) is None:
            lines = ["The models are too large to compare on the whole domain."]
        else:
            counts = f"{count_text(count)} of the domain's {count_text(self.total)} inputs"
            lines = [f"The models differ on {counts} ({count / self.total:.1%})."]
        if self.rows is not None:
            share = f"{self.rows.sum():,} of the {len(self.rows):,} rows ({self.row_share:.1%})"
            lines.append(f"They differ on {share}.")
        for which, names in zip(("second", "first"), self.unread, strict=True):
            lines += [f"Only the {which} has the column {listing(names)}."] * bool(names)
        for which, only in [("first", self.only_first), ("second", self.only_second)]:
            lines += [
                f"Only the {which} accepts {name}: {', '.join(v)}" for name, v in only.items()
            ]
        return "\n".join(lines)


@working("Comparing")
def compare(a: Any, b: Any, X: Any = None) -> Comparison:
    """On exactly how many inputs two models predict differently, and on which rows of `X`.

    Named columns are matched by name, and a model may lack some of the other's. If the models are
    too large to count on, the answer is of the rows alone.
    """
    first, second = engine_of(a), engine_of(b)
    own, theirs = beside(first.domain, second.domain)
    domain, count, example, rows = refine(own, theirs), None, None, None
    try:
        count, codes = disagreement.disagreement(first, second, domain)
        example = None if codes is None else domain.row(codes)
    except TooLargeError as error:
        if X is None:
            raise TooLargeError(f"{error} To compare on rows alone, pass X.") from error
    if X is not None:
        if not len(table := read_table(X)):
            raise ValueError("X has no rows. Give some, or leave it out.")
        leaves = [side.decide(side.domain.encode(table)) for side in (first, second)]
        rows = np.take(disagreement.matching_classes(first, second), leaves[0]) != leaves[1]
        if rows.any():
            cells = X.iloc if hasattr(type(X), "iloc") else X.tocsr() if hasattr(X, "tocsr") else X
            example = cells[int(rows.argmax())]
    only = refused_by(own, theirs), refused_by(theirs, own)
    unread = [
        [name for name in wide.columns if name not in side.domain.schema.positions]
        for wide, side in [(own, first), (theirs, second)]
    ]
    return Comparison(count, domain, example, *only, (unread[0], unread[1]), rows)
