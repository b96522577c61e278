"""Fitting a Domain to a table."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import cycle
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from ..data.arrays import Array, ColumnLike, FeatureNames, Floats, Labels, TableLike
from ..data.bits import zeros_and_ones
from ..data.coding import settle
from ..data.columns import Column
from ..data.domain import Domain
from ..data.features import Binary, Ignored, Number
from ..data.images import read_images
from ..data.table import Schema, Table
from ..progress import working
from .choices import Choice, dropped
from .column_profile import Profile
from .estimator import Estimator
from .group_choice import choose_for_group
from .image_choice import image_domain
from .label_choice import choose_for_labels
from .number_choice import ColumnThresholds, choose_for_numbers
from .one_hot import one_hot_notes
from .options import DEFAULT_THRESHOLDS, ColumnOptions, Groups, Thresholds, warn_if_unused
from .profiles import TableProfile
from .special_choice import SpecialCodes, choose_with_codes
from .targets import read_weights
from .training_table import read_training_table, refuse_empty_rows

__all__ = ["DEFAULT_THRESHOLDS", "Encoder", "Thresholds"]


class Encoder(TransformerMixin, Estimator):
    """Learns the `domain_` of a table or of images, and turns rows into its variables.

    Parameters
    ----------
    thresholds : "auto", int, list, dict or None
        How many round thresholds a number, a date or a grey pixel gets at most, or a list of
        them. "auto" is 9 for a column and 3 for a pixel, and 1 makes a pixel on or off. A dict
        gives single columns a count or a list. None leaves numbers whole, as networks take them:
        each is then a `Number` of `domain_`, with its training range rounded outwards.
    categorical : list of columns
        Columns to read as categories, though they look like numbers or dates.
    groups : dict of name to list of columns
        0/1 columns that make one feature, such as {"sex": ["Male", "Female"]}.
    unknown : "error", "most_common" or "other"
        What to do with a cell that has no value in the domain: a new label in a closed column,
        or a gap in a column that had none. "other" opens every column that pooled rare labels.
    drop : bool
        Whether to ignore columns that are constant, or in which no label is common.
    special : dict of column to list of numbers
        Codes among a column's numbers, such as {"pdays": [999]}. Each gets a value of its own,
        outside the order.

    Attributes
    ----------
    domain_ : Domain
    notes_ : dict of column to str
        What was dropped or pooled, and which columns look one-hot.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = {"age": [23, 47, 35, 61], "port": ["C", "Q", "C", "Q"]}
    >>> encoder = ew.Encoder(thresholds={"age": [40]}).fit(X)
    >>> encoder.get_feature_names_out().tolist()
    ['age >= 40', 'port = C', 'port = Q']
    >>> encoder.transform({"age": 52, "port": "C"}).tolist()
    [[True, True, False]]
    """

    domain_: Domain

    def __init__(
        self,
        thresholds: Thresholds = DEFAULT_THRESHOLDS,
        categorical: FeatureNames = (),
        groups: Groups = None,
        unknown: str = "error",
        drop: bool = True,
        special: SpecialCodes = None,
    ) -> None:
        self.thresholds = thresholds
        self.categorical = categorical
        self.groups = groups
        self.unknown = unknown
        self.drop = drop
        self.special = special

    @working("Encoding")
    def fit(self, X: TableLike, y: ColumnLike = None, sample_weight: ColumnLike = None) -> Self:
        """Choose a feature for each column.

        Parameters
        ----------
        X : frame, array (rows, columns) or images
        y : ignored
        sample_weight : array (rows,), optional
            A row of weight 2 counts as two rows in quantiles and shares.

        Returns
        -------
        Encoder

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Encoder().fit({"term": [36, 60, 36], "bank": ["A", "A", "A"]}).notes_
        {'bank': 'dropped, because it is constant'}
        """
        table = read_training_table(X, y)
        schema = table.schema
        weights = read_weights(X, sample_weight, len(table))
        options = self._options(schema)
        by_count = isinstance(options.default, int | None) and not options.thresholds
        customised = (
            options.groups or options.categorical or options.special or self.unknown != "error"
        )
        bits = zeros_and_ones(table) if by_count and not customised else None
        if bits is None:
            if weights is not None and not weights.all():
                table = table.take(np.flatnonzero(weights))
                weights = weights[weights > 0]
            self.fit_profile(self.profile(table, weights))
        else:
            self._finish_without_gaps(Domain.binary(schema), {})
        if not schema.image_shape and len(table) >= 20:
            self.notes_ |= one_hot_notes(self.domain_, table, bits)
        return self

    def _options(self, schema: Schema) -> ColumnOptions:
        if self.unknown not in ("error", "most_common", "other"):
            raise ValueError(
                f"unknown must be 'error', 'most_common' or 'other', not {self.unknown!r}."
            )
        return ColumnOptions.of(
            schema, self.thresholds, self.categorical, self.groups, self.special
        )

    def profile(self, table: Table, weights: Floats | None) -> TableProfile:
        """What fitting needs of these rows. The profiles of a table's parts can be added."""
        return TableProfile.of(table, weights, self._options(table.schema))

    def fit_profile(self, profile: TableProfile) -> Self:
        """Fit on a table's profile, or on the sum of its parts' profiles."""
        schema = profile.schema
        if profile.greys:
            domain, image_notes = image_domain(schema, profile.greys, self._options(schema).default)
            return self._finish_without_gaps(domain, image_notes)
        refuse_empty_rows(profile)
        choices = self._choices(profile)
        features = tuple(choice.feature for choice in choices)
        domain = Domain(features, None, schema.by_name, schema.names)
        if self.unknown == "most_common":
            domain = replace(domain, fallback=tuple(choice.fallback for choice in choices))
        whole = {
            i: choice.middle
            for i, choice in enumerate(choices)
            if self.thresholds is None and isinstance(choice.feature, Binary | Number)
        }
        notes = {choice.feature.name: choice.note for choice in choices if choice.note}
        return self._finish(domain, notes, whole)

    def _choices(self, profile: TableProfile) -> list[Choice]:
        schema = profile.schema
        options = self._options(schema)
        groups = options.groups
        choices: dict[int, Choice] = {}
        for (name, members), seen in zip(groups.items(), profile.patterns, strict=True):
            columns = {member: schema.names[member] for member in members}
            choices |= choose_for_group(name, columns, seen)
        grouped = {position for members in groups.values() for position in members}
        named = options.thresholds
        for position, column in enumerate(profile.columns):
            if position in named and column.kind == "label":
                raise ValueError(f"thresholds names {column.name!r}, which holds no numbers.")
            thresholds = named.get(position, options.default)
            if position in options.special:
                codes = options.special[position]
                needs_fallback = self.unknown == "most_common"
                choices[position] = choose_with_codes(column, codes, thresholds, needs_fallback)
            elif position not in grouped:
                droppable = self.drop and position not in named
                choices[position] = self._choose(column, thresholds, droppable)
        return [choices[position] for position in sorted(choices)]

    def _choose(self, column: Profile, thresholds: ColumnThresholds, droppable: bool) -> Choice:
        if not len(column.values):
            return dropped(column.name, "is empty")
        if column.kind == "label":
            return choose_for_labels(column, droppable, self.unknown == "other")
        return choose_for_numbers(column, thresholds, droppable, self.unknown == "most_common")

    def _finish_without_gaps(self, domain: Domain, notes: dict[Hashable, str]) -> Self:
        """Finish with a domain of pixels or 0/1 columns, which has no gaps to fill."""
        whole = range(len(domain.features)) if self.thresholds is None else ()
        return self._finish(domain, notes, dict.fromkeys(whole, 0.0))

    def _finish(self, domain: Domain, notes: dict[Hashable, str], whole: dict[int, float]) -> Self:
        warn_if_unused(self.thresholds, self.unknown, domain)
        self.schema_ = domain.schema
        self.domain_ = domain
        self.notes_ = notes
        # The features that are passed on as numbers, each with the number that fills its gaps.
        self._whole = whole
        return self

    def fix(self, domain: Domain) -> Self:
        """Take a domain as given, in place of fitting one."""
        if domain.has_numbers:
            raise ValueError("the domain leaves numbers whole. Fit its Encoder with thresholds.")
        return self._finish(domain, {}, {})

    @property
    def continuous_(self) -> list[Hashable]:
        """The columns that stay numbers with more than two values, and so are not in the domain."""
        features = self.domain_.features
        return [features[i].name for i in self._whole if not isinstance(features[i], Binary)]

    @property
    def outputs_(self) -> list[tuple[int, str]]:
        """For each column of `transform`, the position of its column in X, and its name."""
        outputs: list[tuple[int, str]] = []
        for i, feature in enumerate(self.domain_.features):
            names = feature.variables
            if isinstance(feature, Number):
                names = (str(feature.name), *names)
            outputs += zip(cycle(self.domain_.sources[i]), names, strict=False)
        return outputs

    def transform(self, X: TableLike) -> Array:
        """Which variables each row passes.

        Parameters
        ----------
        X : rows like those given to `fit`, or one row as a dict or a Series

        Returns
        -------
        array (rows, variables)
            bool, or float if numbers were left whole.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Encoder().fit({"term": [36, 60]}).transform({"term": [12, 72]}).tolist()
        [[False], [True]]
        """
        return self.variables(X)

    def variables(self, X: TableLike) -> Array:
        """`transform`, as an array whatever scikit-learn's output is set to."""
        table = self._aligned(X)
        domain = self.domain_
        if not self._whole or (domain.image_shape and domain.is_binary):
            return domain.indicators(domain.encode(table))
        if domain.image_shape:
            pixels, whites = read_images(table, domain.white, domain.pixel_type)
            # White is a power of two, so small integers divide exactly in float32.
            return np.divide(pixels, whites, dtype=np.result_type(pixels, np.float32))
        parts = []
        for i, feature in enumerate(domain.features):
            if isinstance(feature, Ignored):
                continue
            columns = [table.column(position) for position in domain.sources[i]]
            if i in self._whole:
                parts += self._whole_outputs(i, columns)
            else:
                values = settle(domain, i, feature.encode(columns), columns)
                parts.append(feature.truth[values.clip(max=len(feature.truth) - 1)])
        return np.hstack(parts, dtype=np.float64)

    def _whole_outputs(self, position: int, columns: list[Column]) -> list[Array]:
        """A number with its gaps filled, and where training had gaps, which those were."""
        feature = self.domain_.features[position]
        is_number = isinstance(feature, Number)
        # A 0/1 column is passed on like any number.
        numbers = feature.encode(columns) if is_number else columns[0].expect("number")
        gaps = np.isnan(numbers)
        if gaps.any():
            settle(self.domain_, position, numbers if is_number else np.where(gaps, -1, 0), columns)
            numbers = np.where(gaps, self._whole[position], numbers)
        if isinstance(feature, Number) and feature.missing:
            return [numbers[:, None], gaps[:, None]]
        return [numbers[:, None]]

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Labels:
        """The name of each column of `transform`.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        array of str

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Encoder().fit({"term": [36, 60, None]}).get_feature_names_out().tolist()
        ['term >= 50', 'term is missing']
        """
        self._require_fit()
        return np.array([name for _, name in self.outputs_], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags
