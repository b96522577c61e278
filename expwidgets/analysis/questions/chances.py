"""How likely a prediction is, given some features."""

from numbers import Real

from ...data.arrays import Label, RowLike, TableLike
from ...logic.answers import Shapley
from ...logic.class_labels import class_index_of
from ...logic.diagrams.chances import Marginals
from ...logic.reason import Reason
from ...progress import working
from .base import Questions


class ChanceQuestions(Questions):
    @working("Explaining")
    def probable(
        self, x: RowLike, probability: float = 0.95, background: TableLike = None
    ) -> Reason:
        """A short set of the row's features that gives its prediction with at least this chance.

        Parameters
        ----------
        x : row
        probability : float
        background : table or images
            The other features are independent, and as frequent as in these rows. Without them,
            they are uniform.

        Returns
        -------
        Reason

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([1, 1, 1], threshold=2)).probable([1, 1, 1], 0.7)
        Reason(1 where x0 = 1, with probability 0.75 under uniform inputs)
        """
        if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
            raise ValueError(f"probability must be from 0 to 1, such as 0.95, not {probability!r}.")
        return self._query(x).probable(float(probability), Marginals.of(self.domain, background))

    @working("Explaining")
    def shapley(self, x: RowLike, background: TableLike = None, *, label: Label = None) -> Shapley:
        """Each feature's share in the chance of the row's prediction.

        Parameters
        ----------
        x, background
            As in `probable`.
        label : label
            The class to explain, if not the prediction.

        Returns
        -------
        Shapley

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, 1], threshold=2)).shapley([1, 0]).values
        array([0.5, 0. ])
        """
        query = self._query(x)
        class_index = query.class_index if label is None else class_index_of(query.engine, label)
        return query.shapley(class_index, Marginals.of(self.domain, background))
