"""What the budgeted estimators share: reading the training rows, and all that a fitted one does."""

import copy
import warnings
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin

from ...analysis.cutoffs import Cutoffs
from ...analysis.score_card import ScoreCard, one_class_notice
from ...data.arrays import Array, ColumnLike, Floats, Integers, Label, Labels, TableLike
from ...data.domain import Domain
from ...data.table import Table, read_table
from ...data.wording import listing, plain
from ...encoding.encoder import Encoder
from ...encoding.estimator import Estimator
from ...encoding.targets import class_numbers, known_labels, read_labels, read_weights
from ...encoding.training_table import read_training_table
from ...logic.class_labels import class_index_of
from ...logic.neurons.card import Card
from ...logic.neurons.neuron import Neuron
from .budget_table import BudgetTable
from .counts import FEWEST_ROWS_SAVED, Counts
from .encoded_rows import Training
from .naive_bayes import NaiveFit
from .parameters import check_cutoff, encoder_of, require_two_classes, resolve
from .partitions import is_partitioned, map_rows
from .solution import Settings, Solution

_CARD_PARTS = ("weights_", "threshold_", "scale_", "intercept_")


class NeuronEstimator(ClassifierMixin, Estimator):
    """A fitted neuron, however its budget was chosen. Every answer comes from its one `_card`."""

    _saved: ClassVar[tuple[str, ...]] = (
        "domain_",
        "classes_",
        *_CARD_PARTS,
        "notes_",
        "_settings",
        "_counts",
    )
    cutoff: float | None
    domain: Domain | None
    _card: Card
    _counts: Counts | None

    def _read(
        self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None, budget: int
    ) -> tuple[Encoder, Training]:
        parameters = self.get_params(deep=False)
        table = read_training_table(X, y)
        encoder = encoder_of(parameters)
        classes, class_indices = read_labels(X, y, len(table))
        weights = read_weights(X, sample_weight, len(table))
        if self.domain is None:
            encoder.fit(table, sample_weight=weights)
        if weights is not None and not weights.all():
            # Rows with no weight did not shape the domain, and may lie outside it.
            counted = np.flatnonzero(weights)
            table = table.take(counted)
            class_indices = class_indices[counted]
            weights = weights[counted]
        domain = encoder.domain_
        codes = domain.encode(table)
        counts = Counts.of(domain, codes, classes, class_indices, weights)
        if not counts.rows.all():
            raise ValueError(f"class {plain(classes[counts.rows.argmin()])!r} has no weight.")
        settings = resolve(parameters, budget, domain, counts)
        return encoder, Training(domain, codes, class_indices, weights, counts, settings)

    def _adopt(
        self,
        domain: Domain,
        notes: Mapping[Hashable, str],
        counts: Counts,
        settings: Settings,
        solution: Solution,
        warn: bool = True,
    ) -> Self:
        """Become the fitted model. Nothing is set until nothing more can fail."""
        card = solution.card(domain, counts.classes, self.cutoff)
        if warn and card.only_class() is not None:
            way_out = "Raise the budget, set a cutoff, or fit with class_weight='balanced'."
            warnings.warn(f"{one_class_notice(card)} {way_out}", stacklevel=4)
        self._card = card
        self._counts = counts
        self._settings = settings
        self._tables: dict[int, BudgetTable] = {}
        self.classes_ = counts.classes
        self.domain_ = domain
        self.notes_ = dict(notes)
        self.schema_ = domain.schema
        return self

    def _shareable_counts(self) -> Counts | None:
        return None if self._counts is None or self._counts.gives_a_row_away else self._counts

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"_counts": self._shareable_counts()}

    def _restore(self) -> None:
        # A file gives the parts of the card one by one.
        parts = [vars(self).pop(name) for name in _CARD_PARTS]
        self._card = Solution(*parts).card(self.domain_, self.classes_)
        self._tables = {}
        self.schema_ = self.domain_.schema

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_card" in state:
            state.update(_tables={}, _counts=self._shareable_counts())
        return state

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # A copy stays in this process, so it keeps the counts that a pickle leaves out.
        duplicate = object.__new__(type(self))
        vars(duplicate).update(copy.deepcopy(vars(self), memo))
        return duplicate

    def _fitted_card(self) -> Card:
        self._require_fit()
        return self._card

    def _decision(self) -> Neuron:
        return self.neuron_

    @property
    def _solution(self) -> Card:
        return self._fitted_card()

    @property
    def neuron_(self) -> Neuron:
        """The fitted function alone: the points and the threshold."""
        return self._fitted_card().neuron

    @property
    def weights_(self) -> Integers:
        """The points of each variable. The array is read-only."""
        return self.neuron_.weights

    @property
    def threshold_(self) -> int | Integers:
        """The score from which `classes_[1]` is predicted. With more classes, one for each."""
        return self.neuron_.threshold

    @property
    def scale_(self) -> float:
        """The log-odds that one point is worth."""
        return self._fitted_card().scale

    @property
    def intercept_(self) -> float:
        """With two classes, the log-odds of the second at a score of 0."""
        return self._fitted_card().intercept

    @property
    def card_(self) -> ScoreCard:
        """The model as a score card: points per condition, and score to risk."""
        return ScoreCard.of(self._fitted_card(), self.notes_)

    @property
    def fitted_budget_(self) -> int:
        """The budget that the model was fitted with."""
        self._require_fit()
        return self._settings.budget

    @property
    def is_refined_(self) -> bool:
        """Whether a search went on from the table, so that its weights are not the table's."""
        self._require_fit()
        return self._settings.method == "logistic"

    @property
    def table_(self) -> BudgetTable:
        """The dynamic programme's table. For method="logistic", the naive Bayes one."""
        self._require_fit()
        if len(self.classes_) > 2:
            raise AttributeError("with more than two classes, each has a table: table_of(label).")
        return self.table_of()

    def _required_counts(self) -> Counts:
        if self._counts is None:
            raise ValueError(
                f"this model was saved without its counts. A class had fewer than "
                f"{FEWEST_ROWS_SAVED} rows, or a count was one row's sample weight, and the counts "
                "would give those rows away. Fit again for a table or partial_fit."
            )
        return self._counts

    def table_of(self, label: Label = None) -> BudgetTable:
        """The budget table of one class against the rest.

        Parameters
        ----------
        label : class label or None
            Two classes share one table, so with two it may be left out.

        Returns
        -------
        BudgetTable

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.table_of(1).values.shape
        (4, 6)
        """
        self._require_fit()
        labels = self.classes_.tolist()
        if len(labels) > 2 and label not in labels:
            raise ValueError(f"each class has a table: table_of(one of {listing(labels, 10)}).")
        class_index = class_index_of(self.neuron_, label)
        position = class_index if len(labels) > 2 else 0
        if position not in self._tables:
            fit = NaiveFit(self.domain_, self._required_counts(), self._settings)
            self._tables[position] = fit.table(position, self._settings.budget)
        return self._tables[position]

    def with_cutoff(self, risk: float, label: Label = None) -> Self:
        """A copy that predicts a class wherever its probability is `risk` or more.

        Only the threshold moves. It warns if the copy gives every input the same class.

        Parameters
        ----------
        risk : float
            Between 0 and 1.
        label : class label or None
            None is `classes_[1]`.

        Returns
        -------
        estimator
            Its `cutoff` parameter is the same cutoff, as a chance of `classes_[1]`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.threshold_, neuron.with_cutoff(0.9).threshold_
        (1, 3)
        """
        card = self._fitted_card()
        check_cutoff(risk, self.classes_)
        class_index = class_index_of(card.neuron, label)
        card = card.with_threshold(card.threshold_at(risk, class_index))
        if card.only_class() is not None:
            chances = card.probabilities(np.array(card.score_range()))[:, class_index]
            span = f"from {chances.min():.3g} to {chances.max():.3g}"
            warnings.warn(
                f"{one_class_notice(card)} Its chances of {self.classes_[class_index]} run {span}: "
                "choose a cutoff between those.",
                stacklevel=2,
            )
        moved = copy.deepcopy(self)
        moved._card = card
        moved.cutoff = risk if class_index == 1 else _cutoff_near(1 - risk, card)
        return moved

    def cutoffs(self, X: TableLike, y: ColumnLike, favourable: Label = None) -> Cutoffs:
        """Try the card on rows: how each score turned out, and what a cutoff there would do.

        Parameters
        ----------
        X : table
        y : column of labels
        favourable : class label or None
            The class that people want to get. The table then speaks of granting and denying it,
            as `audit` does. With None it speaks of `classes_[1]`, and names errors by class.

        Returns
        -------
        Cutoffs
            It prints as a table, and has `.auc` and `.to_frame()`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(X, y)
        >>> neuron.cutoffs(X, y, favourable=0).to_frame()["wrongly denied"].round(2).tolist()
        [0.48, 0.12, 0.0, 0.0]
        """
        card = self._fitted_card()
        require_two_classes(self.classes_)
        if favourable is not None:
            favourable = class_index_of(card.neuron, favourable)
        scores = self._scores(X)
        labels = self.classes_.tolist()
        truth = class_numbers(known_labels(X, y, len(scores), labels), labels)
        return Cutoffs.of(card, scores, truth, favourable)

    def _aligned(self, X: TableLike) -> Table:
        """A frame stays as it is, since it may lack the columns that have no weight."""
        self._require_fit()
        table = read_table(X)
        return table if self.domain_.reads_by_name(table) else super()._aligned(table)

    def _scores(self, X: TableLike) -> Integers:
        neuron = self.neuron_
        return neuron.scores(neuron.domain.encode(self._aligned(X), neuron.support))

    def _from_scores(self, X: TableLike, answer: Callable[[Card, Integers], Array]) -> Array:
        """An answer for each row, given its scores. It is lazy if `X` is a Dask collection."""
        card = self._fitted_card()
        if not is_partitioned(X):
            return answer(card, self._scores(X))
        # A copy, so that fitting again does not change an answer that is yet to be computed.
        model = copy.copy(self)
        no_scores = np.empty((0, *card.neuron.weights.shape[:-1]), np.int64)
        return map_rows(lambda rows: model._from_scores(rows, answer), X, answer(card, no_scores))

    def predict(self, X: TableLike) -> Labels:
        """The class of each row.

        Parameters
        ----------
        X : table
            A frame needs only the columns that have points. A Dask collection gives a lazy array.

        Returns
        -------
        array (rows,)

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.predict([[0, 0, 1], [1, 1, 0]]).tolist()
        [0, 1]
        """
        return self._from_scores(X, Card.predictions)

    def predict_proba(self, X: TableLike) -> Floats:
        """The probability of each class. The naive Bayes methods tend to be overconfident.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        array (rows, classes)

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.predict_proba([[0, 1, 0]]).round(2).tolist()
        [[0.12, 0.88]]
        """
        return self._from_scores(X, Card.probabilities)

    def decision_function(self, X: TableLike) -> Floats:
        """The scores minus `threshold_`. With two classes, plus a half, so that it is never 0.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        array (rows,), or (rows, classes) for more than two classes

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.decision_function([[0, 0, 1], [1, 1, 0]]).tolist()
        [-0.5, 2.5]
        """
        return self._from_scores(X, Card.margins)

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> float:
        """The share of rows that are predicted rightly.

        Parameters
        ----------
        X : table
        y : column of labels
            A label that is not in `classes_` is refused.
        sample_weight : column of numbers or None

        Returns
        -------
        float

        Examples
        --------
        >>> import expwidgets as ew
        >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
        >>> neuron.score([[0, 0, 1], [1, 1, 0]], [1, 1])
        0.5
        """
        table = self._aligned(X)
        labels = known_labels(X, y, len(table), self.classes_.tolist())
        if not len(table):
            raise ValueError("X has no rows. Give some to score the model on.")
        weights = read_weights(X, sample_weight, len(table))
        return float(np.average(self.predict(table) == labels, weights=weights))

    def __str__(self) -> str:
        return f"{self!r}\n{self.card_}" if hasattr(self, "schema_") else repr(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        bundle = {"text/plain": str(self)}
        if hasattr(self, "schema_"):
            bundle["text/html"] = self.card_._repr_html_()
        return bundle


def _cutoff_near(chance: float, card: Card) -> float:
    """The nearest chance of the second class that gives the card's threshold, for a refit."""
    threshold = card.neuron.threshold
    excluded, included = card.probabilities(np.array([threshold - 1, threshold]))[:, 1]
    cutoff = np.clip(chance, np.nextafter(excluded, 1), included)
    return float(min(cutoff, np.nextafter(1, 0)))
