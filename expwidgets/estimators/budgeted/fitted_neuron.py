"""What a fitted neuron answers about rows, however its budget was chosen."""

import copy
import warnings
from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.base import ClassifierMixin

from ...analysis.cutoffs import Cutoffs
from ...analysis.score_card import one_class_notice
from ...data.arrays import Array, ColumnLike, Floats, Integers, Label, Labels, TableLike
from ...data.table import Table, read_table
from ...encoding.targets import class_numbers, known_labels, read_weights
from ...logic.class_labels import class_index_of
from ...logic.neurons.card import Card
from .parameters import check_cutoff, require_two_classes
from .partitions import is_partitioned, map_rows
from .variants import NeuronVariants


class NeuronEstimator(ClassifierMixin, NeuronVariants):
    """Predictions, probabilities and cutoffs, all worked out from the scores on the card."""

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
        table = read_table(X, self.schema_)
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
