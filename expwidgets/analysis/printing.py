"""Findings that print as sentences and small tables, in text and in HTML alike."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import zip_longest
from textwrap import wrap
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .sheet_style import STYLE

# A table of up to this many rows stays on one printed page.
_SHORT_TABLE = 24
# A word of more letters than this may break anywhere, so that it cannot widen its table.
_LONG_WORD = 30
# Words of up to this many letters in all stay on one line.
_ONE_LINE = 36


class Conjunction(str):
    """Conditions joined by "and". In HTML, a line breaks between them rather than within one."""

    terms: Sequence[str] = ()

    @staticmethod
    def of(terms: Sequence[str]) -> "Conjunction":
        joined = Conjunction(" and ".join(terms))
        joined.terms = terms
        return joined

    def html(self) -> str:
        spans = (f'<span class="ews-term">{escape(term)}</span>' for term in self.terms)
        return ' <span class="ews-and">and</span> '.join(spans)


@dataclass(frozen=True)
class Bars:
    """A bar beside each cell of a column. Ends are shares of the column's width."""

    starts: list[float]
    ends: list[float]
    is_signed: bool = False

    @staticmethod
    def of_shares(shares: ArrayLike) -> "Bars":
        ends = np.nan_to_num(np.asarray(shares, float)).tolist()
        return Bars([0.0] * len(ends), ends)

    @staticmethod
    def of_points(points: ArrayLike) -> "Bars":
        """Bars to the left and the right of a common zero."""
        numbers = np.asarray(points, float)
        low = numbers.min(initial=0)
        span = (numbers.max(initial=0) - low) or 1
        return Bars([-low / span] * len(numbers), ((numbers - low) / span).tolist(), True)

    def html(self, row: int) -> str:
        start = self.starts[row]
        end = self.ends[row]
        kind = "ews-plain"
        if self.is_signed:
            kind = "ews-below" if end < start else "ews-above"
        place = f"margin-left:{min(start, end):.0%};width:{abs(end - start):.0%}"
        return f'<span class="{kind}"><i style="{place}"></i></span>'


@dataclass(frozen=True)
class Grid:
    """The first column is names. The first row is a header, and so is each one `period` later.

    `bars`, `marked` and `firsts` shape the HTML only. They count from the row below the header.
    """

    rows: list[list[str]]
    period: int | None = None
    bars: Mapping[int, Bars] = field(default_factory=dict)
    """By column."""
    marked: Collection[tuple[int, int]] = ()
    """The row and the column of each cell that stands out."""
    firsts: Collection[int] = ()
    """The rows that start a group."""
    word_columns: int = 1
    """How many columns hold words, which go to the left and may wrap."""
    wrap_at: int | None = None
    """In plain text, the most letters on a line of a cell."""

    @staticmethod
    def of(columns: Mapping[str, Iterable[str]]) -> "Grid":
        body = [list(row) for row in zip(*columns.values(), strict=True)]
        return Grid([list(columns), *body])

    def cells_of(self, row: int) -> list[tuple[int, int]]:
        """A whole row, for `marked`."""
        return [(row, column) for column in range(len(self.rows[0]))]

    def _is_header(self, row: int) -> bool:
        return row % (self.period or len(self.rows)) == 0

    def text(self) -> str:
        """Names to the left, cells to the right, and an empty line above each later header."""
        import pandas

        if self.wrap_at:
            rows: list[list[str]] = []
            for row in self.rows:
                cells = [wrap(cell, self.wrap_at, subsequent_indent="  ") for cell in row]
                rows += map(list, zip_longest(*cells, fillvalue=""))
            return Grid(rows, word_columns=self.word_columns).text()
        count = self.word_columns
        widths = [max(len(row[column]) for row in self.rows) for column in range(count - 1)]
        names = ["  ".join([*map(str.ljust, row, widths), row[count - 1]]) for row in self.rows]
        if count == len(self.rows[0]):
            return "\n".join(map(str.rstrip, names))
        frame = pandas.DataFrame([row[count:] for row in self.rows], index=names, dtype=object)
        lines = []
        for position, line in enumerate(frame.to_string(header=False).split("\n")):
            if position > 0 and self._is_header(position):
                lines.append("")
            lines.append(line.rstrip())
        return "\n".join(lines)

    def _cell_html(self, position: int, column: int) -> str:
        text = self.rows[position][column]
        tag = "th" if self._is_header(position) else "td"
        marks = ["ews-marked"] if (position - 1, column) in self.marked else []
        classes = list(marks)
        style = ""
        if column < self.word_columns:
            if len(text) > _ONE_LINE:
                classes.append("ews-words")
            # An untrusted notebook drops the style sheet, and keeps this.
            style = ' style="text-align:left"'
            if max(map(len, text.split()), default=0) > _LONG_WORD:
                classes.append("ews-long")
        content = text.html() if isinstance(text, Conjunction) else escape(text)
        cell = f"<{tag}{_class_attribute(classes)}{style}>{content}</{tag}>"
        if column not in self.bars:
            return cell
        bar = "" if tag == "th" else self.bars[column].html(position - 1)
        return f"{cell}<{tag}{_class_attribute(['ews-bar', *marks])}>{bar}</{tag}>"

    def html(self) -> str:
        lines = []
        for position, row in enumerate(self.rows):
            cells = "".join(self._cell_html(position, column) for column in range(len(row)))
            starts_group = position > 1 and position - 1 in self.firsts
            lines.append(
                f"<tr{_class_attribute(['ews-first'] if starts_group else [])}>{cells}</tr>"
            )
        head = "" if self.period else f"<thead>{lines.pop(0)}</thead>"
        classes = "ews-table ews-short" if len(lines) <= _SHORT_TABLE else "ews-table"
        return f'<div class="{classes}"><table>{head}<tbody>{"".join(lines)}</tbody></table></div>'


def _class_attribute(classes: list[str]) -> str:
    return f' class="{" ".join(classes)}"' if classes else ""


@dataclass(frozen=True)
class Tagged:
    """Words in an element other than a paragraph: a heading, or small print."""

    tag: str
    words: str

    def text(self) -> str:
        underline = {"h1": "=", "h2": "-"}.get(self.tag)
        return f"{self.words}\n{underline * len(self.words)}" if underline else self.words

    def html(self) -> str:
        return f"<{self.tag}>{escape(self.words)}</{self.tag}>"


@dataclass(frozen=True)
class Charts:
    """SVG pictures side by side. Plain text leaves them out."""

    pictures: list[str]

    def text(self) -> str:
        return ""

    def html(self) -> str:
        return f'<div class="ews-charts">{"".join(self.pictures)}</div>'


Part: TypeAlias = str | Grid | Tagged | Charts


def text_of(parts: Iterable[Part]) -> str:
    blocks = [part if isinstance(part, str) else part.text() for part in parts]
    return "\n\n".join(block for block in blocks if block)


def html_of(parts: Iterable[Part]) -> str:
    blocks = [f"<p>{escape(part)}</p>" if isinstance(part, str) else part.html() for part in parts]
    # The last two classes keep MathJax from reading a $ in a name.
    classes = "ew-sheet tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}"><style>{STYLE}</style>{"".join(blocks)}</div>'


class Sheet:
    """A result that prints. A subclass gives its `_parts`."""

    def _parts(self) -> tuple[Sequence[Part], list[str]]:
        """The sentences and tables, and the notes in small print below them."""
        raise NotImplementedError

    def __repr__(self) -> str:
        parts, notes = self._parts()
        return text_of([*parts, "\n".join(notes)])

    def _repr_html_(self) -> str:
        parts, notes = self._parts()
        return html_of([*parts, *(Tagged("small", note) for note in notes)])


def group_starts(names: Sequence[object]) -> set[int]:
    """The positions at which a run of equal names starts."""
    return {row for row, name in enumerate(names) if row == 0 or name != names[row - 1]}


def percent(chance: float) -> str:
    """A chance, which never reads as certain."""
    if chance < 0.001:
        return "<0.1%"
    if chance > 0.999:
        return ">99.9%"
    return f"{chance:.1%}"
