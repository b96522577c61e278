"""ReasonView's static pictures: an image or a list of conditions, and a sheet of many images."""

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from ...data.arrays import Array
from ..drawing import MUTED, PALETTE, PAPER, caption, draw_image, mark_size, panels, shorten

if TYPE_CHECKING:
    from .reason_data import ReasonData

MOST_LINES, MOST_TILES = 20, 40
_COLOURS = to_rgba_array([PAPER, "#9a9a9a", PALETTE["negative"], PALETTE["positive"], "white"])
_HOLLOW, _SOLID, _GAP = 2, 3, 4
_KEYS: list[dict[str, Any]] = [
    {"facecolor": "none", "edgecolor": PALETTE["negative"]},
    {"facecolor": PALETTE["positive"], "edgecolor": "none"},
]
_SMALL: dict[str, Any] = {"size": 9, "color": MUTED, "parse_math": False}


def _tile(ink: Array, marked: tuple[int, ...], shape: tuple[int, int], zoom: int) -> Array:
    """An image as colour numbers. Marks on ink are solid, and those on paper hollow if they fit."""
    cells = ink.astype(np.uint8).reshape(shape).repeat(zoom, axis=0).repeat(zoom, axis=1)
    side = zoom * mark_size(shape, len(marked))
    edge = (side + 2) // 5
    for pixel in marked:
        top, left = (max(0, zoom * own + (zoom - side) // 2) for own in divmod(pixel, shape[1]))
        mark = cells[top : top + side, left : left + side]
        mark[:] = _SOLID if ink[pixel] else _HOLLOW
        if edge and not ink[pixel]:
            mark[edge:-edge, edge:-edge] = 0
    return cells


def _mosaic(tiles: list[Array], across: int, down: int, gaps: tuple[int, int]) -> Array:
    """Tiles as one picture, each with gaps below and beside it. An axis each is far slower."""
    height, width = tiles[0].shape
    grid = np.full((down, height + gaps[0], across, width + gaps[1]), _GAP, np.uint8)
    for i, tile in enumerate(tiles):
        grid[i // across, :height, i % across, :width] = tile
    return _COLOURS[grid.reshape(down * grid.shape[1], -1)]


def _legend(ax: Axes, labels: list[str], **place: Any) -> None:
    keys = [Patch(label=labels[value], **_KEYS[value]) for value in (1, 0)]
    ax.legend(handles=keys, frameon=False, fontsize=9, handlelength=0.8, ncols=2, **place)


def plot_image(data: "ReasonData", shape: tuple[int, int], ax: Axes) -> None:
    main, others = panels(ax, "".join(data.headline), (0, 0, 0.42, 1), (0.45, 0.12, 0.55, 0.5))
    ink, extent = data.ink(data.selection.codes), (0, shape[1], shape[0], 0)
    zoom = int(np.clip(280 // max(shape), 1, 10))
    draw_image(main, _COLOURS[_tile(ink, data.marked, shape, zoom)], extent=extent)
    caption(main, data.whereabouts)
    if data.heat is not None:
        shade = np.tile(to_rgba_array(PALETTE["heat"]), (*shape, 1))
        shade[..., 3] = 0.85 * data.heat.reshape(shape)
        main.imshow(shade, interpolation="nearest", extent=extent)
    covered = data.ink(data.selection.rows[data.examples])
    if tiles := [_tile(own, data.marked, shape, 1) for own in covered]:
        draw_image(others, _mosaic(tiles, 6, 2, (1 + max(shape) // 20,) * 2))
    else:
        others.set_axis_off()
    counts = np.bincount(ink[list(data.marked)], minlength=2)
    keys = [f"{count:,} {key}" for count, key in zip(counts, data.keys, strict=True)]
    _legend(ax, keys, loc="upper left", bbox_to_anchor=(0.44, 1.02))
    lines = (textwrap.fill(text, 62, max_lines=2) for text in (data.standing, data.coverage))
    ax.text(0.45, 0.88, "\n".join(filter(None, lines)), va="top", transform=ax.transAxes, **_SMALL)
    note = textwrap.fill(data.heat_note, 62, max_lines=2)
    ax.text(0.45, 0.02, note, transform=ax.transAxes, **_SMALL)


def plot_conditions(data: "ReasonData", ax: Axes) -> None:
    panels(ax, "".join(data.headline))
    lines = [f"•  {shorten(condition, 80)}" for condition in data.listed]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES:,} more"]
    style: dict[str, Any] = {"va": "top", "size": 10, "linespacing": 1.6, "parse_math": False}
    ax.text(0, 0.96, "\n".join(lines), transform=ax.transAxes, **style)
    notes = f"{data.whereabouts}. {data.standing}\n{data.coverage}".strip()
    ax.text(0, 0, notes, transform=ax.transAxes, **_SMALL)


@dataclass(frozen=True, eq=False)
class ContactSheet:
    """Several images, each with its own reason."""

    title: str
    tiles: list["ReasonData"]
    shape: tuple[int, int]

    @property
    def _grid(self) -> tuple[int, int]:
        across = 5 if self.shape[1] > 1.2 * self.shape[0] else 6
        return across, -(-len(self.tiles) // across)

    @property
    def figure_size(self) -> tuple[float, float]:
        across, down = self._grid
        aspect = min(self.shape[0] / self.shape[1], 2)
        return 7.6, 0.7 + down * 7.3 / across * (aspect + 0.34) / 1.08

    def plot(self, ax: Axes) -> None:
        (area,), (across, down) = panels(ax, self.title, (0, 0, 1, 1)), self._grid
        zoom = int(np.clip(240 // max(self.shape), 1, 5))
        height, width = zoom * self.shape[0], zoom * self.shape[1]
        gaps = round(0.34 * max(width, height / 2)), 1 + width // 12
        tiles = [_tile(d.ink(d.selection.codes), d.marked, self.shape, zoom) for d in self.tiles]
        draw_image(area, _mosaic(tiles, across, down, gaps))
        for i, data in enumerate(self.tiles):
            left = i % across * (width + gaps[1])
            top = i // across * (height + gaps[0]) + height + gaps[0] / 12
            text = "\n".join(shorten(line, 125 // across) for line in data.caption)
            area.text(left, top, text, va="top", size=7.5, parse_math=False)
        _legend(ax, self.tiles[0].keys, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
