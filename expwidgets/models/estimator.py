"""What our scikit-learn estimators share: their columns, and a display that nbval can compare."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..data.table import Array, Schema, Table, read_table


class Estimator(BaseEstimator):
    """`fit` sets the fitted attributes last, so one that fails leaves the earlier model whole."""

    schema_: Schema

    @property
    def n_features_in_(self) -> int:
        return len(self.schema_.names)

    @property
    def feature_names_in_(self) -> Array:
        names = self.schema_.names
        if not (self.schema_.by_name and all(isinstance(name, str) for name in names)):
            raise AttributeError("feature_names_in_ is set by fitting on a frame with text names.")
        return np.array(names, dtype=object)

    def _require_fit(self) -> None:
        check_is_fitted(self, "schema_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    # scikit-learn's HTML holds a counter, which differs whenever a cell is run again.
    _repr_html_ = None

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self)}


def read_training_table(X: Any) -> Table:
    table = read_table(X)
    if not len(table.cells):
        raise ValueError("X has no rows. Give at least one sample to fit on.")
    return table
