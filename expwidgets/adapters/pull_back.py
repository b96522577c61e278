"""From a pipeline's steps to the inputs of its final model, as functions of the raw columns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..data.arrays import Codes, Floats, Label, ModelLike, TableLike
from ..data.domain import Domain
from ..data.features import Number
from .curves import Curve
from .inputs import Input, Inputs, Mixing
from .library_classes import library_of
from .made_up_rows import RowMaker, categories_of
from .model_parts import ModelParts
from .number_ranges import Ranges, require_numbers
from .raw_features import raw_domain
from .strands import Blend, Strand, flattened
from .tracing import Stage, follow, stage_of


class PullBack(ABC):
    """A model's steps, read over a domain. A subclass says where that domain comes from."""

    domain: Domain

    def __init__(self, parts: ModelParts, steps: Sequence[ModelLike]) -> None:
        self.parts = parts
        module = parts.reader.module
        first_steps = module.first_steps(parts.final) if hasattr(module, "first_steps") else []
        self._steps = [*steps, *first_steps]

    @abstractmethod
    def rows_with(self, codes: Codes) -> TableLike:
        """Raw rows that have these codes."""

    @abstractmethod
    def _start(self, rows: TableLike) -> Stage:
        """The stage before the first of the steps."""

    @property
    @abstractmethod
    def _shape(self) -> Stage:
        """The last stage for rows with the dtypes of the user's own."""

    @property
    @abstractmethod
    def _example(self) -> Codes:
        """An encoded input with no gap among its numbers."""

    def _end(self, rows: TableLike) -> Stage:
        """The stage that the final model computes with."""
        stage = follow(self._steps, self._start(rows))
        name = type(self.parts.final).__name__
        blends = [column for column in stage.flow if isinstance(column, Blend)]
        if blends and not self.parts.reader.is_arithmetic:
            raise TypeError(
                f"{blends[0].step} mixes columns, so {name}'s tests are not conditions on one "
                "column. Such a step can come before a linear model or a network only."
            )
        flow = list(stage.flow)
        for column, labels in self._native_labels(stage).items():
            strand = flow[column].encoded(f"{name}'s categories", tuple(labels))
            places = {label: place for place, label in enumerate(labels)}
            values = np.array([places.get(cell, np.nan) for cell in strand.values.tolist()])
            flow[column] = replace(strand, values=values)
        return replace(stage, flow=flow)

    def _native_labels(self, stage: Stage) -> dict[int, Sequence[Label]]:
        return self._listed_labels

    @cached_property
    def _listed_labels(self) -> dict[int, Sequence[Label]]:
        module = self.parts.reader.module
        return module.categories(self.parts.final) if hasattr(module, "categories") else {}

    def columns_at(self, rows: TableLike) -> Floats:
        """What the steps themselves make of raw rows, before any mixing: (rows, columns)."""
        import pandas

        strands, _, _ = flattened(self._end(rows).flow)
        columns = [np.where(pandas.isna(s.values), np.nan, s.values) for s in strands]
        return np.column_stack(columns).astype(np.float64)

    @cached_property
    def inputs(self) -> Inputs:
        domain = self.domain
        shape = self._shape
        strands, weights, biases = flattened(shape.flow)
        # No strand reads two features, so one row can hold a value of each.
        values = np.minimum.outer(np.arange(max(domain.sizes)), np.subtract(domain.sizes, 1))
        numbers = np.where(values == 0, self._example, np.nan)
        codes = np.where(domain.is_number, numbers, values).astype(domain.code_dtype)
        tables = self.columns_at(self.rows_with(codes)).T
        columns = []
        for strand, table in zip(strands, tables, strict=True):
            feature = strand.source
            curve = strand.curve if domain.is_number[feature] else None
            table = table[: domain.sizes[feature]].copy()
            if curve is not None:
                table[0] = 0
            columns.append(Input(feature, table, curve))
        mixing = None if weights is None else Mixing(weights, biases)
        return Inputs(domain, tuple(columns), mixing, shape.is_single, shape.is_sparse)


class RawPullBack(PullBack):
    """The steps of a model whose domain is worked out from how they read the columns of X."""

    def __init__(self, parts: ModelParts, maker: RowMaker, ranges: Ranges) -> None:
        super().__init__(parts, parts.steps)
        self._maker = maker
        self._dtype_labels: dict[int, Sequence[Label]] | None = None
        strands, _, _ = flattened(self._shape.flow)
        maker.in_float32 = {s.source for s in strands if s.curve and s.curve.is_single}
        self.domain = raw_domain(parts, maker, strands, ranges)

    def rows_with(self, codes: Codes) -> TableLike:
        return self._maker.rows_with(self.domain, codes)

    def _start(self, rows: TableLike) -> Stage:
        count = len(self._maker.columns)
        return stage_of(rows, [Strand(c, curve=Curve(), is_raw=True) for c in range(count)])

    @cached_property
    def _shape(self) -> Stage:
        return self._end(self._maker.rows({}))

    @property
    def _example(self) -> Codes:
        example = np.zeros(len(self.domain.features))
        for position, feature in enumerate(self.domain.features):
            if isinstance(feature, Number):
                example[position] = min(max(1.0, feature.low), feature.high)
        return example

    def _native_labels(self, stage: Stage) -> dict[int, Sequence[Label]]:
        """The boosting libraries read a column of categories by the codes that X gives them."""
        if self._dtype_labels is None:
            is_booster = library_of(type(self.parts.final)) in ("xgboost", "lightgbm")
            self._dtype_labels = categories_of(stage.rows) if is_booster else {}
        return self._dtype_labels | self._listed_labels


class EncodedPullBack(PullBack):
    """The steps after an ew.Encoder, whose domain is the model's."""

    def __init__(self, parts: ModelParts, ranges: Ranges) -> None:
        super().__init__(parts, parts.steps[1:])
        self._encoder = parts.steps[0]
        if self._encoder.continuous_:
            raise ValueError("the Encoder leaves numbers whole. Give it thresholds.")
        self.domain = self._encoder.domain_
        require_numbers(ranges, self.domain)

    def rows_with(self, codes: Codes) -> TableLike:
        return self.domain.decode(codes)

    def _start(self, rows: TableLike) -> Stage:
        strands = [Strand(int(feature), cuts=()) for feature in self.domain.owners]
        return stage_of(self._encoder.transform(rows), list(strands))

    @cached_property
    def _shape(self) -> Stage:
        return self._end(self.rows_with(self._example[None]))

    @property
    def _example(self) -> Codes:
        return np.zeros(len(self.domain.features), self.domain.code_dtype)
