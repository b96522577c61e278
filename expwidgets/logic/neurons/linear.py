"""The engines for linear models on numbers: a classifier, and a prediction lying in a range."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...data.arrays import Array, Codes, Floats, Indices, Labels
from ...data.conditions import Interval
from .. import pairs
from ..box import Box
from ..change_search import ChangeSearch
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Target, Witness
from ..reason_search import ReasonSearch
from ..row_query import RowQuery
from .linear_program import Program
from .linear_rows import LinearChanges, LinearReasons, LinearTargetedChanges
from .linear_scores import LinearScores, Sums


class LinearEngine(Engine):
    """A decision that cuts the scores into convex *cells*. In a cell, all its leads are above 0."""

    is_logistic = False
    """Whether the scores are log-odds, so that they give the chances."""

    def __init__(self, scores: LinearScores, classes: Labels, cell_classes: list[int]) -> None:
        self.scores = scores
        self.domain = scores.domain
        self.classes = classes
        self._cell_classes = np.array(cell_classes)
        self._leads: dict[int, Sums] = {}

    @abstractmethod
    def _cells(self, scores: Floats) -> Indices:
        """The cell of each row of scores."""

    @abstractmethod
    def _lead_weights(self, cell: int) -> tuple[Floats, Floats]:
        """A cell's leads, as weights (leads, scores) and offsets (leads,)."""

    def _leads_of(self, cell: int) -> Sums:
        if cell not in self._leads:
            self._leads[cell] = self.scores.sums.mixed(*self._lead_weights(cell))
        return self._leads[cell]

    def _only_cell(self, target: Target) -> int | None:
        """The cell that these classes make up, if it is just one."""
        cells = [cell for cell, index in enumerate(self._cell_classes.tolist()) if index in target]
        return cells[0] if len(cells) == 1 else None

    @cached_property
    def support(self) -> Indices:
        return self.scores.support

    @property
    def block_rows(self) -> int:
        return 1 + 256 // (1 + len(self.support))

    def decide(self, codes: Codes) -> Indices:
        return self._cell_classes[self._cells(self.scores(codes))]

    def probabilities(self, codes: Codes) -> Floats | None:
        if not self.is_logistic:
            return None
        from scipy.special import expit, softmax

        scores = self.scores(codes)
        if scores.shape[1] == 1:
            return expit(np.hstack([-scores, scores]))
        return softmax(scores, axis=1)

    def leads(self, codes: Codes, class_index: int) -> Floats:
        scores = self.scores(codes)
        best = np.full(len(codes), -np.inf)
        for cell in np.flatnonzero(self._cell_classes == class_index).tolist():
            weights, offsets = self._lead_weights(cell)
            best = np.maximum(best, (scores @ weights.T + offsets).min(axis=1, initial=np.inf))
        return best

    def _inputs(self, box: Box, values: Floats) -> Codes:
        """Inputs of the box that have these codes (rows, support)."""
        codes = np.tile(box.example(), (len(values), 1))
        codes[:, self.support] = values
        return codes

    def _witness_among(self, codes: Codes, target: Target) -> Witness | None:
        for row, class_index in zip(codes, self.decide(codes).tolist(), strict=True):
            if class_index not in target:
                return Witness(row)
        return None

    def search(self, box: Box, target: Target) -> Outcome:
        cell = self._only_cell(target)
        if cell is None:
            return self._search_cells(box, target)
        leads = self._leads_of(cell)
        worst, margin = self.scores.lowest(leads, box)
        is_open = worst.terms.sum(axis=1) + leads.offsets <= margin
        if not is_open.any():
            return None
        witness = self._witness_among(self._inputs(box, worst.codes[is_open]), target)
        # A single input is settled by its own class. In a wider box, rounding leaves a doubt.
        return witness or (UNKNOWN if box.can_vary[self.support].any() else None)

    def _search_cells(self, box: Box, target: Target) -> Outcome:
        witness = self._witness_among(box.example()[None], target)
        if witness or not box.can_vary[self.support].any():
            return witness
        outcome: Outcome = None
        for cell in np.flatnonzero(~np.isin(self._cell_classes, list(target))).tolist():
            found = Program(self.scores, self._leads_of(cell), box).best_input()
            if isinstance(found, np.ndarray):
                witness = self._witness_among(self._inputs(box, found[None]), target)
            if witness:
                return witness
            if found is not None:
                outcome = UNKNOWN
        return outcome

    def _row_leads(self, query: RowQuery) -> Sums | None:
        cell = self._only_cell(frozenset([query.class_index]))
        leads = None if cell is None else self._leads_of(cell)
        return leads if leads is not None and leads.slopes.size else None

    def reason_search(self, query: RowQuery) -> ReasonSearch:
        leads = self._row_leads(query)
        return ReasonSearch(query) if leads is None else LinearReasons(query, self.scores, leads)

    def change_search(self, query: RowQuery, target: Target) -> ChangeSearch:
        leads = self._row_leads(query)
        if leads is not None and target == {query.class_index}:
            return LinearChanges(query, self.scores, leads)
        wanted = self._only_cell(frozenset(range(len(self.classes))) - target)
        if wanted is None or not len(self.support):
            return ChangeSearch(query, target)
        return LinearTargetedChanges(query, target, self.scores, self._leads_of(wanted))

    def search_turn(self, turn: pairs.Turn, rows: Codes | None = None) -> Outcome:
        if turn.feature not in self.support:
            return None
        lost = range(len(self.classes)) if turn.class_index is None else [turn.class_index]
        cells = [self._only_cell(frozenset([class_index])) for class_index in lost]
        if None in cells:
            return super().search_turn(turn, rows)
        outcome: Outcome = pairs.probe_turn(self, turn, rows)
        for cell in cells:
            if not isinstance(outcome, Witness) and cell is not None:
                outcome = self._turn_out_of(self._leads_of(cell), turn) or outcome
        return outcome

    def _turn_out_of(self, leads: Sums, turn: pairs.Turn) -> Outcome:
        """Is there an input with all these leads above zero, where the turn sinks one of them?"""
        place = int(self.support.searchsorted(turn.feature))
        outcome: Outcome = None
        for lead, box, after, term in _falls(self.scores, leads, turn):
            sunk = leads.mixed(-np.eye(len(leads.offsets))[[lead]], -term)
            sunk.tables[:, place] = 0
            sunk.slopes[:, place] = 0
            both = Sums(*map(np.concatenate, zip(leads, sunk, strict=True)))
            found = Program(self.scores, both, box).best_input()
            if isinstance(found, np.ndarray):
                pair = turn.pair(self._inputs(box, found[None])[0], (found[place], after))
                if turn.is_made(*self.decide(pair)):
                    return Witness(pair)
            if found is not None:
                outcome = UNKNOWN
        return outcome


def _moves(scores: LinearScores, turn: pairs.Turn) -> Iterator[tuple[Box, Box]]:
    """Boxes before and after a turn. If any move of the feature sinks a sum, one of these does."""
    domain = scores.domain
    feature = turn.feature
    whole = Box.whole(domain)
    if turn.direction == "any":
        yield whole, whole
    elif domain.is_number[feature]:
        end = (whole.high if turn.direction == "up" else whole.low)[feature]
        yield whole.narrowed(feature, Interval()), whole.narrowed(feature, Interval.at(end))
    else:
        values = np.flatnonzero(domain.is_real[feature]).tolist()
        values = values if turn.direction == "up" else values[::-1]
        for count, value in enumerate(values[1:], 1):
            yield whole.narrowed(feature, tuple(values[:count])), whole.narrowed(feature, (value,))


def _falls(
    scores: LinearScores, sums: Sums, turn: pairs.Turn
) -> Iterator[tuple[int, Box, float, float]]:
    """Each way for a turn to lower a sum: the sum, the box before, the new code and its term."""
    place = scores.support.searchsorted(turn.feature)
    for before, after in _moves(scores, turn):
        highest = -scores.lowest(sums.negated, before)[0].terms[:, place]
        terms, codes = scores.lowest(sums, after)[0]
        for lowered in np.flatnonzero(terms[:, place] < highest).tolist():
            yield lowered, before, codes[lowered, place], terms[lowered, place]


class HighestScore(LinearEngine):
    """A classifier with a score for each class. A tie goes to the first."""

    def __init__(self, scores: LinearScores, classes: Labels) -> None:
        super().__init__(scores, classes, list(range(len(classes))))

    def _cells(self, scores: Floats) -> Indices:
        return scores.argmax(axis=1)

    def _lead_weights(self, cell: int) -> tuple[Floats, Floats]:
        each = np.eye(len(self.classes))
        return each[cell] - np.delete(each, cell, axis=0), np.zeros(len(each) - 1)

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return self.scores.fingerprint


class ScoreInRange(LinearEngine):
    """The second class where the one score is from `low` to `high`, and the first elsewhere.

    With no `classes`, they are a regressor's False and True.
    """

    def __init__(
        self, scores: LinearScores, low: float, high: float, classes: Labels | None = None
    ) -> None:
        self._low = low
        self._high = high
        self._has_labels = classes is not None
        # Each end is a sign and a number. The cells are the inside, and what is beyond each end.
        ends = [(1.0, low), (-1.0, high)]
        self._ends = [(sign, end) for sign, end in ends if math.isfinite(end)]
        labels = np.array([False, True]) if classes is None else classes
        super().__init__(scores, labels, [1] + [0] * len(self._ends))

    @property
    def has_labels(self) -> bool:
        return self._has_labels

    def _cells(self, scores: Floats) -> Indices:
        cells = np.zeros(len(scores), np.intp)
        for cell, (sign, end) in enumerate(self._ends, 1):
            cells[sign * scores[:, 0] < sign * end] = cell
        return cells

    def _lead_weights(self, cell: int) -> tuple[Floats, Floats]:
        signs, ends = np.reshape(self._ends, (-1, 2)).T
        if cell:
            signs = -signs[[cell - 1]]
            ends = ends[[cell - 1]]
        return signs[:, None], -signs * ends

    @property
    def fingerprint(self) -> tuple[Array, ...]:
        return (*self.scores.fingerprint, np.array([self._low, self._high]))


class LinearRegression:
    """A regressor whose one score is its prediction. `RegressionEngine` asks the questions."""

    def __init__(self, scores: LinearScores) -> None:
        self.scores = scores
        self.domain = scores.domain

    def values(self, codes: Codes) -> Floats:
        return self.scores(codes)[:, 0]

    def between(self, low: float, high: float) -> Engine:
        return ScoreInRange(self.scores, low, high)

    def search_turn(self, turn: pairs.Turn) -> Outcome:
        """A feature moves the prediction by the same amount, whatever the others are."""
        scores = self.scores
        place = scores.support.searchsorted(turn.feature)
        outcome: Outcome = None
        for _, before, after, term in _falls(scores, scores.sums, turn):
            highest, margin = scores.lowest(scores.sums.negated, before)
            pair = turn.pair(before.example(), (highest.codes[0, place], after))
            if turn.is_made(*self.values(pair)):
                return Witness(pair)
            if -highest.terms[0, place] - term + margin > (turn.within or 0):
                outcome = UNKNOWN
        return outcome
