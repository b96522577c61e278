"""The scikit-learn classifier with integer weights under a budget."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from ...data.arrays import ColumnLike, Labels, TableLike
from ...data.domain import Domain
from ...data.table import read_table
from ...data.wording import listing
from ...encoding.encoder import DEFAULT_THRESHOLDS
from ...encoding.options import Thresholds
from ...encoding.special_choice import SpecialCodes
from ...encoding.targets import check_classes, class_numbers, distinct_labels, read_weights
from ...progress import working
from .constant_columns import Stream, Tally
from .counts import Counts
from .fitted_neuron import NeuronEstimator
from .naive_bayes import NaiveFit
from .parameters import (
    DEFAULT_BUDGET,
    ClassWeight,
    ColumnGroups,
    Directions,
    check_budget,
    encoder_of,
    resolve,
)
from .partitions import Partitions, is_partitioned


def _sorted_classes(labels: ColumnLike) -> Labels:
    return distinct_labels(None, labels, len(np.asarray(labels)))[0]


class BudgetedNeuron(NeuronEstimator):
    """A classifier that adds up whole points, within a budget, and compares the sum.

    Parameters
    ----------
    budget : int
        The most that the sizes of the weights may sum to. With several classes, each has this.
    method : "logistic", "naive_bayes" or "symmetric"
        "naive_bayes" and the poster's "symmetric" are optimal for their likelihoods. "logistic"
        goes on from the naive Bayes optimum by local search, and is the most accurate.
    grade : float
        Units per unit of log-odds in the naive Bayes fit. "logistic" starts from that fit, and
        then finds its own scale.
    max_features : int or None
        The most features that may get weight, over all classes.
    monotonic_cst : dict by column, sequence or None
        1 where a larger value may never lower the score, and -1 where it may never raise it.
    class_weight : None, "balanced" or dict
        What each class's rows count for, as in scikit-learn.
    cutoff : float or None
        The probability from which `classes_[1]` is predicted. None is a half.
    thresholds, categorical, groups, special, unknown
        How columns become features. See `Encoder`.
    domain : Domain or None
        A fitted encoder's `domain_`, to use in place of fitting one. The five parameters above
        then belong to that encoder.
    n_jobs : int or None
        joblib workers for a logistic fit of more than two classes. The result is the same.

    Attributes
    ----------
    weights_ : int array (variables,), or (classes, variables) for more than two classes
    threshold_ : int, or int array (classes,)
        Two classes: the prediction is `classes_[1]` where `variables @ weights_ >= threshold_`.
        More: the highest of `variables @ weights_.T - threshold_` wins, a tie going to the first.
    scale_, intercept_ : float
        The log-odds of a point, and with two classes, of no points.
    classes_ : array
        The sorted labels.
    domain_, notes_
        As in `Encoder`.
    neuron_ : Neuron
        The points and the threshold alone.
    card_ : ScoreCard
        The model as it prints.
    table_ : BudgetTable
        The best naive Bayes likelihood at each budget.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> neuron = ew.BudgetedNeuron(budget=3).fit(X, y)
    >>> neuron.neuron_
    Neuron(1 if +1 [x0] +2 [x1] >= 2, else 0)
    """

    _constants: Mapping[int, Tally] = {}
    """The columns whose encoding `partial_fit` has not yet fixed."""

    def __init__(
        self,
        budget: int = DEFAULT_BUDGET,
        method: str = "logistic",
        grade: float = 1,
        max_features: int | None = None,
        monotonic_cst: Directions = None,
        *,
        class_weight: ClassWeight = None,
        cutoff: float | None = None,
        thresholds: Thresholds = DEFAULT_THRESHOLDS,
        categorical: Sequence[Hashable] = (),
        groups: ColumnGroups = None,
        special: SpecialCodes = None,
        unknown: str = "error",
        domain: Domain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """The poster's neuron.

        Parameters
        ----------
        **overrides
            Parameters of `BudgetedNeuron`.

        Returns
        -------
        BudgetedNeuron
            Not yet fitted.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.BudgetedNeuron.as_published(budget=5)
        BudgetedNeuron(budget=5, method='symmetric')
        """
        parameters: dict[str, Any] = {"method": "symmetric", **overrides}
        return cls(**parameters)

    @working("Fitting")
    def fit(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> Self:
        """Find the points. It warns if the card gives every input the same class.

        Parameters
        ----------
        X : table
            A frame, an array or images. The naive Bayes methods also take Dask's.
        y : column of labels
        sample_weight : column of numbers or None
            A weight counts as that many rows.

        Returns
        -------
        self

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> ew.BudgetedNeuron(5, method="symmetric").fit(X, y).weights_.tolist()
        [1, 2, 0]
        """
        budget = check_budget(self.budget)
        if is_partitioned(X):
            self._fit_partitions(X, y, sample_weight)
        else:
            encoder, training = self._read(X, y, sample_weight, budget)
            solution = training.solve(budget, self.n_jobs)
            self._adopt(
                training.domain, encoder.notes_, training.counts, training.settings, solution
            )
        self.__dict__.pop("_constants", None)
        return self

    def _needs_only_counts(self) -> bool:
        return self.method != "logistic"

    def _fit_partitions(
        self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None
    ) -> None:
        if not self._needs_only_counts():
            raise ValueError(
                "method='logistic' needs the rows in memory, and X is a Dask collection. Use "
                "method='naive_bayes', or fit on a sample after .compute()."
            )
        parts = Partitions(X, y, sample_weight)
        encoder = encoder_of(self.get_params(deep=False))
        if self.domain is None:
            parts.fit_encoder(encoder)
        self._fit_counts(encoder.domain_, encoder.notes_, parts.count(encoder.domain_))

    def _fit_counts(self, domain: Domain, notes: Mapping[Hashable, str], counts: Counts) -> None:
        check_classes(counts.classes)
        settings = resolve(self.get_params(deep=False), check_budget(self.budget), domain, counts)
        solution = NaiveFit(domain, counts, settings).solve(settings.budget)
        # Until every class has come up, a card that predicts only one is to be expected.
        self._adopt(domain, notes, counts, settings, solution, warn=bool(counts.rows.all()))

    def _stream(
        self, X: TableLike, y: ColumnLike, classes: ColumnLike, sample_weight: ColumnLike | None
    ) -> Stream:
        """What the parts so far have left, or an empty start that suits this first part."""
        if hasattr(self, "schema_"):
            self._aligned(X)
            known = self.classes_.tolist()
            if classes is not None and _sorted_classes(classes).tolist() != known:
                raise ValueError(f"classes differs from those of the first part: {listing(known)}.")
            return Stream(self.domain_, self._required_counts(), self.notes_, self._constants)
        encoder = encoder_of(self.get_params(deep=False))
        if self.domain is None:
            encoder.fit(X, sample_weight=sample_weight)
        labels = _sorted_classes(y if classes is None else classes)
        counts = Counts.of_no_rows(encoder.domain_, labels)
        return Stream(encoder.domain_, counts, encoder.notes_, {})

    @available_if(_needs_only_counts)
    @working("Fitting")
    def partial_fit(
        self,
        X: TableLike,
        y: ColumnLike,
        classes: ColumnLike | None = None,
        sample_weight: ColumnLike | None = None,
    ) -> Self:
        """Add rows to the counts of a naive Bayes method, and solve again.

        Unless `domain` is given, a column's encoding is fixed once it varies and 20 rows are in.

        Parameters
        ----------
        X : table
        y : column of labels
        classes : list of labels or None
            All the classes. None takes those of the first part.
        sample_weight : column of numbers or None

        Returns
        -------
        self

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> neuron = ew.BudgetedNeuron(5, method="symmetric")
        >>> for start in (0, 1):
        ...     neuron = neuron.partial_fit(X[start::2], y[start::2], classes=[0, 1])
        >>> neuron.weights_.tolist()
        [1, 2, 0]
        """
        stream = self._stream(X, y, classes, sample_weight)
        table = read_table(X).aligned(stream.domain.schema)
        labels, places = distinct_labels(X, y, len(table))
        class_indices = class_numbers(labels, stream.counts.classes.tolist())
        if (class_indices < 0).any():
            new = listing(labels[class_indices < 0])
            raise ValueError(f"y holds the new class {new}. List all in the first classes=.")
        weights = read_weights(X, sample_weight, len(table), whole=False)
        if self.domain is None:
            template = encoder_of(self.get_params(deep=False))
            row_weights = np.ones(len(table)) if weights is None else weights
            stream = stream.meeting(table, class_indices[places], row_weights, template)
        codes = stream.domain.encode(table)
        added = Counts.of(stream.domain, codes, labels, places, weights)
        self._fit_counts(stream.domain, stream.notes, stream.counts + added)
        self._constants = stream.constants
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_constants" in state:
            state["_constants"] = {
                position: tally
                for position, tally in self._constants.items()
                if state["_counts"] is not None and not tally.gives_a_row_away
            }
        return state
