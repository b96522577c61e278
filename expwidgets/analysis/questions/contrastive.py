"""Which changes alter a prediction."""

from collections.abc import Iterator

from ...data.arrays import FeatureNames, Floats, Label, RowLike, TableLike
from ...data.table import read_row
from ...logic.answers import Contrast
from ...logic.class_labels import class_index_of
from ...progress import working
from .base import Costs, Questions


class ContrastiveQuestions(Questions):
    def contrastive(
        self,
        x: RowLike,
        *,
        costs: Costs = None,
        fixed: FeatureNames = (),
        label: Label = None,
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Contrast:
        """The fewest features whose change alters the prediction, and the row after that change.

        Parameters
        ----------
        x : row
        costs : dict by feature, or one number per feature
            With them, the change is the cheapest and not the smallest.
        fixed : features
            Those that may not change. Raises NoReasonError if that leaves no change.
        label : label
            The class that the row must get. By default, any other will do.
        radius, within, cutoff : float
            As in `sufficient`.

        Returns
        -------
        Contrast

        Examples
        --------
        >>> import expwidgets as ew
        >>> why = ew.Explainer(ew.Neuron([3, -2, 1, 1], threshold=2))
        >>> why.contrastive([1, 0, 0, 1], fixed="x0")
        Contrast(0 instead of 1 if x1 = 1 and x3 = 0)
        """
        table = read_row(x, self.domain.image_shape)
        query = self._query(x, radius, within, cutoff, table)
        class_index = None if label is None else class_index_of(query.engine, label)
        contrast = query.contrastive(self._features(fixed), self._costs(costs), class_index)
        return self._with_counterfactual(contrast, x, query, table)

    def contrastive_reasons(
        self,
        x: RowLike,
        *,
        fixed: FeatureNames = (),
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Iterator[Contrast]:
        """Every change with no feature to spare, starting with that of `contrastive`.

        Parameters
        ----------
        x, fixed, radius, within, cutoff
            As in `contrastive`.

        Returns
        -------
        iterator of Contrast

        Examples
        --------
        >>> import expwidgets as ew
        >>> list(ew.Explainer(ew.Neuron([1, 1], threshold=2)).contrastive_reasons([1, 1]))
        [Contrast(0 instead of 1 if x0 = 0), Contrast(0 instead of 1 if x1 = 0)]
        """
        query = self._query(x, radius, within, cutoff)
        contrasts = query.contrastive_reasons(self._features(fixed))
        return (self._with_counterfactual(contrast, x, query) for contrast in contrasts)

    @working("Explaining")
    def robustness(
        self, X: TableLike, *, within: float | None = None, cutoff: float | None = None
    ) -> Floats:
        """For each row, the fewest features to change its prediction.

        Parameters
        ----------
        X : table or images
        within, cutoff : float
            As in `sufficient`.

        Returns
        -------
        array (rows,)
            Infinity where no change will do.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([1, 1, 1], threshold=1)).robustness([[0, 0, 0], [1, 1, 1]])
        array([1., 3.])
        """
        return self._engine.deciding(within, cutoff).robustness(self._codes(X))
