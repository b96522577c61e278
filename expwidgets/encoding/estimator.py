"""What our scikit-learn estimators share: their columns, and a display that nbval can compare."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..data.arrays import ColumnLike, Labels, TableLike
from ..data.table import Schema, Table, read_table
from ..stored import Stored
from .targets import check_target


class Estimator(Stored, BaseEstimator):
    """`fit` sets the fitted attributes last, so one that fails leaves the earlier model whole."""

    schema_: Schema

    @property
    def n_features_in_(self) -> int:
        return len(self.schema_.names)

    @property
    def feature_names_in_(self) -> Labels:
        names = self.schema_.names
        if not (self.schema_.by_name and all(isinstance(name, str) for name in names)):
            raise AttributeError("feature_names_in_ is set by fitting on a frame with text names.")
        return np.array(names, dtype=object)

    def _require_fit(self) -> None:
        # scikit-learn's check builds all the estimator's tags, so it is asked only for its error.
        if not hasattr(self, "schema_"):
            check_is_fitted(self, "schema_")

    def _aligned(self, X: TableLike) -> Table:
        self._require_fit()
        return read_table(X, self.schema_).aligned(self.schema_, type(self).__name__)

    def _paired(self, X: TableLike, y: ColumnLike) -> tuple[Table, ColumnLike]:
        """Rows and targets to score the model on."""
        table = self._aligned(X)
        check_target(X, y, len(table))
        return table, y

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """scikit-learn would inspect the constructor again at each `get_params`."""
        return list(super()._get_param_names())

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments under their own names, as scikit-learn requires."""
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        accepts = tags.input_tags
        accepts.three_d_array = accepts.sparse = accepts.allow_nan = accepts.string = True
        return tags

    # scikit-learn's HTML holds a counter, which differs whenever a cell is run again.
    _repr_html_ = None

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": repr(self)}
