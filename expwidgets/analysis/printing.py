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
        return Grid([list(columns), *map(list, zip(*columns.values(), strict=True))])

    def _is_header(self, row: int) -> bool:
        return not row % (self.period or len(self.rows))

    def text(self) -> str:
        left, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = []
        for i, (name, *cells) in enumerate(self.rows):
            line = "  ".join([name.ljust(left), *map(str.rjust, cells, widths)]).rstrip()
            lines.append(f"\n{line}" if i and self._is_header(i) else line)
        return "\n".join(lines)

    def html(self) -> str:
        lines = []
        for i, (name, *cells) in enumerate(self.rows):
            tag = "th" if self._is_header(i) else "td"
            others = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
            lines.append(f'<tr><{tag} style="text-align: left">{escape(name)}</{tag}>{others}</tr>')
        head, body = ("", lines) if self.period else (f"<thead>{lines[0]}</thead>", lines[1:])
        return f'<table style="margin: 0 0 1em">{head}<tbody>{"".join(body)}</tbody></table>'


class Sheet:
    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        """The sentences and tables, and the notes in small print below them."""
        raise NotImplementedError

    def __repr__(self) -> str:
        parts, notes = self._parts()
        blocks = [part if isinstance(part, str) else part.text() for part in parts]
        return "\n\n".join(filter(None, [*blocks, "\n".join(notes)]))

    def _repr_html_(self) -> str:
        parts, notes = self._parts()
        blocks = [f"<p>{escape(own)}</p>" if isinstance(own, str) else own.html() for own in parts]
        blocks += [f"<div><small>{escape(note)}</small></div>" for note in notes]
        # The classes keep MathJax from reading a $ in a name.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def percent(chance: float) -> str:
    """A chance, which never reads as certain."""
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"
