"""Which features the pixels of images become: on and off, or several grey levels."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from ..data.arrays import Array, Floats
from ..data.domain import Domain
from ..data.features import Binned, Number
from ..data.images import TOP_OF_UNIT_SCALE, PixelType, pixels_of
from ..data.table import Schema, Table
from ..limits import TooLargeError
from .number_choice import ColumnThresholds, given_thresholds
from .thresholds import round_thresholds

MAX_PIXEL_VARIABLES = 1_000_000
_BLOCK_CELLS = 2**18
_PIXELS_SAMPLED = 64
# The histogram has a bin for each value of a float32's upper half. Whatever the images' scale,
# that is 8 significant bits, so the levels 0..256 each have their own.
_BINS = 2**16


@dataclass(frozen=True, eq=False)
class Greys:
    """The grey levels of some images. Those of parts add up to those of the whole."""

    darkest: float
    brightest: float
    has_midtones: bool
    """Whether any pixel lies between the darkest and the brightest."""
    totals: Floats
    """Of the images that are not flat: their count, and their summed darkest and brightest."""
    is_float: bool
    histogram: Floats
    """The weight of the sampled pixels in each bin. It is all zero unless it was asked for."""

    @staticmethod
    def of(table: Table, weights: Floats | None, needs_histogram: bool) -> "Greys":
        pixels, tops = pixels_of(table)
        bottoms = pixels.min(axis=1)
        ends = np.column_stack([np.ones(len(tops)), bottoms, tops])
        totals = ends[bottoms < tops].sum(axis=0)
        histogram: Floats = np.zeros(_BINS)
        if not len(pixels):
            return Greys(math.inf, 0.0, False, totals, False, histogram)
        darkest = bottoms.min()
        brightest = tops.max()
        has_midtones = _has_midtones(pixels, darkest, brightest)
        if needs_histogram:
            sample = _sampled_pixels(pixels, table.schema)
            if has_midtones or weights is not None:
                histogram = _histogram(sample, weights)
            else:
                bright = np.count_nonzero(sample == brightest)
                histogram[_bins_of(brightest)] += bright
                histogram[_bins_of(darkest)] += sample.size - bright
        is_float = pixels.dtype.kind == "f"
        return Greys(float(darkest), float(brightest), has_midtones, totals, is_float, histogram)

    def __add__(self, other: "Greys") -> "Greys":
        parts = [part for part in (self, other) if part.darkest <= part.brightest]
        ends = {level for part in parts for level in (part.darkest, part.brightest)}
        return Greys(
            min(self.darkest, other.darkest),
            max(self.brightest, other.brightest),
            self.has_midtones or other.has_midtones or len(ends) > 2,
            self.totals + other.totals,
            self.is_float or other.is_float,
            self.histogram + other.histogram,
        )

    @property
    def pixel_type(self) -> PixelType:
        if not self.has_midtones and {self.darkest, self.brightest} <= {0, 1}:
            return None
        return "float" if self.is_float else "integer"

    @property
    def white(self) -> int:
        """The top of the scale: 1, or the power of two that holds the brightest level."""
        if self.brightest <= TOP_OF_UNIT_SCALE:
            return 1
        return 2 ** math.ceil(math.log2(self.brightest))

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


def _has_midtones(pixels: Array, darkest: np.generic, brightest: np.generic) -> bool:
    step = max(1, _BLOCK_CELLS // pixels.shape[1])
    for start in range(0, len(pixels), step):
        block = pixels[start : start + step]
        has_black_bytes = darkest == 0 and block.itemsize == 1
        above_darkest = np.count_nonzero(block if has_black_bytes else block != darkest)
        if above_darkest > np.count_nonzero(block == brightest):
            return True
    return False


def _sampled_pixels(pixels: Array, schema: Schema) -> Array:
    """Some pixels of every image, so that the samples of parts make up that of the whole."""
    step = max(1, pixels.shape[1] // _PIXELS_SAMPLED)
    # A step that shared a factor with the width would keep to a few columns.
    while schema.image_shape and math.gcd(step, schema.image_shape[1]) > 1:
        step += 1
    return pixels[:, ::step]


def _bins_of(levels: Array | np.generic) -> Array:
    # The absolute value turns -0.0 into 0.0.
    return np.abs(levels, dtype=np.float32).view(np.uint32) >> 16


def _histogram(pixels: Array, weights: Floats | None) -> Floats:
    are_bytes = pixels.dtype == np.uint8
    counts = np.zeros(256 if are_bytes else _BINS)
    step = max(1, _BLOCK_CELLS // pixels.shape[1])
    for start in range(0, len(pixels), step):
        block = pixels[start : start + step].ravel()
        each = None if weights is None else weights[start : start + step].repeat(pixels.shape[1])
        counts += np.bincount(block if are_bytes else _bins_of(block), each, len(counts))
    if are_bytes:
        return np.bincount(_bins_of(np.arange(256)), counts, _BINS).astype(float)
    return counts


def _chosen_levels(greys: Greys, most: int) -> tuple[float, ...]:
    """Round levels near the quantiles of all pixels, and the level that parts ink from paper.

    Without that one, all the levels of a noisy scan would lie within its paper.
    """
    bins = np.flatnonzero(greys.histogram)
    levels = (bins.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
    cuts = np.array(round_thresholds(levels, greys.histogram[bins], most, is_date=False))
    middle = min(greys.on_from, 1) * greys.white
    if len(cuts):
        cuts = np.delete(cuts, np.abs(cuts - middle).argmin())
    cuts = np.append(cuts[cuts <= greys.white], middle)
    if greys.white > 1 and (not greys.is_float or not (levels % 1).any()):
        cuts = np.ceil(cuts)
    return tuple(np.unique(cuts).tolist())


def _given_levels(greys: Greys, thresholds: ColumnThresholds) -> tuple[float, ...]:
    levels = given_thresholds(Binned("pixels", ()), thresholds)
    if not levels or not all(0 < level <= greys.white for level in levels):
        raise ValueError(
            f"the thresholds of images are grey levels above 0 and up to their white, "
            f"{greys.white}, not {thresholds!r}."
        )
    return levels


def image_domain(
    schema: Schema, greys: Greys, thresholds: ColumnThresholds
) -> tuple[Domain, dict[Hashable, str]]:
    """The domain of images, and its notes. With None for `thresholds`, pixels stay whole."""
    on_and_off = Domain.binary(schema, greys.white, greys.on_from, greys.pixel_type)
    if thresholds is None:
        return _with_whole_pixels(on_and_off), {}
    is_count = isinstance(thresholds, Integral)
    if is_count and thresholds == 0:
        raise ValueError("thresholds=0 would leave images nothing to learn from. Give 1 or more.")
    if not is_count:
        levels = _given_levels(greys, thresholds)
        if greys.pixel_type is not None:
            return _with_levels(on_and_off, levels), {}
    elif thresholds != 1 and greys.has_midtones:
        return _with_levels(on_and_off, _chosen_levels(greys, int(thresholds))), {}  # type: ignore[arg-type]
    if greys.on_from == 0.5:
        return on_and_off, {}
    level = greys.on_from * greys.white
    return on_and_off, {"images": f"a pixel is on from {level:g} up, midway between ink and paper"}


def _with_whole_pixels(domain: Domain) -> Domain:
    high = float(domain.white)
    decimals = None
    if domain.pixel_type == "integer" and domain.white > 1:
        decimals = 0
        if domain.white in (2**8, 2**16):
            high -= 1
    pixels = (Number(name, 0.0, high, is_pixel=True, decimals=decimals) for name in domain.columns)
    return replace(domain, features=tuple(pixels))


def _with_levels(domain: Domain, levels: tuple[float, ...]) -> Domain:
    if len(levels) * len(domain.columns) > MAX_PIXEL_VARIABLES:
        raise TooLargeError(
            f"{len(domain.columns):,} pixels with {len(levels)} thresholds each pass the limit of "
            f"{MAX_PIXEL_VARIABLES:,} variables. Scale the images down, or give fewer thresholds."
        )
    is_whole = domain.pixel_type == "integer"
    features = tuple(Binned(name, levels, is_whole=is_whole) for name in domain.columns)
    return replace(domain, features=features)
