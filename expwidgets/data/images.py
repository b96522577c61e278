"""Reading images on the grey scale of training, and cutting their pixels into levels.

An image's white comes from its dtype and from training:

| Training images         | bool | uint8        | Other integers | Floats            |
|-------------------------|------|--------------|----------------|-------------------|
| Floats on 0..1          | 1    | 256          | 1 or 256       | 1 or 256          |
| Floats with higher ones | 1    | the training | the training   | the training      |
| Integers                | 1    | the training | the training   | 1 or the training |
| Only 0 and 1            | 1    | 1 or 256     | 1 or 256       | 1 or 256          |

The training white is the power of two that holds the brightest training pixel. Where the table
gives two whites, an array with a level above 1 can only have the higher. It is refused if it also
holds an image that would fit the lower.
"""

from typing import Literal, TypeAlias

import numpy as np

from .arrays import Array, Codes, Floats, Integers, Mask
from .binned import float32_form
from .table import Table

PixelType: TypeAlias = Literal["integer", "float"] | None

TOP_OF_UNIT_SCALE = 1.5
"""Resampling can leave an image on 0..1 somewhat above 1."""

# On a scale with a lower white, it is usual for an image to stay within 0..1.
_LEAST_WIDE_WHITE = 16
_BLOCK_CELLS = 2**18


def pixels_of(table: Table) -> tuple[Array, Array]:
    """The images as (rows, pixels), and each one's brightest level."""
    pixels = table.matrix
    if pixels is None:
        columns = [table.column(i).expect("number") for i in range(len(table.schema.names))]
        pixels = np.column_stack(columns)
    brightest = pixels.max(axis=1)
    if pixels.dtype.kind in "bu" or (pixels.min(initial=0) >= 0 and np.isfinite(brightest).all()):
        return pixels, brightest
    row, column = np.argwhere(~(np.isfinite(pixels) & (pixels >= 0)))[0]
    raise ValueError(
        f"{table.schema.names[column]} of image {row} is {pixels[row, column]}, but a grey "
        "level is a finite number, 0 or more. Bring the images to 0..1 or 0..255."
    )


def read_images(table: Table, white: int, pixel_type: PixelType) -> tuple[Array, Integers]:
    """The pixels (rows, pixels) and each image's white (rows, 1), given those of training."""
    matrix = table.matrix
    if matrix is not None and matrix.dtype == np.uint8 and pixel_type and white in (1, 256):
        # Every byte is a level of this scale, so there is nothing to check.
        return matrix, np.full((len(matrix), 1), 256)
    pixels, brightest = pixels_of(table)
    if pixels.dtype == bool:
        whites: Integers | int = 1
    elif pixel_type is None or white == 1:
        whites = _whites_that_fit(brightest, white)
    elif pixels.dtype.kind == "f" and white > 1:
        whites = _white_of_floats(pixels, brightest, white, pixel_type)
    else:
        whites = white
        if pixels.dtype == np.uint8 and white >= 4096:
            _refuse_unclear(brightest > 0, brightest, white)
    _refuse_unclear(brightest > np.maximum(whites, TOP_OF_UNIT_SCALE), brightest, white)
    return pixels, np.broadcast_to(whites, len(pixels))[:, None]


def _fits_unit_scale(brightest: Array) -> Mask:
    """The images that would be misread on the wrong one of 0..1 and a wider scale."""
    return (brightest > 0) & (brightest <= TOP_OF_UNIT_SCALE)


def _white_of_floats(pixels: Array, brightest: Array, white: int, pixel_type: PixelType) -> int:
    """For a model that was fitted on levels above 1."""
    is_faint = _fits_unit_scale(brightest)
    if not is_faint.any():
        return white
    all_are_faint = brightest.max() <= TOP_OF_UNIT_SCALE
    if pixel_type == "float":
        if all_are_faint and white >= _LEAST_WIDE_WHITE:
            _refuse_unclear(is_faint, brightest, white)
        return white
    if white < _LEAST_WIDE_WHITE and not (pixels[is_faint] % 1).any():
        return white
    if not all_are_faint:
        _refuse_unclear(is_faint, brightest, white)
    return 1


def _whites_that_fit(brightest: Array, white: int) -> Integers:
    """For a model that was fitted on 0..1, or comes from a version-1 file."""
    is_grey = brightest > TOP_OF_UNIT_SCALE
    if white == 1:
        if is_grey.any():
            # An image that never reaches 128 may as well be on 0..1 or 0..16.
            _refuse_unclear((brightest > 0) & (brightest < 128), brightest, white)
        return np.where(is_grey, 256, 1)
    if white >= 4096:
        _refuse_unclear(is_grey & (brightest < 256), brightest, white)
    return np.where(is_grey, white, 1)


def _refuse_unclear(unclear: Mask, brightest: Array, white: int) -> None:
    if unclear.any():
        row = unclear.argmax()
        raise ValueError(
            f"image {row} has grey levels up to {brightest[row]}, but the model was fitted on "
            f"0..{white}, so its scale is unclear. Give all images the scale and dtype of training."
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


def levels_reached(table: Table, white: int, pixel_type: PixelType, thresholds: Floats) -> Codes:
    """How many of its thresholds each pixel reaches, as `Binned` counts them.

    `thresholds` is (most thresholds, pixels) on the training scale, and is padded with infinity.
    """
    pixels, whites = read_images(table, white, pixel_type)
    reached = np.zeros(pixels.shape, np.min_scalar_type(len(thresholds)))
    if not len(pixels):
        return reached
    if (whites == whites[0]).all():
        # White is a power of two, so a change of scale rounds nothing.
        thresholds = thresholds * (whites[0, 0] / white)
    else:
        pixels = pixels * (white / whites)
    if pixels.dtype == bool:
        pixels = pixels.view(np.uint8)
    if (thresholds == thresholds[:, :1]).all():
        thresholds = thresholds[:, :1]
    forms = _float32_forms(thresholds) if pixels.dtype.kind == "f" else []
    highest_below = _highest_below(thresholds, pixels.dtype)
    step = max(1, _BLOCK_CELLS // pixels.shape[1])
    for start in range(0, len(pixels), step):
        block = pixels[start : start + step]
        counts = reached[start : start + step]
        for level in highest_below:
            counts += (block > level).view(np.uint8)
        for form in forms:
            counts += (block == form).view(np.uint8)
    return reached


def _highest_below(thresholds: Floats, dtype: np.dtype) -> Array:
    """The highest number of this dtype under each threshold. It spares converting the pixels."""
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            nearest = thresholds.astype(dtype)
        return np.where(nearest < thresholds, nearest, np.nextafter(nearest, dtype.type(-np.inf)))
    below = np.ceil(thresholds) - 1
    fits = below.min(initial=0) >= 0 and below.max(initial=0) < np.iinfo(dtype).max
    return below.astype(dtype) if fits else below


def _float32_forms(thresholds: Floats) -> list[Floats]:
    """The rows of thresholds that have a `float32_form`, as those forms and NaN."""
    distinct, positions = np.unique(thresholds, return_inverse=True)
    forms = np.array([float32_form(threshold) for threshold in distinct.tolist()], float)
    return [row for row in forms[positions].reshape(thresholds.shape) if not np.isnan(row).all()]


def example_levels(thresholds: Floats, white: int, pixel_type: PixelType) -> Array:
    """A grey level for each value of each pixel: (most values, pixels), in the training dtype.

    The lowest range is black, the highest is white, and the others have their middle level.
    """
    is_whole = pixel_type == "integer"
    brightest = white - 1 if white in (2**8, 2**16) else white
    starts = np.vstack([np.zeros(thresholds.shape[1]), thresholds])
    ends = np.vstack([thresholds, np.full(thresholds.shape[1], np.inf)])
    levels = np.where(np.isinf(ends), np.maximum(starts, brightest), (starts + ends) / 2)
    levels[np.isinf(starts)] = 0
    levels[0] = 0
    whole = np.floor(levels)
    if is_whole and ((whole >= starts) | np.isinf(starts)).all():
        return whole.astype(np.min_scalar_type(int(whole.max(initial=brightest))))
    return levels
