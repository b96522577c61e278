"""Reasons at radius 0.05 for a ReLU network on images, as the verification literature asks them.

python benchmarks/networks_radius.py NETWORK.npz

The file holds the layers W0, b0, W1, b1, ..., each W as (inputs, outputs), and images X on 0..1.
"""

import sys

import numpy as np
import torch
from networks import broken, on_processor
from timing import table
from torch import nn

import expwidgets as ew
from expwidgets.adapters.models import engine_of

IMAGES = 10


def module_of(arrays):
    layers = [nn.Flatten()]
    for depth in range(sum(name.startswith("W") for name in arrays)):
        layer = nn.Linear(*arrays[f"W{depth}"].shape)
        layer.weight.data = torch.tensor(arrays[f"W{depth}"].T)
        layer.bias.data = torch.tensor(arrays[f"b{depth}"])
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def rows(arrays):
    model = ew.wrap(module_of(arrays), arrays["X"], ranges=(0, 1))
    for position, image in enumerate(arrays["X"][:IMAGES]):
        reason, seconds = on_processor(ew.Explainer(model).sufficient, image, radius=0.05)
        yield position, len(reason), f"{seconds:.2f} s", broken(engine_of(model), [reason])


if __name__ == "__main__":
    table(["Image", "Pixels", "Time", "Broken"], rows(np.load(sys.argv[1])))
