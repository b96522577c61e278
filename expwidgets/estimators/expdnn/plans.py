"""Checking an ExpDNN's parameters, and resolving them against its data."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Protocol

import numpy as np
import torch

from ...data.wording import listing
from ...limits import TooLargeError
from .network import ACTIVATIONS
from .recipe import Plan

MAX_PARAMETERS = 50_000_000
MAX_CELLS = 500_000_000
MAX_ACTIVATIONS = 200_000_000


class Options(Protocol):
    """The parameters of an estimator that training reads, as the user gave them."""

    hidden_layer_sizes: Sequence[int] | str | None
    activations: str | Sequence[str]
    max_features: int | None
    sparsity: float
    alpha: float
    restarts: int
    init: str
    epochs: int | None
    learning_rate: float
    batch_size: int | str | None
    early_stopping: bool
    scale: bool
    device: str | torch.device
    random_state: int | np.random.RandomState | None


def is_count(value: object, least: int = 1) -> bool:
    return isinstance(value, Integral) and int(value) >= least


def _check_count(name: str, value: object, least: int) -> None:
    if not is_count(value, least):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def _check_options(options: Options) -> None:
    if options.epochs is not None:
        _check_count("epochs", options.epochs, 0)
    if options.max_features is not None:
        _check_count("max_features", options.max_features, 1)
    _check_count("restarts", options.restarts, 1)
    for name in ("learning_rate", "sparsity", "alpha"):
        value = getattr(options, name)
        if not isinstance(value, Real) or not 0 <= float(value) < 1e6:
            raise ValueError(f"{name} must be a number, 0 or more, not {value!r}.")
    for name in ("early_stopping", "scale"):
        value = getattr(options, name)
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
    if options.init not in ("random", "ones"):
        raise ValueError(f"init must be 'random' or 'ones', not {options.init!r}.")


def _batch_size(given: int | str | None, rows: int) -> int:
    if given is None:
        return rows
    if given == "auto":
        return 128 if rows < 10_000 else 512
    if not is_count(given):
        raise ValueError(f"batch_size must be 'auto', None or 1 or more, not {given!r}.")
    return int(given)


def _hidden_sizes(
    given: Sequence[int] | str | None, rows: int, inputs: int, outputs: int
) -> list[int]:
    if given is None:
        return [inputs] * 3
    if isinstance(given, str) and given == "auto":
        narrowest = 24 if rows < 5000 else 48
        width = max(narrowest, min(3 * outputs, 128))
        return [width, 2 * width, width]
    if np.ndim(given) != 1 or not len(given) or not all(map(is_count, given)):
        raise ValueError(f"hidden_layer_sizes must be 'auto' or like (16, 16), not {given!r}.")
    return [int(size) for size in given]


def _hidden_activations(given: str | Sequence[str], layers: int) -> list[str]:
    if isinstance(given, str) and given in ACTIVATIONS:
        if layers == 1 and given != "linear":
            raise ValueError(
                "an ExpDNN's first hidden layer is linear, so one layer leaves no place for "
                f"{given!r}. Add a layer, or pass activations=[{given!r}]."
            )
        return ["linear"] + [given] * (layers - 1)
    if np.shape(given) != (layers,) or not set(given) <= ACTIVATIONS.keys():
        raise ValueError(
            f"activations must be one of {listing([*ACTIVATIONS])}, or one of them for each of the "
            f"{layers} hidden layers, not {given!r}."
        )
    return list(given)


def check_cells(rows: int, inputs: int) -> None:
    if rows * inputs > MAX_CELLS:
        raise TooLargeError(
            f"X has {rows:,} rows of {inputs:,} inputs, and a network's limit is {MAX_CELLS:,} "
            "cells. Fit on a sample of the rows, or scale images down."
        )


def _check_size(plan: Plan, rows: int) -> None:
    if plan.weight_count > MAX_PARAMETERS:
        raise TooLargeError(
            f"these restarts have {plan.weight_count:,} weights, and the limit is "
            f"{MAX_PARAMETERS:,}. Choose smaller hidden_layer_sizes."
        )
    activations = plan.restarts * min(plan.batch_size, rows) * sum(plan.sizes[1:])
    if activations > MAX_ACTIVATIONS:
        raise TooLargeError(
            f"a step of these restarts holds {activations:,} activations, and the limit is "
            f"{MAX_ACTIVATIONS:,}. Choose a smaller batch_size."
        )


def plan_of(options: Options, rows: int, inputs: int, outputs: int) -> Plan:
    """Check the options, and settle those that depend on the data."""
    _check_options(options)
    hidden = _hidden_sizes(options.hidden_layer_sizes, rows, inputs, outputs)
    plan = Plan(
        sizes=[inputs, *hidden, outputs],
        activations=[*_hidden_activations(options.activations, len(hidden)), "linear"],
        epochs=options.epochs,
        batch_size=_batch_size(options.batch_size, rows),
        learning_rate=float(options.learning_rate),
        sparsity=float(options.sparsity),
        alpha=float(options.alpha),
        restarts=int(options.restarts),
        starts_at_ones=options.init == "ones",
    )
    _check_size(plan, rows)
    return plan


def device_of(name: str | torch.device) -> torch.device:
    try:
        return torch.zeros(1, dtype=torch.float32, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise ValueError(f"torch cannot use device={name!r} here. Try 'cpu'.") from error
