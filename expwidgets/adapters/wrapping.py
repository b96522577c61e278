"""`wrap`: another library's model or pipeline, as one that can be proved about."""

from ..data.arrays import Labels, ModelLike, TableLike
from ..data.wording import listing
from ..logic.engine import Engine
from ..progress import working
from .models import native_engine
from .number_ranges import Ranges, ranged
from .snapshots import snapshot


class WrappedModel:
    """A snapshot of a model over the columns of `X`. `wrap` makes one.

    It goes wherever a model of expwidgets does. It pickles, and holds no rows.

    Attributes
    ----------
    domain_ : Domain
        The inputs that proofs range over: one feature for each column.
    classes_ : array
        The labels. They are False and True for a regressor with a cutoff.

    Examples
    --------
    >>> import expwidgets as ew
    >>> from sklearn.linear_model import LogisticRegression
    >>> X = [[18], [30], [52], [70]]
    >>> ew.wrap(LogisticRegression().fit(X, ["no", "no", "yes", "yes"]), X)
    WrappedModel(LogisticRegression on 1 column, predicting 'no', 'yes')
    """

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._name = name
        self.domain_ = engine.domain
        if not engine.predicts_numbers:
            self.classes_ = engine.classes

    def __repr__(self) -> str:
        count = len(self.domain_.columns)
        columns = "1 column" if count == 1 else f"{count:,} columns"
        outputs = "a number" if self._engine.predicts_numbers else listing(self.classes_)
        return f"WrappedModel({self._name} on {columns}, predicting {outputs})"

    def _decision(self) -> Engine:
        return self._engine

    def predict(self, X: TableLike) -> Labels:
        """What the model that was wrapped predicts.

        Parameters
        ----------
        X : table
            Rows with the columns that `wrap` was given.

        Returns
        -------
        array (rows,)
            Labels, or a regressor's numbers.

        Examples
        --------
        >>> import expwidgets as ew
        >>> from sklearn.linear_model import LinearRegression
        >>> X = [[0], [5], [10]]
        >>> regressor = LinearRegression().fit(X, [1, 11, 21])
        >>> ew.wrap(regressor, X, cutoff=6).predict([[2], [3]]).tolist()
        [False, True]
        """
        return self._engine.predictions(self.domain_.encode(X))


@working("Reading the model")
def wrap(
    model: ModelLike, X: TableLike, ranges: Ranges = None, cutoff: float | None = None
) -> WrappedModel:
    """A snapshot of another library's model or pipeline, which speaks of the columns of `X`.

    The snapshot is checked against the model's own `predict`, on `X` and on made-up rows. A model
    that differs from it is refused, and so is a step that is not supported.

    Parameters
    ----------
    model : fitted model
        A linear model, a tree, an ensemble of trees or a network, alone or at the end of a
        scikit-learn pipeline. Fitting it again leaves the snapshot alone.
    X : table
        Rows like those that the model was fitted on, in the same dtypes.
    ranges : dict or pair, optional
        The lowest and the highest number that proofs cover: by column, or one pair for all. By
        default it is a column's range in `X`, rounded outwards. Trees need none.
    cutoff : float, optional
        For a regressor, the decision "prediction >= cutoff". For a classifier with two classes,
        the probability from which it predicts the second.

    Returns
    -------
    WrappedModel

    Examples
    --------
    >>> import expwidgets as ew
    >>> import pandas as pd
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> X = pd.DataFrame({"age": [18, 30, 45, 52, 61, 70], "debt": [5, 9, 2, 7, 1, 6]})
    >>> theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, X.age > 40)
    >>> reason = ew.Explainer(ew.wrap(theirs, X)).sufficient({"age": 70, "debt": 6})
    >>> print(reason)
    age >= 43
    >>> reason.ranges
    {'age': (18.0, 70.0), 'debt': (1.0, 9.0)}
    """
    if X is None:
        raise TypeError("wrap needs X: rows like those that the model was fitted on.")
    name = model._name if isinstance(model, WrappedModel) else type(model).__name__
    engine = native_engine(model)
    if engine is None:
        return WrappedModel(snapshot(model, X, ranges, cutoff), name)
    if cutoff is not None and hasattr(model, "with_cutoff"):
        return wrap(model.with_cutoff(cutoff), X, ranges)
    # Rows that the model does not take are refused.
    engine.domain.encode(X)
    engine = ranged(engine, X, ranges)
    if cutoff is None or engine.predicts_numbers:
        return WrappedModel(engine.deciding(None, cutoff), name)
    if not hasattr(engine, "with_cutoff"):
        raise ValueError(
            f"this {type(model).__name__} holds no probabilities to cut. Wrap the model that it "
            "came from, with cutoff=."
        )
    return WrappedModel(engine.with_cutoff(cutoff), name)
