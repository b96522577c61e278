"""A column of labels, with a pool for the rare ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Codes, Mask
from .cells import folded, is_numeral, match_key, spelling, tidy
from .column_feature import MISSING, OTHER, ColumnFeature, among
from .columns import Column
from .moments import iso_date


def digest(salt: str, text: str) -> str:
    """The first 16 hexadecimal digits of the SHA-256 of the salt and the text."""
    return hashlib.sha256(f"{salt}{text}".encode(errors="surrogatepass")).hexdigest()[:16]


@dataclass(frozen=True)
class Categorical(ColumnFeature):
    """One of several labels, then the pool of `other` labels, then a gap. Each is one variable."""

    categories: tuple[str, ...]
    other: bool = False
    missing: bool = False
    lookalikes: tuple[str, ...] = ()
    """Pooled labels that resemble a category, as version-1 files list them."""
    is_open: bool = True
    """Whether the pool takes any label. If not, it takes only those in `pooled`."""
    pooled: tuple[str, ...] = ()
    """The digest of each pooled label's `match_key`. An open column needs only those that it
    would otherwise take for a category."""
    salt: str = ""
    is_literal: bool = False
    """Whether "7", "7.0" and "007" are three labels, as in version 1. Such a file has no digests,
    so it cannot tell a pooled label from another form of a category."""

    def __post_init__(self) -> None:
        labels = tuple(tidy(c) if isinstance(c, str) else spelling(c) for c in self.categories)
        object.__setattr__(self, "categories", labels)
        if not self.labels or len(set(labels)) < len(labels):
            raise ValueError(f"feature {self.name!r} needs at least one category, each once.")
        if self.is_literal:
            # Features that read every cell alike must be equal.
            has_forms = any(is_numeral(match_key(c)) or iso_date(c) for c in labels)
            object.__setattr__(self, "is_literal", has_forms)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        pool = (OTHER,) if self.other else ()
        gap = (MISSING,) if self.missing else ()
        return self.categories + pool + gap

    @cached_property
    def _pool_example(self) -> str:
        """A label that stands for the pool, and is not a category."""
        label = OTHER
        while match_key(label) in self._values_by_key:
            label += "*"
        return label

    @property
    def examples(self) -> tuple[str | None, ...]:
        pool = (self._pool_example,) if self.other else ()
        gap = (None,) if self.missing else ()
        return self.categories + pool + gap

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(among(self.name, [label]) for label in self.labels)

    @cached_property
    def truth(self) -> Mask:
        return np.eye(len(self.labels), dtype=bool)

    @cached_property
    def _values_by_label(self) -> dict[str, int]:
        values = dict.fromkeys(self.lookalikes, len(self.categories))
        return values | {label: value for value, label in enumerate(self.categories)}

    @cached_property
    def _values_by_key(self) -> dict[str, dict[str, int]]:
        values: dict[str, dict[str, int]] = {}
        for label, value in self._values_by_label.items():
            values.setdefault(match_key(label), {})[label] = value
        return values

    @cached_property
    def _has_padded_codes(self) -> bool:
        return any(label[:1] == "0" and label[1:2].isdigit() for label in self.categories)

    @cached_property
    def _digests(self) -> frozenset[str]:
        return frozenset(self.pooled)

    def matches(self, label: str) -> set[int]:
        """The values of the training labels that this one may be another form of."""
        key = match_key(label)
        values = set(self._values_by_key.get(key, {}).values())
        if self.pooled and digest(self.salt, key) in self._digests:
            values.add(len(self.categories))
        return values

    def value_of(self, label: str, is_number: bool = False) -> int:
        """The value of a label, or -1.

        A cell that came as a number has lost its spelling: 7 may have been "7" or "007".
        """
        if label in self._values_by_label and (self.is_literal or not is_number):
            return self._values_by_label[label]
        pool = len(self.categories)
        if self.is_literal and self.other and not (is_number and self._has_padded_codes):
            forms = self._values_by_key.get(match_key(label), {})
            alike = [value for form, value in forms.items() if folded(form) == folded(label)]
            return alike[0] if len(alike) == 1 else pool
        matches = self.matches(label)
        if len(matches) > 1 and is_number:
            return -1
        if len(matches) > 1 and pool not in matches:
            matches = {v for v in matches if folded(self.categories[v]) == folded(label)}
        if len(matches) == 1:
            return matches.pop()
        is_pooled = self.is_open or pool in matches or label == self._pool_example
        return pool if self.other and is_pooled else -1

    def encode(self, columns: Sequence[Column]) -> Codes:
        column = columns[0].as_labels()
        gap = len(self.labels) - 1 if self.missing else -1
        values = [self.value_of(level, level in column.numeric_levels) for level in column.levels]
        return np.array([*values, gap], np.int16)[column.values]

    def describe(self, values: Sequence[int]) -> str:
        has_other = self.other and len(self.categories) in values
        negated = has_other or 2 * len(values) > len(self.labels) + 1
        listed = [label for v, label in enumerate(self.labels) if (v in values) != negated]
        return among(self.name, listed, negated)
