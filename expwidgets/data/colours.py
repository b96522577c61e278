"""Colour images as grey ones."""

import numpy as np

from .arrays import Array, RowLike


def has_channels(shape: tuple[int, ...]) -> bool:
    """Whether an image of this shape has 1, 3 or 4 channels, last or first."""
    return len(shape) == 3 and shape[-1 if shape[-1] <= 4 else 0] in (1, 3, 4)


def grey(images: Array) -> Array:
    """Images with their channels last, or else first, as (rows, height, width)."""
    if images.shape[-1] > 4:
        images = np.moveaxis(images, 1, -1)
    if images.shape[-1] == 4 and (images[..., 3] != images[:, :1, :1, 3]).any():
        raise ValueError("the images are partly transparent. Put them on a background first.")
    if images.shape[-1] == 1 or (images[..., 1:3] == images[..., :1]).all():
        return images[..., 0]
    # The eye's weights would all but lose blue on black, and yellow on white.
    mean = np.einsum("...c,c", images[..., :3], np.ones(3, np.float32))
    mean /= 3
    return mean if images.dtype.kind == "f" else mean.round().astype(images.dtype)


def with_one_dtype(images: list[Array]) -> list[Array]:
    """Stacking would change some images' dtype, and with it their scale."""
    kinds = {image.dtype.kind if image.dtype.kind in "fi" else image.dtype.name for image in images}
    if kinds == {"bool", "uint8"}:
        return [image * np.uint8(255) if image.dtype == bool else image for image in images]
    if len(kinds) > 1:
        dtypes = sorted({image.dtype.name for image in images})
        raise ValueError(
            f"the images differ in dtype ({', '.join(dtypes)}), so their scales may differ too. "
            "Convert them to one dtype and scale."
        )
    return images


def is_pillow(image: RowLike) -> bool:
    return hasattr(image, "getbands")


def one_grey(image: RowLike) -> Array:
    """An array, or a Pillow image in any mode, as (height, width)."""
    if is_pillow(image) and (len(image.getbands()) > 1 or image.mode == "P"):
        image = image.convert("RGBA")
    cells = np.asarray(image)
    return grey(cells[None])[0] if has_channels(cells.shape) else cells
