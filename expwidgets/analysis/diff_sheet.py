"""The diff of two cards, as sentences, tables and a picture."""

import math
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from .card_diff import CUTOFF, CardDiff, Move
from .charts import score_chart
from .printing import Bars, Charts, Conjunction, Grid, Part, Tagged, group_starts, percent
from .sheet_style import NEGATIVE, POSITIVE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MOVES = 40
_MOST_SEGMENTS = 8
_MOST_CONDITIONS = 12
_MOST_BARS = 40


def diff_parts(diff: CardDiff | None) -> list[Part]:
    if diff is None or not diff.moves:
        return []
    return [*_moves(diff), *_segments(diff), *_drift(diff)]


def _largest_moves(diff: CardDiff) -> list[Move]:
    sizes = [abs(move.after - move.before) for move in diff.moves]
    # The cutoff and the starting points have no feature, and are always shown.
    ranks = [
        -size if move.feature else -math.inf for move, size in zip(diff.moves, sizes, strict=True)
    ]
    return [diff.moves[line] for line in np.sort(np.argsort(ranks, kind="stable")[:_MOST_MOVES])]


def plot_moves(diff: CardDiff, ax: "Axes | None") -> "Axes":
    """An arrow for each line, from its points on the first card to those on the second."""
    from matplotlib import pyplot
    from matplotlib.ticker import MaxNLocator

    moves = _largest_moves(diff)
    if ax is None:
        ax = pyplot.subplots(figsize=(6, 1.2 + 0.28 * len(moves)), layout="constrained")[1]
    for line, move in enumerate(moves):
        rises = move.after > move.before
        colour = POSITIVE if rises else NEGATIVE
        if move.condition == CUTOFF:
            colour = "grey"
        ax.plot([move.before, move.after], [line, line], color=colour, marker="o", markevery=[0])
        ax.plot(move.after, line, color=colour, marker=">" if rises else "<")
    names = [
        move.condition if diff.cutoffs else f"{move.condition} ({move.label})" for move in moves
    ]
    ax.set_yticks(range(len(moves)), [fill(name, 44) for name in names], parse_math=False)
    ax.set_ylim(max(len(moves), 1) - 0.5, -0.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("Points, from the first card to the second")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _moves(diff: CardDiff) -> list[Part]:
    moves = _largest_moves(diff)
    changes = [move.after - move.before for move in moves]
    columns = {"Condition": [move.condition for move in moves]}
    if diff.cutoffs is None:
        columns["Class"] = [str(move.label) for move in moves]
    columns["First"] = [str(move.before) for move in moves]
    columns["Second"] = [str(move.after) for move in moves]
    columns["Change"] = [f"{change:+d}" for change in changes]
    # A bar's colour says which class gains, and a higher cutoff works the other way than points.
    lengths = [
        0 if move.condition == CUTOFF else change
        for move, change in zip(moves, changes, strict=True)
    ]
    grid = Grid(
        Grid.of(columns).rows,
        bars={len(columns) - 1: Bars.of_points(lengths)},
        firsts=group_starts([move.feature for move in moves]),
    )
    title = "Points that moved"
    if diff.cutoffs is not None:
        title += f", towards {moves[0].label}"
    parts: list[Part] = [Tagged("h2", title), grid]
    if len(moves) < len(diff.moves):
        note = f"These moved most. All {len(diff.moves):,} are in .diff.moves."
        parts.append(Tagged("small", note))
    return parts


def _in_words(conditions: list[str]) -> str:
    terms = conditions[:_MOST_CONDITIONS]
    if len(terms) < len(conditions):
        terms.append(f"{len(conditions) - len(terms):,} more conditions")
    return Conjunction.of(terms or ["Every input"])


def _segments(diff: CardDiff) -> list[Part]:
    segments = diff.segments[:_MOST_SEGMENTS]
    if not segments:
        return []
    has_rows = diff.turned_rows is not None
    columns = {
        "Segment": [_in_words(segment.conditions) for segment in segments],
        "Turned": [f"{segment.before} → {segment.after}" for segment in segments],
    }
    if has_rows:
        columns["Rows"] = [f"{segment.size:,}" for segment in segments]
    shares = np.array([segment.share for segment in segments])
    titled = "Share" if has_rows else "Share of inputs"
    columns[titled] = ["100%" if share == 1 else percent(share) for share in shares]
    bars = {len(columns) - 1: Bars.of_shares(shares / (shares.sum() or 1))}
    note = "Proven: every input in a segment turns that way. No two segments overlap."
    turned = diff.turned_rows if has_rows else diff.disagreements
    shown = sum(segment.size for segment in segments)
    if turned is not None and shown < turned:
        kind = "rows" if has_rows else "inputs"
        note += f" These hold {percent(shown / turned)} of the {kind} that turned."
    if len(segments) < len(diff.segments):
        note += f" The list .diff.segments has {len(diff.segments)}."
    grid = Grid(Grid.of(columns).rows, bars=bars, firsts=range(len(segments)), wrap_at=60)
    return [Tagged("h2", "Decisions that turned"), grid, Tagged("small", note)]


def _drift(diff: CardDiff) -> list[Part]:
    if not diff.drift:
        return []
    columns = {
        "Class": [str(drift.label) for drift in diff.drift],
        "Mean score": ["{:.2f} → {:.2f}".format(*drift.mean_score) for drift in diff.drift],
        "Rose on": [f"{drift.rose:.1%}" for drift in diff.drift],
        "Fell on": [f"{drift.fell:.1%}" for drift in diff.drift],
        "Get it": ["{:.1%} → {:.1%}".format(*drift.share) for drift in diff.drift],
    }
    chances = [drift.mean_chance for drift in diff.drift if drift.mean_chance]
    if chances:
        columns["Mean chance"] = [" → ".join(map(percent, pair)) for pair in chances]
    parts: list[Part] = [Tagged("h2", "Drift of the score"), Grid.of(columns)]
    if diff.cutoffs is not None:
        low = int(np.min(diff.scores))
        high = int(np.max(diff.scores)) + 1
        width = math.ceil((high - low) / _MOST_BARS)
        edges = np.arange(low, high + width, width, dtype=float)
        counts = [np.histogram(scores, edges)[0] for scores in diff.scores]
        parts.append(Charts([score_chart(edges, counts, diff.cutoffs)]))
    return parts
