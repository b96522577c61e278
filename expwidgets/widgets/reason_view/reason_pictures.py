"""ReasonView's static pictures: an image or a list of conditions, and a sheet of many images."""

import math
import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from ...data.arrays import Integers
from ..drawing import (
    MUTED,
    PALETTE,
    PAPER,
    caption,
    draw_image,
    mark_size,
    panels,
    shorten,
    signed,
)
from .canvas import WHITE, Canvas

if TYPE_CHECKING:
    from .reason_data import ReasonData

MOST_TILES = 40
_MOST_LINES = 20
_MOST_POINTS_LISTED = 8

# A tile holds colour numbers. Those from 0 to 255 are greys, and these follow them.
_PAPER, _INK, _HOLLOW, _SOLID = range(WHITE + 1, WHITE + 5)
_COLOURS = to_rgba_array(
    [
        *(str(grey / WHITE) for grey in range(WHITE + 1)),
        *(PAPER, "#9a9a9a", PALETTE["negative"], PALETTE["positive"]),
    ]
)
_SMALL: dict[str, Any] = {"size": 9, "color": MUTED, "parse_math": False}


def _tile(levels: Integers, data: "ReasonData", canvas: Canvas, zoom: int) -> Integers:
    """An image with the reason's marks. A hollow mark is filled if it is too small for a hole."""
    colours = levels.astype(np.int16) if canvas.is_grey else np.where(levels, _INK, _PAPER)
    image = colours.reshape(canvas.shape).repeat(zoom, axis=0).repeat(zoom, axis=1)
    tile = image.copy()
    side = zoom * mark_size(canvas.shape, len(data.marked))
    edge = (side + 2) // 5
    for pixel, is_solid in zip(data.marked, data.solid_marks, strict=True):
        row, column = divmod(pixel, canvas.shape[1])
        top = max(0, zoom * row + (zoom - side) // 2)
        left = max(0, zoom * column + (zoom - side) // 2)
        tile[top : top + side, left : left + side] = _SOLID if is_solid else _HOLLOW
        if edge and not is_solid:
            hole = np.s_[top + edge : top + side - edge, left + edge : left + side - edge]
            tile[hole] = image[hole]
    return tile


def _draw_mosaic(
    ax: Axes, tiles: list[Integers], across: int, down: int, gaps: tuple[int, int]
) -> None:
    """Tiles as one picture, each with gaps below and beside it. An axis each is far slower."""
    height, width = tiles[0].shape
    grid = np.full((down, height + gaps[0], across, width + gaps[1]), WHITE, np.int16)
    for i, tile in enumerate(tiles):
        grid[i // across, :height, i % across, :width] = tile
    draw_image(ax, _COLOURS[grid.reshape(down * grid.shape[1], -1)])


def _legend(ax: Axes, hollow: str, solid: str, **place: Any) -> None:
    keys = [
        Patch(label=solid, facecolor=PALETTE["positive"], edgecolor="none"),
        Patch(label=hollow, facecolor="none", edgecolor=PALETTE["negative"]),
    ]
    ax.legend(handles=keys, frameon=False, fontsize=9, handlelength=0.8, ncols=2, **place)


def counted_keys(data: "ReasonData", canvas: Canvas) -> tuple[str, str]:
    """How many marks are hollow and how many are solid, with what each kind means."""
    hollow, solid = canvas.keys(data.selection.is_change)
    count = np.count_nonzero(data.solid_marks)
    return f"{len(data.marked) - count:,} {hollow}", f"{count:,} {solid}"


def _standing(data: "ReasonData") -> str:
    """The score, the first chance, and what the edits did."""
    score = data.score
    sentences = ["".join(score.sentence)]
    sentences += [f"Chance of {chance.name}: {chance.text}." for chance in score.chances[:1]]
    if data.turn:
        sentences.append(f"{''.join(data.turn)}.")
    return " ".join(filter(None, sentences))


def _wrapped(data: "ReasonData", notes: list[str], width: int) -> list[str]:
    cut = map(data.for_picture, notes)
    return [line for note in cut for line in textwrap.wrap(note, width, max_lines=3)]


def plot_image(data: "ReasonData", canvas: Canvas, ax: Axes) -> None:
    title = data.for_picture(data.title)
    main, others = panels(ax, title, (0, 0, 0.42, 1), (0.45, 0.08, 0.55, 0.46))
    shape = canvas.shape
    extent = (0, shape[1], shape[0], 0)
    zoom = int(np.clip(280 // max(shape), 1, 10))
    tile = _tile(canvas.levels(data.selection), data, canvas, zoom)
    draw_image(main, _COLOURS[tile], extent=extent)
    caption(main, shorten(data.for_picture(data.origin), 52))
    if data.heat is not None:
        shade = np.tile(to_rgba_array(PALETTE["heat"]), (*shape, 1))
        shade[..., 3] = 0.85 * data.heat.reshape(shape)
        main.imshow(shade, interpolation="nearest", extent=extent)
    if len(data.examples):
        covered = canvas.levels_of_rows(data.selection, data.examples)
        gap = 1 + max(shape) // 20
        _draw_mosaic(
            others, [_tile(levels, data, canvas, 1) for levels in covered], 6, 2, (gap, gap)
        )
    else:
        others.set_axis_off()
    _legend(ax, *counted_keys(data, canvas), loc="upper left", bbox_to_anchor=(0.44, 1.02))
    notes = [_standing(data), data.sizes or data.scope(), data.coverage]
    lines = "\n".join(_wrapped(data, notes, 62))
    ax.text(0.45, 0.88, lines, va="top", transform=ax.transAxes, **_SMALL)
    heat_note = textwrap.fill(data.heat_note, 62, max_lines=2)
    ax.text(0.45, 0.02, heat_note, transform=ax.transAxes, **_SMALL)


def _footnotes(data: "ReasonData") -> list[str]:
    notes = [f"{data.origin}. {_standing(data)}", data.sizes or data.scope(), data.coverage]
    return _wrapped(data, notes, 110)


def _points_listed(data: "ReasonData") -> list[str]:
    """The largest points by feature, then the rest together, so that the lines add up."""
    tally = data.score.tally
    if tally is None:
        return []
    features = data.selection.model.domain.features
    largest = np.argsort(-np.abs(tally.points), kind="stable")[:_MOST_POINTS_LISTED].tolist()
    terms = [(str(features[i].name), int(tally.points[i])) for i in largest]
    terms.append(("other features", int(tally.points.sum() - tally.points[largest].sum())))
    terms.append(("starting points", tally.start))
    lines = [f"{signed(points)}  {shorten(name, 24)}" for name, points in terms if points]
    return ["Points by feature:", *lines] if lines else []


def conditions_height(data: "ReasonData") -> float:
    """The inches that `plot_conditions` needs."""
    lines = max(min(len(data.marked), _MOST_LINES + 1), len(_points_listed(data)))
    extra_lines = len(_footnotes(data)) - 2 + len(data.for_picture(data.title)) // 100
    return 1.15 + 0.24 * lines + 0.17 * extra_lines


def plot_conditions(data: "ReasonData", ax: Axes) -> None:
    panels(ax, data.for_picture(data.title))
    points = _points_listed(data)
    lines = [f"•  {shorten(condition, 54 if points else 80)}" for condition in data.listed]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES:,} more"]
    style: dict[str, Any] = {"va": "top", "size": 10, "linespacing": 1.6, "parse_math": False}
    ax.text(0, 0.96, "\n".join(lines), transform=ax.transAxes, **style)
    ax.text(0.68, 0.96, "\n".join(points), transform=ax.transAxes, color=MUTED, **style)
    ax.text(0, 0, "\n".join(_footnotes(data)), transform=ax.transAxes, **_SMALL)


@dataclass(frozen=True, eq=False)
class ContactSheet:
    """Several images, each with its own reason."""

    title: str
    tiles: list["ReasonData"]
    canvas: Canvas

    @property
    def _across(self) -> int:
        height, width = self.canvas.shape
        return 5 if width > 1.2 * height else 6

    @property
    def _down(self) -> int:
        return math.ceil(len(self.tiles) / self._across)

    @property
    def figure_size(self) -> tuple[float, float]:
        height, width = self.canvas.shape
        aspect = min(height / width, 2)
        return 7.6, 0.7 + self._down * 7.3 / self._across * (aspect + 0.34) / 1.08

    def plot(self, ax: Axes) -> None:
        (area,) = panels(ax, self.title, (0, 0, 1, 1))
        canvas = self.canvas
        across = self._across
        zoom = int(np.clip(240 // max(canvas.shape), 1, 5))
        tiles = [_tile(canvas.levels(data.selection), data, canvas, zoom) for data in self.tiles]
        height, width = tiles[0].shape
        below = round(0.34 * max(width, height / 2))
        beside = 1 + width // 12
        _draw_mosaic(area, tiles, across, self._down, (below, beside))
        for i, data in enumerate(self.tiles):
            left = i % across * (width + beside)
            top = i // across * (height + below) + height + below / 12
            text = "\n".join(shorten(line, 125 // across) for line in data.caption)
            area.text(left, top, text, va="top", size=7.5, parse_math=False)
        keys = canvas.keys(self.tiles[0].selection.is_change)
        _legend(ax, *keys, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
