"""Every row's decision and its reasons, as a data frame."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ..data.arrays import Codes, ColumnLike, Indices, Points, TableLike
from ..data.columns import Column
from ..data.edits import cell_text, change_text
from ..data.features import MISSING, OTHER, Binned, Categorical, Number
from ..data.frames import frame_of
from ..data.table import Table, read_table
from ..encoding.targets import class_numbers, known_labels
from ..logic.batches import Changes
from ..logic.box import differing
from ..logic.engine import Engine
from ..logic.reason import Reason
from ..progress import progress

# Lenders' notices give up to four principal reasons. Those that tie with the fourth stay too.
FACTORS = 4
_MOST_BLOCK_ROWS = 2000

CellText = Callable[[int, int], str]
"""The text of a cell, given its row and its feature."""

Columns = dict[str, ColumnLike]


def row_report(
    engine: Engine, X: TableLike, y: ColumnLike, exclude: Sequence[int], fixed: Sequence[int]
) -> TableLike:
    table = read_table(X)
    codes = engine.domain.encode(table, engine.support)
    columns: Columns = {"prediction": engine.predictions(codes).tolist()}
    wanted = np.full(len(codes), -1)
    if y is not None:
        labels = known_labels(X, y, len(codes), engine.labels)
        columns["label"] = labels.tolist()
        wanted = class_numbers(labels, engine.labels)
    columns |= _chance_column(engine, codes)
    cell = _cell_texts(engine, table, codes)
    if engine.points is not None:
        columns |= _score_columns(engine, engine.points, codes, cell)
    reasons, changes = _explain(engine, codes, wanted, exclude, fixed)
    columns |= _reason_columns(engine, reasons)
    columns |= _change_columns(engine, codes, changes.codes, cell)
    is_smallest = [reason is None or reason.proven_smallest for reason in reasons]
    columns["smallest"] = changes.proven & np.array(is_smallest, bool)
    return frame_of(columns, X)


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


def _cell_texts(engine: Engine, table: Table, codes: Codes) -> CellText:
    domain = engine.domain
    positions = (table if domain.reads_by_name(table) else domain).schema.positions

    @cache
    def column(feature: int) -> Column:
        cells = table.column(positions[domain.features[feature].columns[0]])
        return cells.as_labels() if isinstance(domain.features[feature], Categorical) else cells

    @cache
    def values(feature: int) -> list[float]:
        return column(feature).values.tolist()

    texts: dict[tuple[int, float], str] = {}

    def cell(row: int, position: int) -> str:
        feature = domain.features[position]
        code = codes.item(row, position)
        is_pooled = isinstance(feature, Categorical) and feature.labels[int(code)] == OTHER
        if not is_pooled and not isinstance(feature, Binned | Number):
            return feature.labels[int(code)]
        key = position, values(position)[row]
        if key not in texts:
            cells = column(position)
            texts[key] = (
                (cells.text(row) or MISSING) if is_pooled else cell_text(feature, code, cells, row)
            )
        return texts[key]

    return cell


def _score_columns(engine: Engine, points: Points, codes: Codes, cell: CellText) -> Columns:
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
    counts = (falling >= least_shown).sum(axis=1).tolist()
    names = [f"{feature.name} = " for feature in engine.domain.features]

    @cache
    def meaning(gain: int, class_index: int) -> str:
        amount = f"{gain} {'point' if gain == 1 else 'points'}"
        return f" ({amount} towards {engine.labels[class_index]})"

    shown = max(counts, default=0)
    ranked = support[order[:, :shown]].tolist()
    sizes = falling[:, :shown].tolist()
    factors = []
    for row, class_index in enumerate(class_indices.tolist()):
        pairs = zip(ranked[row][: counts[row]], sizes[row], strict=False)
        texts = [names[f] + cell(row, f) + meaning(gain, class_index) for f, gain in pairs]
        factors.append(", ".join(texts))
    return {"score": held.sum(axis=1) + unused_points, "factors": factors}


def _reason_columns(engine: Engine, reasons: list[Reason | None]) -> Columns:
    describe = cache(lambda feature, condition: engine.domain.describe([(feature, condition)]))

    def words(reason: Reason) -> str:
        return " and ".join(map(describe, reason.kept, reason.allowed)) or str(reason)

    return {
        "reason": [None if reason is None else words(reason) for reason in reasons],
        "reason size": [None if reason is None else len(reason) for reason in reasons],
    }


def _change_columns(engine: Engine, before: Codes, after: Codes, cell: CellText) -> Columns:
    features = engine.domain.features

    @cache
    def ending(f: int, old: float, new: float) -> str:
        """What follows the row's cell in a change, such as " → 40"."""
        return change_text(features[f], "", old, new).removeprefix(f"{features[f].name} ")

    changes: list[list[str]] = [[] for _ in before]
    for row, f in np.argwhere(differing(after, before)).tolist():
        end = ending(f, before.item(row, f), after.item(row, f))
        changes[row].append(f"{features[f].name} {cell(row, f)}{end}")
    alternatives = zip(engine.predictions(after).tolist(), changes, strict=True)
    return {
        "change": [", ".join(texts) or None for texts in changes],
        "change size": [len(texts) or None for texts in changes],
        "alternative": [label if texts else None for label, texts in alternatives],
    }
