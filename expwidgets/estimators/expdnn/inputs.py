"""Fitting the encoder that turns a table into a network's inputs."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

from ...data.arrays import ColumnLike, TableLike
from ...data.features import Binned
from ...data.table import read_table
from ...encoding.encoder import Encoder
from .plans import is_count

Bins: TypeAlias = int | Mapping[Hashable, int | Sequence[float]] | None


def fit_encoder(encoder: Encoder, bins: Bins, X: TableLike, y: ColumnLike) -> Encoder:
    """Give the encoder the thresholds that `bins` asks for, and fit it."""
    if bins is None or isinstance(bins, Mapping):
        encoder.set_params(thresholds=bins)
    elif is_count(bins, 2):
        encoder.set_params(thresholds=bins - 1)
    else:
        raise ValueError(f"bins must be 2 or more, or a dict of thresholds: {bins!r}.")
    encoder.fit(X, y)
    if not encoder.outputs_:
        rows = len(read_table(X))
        raise ValueError(f"X has no column to learn from in {rows} sample(s): {encoder.notes_}")
    if bins is not None:
        _warn_of_idle_bins(encoder, bins)
    return encoder


def _warn_of_idle_bins(encoder: Encoder, bins: Bins) -> None:
    if encoder.schema_.image_shape:
        if bins != 2:
            warnings.warn(f"bins={bins!r} acts as bins=2: a pixel is on or off.", stacklevel=5)
    elif not any(isinstance(feature, Binned) for feature in encoder.domain_.features):
        warnings.warn(f"bins={bins!r} has no effect: X has no numbers to cut.", stacklevel=5)
