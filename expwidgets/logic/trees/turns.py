"""Whether changing one feature can change an ensemble's output: dependence and monotonicity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats, Indices, Integers, Mask
from ..box import Box
from ..engine import Engine
from ..outcomes import UNKNOWN, Outcome, Witness
from ..pairs import Step, Turn
from .ensemble import Ensemble
from .goals import Goal, GoalSearch, Lead, packed
from .joining import PAIR_WORK, join
from .routing_loops import BITS, CUT, FEATURE, HIGH, LEFT, LOW, RIGHT, TEST

if TYPE_CHECKING:
    from .engine import TreeEngine

# A search that Python starts takes about as long as visiting this many nodes.
_STEP_WORK = 20_000
_FIRST_TRY = 2_000_000
# With a tolerance, a proof takes a search for every two of the feature's cells.
_MOST_CELLS = 140


class _Forks:
    """The nodes at which two codes of the turn's feature part, and what that can do to the sums.

    Rounded sums never fall where no leaf does. So a step with no harmful fork is safe, as every
    step is for a model with a monotone constraint.
    """

    def __init__(self, ensemble: Ensemble, engine: Engine, turn: Turn) -> None:
        self.ensemble = ensemble
        self.turn = turn
        self.pair = turn.as_pair(engine)
        self.joined = join(self.pair, ensemble, ensemble)
        self.box = Box.whole(self.pair.domain)
        self.nodes = np.flatnonzero(ensemble.node_features == turn.feature)
        self.codes = ensemble.grid.examples(turn.feature)
        if turn.direction != "any":
            is_real = ensemble.domain.is_real[turn.feature]
            is_number = ensemble.domain.is_number[turn.feature]
            self.codes = self.codes[~np.isnan(self.codes) if is_number else is_real.nonzero()]
        self.steps = replace(turn, within=None).steps_through(self.codes.tolist())

    @cached_property
    def _extremes(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value below each node: (nodes, width) each."""
        nodes = self.ensemble.nodes
        lowest = self.ensemble.leaves[np.where(nodes[:, TEST] < 0, nodes[:, LEFT], 0)]
        highest = lowest.copy()
        for layer in self.ensemble.layers[::-1]:
            lowest[layer] = lowest[nodes[layer, LEFT:]].min(axis=1)
            highest[layer] = highest[nodes[layer, LEFT:]].max(axis=1)
        return lowest, highest

    def helping(self, step: Step, lead: Lead) -> tuple[Indices, Floats]:
        """The forks at which a step may raise a lead, and how much at most."""
        goes_left = self.ensemble.routes(self.nodes, self.turn.feature, np.array(step, np.float64))
        parts = goes_left[:, 0] != goes_left[:, 1]
        forks = self.nodes[parts]
        before, after = self.ensemble.nodes[forks, np.where(goes_left[parts], LEFT, RIGHT).T]
        lowest, highest = self._extremes
        outputs = self.ensemble.outputs[self.ensemble.tree_of(forks), None]
        outputs = outputs + np.arange(lowest.shape[1])
        # Softmax's ties depend on every class's sum.
        is_softmax = self.ensemble.link.kind == "softmax"
        rises = (highest[after] - lowest[before]) * ((outputs == lead.plus) | is_softmax)
        falls = (highest[before] - lowest[after]) * ((outputs == lead.minus) | is_softmax)
        gains = np.maximum(rises, falls).max(axis=1)
        return forks[gains > 0], gains[gains > 0]

    @cached_property
    def _parents(self) -> Indices:
        nodes = self.ensemble.nodes
        parents = np.full(len(nodes), -1)
        tested = np.flatnonzero(nodes[:, TEST] >= 0)
        parents[nodes[tested, LEFT:]] = tested[:, None]
        return parents

    def region(self, step: Step, fork: int | None) -> Integers | None:
        """The pairs that take a step, and reach a fork before it. None if there are none."""
        grid = self.joined.grid
        region = grid.whole.copy()
        features = [self.turn.feature, -1]
        row = self.box.example().astype(np.float64)
        row[features] = step
        region[features] = grid.region_at(row)[features]
        while fork is not None and self._parents[fork] >= 0:
            parent = self._parents[fork]
            test = grid.tests[self.joined.nodes[parent, TEST]]
            line = region[test[FEATURE]]
            if self.joined.nodes[parent, LEFT] == fork:
                line[HIGH] = min(line[HIGH], test[CUT])
                line[BITS:] &= test[BITS:]
            else:
                line[LOW] = max(line[LOW], test[CUT] + 1)
                line[BITS:] &= ~test[BITS:]
            if line[LOW] > line[HIGH] and not line[BITS:].any():
                return None
            fork = parent
        return region

    def witness(self, outcome: Outcome) -> Outcome:
        return Witness(self.turn.parted(outcome.codes)) if isinstance(outcome, Witness) else outcome

    def search_each(self, tasks: list[tuple[GoalSearch, Step, int | None]]) -> Outcome:
        """Search the tasks' regions, each briefly at first, so that a hard one hides no witness."""
        work_left = PAIR_WORK
        near = self.box.example()
        for limit in (_FIRST_TRY, PAIR_WORK):
            undecided = []
            for task in tasks:
                search, step, fork = task
                if work_left < 0:
                    return UNKNOWN
                region = self.region(step, fork)
                search.work_left = allowed = min(limit, work_left)
                outcome = None if region is None else search(region, self.box, near)
                work_left -= _STEP_WORK + allowed - search.work_left
                if isinstance(outcome, Witness):
                    return self.witness(outcome)
                if outcome is UNKNOWN:
                    undecided.append(task)
            tasks = undecided
        return UNKNOWN if tasks else None


def _losses(engine: "TreeEngine", turn: Turn) -> Iterator[tuple[int, Goal]]:
    """Each class that the turn may lose, with each goal by which it would."""
    classes = range(len(engine.classes)) if turn.class_index is None else [turn.class_index]
    for class_index in classes:
        for goal in engine.goals_outside(frozenset([class_index])):
            yield class_index, goal


def turn_of_class(engine: "TreeEngine", turn: Turn) -> Outcome:
    """A pair that makes the turn passes a fork that helps a rival, so only those are searched."""
    forks = _Forks(engine.ensemble, engine, turn)
    ranked = []
    for class_index, goal in _losses(engine, turn):
        goals = forks.joined.together(engine.goals_of(class_index), [goal])
        search = forks.joined.goal_search(forks.pair, goals, 0)
        for step in forks.steps:
            for lead in goal:
                nodes, gains = forks.helping(step, lead)
                ranked += [(gain, (search, step, n)) for n, gain in zip(nodes, gains, strict=True)]
    ranked.sort(key=lambda entry: -entry[0])
    return forks.search_each([task for _, task in ranked])


def turn_of_number(ensemble: Ensemble, engine: Engine, turn: Turn) -> Outcome:
    """Whether a regressor's prediction can fall, or move, by more than `turn.within`."""
    forks = _Forks(ensemble, engine, turn)
    leads = [Lead(None, 0, 0.0), Lead(0, None, 0.0)][: 1 + (turn.direction == "any")]
    harmful = [s for s in forks.steps if any(len(forks.helping(s, lead)[0]) for lead in leads)]
    if not harmful:
        return None

    # Trees that never test the feature cancel, apart from how they round.
    counts: Mask = np.isin(np.arange(len(ensemble.roots)), ensemble.tree_of(forks.nodes))
    margin = 2 * len(ensemble.roots) * forks.joined.doubts.max()
    is_linear = ensemble.link.kind == "identity"
    allowed = (turn.within or 0.0) * ensemble.link.divisor if is_linear else 0.0
    margin += 2.0**-20 * allowed
    can_prove = allowed > 4 * margin
    need = allowed - margin if can_prove else allowed + margin
    shift = forks.joined.shift
    goals: list[Goal] = [
        [Lead(plus, minus, need, trees=np.tile(counts, 2))]
        for plus, minus in [(0, shift), (shift, 0)][: len(leads)]
    ]
    search = GoalSearch(
        forks.joined,
        packed(forks.joined, goals),
        lambda codes: forks.pair.witness_among(codes) or UNKNOWN,
    )
    steps = turn.steps_through(forks.codes.tolist()) if len(forks.codes) <= _MOST_CELLS else None
    outcome = forks.search_each([(search, step, None) for step in steps or harmful])
    if isinstance(outcome, Witness):
        is_real = forks.pair.clashes(turn.joined(outcome.codes)[None])[0]
        return outcome if is_real else UNKNOWN
    return outcome if can_prove and steps else UNKNOWN
