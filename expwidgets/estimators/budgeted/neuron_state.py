"""What a budgeted estimator holds: how it is set by a fit, read by the user, and stored."""

import copy
import warnings
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any, Self, cast

from ...analysis.score_card import ScoreCard, one_class_notice
from ...data.arrays import ColumnLike, Integers, Label, TableLike
from ...data.domain import Domain
from ...data.table import read_table
from ...data.wording import listing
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
from .parameters import encoder_of, resolve
from .solution import Settings, Solution


class NeuronState(Estimator):
    """The fitted attributes. Points, threshold and calibration all come from one `_card`."""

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
        settings_for = partial(resolve, parameters, budget, encoder.domain_)
        training = Training.of(
            encoder.domain_, table, classes, class_indices, weights, settings_for
        )
        return encoder, training

    def _read_again(
        self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None
    ) -> Training:
        """Rows, under the domain and the settings that the model was fitted with."""
        self._require_fit()
        table = read_table(X)
        classes = self.classes_.tolist()
        class_indices = class_numbers(known_labels(X, y, len(table), classes), classes)
        weights = read_weights(X, sample_weight, len(table))
        return Training.of(
            self.domain_, table, self.classes_, class_indices, weights, lambda _: self._settings
        )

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

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_card" in state:
            state.update(_tables={}, _counts=self._shareable_counts())
        return state

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # A copy stays in this process, so it keeps the counts that a pickle leaves out.
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(copy.deepcopy(vars(self), memo))
        return duplicate

    def _fitted_card(self) -> Card:
        self._require_fit()
        return self._card

    def _decision(self) -> Neuron:
        return self.neuron_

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
        return cast("int | Integers", self.neuron_.threshold)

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
        is_listed = isinstance(label, int | str) and label in labels
        class_index = labels.index(label) if is_listed else class_index_of(self.neuron_, label)
        position = class_index if len(labels) > 2 else 0
        if position not in self._tables:
            fit = NaiveFit(self.domain_, self._required_counts(), self._settings)
            self._tables[position] = fit.table(position, self._settings.budget)
        return self._tables[position]
