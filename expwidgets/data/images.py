"""Grey levels. Each image is judged on its own, so that no row depends on its batch."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .table import Table

# Resampling can leave a float image somewhat above 1.
_UNIT = 1.5


def _pixels(table: Table) -> tuple[Array, Array, Array]:
    """The images as (rows, pixels), and each one's darkest and brightest level."""
    pixels = table.matrix
    if pixels is None:
        columns = [table.column(i).expect("number") for i in range(len(table.schema.names))]
        pixels = np.column_stack(columns)
    darkest, brightest = pixels.min(axis=1), pixels.max(axis=1)
    if (broken := ~((darkest >= 0) & np.isfinite(brightest))).any():
        row = int(broken.argmax())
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
    totals: Array
    """For the images on 0..1 and for the others, if not flat: how many there are, and the sums of
    their darkest and of their brightest levels."""

    @staticmethod
    def of(table: Table) -> "Greys":
        _, darkest, brightest = _pixels(table)
        ends = np.column_stack([np.ones(len(darkest)), darkest, brightest])[darkest < brightest]
        totals = [ends[(ends[:, 2] > _UNIT) == grey].sum(axis=0) for grey in (False, True)]
        return Greys(float(brightest.max(initial=0)), np.array(totals))

    def __add__(self, other: "Greys") -> "Greys":
        return Greys(max(self.brightest, other.brightest), self.totals + other.totals)

    @property
    def white(self) -> int:
        """The top of the scale: 1, or the power of two that holds the brightest level."""
        return 1 if self.brightest <= _UNIT else 2 ** math.ceil(math.log2(self.brightest))

    @property
    def on_from(self) -> float:
        """The share of white from which a pixel is on: a half, if that parts ink from paper."""
        count, *ends = self.totals[int(self.white > 1)]
        low, high = np.divide(ends, max(count, 1) * self.white)
        if not count or abs(low + high - 1) < 0.6 * (high - low):
            return 0.5
        # A round share, which a few more or fewer images would not move.
        step = 2.0 ** math.floor(math.log2((high - low) / 8))
        return round((low + high) / 2 / step) * step


def read_images(table: Table, white: int) -> tuple[Array, Array]:
    """The pixels (rows, pixels) and each image's white (rows, 1), for a model fitted on `white`.

    An image with no level above 1.5 is on the scale 0..1. Any other is on the fitted scale, or on
    0..255 if that was 0..1.
    """
    pixels, _, brightest = _pixels(table)
    top, grey = 256 if white == 1 else white, brightest > _UNIT
    too_dark = 128 if white == 1 else 256 if white >= 4096 else 0
    if (unclear := grey & ((brightest > top) | (brightest < too_dark))).any():
        raise ValueError(
            f"image {unclear.argmax()} has grey levels up to {brightest[unclear.argmax()]}, but "
            f"the model was fitted on 0..{white}, so its scale is unclear. Divide it by its white."
        )
    return pixels, np.where(grey, top, 1)[:, None]


def binarise(table: Table, white: int, on_from: float) -> Array:
    """Pixels as uint8 zeros and ones: on from this share of white up."""
    if table.matrix is not None and table.matrix.dtype == bool:
        return table.matrix.astype(np.uint8)
    pixels, whites = read_images(table, white)
    least = whites * min(on_from, 1)
    if pixels.dtype.kind != "f":
        least = np.ceil(least).clip(max=np.iinfo(pixels.dtype).max)
    return (pixels >= least.astype(pixels.dtype)).view(np.uint8)
