"""All that a review says, as plain data."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ...data.arrays import ColumnLike, Label, ModelLike, TableLike
from ...data.table import read_table
from ...encoding.number_choice import ColumnThresholds
from ..audit_result import Audit
from ..auditing import audit
from ..witnesses import range_clause
from .card_lines import CardLines, card_lines
from .common_reasons import CommonReason, ReasonColumn, common_reasons
from .guarantees import Finding, findings_of
from .performance import Bands, ClassFigures, auc_of, bands_of, class_figures
from .pooling import pooled_audit
from .trial import Trial


@dataclass(frozen=True, eq=False)
class Figures:
    labels: list[Label]
    subject: int | None
    """The class that rates, cutoffs and directions speak of."""
    is_favourable: bool
    """Whether the user called that class favourable."""
    rows: int
    accuracy: float
    auc: float | None
    classes: list[ClassFigures]
    bands: Bands | None
    card: CardLines | None
    audit: Audit | None
    findings: dict[Hashable, Finding]
    """By column. It is empty for images, and for a model that has no exact reasons."""
    scope: str
    """What the proofs range over, as a clause."""
    reasons: list[CommonReason]
    reason_columns: list[ReasonColumn]
    pixels: tuple[int, int] | None
    """For images, how many pixels may matter, and how many there are."""


def figures_of(
    trial: Trial,
    model: ModelLike,
    X: TableLike,
    y: ColumnLike,
    by: Hashable | ColumnLike,
    thresholds: ColumnThresholds | float | str,
) -> Figures:
    groups = None
    if by is not None:
        if trial.favourable is None:
            raise ValueError("by= needs favourable=: the class that a row would want to get.")
        favourable = trial.labels[trial.favourable]
        # The engine is a model too, and spares reading another library's model again.
        audited = model if trial.engine is None else trial.engine
        groups = pooled_audit(
            audit(audited, X, y, by=by, favourable=favourable, thresholds=thresholds)
        )
    elif thresholds is not None:
        raise ValueError("thresholds= cuts the column of by=. Pass that too.")

    engine = trial.engine
    findings: dict[Hashable, Finding] = {}
    reasons: list[CommonReason] = []
    reason_columns: list[ReasonColumn] = []
    pixels = None
    if engine is not None and engine.domain.image_shape:
        pixels = len(engine.support), len(engine.domain.features)
    elif engine is not None:
        domain = engine.domain
        names = [feature.name for feature in domain.features]
        findings = dict(zip(names, findings_of(engine, trial.codes, trial.subject), strict=True))
        table = read_table(X)
        if domain.reads_by_name(table):
            unread = [name for name in table.schema.names if name not in domain.schema.positions]
            for name in unread:
                findings.setdefault(name, "ignored")
        reasons, reason_columns = common_reasons(engine, trial)
    return Figures(
        labels=trial.labels,
        subject=trial.subject,
        is_favourable=trial.favourable is not None,
        rows=len(trial.truth),
        accuracy=float(np.mean(trial.decisions == trial.truth)),
        auc=auc_of(trial),
        classes=class_figures(trial),
        bands=bands_of(trial),
        card=None if trial.card is None else card_lines(trial, trial.card),
        audit=groups,
        findings=findings,
        scope="" if engine is None else range_clause(engine.domain),
        reasons=reasons,
        reason_columns=reason_columns,
        pixels=pixels,
    )
