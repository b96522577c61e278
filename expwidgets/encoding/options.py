"""An encoder's parameters, checked against the columns of a table."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

from ..data.arrays import FeatureNames
from ..data.domain import Domain
from ..data.features import Binned
from ..data.table import Schema, as_names
from .number_choice import MAX_THRESHOLDS, ColumnThresholds

Thresholds: TypeAlias = int | Mapping[Hashable, ColumnThresholds] | None
Groups: TypeAlias = Mapping[Hashable, Iterable[Hashable]] | None

DEFAULT_THRESHOLDS = 9


@dataclass(frozen=True)
class ColumnOptions:
    """What the parameters say of single columns, by position."""

    thresholds: dict[int, ColumnThresholds]
    categorical: set[int]
    groups: dict[Hashable, list[int]]

    @staticmethod
    def of(
        schema: Schema, thresholds: Thresholds, categorical: FeatureNames, groups: Groups
    ) -> "ColumnOptions":
        named = thresholds if isinstance(thresholds, Mapping) else {}
        for count in (thresholds, *named.values()):
            if isinstance(count, Integral) and not 0 <= int(count) <= MAX_THRESHOLDS:
                raise ValueError(f"thresholds must be from 0 to {MAX_THRESHOLDS}, not {count}.")
        declared = [] if categorical is None else as_names(categorical)
        if schema.image_shape and (named or declared or groups):
            raise ValueError("groups, categorical and thresholds are for tables, not images.")
        options = ColumnOptions(
            {schema.find(name, "thresholds"): cuts for name, cuts in named.items()},
            {schema.find(name, "categorical") for name in declared},
            _group_positions(schema, groups),
        )
        for name, members in options.groups.items():
            if any(m in options.thresholds or m in options.categorical for m in members):
                raise ValueError(
                    f"thresholds or categorical names a column of the group {name!r}, where it "
                    "would have no effect. Leave it out of one of them."
                )
        return options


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


def warn_if_unused(thresholds: Thresholds, unknown: str, domain: Domain) -> None:
    """Name the parameters that made no difference to this domain."""
    if domain.image_shape and unknown != "error":
        warnings.warn(f"unknown={unknown!r} has no effect on images.", stacklevel=5)
    # A 0/1 column or a pixel has one threshold as it is.
    is_set = isinstance(thresholds, Integral) and thresholds not in (1, DEFAULT_THRESHOLDS)
    if is_set and not any(isinstance(feature, Binned) for feature in domain.features):
        cause = "a pixel is on or off" if domain.image_shape else "X has no numbers to cut"
        note = f"thresholds={thresholds} (for a network, bins) has no effect: {cause}."
        warnings.warn(note, stacklevel=5)
