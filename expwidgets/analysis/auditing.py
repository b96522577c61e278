"""How a model treats groups of rows, and through which features."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.stats.contingency import association

from ..adapters.models import engine_of
from ..data.arrays import Array
from ..data.cells import seconds
from ..data.columns import column_of_array
from ..data.table import read_table
from ..data.wording import listing
from ..encoding.targets import check_target, known_labels
from ..limits import TooLargeError
from ..logic.class_labels import class_index_of
from ..logic.engine import Engine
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


def _exact(model: Any, X: Any) -> tuple[Engine, Array] | None:
    """The engine and the encoded rows, unless the model can only predict."""
    try:
        engine = engine_of(model)
        return engine, engine.domain.encode(X, engine.support)
    except (TypeError, ValueError):
        if not hasattr(model, "predict"):
            raise
        return None


def _flips(engine: Engine, codes: Array, feature: int) -> Array:
    """Whether another value of this feature alone alters each row's decision."""
    before, changed, flips = engine.decide(codes), codes.copy(), np.zeros(len(codes), bool)
    for value in np.flatnonzero(engine.domain.is_real[feature]):
        changed[:, feature] = value
        flips |= engine.decide(changed) != before
    return flips


def _proxies(engine: Engine, codes: Array, groups: Array, class_index: int) -> list[Proxy]:
    proxies, table = [], engine.points
    for f in engine.support:
        size = engine.domain.sizes[f]
        counts, points = tally(groups, codes[:, f], (groups.max() + 1, size)), None
        if table is not None:
            points = counts @ table[f, :size] / counts.sum(axis=1) * (1 if class_index else -1)
        seen = counts[:, counts.any(axis=0)]
        link = float(association(seen)) if min(seen.shape) > 1 else 0.0
        proxies.append(Proxy(engine.domain.features[f].name, link, points))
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
        engine, codes = exact
        labels, class_index = engine.labels, class_index_of(engine, favourable)
        predictions, favourable = engine.classes[engine.decide(codes)], labels[class_index]
        findings["proxies"] = _proxies(engine, codes, groups, class_index)
        if name in engine.domain.schema.positions:
            findings["flips"] = _flips(engine, codes, engine.domain.find(name))
            findings["uses"] = bool(findings["flips"].any() or Explainer(engine).depends_on([name]))
    deserving = 0 if y is None else known_labels(X, y, len(groups), labels) == favourable
    counts = tally(groups, 2 * deserving + (predictions == favourable), (len(names), 4))
    return Audit(name, favourable, names, counts.reshape(-1, 2, 2), y is not None, **findings)
