"""Checking a snapshot against the model that it was taken of."""

import numpy as np

from ..data.arrays import Codes, Indices, Mask, TableLike
from ..data.domain import Domain
from ..data.features import Number
from ..data.wording import plain
from ..logic.engine import Engine
from .model_parts import ModelParts
from .pull_back import PullBack

_PROBES = 256
_GAP_SHARE = 0.1
# How far sums of the same numbers in another order may differ, as a share of their size.
_SINGLE_SLACK = 1e-4
_DOUBLE_SLACK = 1e-9


def probing_codes(domain: Domain, real: Codes | None) -> Codes:
    """Inputs from all over the domain. Half of their cells are those of real rows, if any."""
    rng = np.random.default_rng(0)
    codes = rng.integers(domain.sizes, size=(_PROBES, len(domain.sizes))).astype(domain.code_dtype)
    if real is None:
        return codes
    for position, feature in enumerate(domain.features):
        if isinstance(feature, Number):
            codes[:, position] = _probing_numbers(feature, real[:, position], rng)
    picked = real[rng.integers(len(real), size=codes.shape), np.arange(codes.shape[1])]
    return np.where(rng.random(codes.shape) < 0.5, picked, codes)


def _probing_numbers(feature: Number, real: Codes, rng: np.random.Generator) -> Codes:
    real = real[~np.isnan(real)]
    lowest, highest = (real.min(), real.max()) if len(real) else (1.0, 1.0)
    reach = (highest - lowest) / 10
    low, high = np.clip([lowest - reach, highest + reach], feature.low, feature.high)
    numbers = rng.uniform(low, high, _PROBES)
    if feature.decimals is not None:
        rounded = numbers.round(feature.decimals)
        numbers = np.where((rounded >= low) & (rounded <= high), rounded, highest)
    return np.where(rng.random(_PROBES) < _GAP_SHARE * feature.missing, np.nan, numbers)


def _refusal(parts: ModelParts, difference: str) -> ValueError:
    return ValueError(
        f"{type(parts.whole).__name__} does not compute what its fitted numbers say: {difference}. "
        "No proof about them would hold for it. Some step or option of it is not supported."
    )


def _slack(pull_back: PullBack) -> float:
    parts = pull_back.parts
    is_single = pull_back.inputs.is_single or not parts.has_predict
    return _SINGLE_SLACK if is_single or not parts.reader.is_arithmetic else _DOUBLE_SLACK


def check_steps(pull_back: PullBack, rows: TableLike, codes: Codes) -> None:
    """Refuse a model whose steps make other columns of these rows than were read."""
    inputs = pull_back.inputs
    if not pull_back.parts.steps:
        return
    slack = _SINGLE_SLACK if inputs.is_single else _DOUBLE_SLACK
    theirs = pull_back.columns_at(rows)
    is_same = np.isclose(inputs.values(codes), theirs, slack, slack, equal_nan=True).all(axis=0)
    if not is_same.all():
        name = inputs.domain.features[inputs.columns[is_same.argmin()].feature].name
        raise _refusal(pull_back.parts, f"its steps make other numbers of column {name!r}")


def check_predictions(
    pull_back: PullBack,
    engine: Engine,
    rows: TableLike,
    codes: Codes,
    cutoff: float | None,
    what: str,
) -> None:
    """Refuse a model that predicts otherwise than its snapshot on any of these rows."""
    parts = pull_back.parts
    ours = engine.predictions(codes)
    if engine.predicts_numbers:
        theirs = parts.answers(rows).reshape(len(codes))
        slack = _slack(pull_back)
        differs = ~np.isclose(ours, theirs, slack, slack * np.abs(ours).max())
    else:
        class_indices = _their_classes(parts, engine, rows, cutoff)
        theirs = engine.classes[class_indices]
        differs = _beyond_rounding(pull_back, engine, codes, class_indices, ours != theirs)
    if differs.any():
        row = int(differs.argmax())
        found = f"it predicts {plain(theirs[row])!r} and they give {plain(ours[row])!r}"
        raise _refusal(parts, f"for row {row} of {what}, {found}")


def _their_classes(
    parts: ModelParts, engine: Engine, rows: TableLike, cutoff: float | None
) -> Indices:
    if cutoff is not None:
        return (parts.chances(rows)[:, 1] >= cutoff).astype(np.intp)
    if not parts.has_predict:
        return parts.chances(rows).argmax(axis=1)
    matches = parts.answers(rows).reshape(-1, 1) == engine.classes
    if not matches.any(axis=1).all():
        raise _refusal(parts, "it predicts something other than its classes")
    return matches.argmax(axis=1)


def _beyond_rounding(
    pull_back: PullBack, engine: Engine, codes: Codes, class_indices: Indices, differs: Mask
) -> Mask:
    """The differing rows, without ties that only the order of a sum in floats decides."""
    if not pull_back.parts.reader.is_arithmetic:
        return differs
    differs = differs.copy()
    for class_index in set(class_indices[differs].tolist()):
        rows = np.flatnonzero(differs & (class_indices == class_index))
        differs[rows] = np.abs(engine.leads(codes[rows], class_index)) > _slack(pull_back)
    return differs
