"""Fitting a Domain to a table."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import cycle
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from ..data.arrays import Array
from ..data.domain import Domain, zeros_and_ones
from ..data.features import Binary, Binned, Feature, Group, Ignored
from ..data.images import read_images
from ..data.table import Schema, Table
from ..data.wording import listing
from ..limits import TooLargeError
from ..progress import working
from .estimator import Estimator
from .feature_choice import Choice, choose, typical_value
from .one_hot import one_hot_notes
from .profiles import TableProfile
from .targets import read_weights
from .training_table import read_training_table

MAX_PATTERNS = 256
DEFAULT_THRESHOLDS = 9


class Encoder(TransformerMixin, Estimator):
    """Learns the `domain_` of a table or of images, and turns rows into its variables.

    Parameters
    ----------
    thresholds : int, dict or None
        How many round thresholds a number or a date gets, at most. A dict gives single columns
        a count or a list of their own. None leaves numbers whole, as networks take them.
    categorical : list of columns
        Columns to read as categories, though they look like numbers or dates.
    groups : dict of name to list of columns
        0/1 columns that make one feature, such as {"sex": ["Male", "Female"]}.
    unknown : "error" or "most_common"
        What to do with a cell that has no value in the domain: an unseen category where no rare
        ones were pooled, or a gap in a column that had none.
    drop : bool
        Whether to ignore constant and id-like columns.

    Attributes
    ----------
    domain_ : Domain
    notes_ : dict of column to str
        What was dropped or pooled, and which columns look one-hot.
    pooled_ : dict of column to labels
        The rare labels themselves. A saved file leaves them out, as they could identify a row.
    """

    domain_: Domain
    _saved = ("domain_", "notes_", "_whole")

    def __init__(
        self,
        thresholds: Any = DEFAULT_THRESHOLDS,
        categorical: Any = (),
        groups: Mapping[Hashable, Any] | None = None,
        unknown: str = "error",
        drop: bool = True,
    ) -> None:
        self.thresholds = thresholds
        self.categorical = categorical
        self.groups = groups
        self.unknown = unknown
        self.drop = drop

    @working("Encoding")
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        table = read_training_table(X, y)
        weights = read_weights(X, sample_weight, len(table))
        if self.unknown not in ("error", "most_common"):
            raise ValueError(f"unknown must be 'error' or 'most_common', not {self.unknown!r}.")
        customised = self.groups or self._categorical(table.schema) or self.unknown != "error"
        by_count = self.thresholds is None or isinstance(self.thresholds, Integral)
        bits = zeros_and_ones(table) if by_count and not customised else None
        if bits is None:
            if weights is not None and not weights.all():
                table, weights = table.take(np.flatnonzero(weights)), weights[weights > 0]
            self.fit_profile(self.profile(table, weights))
        else:
            whole = {} if self.thresholds is not None else dict.fromkeys(range(bits.shape[1]), 0.0)
            self._finish(Domain.binary(table.schema), {}, {}, whole)
        if not table.schema.image_shape and len(table) >= 20:
            self.notes_ |= one_hot_notes(self.domain_, table, bits)
        return self

    def _categorical(self, schema: Schema) -> set[int]:
        columns = [self.categorical] if isinstance(self.categorical, str) else self.categorical
        return set() if columns is None else {schema.find(c, "categorical") for c in columns}

    def _groups(self, schema: Schema) -> dict[Hashable, list[int]]:
        if not isinstance(self.groups, Mapping | None):
            raise ValueError("groups must be a dict, such as {'sex': ['Male', 'Female']}.")
        given = (self.groups or {}).items()
        groups = {name: [schema.find(c, f"group {name!r}") for c in own] for name, own in given}
        members = [position for own in groups.values() for position in own]
        if len(set(members)) < len(members) or not all(groups.values()):
            raise ValueError("each group needs columns of its own, each listed once.")
        return groups

    def profile(self, table: Table, weights: Array | None) -> TableProfile:
        """What fitting needs of these rows. The profiles of a table's parts can be added."""
        schema = table.schema
        return TableProfile.of(table, weights, self._categorical(schema), self._groups(schema))

    def fit_profile(self, profile: TableProfile) -> Self:
        schema = profile.schema
        if greys := profile.greys:
            if self.groups or self._categorical(schema) or isinstance(self.thresholds, Mapping):
                raise ValueError("groups, categorical and thresholds are for tables, not images.")
            domain = Domain.binary(schema, greys.white, greys.on_from)
            if self.thresholds is not None:
                level = f"{greys.on_from * greys.white:g}"
                note = f"a pixel is on from {level} up, midway between ink and paper"
                return self._finish(
                    domain, {"images": note} if greys.on_from != 0.5 else {}, {}, {}
                )
            grey = replace(domain, features=tuple(Binned(name, ()) for name in schema.names))
            return self._finish(grey, {}, {}, dict.fromkeys(range(len(schema.names)), 0.0))
        filled = [column for column in profile.columns if len(column.values)]
        whole = [column.name for column in filled if column.gaps == profile.empty_rows]
        if profile.empty_rows and whole and len(filled) > 1:
            raise ValueError(
                f"X has {profile.empty_rows:,} all-empty row(s), the only gaps in column "
                f"{listing(whole)}. Drop them: X.dropna(how='all')."
            )
        choices = self._choices(profile)
        features = tuple(choice.feature for choice in choices)
        fallback = tuple(map(typical_value, choices)) if self.unknown == "most_common" else None
        domain = Domain(features, None, schema.by_name, schema.names, fallback=fallback)
        numbers = {
            i: choice.typical
            for i, choice in enumerate(choices)
            if self.thresholds is None and _is_whole(choice.feature)
        }
        notes = {choice.feature.name: choice.note for choice in choices if choice.note}
        pooled = {choice.feature.name: choice.pooled for choice in choices if choice.pooled}
        return self._finish(domain, notes, pooled, numbers)

    def _choices(self, profile: TableProfile) -> list[Choice]:
        schema, groups = profile.schema, self._groups(profile.schema)
        own, default = {}, self.thresholds
        if isinstance(self.thresholds, Mapping):
            own = {schema.find(c, "thresholds"): cuts for c, cuts in self.thresholds.items()}
            default = DEFAULT_THRESHOLDS
        choices: dict[int, Choice] = {}
        for (name, members), seen in zip(groups.items(), profile.patterns, strict=True):
            if len(seen) > MAX_PATTERNS:
                raise TooLargeError(f"group {name!r} has over {MAX_PATTERNS} patterns. Split it.")
            patterns = tuple(sorted(seen, reverse=True))
            group = Group(name, tuple(schema.names[m] for m in members), patterns)
            choices[min(members)] = Choice(group, typical=max(patterns, key=seen.__getitem__))
        # Without names, or with one column, a run of whole numbers is more likely data than an id.
        named = schema.by_name and len(schema.names) > 1
        grouped = {position for members in groups.values() for position in members}
        for position, column in enumerate(profile.columns):
            if position in own and column.kind == "label":
                raise ValueError(f"thresholds names {column.name!r}, which holds no numbers.")
            if position not in grouped:
                droppable = self.drop and position not in own
                choices[position] = choose(column, own.get(position, default), droppable, named)
        return [choices[position] for position in sorted(choices)]

    def _finish(
        self, domain: Domain, notes: dict[Any, str], pooled: dict[Any, Any], whole: dict[int, float]
    ) -> Self:
        self.schema_, self.domain_, self.notes_, self.pooled_ = domain.schema, domain, notes, pooled
        # The features that are passed on as numbers, each with the number that fills its gaps.
        self._whole = whole
        return self

    def _restore(self) -> None:
        self.schema_, self.pooled_ = self.domain_.schema, {}

    def fix(self, domain: Domain) -> Self:
        """Take a domain as given, in place of fitting one."""
        return self._finish(domain, {}, {}, {})

    @property
    def continuous_(self) -> list[Hashable]:
        """The columns that stay numbers with more than two values, and so are not in the domain."""
        features = self.domain_.features
        return [features[i].name for i in self._whole if not isinstance(features[i], Binary)]

    @property
    def outputs_(self) -> list[tuple[int, str]]:
        """For each column of `transform`, the position of its column in X, and its name."""
        outputs: list[tuple[int, str]] = []
        for i, (feature, own) in enumerate(
            zip(self.domain_.features, self.domain_.sources, strict=True)
        ):
            number = (str(feature.name),) * (i in self._whole and isinstance(feature, Binned))
            outputs += zip(cycle(own), number + feature.variables, strict=False)
        return outputs

    def transform(self, X: Any) -> Array:
        """Which variables each row passes, as bool. Numbers left whole make the result float."""
        return self.variables(X)

    def variables(self, X: Any) -> Array:
        """`transform`, as an array whatever scikit-learn's output is set to."""
        table, domain = self._aligned(X), self.domain_
        if not self._whole or (domain.image_shape and domain.is_binary):
            return domain.indicators(domain.encode(table))
        if domain.image_shape:
            pixels, whites = read_images(table, domain.white)
            # White is a power of two, so small integers divide exactly in float32.
            return np.divide(pixels, whites, dtype=np.result_type(pixels, np.float32))
        parts = []
        for i, feature in enumerate(domain.features):
            if isinstance(feature, Ignored):
                continue
            columns = [table.column(position) for position in domain.sources[i]]
            if i in self._whole:
                feature = feature if isinstance(feature, Binned) else Binned(feature.name, ())
                numbers = columns[0].expect("date" if feature.is_date else "number")
                parts.append(np.where(numbers != numbers, self._whole[i], numbers)[:, None])
            values = domain.settle(i, feature.encode(columns), columns)
            parts.append(feature.truth[values.clip(max=len(feature.truth) - 1)])
        return np.hstack(parts, dtype=np.float64)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._require_fit()
        return np.array([name for _, name in self.outputs_], dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags


def _is_whole(feature: Feature) -> bool:
    return isinstance(feature, Binary) or (isinstance(feature, Binned) and not feature.thresholds)
