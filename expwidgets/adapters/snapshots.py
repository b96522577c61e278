"""The engine of another library's model, checked against the model itself."""

from dataclasses import replace
from numbers import Real

import numpy as np

from ..data.arrays import ModelLike, TableLike
from ..logic.engine import Engine
from .checking import check_predictions, check_steps, probing_codes
from .inputs import Cutoff
from .library_classes import class_name
from .made_up_rows import RowMaker
from .model_parts import ModelParts
from .number_ranges import Ranges
from .pull_back import EncodedPullBack, PullBack, RawPullBack

_QUICK_PROBES = 32


def snapshot(
    model: ModelLike, X: TableLike, ranges: Ranges = None, cutoff: float | None = None
) -> Engine:
    """An engine that predicts as the model does. Only a model behind an Encoder needs no rows."""
    parts = ModelParts.of(model)
    engine = _straight_after_encoder(parts) if X is None else None
    if engine is not None:
        return engine
    maker = None if X is None else RowMaker(X)
    if maker is not None:
        if not len(maker.table):
            raise ValueError("X has no rows. Pass rows like those that the model was fitted on.")
        X = maker.given
        # The model's own message says best why it is not fitted, or does not take these columns.
        parts.answers(maker.rows({}))
    pull_back = _pull_back(parts, maker, ranges)
    domain = pull_back.domain
    codes = None if X is None else domain.encode(X)
    probes = pull_back.rows_with(probing_codes(domain, codes))
    probe_codes = domain.encode(probes)
    check_steps(pull_back, probes, probe_codes)

    reader = parts.reader.module
    is_classifier = _is_classifier(parts, probes)
    chance = _checked_chance(parts, probes, cutoff) if is_classifier else None
    rule = parts.fitted_cutoff(probes if X is None else X) if chance is None else Cutoff(chance)
    engine = reader.read(parts.final, pull_back.inputs, rule)
    if codes is not None:
        check_predictions(pull_back, engine, X, codes, chance, "X")
    check_predictions(pull_back, engine, probes, probe_codes, chance, "some made-up rows")
    return engine if is_classifier else engine.deciding(None, cutoff)


def _straight_after_encoder(parts: ModelParts) -> Engine | None:
    """The engine of a model that takes an Encoder's variables, which leaves no step to follow.

    None if the model is of another form, or needs the full check.
    """
    read = getattr(parts.reader.module, "read_on_variables", None)
    if read is None or parts.thresholder is not None or len(parts.steps) != 1:
        return None
    encoder = parts.steps[0]
    if class_name(encoder, "expwidgets") != "Encoder" or encoder.continuous_:
        return None
    domain = encoder.domain_
    engine: Engine | None = read(parts.final, domain)
    if engine is None or engine.neuron is None or engine.neuron.weights.ndim == 1:
        return engine
    # Several scores may be those of several targets, which only a prediction shows.
    codes = probing_codes(domain, None)[:_QUICK_PROBES]
    theirs = replace(parts, whole=parts.final, steps=()).answers(domain.indicators(codes))
    return engine if np.array_equal(theirs, engine.predictions(codes)) else None


def _pull_back(parts: ModelParts, maker: RowMaker | None, ranges: Ranges) -> PullBack:
    if parts.steps and class_name(parts.steps[0], "expwidgets") == "Encoder":
        return EncodedPullBack(parts, ranges)
    if maker is None:
        raise TypeError(
            f"{type(parts.whole).__name__} does not say which inputs it is for, and a proof must "
            "know them. Pass ew.wrap(model, X), with rows like those that it was fitted on."
        )
    return RawPullBack(parts, maker, ranges)


def _is_classifier(parts: ModelParts, rows: TableLike) -> bool:
    answers = parts.answers(rows)
    if not parts.has_predict:
        return answers.ndim == 2
    if answers.size > len(answers):
        name = type(parts.final).__name__
        raise TypeError(f"this {name} predicts several targets. Fit one for each.")
    return hasattr(parts.final, "classes_")


def _checked_chance(parts: ModelParts, rows: TableLike, cutoff: float | None) -> float | None:
    """A cutoff on the second class's probability."""
    if cutoff is None:
        return None
    if isinstance(cutoff, bool) or not isinstance(cutoff, Real) or not 0 < cutoff <= 1:
        raise ValueError(
            f"a classifier's cutoff is a probability, above 0 and up to 1, not {cutoff!r}."
        )
    name = type(parts.final).__name__
    if not parts.gives_chances:
        raise ValueError(
            f"cutoff= is a probability, and {name} gives none. For a cutoff on its score, put it "
            "in scikit-learn's FixedThresholdClassifier."
        )
    count = np.shape(parts.chances(rows))[1]
    if count != 2:
        raise ValueError(f"cutoff= parts two classes, and this {name} has {count}.")
    return float(cutoff)
