"""Colour images as grey ones."""

from typing import Any

import numpy as np

from .arrays import Array


def has_channels(shape: tuple[int, ...]) -> bool:
    """Whether an image of this shape has 1, 3 or 4 channels, last or first."""
    return len(shape) == 3 and shape[-1 if shape[-1] <= 4 else 0] in (1, 3, 4)


def grey(images: Array) -> Array:
    """Images with their channels last, or else first, as (rows, height, width)."""
    if images.shape[-1] > 4:
        images = np.moveaxis(images, 1, -1)
    if images.shape[-1] == 4 and (images[..., 3] != images[..., 3].max(initial=0)).any():
        raise ValueError("the images are partly transparent. Put them on a background first.")
    if images.shape[-1] == 1 or (images[..., 1:3] == images[..., :1]).all():
        return images[..., 0]
    # The eye's weights would all but lose blue on black, and yellow on white.
    mean = np.einsum("...c,c", images[..., :3], np.full(3, 1 / 3, np.float32))
    return mean if images.dtype.kind == "f" else mean.round().astype(images.dtype)


def is_pillow(image: Any) -> bool:
    return hasattr(image, "getbands")


def one_grey(image: Any) -> Array:
    """An array, or a Pillow image in any mode, as (height, width)."""
    if is_pillow(image) and (len(image.getbands()) > 1 or image.mode == "P"):
        image = image.convert("RGBA")
    cells = np.asarray(image)
    return grey(cells[None])[0] if has_channels(cells.shape) else cells
