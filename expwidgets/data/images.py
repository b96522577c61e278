"""Grey levels, and the level from which a pixel is on.

An image's white comes from its dtype and from training:

| Training images  | bool | uint8        | Other integers | Floats       |
|------------------|------|--------------|----------------|--------------|
| Floats on 0..1   | 1    | 256          | 1              | 1            |
| Levels above 1.5 | 1    | the training | the training   | the training |

The training white is the power of two that holds the brightest training pixel. Training images of
only 0 and 1 give no grey scale: see `_whites_without_a_scale`.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from .arrays import Array, Codes, Floats, Integers, Mask
from .table import Table

PixelType: TypeAlias = Literal["integer", "float"] | None

# Resampling can leave a float image somewhat above 1.
_UNIT = 1.5


def _pixels(table: Table) -> tuple[Array, Array, Array]:
    """The images as (rows, pixels), and each one's darkest and brightest level."""
    pixels = table.matrix
    if pixels is None:
        columns = [table.column(i).expect("number") for i in range(len(table.schema.names))]
        pixels = np.column_stack(columns)
    darkest = pixels.min(axis=1)
    brightest = pixels.max(axis=1)
    is_valid = (darkest >= 0) & np.isfinite(brightest)
    if not is_valid.all():
        row = int(is_valid.argmin())
        column = int(np.argmin((pixels[row] >= 0) & np.isfinite(pixels[row])))
        raise ValueError(
            f"{table.schema.names[column]} of image {row} is {pixels[row, column]}, but a grey "
            "level is a finite number, 0 or more. Bring the images to 0..1 or 0..255."
        )
    return pixels, darkest, brightest


@dataclass(frozen=True, eq=False)
class Greys:
    """The grey levels of some images. Those of parts add up to those of the whole."""

    brightest: float
    totals: Floats
    """Of the images that are not flat: their count, and their summed darkest and brightest."""
    is_float: bool
    is_binary: bool

    @staticmethod
    def of(table: Table) -> "Greys":
        pixels, darkest, brightest = _pixels(table)
        ends = np.column_stack([np.ones(len(darkest)), darkest, brightest])
        totals = ends[darkest < brightest].sum(axis=0)
        top = float(brightest.max(initial=0))
        # The first image settles it for most grey ones, with no pass over the rest.
        is_binary = top <= 1 and _are_bits(pixels[:1]) and _are_bits(pixels)
        return Greys(top, totals, pixels.dtype.kind == "f", is_binary)

    def __add__(self, other: "Greys") -> "Greys":
        return Greys(
            max(self.brightest, other.brightest),
            self.totals + other.totals,
            self.is_float or other.is_float,
            self.is_binary and other.is_binary,
        )

    @property
    def pixel_type(self) -> PixelType:
        if self.is_binary:
            return None
        return "float" if self.is_float else "integer"

    @property
    def white(self) -> int:
        """The top of the scale: 1, or the power of two that holds the brightest level."""
        return 1 if self.brightest <= _UNIT else 2 ** math.ceil(math.log2(self.brightest))

    @property
    def on_from(self) -> float:
        """The share of white from which a pixel is on: a half, if that parts ink from paper."""
        count, *ends = self.totals
        low, high = np.divide(ends, max(count, 1) * self.white)
        if not count or abs(low + high - 1) < 0.6 * (high - low):
            return 0.5
        # A round share, which a few more or fewer images would not move.
        step = 2.0 ** math.floor(math.log2((high - low) / 8))
        return round((low + high) / 2 / step) * step


def _are_bits(pixels: Array) -> bool:
    return bool((pixels.astype(bool) == pixels).all())


def read_images(table: Table, white: int, pixel_type: PixelType) -> tuple[Array, Integers]:
    """The pixels (rows, pixels) and each image's white (rows, 1), given those of training."""
    pixels, _, brightest = _pixels(table)
    if pixel_type is None:
        return pixels, _whites_without_a_scale(brightest, white)[:, None]
    scale = white
    if pixels.dtype == bool:
        scale = 1
    elif pixels.dtype == np.uint8 and white == 1:
        scale = 256
    unclear = brightest > max(scale, _UNIT)
    if pixels.dtype == np.uint8 and white >= 4096:
        unclear |= brightest > 0
    if pixels.dtype.kind == "f" and white > 1:
        # These may be on 0..1, and would be read as black.
        faint = (brightest > 0) & (brightest <= _UNIT)
        if pixel_type == "integer":
            unclear |= faint
        elif faint.any() and brightest.max() <= _UNIT:
            note = f"the images are read on 0..{white}, as in training, so they are nearly black."
            warnings.warn(note, stacklevel=5)
    _refuse_unclear(unclear, brightest, white)
    return pixels, np.full((len(pixels), 1), scale)


def _whites_without_a_scale(brightest: Array, white: int) -> Integers:
    """For a model that was fitted on 0/1 images, or comes from a version-1 file.

    Such a model takes zeros and ones in any dtype. An image that has higher levels cannot be on
    that scale, so it is on `white`, or else on 0..255.
    """
    is_grey = brightest > _UNIT
    scale = 256 if white == 1 else white
    too_dark = 0
    if white == 1:
        too_dark = 128
    elif white >= 4096:
        too_dark = 256
    _refuse_unclear(is_grey & ((brightest > scale) | (brightest < too_dark)), brightest, white)
    return np.where(is_grey, scale, 1)


def _refuse_unclear(unclear: Mask, brightest: Array, white: int) -> None:
    if unclear.any():
        row = unclear.argmax()
        raise ValueError(
            f"image {row} has grey levels up to {brightest[row]}, but the model was fitted on "
            f"0..{white}, so its scale is unclear. Give it the scale and dtype of training."
        )


def grey_levels(table: Table, white: int, pixel_type: PixelType) -> Floats:
    """Pixels as float64 levels on the training scale, 0..`white`."""
    pixels, whites = read_images(table, white, pixel_type)
    return pixels * (white / whites)


def binarise(table: Table, white: int, on_from: float, pixel_type: PixelType) -> Codes:
    """Pixels as uint8 zeros and ones: on from this share of white up."""
    if table.matrix is not None and table.matrix.dtype == bool:
        return table.matrix.astype(np.uint8)
    pixels, whites = read_images(table, white, pixel_type)
    least = whites * min(on_from, 1)
    if pixels.dtype.kind != "f":
        least = np.ceil(least).clip(max=np.iinfo(pixels.dtype).max)
    return (pixels >= least.astype(pixels.dtype)).view(np.uint8)
