"""What a column of text may hide: numbers, dates, and one label in several spellings."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..data.cells import folded
from ..data.wording import listing
from .profiles import Profile

_AMOUNT = r"[$€£]? ?[-+]?[.,]?\d[\d.,' ]*(e[-+]?\d+)? ?[%$€£]?"
_NUMBER = re.compile(rf"[-+−]?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"([a-z]{{3,9}}, )?({_MONTH}-\d\d|\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?[-/]\d\d?[-/]\d\d|\d{{4}}-\d\d"
    rf"|\d\d?\.?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} (\d\d?,? )?\d{{4}})([ T,].*)?",
    re.IGNORECASE,
)
_GAP_MARK = re.compile(r"\W+|n/?a|nan|null|none|missing|unknown|#.*", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[-+−]?\d[\d.,]* ?(\D{1,12})")


def refuse_disguises(profile: Profile) -> None:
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
    units = Counter(found[1] for found in map(_WITH_UNIT.fullmatch, labels) if found)
    for unit, count in units.most_common(1):
        if count > max(10, len(labels) / 2):
            raise ValueError(
                f"column {profile.name!r} holds numbers written as text, each followed by "
                f"{unit!r}. Remove that, and convert the column. {keep}"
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
    convert = "Remove any spaces or symbols, and convert them with pd.to_numeric or polars' cast"
    way = f"Read the file with {', and '.join(ways)}" if ways else convert
    raise ValueError(
        f"column {profile.name!r} holds numbers written as text ({example!r}). {way}. {keep}"
    )


def respelled(profile: Profile) -> tuple[Profile, list[str]]:
    """The profile with each word in its most common spelling, and the spellings given up.

    Case carries meaning in codes such as "Aa" and "AaBb", so those stay apart.
    """
    labels, counts = profile.values, profile.counts.copy()
    words: dict[str, list[int]] = {}
    for i in np.argsort(-counts, kind="stable").tolist():
        words.setdefault(folded(labels[i]), []).append(i)
    for word, own in words.items():
        is_word = len(own) > 1 and (len(word) > 2 or word == "no")
        if is_word and not any(re.search("[a-z][A-Z]", labels[i]) for i in own):
            counts[own] = [counts[own].sum(), *[0] * (len(own) - 1)]
    kept = counts > 0
    return replace(profile, values=labels[kept], counts=counts[kept]), labels[~kept].tolist()
