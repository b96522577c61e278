"""What a comparison of two models found, as numbers and in words."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..data.arrays import Mask, RowLike
from ..data.domain import Domain
from ..data.wording import listing
from .card_diff import CardDiff
from .diff_sheet import diff_parts, plot_moves
from .printing import html_of, text_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Where two models differ.

    Attributes
    ----------
    same : bool or None
        True if it is proven that they accept the same inputs and predict alike on all of them.
        False if they do not, and None if that is undecided.
    disagreements : int or None
        On how many of the `total` inputs they differ. None if those were not counted.
    total : int or None
        How many inputs both accept. None if they are endless, or the models have no common domain.
    domain : Domain or None
        Those inputs.
    example : row or None
        An input on which they differ: one of the rows given, or else as near one as was found.
    rows : bool array or None
        Whether they differ on each of the rows given.
    row_share : float or None
        The share of those rows on which they differ.
    only_first, only_second : dict
        By column, the values that only that model accepts. They are not in `total`.
    conflicts : list of str
        The cells that they read differently, such as grey levels. No count or proof covers those.
    unread : tuple of two lists
        For each model, the other's columns that it does not have.
    diff : CardDiff or None
        For two score cards: the points that moved, the segments that turned, and the drift.

    Examples
    --------
    >>> import expwidgets as ew
    >>> found = ew.compare(ew.Neuron([1, 1], threshold=1), ew.Neuron([1, 1], threshold=2))
    >>> found.same, found.disagreements, found.total
    (False, 2, 4)
    """

    finding: str
    """The sentence on the whole domain."""
    domain: Domain | None = None
    disagreements: int | None = None
    is_settled: bool = False
    """Whether the whole domain was counted or searched to the end."""
    example: RowLike = None
    rows: Mask | None = None
    example_text: str = ""
    """The example in words, where there is no count to go by."""
    only_first: dict[Hashable, list[str]] = field(default_factory=dict)
    only_second: dict[Hashable, list[str]] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    unread: tuple[list[Hashable], list[Hashable]] = field(default_factory=lambda: ([], []))
    diff: CardDiff | None = None

    @property
    def same(self) -> bool | None:
        if self.example is not None or self.only_first or self.only_second:
            return False
        return True if self.is_settled and not self.conflicts else None

    @property
    def total(self) -> int | None:
        return None if self.domain is None or self.domain.has_numbers else self.domain.size

    @property
    def row_share(self) -> float | None:
        return None if self.rows is None else float(self.rows.mean())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the points that moved between two score cards.

        Parameters
        ----------
        ax : matplotlib Axes
            By default, those of a new figure.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> import expwidgets as ew
        >>> from matplotlib.figure import Figure
        >>> found = ew.compare(ew.Neuron([2, 1], 2), ew.Neuron([1, 1], 2))
        >>> [label.get_text() for label in found.plot(Figure().subplots()).get_yticklabels()]
        ['x0 = 1']
        """
        if self.diff is None:
            raise ValueError("only two score cards with the same classes have points to draw.")
        return plot_moves(self.diff, ax)

    def _sentences(self) -> list[str]:
        lines = [self.finding]
        if self.rows is not None:
            share = f"{self.rows.sum():,} of the {len(self.rows):,} rows ({self.row_share:.1%})"
            lines.append(f"They differ on {share}.")
        for which, names in zip(("second", "first"), self.unread, strict=True):
            if names:
                lines.append(f"Only the {which} has the column {listing(names)}.")
        for which, only in [("first", self.only_first), ("second", self.only_second)]:
            for name, labels in only.items():
                lines.append(f"Only the {which} accepts {name}: {', '.join(labels)}")
        lines += self.conflicts
        if self.example_text:
            lines.append(self.example_text)
        return lines

    def __repr__(self) -> str:
        return text_of(["\n".join(self._sentences()), *diff_parts(self.diff)])

    def _repr_html_(self) -> str | None:
        """Only a diff has more to show than its text."""
        parts = diff_parts(self.diff)
        return html_of([*self._sentences(), *parts]) if parts else None
