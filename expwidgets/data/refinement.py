"""Two domains side by side: the inputs that both accept, told apart as finely as either does."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .arrays import Codes, Indices, Label
from .categorical import digest
from .cells import match_key
from .domain import Domain, example_cells
from .dtypes import read_stored
from .exact_features import ExactBinned, ExactCategorical, FlooredNumber
from .features import Binary, Binned, Categorical, Feature, Group, Ignored, Number
from .wording import listing

_Ordered = TypeVar("_Ordered", Binned, Number)


def refine_feature(a: Feature, b: Feature) -> Feature:
    """The feature whose every value lies within one value of `a` and one of `b`."""
    refined = a if a == b else _refined(a, b)
    if refined is None:
        raise ValueError(
            f"feature {a.name!r} takes {_takes(a)} in one model and {_takes(b)} in the other. Fit "
            "both so that they read it as the same kind of feature."
        )
    return refined


def _takes(feature: Feature) -> str:
    if isinstance(feature, Number):
        return "dates" if feature.is_date else "numbers"
    return listing(feature.labels)


def _refined(a: Feature, b: Feature) -> Feature | None:
    match a, b:
        case Group(), Group():
            shared = tuple(pattern for pattern in a.patterns if pattern in b.patterns)
            return replace(a, patterns=shared) if shared and a.columns == b.columns else None
        case (Group(), _) | (_, Group()):
            return None
        case (_, Ignored()) | (Binary(), Binary() | Binned(is_date=False) | Number(is_date=False)):
            return a
        case (Ignored(), _) | (Binned(is_date=False) | Number(is_date=False), Binary()):
            return replace(b, name=a.name)
        case Categorical(), Categorical():
            return _refined_categories(a, b)
        case (Binned(special=(_, *_)), Number() | ExactBinned()) | (
            Number() | ExactBinned(),
            Binned(special=(_, *_)),
        ):
            # Neither of those kinds can keep a special code apart from the numbers around it.
            return None
        case Binned(), Binned():
            return _accepted_by_both(_refined_ranges(a, b), b)
        case Number(), Number():
            low = _outer_end(a.low, b.low, -math.inf)
            return _accepted_by_both(replace(a, low=low, high=_outer_end(a.high, b.high)), b)
        case Number(), Binned():
            return _accepted_by_both(a, b)
        case Binned(), Number():
            return _accepted_by_both(replace(b, name=a.name), a)
    return None


def floor_of(feature: Feature) -> float:
    """The lowest number that a feature accepts."""
    return feature.floor if isinstance(feature, ExactBinned | FlooredNumber) else -math.inf


def _refined_ranges(a: Binned, b: Binned) -> Binned:
    floor = max(floor_of(a), floor_of(b))
    cuts = sorted(cut for cut in {*a.thresholds, *b.thresholds} if cut > floor)
    return replace(
        max(a, b, key=lambda side: (floor_of(side), isinstance(side, ExactBinned))),
        name=a.name,
        thresholds=tuple(cuts),
        missing=a.missing,
        is_date=a.is_date,
        time_zone=a.time_zone,
        is_naive=a.is_naive,
        is_single=a.is_single and b.is_single,
        follows_dtype=a.follows_dtype and b.follows_dtype,
        special=tuple(sorted({*a.special, *b.special})),
    )


def _outer_end(one: float, other: float, outwards: float = math.inf) -> float:
    """The end of two ranges together. A model with no range takes the other's."""
    ends = [end for end in (one, other) if math.isfinite(end)]
    return (max if outwards > 0 else min)(ends, default=outwards)


def _accepted_by_both(feature: _Ordered, other: Binned | Number) -> _Ordered | None:
    if feature.is_date != other.is_date:
        return None
    if isinstance(feature, Number):
        floor = max(floor_of(feature), floor_of(other))
        feature = replace(feature, low=max(feature.low, floor), high=max(feature.high, floor))
    time_zone = feature.time_zone or other.time_zone
    is_naive = feature.is_naive or other.is_naive
    return replace(
        feature,
        missing=feature.missing and other.missing,
        # A column with no zone takes dates in UTC too.
        time_zone="UTC" if is_naive and time_zone else time_zone,
        is_naive=is_naive,
    )


def named_labels(a: Categorical, b: Categorical) -> tuple[str, ...]:
    """The labels that either feature holds as text."""
    return tuple(dict.fromkeys(a.categories + b.categories + a.lookalikes + b.lookalikes))


def unnamed_digests(feature: Categorical, labels: tuple[str, ...]) -> tuple[str, ...]:
    """The digests of the pooled labels that are not among these."""
    named = {digest(feature.salt, match_key(label)) for label in labels}
    return tuple(pooled for pooled in feature.pooled if pooled not in named)


def named_cells(a: Categorical, b: Categorical) -> list[Label]:
    """A cell for each of those labels. Where it must match exactly, it is that very cell."""
    exact = [side for side in (a, b) if isinstance(side, ExactCategorical)]
    cells = list(dict.fromkeys(cell for side in exact for cell in side.cells))
    shown = {label for side in exact for label in side.categories}
    return cells + [label for label in named_labels(a, b) if label not in shown]


def _refined_exact_categories(a: Categorical, b: Categorical) -> Categorical | None:
    cells = np.array(named_cells(a, b), object)
    is_shared = (a.encode([read_stored(cells)]) >= 0) & (b.encode([read_stored(cells)]) >= 0)
    has_pool = a.other and b.other
    if not is_shared.any() and not has_pool:
        return None
    none_is_gap = all(side.none_is_gap for side in (a, b) if isinstance(side, ExactCategorical))
    has_gap = a.missing and b.missing
    return ExactCategorical.of(a.name, cells[is_shared].tolist(), has_pool, has_gap, none_is_gap)


def _refined_categories(a: Categorical, b: Categorical) -> Categorical | None:
    if isinstance(a, ExactCategorical) or isinstance(b, ExactCategorical):
        return _refined_exact_categories(a, b)
    labels = named_labels(a, b)
    shared = tuple(label for label in labels if min(a.value_of(label), b.value_of(label)) >= 0)
    has_pool = a.other and b.other
    if not shared and not has_pool:
        return None
    stricter = b if a.is_open and not b.is_open else a
    return replace(
        stricter,
        name=a.name,
        categories=shared,
        other=has_pool,
        missing=a.missing and b.missing,
        lookalikes=(),
        is_literal=a.is_literal and b.is_literal,
        pooled=unnamed_digests(stricter, labels) if has_pool else (),
    )


def value_map(fine: Feature, coarse: Feature) -> Codes:
    """For each value of a finite feature, its code in a feature that it refines."""
    codes = coarse.encode([read_stored(cells) for cells in example_cells(fine).T])
    if isinstance(fine, Categorical) and isinstance(coarse, Categorical) and fine.other:
        # The pool stands for the labels that both pool, and a closed one has no example to give.
        codes[len(fine.categories)] = len(coarse.categories) if coarse.other else -1
    return codes


def coarsen(domain: Domain, feature: int, coarse: Domain) -> Codes:
    """For each value of a feature here, its value in a domain that this one refines."""
    fine = domain.features[feature]
    if fine == coarse.features[feature]:
        return np.arange(domain.sizes[feature])
    return value_map(fine, coarse.features[feature])


def translate(domain: Domain, codes: Codes, coarse: Domain) -> Codes:
    """The codes that these rows of a finite domain have in a domain that it refines."""
    if coarse is domain or coarse.features == domain.features:
        return codes
    columns = [coarsen(domain, f, coarse)[values] for f, values in enumerate(codes.T)]
    return np.column_stack(columns).astype(coarse.code_dtype)


def beside(domain: Domain, other: Domain) -> tuple[Domain, Domain]:
    """Two domains of named columns, each with the features that only the other has, in one order.

    Two domains of images get every pixel as grey levels, if either has any. Codes stay the same.
    Any other two come back as they are.
    """
    if domain.image_shape and other.image_shape and not (domain.is_binary and other.is_binary):
        return _as_levels(domain), _as_levels(other)
    are_named = all(side.by_name and not side.image_shape for side in (domain, other))
    if not are_named or domain.columns == other.columns:
        return domain, other
    firsts = {feature.columns: feature for feature in domain.features}
    seconds = {feature.columns: feature for feature in other.features}
    keys = list(firsts | seconds)
    columns = tuple(dict.fromkeys(domain.columns + other.columns))
    if sum(map(len, keys)) > len(columns):
        return domain, other
    first = tuple(firsts.get(key) or seconds[key] for key in keys)
    second = tuple(seconds.get(key) or firsts[key] for key in keys)
    return Domain(first, columns=columns), Domain(second, columns=columns)


def _as_levels(images: Domain) -> Domain:
    """The domain with each on-or-off pixel as a grey level that has one threshold."""
    level = images.on_from * images.white
    pixels = [Binned(f.name, (level,)) if isinstance(f, Binary) else f for f in images.features]
    return replace(images, features=tuple(pixels))


def places_in(wide: Domain, domain: Domain) -> Indices:
    """Where each feature of a domain stands in the wider one that `beside` made of it."""
    if wide is domain:
        return np.arange(len(domain.features))
    places = {feature.columns: place for place, feature in enumerate(wide.features)}
    return np.array([places[feature.columns] for feature in domain.features])


def _check_columns(domain: Domain, other: Domain) -> None:
    shapes = {domain.image_shape, other.image_shape} - {None}
    if domain.sources != other.sources and len(domain.columns) == len(other.columns):
        groups = [f.name for f in domain.features + other.features if len(f.columns) > 1]
        raise ValueError(f"the models group their columns differently ({listing(groups)}).")
    if domain.sources != other.sources or len(shapes) > 1:
        raise ValueError(
            f"one model takes inputs of shape {domain.image_shape or (len(domain.columns),)} and "
            f"the other {other.image_shape or (len(other.columns),)}. Fit both on the same "
            "columns."
        )
    if domain.by_name and other.by_name and domain.columns != other.columns:
        apart = [a for a, b in zip(domain.columns, other.columns, strict=True) if a != b]
        raise ValueError(
            f"the models' columns differ at {listing(apart)}. Fit both on the same columns, "
            "in the same order."
        )


def _with_grey_scale(domain: Domain, other: Domain) -> Domain:
    """Of two domains, the one whose grey scale serves both."""
    images = [side for side in (domain, other) if side.image_shape]
    if len(images) < 2:
        return images[0] if images else domain
    whites = {domain.white, other.white}
    if domain.is_binary and other.is_binary:
        # A pixel that is on from half of white is the same pixel on 0..1 and on 0..255.
        is_one_scale = domain.on_from == other.on_from and len(whites - {1}) <= 1
    else:
        bits = [[isinstance(pixel, Binary) for pixel in side.features] for side in images]
        bits_match = bits[0] == bits[1] and (domain.on_from == other.on_from or not any(bits[0]))
        is_one_scale = len(whites) == 1 and bits_match
    if not is_one_scale:
        raise ValueError("the models were fitted on images with different grey scales.")
    return max(images, key=lambda side: (side.white, side.pixel_type is not None))


def check_comparable(domain: Domain, other: Domain) -> None:
    """Refuse two domains whose columns or grey scales do not match."""
    _check_columns(domain, other)
    _with_grey_scale(domain, other)


def refine(domain: Domain, other: Domain) -> Domain:
    """The common refinement: the inputs that both accept, told apart as finely as either."""
    if domain == other:
        return domain
    _check_columns(domain, other)
    greys = _with_grey_scale(domain, other)
    # The side that knows more about its columns lends its names.
    lead, rest = sorted((domain, other), key=lambda side: (not side.by_name, not side.image_shape))
    features = tuple(map(refine_feature, lead.features, rest.features))
    finer = replace(
        lead,
        features=features,
        fallback=None,
        white=greys.white,
        on_from=greys.on_from,
        pixel_type=greys.pixel_type,
    )
    return replace(finer, fallback=_shared_fallback(finer, [lead, rest]))


def split_into(domain: Domain, features: tuple[Feature, ...]) -> Domain:
    """This domain with finer features. Its fallback carries over."""
    finer = replace(domain, features=features, fallback=None)
    return replace(finer, fallback=_shared_fallback(finer, [domain]))


def _shared_fallback(finer: Domain, domains: list[Domain]) -> tuple[int, ...] | None:
    """Values that stand for the fallback of each domain that has one, if there are such."""
    fallbacks = [(side, side.fallback) for side in domains if side.fallback is not None]
    if not fallbacks or finer.has_numbers:
        return None
    shared = []
    for f in range(len(finer.features)):
        fits = np.all([coarsen(finer, f, side) == values[f] for side, values in fallbacks], axis=0)
        if not fits.any():
            return None
        shared.append(int(fits.argmax()))
    return tuple(shared)


def stretched_to(domain: Domain, rows: Codes) -> Domain:
    """The domain, with each number's range stretched to hold these encoded rows."""
    features = list(domain.features)
    for place, feature in enumerate(features):
        if isinstance(feature, Number):
            low = np.fmin.reduce(rows[:, place], initial=feature.low)
            high = np.fmax.reduce(rows[:, place], initial=feature.high)
            features[place] = replace(feature, low=float(low), high=float(high))
    return replace(domain, features=tuple(features))
