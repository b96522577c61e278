"""Branch and bound that splits ReLU units into on and off, for boxes with many inputs.

The slope of the line below each undecided unit is free from 0 to 1, and each split adds a Lagrange
multiplier. Any values of these give a sound bound, and gradient steps raise it.
"""

from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from ..outcomes import UNKNOWN, Outcome
from .bounds import Relaxation
from .folding import FoldedNetwork
from .goals import Goal
from .input_splitting import Confirm, batch_size
from .slots import Inputs

_MOST_NODES = 1000
_STEPS = 12
_RATE = 0.3
_RATE_DECAY = 0.85
_TINY = 1e-300


class _Nodes(NamedTuple):
    """Open cases. All but `rivals` are (nodes, hidden units)."""

    rivals: Indices
    signs: Floats
    """1 for a unit that is split to be on, -1 for off, and 0 for one that is not split."""
    lower_slopes: Floats
    multipliers: Floats

    def take(self, nodes: Indices | Mask | slice) -> "_Nodes":
        return _Nodes._make(part[nodes] for part in self)


class _Dual(NamedTuple):
    """The bound of each node, and where the relaxed network meets it."""

    lowest: Floats
    slopes: Floats
    corners: Inputs
    unit_slopes: Floats
    unit_inputs: Floats


def can_split_units(network: FoldedNetwork, goal: Goal) -> bool:
    """Whether there are hidden units, all of them ReLU, and each rival has one lead."""
    return bool(network.hidden) and network.is_relu and goal.offsets.shape[1] == 1


class UnitSplitting:
    """The search in one box."""

    def __init__(self, relaxation: Relaxation, goal: Goal) -> None:
        self._network = relaxation.network
        self._relaxation = relaxation
        self._goal = goal
        slopes, offsets = relaxation.through_last_layer(goal)
        self._last_slopes = slopes[:, 0]
        self._last_offsets = offsets[:, 0]
        low = np.concatenate([lines.low[0] for lines in relaxation.lines])
        high = np.concatenate([lines.high[0] for lines in relaxation.lines])
        self._is_undecided = (low < 0) & (high > 0)
        self._chords = np.concatenate([lines.upper_slope[0] for lines in relaxation.lines])
        self._chord_offsets = -self._chords * np.minimum(low, 0)
        ends = np.cumsum([len(layer.bias) for layer in self._network.hidden])
        self._units = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def _dual(self, nodes: _Nodes, upper_slopes: Floats, upper_offsets: Floats) -> _Dual:
        hidden = self._network.hidden
        slopes = self._last_slopes[nodes.rivals]
        lowest = self._last_offsets[nodes.rivals]
        pulls = nodes.signs * nodes.multipliers
        unit_slopes = np.empty_like(pulls)
        chosen_lines = []
        for depth in reversed(range(len(hidden))):
            units = self._units[depth]
            unit_slopes[:, units] = slopes
            is_negative = slopes < 0
            line_slopes = np.where(
                is_negative, upper_slopes[:, units], nodes.lower_slopes[:, units]
            )
            line_offsets = is_negative * upper_offsets[:, units]
            chosen_lines.append((line_slopes, line_offsets))
            lowest += (slopes * line_offsets).sum(axis=1)
            slopes = slopes * line_slopes - pulls[:, units]
            lowest += slopes @ hidden[depth].bias
            lowest -= np.abs(slopes) @ self._relaxation.lines[depth].error
            slopes = slopes @ hidden[depth].transposed
        corners = self._network.slots.corners(slopes, self._relaxation.regions)
        lowest += np.einsum("ns,ns->n", slopes, corners.at)
        unit_inputs = np.empty_like(pulls)
        values = corners.at
        for layer, units, line in zip(hidden, self._units, chosen_lines[::-1], strict=True):
            unit_inputs[:, units] = values @ layer.weights + layer.bias
            values = unit_inputs[:, units] * line[0] + line[1]
        return _Dual(lowest, slopes, corners, unit_slopes, unit_inputs)

    def _raised(self, nodes: _Nodes, steps: int) -> tuple[_Nodes, _Dual]:
        """The nodes after some steps up their bounds, and the best bound that each reached."""
        is_free = self._is_undecided & (nodes.signs == 0)
        upper_slopes = np.where(nodes.signs == 0, self._chords, nodes.signs > 0)
        upper_offsets = is_free * self._chord_offsets
        dual = self._dual(nodes, upper_slopes, upper_offsets)
        lowest = dual.lowest
        slopes = dual.slopes
        # A unit has a free slope or a multiplier, never both, so one array serves for the steps.
        sizes = np.abs(dual.unit_slopes)
        scales = sizes + sizes.mean(axis=1, keepdims=True) / 4
        momentum = np.zeros_like(sizes)
        squares = np.zeros_like(sizes)
        for step in range(steps):
            if (lowest > 0).all():
                break
            gradient = dual.unit_inputs * (is_free * (dual.unit_slopes > 0) - nodes.signs)
            momentum = (momentum + gradient) / 2
            squares = 0.8 * squares + 0.2 * gradient * gradient
            move = _RATE * _RATE_DECAY**step * momentum / (np.sqrt(squares) + _TINY)
            nodes = nodes._replace(
                lower_slopes=np.minimum(np.maximum(nodes.lower_slopes + is_free * move, 0), 1),
                multipliers=np.maximum(nodes.multipliers + ~is_free * move * scales, 0),
            )
            dual = self._dual(nodes, upper_slopes, upper_offsets)
            slopes = np.where((dual.lowest > lowest)[:, None], dual.slopes, slopes)
            lowest = np.maximum(lowest, dual.lowest)
        return nodes, dual._replace(lowest=lowest, slopes=slopes)

    def _roots(self, rivals: Indices) -> _Nodes:
        zeros = np.zeros((len(rivals), len(self._chords)))
        return _Nodes(rivals, zeros, zeros + np.rint(self._chords), zeros)

    def root_bounds(self, rivals: Indices, steps: int) -> tuple[Floats, Floats]:
        """With no splits: each rival's bound, and its slopes over the slots."""
        _, dual = self._raised(self._roots(rivals), steps)
        return dual.lowest, dual.slopes

    def _children(self, nodes: _Nodes, unit_slopes: Floats) -> _Nodes:
        """Each node split at its loosest unit. One with none left stays, to get more steps."""
        is_free = self._is_undecided & (nodes.signs == 0)
        looseness = np.maximum(-unit_slopes, unit_slopes / 4) * self._chord_offsets
        units = np.where(is_free, looseness, -1).argmax(axis=1)
        can_split = np.flatnonzero(is_free.any(axis=1))
        children = nodes.take(np.concatenate([np.arange(len(units)), can_split]))
        copies = len(units) + np.arange(len(can_split))
        for positions, sign in [(can_split, 1), (copies, -1)]:
            children.signs[positions, units[can_split]] = sign
            children.lower_slopes[positions, units[can_split]] = sign > 0
        return children

    def search(self, confirm: Confirm, max_boxes: int) -> Outcome:
        """Is there a witness? The work is limited to a share of that of bounding so many boxes."""
        node_cost = 2 * _STEPS * sum(layer.weights.size for layer in self._network.layers)
        max_nodes = min(max_boxes * self._network.box_cost // (8 * node_cost), _MOST_NODES)
        size = batch_size(self._network)
        stack = [self._roots(np.arange(len(self._last_offsets)))]
        while stack:
            max_nodes -= max(len(stack[-1].rivals), size // 8)
            if max_nodes < 0:
                return UNKNOWN
            nodes, dual = self._raised(stack.pop(), _STEPS)
            is_open = ~(dual.lowest > 0)
            if not is_open.any():
                continue
            outputs, _ = self._network.run(dual.corners.at)
            leads, _ = self._goal.take(nodes.rivals).best_leads(outputs)
            if leads.min() <= 0:
                witness = confirm(dual.corners.take(leads.argmin(axis=0, keepdims=True)))
                if witness:
                    return witness
            children = self._children(nodes.take(is_open), dual.unit_slopes[is_open])
            starts = range(0, len(children.rivals), size)
            stack += [children.take(slice(start, start + size)) for start in starts]
        return None
