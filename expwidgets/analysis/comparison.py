"""The entry points that take any model and answer about all of it."""

from typing import Any

import numpy as np

from ..adapters.models import as_decision
from ..data.refinement import beside, refine, refused_by
from ..data.table import read_table
from ..limits import TooLargeError
from ..logic import properties
from ..logic.answers import Comparison
from ..logic.engine import Prover
from ..progress import working


@working("Comparing")
def compare(a: Any, b: Any, X: Any = None) -> Comparison:
    """On exactly how many inputs two models predict differently, and on which rows of `X`.

    Named columns are matched by name, and a model may lack some of the other's. If the models are
    too large to count on, the answer is of the rows alone.
    """
    first, second = Prover(as_decision(a)), Prover(as_decision(b))
    own, theirs = beside(first.domain, second.domain)
    domain, count, example, rows = refine(own, theirs), None, None, None
    try:
        count, codes = properties.disagreement(first, second, domain)
        example = None if codes is None else domain.row(codes)
    except TooLargeError as error:
        if X is None:
            raise TooLargeError(f"{error} To compare on rows alone, pass X.") from error
    if X is not None:
        if not len(table := read_table(X)):
            raise ValueError("X has no rows. Give some, or leave it out.")
        leaves = [side.leaves(side.domain.encode(table)) for side in (first, second)]
        rows = np.take(properties.matching_classes(first, second), leaves[0]) != leaves[1]
        if rows.any():
            cells = X.iloc if hasattr(type(X), "iloc") else X.tocsr() if hasattr(X, "tocsr") else X
            example = cells[int(rows.argmax())]
    only = refused_by(own, theirs), refused_by(theirs, own)
    unread = [
        [name for name in wide.columns if name not in side.domain.schema.positions]
        for wide, side in [(own, first), (theirs, second)]
    ]
    return Comparison(count, domain, example, *only, (unread[0], unread[1]), rows)
