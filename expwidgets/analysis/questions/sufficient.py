"""Which features force a prediction."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...data.arrays import FeatureNames, Points, RowLike, TableLike
from ...logic.reason import Reason
from ...progress import in_parallel, working
from .base import Costs, Questions


class SufficientQuestions(Questions):
    def sufficient(
        self,
        x: RowLike,
        *,
        costs: Costs = None,
        exclude: FeatureNames = (),
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Reason:
        """A short set of the row's features that forces its prediction.

        Parameters
        ----------
        x : row
        costs : dict by feature, or one number per feature
            With them, the reason is the cheapest and not the shortest.
        exclude : features
            Those that the reason may not hold. Raises NoReasonError if that leaves none.
        radius : float
            The other numbers move by at most this share of their ranges. Categories stay free.
        within, cutoff : float
            For a regressor, the decision: the prediction stays within that of its value, or on
            its side of the cutoff.

        Returns
        -------
        Reason
            It always holds. `proven_minimal` and `proven_smallest` say how short it is known to be.

        Examples
        --------
        >>> import expwidgets as ew
        >>> why = ew.Explainer(ew.Neuron([3, -2, 1, 1], threshold=2))
        >>> why.sufficient([1, 0, 0, 1])
        Reason(1 because x0 = 1 and x1 = 0)
        >>> why.sufficient([1, 0, 0, 1], exclude="x1")
        Reason(1 because x0 = 1 and x3 = 1)
        """
        excluded = self._features(exclude)
        if costs is not None or excluded or radius is not None:
            query = self._query(x, radius, within, cutoff)
            return query.sufficient(excluded, self._costs(costs))
        row = self.domain.encode_row(x, self._engine.support)
        (reason,) = self._engine.deciding(within, cutoff).reasons(row[None])
        assert reason is not None
        return reason

    @working("Explaining")
    def sufficient_per_row(
        self,
        X: TableLike,
        n_jobs: int | None = None,
        *,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> list[Reason]:
        """What `sufficient` gives for each row.

        Parameters
        ----------
        X : table or images
        n_jobs : int
            joblib workers. The reasons do not depend on it.
        within, cutoff : float
            As in `sufficient`.

        Returns
        -------
        list of Reason

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([1, 1], threshold=1)).sufficient_per_row([[0, 0], [0, 1]])
        [Reason(0 because x0 = 0 and x1 = 0), Reason(1 because x1 = 1)]
        """
        from joblib import delayed

        engine = self._engine.deciding(within, cutoff)
        codes = self._codes(X)
        starts = range(0, len(codes), engine.block_rows)
        tasks = (delayed(engine.reasons)(codes[i : i + engine.block_rows]) for i in starts)
        blocks = in_parallel(tasks, len(starts), n_jobs, "Explaining", "block")
        return list(itertools.chain.from_iterable(blocks))

    def sufficient_reasons(
        self,
        x: RowLike,
        *,
        exclude: FeatureNames = (),
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Iterator[Reason]:
        """Every sufficient reason, one at a time, starting with that of `sufficient`.

        Parameters
        ----------
        x, exclude, radius, within, cutoff
            As in `sufficient`.

        Returns
        -------
        iterator of Reason

        Examples
        --------
        >>> import expwidgets as ew
        >>> list(ew.Explainer(ew.Neuron([1, 1], threshold=1)).sufficient_reasons([1, 1]))
        [Reason(1 because x0 = 1), Reason(1 because x1 = 1)]
        """
        return self._query(x, radius, within, cutoff).sufficient_reasons(self._features(exclude))

    @working("Explaining")
    def count_sufficient(
        self, x: RowLike, *, exclude: FeatureNames = (), per_feature: bool = False
    ) -> int | Points:
        """Exactly how many sufficient reasons there are.

        Parameters
        ----------
        x, exclude
            As in `sufficient`.
        per_feature : bool
            Count, for each feature, the reasons that hold it.

        Returns
        -------
        int, or array (features,) of int

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([1, 1, 1, 1], threshold=2)).count_sufficient([1, 1, 1, 1])
        6
        """
        total, counts = self._query(x).count_sufficient(self._features(exclude))
        return counts if per_feature else total

    def necessary(
        self,
        x: RowLike,
        *,
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> tuple[int, ...]:
        """The columns that are in every sufficient reason. Each alone can change the prediction.

        Parameters
        ----------
        x, radius, within, cutoff
            As in `sufficient`.

        Returns
        -------
        tuple of int
            Their positions in X.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, 1, 1], threshold=3)).necessary([1, 1, 1])
        (0,)
        """
        return self.domain.positions(self._query(x, radius, within, cutoff).necessary())

    @working("Explaining")
    def relevant(self, x: RowLike) -> tuple[int, ...]:
        """The columns that are in some sufficient reason.

        Parameters
        ----------
        x : row

        Returns
        -------
        tuple of int
            Their positions in X.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, 1, 1], threshold=3)).relevant([1, 1, 0])
        (0, 1)
        """
        _, counts = self._query(x).count_sufficient()
        return self.domain.positions(np.flatnonzero(counts).tolist())
