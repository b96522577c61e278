"""Fitting the encoder that turns a table into a network's inputs."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias, cast

from ...data.arrays import ColumnLike, TableLike
from ...data.features import Binned
from ...data.table import read_table
from ...encoding.encoder import Encoder
from ...encoding.options import COLUMN_THRESHOLDS
from .plans import is_count

Bins: TypeAlias = int | Sequence[float] | Mapping[Hashable, int | Sequence[float]] | None


def fit_encoder(encoder: Encoder, bins: Bins, X: TableLike, y: ColumnLike) -> Encoder:
    """Give the encoder the thresholds that `bins` asks for, and fit it."""
    if bins is None or isinstance(bins, Mapping | list | tuple):
        encoder.set_params(thresholds=bins)
    elif is_count(bins, 2):
        encoder.set_params(thresholds=cast(int, bins) - 1)
    else:
        raise ValueError(f"bins must be 2 or more, or a list or a dict of thresholds: {bins!r}.")
    encoder.fit(X, y)
    if not encoder.outputs_:
        rows = len(read_table(X))
        raise ValueError(f"X has no column to learn from in {rows} sample(s): {encoder.notes_}")
    # The encoder warns of other idle bins. It takes these for its own defaults.
    is_like_default = isinstance(bins, Mapping) or bins in (2, COLUMN_THRESHOLDS + 1)
    has_cuts = any(isinstance(feature, Binned) for feature in encoder.domain_.features)
    if is_like_default and not (has_cuts or encoder.schema_.image_shape):
        warnings.warn(f"bins={bins!r} has no effect: X has no numbers to cut.", stacklevel=4)
    return encoder
