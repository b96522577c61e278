"""How the features of an ExpDNN's domain feed the network."""

import numpy as np

from ...data.arrays import Indices
from ...data.domain import Domain
from ...encoding.encoder import Encoder
from ...logic.networks.feeds import Feed, Feeds
from .scaling import Scaling


def _input_features(domain: Domain) -> Indices:
    """The feature of each input. A number's first input is the number itself."""
    return np.sort(np.append(domain.owners, np.flatnonzero(domain.is_number)))


def feeds_of(encoder: Encoder, scaling: Scaling, used: Indices) -> Feeds:
    """Feeds that give, bit for bit, the `used` columns of the encoder's scaled variables."""
    domain = encoder.domain_
    input_features = _input_features(domain)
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
