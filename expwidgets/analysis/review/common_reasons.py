"""The proven reasons that cover the most rows, in terms that belong to no single row."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, Indices, Label
from ...data.column_feature import among
from ...data.conditions import Condition, Interval, Values
from ...data.features import Categorical, Number
from ...logic.engine import Engine
from ...logic.reason import Reason
from .pooling import FEWEST
from .trial import Trial

_FEWEST_SAMPLED = 40
_MOST_SAMPLED = 2000
_BLOCKS = 2
_MOST_CANDIDATES = 100
_FEW_COVERED = 1 / 3
_MOST_CONDITIONS = 20
_MOST_SHOWN = 10
_STEPS_TRIED = 20
_DAY = 86_400


class CommonReason(NamedTuple):
    prediction: Label
    conditions: list[str]
    rows: int
    """How many rows meet the conditions."""
    share: float
    """Those rows, as a share of all that get the prediction."""
    right: float
    """The share of them whose label is the prediction."""


class ReasonColumn(NamedTuple):
    """In how many of a prediction's sampled reasons a column has a condition."""

    prediction: Label
    name: Hashable
    reasons: int
    sampled: int


class _Wording:
    """Narrows conditions until they name no rare label or number. A narrower reason still holds."""

    def __init__(self, engine: Engine, codes: Codes, shows_labels: bool) -> None:
        self._domain = engine.domain
        self._codes = codes
        self._shows_labels = shows_labels
        self._counts = cache(self._count)
        self.narrowed = cache(self._narrowed)

    def _count(self, feature: int) -> Counter[float]:
        """The rows of each code. Numbers go by their float32, which a column may have held."""
        return Counter(self._codes[:, feature].astype(np.float32).tolist())

    def _rows_with(self, feature: int, code: float) -> int:
        return self._counts(feature)[float(np.float32(code))]

    def _rare_labels(self, feature: int) -> set[int]:
        reader = self._domain.features[feature]
        if self._shows_labels or not isinstance(reader, Categorical):
            return set()
        return {v for v in range(len(reader.categories)) if self._rows_with(feature, v) < FEWEST}

    def _decimals(self, feature: int) -> int:
        """The decimals of a step that is from a hundredth to a tenth of the column's spread."""
        column = self._codes[:, feature]
        numbers = column[np.isfinite(column)]
        spread = float(np.ptp(np.quantile(numbers, [0.05, 0.95]))) if len(numbers) else 0
        return 1 - math.floor(math.log10(spread or 1))

    def _round_end(self, feature: int, end: float, direction: int) -> float:
        """The next round number inwards that no lone row has. NaN if none is near."""
        if math.isinf(end) or self._rows_with(feature, end) >= FEWEST:
            return end
        reader = self._domain.features[feature]
        assert isinstance(reader, Number)
        decimals = 0 if reader.is_date else self._decimals(feature)
        if reader.decimals is not None:
            decimals = min(decimals, reader.decimals)
        step = _DAY if reader.is_date else 10.0**-decimals
        first = direction * math.ceil(direction * end / step - 1e-9)
        for steps in range(_STEPS_TRIED):
            number = round((first + direction * steps) * step, decimals) + 0.0
            if direction * (number - end) >= 0 and self._rows_with(feature, number) != 1:
                return number
        return math.nan

    def _narrowed(self, feature: int, condition: Condition) -> Condition | None:
        """None if nothing is left of the condition."""
        if not isinstance(condition, Interval):
            rare = self._rare_labels(feature)
            return tuple(value for value in condition if value not in rare) or None
        if not condition.has_numbers:
            return condition
        low = self._round_end(feature, condition.low, 1)
        high = self._round_end(feature, condition.high, -1)
        return replace(condition, low=low, high=high) if low <= high else None

    def describe(self, feature: int, condition: Condition) -> str:
        if isinstance(condition, Interval) or not self._rare_labels(feature):
            return self._domain.describe([(feature, condition)])
        return self._listed(feature, condition)

    def _listed(self, feature: int, values: Values) -> str:
        """The labels that meet the condition. The usual wording may list those that do not."""
        reader = self._domain.features[feature]
        return among(reader.name, [reader.labels[value] for value in values])


def _sampled_reasons(engine: Engine, trial: Trial, class_index: int) -> list[Reason]:
    """The reasons of evenly spaced rows with a prediction. A slow model gets fewer."""
    total = np.clip(_BLOCKS * engine.block_rows, _FEWEST_SAMPLED, _MOST_SAMPLED)
    rows = np.flatnonzero(trial.decisions == class_index)
    count = min(len(rows), max(2 * FEWEST, total // len(trial.labels)))
    sampled = rows[np.arange(count) * len(rows) // count]
    return [reason for reason in engine.reasons(trial.codes[sampled]) if reason is not None]


def _candidates(reasons: list[Reason], wording: _Wording) -> list[Reason]:
    """The short ones of these reasons, narrowed, and the most frequent first."""
    found: Counter[Reason] = Counter()
    for reason in reasons:
        if len(reason) <= _MOST_CONDITIONS:
            narrowed = list(map(wording.narrowed, reason.kept, reason.allowed))
            allowed = tuple(condition for condition in narrowed if condition is not None)
            if len(allowed) == len(narrowed):
                found[replace(reason, allowed=allowed)] += 1
    return [reason for reason, _ in found.most_common(_MOST_CANDIDATES)]


def _covering(candidates: list[Reason], codes: Codes, most: int) -> dict[Reason, Indices]:
    """Reasons that each cover the most rows that the earlier ones leave, with all their rows."""
    covers = {reason: reason.rows_covered(codes) for reason in candidates}
    is_left = np.ones(len(codes), bool)
    chosen: dict[Reason, Indices] = {}
    while covers and len(chosen) < most:
        gains = {reason: int(is_left[rows].sum()) for reason, rows in covers.items()}
        best = max(gains, key=gains.__getitem__)
        if gains[best] < FEWEST:
            break
        chosen[best] = covers[best]
        is_left[covers[best]] = False
    return chosen


def common_reasons(engine: Engine, trial: Trial) -> tuple[list[CommonReason], list[ReasonColumn]]:
    """Each prediction's commonest reasons. Where those cover few rows, also the usual columns."""
    # A card's labels are on the card already.
    wording = _Wording(engine, trial.codes, shows_labels=trial.card is not None)
    most = max(2, _MOST_SHOWN // len(trial.labels))
    reasons = []
    columns = []
    for class_index in np.flatnonzero(np.bincount(trial.decisions) >= FEWEST).tolist():
        label = trial.labels[class_index]
        gets_class = trial.decisions == class_index
        is_right = trial.truth[gets_class] == class_index
        sampled = _sampled_reasons(engine, trial, class_index)
        chosen = _covering(_candidates(sampled, wording), trial.codes[gets_class], most)
        is_covered = np.zeros(len(is_right), bool)
        for reason, rows in sorted(chosen.items(), key=lambda pair: -len(pair[1])):
            conditions = list(map(wording.describe, reason.kept, reason.allowed))
            share = len(rows) / len(is_right)
            right = float(is_right[rows].mean())
            reasons.append(CommonReason(label, conditions, len(rows), share, right))
            is_covered[rows] = True
        if is_covered.mean() < _FEW_COVERED:
            uses = Counter(feature for reason in sampled for feature in reason.kept)
            columns += [
                ReasonColumn(label, engine.domain.features[feature].name, count, len(sampled))
                for feature, count in uses.most_common(most)
                if count >= FEWEST
            ]
    return reasons, columns
