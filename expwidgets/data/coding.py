"""From a user's rows to a domain's codes and variables, and back. `Domain`'s methods call these."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from . import images, unknown_cells
from .arrays import Array, Codes, Floats, Mask
from .bits import zeros_and_ones
from .columns import Column
from .features import Binary, Binned, Feature, Ignored, Number
from .table import Schema, Table

if TYPE_CHECKING:
    from .domain import Domain


def pixel_thresholds(domain: Domain) -> Floats | None:
    if not domain.image_shape or domain.has_numbers:
        return None
    levels: list[tuple[float, ...]] = []
    for pixel in domain.features:
        if isinstance(pixel, Binary):
            levels.append((min(domain.on_from, 1) * domain.white,))
        elif isinstance(pixel, Binned) and not pixel.missing:
            levels.append(pixel.thresholds)
        else:
            return None
    steps = list(zip_longest(*levels, fillvalue=np.inf))
    return np.array(steps, float).reshape(len(steps), len(levels))


def encode(domain: Domain, table: Table, only: Iterable[int] | None) -> Codes:
    if only is not None and domain.reads_by_name(table):
        return _encode_some(domain, table, list(only))
    table = table.aligned(domain.schema)
    codes = _encode_images(domain, table) if domain.image_shape else _encode_matrix(domain, table)
    return _encode_columns(domain, table, range(len(domain.features))) if codes is None else codes


def _encode_some(domain: Domain, table: Table, wanted: list[int]) -> Codes:
    if not wanted:
        return _encode_columns(domain, table, wanted)
    names = tuple(name for feature in wanted for name in domain.features[feature].columns)
    table = table.aligned(Schema(names, by_name=True))
    bits = zeros_and_ones(table) if domain.is_binary else None
    if bits is None:
        return _encode_columns(domain, table, wanted)
    codes = np.zeros((len(table), len(domain.features)), domain.code_dtype, order="F")
    codes[:, wanted] = bits
    return codes


def _encode_images(domain: Domain, table: Table) -> Codes | None:
    white = domain.white
    if domain.is_binary:
        return images.binarise(table, white, domain.on_from, domain.pixel_type)
    if domain.is_plain_numbers:
        return images.grey_levels(table, white, domain.pixel_type)
    if domain.pixel_thresholds is not None:
        return images.levels_reached(table, white, domain.pixel_type, domain.pixel_thresholds)
    return None


def _encode_matrix(domain: Domain, table: Table) -> Codes | None:
    """The codes, if they are the table's cells as they stand."""
    if domain.is_binary:
        return zeros_and_ones(table)
    if domain.is_plain_numbers and table.matrix is not None and np.isfinite(table.matrix).all():
        return table.matrix.astype(np.float64)
    return None


def _encode_columns(domain: Domain, table: Table, wanted: Iterable[int]) -> Codes:
    codes = np.zeros((len(table), len(domain.features)), domain.code_dtype, order="F")
    for position in wanted:
        feature = domain.features[position]
        if not isinstance(feature, Ignored):
            columns = [table.column(table.schema.positions[name]) for name in feature.columns]
            codes[:, position] = settle(domain, position, feature.encode(columns), columns)
    return codes


def settle(domain: Domain, position: int, values: Codes, columns: Sequence[Column]) -> Codes:
    """Refuse the cells that a feature has no value for, or give them the fallback."""
    feature = domain.features[position]
    unknown = feature.refuses(values) if isinstance(feature, Number) else values < 0
    if not unknown.any():
        return values
    cause = unknown_cells.cause(feature, columns, int(unknown.argmax()))
    if domain.fallback is None:
        raise ValueError(f"{cause} {unknown_cells.way_out(feature)}")
    warnings.warn(f"{cause} Read {unknown.sum():,} such as its most common value.", stacklevel=6)
    return np.where(unknown, domain.fallback[position], values)


def example_cells(feature: Feature) -> Array:
    return np.array(feature.examples, object).reshape(-1, len(feature.columns))


def decode(domain: Domain, codes: Codes) -> Array:
    shape = (len(codes), *(domain.image_shape or [len(domain.columns)]))
    if domain.is_binary:
        return codes.astype(bool).reshape(shape)
    if domain.is_plain_numbers:
        return codes.reshape(shape).copy()
    if domain.pixel_thresholds is not None:
        levels = images.example_levels(domain.pixel_thresholds, domain.white, domain.pixel_type)
        return np.take_along_axis(levels, codes.astype(np.intp), axis=0).reshape(shape)
    cells = np.empty((len(codes), len(domain.columns)), object)
    for feature, sources, values in zip(domain.features, domain.sources, codes.T, strict=True):
        if isinstance(feature, Number):
            cells[:, sources[0]] = [feature.cell(code) for code in values.tolist()]
        else:
            cells[:, sources] = example_cells(feature)[values.astype(np.intp)]
    return cells


def indicators(domain: Domain, codes: Codes) -> Mask:
    if domain.is_binary:
        return codes.astype(bool)
    if domain.pixel_thresholds is not None:
        passes = np.empty((*codes.shape, len(domain.pixel_thresholds)), bool)
        for step in range(passes.shape[2]):
            passes[:, :, step] = codes > step
        exists = domain.exists[:, 1:].ravel()
        passes = passes.reshape(len(codes), len(exists))
        return passes if exists.all() else passes[:, exists]
    if domain.has_numbers:
        codes = np.where(domain.is_number, np.isnan(codes), codes).astype(np.intp)
    pairs = zip(domain.features, codes.T, strict=True)
    return np.hstack([feature.truth.take(values, axis=0) for feature, values in pairs])
