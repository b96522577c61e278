"""Which feature a column of numbers or dates becomes."""

import math
from collections.abc import Sequence
from datetime import date
from numbers import Integral
from typing import TypeAlias

import numpy as np

from ..data.features import Binary, Binned, Number
from ..data.moments import midnight_before
from ..data.table import as_names
from ..limits import TooLargeError
from .choices import Choice, dropped
from .column_profile import Profile
from .ranges import FEW_VALUES, few_values, range_of
from .thresholds import as_printed, round_thresholds, roundest

ColumnThresholds: TypeAlias = int | Sequence[float | date | str] | None
"""How many thresholds a column may get, or a list of them, or None to leave it whole."""

MAX_THRESHOLDS = 250
_DAY = 86_400
_MIDDLE_SHARES = np.array([0.48, 0.5, 0.52])


def choose_for_numbers(
    profile: Profile, thresholds: ColumnThresholds, droppable: bool, needs_fallback: bool
) -> Choice:
    values = profile.values
    is_date = profile.kind == "date"
    if thresholds is not None and not isinstance(thresholds, Integral):
        cuts = given_thresholds(_binned(profile, ()), thresholds)
    elif not is_date and len(values) <= 2 and set(values.tolist()) <= {0, 1}:
        bit = int(values[profile.counts.argmax()])
        feature = _binned(profile, (1.0,)) if profile.gaps else Binary(profile.name)
        return Choice(feature, fallback=bit, middle=float(bit))
    elif len(values) == 1 and droppable and not profile.gaps:
        return dropped(profile.name, "is constant")
    elif thresholds is None:
        middle = _middle(profile)
        return Choice(_number(profile), _row_number_note(profile), fallback=middle, middle=middle)
    else:
        cuts = round_thresholds(
            values, profile.counts, int(thresholds), is_date, profile.secrets, profile.time_zone
        )
    binned = _binned(profile, cuts)
    note = _row_number_note(profile)
    if not cuts and len(values) > 1:
        note = "has no thresholds, so its numbers are not used"
    if not needs_fallback:
        return Choice(binned, note)
    return Choice(binned, note, int(binned.values_of(np.array([_typical(profile)]))[0]))


def _binned(profile: Profile, cuts: tuple[float, ...]) -> Binned:
    is_date = profile.kind == "date"
    common = profile.values[~profile.private] if len(profile.values) <= FEW_VALUES else ()
    return Binned(
        profile.name,
        cuts,
        missing=profile.gaps > 0,
        is_date=is_date,
        time_zone=profile.time_zone,
        is_naive=is_date and not profile.time_zone,
        is_whole=_is_whole(profile),
        common_values=tuple(map(as_printed, common)),
    )


def _number(profile: Profile) -> Number:
    is_date = profile.kind == "date"
    values = profile.values
    ends = [0, -1]
    # An end is listed twice if it is more than one row's, so that the range may stop on it.
    numbers = np.append(values, values[ends][profile.rows[ends] > 1])
    low, high, decimals = range_of(numbers, is_date, profile.total_rows)
    return Number(
        profile.name,
        low,
        high,
        missing=profile.gaps > 0,
        is_date=is_date,
        decimals=decimals,
        time_zone=profile.time_zone,
        is_naive=is_date and not profile.time_zone,
        common_values=few_values(values, profile.rows),
    )


def _is_whole(profile: Profile) -> bool:
    """Whether the column holds only whole numbers, or only whole days."""
    values = profile.values
    if values[0] % 1:
        return False
    if not profile.time_zone:
        units = values / _DAY if profile.kind == "date" else values
        return units.dtype.kind != "f" or bool((np.rint(units) == units).all())
    sample = values[:: 1 + len(values) // 100].tolist()
    return all(midnight_before(value, profile.time_zone) == value for value in sample)


def _middle(profile: Profile) -> float:
    """The median, or a round number near it where the median would give a row's value away."""
    values = profile.values
    private = profile.private
    reached = profile.counts.cumsum()
    low, median, high = reached.searchsorted(reached[-1] * _MIDDLE_SHARES)
    if not private[median] and (len(values) <= FEW_VALUES or low == high):
        return as_printed(values[median])
    if low == high:
        low = max(low - 1, 0)
        high = min(high + 1, len(values) - 1)
    is_date = profile.kind == "date"
    middle = roundest(values[low], values[high], is_date, profile.secrets, profile.time_zone)
    return 0.0 if math.isnan(middle) else middle


def _typical(profile: Profile) -> float:
    """The most common number. Where none stands out that is an accident, so the middle one."""
    top = profile.counts.argmax()
    stands_out = profile.counts[top] > max(0.05 * profile.counts.sum(), 1)
    return float(profile.values[top]) if stands_out else _middle(profile)


def given_thresholds(feature: Binned, thresholds: object) -> tuple[float, ...]:
    try:
        cuts = {feature.number_of(cut) for cut in as_names(thresholds)}  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        kind = "dates" if feature.is_date else "numbers"
        raise ValueError(
            f"the thresholds of column {feature.name!r} must be {kind}: {thresholds!r}."
        ) from error
    if len(cuts) > MAX_THRESHOLDS:
        raise TooLargeError(f"column {feature.name!r} has more than {MAX_THRESHOLDS} thresholds.")
    return tuple(sorted(cuts))


def _row_number_note(profile: Profile) -> str:
    """A note for a column of consecutive whole numbers, each in one row."""
    values = profile.values
    span = float(values[-1]) - float(values[0]) + 1
    is_run = profile.kind == "number" and span == profile.total_rows
    if is_run and profile.private.all() and _is_whole(profile):
        return "looks like a row number. If it is one, leave it out"
    return ""
