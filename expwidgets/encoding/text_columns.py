"""What a column of text may hide: numbers, dates, and one label in several spellings."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..data.arrays import Floats, Labels, Mask
from ..data.cells import folded
from ..data.moments import iso_date
from ..data.wording import listing
from .column_profile import Profile

# Separators group digits in threes, or as in India. "1.2.3" and "10.20.100.200" are no numbers.
_DIGITS = r"(?!([12]?\d?\d\.){3}[12]?\d?\d$)(\d+|\d{1,3}(,\d\d)*([.,' ]\d{3})+)([.,]\d*)?"
_AMOUNT = rf"[$€£]? ?[-+]?({_DIGITS}|[.,]\d+)(e[-+]?\d+)? ?[%$€£]?"
_NUMBER = re.compile(rf"[-+−]?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"([a-z]{{3,9}}, )?({_MONTH}-\d\d|\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?[-/]\d\d?[-/]\d\d"
    rf"|\d\d?\.?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} (\d\d?,? )?\d{{4}})([ T,].*)?",
    re.IGNORECASE,
)
_GAP_MARK = re.compile(r"\W+|n[./]? ?a\.?|nan|null|none|missing|unknown|#\D.*", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[-+−]?\d[\d.,]* ?(\D{1,12})")
_REFERENCE = re.compile(r".*[^\W\d].*\d.*|.*\d.*[^\W\d].*|.*\d([-/]|\.\d+\.)\d.*")
_CAMEL_CASE = re.compile("[a-z][A-Z]")
# Up to this many distinct numbers beside a word, such as 2, 4 and "more", are categories.
_FEW_NUMBERS = 10
_LABELS_SAMPLED = 2000


def refuse_disguises(profile: Profile) -> None:
    """Numbers and dates left as text would lose their order, and most would be pooled."""
    step = 1 + len(profile.values) // _LABELS_SAMPLED
    labels = profile.values[::step]
    counts = profile.counts[::step]
    fault = _as_dates(profile, labels, counts) or _with_units(labels) or _as_numbers(labels, counts)
    if fault:
        raise ValueError(
            f"column {profile.name!r} holds {fault}. If they are categories, pass "
            f"categorical=[{profile.name!r}]."
        )


def _matching(pattern: re.Pattern[str], labels: Labels) -> Mask:
    return np.array([pattern.fullmatch(label) is not None for label in labels], bool)


def _as_dates(profile: Profile, labels: Labels, counts: Floats) -> str:
    is_date = _matching(_DATE, labels)
    is_mark = _matching(_GAP_MARK, labels)
    if counts[is_date].sum() <= counts[~is_mark].sum() / 2:
        return ""
    example = labels[is_date][0]
    if iso_date(example) is None:
        way = "Parse them, with their format: pd.to_datetime(..., format=...)"
        return f"dates written as text ({example!r}). {way}"
    others = [label for label in profile.values if iso_date(label) is None]
    return (
        f"dates written as text ({example!r}), and cells that are not ({listing(others, 3)}). "
        "Correct those, or read them as gaps with na_values="
    )


def _with_units(labels: Labels) -> str:
    units = Counter(found[1] for found in map(_WITH_UNIT.fullmatch, labels) if found)
    for unit, count in units.most_common(1):
        if count > max(_FEW_NUMBERS, len(labels) / 2):
            return (
                f"numbers written as text, each followed by {unit!r}. Remove that, and convert "
                "the column"
            )
    return ""


def _as_numbers(labels: Labels, counts: Floats) -> str:
    is_number = _matching(_NUMBER, labels)
    if not is_number.any():
        return ""
    is_word = ~is_number & ~_matching(_GAP_MARK, labels)
    if is_word.any():
        # Digits beside references such as "WEB/9007" or "V45" are references too.
        has_references = _matching(_REFERENCE, labels[is_word]).sum() > 2
        # One or two words, however common, stand for gaps.
        is_mostly_words = is_word.sum() > 2 and counts[is_word].sum() >= counts[is_number].sum()
        if has_references or is_mostly_words or is_number.sum() <= _FEW_NUMBERS:
            return ""
    example = max(labels[is_number], key=lambda label: ("," in label, len(label)))
    options = []
    if "," in example:
        options.append("decimal= and thousands= set")
    if not is_number.all():
        options.append(f"na_values=[{listing(labels[~is_number], 3)}]")
    way = "Remove any spaces or symbols, and convert them with pd.to_numeric or polars' cast"
    if options:
        way = f"Read the file with {', and '.join(options)}"
    return f"numbers written as text ({example!r}). {way}"


def respelled(profile: Profile) -> Profile:
    """The profile with each word in its most common spelling.

    Case carries meaning in codes such as "Aa" and "AaBb", so those stay apart. A word's `rows`
    stay those of the spelling that is kept, since that spelling is what a model would store.
    """
    labels = profile.values
    counts = profile.counts.copy()
    words = [folded(label) for label in labels.tolist()]
    if len(set(words)) == len(words):
        return profile
    spellings: dict[str, list[int]] = {}
    for i in np.lexsort([-counts, profile.private]).tolist():
        spellings.setdefault(words[i], []).append(i)
    for word, (first, *others) in spellings.items():
        if not others or (len(word) <= 2 and word != "no"):
            continue
        if not any(_CAMEL_CASE.search(labels[i]) for i in (first, *others)):
            counts[first] += counts[others].sum()
            counts[others] = 0
    kept = counts > 0
    return replace(profile, values=labels[kept], counts=counts[kept], rows=profile.rows[kept])
