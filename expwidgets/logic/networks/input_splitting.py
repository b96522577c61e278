"""Branch and bound that splits inputs, and bounds many open boxes as one batch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from ..outcomes import UNKNOWN, Outcome, Witness
from .attack import descend
from .bounds import Bound, Relaxation
from .folding import FoldedNetwork
from .goals import Goal
from .slots import Inputs, Regions, Slots

Confirm = Callable[[Inputs], Witness | None]
"""Gives a witness among some inputs, if the model's own decision finds one."""

_MOST_BOXES = 128
_FEW_BOXES = 6
_BATCH_COST = 2**26
_FIRST_STEPS = 4
# A smaller slope than this could overflow a division.
_LEAST_SLOPE = 1e-100


class Nodes(NamedTuple):
    """Open boxes, each with the one rival that may win in it."""

    regions: Regions
    rivals: Indices

    def take(self, nodes: Indices | Mask | slice) -> "Nodes":
        return Nodes(self.regions.take(nodes), self.rivals[nodes])


def batch_size(network: FoldedNetwork) -> int:
    return max(2, min(_MOST_BOXES, _BATCH_COST // network.box_cost))


def influences(relaxation: Relaxation, bound: Bound) -> Floats:
    """For each box, how much a unit of each slot's width costs the bound."""
    network = relaxation.network
    blame: Floats | float = 0.0
    layers = zip(network.hidden, relaxation.lines, bound.unit_slopes, strict=True)
    for layer, lines, slopes in reversed(list(layers)):
        gap = lines.upper_offset - lines.lower_offset
        loss = np.abs(slopes) * gap / (lines.high - lines.low + _LEAST_SLOPE)
        blame = (loss + blame * lines.upper_slope * 0.3) @ layer.weight_sizes
    return blame + 0.05 * np.abs(bound.slopes)


def _tightened(slots: Slots, regions: Regions, slopes: Floats, lowest: Floats) -> Regions:
    """The boxes without the ends of plain slots at which the bound is positive anyway."""
    reach = -lowest[:, None] / (np.abs(slopes) + _LEAST_SLOPE)
    reach[:, slots.plain :] = np.inf
    if slots.has_bits:
        reach = np.where(slots.is_bit, np.floor(reach), reach)
    is_rising = slopes > 0
    low = np.where(is_rising, regions.low, np.maximum(regions.low, regions.high - reach))
    high = np.where(is_rising, np.minimum(regions.high, regions.low + reach), regions.high)
    return Regions(low, high, regions.allowed)


def split_scores(slots: Slots, regions: Regions, influence: Floats) -> Floats:
    """How much there is to gain by splitting at each slot. It is 0 only where none can be split."""
    influence = influence + _LEAST_SLOPE
    scores = influence * (regions.high - regions.low)
    if len(slots.choices):
        counts = np.add.reduceat(regions.allowed, slots.starts, axis=1, dtype=np.intp)
        is_open = counts[:, slots.choice_of] > 1
        choices = np.s_[:, slots.plain :]
        # An open choice goes before any number: it is settled in a few splits.
        scores[choices] = np.where(is_open, 2 * influence[choices], scores[choices])
        scores[choices] *= regions.allowed
    return scores


def halves(slots: Slots, regions: Regions, scores: Floats) -> Regions:
    """Each box split at its best slot: all the first halves, and then all the second."""
    count = len(scores)
    boxes = np.arange(count)
    best = scores.argmax(axis=1)
    parts = Regions.joined(regions, regions)
    low = regions.low[boxes, best]
    high = regions.high[boxes, best]
    first_high = second_low = (low + high) / 2
    if not slots.are_all_plain_numbers:
        first_high = np.where(slots.is_bit[best], low, first_high)
        second_low = np.where(slots.is_bit[best], high, second_low)
    if len(slots.choices):
        choice = np.where(
            best < slots.plain, -1, slots.choice_of[np.maximum(best - slots.plain, 0)]
        )
        options = regions.allowed & (slots.choice_of == choice[:, None])
        counts = options.sum(axis=1, keepdims=True)
        is_open = counts[:, 0] > 1
        options &= is_open[:, None]
        is_early = 2 * options.cumsum(axis=1) <= counts
        parts.allowed[:count] &= ~options | is_early
        parts.allowed[count:] &= ~options | ~is_early
        first_high = np.where(is_open, high, first_high)
        second_low = np.where(is_open, low, second_low)
    parts.high[boxes, best] = first_high
    parts.low[count + boxes, best] = second_low
    return parts


def search_inputs(
    network: FoldedNetwork, goal: Goal, roots: Regions, confirm: Confirm, max_nodes: int
) -> Outcome:
    """Is there a witness in any of these boxes? The boxes are bounded even with no nodes."""
    slots = network.slots
    rivals: Indices = np.arange(len(goal.offsets))
    size = batch_size(network)
    # Rounding may hide that a box of numbers holds several inputs, so there a tie proves nothing.
    is_finite = not (slots.is_number & (roots.high > roots.low)).any()
    stack = [Nodes(roots, rivals)]
    if len(roots.low) > 1:
        boxes = np.arange(len(roots.low)).repeat(len(rivals))
        stack = batches(Nodes(roots.take(boxes), np.tile(rivals, len(roots.low))), size)
    nodes_left = max_nodes + len(roots.low) * len(rivals)
    steps = _FIRST_STEPS
    outcome: Outcome = None
    while stack:
        regions, rivals = stack.pop()
        nodes_left -= len(rivals)
        if nodes_left < 0:
            return UNKNOWN
        relaxation = Relaxation(network, regions)
        bound = relaxation.bound(goal.take(rivals))
        if (bound.lowest > 0).all():
            continue
        if not np.isfinite(bound.lowest).all():
            return UNKNOWN
        # The lowest bounds come last, and so are split first.
        ranked = np.argsort(-bound.lowest)
        still_open = ranked[bound.lowest[ranked] <= 0]
        bounded = regions.repeated(len(rivals)).take(still_open)
        rivals = rivals[still_open]
        slopes = bound.slopes[still_open]
        regions = _tightened(slots, bounded, slopes, bound.lowest[still_open])
        inputs, leads = descend(network, goal.take(rivals), regions, slopes, steps)
        steps = 0
        if leads.min() <= 0:
            witness = confirm(inputs.take(leads.argmin(axis=0, keepdims=True)))
            if witness:
                return witness
        influence = influences(relaxation, bound)[still_open]
        scores = split_scores(slots, regions, influence)
        can_split = scores.max(axis=1) > 0
        if not can_split.all():
            # A box that has only now shrunk to one input is bounded again.
            can_split = split_scores(slots, bounded, influence).max(axis=1) > 0
        if not can_split.all():
            witness = confirm(inputs.take(~can_split))
            if witness:
                return witness
            if not is_finite:
                outcome = UNKNOWN
        nodes = Nodes(regions, rivals).take(can_split)
        stack += batches(_children(slots, nodes, scores[can_split], influence[can_split]), size)
    return outcome


def _children(slots: Slots, nodes: Nodes, scores: Floats, influence: Floats) -> Nodes:
    """The halves of the boxes. Few are split again, since a batch costs little more than a box."""
    regions = halves(slots, nodes.regions, scores)
    parents = np.tile(np.arange(len(scores)), 2)
    while 0 < len(parents) <= _FEW_BOXES:
        scores = split_scores(slots, regions, influence[parents])
        if not scores.any(axis=1).all():
            break
        regions = halves(slots, regions, scores)
        parents = np.tile(parents, 2)
    if len(parents) > _MOST_BOXES:
        order = parents.argsort(kind="stable")
        return Nodes(regions.take(order), nodes.rivals[parents[order]])
    return Nodes(regions, nodes.rivals[parents])


def batches(nodes: Nodes, size: int) -> list[Nodes]:
    """The nodes in batches, of which only the first may be short."""
    ends = range(len(nodes.rivals), 0, -size)
    return [nodes.take(slice(max(end - size, 0), end)) for end in reversed(ends)]
