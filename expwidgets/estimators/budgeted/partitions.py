"""Dask arrays and frames. Only each partition's profile and counts leave its worker."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ...data.arrays import Array, ColumnLike, TableLike
from ...data.domain import Domain
from ...data.table import read_table
from ...encoding.encoder import Encoder
from ...encoding.profiles import TableProfile
from ...encoding.targets import distinct_labels, read_weights
from .counts import Counts

# Dask is optional, so its classes cannot be named here.
Collection: TypeAlias = Any
Delayed: TypeAlias = Any
Summary = TypeVar("Summary")


def is_partitioned(X: TableLike) -> bool:
    return hasattr(X, "__dask_graph__")


def _is_array(collection: Collection) -> bool:
    return hasattr(collection, "chunks")


def _with_whole_rows(array: Collection) -> Collection:
    return array.rechunk(dict.fromkeys(range(1, array.ndim), -1))


def _blocks(collection: Collection) -> list[Delayed]:
    if _is_array(collection):
        return list(_with_whole_rows(collection).to_delayed().flat)
    return list(collection.to_delayed())


def map_rows(answer: Callable[[TableLike], Array], X: Collection, no_rows: Array) -> Collection:
    """A lazy array of `answer` for the rows of `X`. `no_rows` is its result for none.

    Left to find out the dtype itself, Dask would try made-up rows, which a model refuses.
    """
    import dask
    import dask.array

    def answer_block(block: TableLike) -> Array:
        return answer(block) if len(block) else no_rows

    blocks = _blocks(X)
    lengths = X.chunks[0] if _is_array(X) else [np.nan] * len(blocks)
    lazy_answer = dask.delayed(answer_block)
    parts = [
        dask.array.from_delayed(lazy_answer(block), (length, *no_rows.shape[1:]), meta=no_rows)
        for block, length in zip(blocks, lengths, strict=True)
    ]
    return dask.array.concatenate(parts)


class Partitions:
    """The rows of a Dask collection, each part beside its labels and weights."""

    def __init__(self, X: Collection, y: ColumnLike, sample_weight: ColumnLike | None) -> None:
        self._X = _blocks(X)
        self._y = self._beside(X, y)
        self._weights = self._beside(X, sample_weight)

    def _beside(self, X: Collection, column: ColumnLike | None) -> list[Delayed]:
        """A value per row, cut where `X` is."""
        import dask
        import dask.array

        if column is None:
            return [None] * len(self._X)
        if not is_partitioned(column):
            column = dask.array.from_array(np.asarray(column), chunks=-1)
        if not _is_array(column) or np.isnan(column.shape[0]):
            if column.npartitions != len(self._X):
                raise ValueError("X and y are partitioned differently. Take both from one frame.")
            return _blocks(column)
        lengths = X.chunks[0] if _is_array(X) else (np.nan,)
        if np.isnan(lengths).any():
            lengths = dask.compute(*map(dask.delayed(len), self._X))
        if sum(lengths) != len(column):
            raise ValueError(f"X has {sum(lengths):,} rows, but {len(column):,} labels or weights.")
        ends = np.cumsum(lengths).tolist()
        parts = (column[end - length : end] for end, length in zip(ends, lengths, strict=True))
        return [_blocks(part.rechunk(-1))[0] for part in parts]

    def _sum(self, summarise: Callable[..., Summary], shared: Encoder | Domain) -> Summary:
        import dask
        import dask.bag

        shared = dask.delayed(shared, traverse=False)
        parts = zip(self._X, self._y, self._weights, strict=True)
        summaries = [dask.delayed([dask.delayed(summarise)(shared, *part)]) for part in parts]
        total = dask.bag.from_delayed(summaries).fold(operator.add, split_every=2)
        # Without a cluster, a bag would start processes. A delayed value runs on threads.
        return total.to_delayed().compute()

    def fit_encoder(self, encoder: Encoder) -> Encoder:
        return encoder.fit_profile(self._sum(_profile, encoder))

    def count(self, domain: Domain) -> Counts:
        return self._sum(count_rows, domain)


def _profile(
    encoder: Encoder, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None
) -> TableProfile:
    table = read_table(X)
    return encoder.profile(table, read_weights(X, sample_weight, len(table), whole=False))


def count_rows(
    domain: Domain, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None
) -> Counts:
    """The counts of some of the training rows."""
    codes = domain.encode(X)
    weights = read_weights(X, sample_weight, len(codes), whole=False)
    classes, class_indices = distinct_labels(X, y, len(codes))
    return Counts.of(domain, codes, classes, class_indices, weights)
