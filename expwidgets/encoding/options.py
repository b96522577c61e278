"""An encoder's parameters, checked against the columns of a table."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Final, Literal, TypeAlias

from ..data.arrays import FeatureNames
from ..data.domain import Domain
from ..data.features import Binned, Categorical, Feature
from ..data.table import Schema, as_names
from .number_choice import MAX_THRESHOLDS, ColumnThresholds
from .special_choice import SpecialCodes, codes_by_position

Thresholds: TypeAlias = Literal["auto"] | ColumnThresholds | Mapping[Hashable, ColumnThresholds]
Groups: TypeAlias = Mapping[Hashable, Iterable[Hashable]] | None

DEFAULT_THRESHOLDS: Final = "auto"
COLUMN_THRESHOLDS = 9
PIXEL_THRESHOLDS = 3


@dataclass(frozen=True)
class ColumnOptions:
    """What the parameters say of single columns, by position."""

    default: ColumnThresholds
    """The thresholds of a pixel, or of a column that is not named."""
    thresholds: dict[int, ColumnThresholds]
    categorical: set[int]
    groups: dict[Hashable, list[int]]
    special: dict[int, tuple[float, ...]]

    @staticmethod
    def of(
        schema: Schema,
        thresholds: Thresholds,
        categorical: FeatureNames,
        groups: Groups,
        special: SpecialCodes,
    ) -> "ColumnOptions":
        named = thresholds if isinstance(thresholds, Mapping) else {}
        for count in (thresholds, *named.values()):
            if isinstance(count, Integral) and not 0 <= int(count) <= MAX_THRESHOLDS:
                raise ValueError(f"thresholds must be from 0 to {MAX_THRESHOLDS}, not {count}.")
        if any(cuts is None for cuts in named.values()):
            raise ValueError(
                "thresholds=None leaves all numbers whole. In a dict, give each column a count or "
                "a list."
            )
        declared = [] if categorical is None else as_names(categorical)
        if schema.image_shape and (named or declared or groups):
            raise ValueError(
                "groups, categorical and a dict of thresholds are for tables. For images, "
                "thresholds is a count or a list of grey levels."
            )
        options = ColumnOptions(
            _default_thresholds(schema, thresholds),
            {schema.find(name, "thresholds"): cuts for name, cuts in named.items()},
            {schema.find(name, "categorical") for name in declared},
            _group_positions(schema, groups),
            codes_by_position(schema, special),
        )
        customised = {*options.thresholds, *options.categorical, *options.special}
        for name, members in options.groups.items():
            if customised.intersection(members):
                raise ValueError(
                    f"special, thresholds or categorical names a column of the group {name!r}, "
                    "where it would have no effect. Leave it out of one of them."
                )
        return options


def _default_thresholds(schema: Schema, thresholds: Thresholds) -> ColumnThresholds:
    if isinstance(thresholds, str) and thresholds != DEFAULT_THRESHOLDS:
        raise ValueError(f"thresholds must be 'auto', a count, a list or a dict: {thresholds!r}.")
    if isinstance(thresholds, str | Mapping):
        return PIXEL_THRESHOLDS if schema.image_shape else COLUMN_THRESHOLDS
    return int(thresholds) if isinstance(thresholds, Integral) else thresholds


def _group_positions(schema: Schema, groups: Groups) -> dict[Hashable, list[int]]:
    if not isinstance(groups, Mapping | None):
        raise ValueError("groups must be a dict, such as {'sex': ['Male', 'Female']}.")
    found = {
        name: [schema.find(column, f"group {name!r}") for column in columns]
        for name, columns in (groups or {}).items()
    }
    members = [position for positions in found.values() for position in positions]
    if len(set(members)) < len(members) or not all(found.values()):
        raise ValueError("each group needs columns of its own, each listed once.")
    return found


def _has_pool(feature: Feature) -> bool:
    return isinstance(feature, Categorical) and feature.other


def warn_if_unused(thresholds: Thresholds, unknown: str, domain: Domain) -> None:
    """Name the parameters that made no difference to this domain."""
    if domain.image_shape and unknown != "error":
        warnings.warn(f"unknown={unknown!r} has no effect on images.", stacklevel=5)
    elif unknown == "other" and not any(map(_has_pool, domain.features)):
        warnings.warn(
            "unknown='other' has no effect: no column has rare labels to pool new ones with. "
            "To accept new labels, use unknown='most_common'.",
            stacklevel=5,
        )
    # A 0/1 column or a pixel has one threshold as it is.
    if isinstance(thresholds, Integral):
        is_set = int(thresholds) not in (1, COLUMN_THRESHOLDS)
    else:
        is_set = not isinstance(thresholds, str | Mapping | None)
    if is_set and not any(isinstance(feature, Binned) for feature in domain.features):
        cause = "X is black and white" if domain.image_shape else "X has no numbers to cut"
        note = f"thresholds={thresholds} (for a network, bins) has no effect: {cause}."
        warnings.warn(note, stacklevel=5)
