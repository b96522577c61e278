"""Findings that print as sentences and small tables, in text and in HTML alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Grid:
    """The first column is names. The first row is a header, and so is each one `period` later."""

    rows: list[list[str]]
    period: int | None = None

    @staticmethod
    def of(columns: Mapping[str, Iterable[str]]) -> "Grid":
        body = [list(row) for row in zip(*columns.values(), strict=True)]
        return Grid([list(columns), *body])

    def _is_header(self, row: int) -> bool:
        return row % (self.period or len(self.rows)) == 0

    def text(self) -> str:
        """Names to the left, cells to the right, and an empty line above each later header."""
        import pandas

        names = [row[0] for row in self.rows]
        frame = pandas.DataFrame([row[1:] for row in self.rows], index=names, dtype=object)
        lines = []
        for position, line in enumerate(frame.to_string(header=False).split("\n")):
            if position > 0 and self._is_header(position):
                lines.append("")
            lines.append(line.rstrip())
        return "\n".join(lines)

    def html(self) -> str:
        # pandas' `to_html` can neither repeat a header nor align one column to the left.
        lines = []
        for position, (name, *cells) in enumerate(self.rows):
            tag = "th" if self._is_header(position) else "td"
            others = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
            lines.append(f'<tr><{tag} style="text-align: left">{escape(name)}</{tag}>{others}</tr>')
        head = "" if self.period else f"<thead>{lines.pop(0)}</thead>"
        return f'<table style="margin: 0 0 1em">{head}<tbody>{"".join(lines)}</tbody></table>'


class Sheet:
    """A result that prints. A subclass gives its `_parts`."""

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        """The sentences and tables, and the notes in small print below them."""
        raise NotImplementedError

    def __repr__(self) -> str:
        parts, notes = self._parts()
        blocks = [part if isinstance(part, str) else part.text() for part in parts]
        blocks.append("\n".join(notes))
        return "\n\n".join(block for block in blocks if block)

    def _repr_html_(self) -> str:
        parts, notes = self._parts()
        blocks = [
            f"<p>{escape(part)}</p>" if isinstance(part, str) else part.html() for part in parts
        ]
        blocks += [f"<div><small>{escape(note)}</small></div>" for note in notes]
        # The classes keep MathJax from reading a $ in a name.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def percent(chance: float) -> str:
    """A chance, which never reads as certain."""
    if chance < 0.001:
        return "<0.1%"
    if chance > 0.999:
        return ">99.9%"
    return f"{chance:.1%}"
