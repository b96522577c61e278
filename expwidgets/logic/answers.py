"""The answers that are more than a number. Each says in words what it is."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.domain import Domain
from ..data.wording import listing


class NoReasonError(ValueError):
    """No reason of the kind asked for exists."""


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"{Decimal(count):.3e}"


@dataclass(frozen=True, repr=False)
class Contrast:
    """Features whose change can alter the prediction, with none to spare."""

    changed: tuple[int, ...]
    """Those features, as positions in `domain.features`."""
    values: tuple[int, ...]
    """The value number that each has in the counterfactual."""
    prediction: Any
    alternative: Any
    """The counterfactual's prediction."""
    proven_smallest: bool
    domain: Domain = field(hash=False)
    counterfactual: Any = field(default=None, compare=False)
    """The input with those changes, in the form that it was given in."""

    @property
    def features(self) -> tuple[int, ...]:
        """The flat positions in X of the columns to change, rising."""
        return self.domain.positions(self.changed)

    @property
    def conditions(self) -> list[str]:
        return [
            self.domain.describe([(f, [v])]) for f, v in zip(self.changed, self.values, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.changed)

    def __str__(self) -> str:
        return " and ".join(self.conditions)

    def __repr__(self) -> str:
        caveat = "" if self.proven_smallest else "; not proven smallest"
        return f"Contrast({self.alternative!r} instead of {self.prediction!r} if {self}{caveat})"


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """A proven yes or no, which is its truth value. `witness` holds the inputs that show it."""

    answer: bool
    text: str
    witness: tuple[Any, ...] = ()
    rates: dict[Any, dict[Any, float]] | None = None
    """For each group, the share of its rows that gets each class."""

    @property
    def counterexample(self) -> Any:
        return self.witness[-1] if self.witness else None

    def __bool__(self) -> bool:
        return self.answer

    def __repr__(self) -> str:
        lines = [self.text]
        for group, shares in (self.rates or {}).items():
            rates = ", ".join(f"{share:.1%} {label}" for label, share in shares.items())
            lines.append(f"Rows of group {group}: {rates}")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class Shapley:
    """One value per feature. With `base`, they add up to 1 if the input gets `label`, else to 0."""

    values: Array
    names: tuple[str, ...]
    label: Any
    base: float
    """The chance of `label` when nothing is known."""
    distribution: str

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.array(self.values, dtype)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __repr__(self) -> str:
        shown = self.values.round(9)
        top = np.argsort(-np.abs(shown), kind="stable")[: min(8, np.count_nonzero(shown))]
        start = f"from {self.base:.1%} under {self.distribution}"
        header = f"Shapley values of predicting {self.label!r}, {start}"
        return "\n".join([header, *(f"{shown[i]:+.3f}  {self.names[i]}" for i in top)])


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Where two models differ. `disagreements` of the `total` inputs that both accept do."""

    disagreements: int | None
    """None if the models are too large to count on."""
    domain: Domain
    example: Any
    """An input on which they differ, or None. It is a real row, if one of those given is such."""
    only_first: dict[Any, list[str]]
    """By column, the values that only the first model accepts. They are not in `total`."""
    only_second: dict[Any, list[str]]
    unread: tuple[list[Any], list[Any]]
    """For each model, the other's columns that it does not have."""
    rows: Array | None = None
    """Whether they differ on each of the rows given."""

    @property
    def total(self) -> int:
        return self.domain.size

    @property
    def row_share(self) -> float | None:
        return None if self.rows is None else float(self.rows.mean())

    def __repr__(self) -> str:
        if (count := self.disagreements) is None:
            lines = ["The models are too large to compare on the whole domain."]
        else:
            counts = f"{count_text(count)} of the domain's {count_text(self.total)} inputs"
            lines = [f"The models differ on {counts} ({count / self.total:.1%})."]
        if self.rows is not None:
            share = f"{self.rows.sum():,} of the {len(self.rows):,} rows ({self.row_share:.1%})"
            lines.append(f"They differ on {share}.")
        for which, names in zip(("second", "first"), self.unread, strict=True):
            lines += [f"Only the {which} has the column {listing(names)}."] * bool(names)
        for which, only in [("first", self.only_first), ("second", self.only_second)]:
            lines += [
                f"Only the {which} accepts {name}: {', '.join(v)}" for name, v in only.items()
            ]
        return "\n".join(lines)
