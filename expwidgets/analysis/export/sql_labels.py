"""SQL that finds the bin of a label, whatever its spelling.

SQL lacks Unicode's tables, so it works out only a part of `match_key`. A label whose key is a
category's has that category. A label with any other key is new only if SQL can tell that the rest
of `match_key` would not change it. Otherwise its bin is NULL.
"""

import re
import string
from collections.abc import Sequence

from ...data.cells import folded, is_numeral, match_key
from ...data.features import Categorical
from ...data.moments import iso_date
from .description import Factor, pool_digests
from .sql_cells import Branches, distinct_texts
from .sql_text import case, literal, literals, step

_SPACES = "\t\n\u00a0"
_INVISIBLE = "\u00ad\u200b\u200e\u200f\ufeff"
_ASCII = f" {string.ascii_letters}{string.digits}{string.punctuation}"
# The letters of the Latin, Greek and Cyrillic alphabets, and common marks of punctuation.
_OTHER_CHARACTERS = [
    *map(chr, [*range(0xC0, 0x17F), *range(0x391, 0x3CF), *range(0x400, 0x460)]),
    *"£°€\u2013\u2014\u2018\u2019\u201c\u201d",
]
# A database may load these words as Booleans, and then writes them as true and false.
_BOOLEAN_WORDS = {"true": ("yes", "y", "t"), "false": ("no", "n", "f")}
# It may load 9:30 as a time and 25/12/2020 as a date, and then writes them in ISO form.
_TIME_OR_DATE = re.compile(r"\d+:\d\d|\d+[-/. ]\d+[-/. ]\d+")


def _plain_characters(features: Sequence[Categorical]) -> str:
    """Characters that cannot hide a category: `folded` keeps them, or makes ones that none has."""
    used = set("".join(folded(label) for feature in features for label in feature.categories))
    harmless = [
        character
        for character in _OTHER_CHARACTERS
        if character.isprintable()
        and (folded(character) == character or not set(folded(character)) <= used | set(_ASCII))
    ]
    return _ASCII + "".join(harmless)


def label_steps(features: Sequence[Categorical], cells: Sequence[str]) -> list[str]:
    """The tables up to `ew_keys`."""
    text = "cell"
    for character in _SPACES:
        text = f"replace({text}, '{character}', ' ')"
    for character in _INVISIBLE:
        text = f"replace({text}, '{character}', '')"
    labels = f"""
  SELECT cell, trim(replace(replace(replace(replace(text, '    ', ' '), '  ', ' '), '  ', ' '),
    '  ', ' ')) AS label
  FROM (SELECT cell, {text} AS text FROM ew_label_cells) AS spaced"""
    # Databases and their locales lower I and the dotted I in different ways. This is Python's.
    words = """
  SELECT cell, label,
    rtrim(lower(replace(replace(label, 'I', 'i'), '\u0130', 'i\u0307')), '.') AS word
  FROM ew_labels"""
    keys = f"""
  SELECT cell, label, CASE
      WHEN word = 'true' THEN '1'
      WHEN word = 'false' THEN '0'
      WHEN is_whole THEN coalesce(nullif(ltrim(digits, '0'), ''), '0')
      ELSE word
    END AS key,
    NOT is_whole AND (ltrim(word, '0123456789+-.e') = '' OR word LIKE '____-__%'
      OR word LIKE '__:__:__%') AS may_be_value,
    word <> '' AND word NOT LIKE '%  %'
      AND ltrim(word, {literal(_plain_characters(features))}) = '' AS is_plain
  FROM (
    SELECT *, substr(word, 1, length(word) - length(rest)) AS digits,
      word <> rest AND ((rest = '' AND length(word) <= 40)
        OR (rtrim(rest, '0') = '.' AND length(word) - length(rest) <= 15)) AS is_whole
    FROM (SELECT *, ltrim(word, '0123456789') AS rest FROM ew_words) AS split
  ) AS numerals"""
    return [
        step("ew_label_cells AS", distinct_texts(cells), "Each distinct label is read once."),
        step(
            "ew_labels AS MATERIALIZED",
            labels,
            "Tabs, line breaks and no-break spaces become spaces. Invisible marks are removed.",
        ),
        step("ew_words AS MATERIALIZED", words),
        step(
            "ew_keys AS MATERIALIZED",
            keys,
            "The spellings of a label share a key: Cork and CORK., or 007 and 7.0.",
        ),
    ]


def _is_value(key: str) -> bool:
    return is_numeral(key) or iso_date(key) is not None


def _could_be_a_number(label: str) -> bool:
    """Whether a database may write a number or a Boolean as this text."""
    if not is_numeral(label):
        return label in ("true", "false")
    return not label.startswith("+") and not (label.startswith("0") and label[1:2].isdigit())


def _forms(label: str) -> list[str]:
    """The keys that SQL gives to the usual spellings of a label."""
    key = match_key(label)
    forms = [key]
    moment = iso_date(key)
    if moment is not None:
        forms += [folded(label), str(moment)]
    elif is_numeral(key) and not (key.isdigit() and len(key) <= 15):
        forms += [folded(label), repr(float(key))]
    return [form for form in dict.fromkeys(forms) if match_key(form) == key]


def has_closed_pool(feature: Categorical) -> bool:
    return feature.other and not feature.is_open and bool(pool_digests(feature))


def _boolean_branches(factor: Factor[Categorical], cell: str, row: str) -> Branches:
    """The bins of words such as yes and no, in a column that the database loaded as Booleans."""
    categories = factor.feature.categories
    branches: Branches = []
    for written, words in _BOOLEAN_WORDS.items():
        values = [value for value, label in enumerate(categories) if label.lower() in words]
        if not values:
            continue
        is_written = f"{row}.cell = '{written}'"
        if len(values) > 1 or any(_is_value(match_key(label)) for label in categories):
            # Either the word is unknown, or the column may have a type that cannot equal a word.
            branches.append((is_written, None))
            continue
        # A Boolean equals the word that it was loaded from. The text "true" does not.
        equals_word = f"{cell} = {literal(categories[values[0]])}"
        branches.append(
            (f"CASE WHEN {is_written} THEN {equals_word} END", factor.bin_of[values[0]])
        )
    return branches


def label_bin(factor: Factor[Categorical], cell: str, row: str) -> str:
    """`row` is the cell's row of `ew_keys`."""
    feature = factor.feature
    gap = factor.fallback if factor.gap is None else factor.gap
    exact: dict[int | None, list[str]] = {}
    by_key: dict[int | None, list[str]] = {}
    for value, label in enumerate(feature.categories):
        index = factor.bin_of[value]
        is_ambiguous = len(feature.matches(label)) > 1
        # A label such as "Évry" has a key that SQLite cannot work out.
        needs_exact_match = is_ambiguous or not label.isascii() or not label.rstrip(".")
        if needs_exact_match and not (is_ambiguous and _could_be_a_number(label)):
            exact.setdefault(index, []).append(label)
        by_key.setdefault(None if is_ambiguous else index, []).extend(_forms(label))
    branches: Branches = [(f"coalesce({row}.label, '') = ''", gap)]
    branches += [(f"{row}.label IN {literals(labels)}", i) for i, labels in exact.items()]
    branches += [(f"{row}.key IN {literals(keys)}", i) for i, keys in by_key.items() if keys]
    branches += _boolean_branches(factor, cell, row)
    return case(branches + _unlisted_branches(factor, row))


def _unlisted_branches(factor: Factor[Categorical], row: str) -> Branches:
    """What becomes of a label whose key is no category's."""
    feature = factor.feature
    is_new = f"{row}.is_plain"
    has_values = any(
        _is_value(match_key(label)) or _TIME_OR_DATE.match(label) for label in feature.categories
    )
    if has_values or has_closed_pool(feature):
        is_new += f" AND NOT {row}.may_be_value"
    branches: Branches = []
    if feature.other:
        pool = factor.bin_of[len(feature.categories)]
        if feature.is_open:
            return [(is_new if feature.categories else f"{row}.is_plain", pool)]
        branches.append(
            (f"{row}.label = {literal(feature.examples[len(feature.categories)])}", pool)
        )
        if has_closed_pool(feature):
            hashed = f"SELECT key FROM ew_digests WHERE salt = {literal(feature.salt)}"
            pooled = f"{hashed}\n        AND digest IN {literals(pool_digests(feature))}"
            branches.append((f"{row}.key IN ({pooled})", pool))
            # A key with other letters than ASCII's may not be the one that was hashed.
            is_new += f" AND ltrim({row}.key, {literal(_ASCII)}) = '' AND {row}.key IN ({hashed})"
    if factor.fallback is not None:
        branches.append((is_new, factor.fallback))
    return branches
