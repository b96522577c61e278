"""Exact answers to why a classifier decides as it does."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from ..adapters.models import as_decision
from ..data.arrays import Array
from ..data.domain import Positions
from ..data.edits import edited
from ..data.features import Binary, Binned, Ignored
from ..data.frames import frame_of
from ..data.refinement import translate
from ..data.table import read_table
from ..encoding.targets import check_target, class_numbers, known_labels
from ..logic.answers import Contrast, Shapley, Verdict
from ..logic.class_labels import class_index_of
from ..logic.diagrams.chances import Marginals
from ..logic.diagrams.circuit import Circuit
from ..logic.engine import Prover
from ..logic.neurons.neuron import Neuron
from ..logic.properties import turning_pair
from ..logic.reason import Reason
from ..logic.row_query import Case
from ..progress import in_parallel, working
from .groups import groups_of, tally
from .row_report import report_of

_PROXIES = "That does not rule out proxies: other features may carry the same information."


class Explainer:
    """Questions about a classifier's decisions. Features are given by name, or else by position.

    `knowledge` is a circuit that is true on every input that can occur. Sufficient and contrastive
    reasons then disregard the others.
    """

    def __init__(self, model: Any, knowledge: Circuit | None = None) -> None:
        if not isinstance(knowledge, Circuit | None):
            raise TypeError("knowledge must be a Circuit, such as ew.rule gives.")
        self._prover = model if isinstance(model, Prover) else Prover(as_decision(model), knowledge)
        self._chances = getattr(getattr(model, "_solution", None), "probabilities", None)
        self.domain = self._prover.domain

    def __repr__(self) -> str:
        return f"Explainer({self.domain!r})"

    def _codes(self, X: Any) -> Array:
        return self.domain.encode(X, self._prover.support)

    def _case(self, x: Any) -> Case:
        return Case(self._prover, self.domain.encode_row(x, self._prover.support))

    def _features(self, names: Any) -> list[int]:
        if isinstance(names, Positions):
            return sorted(set(map(self.domain.feature_at, names)))
        several = np.iterable(names) and not isinstance(names, str)
        names = list(names) if several else [names]
        if any(isinstance(name, bool | np.bool_) for name in names):
            raise TypeError(
                "features are names or positions, not a mask. Use np.flatnonzero(mask)."
            )
        return sorted({self.domain.find(name) for name in names})

    def _costs(self, costs: Any) -> Array | None:
        if costs is None:
            return None
        prices = np.ones(len(self.domain.features))
        if hasattr(costs, "items"):
            for name, cost in costs.items():
                prices[self.domain.find(name)] = cost
        elif np.size(costs) == len(prices):
            prices = np.ravel(costs).astype(float)
        else:
            raise ValueError(f"costs must be a dict by feature, or hold {len(prices)} numbers.")
        if not ((prices > 0) & (prices <= 1e9 * prices.min())).all():
            raise ValueError("each cost must be above 0, and within a factor of 1e9 of the others.")
        return prices

    def _shown(self, contrast: Contrast, x: Any, case: Case) -> Contrast:
        after = case.row.copy()
        after[list(contrast.changed)] = contrast.values
        return replace(contrast, counterfactual=edited(self.domain, x, case.row, after))

    def sufficient(self, x: Any, *, costs: Any = None, exclude: Any = ()) -> Reason:
        """A smallest set of the row's features that forces its prediction, or the cheapest.

        Raises NoReasonError if none does without the features in `exclude`.
        """
        excluded = self._features(exclude)
        if costs is None and not excluded:
            return self._prover.sufficient(self._case(x).row[None])[0]
        return self._case(x).sufficient(excluded, self._costs(costs))

    @working("Explaining")
    def sufficient_per_row(self, X: Any, n_jobs: int | None = None) -> list[Reason]:
        """What `sufficient` gives for each row of `X`, on `n_jobs` joblib workers."""
        from joblib import delayed

        codes, step = self._codes(X), self._prover.block_rows
        starts = range(0, len(codes), step)
        tasks = (delayed(self._prover.sufficient)(codes[i : i + step]) for i in starts)
        blocks = in_parallel(tasks, len(starts), n_jobs, "Explaining", "block")
        return list(itertools.chain.from_iterable(blocks))

    @working("Explaining")
    def report(self, X: Any, y: Any = None, *, exclude: Any = (), fixed: Any = ()) -> Any:
        """A frame with each row's prediction, its `sufficient` reason and its `contrastive` change.

        With `y`, a mistaken row's change is one to its label. A reason that `exclude` or `fixed`
        rules out is a gap. A two-class neuron adds the score and the factors that weigh most.
        """
        prover, table = self._prover, read_table(X)
        codes = self._codes(table)
        leaves, wanted = prover.leaves(codes), np.full(len(codes), -1)
        columns: dict[str, Any] = {"prediction": prover.decision.classes[leaves].tolist()}
        if y is not None:
            labels = known_labels(X, y, len(codes), prover.labels)
            columns["label"], wanted = labels.tolist(), class_numbers(labels, prover.labels)
        if self._chances and isinstance(neuron := prover.decision, Neuron):
            chances = self._chances(neuron.scores(translate(self.domain, codes, neuron.domain)))
            if len(prover.labels) == 2:
                columns[f"chance of {prover.labels[1]}"] = chances[:, 1]
            else:
                columns["probability"] = chances[np.arange(len(codes)), leaves]
        limits = self._features(exclude), self._features(fixed)
        return frame_of(columns | report_of(prover, table, codes, wanted, *limits), X)

    def sufficient_reasons(self, x: Any, *, exclude: Any = ()) -> Iterator[Reason]:
        """Every sufficient reason, one at a time, starting with that of `sufficient`."""
        return self._case(x).sufficient_reasons(self._features(exclude))

    @working("Explaining")
    def count_sufficient(self, x: Any, *, exclude: Any = (), per_feature: bool = False) -> Any:
        """Exactly how many sufficient reasons there are; or, per feature, how many hold it."""
        return self._case(x).count_sufficient(self._features(exclude))[per_feature]

    def necessary(self, x: Any) -> tuple[int, ...]:
        """The positions of the columns that are in every sufficient reason."""
        return self.domain.positions(self._case(x).necessary())

    @working("Explaining")
    def relevant(self, x: Any) -> tuple[int, ...]:
        """The positions of the columns that are in some sufficient reason."""
        return self.domain.positions(np.flatnonzero(self._case(x).count_sufficient()[1]).tolist())

    def contrastive(
        self, x: Any, *, costs: Any = None, fixed: Any = (), label: Any = None
    ) -> Contrast:
        """A smallest set of features whose change alters the prediction, or the cheapest.

        With `label`, it must become that class. Raises NoReasonError if no set will do with the
        features in `fixed` as they are.
        """
        case = self._case(x)
        leaf = None if label is None else class_index_of(self._prover.decision, label)
        found = case.contrastive(self._features(fixed), self._costs(costs), leaf)
        return self._shown(found, x, case)

    def contrastive_reasons(self, x: Any, *, fixed: Any = ()) -> Iterator[Contrast]:
        """Every contrastive reason, one at a time, starting with that of `contrastive`."""
        case = self._case(x)
        return (
            self._shown(own, x, case) for own in case.contrastive_reasons(self._features(fixed))
        )

    @working("Explaining")
    def robustness(self, X: Any) -> Array:
        """For each row, the fewest features to change its prediction; infinity if none can."""
        return self._prover.robustness(self._codes(X))

    @working("Explaining")
    def probable(self, x: Any, probability: float = 0.95, background: Any = None) -> Reason:
        """A short set of the row's features that gives its prediction with at least this chance.

        The other features are uniform, or follow the independent marginals of `background`.
        """
        if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
            raise ValueError(f"probability must be from 0 to 1, such as 0.95, not {probability!r}.")
        return self._case(x).probable(float(probability), Marginals.of(self.domain, background))

    @working("Explaining")
    def shapley(self, x: Any, background: Any = None, *, label: Any = None) -> Shapley:
        """Each feature's exact share in the chance of the row's prediction, or of `label`."""
        case = self._case(x)
        leaf = case.leaf if label is None else class_index_of(self._prover.decision, label)
        return case.shapley(leaf, Marginals.of(self.domain, background))

    def check(self, x: Any, reason: Any) -> Verdict:
        """Whether these features of the row force its prediction. If not, a counterexample.

        `reason` is some features, or a Reason, whose conditions are then checked as printed.
        """
        case, allowed = Case(self._prover, self.domain.encode_row(x)), self.domain.exists.copy()
        if isinstance(reason, Reason):
            if reason.domain.features != self.domain.features:
                raise ValueError(
                    "the reason is over other ranges or categories. Pass its .features."
                )
            if not len(reason.rows_covered(case.row[None])):
                return Verdict(False, f"No: the row does not meet {reason}.", (x,))
            if reason.prediction != (label := self._prover.labels[case.leaf]):
                return Verdict(False, f"No: the row meets it, and is predicted {label!r}.", (x,))
            conditions = dict(zip(reason.kept, reason.allowed, strict=True))
        else:
            conditions = {f: (int(case.row[f]),) for f in self._features(reason)}
        for feature, values in conditions.items():
            allowed[feature] = np.isin(np.arange(allowed.shape[1]), values)
        if (found := case.change_within(allowed)) is None:
            return Verdict(
                True, f"Yes: these force {self._prover.labels[case.leaf]!r}, whatever the rest is."
            )
        text = f"No: the prediction would be {found.alternative!r} if {found}."
        return Verdict(False, text, (self._shown(found, x, case).counterfactual,))

    def _turn(self, feature: int, pair: Array) -> tuple[str, tuple[Any, ...]]:
        labels = [self._prover.labels[leaf] for leaf in self._prover.leaves(pair)]
        a, b = (self.domain.summary(codes, [feature]) for codes in pair)
        text = f"one input gets {labels[0]!r} with {a}, and {labels[1]!r} with {b}, all else equal."
        return text, tuple(map(self.domain.row, pair))

    def _whole_domain_only(self) -> None:
        if self._prover.knowledge is not None:
            raise ValueError(
                "this is a proof over the whole domain. Ask an Explainer without knowledge."
            )

    @working("Explaining")
    def depends_on(
        self, features: Any, x: Any = None, *, X: Any = None, groups: Any = None
    ) -> Verdict:
        """Whether these features alone can change any decision, or that on `x`.

        A witness is a row of `X` if one will do. With the rows' `groups` too, the verdict has each
        group's decision rates.
        """
        indices, rows, rates = self._features(features), None, None
        names = " or ".join(str(self.domain.features[f].name) for f in indices)
        if X is not None:
            rows = self.domain.encode(X)
        if groups is not None:
            if rows is None:
                raise ValueError("groups needs the rows too: pass X.")
            check_target(X, groups, len(rows), "groups")
            kinds, kind = groups_of(groups)
            counts = tally(kind, self._prover.leaves(rows), (len(kinds), len(self._prover.labels)))
            shares = (counts / counts.sum(axis=1, keepdims=True)).tolist()
            rates = {
                g: dict(zip(self._prover.labels, own, strict=True))
                for g, own in zip(kinds, shares, strict=True)
            }
        if x is not None:
            case, free = self._case(x), np.isin(np.arange(len(self.domain.features)), indices)
            if (found := case.change_within(self.domain.exists & free[:, None])) is None:
                return Verdict(
                    False, f"No value of {names} changes this decision. {_PROXIES}", (), rates
                )
            text = f"Yes: the prediction would be {found.alternative!r} if {found}."
            return Verdict(True, text, (x, self._shown(found, x, case).counterfactual), rates)
        self._whole_domain_only()
        for feature in indices:
            steps = list(itertools.pairwise(range(self.domain.sizes[feature])))
            if (pair := turning_pair(self._prover, feature, steps, None, rows)) is not None:
                text, witness = self._turn(feature, pair)
                return Verdict(True, f"Yes: {text}", witness, rates)
        scope = " on 0/1 inputs" * self.domain.is_binary
        text = f"No value of {names} changes any decision{scope}. {_PROXIES}"
        return Verdict(False, text, (), rates)

    @working("Explaining")
    def monotone(self, feature: Any, increasing: bool = True, *, label: Any = None) -> Verdict:
        """Whether raising a feature (or lowering it) never takes an input out of the class `label`.

        With two classes, `label` defaults to the second. A gap has no place in the order.
        """
        self._whole_domain_only()
        index, leaf = self.domain.find(feature), class_index_of(self._prover.decision, label)
        own = self.domain.features[index]
        if not isinstance(own, Binary | Binned | Ignored):
            raise ValueError(f"the categories of {own.name!r} have no order. Ask depends_on.")
        values = range(self.domain.is_real[index].sum())[:: 1 if increasing else -1]
        pair = turning_pair(self._prover, index, list(itertools.pairwise(values)), leaf, None)
        if pair is None:
            scope = " on 0/1 inputs" * self.domain.is_binary
            change, name = "raising" if increasing else "lowering", self._prover.labels[leaf]
            return Verdict(True, f"Yes: {change} {own.name} never loses {name!r}{scope}.")
        text, witness = self._turn(index, pair)
        return Verdict(False, f"No: {text}", witness)
