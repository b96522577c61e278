"""Every row's decision and its reasons, as the columns of a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.columns import Array
from ..data.edits import cell_text, change_text
from ..data.table import Table
from ..logic.answers import Contrast, NoReasonError
from ..logic.case import Case
from ..logic.prover import Prover
from ..progress import progress

# Lenders' notices give up to four principal reasons.
FACTORS = 4


def _answers(case: Case, wanted: int, exclude: Sequence[int], fixed: Sequence[int]) -> list[Any]:
    answers: list[Any] = []
    target = None if wanted in (-1, case.leaf) else wanted
    for ask in (lambda: case.sufficient(exclude), lambda: case.contrastive(fixed, None, target)):
        try:
            answers.append(ask())
        except NoReasonError:
            answers.append(None)
    return answers


def _factors(prover: Prover, codes: Array, leaves: Array) -> list[list[tuple[int, int]]]:
    """For each row, the features that add most points to its class, over their worst value."""
    support, factors = np.array(prover.support, np.intp), []
    gains = np.array([prover.contest(leaf)[0][0] for leaf in (0, 1)])
    for row, leaf in zip(codes[:, support], leaves, strict=True):
        held = gains[leaf, np.arange(len(support)), row]
        top = np.argsort(-held, kind="stable")[: min(FACTORS, np.count_nonzero(held))]
        factors.append(list(zip(support[top].tolist(), held[top].tolist(), strict=True)))
    return factors


def report_of(
    prover: Prover,
    table: Table,
    codes: Array,
    wanted: Array,
    exclude: Sequence[int],
    fixed: Sequence[int],
) -> dict[str, Any]:
    """`wanted` is each row's true class number, or -1."""
    domain, neuron = prover.domain, prover.neuron
    table = table.aligned(domain.schema)
    leaves, read = (
        prover.leaves(codes),
        {f: table.column(domain.sources[f][0]) for f in prover.support},
    )
    known: dict[tuple[bytes, int], tuple[str | None, Any, Any]] = {}
    columns: dict[str, list[Any]] = {
        name: []
        for name in ("reason", "reason size", "change", "change size", "alternative", "smallest")
    }

    def own(row: int, feature: int) -> str:
        return cell_text(domain.features[feature], int(codes[row, feature]), read[feature], row)

    def changes(row: int, contrast: Contrast) -> str:
        return ", ".join(
            change_text(domain.features[f], own(row, f), int(codes[row, f]), value)
            for f, value in zip(contrast.changed, contrast.values, strict=True)
        )

    support = list(prover.support)
    with progress(range(len(codes)), "Explaining", "row") as rows:
        for row in rows:
            if (key := (codes[row, support].tobytes(), int(wanted[row]))) not in known:
                reason, contrast = _answers(Case(prover, codes[row]), key[1], exclude, fixed)
                known[key] = None if reason is None else str(reason), reason, contrast
            text, reason, contrast = known[key]
            cells = (
                text,
                None if reason is None else len(reason),
                contrast and changes(row, contrast),
                None if contrast is None else len(contrast),
                contrast and contrast.alternative,
                all(found is None or found.proven_smallest for found in (reason, contrast)),
            )
            for column, cell in zip(columns.values(), cells, strict=True):
                column.append(cell)
    if neuron is not prover.decision or neuron.weights.ndim == 2 or not neuron.is_whole:
        return columns
    factors = [
        ", ".join(f"{domain.features[f].name} = {own(row, f)} ({points})" for f, points in top)
        for row, top in enumerate(_factors(prover, codes, leaves))
    ]
    return {"score": neuron.scores(codes), "factors": factors, **columns}
