"""Two domains side by side: the inputs that both accept, told apart as finely as either does."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from .arrays import Array
from .columns import column_of_array
from .domain import Domain, example_cells
from .features import Binary, Binned, Categorical, Feature, Group, Ignored
from .wording import listing


def refine_feature(a: Feature, b: Feature) -> Feature:
    """The feature whose every value lies within one value of `a` and one of `b`."""
    match a, b:
        case (Binary(), Binary() | Binned(is_date=False)) | (_, Ignored()) if len(a.columns) == 1:
            return a
        case (Binned(is_date=False), Binary()) | (Ignored(), _) if not isinstance(b, Group):
            return replace(b, name=a.name)
        case Binned(), Binned() if a.is_date == b.is_date:
            cuts = tuple(sorted({*a.thresholds, *b.thresholds}))
            single = a.is_single and b.is_single
            return Binned(a.name, cuts, a.missing and b.missing, a.is_date, single)
        case Categorical(), Categorical():
            known = dict.fromkeys(a.categories + b.categories + a.lookalikes + b.lookalikes)
            shared = tuple(k for k in known if a.value_of(k) >= 0 and b.value_of(k) >= 0)
            if shared:
                return Categorical(a.name, shared, a.other and b.other, a.missing and b.missing)
        case Group(), Group() if a.columns == b.columns and set(a.patterns) & set(b.patterns):
            return replace(a, patterns=tuple(p for p in a.patterns if p in b.patterns))
    raise ValueError(
        f"feature {a.name!r} takes {listing(a.labels)} in one model and {listing(b.labels)} in "
        "the other. Fit both so that they read it as the same kind of feature."
    )


def translate(domain: Domain, codes: Array, coarse: Domain) -> Array:
    """The codes that these rows have in a domain that this one refines."""
    if coarse is domain or coarse.features == domain.features:
        return codes
    columns = [coarsen(domain, f, coarse)[own] for f, own in enumerate(codes.T)]
    return np.column_stack(columns).astype(coarse.code_dtype)


def refused_by(domain: Domain, other: Domain) -> dict[Hashable, list[str]]:
    """By feature, the values here that a comparable domain has no place for."""
    refused = {}
    for i, (own, theirs) in enumerate(zip(domain.features, other.features, strict=True)):
        if own == theirs or isinstance(theirs, Ignored):
            continue
        if isinstance(own, Ignored) or (isinstance(theirs, Binary) and not isinstance(own, Binary)):
            refused[own.name] = [f"anything but {listing(theirs.labels)}"] * (
                not isinstance(theirs, Binned)
            )
        else:
            refused[own.name] = [
                own.labels[v] for v in np.flatnonzero(coarsen(domain, i, other) < 0)
            ]
    return {name: labels for name, labels in refused.items() if labels}


def beside(domain: Domain, other: Domain) -> tuple[Domain, Domain]:
    """Two domains of named columns, each with the features that only the other has, in one
    order. Any others come back as they are."""
    named = all(own.by_name and not own.image_shape for own in (domain, other))
    sides = [{f.columns: f for f in own.features} for own in (domain, other)]
    keys, columns = (
        list(sides[0] | sides[1]),
        tuple(dict.fromkeys(domain.columns + other.columns)),
    )
    if not named or domain.columns == other.columns or sum(map(len, keys)) > len(columns):
        return domain, other
    first, second = (
        Domain(tuple((theirs | own)[key] for key in keys), columns=columns)
        for own, theirs in (sides, sides[::-1])
    )
    return first, second


def refine(domain: Domain, other: Domain) -> Domain:
    """The common refinement: the inputs that both accept, told apart as finely as either."""
    if domain == other:
        return domain
    shapes = {domain.image_shape, other.image_shape} - {None}
    if domain.sources != other.sources and len(domain.columns) == len(other.columns):
        groups = [f.name for own in (domain, other) for f in own.features if len(f.columns) > 1]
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
    levels = {own.on_from for own in (domain, other) if (own.white, own.on_from) != (1, 0.5)}
    if len({domain.white, other.white} - {1}) > 1 or len(levels) > 1:
        raise ValueError("the models were fitted on images with different grey scales.")
    # The side that knows more about its columns lends its names.
    lead, rest = sorted((domain, other), key=lambda d: (not d.by_name, not d.image_shape))
    features = tuple(map(refine_feature, lead.features, rest.features))
    white, on_from = max(domain.white, other.white), min(levels, default=0.5)
    return replace(split_into(lead, features), white=white, on_from=on_from)


def split_into(domain: Domain, features: tuple[Feature, ...]) -> Domain:
    """This domain with finer features. Fallback values carry over where they still exist."""
    finer = replace(domain, features=features, fallback=None)
    if domain.fallback is None:
        return finer
    matches = (coarsen(finer, f, domain) == value for f, value in enumerate(domain.fallback))
    return replace(finer, fallback=tuple(int(own.argmax()) for own in matches))


def coarsen(domain: Domain, feature: int, coarse: Domain) -> Array:
    """For each value of a feature here, its value in a domain that this one refines."""
    cells = example_cells(domain.features[feature])
    return coarse.features[feature].encode([column_of_array("", own) for own in cells.T])
