"""Grey levels. Each image is judged on its own, so that no row depends on its batch."""

import math

import numpy as np

from .columns import Array
from .table import Table

# Resampling can leave a float image somewhat above 1.
_UNIT = 1.5


def _pixels(table: Table) -> tuple[Array, Array]:
    """The images as (rows, pixels), and each one's brightest level."""
    pixels = table.matrix
    if pixels is None:
        columns = [table.column(i).expect("number") for i in range(len(table.schema.names))]
        pixels = np.column_stack(columns)
    brightest = pixels.max(axis=1)
    if (broken := ~((pixels.min(axis=1) >= 0) & np.isfinite(brightest))).any():
        row = int(broken.argmax())
        column = int(np.argmin((pixels[row] >= 0) & np.isfinite(pixels[row])))
        raise ValueError(
            f"{table.schema.names[column]} of image {row} is {pixels[row, column]}, but a grey "
            "level is a finite number, 0 or more. Bring the images to 0..1 or 0..255."
        )
    return pixels, brightest


def white_of(table: Table) -> int:
    """The top of the images' scale: 1, or the power of two that holds their brightest level."""
    brightest = _pixels(table)[1].max(initial=0)
    return 1 if brightest <= _UNIT else 2 ** math.ceil(math.log2(brightest))


def read_images(table: Table, white: int) -> tuple[Array, Array]:
    """The pixels (rows, pixels) and each image's white (rows, 1), for a model fitted on `white`.

    An image with no level above 1.5 is on the scale 0..1. Any other is on the fitted scale, or on
    0..255 if that was 0..1.
    """
    pixels, brightest = _pixels(table)
    top, grey = 256 if white == 1 else white, brightest > _UNIT
    too_dark = 128 if white == 1 else 256 if white >= 4096 else 0
    if (unclear := grey & ((brightest > top) | (brightest < too_dark))).any():
        raise ValueError(
            f"image {unclear.argmax()} has grey levels up to {brightest[unclear.argmax()]}, but "
            f"the model was fitted on 0..{white}, so its scale is unclear. Divide it by its white."
        )
    return pixels, np.where(grey, top, 1)[:, None]


def binarise(table: Table, white: int) -> Array:
    """Pixels as uint8 zeros and ones: on from half of white up."""
    if table.matrix is not None and table.matrix.dtype == bool:
        return table.matrix.astype(np.uint8)
    pixels, whites = read_images(table, white)
    half = whites / 2 if pixels.dtype.kind == "f" else (whites + 1) // 2
    return (pixels >= half.astype(pixels.dtype if pixels.dtype != np.int8 else int)).view(np.uint8)
