"""Other cards from a fitted one: with points set by hand, or on other features."""

import copy
import warnings
from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np

from ...analysis.score_card import one_class_notice
from ...data.arrays import ColumnLike, TableLike
from ...progress import working
from .alternatives import MOST_ALTERNATIVES, Alternatives, find_alternatives
from .edited_points import PointEdits, edited_weights
from .encoded_rows import Training
from .neuron_state import NeuronState
from .solution import Settings, Solution


class NeuronVariants(NeuronState):
    """Each method leaves the model as it is, and returns fitted copies."""

    def _copy_with(self, training: Training, settings: Settings, solution: Solution) -> Self:
        variant = copy.copy(self)
        # The tallies of `partial_fit` belong to counts that the copy does not have.
        variant.__dict__.pop("_constants", None)
        return variant._adopt(
            self.domain_, self.notes_, training.counts, settings, solution, warn=False
        )

    @working("Calibrating")
    def with_points(
        self,
        points: PointEdits,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None = None,
    ) -> Self:
        """A copy with some points set by hand, and calibrated again.

        The other points stay. The scale, the intercept and the threshold are fitted to the rows by
        logistic loss, at the model's `cutoff`. Points that go against `monotonic_cst` are refused.

        Parameters
        ----------
        points : dict by condition
            A condition is as the card prints it, or any of `domain_.variables`. 0 removes a line.
            With more than two classes, each has a dict by class or a list with a number for each.
        X : table
        y : column of labels
        sample_weight : column of numbers or None

        Returns
        -------
        estimator
            Its `method` is "logistic". Its `budget` and `max_features` rise if the points need it.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> edited = ew.BudgetedNeuron(budget=3).fit(X, y).with_points({"x0 = 1": 2}, X, y)
        >>> edited.weights_.tolist(), edited.budget
        ([2, 2, 0], 4)
        """
        weights = edited_weights(self.neuron_, points, self._settings.signs)
        training = self._read_again(X, y, sample_weight)
        sizes = np.abs(np.atleast_2d(weights))
        budget = max(self._settings.budget, int(sizes.sum(axis=1).max()))
        most = self._settings.max_features
        if most is not None:
            most = max(most, len(np.unique(self.domain_.owners[sizes.any(axis=0)])))
        settings = replace(self._settings, method="logistic", budget=budget, max_features=most)
        edited = self._copy_with(training, settings, training.calibrate(weights))
        edited.set_params(method="logistic", max_features=most)
        if "budget" in edited.get_params(deep=False):
            edited.set_params(budget=budget)
        if edited._card.only_class() is not None:
            warnings.warn(one_class_notice(edited._card), stacklevel=3)
        return edited

    @working("Searching")
    def alternatives(
        self,
        X: TableLike,
        y: ColumnLike,
        n: int = 10,
        sample_weight: ColumnLike | None = None,
    ) -> Alternatives[Self]:
        """Near-best cards on other features, under the same budget, constraints and cutoff.

        Each lacks at least one of this card's features, and no two have the same set. They come
        from a local search, which does not prove them the best.

        Parameters
        ----------
        X : table
            The training rows, as a rule.
        y : column of labels
        n : int
            How many to find. There are fewer if the search runs out of sets of features.
        sample_weight : column of numbers or None

        Returns
        -------
        Alternatives
            A list of fitted neurons, lowest log-loss first, with `.log_loss` and `.accuracy`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> ew.BudgetedNeuron(5, max_features=1).fit(X, y).alternatives(X, y)
        Alternative  Drops  Adds  Log-loss  Accuracy
        0               x1    x0    0.5262     75.0%
        1               x1    x2    0.5623     75.0%
        """
        if not isinstance(n, Integral) or not 1 <= n <= MOST_ALTERNATIVES:
            raise ValueError(f"n must be a whole number, 1 to {MOST_ALTERNATIVES:,}, not {n!r}.")
        training = self._read_again(X, y, sample_weight)
        start = Solution(self.weights_, self.threshold_, self.scale_, self.intercept_)
        solutions = find_alternatives(training, start, int(n))
        models = [self._copy_with(training, self._settings, solution) for solution in solutions]
        rows = training.codes, training.class_indices, training.row_weights
        measures = np.array([model._card.measure(*rows) for model in models]).reshape(-1, 2)
        order = np.argsort(measures[:, 0].astype(np.float32), kind="stable")
        log_loss, accuracy = measures[order].T
        return Alternatives([models[i] for i in order], log_loss, accuracy, self.neuron_)
