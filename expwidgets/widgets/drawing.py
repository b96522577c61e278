"""The colours, words and matplotlib pieces that the views share."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from scipy.ndimage import maximum_filter, minimum_filter

from ..data.arrays import Array

# Orange and blue stay apart under every common colour blindness, and read on white and on black.
PALETTE = {"positive": "#e3750f", "negative": "#2f86d6", "heat": "#1fa88c"}
MUTED = "#666666"
PAPER = "#f4f4f4"

_SIGNED = LinearSegmentedColormap.from_list(
    "signed", [PALETTE["negative"], PAPER, PALETTE["positive"]], N=255
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shorten(name: str, most: int = 28) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def signed(weight: Any) -> str:
    text = f"{weight:+,d}" if isinstance(weight, int | np.integer) else f"{weight:+.3f}"
    return text.replace("-", "−") if weight else "0"


def panels(ax: Axes, headline: str, *boxes: tuple[float, float, float, float]) -> list[Axes]:
    """Put a sentence above `ax`, and split the space below it."""
    ax.set_axis_off()
    characters = max(30, int(ax.bbox.width / ax.figure.dpi * 14))
    ax.set_title(
        textwrap.fill(headline, characters), loc="left", size=10.5, pad=10, parse_math=False
    )
    return [ax.inset_axes(box) for box in boxes]


def caption(ax: Axes, text: str) -> None:
    ax.set_xlabel(text, size=8.5, color=MUTED, parse_math=False)


def bare(ax: Axes) -> None:
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, labelsize=8.5)


def draw_image(ax: Axes, image: Array, **style: Any) -> None:
    ax.imshow(image, interpolation="nearest", **style)
    ax.set(xticks=[], yticks=[], anchor="N")
    bare(ax)


def mark_size(shape: tuple[int, int], count: int) -> int:
    """How many pixels wide `count` marks are drawn: enough to see, but not to hide the image."""
    return max(1, round(min(max(shape) / 48, (shape[0] * shape[1] / (8 * count + 1)) ** 0.5)))


def draw_weight_map(ax: Axes, weights: Array, shape: tuple[int, int]) -> None:
    most, image = np.abs(weights).max() or 1, weights.reshape(shape)
    if (size := mark_size(shape, int(np.count_nonzero(weights)))) > 1:
        high, low = maximum_filter(image, size), minimum_filter(image, size)
        image = np.where(high >= -low, high, low)
    draw_image(ax, image, cmap=_SIGNED, vmin=-most, vmax=most)


def draw_bars(ax: Axes, names: Sequence[str], weights: Array, spread: Array | None = None) -> None:
    colours = [PALETTE["positive" if weight > 0 else "negative"] for weight in weights]
    bars = ax.barh(
        np.arange(len(names)), weights, height=0.7, color=colours, xerr=spread, ecolor=MUTED
    )
    ax.bar_label(bars, [signed(weight) for weight in weights], padding=3, size=8.5)
    ax.axvline(0, color=MUTED, linewidth=0.6)
    ax.set_yticks(np.arange(len(names)), map(shorten, names), parse_math=False)
    low, high = (
        weights.min(initial=0),
        (weights if spread is None else weights + spread).max(initial=0),
    )
    room = 0.22 * (high - low or 1)
    ax.set(xticks=[], xlim=(low - room * (low < 0), high + room), ylim=(len(names) - 0.4, -0.6))
    bare(ax)
