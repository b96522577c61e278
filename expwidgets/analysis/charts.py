"""Small SVG charts for sheets. They need no script, and take their colours from the sheet."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from ..data.arrays import Floats, Integers

_LEFT = 52
_TOP = 24
_SIDE = 200
_WIDE = 440
_HALF = 70
_MOST_LETTERS = 36


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    if len(words) > _MOST_LETTERS:
        words = f"{words[: _MOST_LETTERS - 1]}…"
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{escape(words)}</text>'


def _line(points: Sequence[tuple[float, float]], colour: str, more: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" style="stroke:var(--ew-{colour})"{more}/>'


def _svg(width: int, height: int, title: str, marks: list[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg {size} role="img" aria-label="{escape(title)}">{"".join(marks)}</svg>'


def share_chart(
    title: str, across: str, up: str, xs: Floats, ys: Floats, rows: Integers | None = None
) -> str:
    """One share against another, with the diagonal. With `rows`, dots have their areas."""

    def place(x: float, y: float) -> tuple[float, float]:
        return _LEFT + _SIDE * x, _TOP + _SIDE * (1 - y)

    marks = [_text(_LEFT, 13, title, "start", ' style="fill:var(--ew-text);font-weight:600"')]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        colour = "line" if tick == 0 else "wash"
        marks.append(_line([place(0, tick), place(1, tick)], colour))
        marks.append(_line([place(tick, 0), place(tick, 1)], colour))
        marks.append(_text(place(tick, 0)[0], _TOP + _SIDE + 15, f"{tick:.0%}"))
        marks.append(_text(_LEFT - 6, place(0, tick)[1] + 4, f"{tick:.0%}", "end"))
    marks.append(_text(_LEFT + _SIDE / 2, _TOP + _SIDE + 32, across))
    marks.append(_text(-_TOP - _SIDE / 2, 10, up, more=' transform="rotate(-90)"'))
    marks.append(_line([place(0, 0), place(1, 1)], "muted", ' stroke-dasharray="3 4"'))
    points = list(map(place, xs, ys))
    marks.append(_line(points, "negative", ' stroke-width="2" stroke-linejoin="round"'))
    if rows is not None:
        for (x, y), radius in zip(points, 2 + 4 * np.sqrt(rows / rows.max()), strict=True):
            style = "fill:var(--ew-negative);stroke:var(--ew-page)"
            marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" style="{style}"/>')
    return _svg(_LEFT + _SIDE + 18, _TOP + _SIDE + 38, title, marks)


def score_chart(edges: Floats, counts: Sequence[Floats], cutoffs: Sequence[float]) -> str:
    """The rows by score under two cards: the first above the axis, and the second below it.

    Bar i holds the whole scores from `edges[i]` up to, but not including, `edges[i + 1]`.
    """
    low = min(edges[0], *cutoffs)
    high = max(edges[-1], *cutoffs)

    def across(score: float) -> float:
        return _LEFT + _WIDE * (score - low) / (high - low)

    tallest = max(count.max() for count in counts)
    above = _TOP + _HALF
    below = above + 20
    marks = []
    sides = zip(("First", "Second"), counts, cutoffs, (above, below), (-1, 1), strict=True)
    for name, rows, cutoff, axis, direction in sides:
        marks.append(_text(0, axis + direction * _HALF / 2 + 4, name, "start"))
        marks.append(_line([(_LEFT, axis), (_LEFT + _WIDE, axis)], "line"))
        for start, end, count in zip(edges[:-1], edges[1:], rows, strict=True):
            height = _HALF * count / tallest
            top = min(axis, axis + direction * height)
            colour = "positive" if start >= cutoff else "negative"
            if start < cutoff < end:
                colour = "muted"
            marks.append(
                f'<rect x="{across(start) + 1:.1f}" y="{top:.1f}" height="{height:.1f}" '
                f'width="{max(across(end) - across(start) - 2, 1):.1f}" '
                f'style="fill:var(--ew-{colour})"/>'
            )
        tip = axis + direction * (_HALF + 4)
        ends = [(across(cutoff), axis), (across(cutoff), tip)]
        marks.append(_line(ends, "text", ' stroke-dasharray="3 3"'))
        marks.append(_text(across(cutoff), tip + 4 + 8 * direction, f"cutoff {cutoff:.0f}"))
    step = round_step(max(1, (high - low) / 14))
    for score in np.arange(math.ceil(low / step) * step, high, step):
        marks.append(_text(across(score + 0.5), above + 14, f"{score + 0:.0f}"))
    marks.append(_text(0, above + 14, "Score", "start"))
    return _svg(_LEFT + _WIDE + 30, below + _HALF + _TOP, "Rows by score, on each card", marks)
