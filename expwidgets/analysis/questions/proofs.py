"""Questions whose answer is a proven yes or no."""

from dataclasses import replace

import numpy as np

from ...data.arrays import Codes, ColumnLike, FeatureNames, Label, RowLike, TableLike
from ...data.features import Categorical, Group
from ...encoding.targets import check_target
from ...logic.answers import Verdict
from ...logic.box import Box
from ...logic.class_labels import class_index_of
from ...logic.counterexamples import nearest_turn
from ...logic.engine import Engine
from ...logic.outcomes import UNKNOWN, UndecidedError, Witness
from ...logic.pairs import Turn
from ...logic.reason import Reason
from ...logic.row_query import RowQuery
from ...logic.sides import outputs_of
from ...progress import working
from ..groups import Grouping, tally
from ..predictors import decision_for, tolerance_of
from ..witnesses import RealRows, codes_of, prediction_texts, range_clause, rows_of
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
            As in `sufficient`. By default they are those of the Reason.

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
        within, cutoff = decision_for(self._engine, reason, within, cutoff)
        if reason.within is not None and cutoff is not None:
            raise ValueError("the reason is for within=, not for a cutoff. Pass its .features.")
        if reason.cutoff is not None and within is not None:
            raise ValueError("the reason is for cutoff=, not for within=. Pass its .features.")
        centre = None if reason.within is None else reason.prediction
        engine = self._engine.deciding(within, cutoff, centre)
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
            return _undecided(f"these force {query.claim}", safe_answer=False)
        if change is None:
            rest = "whatever the rest is" if query.radius is None else "within that radius"
            return Verdict(True, f"Yes: these force {query.claim}, {rest}.")
        text = f"No: the prediction would be {change.alternative!r} if {change}."
        return Verdict(False, text, (self._with_counterfactual(change, x, query).counterfactual,))

    @property
    def _inputs(self) -> str:
        """What a proof about the whole model ranges over, where that needs saying."""
        if self.domain.is_binary and not self.domain.premise:
            return " on 0/1 inputs"
        return range_clause(self.domain)

    def _deciding(self, within: float | None, cutoff: float | None) -> tuple[Engine, float | None]:
        """The engine to ask about all inputs, and for a regressor with no cutoff, its tolerance."""
        engine = self._engine.deciding(within, cutoff)
        if not engine.predicts_numbers:
            return engine, None
        return engine, tolerance_of(getattr(engine, "within", None))

    def _require_room(self, feature: int) -> None:
        """Refuse to prove anything of a number whose range lets it take one value only."""
        low, high = self.domain.ranges
        if low[feature] == high[feature]:
            raise ValueError(
                f"the range of {self.domain.features[feature].name!r} is the one number "
                f"{low[feature]:g}, so a proof would say nothing. Give it a range with "
                "ew.wrap(model, X, ranges=), or pass rows in which it varies."
            )

    def _turn_verdict(
        self, answer: bool, engine: Engine, turn: Turn, witness: Witness, rows: RealRows | None
    ) -> Verdict:
        inputs = np.asarray(witness.codes, self.domain.code_dtype)
        if not turn.is_made(*outputs_of(engine, inputs)):
            return _undecided(f"{self.domain.features[turn.feature].name} matters", answer)
        found = nearest_turn(engine, turn, inputs, codes_of(rows))
        inputs = found.codes
        before, after = prediction_texts([engine], engine.predictions(inputs).tolist())
        first, second = (self.domain.summary(codes, [turn.feature]) for codes in inputs)
        text = f"one input gets {before} with {first}, and {after} with {second}, all else equal."
        word = "Yes" if answer else "No"
        return Verdict(answer, f"{word}: {text}", rows_of(self.domain, found, rows))

    @working("Explaining")
    def depends_on(
        self,
        features: FeatureNames,
        x: RowLike = None,
        *,
        X: TableLike = None,
        groups: ColumnLike = None,
        within: float | None = None,
        cutoff: float | None = None,
    ) -> Verdict:
        """Whether these features alone can change any decision.

        Parameters
        ----------
        features : features
        x : row
            Ask about this one decision.
        X : table or images
            The witness is as near one of these rows as can be found.
        groups : one value per row of X
            The verdict then has each group's decision `rates`.
        within, cutoff : float
            For a regressor: whether they can move the prediction by more than `within`, which is 0
            by default, or across the cutoff.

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
        if not indices:
            raise ValueError("features is empty. Name at least one.")
        names = " or ".join(str(self.domain.features[f].name) for f in indices)
        rows = RealRows.of(self.domain, X)
        engine, tolerance = self._deciding(within, cutoff)
        rates = None if groups is None else _rates(engine, X, codes_of(rows), groups)
        if x is None:
            verdict = self._changes_any_decision(engine, tolerance, indices, names, rows)
        else:
            query = self._query(x, within=tolerance, cutoff=cutoff)
            verdict = self._changes_decision(query, indices, names, x)
        return replace(verdict, rates=rates)

    def _changes_decision(
        self, query: RowQuery, features: list[int], names: str, x: RowLike
    ) -> Verdict:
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

    def _changes_any_decision(
        self,
        engine: Engine,
        tolerance: float | None,
        features: list[int],
        names: str,
        rows: RealRows | None,
    ) -> Verdict:
        is_decided = True
        for feature in features:
            turn = Turn(feature, within=tolerance)
            outcome = engine.search_turn(turn, codes_of(rows))
            if isinstance(outcome, Witness):
                return self._turn_verdict(True, engine, turn, outcome, rows)
            self._require_room(feature)
            if outcome is None and tolerance and len(features) > 1:
                # The features' effects can add up, so a proof gives each a share of the tolerance.
                outcome = engine.search_turn(Turn(feature, within=tolerance / len(features)))
            is_decided = is_decided and outcome is None
        what = "decision" if tolerance is None else "prediction"
        extent = f" by more than {tolerance:g}" if tolerance else ""
        if not is_decided:
            return _undecided(f"{names} can change a {what}{extent}", safe_answer=True)
        text = f"No value of {names} changes any {what}{extent}{self._inputs}. {_PROXIES}"
        return Verdict(False, text)

    @working("Explaining")
    def monotone(
        self,
        feature: FeatureNames,
        increasing: bool = True,
        *,
        label: Label = None,
        X: TableLike = None,
        within: float | None = None,
        cutoff: float | None = None,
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
            The witness is as near one of these rows as can be found.
        within, cutoff : float
            For a regressor: whether the prediction never falls by more than `within`, which is 0 by
            default, or never falls below the cutoff once it has reached it.

        Returns
        -------
        Verdict

        Examples
        --------
        >>> import expwidgets as ew
        >>> ew.Explainer(ew.Neuron([2, -1], threshold=2)).monotone("x0")
        Yes: raising x0 never loses 1 on 0/1 inputs.
        """
        if not isinstance(increasing, bool | np.bool_):
            raise TypeError(f"increasing must be True or False, not {increasing!r}.")
        index = self.domain.find(feature)
        name = self.domain.features[index].name
        if isinstance(self.domain.features[index], Categorical | Group):
            raise ValueError(f"the categories of {name!r} have no order. Ask depends_on.")
        engine, tolerance = self._deciding(within, cutoff)
        turn = Turn(index, "up" if increasing else "down", within=tolerance)
        if tolerance is None:
            class_index = class_index_of(engine, label)
            turn = replace(turn, class_index=class_index)
            effect = f"loses {engine.labels[class_index]!r}"
        elif label is not None:
            raise ValueError("a regressor has no labels. Leave label= out, or pass cutoff= too.")
        else:
            effect = "lowers the prediction" + (f" by more than {tolerance:g}" if tolerance else "")
        rows = RealRows.of(self.domain, X)
        outcome = engine.search_turn(turn, codes_of(rows))
        if isinstance(outcome, Witness):
            return self._turn_verdict(False, engine, turn, outcome, rows)
        self._require_room(index)
        claim = f"{'raising' if increasing else 'lowering'} {name} never {effect}"
        if outcome is UNKNOWN:
            return _undecided(claim, safe_answer=False)
        return Verdict(True, f"Yes: {claim}{self._inputs}.")


def _rates(
    engine: Engine, X: TableLike, rows: Codes | None, cells: ColumnLike
) -> dict[Label, dict[Label, float]]:
    """For each group, the share of its rows that gets each class."""
    if rows is None:
        raise ValueError("groups needs the rows too: pass X.")
    check_target(X, cells, len(rows), "groups")
    name = getattr(cells, "name", None)
    domain = engine.domain
    feature = domain.features[domain.find(name)] if name in domain.schema.positions else None
    groups = Grouping.of("groups", cells).by_value(feature)
    counts = tally(groups.places, engine.decide(rows), (len(groups.names), len(engine.labels)))
    shares = (counts / counts.sum(axis=1, keepdims=True)).tolist()
    return {
        value: dict(zip(engine.labels, by_class, strict=True))
        for value, by_class in zip(groups.values, shares, strict=True)
    }
