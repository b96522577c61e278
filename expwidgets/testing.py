"""Assertions that guard a model's behaviour, in notebooks and in pytest alike.

Each is a proof over every input unless it says otherwise, and a failure shows a counterexample.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .adapters.models import as_decision, engine_of
from .analysis.circuits import rule
from .analysis.comparison import compare
from .analysis.explainer import Explainer
from .analysis.weights import weights_of
from .data.arrays import Array
from .data.domain import Domain
from .data.refinement import coarsen, refine, translate
from .data.wording import listing
from .limits import TooLargeError
from .logic.answers import Verdict
from .logic.box import Box
from .logic.class_labels import class_index_of
from .logic.diagrams.diagram import combine
from .logic.reason import Reason
from .progress import working
from .storage.model_files import load


def _in_words(domain: Domain, codes: Array) -> str:
    if domain.image_shape:
        rows = codes.reshape(domain.image_shape)
        return "\n" + "\n".join("".join(".#"[value] for value in row) for row in rows)
    used = [f for f, size in enumerate(domain.sizes) if size > 1]
    return domain.summary(codes, used, most=60)


def _fail_with_witness(verdict: Verdict, domain: Domain, claim: str) -> None:
    witness = _in_words(domain, domain.encode_row(verdict.witness[0]))
    finding = verdict.text.removeprefix("Yes: " if verdict else "No: ")
    raise AssertionError(f"{claim}: {finding} That input is: {witness}")


@working("Comparing")
def assert_same_decisions(
    model: Any,
    reference: Any,
    *,
    X: Any = None,
    max_row_share: float | None = None,
    max_domain_share: float | None = None,
) -> None:
    """The model decides as `reference`, a model or a saved file, does.

    With no tolerance that is proved on every input, and both must accept the same values.
    `max_row_share` bounds the differences among the rows of `X`, and `max_domain_share` among all
    the inputs that both accept.
    """
    __tracebackhide__ = True
    if max_row_share is not None and X is None:
        raise ValueError("max_row_share bounds a share of rows, so it needs X.")
    if not all(share is None or 0 <= share <= 1 for share in (max_row_share, max_domain_share)):
        raise ValueError("a tolerance is a share from 0 to 1.")
    reference = load(reference) if isinstance(reference, str | os.PathLike) else reference
    found, exact = compare(model, reference, X), max_row_share is None and max_domain_share is None
    if found.disagreements is None and (exact or max_domain_share is not None):
        raise TooLargeError(
            "the models are too large to compare on the whole domain. Bound max_row_share alone."
        )
    failed = exact and bool(found.disagreements or found.only_first or found.only_second)
    if max_row_share is not None:
        failed |= (found.row_share or 0) > max_row_share
    if max_domain_share is not None:
        # In integers, since a share of a huge domain can round to 0.
        above, below = float(max_domain_share).as_integer_ratio()
        failed |= (found.disagreements or 0) * below > above * found.total
    if not failed:
        return
    message = repr(found)
    if found.example is not None:
        sides = as_decision(model), as_decision(reference)
        now, before = (
            s.classes.tolist()[s.decide(s.domain.encode_row(found.example)[None])[0]] for s in sides
        )
        where = _in_words(found.domain, found.domain.encode_row(found.example))
        message += f"\nThe model predicts {now!r}, and the reference {before!r}, for: {where}"
    raise AssertionError(message)


def assert_ignores(model: Any, features: Any) -> None:
    """No value of these features changes any decision. Proxies are not ruled out."""
    __tracebackhide__ = True
    why = Explainer(model)
    if verdict := why.depends_on(features):
        before, after = map(why.domain.encode_row, verdict.witness)
        name = why.domain.features[(before != after).argmax()].name
        _fail_with_witness(verdict, why.domain, f"The model uses {name!r}")


def assert_monotone(
    model: Any, feature: Any, increasing: bool = True, *, label: Any = None
) -> None:
    """Raising the feature (or lowering it) never loses the class `label`, by default the second."""
    __tracebackhide__ = True
    why = Explainer(model)
    if not (verdict := why.monotone(feature, increasing, label=label)):
        _fail_with_witness(verdict, why.domain, f"The model is not monotone in {feature!r}")


def assert_reason_holds(
    model: Any, reason: Reason | Mapping[Any, Any], prediction: Any = None
) -> None:
    """Every input that meets the reason gets its prediction.

    `reason` is a Reason, perhaps of an earlier model, or conditions as `ew.rule` takes them.
    """
    __tracebackhide__ = True
    if isinstance(reason, Reason):
        premise, prediction = (
            reason.circuit,
            reason.prediction if prediction is None else prediction,
        )
    elif prediction is None:
        raise ValueError("conditions need the prediction that they should force.")
    else:
        premise = rule(model, reason)
    decision = as_decision(model)
    class_index, domain = (
        class_index_of(decision, prediction),
        refine(premise.domain, decision.domain),
    )
    # The conditions are a box of values, so the model's weights answer without a circuit.
    own = premise.diagram, premise.domain
    inside = combine(np.minimum, domain, own, own)
    if (codes := inside.example(domain)) is None:
        raise AssertionError(f"No input that the model accepts meets {reason}.")
    engine = engine_of(decision)
    box = Box.whole(decision.domain)
    for feature, (fine, coarse) in enumerate(
        zip(domain.features, decision.domain.features, strict=True)
    ):
        if fine == coarse and feature not in inside.features:
            continue
        rows = np.tile(codes, (domain.sizes[feature], 1))
        rows[:, feature] = np.arange(len(rows))
        values = coarsen(domain, feature, decision.domain)[inside.evaluate(rows) == 1]
        box = box.narrowed(feature, tuple(values.tolist()))
    query = engine.query(translate(domain, codes[None], decision.domain)[0])
    row = query.row.copy()
    if query.class_index == class_index:
        if (change := query.change_within(box)) is None:
            return
        row[list(change.changed)] = change.values
    where = _in_words(decision.domain, row)
    raise AssertionError(f"{reason} does not force {prediction!r}. It fails for: {where}")


def assert_ranking(model: Any, expected: Sequence[Any], *, ordered: bool = True) -> None:
    """These inputs lead the model's WeightBars, strictly ahead of the rest and, if `ordered`, with
    none of them behind a later one."""
    __tracebackhide__ = True
    (weights, *_), classes, _measures = weights_of(model)
    if classes:
        raise ValueError("a neuron with more than two classes has a ranking per class.")
    if not len(expected):
        raise ValueError("expected is empty. List the inputs that should be on top.")
    if not getattr(model, "learned_", True):
        raise AssertionError("The network has learned nothing, so it has no ranking.")
    names, sizes = list(weights.names), np.abs(weights.values)
    if strangers := [name for name in map(str, expected) if name not in names]:
        raise AssertionError(
            f"The model has no input {strangers}. A neuron's are conditions: {listing(names)}."
        )
    places = [names.index(str(name)) for name in expected]
    leads = sizes[places].min() > np.delete(sizes, places).max(initial=0)
    if not leads or (ordered and (np.diff(sizes[places]) > 0).any()):
        top = np.argsort(-sizes, kind="stable")[: len(places) + 2]
        found = ", ".join(f"{names[i]} ({sizes[i]:.3g})" for i in top)
        raise AssertionError(f"Expected {list(expected)} on top, but the ranking is: {found}.")
