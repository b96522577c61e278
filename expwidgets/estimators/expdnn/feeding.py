"""The domain that an ExpDNN's proofs range over, and how its features feed the network."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from ...data.domain import Domain
from ...data.features import Binned, Number
from ...encoding.encoder import Encoder
from ...encoding.ranges import Range, range_of
from ...logic.networks.feeds import Feed, Feeds
from .scaling import Scaling

Ranges = Mapping[int, tuple[float, float, int | None]]
"""By feature, the lowest and the highest number that proofs cover, and the column's decimals."""

_UNKNOWN_RANGE = Range(-math.inf, math.inf, None)


def _numbers(encoder: Encoder) -> dict[int, Binned]:
    """The features that reach the network as numbers."""
    features = encoder.domain_.features
    whole = ((position, features[position]) for position in encoder._whole)
    return {position: feature for position, feature in whole if isinstance(feature, Binned)}


def _input_features(encoder: Encoder) -> Indices:
    """The feature of each input. A number's first input is the number itself."""
    return np.sort(np.append(encoder.domain_.owners, np.fromiter(_numbers(encoder), np.intp)))


def training_ranges(encoder: Encoder, rows: Floats | Mask) -> Ranges:
    """The ranges of the numbers in a table's encoded rows. Pixels have their scale's."""
    if encoder.domain_.image_shape:
        return {}
    input_features = _input_features(encoder)
    ranges = {}
    for position, feature in _numbers(encoder).items():
        first = input_features.searchsorted(position)
        numbers = rows[:, first].astype(np.float64)
        if feature.missing:
            numbers = np.where(rows[:, first + 1], np.nan, numbers)
        low, high, decimals = range_of(numbers, feature.is_date)
        ranges[position] = low, high, decimals
    return ranges


def _grey_range(domain: Domain) -> Range:
    if domain.pixel_type != "integer" or domain.white == 1:
        return Range(0.0, float(domain.white), None)
    is_full_dtype = domain.white in (2**8, 2**16)
    return Range(0.0, float(domain.white - is_full_dtype), 0)


def proof_domain(encoder: Encoder, ranges: Ranges) -> Domain:
    """The encoder's domain, with a Number for each column that stays whole."""
    domain = encoder.domain_
    numbers = _numbers(encoder)
    if not numbers:
        return domain
    is_pixel = domain.image_shape is not None
    default = _grey_range(domain) if is_pixel else _UNKNOWN_RANGE
    features = list(domain.features)
    for position, binned in numbers.items():
        low, high, decimals = ranges.get(position, default)
        features[position] = Number(
            binned.name,
            low,
            high,
            binned.missing,
            binned.is_date,
            is_pixel,
            decimals,
            binned.time_zone,
            binned.is_naive,
        )
    domain = replace(domain, features=tuple(features))
    if domain.fallback is None:
        return domain
    # A Number's code is the number itself, so it falls back on the one that fills its gaps.
    codes = dict(enumerate(domain.fallback)) | {
        number: encoder._whole[number] for number in numbers
    }
    return replace(domain, fallback=tuple(codes.values()))  # type: ignore[arg-type]


def feeds_of(encoder: Encoder, domain: Domain, scaling: Scaling, used: Indices) -> Feeds:
    """Feeds that give, bit for bit, the `used` columns of the encoder's scaled variables."""
    input_features = _input_features(encoder)
    # White is a power of two, so moving it into the scaling rounds nothing.
    white = domain.white if domain.image_shape and domain.has_numbers else 1
    feeds = []
    for position in used.tolist():
        feature = int(input_features[position])
        is_number = bool(domain.is_number[feature])
        variable = position - int(input_features.searchsorted(feature)) - is_number
        center = scaling.center[position]
        spread = scaling.spread[position]
        low, high = scaling.fences[:, position]
        if variable < 0:
            cells = np.full(2, encoder._whole[feature])
        else:
            cells = domain.features[feature].truth[:, variable]
        table = (np.clip(cells, low, high) - center) / spread
        fences = low * white, high * white
        feeds.append(Feed(feature, table, variable < 0, center * white, spread * white, fences))
    return Feeds.of(domain, feeds)
