"""Questions whose answer is a proven yes or no."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...data.arrays import Codes, ColumnLike, FeatureNames, Label, RowLike, TableLike
from ...data.features import Categorical, Group
from ...encoding.targets import check_target
from ...logic.answers import Verdict
from ...logic.box import Box
from ...logic.class_labels import class_index_of
from ...logic.outcomes import UNKNOWN, UndecidedError, Witness
from ...logic.pairs import Turn
from ...logic.reason import Reason
from ...logic.row_query import RowQuery
from ...progress import working
from ..groups import groups_of, tally
from .base import Questions

_PROXIES = "That does not rule out proxies: other features may carry the same information."


def _undecided(question: str, safe_answer: bool) -> Verdict:
    text = f"Undecided: the search reached its work limit before it settled whether {question}."
    return Verdict(safe_answer, text, decided=False)


class ProofQuestions(Questions):
    def check(
        self,
        x: RowLike,
        reason: Reason | FeatureNames,
        *,
        radius: float | None = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Verdict:
        """Whether some features of the row force its prediction.

        Parameters
        ----------
        x : row
        reason : features, or a Reason
            A Reason's conditions are checked as printed, over the inputs that it speaks of.
        radius, within, cutoff : float
            As in `sufficient`.

        Returns
        -------
        Verdict
            If they do not, it has a counterexample.

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, 1], threshold=2)).check([1, 0], ["x0"])
        Yes: these force 1, whatever the rest is.
        """
        row = self.domain.encode_row(x)
        if not isinstance(reason, Reason):
            query = self._engine.deciding(within, cutoff).query(row, self._radius(radius))
            is_kept = np.isin(np.arange(len(row)), self._features(reason))
            return self._forced_in(query.scope.taking(is_kept, Box.at(self.domain, row)), x, query)
        if reason.domain.features != self.domain.features:
            raise ValueError("the reason is over other ranges or categories. Pass its .features.")
        if reason.within is None:
            engine = self._engine.deciding(within, cutoff)
        else:
            engine = self._engine.deciding(reason.within, None, centre=reason.prediction)
        query = engine.query(row, self._radius(reason.radius if radius is None else radius))
        if not len(reason.rows_covered(row[None])):
            return Verdict(False, f"No: the row does not meet {reason}.", (x,))
        if reason.prediction != query.prediction:
            text = f"No: the row meets it, and is predicted {query.prediction!r}."
            return Verdict(False, text, (x,))
        scope = query.scope if radius is not None or reason.radius is None else reason.scope
        return self._forced_in(replace(reason, scope=scope).box, x, query)

    def _forced_in(self, box: Box, x: RowLike, query: RowQuery) -> Verdict:
        try:
            change = query.change_within(box)
        except UndecidedError:
            return _undecided(f"these force {query.prediction!r}", safe_answer=False)
        if change is None:
            rest = "whatever the rest is" if query.radius is None else "within that radius"
            return Verdict(True, f"Yes: these force {query.prediction!r}, {rest}.")
        text = f"No: the prediction would be {change.alternative!r} if {change}."
        return Verdict(False, text, (self._with_counterfactual(change, x, query).counterfactual,))

    @property
    def _inputs(self) -> str:
        """What a proof about the whole model ranges over, where that needs saying."""
        if self.domain.is_binary:
            return " on 0/1 inputs"
        low, high = self.domain.ranges
        is_bounded = np.isfinite(low) | np.isfinite(high)
        return ", for numbers within their ranges" if is_bounded.any() else ""

    def _turn_verdict(self, answer: bool, feature: int, pair: Codes) -> Verdict:
        before, after = self._engine.predictions(pair).tolist()
        first, second = (self.domain.summary(codes, [feature]) for codes in pair)
        text = (
            f"one input gets {before!r} with {first}, and {after!r} with {second}, all else equal."
        )
        word = "Yes" if answer else "No"
        return Verdict(answer, f"{word}: {text}", tuple(map(self.domain.row, pair)))

    @working("Explaining")
    def depends_on(
        self,
        features: FeatureNames,
        x: RowLike = None,
        *,
        X: TableLike = None,
        groups: ColumnLike = None,
    ) -> Verdict:
        """Whether these features alone can change any decision.

        Parameters
        ----------
        features : features
        x : row
            Ask about this one decision.
        X : table or images
            The witness is made from one of these rows, if any will do.
        groups : one value per row of X
            The verdict then has each group's decision `rates`.

        Returns
        -------
        Verdict

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, 1], threshold=2)).depends_on("x0")
        Yes: one input gets 0 with x0 = 0, and 1 with x0 = 1, all else equal.
        """
        indices = self._features(features)
        names = " or ".join(str(self.domain.features[f].name) for f in indices)
        rows = None if X is None else self.domain.encode(X)
        rates = None if groups is None else self._rates(X, rows, groups)
        if x is None:
            verdict = self._changes_any_decision(indices, names, rows)
        else:
            verdict = self._changes_decision(indices, names, x)
        return replace(verdict, rates=rates)

    def _rates(
        self, X: TableLike, rows: Codes | None, groups: ColumnLike
    ) -> dict[Any, dict[Label, float]]:
        if rows is None:
            raise ValueError("groups needs the rows too: pass X.")
        check_target(X, groups, len(rows), "groups")
        names, group_of_row = groups_of(groups)
        labels = self._engine.labels
        counts = tally(group_of_row, self._engine.decide(rows), (len(names), len(labels)))
        shares = (counts / counts.sum(axis=1, keepdims=True)).tolist()
        return {
            name: dict(zip(labels, by_class, strict=True))
            for name, by_class in zip(names, shares, strict=True)
        }

    def _changes_decision(self, features: list[int], names: str, x: RowLike) -> Verdict:
        query = self._query(x)
        is_free = np.isin(np.arange(len(query.row)), features)
        try:
            change = query.change_within(
                Box.at(self.domain, query.row).taking(is_free, query.scope)
            )
        except UndecidedError:
            return _undecided(f"{names} can change this decision", safe_answer=True)
        if change is None:
            return Verdict(False, f"No value of {names} changes this decision. {_PROXIES}")
        counterfactual = self._with_counterfactual(change, x, query).counterfactual
        text = f"Yes: the prediction would be {change.alternative!r} if {change}."
        return Verdict(True, text, (x, counterfactual))

    def _changes_any_decision(self, features: list[int], names: str, rows: Codes | None) -> Verdict:
        verdict = Verdict(
            False, f"No value of {names} changes any decision{self._inputs}. {_PROXIES}"
        )
        for feature in features:
            outcome = self._engine.search_turn(Turn(feature), rows)
            if isinstance(outcome, Witness):
                return self._turn_verdict(True, feature, outcome.codes)
            if outcome is UNKNOWN:
                verdict = _undecided(f"{names} can change a decision", safe_answer=True)
        return verdict

    @working("Explaining")
    def monotone(
        self,
        feature: FeatureNames,
        increasing: bool = True,
        *,
        label: Label = None,
        X: TableLike = None,
    ) -> Verdict:
        """Whether raising a feature never takes an input out of a class.

        Parameters
        ----------
        feature : name or position
            A gap has no place in its order.
        increasing : bool
            False asks about lowering it.
        label : label
            The class. With two, it defaults to the second.
        X : table or images
            The witness is made from one of these rows, if any will do.

        Returns
        -------
        Verdict

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, -1], threshold=2)).monotone("x0")
        Yes: raising x0 never loses 1 on 0/1 inputs.
        """
        index = self.domain.find(feature)
        name = self.domain.features[index].name
        if isinstance(self.domain.features[index], Categorical | Group):
            raise ValueError(f"the categories of {name!r} have no order. Ask depends_on.")
        class_index = class_index_of(self._engine, label)
        turn = Turn(index, "up" if increasing else "down", class_index)
        outcome = self._engine.search_turn(turn, None if X is None else self.domain.encode(X))
        if isinstance(outcome, Witness):
            return self._turn_verdict(False, index, outcome.codes)
        moving = "raising" if increasing else "lowering"
        claim = f"{moving} {name} never loses {self._engine.labels[class_index]!r}"
        if outcome is UNKNOWN:
            return _undecided(claim, safe_answer=False)
        return Verdict(True, f"Yes: {claim}{self._inputs}.")
