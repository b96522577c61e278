"""Looking for witnesses by gradient descent within boxes."""

import numpy as np

from ...data.arrays import Floats
from .folding import FoldedNetwork
from .goals import Goal
from .slots import Inputs, Regions


def descend(
    network: FoldedNetwork,
    goal: Goal,
    regions: Regions,
    slopes: Floats,
    steps: int,
    stops_early: bool = True,
) -> tuple[Inputs, Floats]:
    """For each rival, an input of its box where the lead is low, and that lead.

    It starts at the corner where `slopes` are lowest, and may stop at the first negative lead.
    Numbers move towards the gradient's corner in shrinking steps. Other features take the corner
    of the summed gradients, so that they do not swing to and fro.
    """
    slots = network.slots
    inputs = slots.corners(slopes, regions)
    outputs, activations = network.run(inputs.at)
    leads, output_slopes = goal.best_leads(outputs)
    best = inputs
    best_leads = leads
    for step in range(steps):
        if stops_early and best_leads.min() < 0:
            break
        gradient = network.gradient(activations, output_slopes)
        corners = np.where(gradient > 0, regions.low, regions.high)
        moved = inputs.at + (corners - inputs.at) / (1 + step / 2)
        if not slots.are_all_numbers:
            slopes = slopes + gradient
            inputs = slots.corners(slopes, regions)
            moved = np.where(slots.is_plain_number, moved, inputs.at)
        inputs = Inputs(moved, inputs.chosen)
        outputs, activations = network.run(inputs.at)
        leads, output_slopes = goal.best_leads(outputs)
        is_better = (leads < best_leads)[:, None]
        best = Inputs(
            np.where(is_better, inputs.at, best.at), np.where(is_better, inputs.chosen, best.chosen)
        )
        best_leads = np.minimum(leads, best_leads)
    return best, best_leads
