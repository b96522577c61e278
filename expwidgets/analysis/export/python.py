"""A card as a Python module."""

import ast
from collections.abc import Mapping

from ...data import categorical, cells, moments
from ...data.arrays import ModelLike
from ...data.features import Binary, Binned, Categorical, Group
from ...data.wording import plain
from . import runtime
from .bundling import bundle
from .description import Description, Factor, cuts_of, describe, pool_digests, zone_rules

_HEADER = '''"""A score card, exported by expwidgets. Its points are in CARD, at the end.

Each of these takes a row as a dict by column: {}.
"""'''


def to_python(neuron: ModelLike, *, reason_codes: int = 4) -> str:
    """A card as the text of a module that imports only the standard library.

    The module has `predict(row)`, `predict_proba(row)`, `score(row)` and `reason_codes(row)`, where
    a row is a dict by column. It raises ValueError on a row that the neuron refuses.

    Parameters
    ----------
    neuron : fitted BudgetedNeuron, or Neuron with whole weights
        A `Neuron` has no probabilities, so its module has no `predict_proba`.
    reason_codes : int
        The most features that `reason_codes(row)` names.

    Returns
    -------
    str
        To save as UTF-8. It runs on Python 3.11 and later.

    Examples
    --------
    >>> import expwidgets as ew
    >>> neuron = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example())
    >>> module = {}
    >>> exec(ew.to_python(neuron), module)
    >>> module["predict"]({"x0": 1, "x1": 1}), module["reason_codes"]({"x0": 1, "x1": 1})
    (1, ['x1', 'x0'])
    """
    description = describe(neuron, reason_codes)
    functions = ["predict", "predict_proba", "score", "reason_codes"]
    if description.card is None:
        functions.remove("predict_proba")
    kinds = [_reader(factor)[0] for factor in description.factors]
    code = bundle([moments, cells, categorical, runtime], ["ScoreCard", *kinds])
    aliases = "".join(f"{name} = CARD.{name}\n" for name in functions)
    return (
        f"{_HEADER.format(', '.join(functions))}\n\n{code}\n\n\n{_card(description)}\n\n{aliases}"
    )


def _literal(value: object) -> str:
    text = repr(plain(value))
    try:
        ast.literal_eval(text)
    except (SyntaxError, ValueError):
        raise ValueError(
            f"an export needs column names and classes that are text or numbers, not {text}."
        ) from None
    return text


def _keywords(arguments: Mapping[str, object], indent: int) -> list[str]:
    return [f"{' ' * indent}{name}={_literal(value)}," for name, value in arguments.items()]


def _card(description: Description) -> str:
    arguments: dict[str, object] = {
        "classes": description.classes,
        "start": list(description.start),
        "threshold": description.threshold,
        "reason_count": description.reason_codes,
    }
    if description.card is not None:
        arguments["scale"] = float(description.card.scale)
        arguments["intercept"] = float(description.card.intercept)
    lines = ["CARD = ScoreCard(", *_keywords(arguments, 4), "    factors=["]
    for factor in description.factors:
        kind, reading = _reader(factor)
        reading |= {"gap": factor.gap, "fallback": factor.fallback}
        given = {name: value for name, value in reading.items() if value is not None}
        lines += [f"        {kind}(", *_keywords({"name": factor.feature.name}, 12)]
        lines.append("            bins=[")
        # `repr` keeps a line break in a name from ending the comment.
        lines += [f"{' ' * 16}{list(bin_.points)},  # {bin_.condition!r}" for bin_ in factor.bins]
        lines += ["            ],", *_keywords(given, 12), "        ),"]
    return "\n".join([*lines, "    ],", ")"])


def _reader(factor: Factor[Binary | Binned | Categorical | Group]) -> tuple[str, dict[str, object]]:
    """The class in `runtime` that reads a factor's cells, and its arguments."""
    feature = factor.feature
    if isinstance(feature, Binned):
        cuts = cuts_of(feature, factor.bins)
        starts = [cut.start for cut in cuts]
        if feature.is_date:
            return "Dates", {"cuts": starts, **zone_rules(feature)}
        forms = {cut.float32_form: cut.start for cut in cuts if cut.float32_form is not None}
        special = {code: factor.bin_of[value] for code, value in feature.special_values.items()}
        return "Numbers", {
            "cuts": starts,
            "float32_forms": forms or None,
            "special": special or None,
        }
    if isinstance(feature, Categorical):
        categories = {label: factor.bin_of[v] for v, label in enumerate(feature.categories)}
        arguments: dict[str, object] = {"categories": categories}
        if feature.other:
            pool = len(feature.categories)
            arguments["pool"] = factor.bin_of[pool]
            arguments["pool_label"] = feature.examples[pool]
            arguments["is_open"] = feature.is_open
            arguments["salt"] = feature.salt or None
            arguments["digests"] = pool_digests(feature) or None
        return "Labels", arguments
    rows = feature.truth.astype(int).tolist()
    patterns = {tuple(row): factor.bin_of[value] for value, row in enumerate(rows)}
    return "Flags", {"columns": list(map(plain, feature.columns)), "patterns": patterns}
