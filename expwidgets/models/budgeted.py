"""The scikit-learn classifier with integer weights under a budget."""

import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import ClassifierMixin

from ..data.table import Array, listing
from ..logic.neuron import Neuron
from .budget_table import BudgetTable, best_units
from .encoder import Encoder
from .estimator import Estimator
from .likelihoods import LIKELIHOODS, Counts
from .targets import read_labels


class BudgetedNeuron(ClassifierMixin, Estimator):
    """The most likely naive Bayes classifier whose integer weights fit in a budget.

    Parameters
    ----------
    budget : int
        The most that the sizes of the weights may sum to.
    method : "naive_bayes" or "symmetric"
        "symmetric" is the poster's model, in which the bias spends budget too. "naive_bayes"
        gives each variable a free offset, and is the more accurate.
    grade : float
        Units per unit of log-odds. A higher grade is finer, and needs more budget.

    Attributes
    ----------
    weights_ : int array (variables,)
    threshold_ : int
        The prediction is `classes_[1]` where `variables @ weights_ >= threshold_`.
    classes_, domain_, neuron_, table_
    """

    def __init__(self, budget: int = 30, method: str = "naive_bayes", grade: float = 1) -> None:
        self.budget = budget
        self.method = method
        self.grade = grade

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """The poster's neuron. Keywords override its parameters."""
        settings: dict[str, Any] = {"method": "symmetric", **overrides}
        return cls(**settings)

    def _check_parameters(self) -> None:
        if not isinstance(self.budget, Integral) or self.budget < 0:
            raise ValueError(f"budget must be a whole number, 0 or more, not {self.budget!r}.")
        if not isinstance(self.method, str) or self.method not in LIKELIHOODS:
            raise ValueError(f"method must be one of {listing([*LIKELIHOODS])}: {self.method!r}.")
        if not isinstance(self.grade, Real) or not 1e-3 <= self.grade <= 1e6:
            raise ValueError(f"grade must be a number from 0.001 to 1e6, not {self.grade!r}.")

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on 0/1 rows, a frame of them or images (n, height, width), and two classes."""
        self._check_parameters()
        encoder = Encoder()
        variables = np.asarray(encoder.fit_transform(X))
        classes, positions = read_labels(X, y, len(variables))
        if len(classes) > 2:
            raise ValueError(
                f"y has {len(classes)} classes ({listing(classes)}), and a BudgetedNeuron takes "
                "two. Fit one class against the rest (y == label), or use ExpDNNClassifier."
            )
        model = LIKELIHOODS[self.method](Counts.of(variables, positions), self.grade)
        units = best_units(model, int(self.budget))
        # Rounding keeps an exact tie from falling to either side by chance.
        boundary = round(model.boundary(units), 9)

        self.schema_, self.domain_, self.classes_ = encoder.schema_, encoder.domain_, classes
        self.weights_ = (model.signs * units)[1:]
        self.threshold_ = math.ceil(boundary)
        # How far the boundary lies below the threshold. It is never on a whole score, so the
        # probability falls strictly on the predicted side.
        self._slack = min(max(self.threshold_ - boundary, 1e-6), 1 - 1e-6)
        self._likelihood, self._budget = model, int(self.budget)
        self._table: BudgetTable | None = None
        return self

    @property
    def neuron_(self) -> Neuron:
        """The fitted function alone."""
        self._require_fit()
        return Neuron(self.weights_, self.threshold_, self.domain_, self.classes_)

    @property
    def table_(self) -> BudgetTable:
        """The dynamic programme's table, built when first asked for."""
        self._require_fit()
        if self._table is None:
            self._table = BudgetTable.of(self._likelihood, self._budget, self.domain_.variables)
        return self._table

    def _decision(self) -> Neuron:
        return self.neuron_

    def _margins(self, X: Any) -> Array:
        neuron = self.neuron_
        return neuron.scores(neuron.domain.encode(X)) - neuron.threshold

    def predict(self, X: Any) -> Array:
        return self.neuron_.predict(X)

    def decision_function(self, X: Any) -> Array:
        """The score minus `threshold_`, plus a half: positive where `classes_[1]` is predicted."""
        return self._margins(X) + 0.5

    def predict_proba(self, X: Any) -> Array:
        """The naive Bayes model's own probabilities, (rows, 2). They tend to be overconfident."""
        log_odds = (self._margins(X) + self._slack) * self._likelihood.scale
        return expit(np.column_stack([-log_odds, log_odds]))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return {**state, "_table": None} if "_table" in state else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
