"""The ExpDNN as scikit-learn estimators."""

from typing import Any

import numpy as np
import torch
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from ...data.arrays import ColumnLike, Floats, Labels, TableLike
from ...data.columns import column_of_array
from ...encoding.targets import check_target, known_labels, read_labels, refuse_gaps
from ...logic.networks.engine import NetworkEngine, classifier_engine
from ...logic.networks.network import class_scores, softmax
from ...logic.networks.regression import NetworkRegression
from ...logic.regression import RegressionEngine
from .base import ExpDNNEstimator, Target
from .docstrings import with_shared_sections
from .frozen import FrozenNetwork
from .scaling import Scaling


@with_shared_sections
class ExpDNNClassifier(ClassifierMixin, ExpDNNEstimator):
    """A classifying network that gives each input one weight, and ranks and selects the inputs.

    {shared}
    classes_ : array
        The labels, sorted.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 20
    >>> y = [a != c for a, b, c in X]
    >>> net = ew.ExpDNNClassifier(epochs=300, random_state=0).fit(X, y)
    >>> net.feature_importances_.round(1).tolist()
    [0.5, 0.0, 0.5]
    """

    classes_: Labels

    def _target(self, X: TableLike, y: ColumnLike, rows: int) -> Target:
        classes, class_indices = read_labels(X, y, rows)
        outputs = 1 if len(classes) == 2 else len(classes)
        return Target(torch.from_numpy(class_indices), outputs, {"classes_": classes})

    def predict(self, X: TableLike) -> Labels:
        """Predict each row's class.

        Parameters
        ----------
        X : frame, array or images
            Rows with the columns that `fit` had.

        Returns
        -------
        array (rows,)
            One of `classes_` for each row.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.expdnn_case("3")
        >>> net = ew.ExpDNNClassifier(epochs=60, random_state=0).fit(X, y)
        >>> net.predict(X[[0, 100]]).tolist()
        ['setosa', 'virginica']
        """
        class_indices = self._frozen().class_indices(self._rows(X))
        return self.classes_[class_indices]

    def predict_proba(self, X: TableLike) -> Floats:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : frame, array or images
            Rows with the columns that `fit` had.

        Returns
        -------
        array (rows, classes)
            In the order of `classes_`. Each row sums to 1.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.expdnn_case("3")
        >>> net = ew.ExpDNNClassifier(epochs=60, random_state=0).fit(X, y)
        >>> net.predict_proba(X[:1]).round().tolist()
        [[1.0, 0.0, 0.0]]
        """
        return softmax(class_scores(self._frozen().outputs(self._rows(X))))

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike = None) -> float:
        """Measure the accuracy on these rows.

        Parameters
        ----------
        X : frame, array or images
            Rows with the columns that `fit` had.
        y : array-like
            Their true labels. Labels that the model does not know are refused.
        sample_weight : array-like, optional
            How much each row counts.

        Returns
        -------
        float
            The share of the rows that are predicted correctly.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.expdnn_case("3")
        >>> net = ew.ExpDNNClassifier(epochs=60, random_state=0).fit(X, y)
        >>> net.score(X[:10], y[:10])
        1.0
        """
        table = self._aligned(X)
        labels = known_labels(X, y, len(table), self.classes_.tolist())
        return super().score(table, labels, sample_weight=sample_weight)

    def _decision(self) -> NetworkEngine:
        frozen = self._frozen()
        return classifier_engine(frozen.network, frozen.feeds(self.encoder_), self.classes_)


@with_shared_sections
class ExpDNNRegressor(RegressorMixin, ExpDNNEstimator):
    """A regression network that gives each input one weight, and ranks and selects the inputs.

    {shared}
    target_scaling_ : Scaling
        A prediction is the output of `module_` times its `spread`, plus its `center`.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = [[a, b] for a in range(10) for b in range(10)]
    >>> y = [a + 3 * b for a, b in X]
    >>> ew.ExpDNNRegressor(epochs=150, random_state=0).fit(X, y).ranking_
    ['x1', 'x0']
    """

    target_scaling_: Scaling
    _target_shape: tuple[int, ...]

    def _target(self, X: TableLike, y: ColumnLike, rows: int) -> Target:
        check_target(X, y, rows)
        given = np.asarray(y)
        columns = [column_of_array("y", cells) for cells in given.reshape(rows, -1).T]
        targets = np.column_stack([column.expect("number") for column in columns])
        gaps = np.isnan(targets).any(axis=1)
        if gaps.any():
            refuse_gaps(X, gaps, "value (NaN)")
        scaling = Scaling.of(targets, self.scale)
        attributes = {"target_scaling_": scaling, "_target_shape": given.shape[1:]}
        return Target(scaling.apply(targets).float(), targets.shape[1], attributes)

    def _round_scalings(self, fitted: dict[str, Any]) -> None:
        super()._round_scalings(fitted)
        exact = fitted["target_scaling_"]
        fitted["target_scaling_"] = exact.rounded()
        if self.epochs != 0:
            fitted["module_"].absorb_after(*exact.conversion_to(fitted["target_scaling_"]))

    def predict(self, X: TableLike) -> Floats:
        """Predict each row's target.

        Parameters
        ----------
        X : frame, array or images
            Rows with the columns that `fit` had.

        Returns
        -------
        array (rows,) or (rows, outputs)
            In the shape and the units of the training targets.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = [[0], [1]] * 50, [10, 20] * 50
        >>> net = ew.ExpDNNRegressor(epochs=100, random_state=0).fit(X, y)
        >>> net.predict([[1], [0]]).round().tolist()
        [20.0, 10.0]
        """
        targets = self._frozen().outputs(self._rows(X))
        return targets.reshape(len(targets), *self._target_shape)

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike = None) -> float:
        """Measure R² on these rows.

        Parameters
        ----------
        X : frame, array or images
            Rows with the columns that `fit` had.
        y : array-like
            Their true targets.
        sample_weight : array-like, optional
            How much each row counts.

        Returns
        -------
        float
            1 for perfect predictions, and 0 for those of the targets' mean.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = [[0], [1]] * 50, [10, 20] * 50
        >>> net = ew.ExpDNNRegressor(epochs=100, random_state=0).fit(X, y)
        >>> round(net.score(X, y), 1)
        1.0
        """
        return super().score(*self._paired(X, y), sample_weight=sample_weight)

    def _frozen(self) -> FrozenNetwork:
        self._require_fit()
        return FrozenNetwork(self.module_, self.scaling_, self.target_scaling_)

    def _decision(self) -> RegressionEngine:
        frozen = self._frozen()
        outputs = len(self.target_scaling_.center)
        if outputs > 1:
            raise TypeError(
                f"a reason is about one prediction, and this regressor has {outputs} outputs. "
                "Fit one for each target."
            )
        return RegressionEngine(NetworkRegression(frozen.network, frozen.feeds(self.encoder_)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
