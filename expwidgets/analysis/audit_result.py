"""What an audit found, as numbers and in words."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import binomtest

from ..data.arrays import Array, Floats, Integers, Label, Mask, TableLike
from ..data.frames import frame_of
from .printing import Bars, Grid, Sheet

FEWEST_ROWS = 30
FOUR_FIFTHS = 0.8
_MOST_PROXIES = 12
# From this association up, a feature is said to give the groups away.
_GIVES_AWAY = 0.9


@dataclass(frozen=True, eq=False)
class Proxy:
    """A feature that the model uses, and how it goes with the groups.

    Attributes
    ----------
    name : str
    association : float
        Cramér's V: 0 if the groups have the same values, and 1 if one gives away the other.
    points : array (groups,) or None
        For a two-class score card, each group's mean points towards the favourable class.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = [[0, 0], [0, 0], [1, 1], [1, 1]]
    >>> ew.audit(ew.Neuron([0, 2], threshold=1), X, by="x0", favourable=1).proxies
    [Proxy(name='x1', association=1.0, points=array([0., 2.]))]
    """

    name: Hashable
    association: float
    points: Floats | None


def _share(part: Array, whole: Array) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


def _floored(ratio: float) -> float:
    """To two decimals, so that 0.799 does not read as four fifths."""
    return float(np.floor(round(100 * ratio, 9)) / 100)


def _shown(number: float, form: str = ".1%") -> str:
    return "–" if np.isnan(number) else format(number, form)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Sheet):
    """How a model treats groups of rows. It prints as sentences and tables.

    Attributes
    ----------
    groups : list of str
        The condition that each group's rows meet.
    rows, rates : array (groups,)
        How many rows each group has, and the share of them that gets the favourable class.
    impact_ratio : float
        The least favoured group's rate over the most favoured one's.
    counts : array (groups, 2, 2)
        Rows by group, by whether their label is favourable, and by whether their prediction is.
    uses : bool or None
        Whether `by` alone can change any decision. False is a proof. None if it is no input, or
        the model has no exact reasons.
    flips : bool array (rows,) or None
        Whether another value of `by` alone changes each row's decision.
    decided : bool
        False if a search reached its work limit. More rows may then flip, and `uses` is True.
    proxies : list of Proxy or None
        The features that the model uses, the most associated first.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> found = ew.audit(ew.Neuron([1, 1], threshold=1), X, by="x0", favourable=1)
    >>> found.flips
    array([ True, False,  True, False])
    """

    by: Hashable
    favourable: Label
    groups: list[str]
    counts: Integers
    has_labels: bool
    uses: bool | None = None
    flips: Mask | None = None
    proxies: list[Proxy] | None = None
    decided: bool = True
    feature: Hashable = None
    """What the model calls the column of `by`."""
    scope: str = ""
    """What the proof ranges over, as a clause."""
    refusal: str = ""
    """Why the model has no exact reasons."""
    fewest_labelled: int = 0
    """A group has no error rates if it has a label on some rows, but on fewer than this."""

    @cached_property
    def rows(self) -> Integers:
        return self.counts.sum(axis=(1, 2))

    @cached_property
    def rates(self) -> Floats:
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
            by_label = self.counts.sum(axis=2)
            is_withheld = ((by_label > 0) & (by_label < self.fewest_labelled)).any(axis=1)
            columns["wrongly denied"][is_withheld] = np.nan
            columns["wrongly granted"][is_withheld] = np.nan
        return columns

    def to_frame(self) -> TableLike:
        """The table of groups.

        Returns
        -------
        pandas DataFrame
            A line per group. `low` and `high` are the ends of the rate's 95% interval.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
        >>> found = ew.audit(ew.Neuron([1, 1], threshold=1), X, by="x0", favourable=1)
        >>> found.to_frame()["rate"].to_dict()
        {'x0 = 0': 0.5, 'x0 = 1': 1.0}
        """
        return frame_of(self._columns).set_axis(self.groups).rename_axis("group")

    def _headline(self) -> str:
        least, most = self._ends
        if self.rates[least] == self.rates[most]:
            return f"The groups compared get {self.favourable} equally: {self.rates[most]:.1%}."
        ratio = _floored(self.impact_ratio)
        result = "fails" if ratio < FOUR_FIFTHS else "meets"
        text = (
            f"Rows with {self.groups[least]} get {self.favourable} {ratio:.2f} times as often as "
            f"those with {self.groups[most]}, which {result} the four-fifths rule."
        )
        if self._columns["high"][least] >= self._columns["low"][most]:
            text += " Their intervals overlap, so the gap may be chance."
        return text

    def _small_groups(self) -> list[str]:
        """A sentence on groups that are too small for the headline, yet fail beyond doubt."""
        most = self._ends[1]
        fails = self._columns["high"] < FOUR_FIFTHS * self._columns["low"][most]
        failing = [self.groups[group] for group in np.flatnonzero(fails)]
        if not failing or self.impact_ratio < FOUR_FIFTHS:
            return []
        return [f"But the few rows with {' or '.join(failing)} fail that rule, beyond chance."]

    def _table(self) -> Grid:
        numbers = self._columns
        columns: dict[str, Iterable[str]] = {
            "Group": self.groups,
            "Rows": [f"{count:,}" for count in self.rows],
            f"Get {self.favourable}": map(_shown, self.rates),
            "95% interval": map("{:.0%} to {:.0%}".format, numbers["low"], numbers["high"]),
            "Ratio": [_shown(_floored(ratio), ".2f") for ratio in numbers["ratio"]],
        }
        if self.has_labels:
            columns[f"Labelled {self.favourable}"] = map(_shown, numbers["labelled"])
            columns["Wrongly denied"] = map(_shown, numbers["wrongly denied"])
            columns["Wrongly granted"] = map(_shown, numbers["wrongly granted"])
        grid = replace(Grid.of(columns), bars={2: Bars.of_shares(self.rates)})
        if self.impact_ratio < FOUR_FIFTHS:
            return replace(grid, marked=grid.cells_of(self._ends[0]))
        return grid

    def _use(self) -> str:
        if self.proxies is None:
            return f"This model has no exact reasons, so its use of {self.by} was not examined."
        others = "Other features may stand in for it."
        closest = next((proxy for proxy in self.proxies if proxy.name != self.feature), None)
        if closest is not None and closest.association >= _GIVES_AWAY:
            others = f"But it uses {closest.name}, which gives {self.by} away."
        if self.flips is None:
            return f"The model has no column {self.by}. {others}"
        if not self.uses:
            return f"Proven: no value of {self.by} changes any decision{self.scope}. {others}"
        if not self.decided and not self.flips.any():
            return f"Undecided: the search reached its work limit, so the model may use {self.by}."
        share = f"{self.flips.sum():,} of the {len(self.flips):,} rows"
        if not self.decided:
            share = f"at least {share}"
        return (
            f"The model uses {self.by}: another value of it alone changes the decision on {share}."
        )

    def _proxy_table(self, proxies: list[Proxy]) -> tuple[Grid, str]:
        least, most = self._ends
        header = ["Feature used", f"Association with {self.by}"]
        rows = [[str(proxy.name), f"{proxy.association:.2f}"] for proxy in proxies]
        note = "Association is Cramér's V."
        points = [proxy.points for proxy in proxies if proxy.points is not None]
        gaps = [by_group[least] - by_group[most] for by_group in points]
        bars = {1: Bars.of_shares([proxy.association for proxy in proxies])}
        if gaps:
            header.append("Points gap")
            widest_first = np.argsort(-np.abs(gaps).round(9), kind="stable")
            bars = {2: Bars.of_points(np.take(gaps, widest_first))}
            # Adding 0 turns -0.0 into 0.0.
            rows = [[*rows[i], f"{round(gaps[i], 2) + 0:+.2f}"] for i in widest_first]
            note += (
                f" A points gap is the mean of {self.groups[least]} minus that of "
                f"{self.groups[most]}, towards {self.favourable}. All add up to {sum(gaps):+.2f}."
            )
        if len(rows) > _MOST_PROXIES:
            note += f" All {len(rows):,} features are in .proxies."
        return Grid([header, *rows[:_MOST_PROXIES]], bars=bars), note

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        headline = " ".join([self._headline(), *self._small_groups()])
        parts: list[str | Grid] = [headline, self._table(), self._use()]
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
        if self.refusal:
            notes.append(f"It has no exact reasons because: {self.refusal}")
        return parts, notes
