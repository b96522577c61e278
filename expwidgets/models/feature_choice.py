"""Which feature a column becomes, and what the user is told about it."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..data.columns import listing, seconds
from ..data.features import Binary, Binned, Categorical, Feature, Ignored
from ..limits import TooLargeError
from .profiles import Profile
from .thresholds import round_thresholds, roundest

MAX_THRESHOLDS = 250
MAX_CATEGORIES = 64
# A category is rare below this share of the rows, unless it has this many.
RARE_SHARE, NEVER_RARE = 0.01, 50

_NUMBER = re.compile(r"[-+−]?[$€£]? ?[-+]?[.,]?\d[\d.,' ]*(e[-+]?\d+)? ?[%$€£]?", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"([a-z]{{3,9}}, )?({_MONTH}-\d\d|\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?[-/]\d\d?[-/]\d\d|\d{{4}}-\d\d"
    rf"|\d\d?\.?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} (\d\d?,? )?\d{{4}})([ T,].*)?",
    re.IGNORECASE,
)
_GAP_MARK = re.compile(r"\W+|n/?a|nan|null|none|missing|unknown|#.*", re.IGNORECASE)
_ID_NAME = re.compile(r"(?i:(\b|_)(id|key|index|row|no|nr|number)|^unnamed.*)\.?$|[a-z]I[dD]$")


@dataclass(frozen=True)
class Choice:
    feature: Feature
    note: str = ""
    pooled: tuple[str, ...] = ()
    typical: Any = None
    """The column's most common cell. For numbers with no thresholds, the median."""


def _dropped(profile: Profile, cause: str) -> Choice:
    return Choice(Ignored(profile.name), f"dropped, because it {cause}")


def choose(profile: Profile, thresholds: Any, droppable: bool) -> Choice:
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
    elif droppable and _is_row_number(profile):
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


def _refuse_disguises(profile: Profile) -> None:
    """Numbers and dates left as text would lose their order, and most would be pooled."""
    step = 1 + len(profile.values) // 2000
    labels, counts = profile.values[::step], profile.counts[::step]
    keep = f"If they are categories, pass categorical=[{profile.name!r}]."
    dates = np.array([bool(_DATE.fullmatch(label)) for label in labels])
    if counts[dates].sum() > counts.sum() / 2:
        raise ValueError(
            f"column {profile.name!r} holds dates written as text ({labels[dates][0]!r}). Parse "
            f"them, with their format: pd.to_datetime(..., format=...). {keep}"
        )
    numbers = np.array([bool(_NUMBER.fullmatch(label)) for label in labels])
    words = labels[~numbers]
    marks = [word for word in words if _GAP_MARK.fullmatch(word)]
    only_numbers = numbers.any() and len(marks) == len(words)
    # A few numbers beside a real word, such as 2, 4 and "more", are categories.
    if not only_numbers and (counts[numbers].sum() <= counts.sum() / 2 or len(labels) <= 10):
        return
    example = max(labels[numbers], key=lambda label: ("," in label, len(label)))
    ways = ["decimal= and thousands= set"] * ("," in example)
    ways += [f"na_values=[{listing(words, 3)}]"] * bool(len(words))
    way = f"Read the file with {', and '.join(ways)}" if ways else "Convert them with pd.to_numeric"
    raise ValueError(
        f"column {profile.name!r} holds numbers written as text ({example!r}). {way}. {keep}"
    )


def _categories(profile: Profile, droppable: bool) -> Choice:
    labels, counts, name = profile.values, profile.counts, profile.name
    if not profile.declared:
        if droppable and not profile.repeats and _ID_NAME.search(str(name)) and len(labels) >= 5:
            return _dropped(profile, "looks like an id: no label in it repeats")
        _refuse_disguises(profile)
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
    folded = Counter(label.casefold() for label in kept)
    lookalikes = tuple(label for label in pooled if label.casefold() in folded)
    folded.update(label.casefold() for label in lookalikes)
    if twins := sorted(k for k in kept + lookalikes if folded[k.casefold()] > 1):
        warnings.warn(
            f"column {name!r} has labels that differ only in letter case ({listing(twins)}). They "
            "stay apart. If they are the same, spell them alike.",
            stacklevel=5,
        )
    feature = Categorical(name, kept, bool(pooled), profile.gaps > 0, lookalikes)
    note = f"pooled {len(pooled):,} of its {len(labels):,} categories as rare" if pooled else ""
    return Choice(feature, note, pooled, labels[ranked[0]])
