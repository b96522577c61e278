"""What to tell a user whose cell has no value in the domain."""

import difflib
from collections.abc import Sequence

from .cells import folded
from .columns import Column
from .exact_features import ExactCategorical
from .features import Binary, Categorical, Feature
from .wording import listing


def cause(feature: Feature, columns: Sequence[Column], row: int) -> str:
    """Why the feature has no value for this row, in one or two sentences."""
    cell = ", ".join(column.text(row) for column in columns)
    if not cell:
        return f"column {feature.name!r} has a gap (NaN) in row {row}, but had none in training."
    found = f"column {feature.name!r} holds {cell!r} in row {row}"
    values = f"{found}, but its values are {listing(feature.labels, 8)}."
    if not isinstance(feature, Categorical):
        return values
    alike = [feature.labels[value] for value in sorted(feature.matches(cell))]
    if len(alike) > 1:
        return (
            f"{found}, which could be any of {listing(alike)}. Read the column as text "
            "(dtype=str), spelt as in training."
        )
    by_word = {folded(label): label for label in feature.categories}
    nearest = difflib.get_close_matches(folded(cell), by_word, n=1, cutoff=0)
    return f"{values} The nearest is {by_word[nearest[0]]!r}." if nearest else values


def way_out(feature: Feature) -> str:
    """The keyword that accepts such cells."""
    if isinstance(feature, ExactCategorical):
        return "The pipeline refuses such cells too. Its encoder's handle_unknown= accepts them."
    advice = "Fit with unknown='most_common' to read such cells as the column's most common value"
    if isinstance(feature, Categorical) and feature.other and not feature.is_open:
        return f"{advice}, or with unknown='other' to pool new labels with the rare ones."
    if isinstance(feature, Binary):
        return f"{advice}. For another library's model, give that to an ew.Encoder before it."
    return f"{advice}."
