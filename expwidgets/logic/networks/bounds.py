"""Lower bounds over boxes, by linear relaxation backwards through the layers.

Arrays have a leading axis of boxes, which may be 1 for all.
"""

from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Mask
from .folding import FoldedLayer, FoldedNetwork
from .goals import Goal
from .slots import Regions

_TINY = 1e-300


class Lines(NamedTuple):
    """For each unit of a layer, a line below its activation and a line above: (boxes, units).

    They hold for inputs from `low` to `high`, which rounding may have moved by `error`.
    """

    low: Floats
    high: Floats
    error: Floats
    lower_slope: Floats
    lower_offset: Floats
    upper_slope: Floats
    upper_offset: Floats


def relu_lines(low: Floats, high: Floats, error: Floats) -> Lines:
    below = np.minimum(low, 0)
    above = np.maximum(high, 0)
    chord = above / (above - below + _TINY)
    return Lines(low, high, error, np.rint(chord), -error[None], chord, error - chord * below)


def tanh_lines(low: Floats, high: Floats, error: Floats) -> Lines:
    """Two lines with the chord's slope. Each touches at an end or where tanh has that slope."""
    at_low = np.tanh(low)
    at_high = np.tanh(high)
    slope = np.clip((at_high - at_low) / (high - low + _TINY), _TINY, 1)
    # This is arctanh(sqrt(1 - slope)), in a form that is accurate for small slopes.
    touch = np.log1p(np.sqrt(1 - slope)) - np.log(slope) / 2
    left = np.minimum(np.maximum(-touch, low), high)
    right = np.minimum(np.maximum(touch, low), high)
    # Where tanh minus the line is not lowest at `left`, it is at `high`; and so for the highest.
    lower = np.minimum(np.tanh(left) - slope * left, at_high - slope * high)
    upper = np.maximum(np.tanh(right) - slope * right, at_low - slope * low)
    return Lines(low, high, error, slope, lower - error, slope, upper + error)


def _times(slopes: Floats, matrix: Floats) -> Floats:
    """`slopes @ matrix` as one product, which is faster than one for each box."""
    boxes, functions, width = slopes.shape
    return (slopes.reshape(boxes * functions, width) @ matrix).reshape(boxes, functions, -1)


def step_back(
    layer: FoldedLayer, lines: Lines, slopes: Floats, offsets: Floats
) -> tuple[Floats, Floats]:
    """From linear functions of a layer's activations, to lower bounds in the layer's inputs."""
    negative = np.minimum(slopes, 0)
    positive = slopes - negative
    at_bias = lines.lower_slope * layer.bias + lines.lower_offset
    offsets = offsets + (positive @ at_bias[..., None])[..., 0]
    at_bias = lines.upper_slope * layer.bias + lines.upper_offset
    offsets += (negative @ at_bias[..., None])[..., 0]
    slopes = positive * lines.lower_slope[:, None]
    slopes += negative * lines.upper_slope[:, None]
    return _times(slopes, layer.transposed), offsets


class Bound(NamedTuple):
    """For each box, a linear function of the slots that stays below a lead."""

    lowest: Floats
    """The function's minimum over the box. A positive one is a proof."""
    slopes: Floats
    """(boxes, slots)."""
    unit_slopes: list[Floats]
    """For each hidden layer, the slopes (boxes, units) that its activations had on the way."""


class Relaxation:
    """Lines around every unit of a network, over some boxes."""

    def __init__(self, network: FoldedNetwork, regions: Regions) -> None:
        self.network = network
        self.regions = regions
        self.lines: list[Lines] = []
        largest = np.maximum(regions.high.max(axis=0), -regions.low.min(axis=0))
        for layer in network.hidden:
            error = largest @ layer.error_weights + layer.error_bias
            ends = self._second_ends() if len(self.lines) == 1 else self._lowest(*layer.both_signs)
            low = ends[:, : len(error)] - error
            high = error - ends[:, len(error) :]
            draw = relu_lines if layer.activation == "relu" else tanh_lines
            self.lines.append(draw(low, high, error))
            largest = np.maximum(high.max(axis=0), 0)
        self.output_error = largest @ network.last.error_weights + network.last.error_bias

    def _lowest(self, slopes: Floats, offsets: Floats) -> Floats:
        """Lower bounds on linear functions of the last activations that have lines."""
        for depth in reversed(range(len(self.lines))):
            layer = self.network.hidden[depth]
            slopes, offsets = step_back(layer, self.lines[depth], slopes, offsets)
        return self.network.slots.lowest(slopes, self.regions) + offsets

    def _second_ends(self) -> Floats:
        """`_lowest` for both signs of the second layer, in an order that takes fewer operations.

        A weight meets the lower line if it is positive, and else the upper. That is the weight
        times the lines' mean, less its size times half their difference.
        """
        first, second = self.network.hidden[:2]
        lines = self.lines[0]
        mean = (lines.upper_slope + lines.lower_slope) / 2
        half = lines.upper_slope - mean
        mean_offsets = (lines.upper_offset + lines.lower_offset) / 2
        half_offsets = lines.upper_offset - mean_offsets
        slopes = second.transposed @ (mean[:, :, None] * first.transposed)
        spread = second.weight_sizes @ (half[:, :, None] * first.transposed)
        offsets = (mean * first.bias + mean_offsets) @ second.weights + second.bias
        offset_spread = (half * first.bias + half_offsets) @ second.weight_sizes.T
        both_slopes = np.concatenate([slopes - spread, -spread - slopes], axis=1)
        both_offsets = np.concatenate([offsets - offset_spread, -offsets - offset_spread], axis=1)
        return self.network.slots.lowest(both_slopes, self.regions) + both_offsets

    def through_last_layer(self, goal: Goal) -> tuple[Floats, Floats]:
        """Lower bounds on the leads, as slopes and offsets for the last activations."""
        last = self.network.last
        offsets = goal.offsets + goal.slopes @ last.bias - np.abs(goal.slopes) @ self.output_error
        return _times(goal.slopes, last.transposed), offsets

    def proves(self, goal: Goal) -> Mask:
        """Whether the bound shows, for each box, that no rival wins in it."""
        slopes, offsets = self.through_last_layer(goal)
        lowest = self._lowest(slopes.reshape(1, offsets.size, -1), offsets.reshape(1, -1))
        return (lowest.reshape(-1, *offsets.shape).max(axis=2) > 0).all(axis=1)

    def bound(self, goal: Goal) -> Bound:
        """Bound each rival's leads over the box at its position, and keep the best lead's."""
        slopes, offsets = self.through_last_layer(goal)
        unit_slopes: list[Floats] = []
        for layer, lines in zip(self.network.hidden[::-1], self.lines[::-1], strict=True):
            unit_slopes.insert(0, slopes)
            slopes, offsets = step_back(layer, lines, slopes, offsets)
        lowest = self.network.slots.lowest(slopes, self.regions) + offsets
        if lowest.shape[1] == 1:
            return Bound(lowest[:, 0], slopes[:, 0], [each[:, 0] for each in unit_slopes])
        best = np.arange(len(lowest)), lowest.argmax(axis=1)
        return Bound(lowest[best], slopes[best], [each[best] for each in unit_slopes])
