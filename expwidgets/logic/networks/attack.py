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
    enough: float = 0.0,
) -> tuple[Inputs, Floats]:
    """`descend_from` the corners where these slopes are lowest."""
    corners = network.slots.corners(slopes, regions)
    return descend_from(network, goal, regions, corners, steps, enough)


def descend_from(
    network: FoldedNetwork, goal: Goal, regions: Regions, inputs: Inputs, steps: int, enough: float
) -> tuple[Inputs, Floats]:
    """For each rival, an input of its box where the lead is low, and that lead.

    It stops once some lead is below `enough`. Numbers move towards the gradient's corner in
    shrinking steps. Other features take the corner of the summed gradients, so that they do not
    swing to and fro.
    """
    slots = network.slots
    outputs, activations = network.run(inputs.at)
    leads, output_slopes = goal.best_leads(outputs)
    best = inputs
    best_leads = leads
    summed = np.zeros_like(inputs.at)
    for step in range(steps):
        if best_leads.min() < enough:
            break
        gradient = network.gradient(activations, output_slopes)
        corners = np.where(gradient > 0, regions.low, regions.high)
        moved = inputs.at + (corners - inputs.at) / (1 + step / 2)
        chosen = inputs.chosen
        if not slots.are_all_plain_numbers:
            summed += gradient
            at, chosen = slots.corners(summed, regions)
            moved = np.where(slots.is_plain_number, moved, at)
        if (moved == inputs.at).all():
            break
        inputs = Inputs(moved, chosen)
        outputs, activations = network.run(moved)
        leads, output_slopes = goal.best_leads(outputs)
        is_better = (leads < best_leads)[:, None]
        best = Inputs(np.where(is_better, moved, best.at), np.where(is_better, chosen, best.chosen))
        best_leads = np.minimum(leads, best_leads)
    return best, best_leads
