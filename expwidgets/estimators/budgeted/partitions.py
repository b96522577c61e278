"""Dask arrays and frames. Only each partition's profile and counts leave its worker."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ...data.domain import Domain
from ...data.table import read_table
from ...encoding.encoder import Encoder
from ...encoding.targets import distinct_labels, read_weights
from .counts import Counts


def is_partitioned(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def _blocks(collection: Any) -> list[Any]:
    if hasattr(collection, "chunks") and collection.ndim > 1:
        collection = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    blocks = collection.to_delayed()
    return list(blocks.flat if isinstance(blocks, np.ndarray) else blocks)


class Partitions:
    """The rows of a Dask collection, each part beside its own labels and weights."""

    def __init__(self, X: Any, y: Any, sample_weight: Any) -> None:
        self._X = _blocks(X)
        self._y, self._weights = (self._beside(X, own) for own in (y, sample_weight))

    def _beside(self, X: Any, column: Any) -> list[Any]:
        import dask
        import dask.array

        if column is None:
            return [None] * len(self._X)
        if is_partitioned(column):
            uncounted = not hasattr(column, "chunks") or np.isnan(column.shape[0])
            if uncounted and column.npartitions == len(self._X):
                return _blocks(column)
            if uncounted:
                raise ValueError("X and y are partitioned differently. Take both from one frame.")
        else:
            column = dask.array.from_array(np.asarray(column), chunks=-1)
        lengths = X.chunks[0] if hasattr(X, "chunks") else (np.nan,)
        if np.isnan(lengths).any():
            lengths = dask.compute(*map(dask.delayed(len), self._X))
        if sum(lengths) != len(column):
            raise ValueError(f"X has {sum(lengths):,} rows, but {len(column):,} labels or weights.")
        ends = np.cumsum(lengths).tolist()
        parts = (column[end - length : end] for end, length in zip(ends, lengths, strict=True))
        return [_blocks(part.rechunk(-1))[0] for part in parts]

    def _sum(self, summarise: Callable[..., Any], setting: Any) -> Any:
        import dask

        shared = dask.delayed(setting, traverse=False)
        parts = zip(self._X, self._y, self._weights, strict=True)
        sums = [dask.delayed(summarise)(shared, *part) for part in parts]
        while len(sums) > 1:
            pairs = zip(sums[::2], sums[1::2], strict=False)
            sums = [dask.delayed(operator.add)(*pair) for pair in pairs] + sums[len(sums) & ~1 :]
        return sums[0].compute()

    def fit_encoder(self, encoder: Encoder) -> Encoder:
        return encoder.fit_profile(self._sum(_profile, encoder))

    def count(self, domain: Domain) -> Counts:
        return self._sum(count_rows, domain)


def _profile(encoder: Encoder, X: Any, y: Any, sample_weight: Any) -> Any:
    table = read_table(X)
    return encoder.profile(table, read_weights(X, sample_weight, len(table), whole=False))


def count_rows(domain: Domain, X: Any, y: Any, sample_weight: Any) -> Counts:
    """The counts of some of the training rows."""
    codes = domain.encode(X)
    weights = read_weights(X, sample_weight, len(codes), whole=False)
    return Counts.of(domain, codes, *distinct_labels(X, y, len(codes)), weights)
