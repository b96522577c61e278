"""Which feature a column becomes, and what the user is told about it."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..data.cells import folded, seconds
from ..data.columns import Column
from ..data.features import Binary, Binned, Categorical, Feature, Group, Ignored
from ..data.wording import listing
from ..limits import TooLargeError
from .profiles import Profile
from .text_columns import refuse_disguises, respelled
from .thresholds import round_thresholds, roundest

MAX_THRESHOLDS = 250
MAX_CATEGORIES = 64
# A category is rare below this share of the rows, unless it has this many.
RARE_SHARE, NEVER_RARE = 0.01, 50

_ID_NAME = re.compile(r"(?i:(\b|_)(id|key|index|row|no|nr|number)|^unnamed.*)\.?$|[a-z]I[dD]$")


@dataclass(frozen=True)
class Choice:
    feature: Feature
    note: str = ""
    pooled: tuple[str, ...] = ()
    typical: Any = None
    """The column's most common cell. For numbers with no thresholds, the median."""


def typical_value(choice: Choice) -> int:
    match feature := choice.feature:
        case Group():
            return feature.patterns.index(choice.typical)
        case Categorical():
            return feature.value_of(choice.typical)
        case Binary() | Binned():
            kind: Any = "date" if getattr(feature, "is_date", False) else "number"
            return int(feature.encode([Column("", kind, np.array([choice.typical]))])[0])
    return 0


def _dropped(profile: Profile, cause: str) -> Choice:
    return Choice(Ignored(profile.name), f"dropped, because it {cause}")


def choose(profile: Profile, thresholds: Any, droppable: bool, may_be_id: bool) -> Choice:
    """`thresholds` is how many a number may get, or a list of them, or None to leave it whole."""
    if not len(profile.values):
        return _dropped(profile, "is empty")
    if profile.kind == "label":
        return _categories(profile, droppable)
    values, gaps, is_date = profile.values, profile.gaps > 0, profile.kind == "date"
    low, median, high = profile.counts.cumsum().searchsorted(
        profile.counts.sum() * np.array([0.48, 0.5, 0.52])
    )
    # A round number near the median, since the median itself is some row's exact value.
    middle = (
        float(values[median]) if len(values) <= 20 else roundest(values[low], values[high], is_date)
    )
    if thresholds is not None and not isinstance(thresholds, Integral):
        cuts = _given_thresholds(profile, thresholds)
    elif not is_date and len(values) <= 2 and set(values.tolist()) <= {0, 1}:
        if not gaps:
            return Choice(Binary(profile.name), typical=middle)
        cuts = (1.0,)
    elif droppable and len(values) == 1 and not gaps:
        return _dropped(profile, "is constant")
    elif droppable and may_be_id and _is_row_number(profile):
        return _dropped(profile, "looks like an id: no whole number in it repeats")
    elif thresholds is None:
        cuts = ()
    elif not 0 <= int(thresholds) <= MAX_THRESHOLDS:
        raise ValueError(f"thresholds must be from 0 to {MAX_THRESHOLDS}, not {thresholds}.")
    else:
        cuts = round_thresholds(values, profile.counts, int(thresholds), is_date)
    feature = Binned(profile.name, cuts, gaps, is_date, values.dtype == np.float32)
    common = profile.counts.argmax()
    # Where hardly any number repeats, the most common one is an accident.
    stands_out = cuts and profile.counts[common] > max(0.05 * profile.counts.sum(), 1)
    note = "has no thresholds, so its numbers are not used" * (
        thresholds is not None and not cuts and len(values) > 1
    )
    return Choice(feature, note, typical=float(values[common]) if stands_out else middle)


def _given_thresholds(profile: Profile, thresholds: Any) -> tuple[float, ...]:
    read: Any = seconds if profile.kind == "date" else float
    try:
        cuts = tuple(sorted({read(cut) for cut in np.array(thresholds, object, ndmin=1)}))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"the thresholds of column {profile.name!r} must be {profile.kind}s: {thresholds!r}."
        ) from error
    if len(cuts) > MAX_THRESHOLDS:
        raise TooLargeError(f"column {profile.name!r} has more than {MAX_THRESHOLDS} thresholds.")
    return cuts


def _is_row_number(profile: Profile) -> bool:
    values = profile.values
    if profile.repeats or profile.kind == "date" or len(values) < 20 or (values % 1).any():
        return False
    # Measurements packed this densely would all but surely repeat.
    dense = len(values) >= 200 and len(values) ** 2 > 20 * (float(values[-1]) - float(values[0]))
    return dense or bool(_ID_NAME.search(str(profile.name)))


def _categories(profile: Profile, droppable: bool) -> Choice:
    labels, counts, name = profile.values, profile.counts, profile.name
    merged: list[str] = []
    if not profile.declared:
        if droppable and not profile.repeats and _ID_NAME.search(str(name)) and len(labels) >= 5:
            return _dropped(profile, "looks like an id: no label in it repeats")
        refuse_disguises(profile)
        profile, merged = respelled(profile)
        labels, counts = profile.values, profile.counts
    if droppable and len(labels) == 1 and not profile.gaps:
        return _dropped(profile, "is constant")
    ranked = np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]
    common = np.zeros(len(labels), bool)
    common[ranked] = counts[ranked] >= min(RARE_SHARE * (counts.sum() + profile.gaps), NEVER_RARE)
    mostly_differ = len(labels) >= 10 and len(labels) > counts.sum() / 2
    scattered = not profile.declared and (
        mostly_differ or (len(labels) >= 5 and not profile.repeats)
    )
    if droppable and scattered and not profile.gaps:
        return _dropped(profile, f"looks like an id or free text: it has {len(labels):,} labels")
    if counts.sum() + profile.gaps >= 10:
        # A label of one row teaches nothing, and would be stored with the model.
        common &= counts > 1
    kept, pooled = tuple(labels[common]), tuple(labels[~common])
    alike = Counter(map(folded, kept))
    lookalikes = tuple(label for label in pooled if folded(label) in alike)
    alike.update(map(folded, lookalikes))
    if twins := sorted(k for k in kept + lookalikes if alike[folded(k)] > 1):
        warnings.warn(
            f"column {name!r} has labels that differ only in letter case ({listing(twins)}). They "
            "stay apart. If they are the same, spell them alike.",
            stacklevel=5,
        )
    feature = Categorical(name, kept, bool(pooled), profile.gaps > 0, lookalikes)
    notes = [f"merged {len(merged):,} other spelling(s) of its labels"] * bool(merged)
    notes += [f"pooled {len(pooled):,} of its {len(labels):,} categories as rare"] * bool(pooled)
    return Choice(feature, ", and ".join(notes), pooled, labels[ranked[0]])
