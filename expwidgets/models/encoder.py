"""Fitting a Domain to a table."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from ..data.domain import Domain
from ..data.table import Array
from .estimator import Estimator, read_training_table


class Encoder(TransformerMixin, Estimator):
    """Learns the `domain_` of 0/1 columns or images, and turns rows into its variables."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        table = read_training_table(X)
        domain = Domain.binary(table.schema)
        variables = domain.indicators(domain.encode_table(table))
        self.schema_, self.domain_ = table.schema, domain
        return variables

    def transform(self, X: Any) -> Array:
        """Which variables each row passes: bool (rows, variables)."""
        self._require_fit()
        return self.domain_.indicators(self.domain_.encode(X))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._require_fit()
        return np.array(self.domain_.variables, dtype=object)
