"""A user's row with some features changed, in the container and the dtypes that it came in."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace

import narwhals as nw
import numpy as np

from .arrays import Array, Codes, ColumnLike, RowLike
from .cell_forms import cell_forms, exact_cell, nearest_categories, nearest_cell, number_of
from .cells import is_missing
from .domain import Domain
from .dtypes import Slot, array_slot, narwhals_slot, pandas_slot, read_stored
from .features import MISSING, Binary, Binned, Feature, Group, Number
from .images import read_images
from .table import Table, read_row

Keeps = Callable[[Codes], bool]
"""Whether a row with these codes still has the prediction that the change was made for."""


def change_text(feature: Feature, current: str, before: float, after: float) -> str:
    """A change of code, such as "age 23 → 40". `current` is the cell as it stands."""
    if isinstance(feature, Binned | Number):
        cell = nearest_cell(feature, before, after)
        new = MISSING if cell is None else feature.written(number_of(cell))
    else:
        new = feature.labels[int(after)]
    return f"{feature.name} {current} → {new}"


def _changed(before: Codes, after: Codes) -> list[int]:
    is_gap_in_both = (before != before) & (after != after)
    return np.flatnonzero((before != after) & ~is_gap_in_both).tolist()


def edited(
    domain: Domain,
    x: RowLike,
    before: Codes,
    after: Codes,
    keeps: Keeps | None = None,
    table: Table | None = None,
) -> RowLike:
    """`x`, whose codes are `before`, with the codes `after`. Other cells stay as they are.

    A column keeps its dtype unless no cell of that dtype has the code. A number that its dtype
    rounds will do if `keeps` says so. `table` is `x`, if it has been read already.
    """
    if _is_image_of_bytes(domain, x):
        pixels = np.where(before == after, x.ravel(), 255 * after.astype(np.uint8))
        return pixels.reshape(x.shape)
    if table is None:
        table = read_row(x, domain.image_shape)
    if not table.schema.by_name and (domain.image_shape or domain.is_binary):
        return _edited_array(domain, x, table, before, after, keeps)
    if hasattr(x, "toarray") and table.source.dtype == bool:
        # Sparse zeros and ones are read as bool, whatever their dtype.
        table = replace(table, source=table.source.astype(x.dtype))
    names = _column_names(domain, table)
    stored: dict[Hashable, ColumnLike] = {}
    if domain.image_shape:
        pixels = _edited_pixels(domain, table.aligned(domain.schema), before, after, keeps)
        for f in _changed(before, after):
            slot = _slot(x, table, names[f])
            level = float(pixels[f])
            stored[names[f]], _ = _store(Number(""), 0, level, slot, lambda _: False)
        return _with_cells(x, table, stored)
    codes = after.copy()
    for f in _changed(before, after):
        feature = domain.features[f]
        if isinstance(feature, Group):
            bits = feature.patterns[int(after[f])]
            for column, bit in zip(domain.sources[f], bits, strict=True):
                slot = _slot(x, table, names[column])
                stored[names[column]], _ = _store(Binary(""), 0, bit, slot, lambda _: False)
            continue

        def will_do(code: float, f: int = f) -> bool:
            if keeps is None or not domain.is_number[f] or np.isnan([code, after[f]]).any():
                return False
            return keeps(np.where(np.arange(len(codes)) == f, code, codes))

        name = names[domain.sources[f][0]]
        slot = _slot(x, table, name)
        stored[name], codes[f] = _store(feature, before[f].item(), after[f].item(), slot, will_do)
    return _with_cells(x, table, stored)


def _is_image_of_bytes(domain: Domain, x: RowLike) -> bool:
    """Whether `x` is a grey image in which 0 is surely read as off, and 255 as on."""
    if type(x) is not np.ndarray or x.dtype != np.uint8 or x.size != len(domain.features):
        return False
    has_byte_scale = domain.pixel_type is not None and domain.white in (1, 256)
    return bool(domain.image_shape) and domain.is_binary and has_byte_scale and domain.on_from > 0


def _column_names(domain: Domain, table: Table) -> tuple[Hashable, ...]:
    """What the row calls each of the domain's columns."""
    given = table.schema
    if given.by_name and (domain.by_name or set(domain.columns) <= set(given.names)):
        return domain.columns
    positions = tuple(range(len(domain.columns)))
    return positions if table.from_dicts and set(given.names) == set(positions) else given.names


def _slot(x: RowLike, table: Table, name: Hashable) -> Slot:
    position = table.schema.positions[name]
    if nw.dependencies.is_pandas_like_dataframe(x):
        return pandas_slot(x[name])
    if nw.dependencies.is_pandas_like_series(x) and x.dtype != object:
        return pandas_slot(x.iloc[position : position + 1])
    if isinstance(table.source, np.ndarray):
        return array_slot(table.source[:, position])
    return narwhals_slot(table.source[name])


def _store(
    feature: Feature, before: float, after: float, slot: Slot, will_do: Callable[[float], bool]
) -> tuple[ColumnLike, float]:
    """What the slot should hold for the code `after`, and the code that it is then read as."""
    forms = cell_forms(feature, before, after, slot)
    best = exact_cell(feature, before, after)
    is_listed = slot.categories is not None and not is_missing(best)
    for cell in nearest_categories(slot, best) if is_listed else forms:
        stored = slot.holding(cell)
        code = None if stored is None else _code_of(feature, stored)
        if code is None:
            continue
        if code == after or (code != code and after != after) or will_do(code):
            return stored, code
    return slot.widen(best), after


def _code_of(feature: Feature, stored: ColumnLike) -> float | None:
    try:
        return feature.encode([read_stored(stored)])[0].item()
    except ValueError:
        return None


def _with_cells(x: RowLike, table: Table, stored: dict[Hashable, ColumnLike]) -> RowLike:
    if nw.dependencies.is_pandas_like_dataframe(x):
        frame = x.copy()
        for name, column in stored.items():
            frame[name] = column
        return frame
    if nw.dependencies.is_into_dataframe(x):
        frame = table.source.with_columns(*stored.values())
        # Arrow has several kinds of text and of categories where narwhals has one.
        is_arrow = frame.implementation.is_pyarrow() and frame.schema == table.source.schema
        return frame.to_native().cast(x.schema) if is_arrow else frame.to_native()
    if nw.dependencies.is_pandas_like_series(x):
        return _series_with(x, stored)
    if table.schema.by_name:
        return {**x, **{name: column[0] for name, column in stored.items()}}
    dtype = table.source.dtype
    if any(column.dtype != dtype for column in stored.values()):
        are_numbers = all(read_stored(column).kind == "number" for column in stored.values())
        dtype = np.float64 if are_numbers and dtype.kind in "biuf" else object
    row = table.source.astype(dtype)
    for name, column in stored.items():
        row[:, table.schema.positions[name]] = column
    if hasattr(x, "toarray") and row.dtype != object:
        return _sparse_with(x, row[0], [table.schema.positions[name] for name in stored])
    return row.reshape(np.shape(x))


def _sparse_with(x: RowLike, cells: Array, changed: list[int]) -> RowLike:
    """A sparse row with some cells changed. Those are stored even if they are 0.

    XGBoost reads a cell that is not stored as a gap.
    """
    from scipy.sparse import coo_array

    places = np.union1d(x.tocoo().col, changed).astype(np.intp)
    stored = cells[places].astype(np.result_type(x.dtype, cells.dtype))
    row = coo_array((stored, (np.zeros_like(places), places)), shape=(1, len(cells)))
    return type(x)(row.reshape(x.shape))


def _series_with(x: RowLike, stored: dict[Hashable, ColumnLike]) -> RowLike:
    cells = x.to_numpy(object, copy=True)
    for name, column in stored.items():
        cells[x.index.get_loc(name)] = next(iter(column))
    fits = all(column.dtype == x.dtype for column in stored.values())
    series = type(x)(cells, x.index, object, x.name)
    if x.dtype == object:
        return series
    return series.astype(x.dtype) if fits else series.infer_objects()


def _edited_array(
    domain: Domain, x: RowLike, table: Table, before: Codes, after: Codes, keeps: Keeps | None
) -> Array:
    """An image, or a row of zeros and ones. A colour image comes back grey."""
    is_sparse = hasattr(x, "toarray")
    if is_sparse and not domain.image_shape:
        return _sparse_with(x, after.astype(x.dtype), _changed(before, after))
    shape = (len(after),) if is_sparse else np.shape(x)
    if not domain.image_shape:
        return after.astype(table.source.dtype).reshape(shape)
    pixels = _edited_pixels(domain, table, before, after, keeps)
    return pixels.reshape(shape if np.prod(shape) == len(after) else domain.image_shape)


def _edited_pixels(
    domain: Domain, table: Table, before: Codes, after: Codes, keeps: Keeps | None
) -> Array:
    """An image's pixels on its own scale and in its own dtype, if those can have the codes."""
    if domain.is_binary and table.matrix is not None and table.matrix.dtype == bool:
        return after.astype(bool)
    images, whites = read_images(table, domain.white, domain.pixel_type)
    white = int(whites[0, 0])
    changed = _changed(before, after)
    brightest = max(white - 1, 1)
    levels = np.array([_level(domain, f, before[f], after[f]) for f in changed], float)
    is_bit = np.array([isinstance(domain.features[f], Binary) for f in changed], bool)
    levels = np.where(is_bit, levels * brightest, levels * white / domain.white)
    pixels = images[0].copy()
    falls = after[changed] < before[changed]
    for rounded in (levels, _rounded_away(levels, falls, pixels.dtype)):
        pixels[changed] = rounded if pixels.dtype.kind == "f" else rounded.clip(0, _top(pixels))
        if _has_codes(domain, pixels, after, keeps):
            return pixels
    return np.array(domain.decode(after[None]).ravel().tolist())


def _level(domain: Domain, feature: int, before: float, after: float) -> object:
    pixel = domain.features[feature]
    return nearest_cell(pixel, before, after) if isinstance(pixel, Binned) else after


def _top(pixels: Array) -> int:
    return 1 if pixels.dtype == bool else int(np.iinfo(pixels.dtype).max)


def _rounded_away(levels: Array, falls: Array, dtype: np.dtype) -> Array:
    """The levels of a dtype that lie next to these, on the side away from the old ones."""
    if dtype.kind != "f":
        return np.where(falls, np.floor(levels), np.ceil(levels))
    return np.nextafter(levels.astype(dtype), np.where(falls, 0, np.inf).astype(dtype))


def _has_codes(domain: Domain, pixels: Array, after: Codes, keeps: Keeps | None) -> bool:
    try:
        codes = domain.encode(pixels[None])[0]
    except ValueError:
        # Erasing its brightest pixels can leave an image's scale unclear.
        return False
    if np.array_equal(codes, after):
        return True
    return domain.has_numbers and keeps is not None and keeps(codes)


def rows_near(domain: Domain, inputs: Codes, table: Table, real: Codes) -> tuple[RowLike, ...]:
    """`domain.row` of each input, with a real row's number wherever it is in that row's range.

    `table` holds that one row, and `real` its codes.
    """
    rows = tuple(map(domain.row, inputs))
    names = _column_names(domain, table)
    for f, feature in enumerate(domain.features):
        if not isinstance(feature, Binned):
            continue
        position = domain.sources[f][0]
        column = table.column(table.schema.positions[names[position]])
        number = float(feature.numbers(column)[0])
        for row, codes in zip(rows, inputs, strict=True):
            if codes[f] == real[f] and not math.isnan(number):
                row[feature.name if domain.by_name else position] = feature.cell(number)
    return rows
