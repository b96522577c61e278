"""What an audit found, as numbers and in words."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import binomtest

from ..data.arrays import Array
from ..data.frames import frame_of
from .printing import Grid, Sheet

FEWEST_ROWS = 30
_MOST_PROXIES, _GIVES_AWAY = 12, 0.9


@dataclass(frozen=True, eq=False)
class Proxy:
    """A feature that the model uses, and how it goes with the groups."""

    name: Hashable
    association: float
    """Cramér's V: 0 if the groups have the same values, and 1 if one gives away the other."""
    points: Array | None
    """With whole points and two classes: each group's mean, towards the favourable class."""


def _share(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


def _floored(ratio: float) -> float:
    """To two decimals, so that 0.799 does not read as four fifths."""
    return float(np.floor(round(100 * ratio, 9)) / 100)


def _shown(number: float, form: str = ".1%") -> str:
    return "–" if np.isnan(number) else format(number, form)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Sheet):
    by: Hashable
    favourable: Any
    groups: list[str]
    counts: Array
    """Rows by group, by whether their label is favourable, and by whether their prediction is."""
    has_labels: bool
    uses: bool | None = None
    """Whether `by` alone can change any decision, which is proven. None if it is no input."""
    flips: Array | None = None
    """Whether it can change each row's."""
    proxies: list[Proxy] | None = None
    """The features that the model uses, the most associated first. None without exact reasons."""

    @cached_property
    def rows(self) -> Array:
        return self.counts.sum(axis=(1, 2))

    @cached_property
    def rates(self) -> Array:
        """The share of each group that gets the favourable class."""
        return self.counts[:, :, 1].sum(axis=1) / self.rows

    @cached_property
    def _ends(self) -> tuple[int, int]:
        """The least and the most favoured group. Small ones count only if no two are large."""
        large = np.flatnonzero(self.rows >= FEWEST_ROWS)
        among = large if len(large) > 1 else np.arange(len(self.rows))
        order = among[self.rates[among].argsort(kind="stable")]
        return int(order[0]), int(order[-1])

    @property
    def impact_ratio(self) -> float:
        """The least favoured group's rate over the most favoured one's."""
        return float(self._columns["ratio"][self._ends[0]])

    @cached_property
    def _columns(self) -> dict[str, Array]:
        tests = map(binomtest, self.counts[:, :, 1].sum(axis=1).tolist(), self.rows.tolist())
        low, high = np.array([test.proportion_ci(method="wilson") for test in tests]).T
        ratio = _share(self.rates, np.full(len(low), self.rates[self._ends[1]]))
        columns = {"rows": self.rows, "rate": self.rates, "low": low, "high": high, "ratio": ratio}
        if self.has_labels:
            others, deserving = self.counts.sum(axis=2).T
            columns["labelled"] = deserving / self.rows
            columns["wrongly denied"] = _share(self.counts[:, 1, 0], deserving)
            columns["wrongly granted"] = _share(self.counts[:, 0, 1], others)
        return columns

    def to_frame(self) -> Any:
        """The table of groups as a pandas frame. `low` and `high` bound the rate."""
        return frame_of(self._columns).set_axis(self.groups).rename_axis("group")

    def _headline(self) -> str:
        (least, most), own = self._ends, self._columns
        if self.rates[least] == self.rates[most]:
            return f"The groups compared get {self.favourable} equally: {self.rates[most]:.1%}."
        ratio = _floored(self.impact_ratio)
        text = (
            f"Rows with {self.groups[least]} get {self.favourable} {ratio:.2f} times as often as "
            f"those with {self.groups[most]}, which {'fails' if ratio < 0.8 else 'meets'} the "
            "four-fifths rule."
        )
        overlap = own["high"][least] >= own["low"][most]
        return text + " Their intervals overlap, so the gap may be chance." * bool(overlap)

    def _table(self) -> Grid:
        own, label = self._columns, self.favourable
        columns: dict[str, Any] = {
            "Group": self.groups,
            "Rows": [f"{count:,}" for count in self.rows],
            f"Get {label}": map(_shown, self.rates),
            "95% interval": map("{:.0%} to {:.0%}".format, own["low"], own["high"]),
            "Ratio": [_shown(_floored(r), ".2f") for r in own["ratio"]],
        }
        if self.has_labels:
            columns[f"Labelled {label}"] = map(_shown, own["labelled"])
            columns["Wrongly denied"] = map(_shown, own["wrongly denied"])
            columns["Wrongly granted"] = map(_shown, own["wrongly granted"])
        return Grid.of(columns)

    def _use(self) -> str:
        if self.proxies is None:
            return f"This model has no exact reasons, so its use of {self.by} was not examined."
        others = "Other features may stand in for it."
        if self.proxies and (closest := self.proxies[0]).association >= _GIVES_AWAY:
            others = f"But it uses {closest.name}, which gives {self.by} away."
        if self.flips is None:
            return f"The model has no column {self.by}. {others}"
        if not self.uses:
            return f"Proven: no value of {self.by} changes any decision. {others}"
        share = f"{self.flips.sum():,} of the {len(self.flips):,} rows"
        return (
            f"The model uses {self.by}: another value of it alone changes the decision on {share}."
        )

    def _proxy_table(self, proxies: list[Proxy]) -> tuple[Grid, str]:
        least, most = self._ends
        rows = [[str(own.name), f"{own.association:.2f}"] for own in proxies]
        header, note = ["Feature used", f"Association with {self.by}"], "Association is Cramér's V."
        gaps = [own.points[least] - own.points[most] for own in proxies if own.points is not None]
        if gaps:
            header.append("Points gap")
            widest_first = np.argsort(-np.abs(gaps).round(9), kind="stable")
            rows = [[*rows[i], f"{round(gaps[i], 2) + 0:+.2f}"] for i in widest_first]
            note += (
                f" A points gap is the mean of {self.groups[least]} minus that of "
                f"{self.groups[most]}, towards {self.favourable}. All add up to {sum(gaps):+.2f}."
            )
        if len(rows) > _MOST_PROXIES:
            note += f" All {len(rows):,} features are in .proxies."
        return Grid([header, *rows[:_MOST_PROXIES]]), note

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        parts: list[str | Grid] = [self._headline(), self._table(), self._use()]
        notes = []
        if self.has_labels:
            notes.append(
                f"Wrongly denied is a share of the rows labelled {self.favourable}, and wrongly "
                "granted of the others."
            )
        if (self.rows < FEWEST_ROWS).any() and (self.rows >= FEWEST_ROWS).sum() > 1:
            notes.append(f"The first sentence leaves out groups of under {FEWEST_ROWS} rows.")
        if self.proxies:
            table, note = self._proxy_table(self.proxies)
            parts.append(table)
            notes.append(note)
        return parts, notes
