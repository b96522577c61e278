"""Checking an ExpDNN's parameters, and resolving them against its data."""

from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
import torch

from ...data.wording import listing
from ...limits import TooLargeError
from .network import ACTIVATIONS
from .recipe import Plan

MAX_PARAMETERS = 50_000_000
MAX_CELLS = 500_000_000
MAX_ACTIVATIONS = 200_000_000


def is_count(value: Any, least: int = 1) -> bool:
    return isinstance(value, Integral) and int(value) >= least


def _layers(estimator: Any, rows: int, inputs: int, outputs: int) -> tuple[list[int], list[str]]:
    hidden, names = estimator.hidden_layer_sizes, estimator.activations
    if hidden is None:
        hidden = [inputs] * 3
    elif isinstance(hidden, str) and hidden == "auto":
        width = max(24 if rows < 5000 else 48, min(3 * outputs, 128))
        hidden = [width, 2 * width, width]
    if np.ndim(hidden) != 1 or not len(hidden) or not all(map(is_count, hidden)):
        raise ValueError(f"hidden_layer_sizes must be 'auto' or like (16, 16), not {hidden!r}.")
    if isinstance(names, str) and names in ACTIVATIONS:
        if len(hidden) == 1 and names != "linear":
            raise ValueError(
                "an ExpDNN's first hidden layer is linear, so one layer leaves no place for "
                f"{names!r}. Add a layer, or pass activations=[{names!r}]."
            )
        names = ["linear"] + [names] * (len(hidden) - 1)
    if np.shape(names) != (len(hidden),) or not set(names) <= ACTIVATIONS.keys():
        raise ValueError(
            f"activations must be one of {listing([*ACTIVATIONS])}, or one of them for each of the "
            f"{len(hidden)} hidden layers, not {estimator.activations!r}."
        )
    return [inputs, *map(int, hidden), outputs], [*names, "linear"]


def check_cells(rows: int, inputs: int) -> None:
    if rows * inputs > MAX_CELLS:
        raise TooLargeError(
            f"X has {rows:,} rows of {inputs:,} inputs, and a network's limit is {MAX_CELLS:,} "
            "cells. Fit on a sample of the rows, or scale images down."
        )


def plan_of(estimator: Any, rows: int, inputs: int, outputs: int) -> Plan:
    for name, least, optional in [
        ("epochs", 0, True),
        ("max_features", 1, True),
        ("restarts", 1, False),
    ]:
        value = getattr(estimator, name)
        if not (is_count(value, least) or (optional and value is None)):
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    for name in ("learning_rate", "sparsity", "alpha"):
        value = getattr(estimator, name)
        if not isinstance(value, Real) or not 0 <= float(value) < 1e6:
            raise ValueError(f"{name} must be a number, 0 or more, not {value!r}.")
    if estimator.init not in ("random", "ones"):
        raise ValueError(f"init must be 'random' or 'ones', not {estimator.init!r}.")
    batch = {"auto": 128 if rows < 10_000 else 512, None: rows}.get(
        estimator.batch_size, estimator.batch_size
    )
    if not is_count(batch):
        raise ValueError(f"batch_size must be 'auto', None or 1 or more, not {batch!r}.")
    sizes, activations = _layers(estimator, rows, inputs, outputs)
    if (count := estimator.restarts * sum(a * b for a, b in pairwise(sizes))) > MAX_PARAMETERS:
        raise TooLargeError(
            f"these restarts have {count:,} weights, and the limit is {MAX_PARAMETERS:,}. Choose "
            "smaller hidden_layer_sizes."
        )
    if (count := estimator.restarts * min(batch, rows) * sum(sizes[1:])) > MAX_ACTIVATIONS:
        raise TooLargeError(
            f"a step of these restarts holds {count:,} activations, and the limit is "
            f"{MAX_ACTIVATIONS:,}. Choose a smaller batch_size."
        )
    rates = map(float, (estimator.learning_rate, estimator.sparsity, estimator.alpha))
    learning_rate, sparsity, alpha = rates
    restarts, ones = int(estimator.restarts), estimator.init == "ones"
    return Plan(
        sizes,
        activations,
        estimator.epochs,
        int(batch),
        learning_rate,
        sparsity,
        alpha,
        restarts,
        ones,
    )


def device_of(name: Any) -> torch.device:
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise ValueError(f"torch cannot use device={name!r} here. Try 'cpu'.") from error
