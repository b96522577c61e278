"""How a model treats groups of rows, and through which features."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.stats.contingency import association

from ..adapters.models import as_decision
from ..data.arrays import Array
from ..data.cells import seconds
from ..data.columns import column_of_array
from ..data.table import read_table
from ..data.wording import listing
from ..encoding.targets import check_target, known_labels
from ..limits import TooLargeError
from ..logic.class_labels import class_index_of
from ..logic.engine import Prover
from ..progress import working
from .audit_result import Audit, Proxy
from .explainer import Explainer
from .groups import groups_of, ranges_of, tally

MAX_GROUPS = 100


def _groups(X: Any, by: Any, thresholds: Any) -> tuple[Hashable, list[str], Array]:
    """What the groups go by, their names, and each row's place among them."""
    if not len(table := read_table(X)):
        raise ValueError("X has no rows. Give some to audit.")
    if np.ndim(by) == 0:
        position = table.schema.find(by, "by")
        name, cells = table.schema.names[position], table.cells(position)
    else:
        name, cells = getattr(by, "name", None), np.asarray(by)
        if cells.size != len(table):
            raise ValueError(
                f"by must be one column's name, or hold a value for each of the {len(table):,} "
                "rows. For two columns at once, join their values as text."
            )
        check_target(X, by, len(table), "by")
    name = "group" if name in (None, "") else name
    column = column_of_array(name, cells.ravel())
    if thresholds is not None:
        if column.kind == "label":
            raise ValueError(f"thresholds cut numbers and dates, but {name!r} holds text.")
        read: Any = seconds if column.kind == "date" else float
        thresholds = [read(cut) for cut in np.atleast_1d(thresholds).tolist()]
    if ranges := ranges_of(name, column, thresholds):
        return name, *ranges
    kinds, places = groups_of(cells)
    if len(kinds) > MAX_GROUPS:
        raise TooLargeError(
            f"{name!r} makes {len(kinds):,} groups, and the limit is {MAX_GROUPS}. Merge some."
        )
    return name, [f"{name} " + ("is missing" if k is None else f"= {k}") for k in kinds], places


def _exact(model: Any, X: Any) -> tuple[Prover, Array] | None:
    """The prover and the encoded rows, unless the model can only predict."""
    try:
        prover = Prover(as_decision(model))
        return prover, prover.domain.encode(X, prover.support)
    except (TypeError, ValueError):
        if not hasattr(model, "predict"):
            raise
        return None


def _flips(prover: Prover, codes: Array, feature: int) -> Array:
    """Whether another value of this feature alone alters each row's decision."""
    before, changed, flips = prover.leaves(codes), codes.copy(), np.zeros(len(codes), bool)
    for value in np.flatnonzero(prover.domain.is_real[feature]):
        changed[:, feature] = value
        flips |= prover.leaves(changed) != before
    return flips


def _proxies(prover: Prover, codes: Array, groups: Array, leaf: int) -> list[Proxy]:
    proxies, card = [], prover.card
    for f in prover.support:
        size = prover.domain.sizes[f]
        counts, points = tally(groups, codes[:, f], (groups.max() + 1, size)), None
        if card is not None:
            points = counts @ card.points[0, f, :size] / counts.sum(axis=1) * (1 if leaf else -1)
        seen = counts[:, counts.any(axis=0)]
        link = float(association(seen)) if min(seen.shape) > 1 else 0.0
        proxies.append(Proxy(prover.domain.features[f].name, link, points))
    return sorted(proxies, key=lambda proxy: -round(proxy.association, 9))


@working("Auditing")
def audit(
    model: Any, X: Any, y: Any = None, *, by: Any, favourable: Any, thresholds: Any = None
) -> Audit:
    """How often each group of rows gets the `favourable` class, and why the groups differ.

    `by` is a column of `X`, which the model need not read, or one value per row. Numbers and dates
    are cut at `thresholds`, or else into quarters. `y` adds each group's error rates. Any
    classifier gets the rates; one with exact reasons also gets a proof and its proxies.
    """
    name, names, groups = _groups(X, by, thresholds)
    if len(names) < 2:
        raise ValueError(f"every row has {names[0]}, so there are no groups to compare.")
    findings: dict[str, Any] = {}
    if (exact := _exact(model, X)) is None:
        predictions, labels = np.asarray(model.predict(X)), np.asarray(model.classes_).tolist()
        if favourable not in labels:
            raise ValueError(f"favourable must be one of {listing(labels)}, not {favourable!r}.")
    else:
        prover, codes = exact
        labels, leaf = prover.labels, class_index_of(prover.decision, favourable)
        predictions, favourable = prover.decision.classes[prover.leaves(codes)], labels[leaf]
        findings["proxies"] = _proxies(prover, codes, groups, leaf)
        if name in prover.domain.schema.positions:
            findings["flips"] = _flips(prover, codes, prover.domain.find(name))
            findings["uses"] = bool(findings["flips"].any() or Explainer(prover).depends_on([name]))
    deserving = 0 if y is None else known_labels(X, y, len(groups), labels) == favourable
    counts = tally(groups, 2 * deserving + (predictions == favourable), (len(names), 4))
    return Audit(name, favourable, names, counts.reshape(-1, 2, 2), y is not None, **findings)
