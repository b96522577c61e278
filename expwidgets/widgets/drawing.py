"""The colours, words and matplotlib pieces that the views share."""

import math
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from scipy.ndimage import maximum_filter, minimum_filter

from ..data.arrays import Array, Floats, Indices

# Orange and blue stay apart under every common colour blindness, and read on white and on black.
PALETTE = {"positive": "#e3750f", "negative": "#2f86d6", "heat": "#1fa88c"}
MUTED = "#666666"
PAPER = "#f4f4f4"

# A label such as "3 <= age < 40" or "port in {C, Q}". js/src/label.ts splits them alike.
_CONDITION = re.compile(
    r"(?P<bound>\(?(?:[-\d][-+:.\deT ]* <=? )?)(?P<name>.+?)"
    r"(?P<test> (?:[<>]=? [-\d]|!?= |(?:not )?in \{|is (?:not )?missing$|is o(?:n|ff)$).*)",
    re.DOTALL,
)
_FEWEST_OF_A_NAME = 8
_MOST_HEADLINE_LINES = 4

_SIGNED = LinearSegmentedColormap.from_list(
    "signed", [PALETTE["negative"], PAPER, PALETTE["positive"]], N=255
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _cut(text: str, most: int) -> str:
    """Long names often differ only at one end, so the middle goes."""
    if len(text) <= most:
        return text
    tail = (most - 1) // 3
    return f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def shorten(name: str, most: int = 28) -> str:
    """A label of about `most` characters. A condition keeps its operator and its numbers."""
    if len(name) <= most:
        return name
    parts = _CONDITION.fullmatch(name)
    if parts is None:
        return _cut(name, most)
    bound, subject, test = parts.groups()
    if bound.startswith("(") and " or " in test:
        # Each of the alternatives names the feature.
        room = (most - len(name.replace(subject, ""))) // name.count(subject)
        return name.replace(subject, _cut(subject, max(room, _FEWEST_OF_A_NAME)))
    if not test.startswith((" <", " >")):
        room = most - min(len(subject), most // 2)
        test = _cut(test, max(room, len(" is not missing")))
    room = most - len(bound) - len(test)
    return bound + _cut(subject, max(room, _FEWEST_OF_A_NAME)) + test


def minus(number: str) -> str:
    """The number with a true minus sign."""
    return number.replace("-", "−")


def signed(weight: float, decimals: int = 0) -> str:
    return minus(f"{weight:+,.{decimals}f}") if weight else "0"


def panels(ax: Axes, headline: str, *boxes: tuple[float, float, float, float]) -> list[Axes]:
    """Put a sentence above `ax`, and split the space below it."""
    ax.set_axis_off()
    characters = max(30, int(ax.bbox.width / ax.figure.dpi * 14))
    title = textwrap.fill(headline, characters, max_lines=_MOST_HEADLINE_LINES, placeholder=" …")
    ax.set_title(title, loc="left", size=10.5, pad=10, parse_math=False)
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
    visible = max(shape) / 48
    roomy = math.sqrt(math.prod(shape) / (8 * count + 1))
    return max(1, round(min(visible, roomy)))


class MapLayout(NamedTuple):
    """How weights are drawn on an image."""

    shape: tuple[int, int]
    mark_size: int
    pixels: Indices
    """The pixel of each weight. A grey pixel may have several, which the map adds up."""

    @staticmethod
    def of(
        weights: Array, pixels: Indices | None, shape: tuple[int, int] | None
    ) -> "MapLayout | None":
        if shape is None:
            return None
        if pixels is None:
            pixels = np.arange(len(weights))
        return MapLayout(shape, mark_size(shape, len(set(pixels[weights != 0]))), pixels)


def draw_weight_map(ax: Axes, weights: Array, layout: MapLayout) -> None:
    image = np.bincount(layout.pixels, weights, math.prod(layout.shape)).reshape(layout.shape)
    most = np.abs(image).max() or 1
    if layout.mark_size > 1:
        high = maximum_filter(image, layout.mark_size)
        low = minimum_filter(image, layout.mark_size)
        image = np.where(high >= -low, high, low)
    draw_image(ax, image, cmap=_SIGNED, vmin=-most, vmax=most)


def draw_bars(
    ax: Axes,
    names: Sequence[str],
    weights: Array,
    write: Callable[[float], str] = signed,
    spread: Floats | None = None,
) -> None:
    colours = [PALETTE["positive" if weight > 0 else "negative"] for weight in weights]
    places = np.arange(len(names))
    bars = ax.barh(places, weights, height=0.7, color=colours, xerr=spread, ecolor=MUTED)
    ax.bar_label(bars, [write(weight) for weight in weights], padding=3, size=8.5)
    ax.axvline(0, color=MUTED, linewidth=0.6)
    ax.set_yticks(places, map(shorten, names), parse_math=False)
    ends = weights if spread is None else weights + spread
    low = weights.min(initial=0)
    high = ends.max(initial=0)
    room = 0.22 * (high - low or 1)
    left = low - room if low < 0 else 0
    ax.set(xticks=[], xlim=(left, high + room), ylim=(max(1, len(names)) - 0.4, -0.6))
    bare(ax)
