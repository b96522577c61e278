"""Assertions that guard a model's behaviour, in notebooks and in pytest alike.

Each is a proof over every input unless it says otherwise. A failure shows a counterexample, and an
undecided proof fails too.
"""

import os
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from .adapters.models import engine_of
from .analysis.comparison import Comparer, RefusedByOneError
from .analysis.comparison_result import Comparison
from .analysis.explainer import Explainer
from .analysis.implications import forces
from .analysis.weights import weights_of
from .analysis.witnesses import turn_in_words
from .data.arrays import FeatureNames, Label, ModelLike, TableLike
from .data.wording import listing
from .logic.answers import Verdict
from .logic.outcomes import UndecidedError
from .logic.reason import Reason
from .progress import working
from .storage.model_files import load


class _UnprovenError(UndecidedError, AssertionError):
    """An assertion was neither proven nor refuted."""


def _require_decided(verdict: Verdict) -> None:
    __tracebackhide__ = True
    if not verdict.decided:
        raise _UnprovenError(verdict.text)


def _finding(verdict: Verdict) -> str:
    return verdict.text.removeprefix("Yes: " if verdict else "No: ")


def _within_domain_share(found: Comparison, share: float) -> bool | None:
    """Whether at most this share of the inputs differ, or None if that is not known."""
    if found.disagreements is None or found.conflicts:
        return False if share == 0 and found.example is not None else None
    # In integers, since a share of a huge domain can round to 0.
    numerator, denominator = float(share).as_integer_ratio()
    return found.disagreements * denominator <= numerator * (found.total or 0)


@working("Comparing")
def assert_same_decisions(
    model: ModelLike,
    reference: ModelLike,
    *,
    X: TableLike = None,
    max_row_share: float | None = None,
    max_domain_share: float | None = None,
    within: float | None = None,
    cutoff: float | None = None,
) -> None:
    """Assert that a model decides as a reference does.

    With no share given, that is proved on every input. Both models must then accept the same
    cells, and read them alike.

    Parameters
    ----------
    model : fitted model
    reference : fitted model, or the path of a saved one
    X : table or images
        Both must accept every row. A counterexample is one of the rows, or as near one as is found.
    max_row_share : float
        The share of the rows of `X` on which they may differ. Any model with `predict` will do.
    max_domain_share : float
        The share of all the inputs that both accept on which they may differ.
    within, cutoff : float
        For regressors, as in `ew.compare`.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.testing.assert_same_decisions(ew.Neuron([1, 1], 2), ew.Neuron([2, 3], 4))
    >>> ew.testing.assert_same_decisions(ew.Neuron([1, 1], 2), ew.Neuron([0, 1], 1))
    Traceback (most recent call last):
    AssertionError: The models differ on 1 of the domain's 4 inputs (25.0%).
    The model predicts 0, and the reference 1, for: x0 = 0 and x1 = 1
    """
    __tracebackhide__ = True
    if max_row_share is not None and X is None:
        raise ValueError("max_row_share bounds a share of rows, so it needs X.")
    if not all(share is None or 0 <= share <= 1 for share in (max_row_share, max_domain_share)):
        raise ValueError("a tolerance is a share from 0 to 1.")
    if isinstance(reference, str | os.PathLike):
        reference = load(reference)
    comparer = Comparer(model, reference, X, within, cutoff)
    try:
        found = comparer.run(searches=max_row_share is None or max_domain_share is not None)
    except RefusedByOneError as error:
        raise AssertionError(f"The models differ: {error}") from None
    results: list[bool | None] = []
    if max_row_share is not None:
        results.append((found.row_share or 0) <= max_row_share)
    if max_domain_share is not None:
        results.append(_within_domain_share(found, max_domain_share))
    results = results or [found.same]
    if all(results):
        return
    if False not in results:
        raise _UnprovenError(
            f"The claim is not proven. {found!r}\nTo bound the rows alone, pass X and only "
            "max_row_share, which may be 0."
        )
    lines = [repr(found)]
    if found.example is not None:
        lines.append(comparer.example_text("The model", "the reference"))
    raise AssertionError("\n".join(lines))


def assert_ignores(
    model: ModelLike,
    features: FeatureNames,
    *,
    X: TableLike = None,
    within: float | None = None,
    cutoff: float | None = None,
) -> None:
    """Assert that no value of these features changes any decision. Proxies are not ruled out.

    Parameters
    ----------
    model : fitted model
    features : names or positions
    X : table or images
        A counterexample is as near one of these rows as is found. Another library's model needs
        them, unless `ew.wrap` has read it.
    within, cutoff : float
        For a regressor: the prediction never moves by more than `within`, which is 0 by default,
        or never crosses the cutoff.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.testing.assert_ignores(ew.Neuron([3, 1, 1], threshold=3), ["x1", "x2"])
    >>> ew.testing.assert_ignores(ew.Neuron([3, 1, 1], threshold=3), "x0")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: The model uses 'x0': one input gets 0 with x0 = 0, and 1 with x0 = 1, ...
    """
    __tracebackhide__ = True
    engine = engine_of(model, X).deciding(within, cutoff)
    verdict = Explainer(engine).depends_on(features, X=X)
    _require_decided(verdict)
    if verdict:
        name, where = turn_in_words(engine, verdict.witness, within)
        raise AssertionError(f"The model uses {name!r}: {_finding(verdict)} That input is: {where}")


def assert_monotone(
    model: ModelLike,
    feature: Hashable,
    increasing: bool = True,
    *,
    label: Label = None,
    X: TableLike = None,
    within: float | None = None,
    cutoff: float | None = None,
) -> None:
    """Assert that raising a feature never takes an input out of a class.

    Parameters
    ----------
    model : fitted model
    feature : name or position
    increasing : bool
        False asserts that of lowering it.
    label : label
        The class. With two, it defaults to the second.
    X : table or images
        As in `assert_ignores`.
    within, cutoff : float
        For a regressor: the prediction never falls by more than `within`, which is 0 by default,
        or never falls below the cutoff once it has reached it.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.testing.assert_monotone(ew.Neuron([2, -1], threshold=2), "x0")
    >>> ew.testing.assert_monotone(ew.Neuron([2, -1], threshold=2), "x1")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: The model is not monotone in 'x1': one input gets 1 with x1 = 0, ...
    """
    __tracebackhide__ = True
    engine = engine_of(model, X).deciding(within, cutoff)
    verdict = Explainer(engine).monotone(feature, increasing, label=label, X=X)
    _require_decided(verdict)
    if not verdict:
        _, where = turn_in_words(engine, verdict.witness, within)
        raise AssertionError(
            f"The model is not monotone in {feature!r}: {_finding(verdict)} That input is: {where}"
        )


@working("Explaining")
def assert_reason_holds(
    model: ModelLike,
    reason: Reason | Mapping[Hashable, object],
    prediction: Label = None,
    *,
    X: TableLike = None,
    within: float | None = None,
    cutoff: float | None = None,
) -> None:
    """Assert that every input that meets some conditions gets one prediction.

    Parameters
    ----------
    model : fitted model
    reason : Reason or dict
        A Reason may be of an earlier model. A dict holds conditions as `ew.rule` takes them. For a
        model that reads numbers whole, a condition may also be a number, or use > and <=.
    prediction : label or float
        It defaults to that of the Reason.
    X : table or images
        As in `assert_ignores`.
    within, cutoff : float
        For a regressor: its number is within that of `prediction`, or `prediction` says whether it
        reaches the cutoff. A Reason brings its `within` or `cutoff`.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.testing.assert_reason_holds(ew.Neuron([2, 1], threshold=2), {"x0": 1}, 1)
    >>> ew.testing.assert_reason_holds(ew.Neuron([2, 1], threshold=2), {"x1": 1}, 1)
    Traceback (most recent call last):
    AssertionError: {'x1': 1} does not force 1. It fails for: x0 = 0 and x1 = 1
    The prediction there is 0.
    """
    __tracebackhide__ = True
    verdict = forces(engine_of(model, X), reason, prediction, X, within, cutoff)
    _require_decided(verdict)
    if not verdict:
        raise AssertionError(verdict.text)


def assert_ranking(model: ModelLike, expected: Sequence[Hashable], *, ordered: bool = True) -> None:
    """Assert that some inputs lead a model's WeightBars, strictly ahead of the rest.

    Parameters
    ----------
    model : fitted network or two-class neuron
    expected : names of inputs
        A neuron's inputs are its conditions, such as "age >= 40".
    ordered : bool
        Whether none of them may be behind a later one.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.testing.assert_ranking(ew.Neuron([1, -3, 2], threshold=1), ["x1", "x2"])
    >>> ew.testing.assert_ranking(ew.Neuron([1, -3, 2], threshold=1), ["x0"])
    Traceback (most recent call last):
    AssertionError: Expected ['x0'] on top, but the ranking is: x1 (3), x2 (2), x0 (1).
    """
    __tracebackhide__ = True
    (weights, *_), classes, _ = weights_of(model)
    if classes:
        raise ValueError("a neuron with more than two classes has a ranking per class.")
    if not len(expected):
        raise ValueError("expected is empty. List the inputs that should be on top.")
    if getattr(model, "learned_", True) is False:
        raise AssertionError("The network has learned nothing, so it has no ranking.")
    names = list(weights.names)
    sizes = np.abs(weights.values)
    unknown = [name for name in map(str, expected) if name not in names]
    if unknown:
        raise AssertionError(
            f"The model has no input {unknown}. A neuron's are conditions: {listing(names)}."
        )
    places = [names.index(str(name)) for name in expected]
    leads = sizes[places].min() > np.delete(sizes, places).max(initial=0)
    is_in_order = not ordered or (np.diff(sizes[places]) <= 0).all()
    if not (leads and is_in_order):
        top = np.argsort(-sizes, kind="stable")[: len(places) + 2]
        found = ", ".join(f"{names[i]} ({sizes[i]:.3g})" for i in top)
        raise AssertionError(f"Expected {list(expected)} on top, but the ranking is: {found}.")
