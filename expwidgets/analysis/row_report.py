"""Every row's decision and its reasons, as a data frame."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from ..data.arrays import Codes, ColumnLike, Indices, Labels, Points, TableLike
from ..data.columns import Column
from ..data.edits import change_text
from ..data.features import MISSING, OTHER, Binned, Categorical, Number
from ..data.frames import frame_of
from ..data.table import Table, read_table
from ..data.wording import written
from ..encoding.targets import check_target, class_numbers, known_labels
from ..logic.batches import Changes
from ..logic.box import differing
from ..logic.engine import Engine
from ..logic.reason import Reason
from ..progress import progress

# Lenders' notices give up to four principal reasons. Those that tie with the fourth stay too.
FACTORS = 4
_MOST_BLOCK_ROWS = 2000

CellTexts = Callable[[Indices, Indices], list[str]]
"""The texts of some cells, given the row and the feature of each."""

Columns = dict[str, ColumnLike]


def row_report(
    engine: Engine, X: TableLike, y: ColumnLike, exclude: Sequence[int], fixed: Sequence[int]
) -> TableLike:
    table = read_table(X)
    codes = engine.domain.encode(table, engine.support)
    columns: Columns = {"prediction": engine.predictions(codes).tolist()}
    wanted = np.full(len(codes), -1)
    if y is not None:
        labels, wanted = _truth(engine, X, y, len(codes))
        columns["label"] = labels.tolist()
    columns |= _chance_column(engine, codes)
    cells = _cell_texts(engine, table, codes)
    if engine.points is not None:
        columns |= _score_columns(engine, engine.points, codes, cells)
    reasons, changes = _explain(engine, codes, wanted, exclude, fixed)
    columns |= _reason_columns(engine, reasons)
    columns |= _change_columns(engine, codes, changes.codes, cells)
    is_smallest = [reason is None or reason.proven_smallest for reason in reasons]
    columns["smallest"] = changes.proven & np.array(is_smallest, bool)
    return frame_of(columns, X)


def _are_quantities(y: ColumnLike) -> bool:
    """Whether these are numbers, other than 0 and 1 for False and True."""
    values = np.asarray(y)
    return values.dtype.kind in "iuf" and not np.isin(values, [0, 1]).all()


def _truth(engine: Engine, X: TableLike, y: ColumnLike, rows: int) -> tuple[Labels, Indices]:
    """Each row's label, and the class number that it should get, or -1 if there is none."""
    cutoff = engine.regression_cutoff
    if engine.predicts_numbers or (cutoff is not None and _are_quantities(y)):
        check_target(X, y, rows)
        numbers = np.asarray(y, float).reshape(rows)
        if cutoff is None:
            return numbers, np.full(rows, -1)
        return numbers, np.where(np.isnan(numbers), -1, numbers >= cutoff)
    labels = known_labels(X, y, rows, engine.labels)
    return labels, class_numbers(labels, engine.labels)


def _explain(
    engine: Engine, codes: Codes, wanted: Indices, exclude: Sequence[int], fixed: Sequence[int]
) -> tuple[list[Reason | None], Changes]:
    # Rows that agree on the support, and on the class wanted, share their answers.
    firsts, kind = _distinct(codes[:, engine.support], wanted)
    step = min(_MOST_BLOCK_ROWS, engine.block_rows)
    reasons: list[Reason | None] = []
    changed = codes[firsts]
    proven = np.ones(len(firsts), bool)
    with progress(range(0, len(firsts), step), "Explaining", "block") as starts:
        for start in starts:
            block = slice(start, start + step)
            rows = codes[firsts[block]]
            reasons += engine.reasons(rows, exclude)
            changed[block], proven[block] = engine.changes(rows, fixed, wanted[firsts[block]])
    after = codes.copy()
    after[:, engine.support] = changed[:, engine.support][kind]
    return [reasons[i] for i in kind.tolist()], Changes(after, proven[kind])


def _distinct(values: Codes, wanted: Indices) -> tuple[Indices, Indices]:
    """The first row of each kind, and each row's kind."""
    kinds: dict[tuple[bytes, int], int] = {}
    keys = zip(map(np.ndarray.tobytes, values), wanted.tolist(), strict=True)
    kind = np.array([kinds.setdefault(key, len(kinds)) for key in keys], np.intp)
    return np.unique(kind, return_index=True)[1], kind


def _chance_column(engine: Engine, codes: Codes) -> Columns:
    chances = engine.probabilities(codes)
    if chances is None:
        return {}
    if len(engine.labels) == 2:
        return {f"chance of {engine.labels[1]}": chances[:, 1]}
    return {"probability": chances[np.arange(len(codes)), engine.decide(codes)]}


def _cell_texts(engine: Engine, table: Table, codes: Codes) -> CellTexts:
    domain = engine.domain
    positions = (table if domain.reads_by_name(table) else domain).schema.positions

    @cache
    def column(feature: int) -> Column:
        cells = table.column(positions[domain.features[feature].columns[0]])
        return cells.as_labels() if isinstance(domain.features[feature], Categorical) else cells

    def of_feature(position: int, rows: Indices) -> list[str]:
        feature = domain.features[position]
        if isinstance(feature, Binned | Number):
            return _number_texts(column(position), rows)
        labels = [feature.labels[code] for code in codes[rows, position].astype(int).tolist()]
        if isinstance(feature, Categorical) and OTHER in labels:
            pairs = zip(labels, rows.tolist(), strict=True)
            return [column(position).text(row) if text == OTHER else text for text, row in pairs]
        return labels

    def cells(rows: Indices, features: Indices) -> list[str]:
        texts = np.empty(len(rows), object)
        for position in np.unique(features).tolist():
            places = np.flatnonzero(features == position)
            texts[places] = of_feature(position, rows[places])
        return texts.tolist()

    return cells


def _number_texts(column: Column, rows: Indices) -> list[str]:
    """Cells of a column of numbers or dates. Each distinct one is written once."""
    values, firsts, kinds = np.unique(column.values[rows], return_index=True, return_inverse=True)
    if column.kind == "number" and values.dtype == np.float64:
        # Python's floats print as numpy's do, and several times faster.
        texts = [MISSING if math.isnan(value) else written(value) for value in values.tolist()]
    else:
        texts = [column.text(row) or MISSING for row in rows[firsts].tolist()]
    return [texts[kind] for kind in kinds.tolist()]


def _joined(texts: list[str], counts: list[int]) -> list[str]:
    """One text for each row, from the texts of all the rows and how many each has."""
    ends = pairwise(accumulate(counts, initial=0))
    return [", ".join(texts[start:end]) for start, end in ends]


def _score_columns(engine: Engine, points: Points, codes: Codes, cells: CellTexts) -> Columns:
    """Each row's score, and the features that add most to its class over their worst value."""
    support = engine.support
    unused_points = np.delete(points[:, 0], support).sum()
    points = points[support]
    held = points[np.arange(len(support)), codes[:, support]]
    over_lowest = held - points.min(axis=1)
    under_highest = points.max(axis=1) - held
    class_indices = engine.decide(codes)
    gains = np.where(class_indices[:, None] == 1, over_lowest, under_highest)
    order = np.argsort(-gains, axis=1, kind="stable")
    falling = np.take_along_axis(gains, order, axis=1)
    least_shown = falling[:, :FACTORS][:, -1:].clip(1)
    is_shown = falling >= least_shown
    names = [f"{feature.name} = " for feature in engine.domain.features]

    @cache
    def meaning(gain: int, class_index: int) -> str:
        amount = f"{gain} {'point' if gain == 1 else 'points'}"
        return f" ({amount} towards {engine.labels[class_index]})"

    rows = is_shown.nonzero()[0]
    features = support[order[is_shown]]
    meanings = map(meaning, falling[is_shown].tolist(), class_indices[rows].tolist())
    parts = zip(features.tolist(), cells(rows, features), meanings, strict=True)
    texts = [f"{names[f]}{cell}{words}" for f, cell, words in parts]
    factors = _joined(texts, is_shown.sum(axis=1).tolist())
    return {"score": held.sum(axis=1) + unused_points, "factors": factors}


def _reason_columns(engine: Engine, reasons: list[Reason | None]) -> Columns:
    describe = cache(lambda feature, condition: engine.domain.describe([(feature, condition)]))

    def words(reason: Reason) -> str:
        return " and ".join(map(describe, reason.kept, reason.allowed)) or str(reason)

    return {
        "reason": [None if reason is None else words(reason) for reason in reasons],
        "reason size": [None if reason is None else len(reason) for reason in reasons],
    }


def _change_columns(engine: Engine, before: Codes, after: Codes, cells: CellTexts) -> Columns:
    features = engine.domain.features

    @cache
    def ending(f: int, old: float, new: float) -> str:
        """What follows the row's cell in a change, such as " → 40"."""
        return change_text(features[f], "", old, new).removeprefix(f"{features[f].name} ")

    is_changed = differing(after, before)
    rows, changed = is_changed.nonzero()
    positions = changed.tolist()
    endings = map(ending, positions, before[is_changed].tolist(), after[is_changed].tolist())
    parts = zip(positions, cells(rows, changed), endings, strict=True)
    texts = [f"{features[f].name} {cell}{end}" for f, cell, end in parts]
    sizes = is_changed.sum(axis=1).tolist()
    alternatives = zip(engine.predictions(after).tolist(), sizes, strict=True)
    return {
        "change": [text or None for text in _joined(texts, sizes)],
        "change size": [size or None for size in sizes],
        "alternative": [label if size else None for label, size in alternatives],
    }
