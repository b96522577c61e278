"""Every row's decision and its reasons, as the columns of a table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.edits import cell_text, change_text
from ..data.table import Table
from ..logic.answers import NoReasonError
from ..logic.engine import Prover
from ..logic.reason import Reason
from ..logic.row_query import Case
from ..progress import progress

# Lenders' notices give up to four principal reasons. Those that tie with the fourth stay too.
FACTORS = 4
_BLOCK_ROWS = 2000

Cell = Callable[[int, int], str]


@dataclass
class _Answers:
    """Each row's reason, the row after its change, and whether that is proven smallest."""

    changed: Array
    proven: Array
    reasons: list[Reason | None] = field(default_factory=list)


def _sorted(prover: Prover, codes: Array, fixed: Sequence[int]) -> _Answers:
    answers = _Answers(codes.copy(), np.ones(len(codes), bool))
    step = min(_BLOCK_ROWS, prover.block_rows)
    with progress(range(0, len(codes), step), "Explaining", "block") as starts:
        for start in starts:
            block = codes[start : start + step]
            answers.reasons += prover.sufficient(block)
            answers.changed[start : start + step] = prover.changes(block, fixed)
    return answers


def _searched(
    prover: Prover, codes: Array, wanted: Array, exclude: Sequence[int], fixed: Sequence[int]
) -> _Answers:
    answers, support = _Answers(codes.copy(), np.ones(len(codes), bool)), list(prover.support)
    known: dict[tuple[bytes, int], list[Any]] = {}
    with progress(range(len(codes)), "Explaining", "row") as rows:
        for row in rows:
            if (key := (codes[row, support].tobytes(), int(wanted[row]))) not in known:
                case, known[key] = Case(prover, codes[row]), [None, None]
                with suppress(NoReasonError):
                    known[key][0] = case.sufficient(exclude)
                with suppress(NoReasonError):
                    target = None if key[1] in (-1, case.leaf) else key[1]
                    known[key][1] = case.contrastive(fixed, None, target)
            reason, contrast = known[key]
            answers.reasons.append(reason)
            if contrast is not None:
                answers.changed[row, list(contrast.changed)] = contrast.values
                answers.proven[row] = contrast.proven_smallest
    return answers


def _factors(prover: Prover, codes: Array, cell: Cell) -> list[str]:
    """For each row, the features that add most points to its class, over their worst value."""
    support, names = np.array(prover.support, np.intp), [f.name for f in prover.domain.features]
    gains = np.array([prover.contest(leaf)[0][0] for leaf in (0, 1)])
    held = gains[prover.leaves(codes)[:, None], np.arange(len(support)), codes[:, support]]
    top = np.argsort(-held, axis=1, kind="stable")
    falling = np.take_along_axis(held, top, axis=1)
    counts = (falling >= falling[:, :FACTORS][:, -1:].clip(1)).sum(axis=1)
    pairs = np.stack([support[top], falling], axis=2)
    return [
        ", ".join(f"{names[f]} = {cell(row, f)} ({points})" for f, points in own[:count].tolist())
        for row, (own, count) in enumerate(zip(pairs, counts, strict=True))
    ]


def report_of(
    prover: Prover,
    table: Table,
    codes: Array,
    wanted: Array,
    exclude: Sequence[int],
    fixed: Sequence[int],
) -> dict[str, Any]:
    """`wanted` is each row's true class number, or -1."""
    domain = prover.domain
    places = (table if domain.reads_by_name(table) else domain).schema.positions
    if prover.sorts and not exclude:
        answers = _sorted(prover, codes, fixed)
    else:
        answers = _searched(prover, codes, wanted, exclude, fixed)
    read = {f: table.column(places[domain.features[f].columns[0]]) for f in prover.support}
    condition = cache(lambda feature, values: domain.describe([(feature, values)]))

    def cell(row: int, feature: int) -> str:
        return cell_text(domain.features[feature], codes[row, feature], read[feature], row)

    def words(reason: Reason) -> str:
        return " and ".join(map(condition, reason.kept, reason.allowed)) or str(reason)

    changes: list[list[str]] = [[] for _ in codes]
    for row, f in np.argwhere(answers.changed != codes).tolist():
        values = int(codes[row, f]), int(answers.changed[row, f])
        changes[row].append(change_text(domain.features[f], cell(row, f), *values))
    others, reasons = prover.leaves(answers.changed).tolist(), answers.reasons
    proven = [own is None or own.proven_smallest for own in reasons]
    columns = {
        "reason": [None if own is None else words(own) for own in reasons],
        "reason size": [None if own is None else len(own) for own in reasons],
        "change": [", ".join(own) or None for own in changes],
        "change size": [len(own) or None for own in changes],
        "alternative": [
            prover.labels[leaf] if own else None for leaf, own in zip(others, changes, strict=True)
        ],
        "smallest": answers.proven & np.array(proven, bool),
    }
    if (card := prover.card) is None:
        return columns
    return {"score": card.scores(codes), "factors": _factors(prover, codes, cell), **columns}
