"""Proving that moving one feature never loses a class, by bounding a lead's slope.

Where a class is lost along a path, it is tied with some rival, beaten by none, and its lead falls.
So a box is settled if the class is ahead throughout, or behind throughout, or its lead never falls.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Mask
from ...data.domain import Domain
from ..box import GAP, Box
from ..pairs import Turn
from .bounds import Lines, Relaxation
from .folding import FoldedNetwork
from .goals import Goal
from .input_splitting import Nodes, batch_size, batches, halves, influences, split_scores
from .slots import Slots


class Move(NamedTuple):
    """One feature's way through a box."""

    box: Box
    direction: Floats
    """(slots,)."""
    is_splittable: Mask
    """The slots that may be split. A step between two values needs the whole way between."""


def reaches_a_gap(domain: Domain, turn: Turn) -> bool:
    """Whether the turn includes the step between a number and a gap, which has no slope."""
    has_gaps = domain.is_number[turn.feature] and domain.sizes[turn.feature] > 1
    return bool(has_gaps) and turn.direction == "any"


def moves_of(slots: Slots, turn: Turn) -> Iterator[Move]:
    """The moves that make up a turn, but for that between a number and a gap."""
    domain = slots.feeds.domain
    whole = Box.whole(domain)
    is_moved = slots.features == turn.feature
    # Where any class may be lost, the way back loses another, and need not be looked at.
    is_any_class = turn.class_index is None and turn.within is None
    signs = {"up": [1], "down": [-1], "any": [1] if is_any_class else [1, -1]}
    if domain.is_number[turn.feature]:
        allowed = whole.allowed.copy()
        allowed[turn.feature, GAP:] = False
        for sign in signs[turn.direction]:
            direction = float(sign) * (is_moved & slots.is_number)
            yield Move(replace(whole, allowed=allowed), direction, np.ones_like(is_moved))
        return
    for before, after in turn.steps(domain):
        box = whole.narrowed(turn.feature, tuple(sorted([int(before), int(after)])))
        direction = is_moved * (1.0 * (slots.values == after) - (slots.values == before))
        for sign in signs["any" if turn.direction == "any" else "up"]:
            yield Move(box, sign * direction, ~is_moved)


def _activation_slopes(activation: str, lines: Lines) -> tuple[Floats, Floats]:
    """The least and the greatest slope of each unit."""
    if activation == "relu":
        return 1.0 * (lines.low > 0), 1.0 * (lines.high > 0)
    furthest = np.maximum(-lines.low, lines.high)
    nearest = np.clip(0, lines.low, lines.high)
    return 1 / np.cosh(furthest.clip(max=300)) ** 2, 1 / np.cosh(nearest.clip(-300, 300)) ** 2


def least_slopes(relaxation: Relaxation, goal: Goal, direction: Floats) -> Floats:
    """For each box, a lower bound on the slope of its rival's lead in a direction."""
    network = relaxation.network
    low = high = direction[None]
    for layer, lines in zip(network.hidden, relaxation.lines, strict=True):
        positive = np.maximum(layer.weights, 0)
        negative = np.minimum(layer.weights, 0)
        before_low = low @ positive + high @ negative
        before_high = high @ positive + low @ negative
        least, greatest = _activation_slopes(layer.activation, lines)
        low = np.minimum(least * before_low, greatest * before_low)
        high = np.maximum(least * before_high, greatest * before_high)
    slopes = goal.slopes[:, 0] @ network.last.transposed
    return np.minimum(slopes * low, slopes * high).sum(axis=1)


def unsettled_inputs(
    network: FoldedNetwork, move: Move, goal: Goal, lost: Goal | float, max_nodes: int
) -> Codes | None:
    """None if the move never loses the goal's class. Otherwise, inputs near which it may.

    `lost` is the goal of having any other class. A number in its place is how far the lead may
    fall, wherever it stands. A move is at most one unit long.
    """
    slots = network.slots
    rivals: Indices = np.arange(len(goal.offsets))
    stack = [Nodes(slots.region(move.box).repeated(len(rivals)), rivals)]
    while stack:
        regions, rivals = stack.pop()
        relaxation = Relaxation(network, regions)
        bound = relaxation.bound(goal.take(rivals))
        slopes = least_slopes(relaxation, goal.take(rivals), move.direction)
        if isinstance(lost, Goal):
            is_settled = (slopes >= 0) | (bound.lowest > 0) | relaxation.proves(lost)
        else:
            is_settled = slopes >= -lost
        if is_settled.all():
            continue
        nodes = Nodes(regions, rivals).take(~is_settled)
        influence = influences(relaxation, bound)[~is_settled]
        scores = split_scores(slots, nodes.regions, influence) * move.is_splittable
        max_nodes -= len(rivals)
        if max_nodes < 0 or not scores.any(axis=1).all():
            return slots.codes(slots.corners(bound.slopes[~is_settled], nodes.regions), move.box)
        children = Nodes(halves(slots, nodes.regions, scores), np.tile(nodes.rivals, 2))
        stack += batches(children, batch_size(network))
    return None
