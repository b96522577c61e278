"""How likely a prediction is, given some features."""

from numbers import Real

import numpy as np

from ...data.arrays import Codes, Label, RowLike, TableLike
from ...data.table import read_table
from ...logic import chance_answers
from ...logic.answers import Shapley
from ...logic.background import Background
from ...logic.class_labels import class_index_of
from ...logic.reason import Reason
from ...progress import progress, working
from .base import Questions


class ChanceQuestions(Questions):
    @working("Explaining")
    def probable(
        self,
        x: RowLike,
        probability: float = 0.95,
        background: TableLike = None,
        *,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Reason:
        """A short set of the row's features that gives its prediction with at least this chance.

        Parameters
        ----------
        x : row
        probability : float
        background : table or images
            The other features are independent, and as frequent as in these rows. Without them,
            they are uniform.
        within, cutoff : float
            As in `sufficient`.

        Returns
        -------
        Reason
            Its `probability` is exact where the model has a circuit within the limits. Otherwise
            `exact` is False, and it is a lower bound from samples, which holds with 99.9%
            confidence.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([1, 1, 1], threshold=2)).probable([1, 1, 1], 0.7)
        Reason(1 where x0 = 1, with probability 0.75 under uniform inputs)
        """
        if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
            raise ValueError(f"probability must be from 0 to 1, such as 0.95, not {probability!r}.")
        query = self._query(x, None, within, cutoff)
        distribution = Background.of(self.domain, background)
        return query.probable(float(probability), distribution)

    @working("Explaining")
    def shapley(self, x: RowLike, background: TableLike = None, *, label: Label = None) -> Shapley:
        """Each feature's share in the chance of the row's prediction, or in a regressor's value.

        Parameters
        ----------
        x : one row, or many
        background : table or images
            As in `probable`.
        label : label
            The class to explain, if not the prediction.

        Returns
        -------
        Shapley
            Exact where the model has a circuit within the limits. Otherwise it is estimated from
            samples, and has each value's standard `error`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, 1], threshold=2)).shapley([1, 0]).values
        array([0.5, 0. ])
        """
        engine = self._engine
        if label is not None and engine.predicts_numbers:
            raise ValueError("label= names a class, and a regressor has none. Leave it out.")
        class_index = None if label is None else class_index_of(engine, label)
        distribution = Background.of(self.domain, background)
        codes = self._one_row_or_many(x)
        if codes.ndim == 1:
            return chance_answers.shapley(engine, codes, class_index, distribution)
        with progress(codes, "Explaining", "row") as rows:
            found = [chance_answers.shapley(engine, row, class_index, distribution) for row in rows]
        return Shapley.stacked(found)

    def _one_row_or_many(self, x: RowLike | TableLike) -> Codes:
        """The codes (features,) of what is one row, and otherwise (rows, features)."""
        try:
            return self.domain.encode_row(x, self._engine.support)
        except (ValueError, TypeError):
            is_many = isinstance(x, list) or np.ndim(x) > 1
            if not is_many or len(read_table(x)) < 2:
                raise
        return self._codes(x)
