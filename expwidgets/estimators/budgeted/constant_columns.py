"""Columns that `partial_fit` has seen only one value of, and their features once they vary.

The rows so far all had that value or a gap. So when a later part brings other values, the column
is encoded again, and its counts for the earlier rows are still exact.

Under 20 rows an encoding may hold a single row's label or number. So until then every column is
tallied in this way, and its last encoding is one that holds none.
"""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Indices
from ...data.bits import zeros_and_ones
from ...data.domain import Domain
from ...data.features import Binary
from ...data.table import Table
from ...encoding.column_profile import PRIVATE_FROM
from ...encoding.encoder import DEFAULT_THRESHOLDS, Encoder
from ...encoding.options import ColumnOptions
from .counts import FEWEST_ROWS_SAVED, Counts

_MOST_COPIES = 1000


@dataclass(frozen=True, eq=False)
class Tally:
    """One column's distinct cells, a gap being one of them, with the rows that hold each."""

    cells: pd.Series
    weights: Floats
    """(classes, cells)"""
    rows: Floats
    """How many rows hold each cell, whatever their weights."""

    @staticmethod
    def _merged(cells: pd.Series, weights: Floats, rows: Floats) -> "Tally":
        places, distinct = pd.factorize(cells, use_na_sentinel=False)
        totals = np.array([np.bincount(places, of_class) for of_class in weights], float)
        return Tally(pd.Series(distinct), totals, np.bincount(places, rows).astype(float))

    @staticmethod
    def of(table: Table, position: int, class_weights: Floats) -> "Tally":
        """`class_weights` is (classes, rows), with each row's weight under its class."""
        counted = class_weights.any(axis=0)
        cells = _series(table, position)[counted]
        return Tally._merged(cells, class_weights[:, counted], np.ones(len(cells)))

    def __add__(self, other: "Tally") -> "Tally":
        # A part with only gaps has no dtype of its own.
        earlier = self.cells if self.cells.notna().any() else other.cells[:0].reindex([0])
        later = other.cells if other.cells.notna().any() else self.cells[:0].reindex([0])
        cells = pd.concat([earlier, later], ignore_index=True)
        weights = np.hstack([self.weights, other.weights])
        return Tally._merged(cells, weights, np.append(self.rows, other.rows))

    @property
    def varies(self) -> bool:
        return self.cells.nunique() > 1

    @property
    def is_settled(self) -> bool:
        """Whether the column's encoding can be fixed from these rows."""
        return self.varies and self.rows.sum() >= PRIVATE_FROM

    @property
    def gives_a_row_away(self) -> bool:
        return bool((self.rows < FEWEST_ROWS_SAVED).any())


def _series(table: Table, position: int) -> pd.Series:
    if isinstance(table.source, pd.DataFrame):
        return table.source.iloc[:, position].reset_index(drop=True)
    return pd.Series(table.cells(position)).infer_objects()


def _encoder_for(tally: Tally, position: int, domain: Domain, template: Encoder) -> Encoder:
    """An encoder fitted on one column, with the user's settings for that column."""
    name = domain.columns[position]
    options = ColumnOptions.of(
        domain.schema, template.thresholds, template.categorical, None, template.special
    )
    thresholds = template.thresholds
    if position in options.thresholds:
        thresholds = {name: options.thresholds[position]}
    elif isinstance(thresholds, Mapping):
        thresholds = DEFAULT_THRESHOLDS
    categorical = [name] if position in options.categorical else []
    special = {name: options.special[position]} if position in options.special else None
    encoder = Encoder(thresholds, categorical, unknown=template.unknown, special=special)
    # The encoder keeps a cell out of the domain if only one row has it, so repeats must show.
    copies = np.minimum(tally.rows, _MOST_COPIES).astype(int)
    frame = pd.DataFrame({name: tally.cells.repeat(copies).reset_index(drop=True)})
    weights = np.repeat(tally.weights.sum(axis=0) / copies, copies)
    with warnings.catch_warnings():
        # These options are meant for the whole table, so this column need not use them.
        warnings.filterwarnings("ignore", "thresholds=|unknown=")
        return encoder.fit(frame, sample_weight=weights)


@dataclass(frozen=True, eq=False)
class Stream:
    """What a fit in parts carries from one part to the next."""

    domain: Domain
    counts: Counts
    notes: Mapping[Hashable, str]
    constants: Mapping[int, Tally]
    """By position in X, the columns whose encoding is not yet fixed. 0/1 columns are left out."""

    def _single_columns(self) -> dict[int, int]:
        """The feature of each column that is not part of a group."""
        sources = enumerate(self.domain.sources)
        return {columns[0]: feature for feature, columns in sources if len(columns) == 1}

    def _may_be_constant(self, feature: int) -> bool:
        """Whether a feature has one value at most, beside gaps, pooled labels and codes."""
        return bool(self.domain.is_real[feature].sum() <= 1)

    def _zero_or_one(self, feature: int) -> Tally | None:
        """The tally of a 0/1 column that has been constant, which its counts give."""
        on = self.counts.on[:, self.domain.variables_of(feature).start]
        if on.any() and not np.allclose(on, self.counts.rows, rtol=1e-12, atol=0):
            return None
        rows = np.array([self.counts.class_sizes.sum()])
        return Tally(pd.Series([int(on.any())]), self.counts.rows[:, None], rows)

    def _refitted(self, feature: int, earlier: Tally, encoder: Encoder) -> "Stream":
        """The stream with this encoder's one feature in place of another."""
        single = encoder.domain_
        name = single.columns[0]
        features = list(self.domain.features)
        features[feature] = single.features[0]
        domain = replace(self.domain, features=tuple(features))
        if domain.fallback is not None and single.fallback is not None:
            fallback = list(domain.fallback)
            fallback[feature] = single.fallback[0]
            domain = replace(domain, fallback=tuple(fallback))
        passes = single.indicators(single.encode(pd.DataFrame({name: earlier.cells})))
        old = self.domain.variables_of(feature)
        on = self.counts.on
        on = np.hstack([on[:, : old.start], earlier.weights @ passes, on[:, old.stop :]])
        notes = {column: note for column, note in self.notes.items() if column != name}
        return Stream(domain, replace(self.counts, on=on), notes | encoder.notes_, self.constants)

    def meeting(
        self, table: Table, class_indices: Indices, weights: Floats, template: Encoder
    ) -> "Stream":
        """The stream, ready to count this part: columns that now vary have features to suit."""
        if self.domain.image_shape or not weights.any():
            return self
        only_bits = zeros_and_ones(table) is not None
        if only_bits and self.domain.is_binary and not self.constants:
            return self
        class_weights = (class_indices == np.arange(len(self.counts.classes))[:, None]) * weights
        is_first = not self.counts.rows.any()
        added = int(np.count_nonzero(weights))
        stream = self
        constants = {}
        for position, feature in self._single_columns().items():
            earlier = self.constants.get(position)
            if earlier is None and isinstance(self.domain.features[feature], Binary):
                if is_first or only_bits or _series(table, position).isin([0, 1]).all():
                    continue
                earlier = self._zero_or_one(feature)
            if earlier is not None:
                tally = earlier + Tally.of(table, position, class_weights)
                if len(tally.cells) > len(earlier.cells) or earlier.gives_a_row_away:
                    encoder = _encoder_for(tally, position, self.domain, template)
                    stream = stream._refitted(feature, earlier, encoder)
                if not tally.is_settled:
                    constants[position] = tally
            elif is_first and (added < PRIVATE_FROM or self._may_be_constant(feature)):
                tally = Tally.of(table, position, class_weights)
                if not tally.is_settled:
                    constants[position] = tally
            elif not is_first and self.domain.sizes[feature] == 1:
                self._warn_if_usable(Tally.of(table, position, class_weights), position, template)
            elif not is_first and self._reaches_privacy(added):
                raise ValueError(
                    f"column {self.domain.columns[position]!r} was encoded from under "
                    f"{PRIVATE_FROM} rows, by fit or before saving, and may hold one row's value. "
                    "Start again, and give every part to partial_fit."
                )
        return replace(stream, constants=constants)

    def _reaches_privacy(self, added: int) -> bool:
        """Whether this many more rows bring the total to the one from which none may show."""
        rows = self.counts.rows
        # A file does not say how many rows it had, but whole weights add up to at least that.
        before = max(rows.sum(), self.counts.class_sizes.sum())
        return bool(before < PRIVATE_FROM <= before + added and not (rows % 1).any())

    def _warn_if_usable(self, tally: Tally, position: int, template: Encoder) -> None:
        """A file does not hold a column's one value, so a loaded model cannot take it up."""
        if tally.varies and _encoder_for(tally, position, self.domain, template).domain_.variables:
            warnings.warn(
                f"column {self.domain.columns[position]!r} could be used in this part, but the "
                "model has dropped it. To use it, start again with domain=Encoder().fit(rows)"
                ".domain_, on rows in which it varies.",
                stacklevel=6,
            )
