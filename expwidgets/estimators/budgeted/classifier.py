"""The scikit-learn classifier with integer weights under a budget."""

import copy
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from ...analysis.cutoffs import Cutoffs
from ...analysis.score_card import ScoreCard
from ...data.arrays import Array
from ...data.domain import Domain
from ...data.table import Table, read_table
from ...data.wording import listing, plain
from ...encoding.encoder import DEFAULT_THRESHOLDS, Encoder
from ...encoding.estimator import Estimator
from ...encoding.targets import (
    check_classes,
    distinct_labels,
    known_labels,
    read_labels,
    read_weights,
)
from ...encoding.training_table import read_training_table
from ...logic.class_labels import class_index_of
from ...logic.neurons.card import Card
from ...logic.neurons.neuron import Neuron
from ...progress import working
from .budget_table import BudgetTable
from .counts import Counts
from .encoded_rows import Training
from .naive_bayes import NaiveFit
from .parameters import check_budget, check_cutoff, resolve
from .partitions import Partitions, count_rows, is_partitioned
from .solution import Settings, Solution

# The counts of a class with fewer rows would give those rows away.
_FEWEST_ROWS_SAVED = 3


class NeuronEstimator(ClassifierMixin, Estimator):
    """A fitted neuron, however its budget was chosen."""

    _saved: ClassVar[tuple[str, ...]] = (
        *("domain_", "classes_", "weights_", "threshold_", "scale_", "intercept_", "notes_"),
        *("_settings", "_counts"),
    )
    cutoff: float | None
    domain: Domain | None
    _card: Card
    _counts: Counts | None

    def _encoder(self) -> Encoder:
        """The encoder that the parameters describe: already fitted, if they give the domain."""
        parameters = self.get_params(deep=False)
        names = "thresholds", "categorical", "groups", "unknown"
        encoder = Encoder(**{name: parameters[name] for name in names})
        if not isinstance(self.domain, Domain | None):
            raise ValueError("domain must be None or a Domain, such as Encoder().fit(X).domain_.")
        if encoder.thresholds is None:
            raise ValueError("a neuron needs thresholds for its numbers. Give a count or a dict.")
        if self.domain and self.domain.fallback is None and encoder.unknown != "error":
            raise ValueError("with domain=, give unknown= to the Encoder that fits the domain.")
        return encoder if self.domain is None else encoder.fix(self.domain)

    def _read(self, X: Any, y: Any, sample_weight: Any, budget: int) -> tuple[Encoder, Training]:
        table, encoder = read_training_table(X, y), self._encoder()
        classes, positions = read_labels(X, y, len(table))
        weights = read_weights(X, sample_weight, len(table))
        if self.domain is None:
            encoder.fit(table, sample_weight=weights)
        if weights is not None and not weights.all():
            # These rows did not shape the domain, and may lie outside it.
            counted = np.flatnonzero(weights)
            table, positions, weights = table.take(counted), positions[counted], weights[counted]
        domain = encoder.domain_
        codes = domain.encode(table)
        counts = Counts.of(domain, codes, classes, positions, weights)
        if not counts.rows.all():
            raise ValueError(f"class {plain(classes[counts.rows.argmin()])!r} has no weight.")
        settings = resolve(self, budget, domain, counts)
        return encoder, Training(domain, codes, positions, weights, counts, settings)

    def _adopt(self, encoder: Any, counts: Counts, settings: Settings, solution: Solution) -> Self:
        self.schema_, self.domain_ = encoder.schema_, encoder.domain_
        self.notes_, self.pooled_, self.classes_ = encoder.notes_, encoder.pooled_, counts.classes
        card = solution.card(encoder.domain_, counts.classes)
        self._card = card.with_threshold(card.threshold_at(self.cutoff)) if self.cutoff else card
        self._counts, self._settings = counts, settings
        self._tables: dict[int, BudgetTable] = {}
        return self

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if self._counts is not None and self._counts.rows.min() < _FEWEST_ROWS_SAVED:
            state["_counts"] = None
        return state

    def _restore(self) -> None:
        self.schema_, self.pooled_, self._tables = self.domain_.schema, {}, {}
        # A file gives the parts of the card one by one.
        parts = [
            vars(self).pop(name) for name in ("weights_", "threshold_", "scale_", "intercept_")
        ]
        self._card = Solution(*parts).card(self.domain_, self.classes_)

    @property
    def neuron_(self) -> Neuron:
        """The fitted function alone."""
        self._require_fit()
        return self._card.neuron

    @property
    def weights_(self) -> Array:
        return self.neuron_.weights

    @property
    def threshold_(self) -> Any:
        return self.neuron_.threshold

    @property
    def scale_(self) -> float:
        self._require_fit()
        return self._card.scale

    @property
    def intercept_(self) -> float:
        self._require_fit()
        return self._card.intercept

    def _decision(self) -> Neuron:
        return self.neuron_

    @property
    def _solution(self) -> Card:
        self._require_fit()
        return self._card

    def _saved_counts(self) -> Counts:
        if self._counts is None:
            raise ValueError(
                f"a class had fewer than {_FEWEST_ROWS_SAVED} rows, so the saved file holds no "
                "counts: they would give those rows away. Fit again for a table or partial_fit."
            )
        return self._counts

    def table_of(self, label: Any = None) -> BudgetTable:
        """The budget table: with more than two classes, that of `label` against the rest."""
        self._require_fit()
        labels, position = self.classes_.tolist(), 0
        if len(labels) > 2:
            if label not in labels:
                raise ValueError(f"each class has a table: table_of(one of {listing(labels, 10)}).")
            position = labels.index(label)
        if position not in self._tables:
            fit = NaiveFit(self.domain_, self._saved_counts(), self._settings)
            self._tables[position] = fit.table(position, self._settings.budget)
        return self._tables[position]

    @property
    def table_(self) -> BudgetTable:
        """The dynamic programme's table. For method="logistic", the naive Bayes one."""
        self._require_fit()
        if len(self.classes_) > 2:
            raise AttributeError("with more than two classes, each has a table: table_of(label).")
        return self.table_of()

    @property
    def fitted_budget_(self) -> int:
        self._require_fit()
        return self._settings.budget

    @property
    def is_refined_(self) -> bool:
        """Whether a search went on from the table, so that its weights are not the table's."""
        self._require_fit()
        return self._settings.method == "logistic"

    @property
    def card_(self) -> ScoreCard:
        """The model as a score card: points per condition, and score to risk."""
        self._require_fit()
        return ScoreCard.of(self._card, self.notes_, self.pooled_)

    def with_cutoff(self, risk: float, label: Any = None) -> Self:
        """A copy that predicts `label`, by default `classes_[1]`, from this probability of it up.

        Only the threshold moves.
        """
        self._require_fit()
        check_cutoff(risk, self.classes_)
        if not class_index_of(self.neuron_, label):
            risk = 1 - risk
        moved = copy.deepcopy(self)
        moved.cutoff = risk
        moved._card = self._card.with_threshold(self._card.threshold_at(risk))
        return moved

    def cutoffs(self, X: Any, y: Any) -> Cutoffs:
        """The card tried on these rows: its AUC, how each score turned out, and what a cutoff
        there would do."""
        scores, labels = self._scores(X), self.classes_.tolist()
        check_cutoff(0.5, self.classes_)
        is_second = known_labels(X, y, len(scores), labels) == labels[1]
        return Cutoffs.of(self._card, labels[1], scores, is_second)

    def _aligned(self, X: Any) -> Table:
        """A frame stays as it is, since it may lack the columns that have no weight."""
        self._require_fit()
        table = read_table(X)
        return table if self.domain_.reads_by_name(table) else super()._aligned(table)

    def _scores(self, X: Any) -> Array:
        neuron = self.neuron_
        return neuron.scores(self.domain_.encode(self._aligned(X), neuron.support))

    def predict(self, X: Any) -> Array:
        return self.neuron_.predict(self._aligned(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return super().score(*self._paired(X, y), sample_weight=sample_weight)

    def decision_function(self, X: Any) -> Array:
        """The scores minus `threshold_`. With two classes, plus a half, so that it is never 0."""
        margins = self._scores(X) - self.threshold_
        return margins + (0.5 if margins.ndim == 1 else 0.0)

    def predict_proba(self, X: Any) -> Array:
        """Calibrated for method="logistic". The naive Bayes methods tend to be overconfident."""
        scores = self._scores(X)
        return self._card.probabilities(scores)

    def __str__(self) -> str:
        return f"{self!r}\n{self.card_}" if hasattr(self, "schema_") else repr(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = {"text/html": self.card_._repr_html_()} if hasattr(self, "schema_") else {}
        return {"text/plain": str(self), **html}

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return {**state, "_tables": {}} if "_tables" in state else state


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
        Units per unit of log-odds in the naive Bayes fit. "logistic" finds its own scale.
    max_features : int or None
        The most features that may get weight, over all classes.
    monotonic_cst : dict by column, sequence or None
        1 where a larger value may never lower the score, and -1 where it may never raise it.
    class_weight : None, "balanced" or dict
    cutoff : float or None
        The probability from which `classes_[1]` is predicted. None is a half.
    thresholds, categorical, groups, unknown
        How columns become features. See `Encoder`.
    domain : Domain or None
        A fitted encoder's `domain_`, to use in place of fitting one.
    n_jobs : int or None
        joblib workers for the classes. The result does not depend on it.

    Attributes
    ----------
    weights_ : int array (variables,), or (classes, variables) for more than two classes
    threshold_ : int, or int array (classes,)
        Two classes: the prediction is `classes_[1]` where `variables @ weights_ >= threshold_`.
        More: the highest of `variables @ weights_.T - threshold_` wins, a tie going to the first.
    scale_, intercept_ : float
        The log-odds of a point, and with two classes, of no points.
    classes_, domain_, notes_, pooled_, neuron_, table_, card_
    """

    def __init__(
        self,
        budget: int = 30,
        method: str = "logistic",
        grade: float = 1,
        max_features: int | None = None,
        monotonic_cst: Any = None,
        *,
        class_weight: Any = None,
        cutoff: float | None = None,
        thresholds: Any = DEFAULT_THRESHOLDS,
        categorical: Any = (),
        groups: Mapping[Hashable, Any] | None = None,
        unknown: str = "error",
        domain: Domain | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """The poster's neuron. Keywords override its parameters."""
        settings: dict[str, Any] = {"method": "symmetric", **overrides}
        return cls(**settings)

    @working("Fitting")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on a frame, an array or images. The naive Bayes methods also take Dask's."""
        budget = check_budget(self.budget)
        if not is_partitioned(X):
            encoder, training = self._read(X, y, sample_weight, budget)
            solution = training.solve(budget, n_jobs=self.n_jobs)
            return self._adopt(encoder, training.counts, training.settings, solution)
        if not self._needs_only_counts():
            raise ValueError(
                "method='logistic' needs the rows in memory, and X is a Dask collection. Use "
                "method='naive_bayes', or fit on a sample after .compute()."
            )
        parts, encoder = Partitions(X, y, sample_weight), self._encoder()
        if self.domain is None:
            parts.fit_encoder(encoder)
        return self._fit_counts(encoder, parts.count(encoder.domain_))

    def _needs_only_counts(self) -> bool:
        return self.method != "logistic"

    def _fit_counts(self, encoder: Any, counts: Counts) -> Self:
        check_classes(counts.classes)
        settings = resolve(self, check_budget(self.budget), encoder.domain_, counts)
        solution = NaiveFit(encoder.domain_, counts, settings).solve(settings.budget)
        return self._adopt(encoder, counts, settings, solution)

    @available_if(_needs_only_counts)
    @working("Fitting")
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add rows to the counts of a naive Bayes method, and solve again.

        The first call fixes the domain, unless `domain` gives it, and the classes: those in its
        `y`, unless `classes` lists them.
        """
        if hasattr(self, "schema_"):
            encoder: Any = self
            self._aligned(X)
            known = self._saved_counts()
        else:
            encoder = self._encoder()
            if self.domain is None:
                encoder.fit(X, sample_weight=sample_weight)
            given = y if classes is None else classes
            labels = distinct_labels(None, given, len(np.asarray(given)))[0]
            empty = np.zeros((len(labels), len(encoder.domain_.variables)))
            known = Counts(labels, empty.sum(axis=1), empty)
        added = count_rows(encoder.domain_, X, y, sample_weight)
        if new := [c for c in added.classes.tolist() if c not in known.classes.tolist()]:
            raise ValueError(
                f"y holds the new class {listing(new)}. List all in the first classes=."
            )
        return self._fit_counts(encoder, known + added)
