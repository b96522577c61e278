"""How a model treats groups of rows, and through which features."""

import operator
from collections.abc import Hashable
from dataclasses import replace
from typing import cast

import numpy as np

from ..data.arrays import (
    Codes,
    ColumnLike,
    Floats,
    Indices,
    Integers,
    Label,
    Labels,
    ModelLike,
    TableLike,
)
from ..data.domain import Domain
from ..data.features import Binned
from ..data.table import Table, as_names, read_table
from ..data.wording import listing
from ..encoding.number_choice import ColumnThresholds
from ..encoding.targets import check_target, distinct_labels, known_labels
from ..limits import TooLargeError
from ..logic.class_labels import class_index_of
from ..logic.engine import Engine
from ..logic.flips import flips_of
from ..progress import working
from .audit_result import Audit, Proxy
from .groups import Grouping, Groups, tally
from .hidden_groups import with_hidden_groups
from .predictors import Predictor
from .witnesses import range_clause

MAX_GROUPS = 100
_DECILES = np.arange(1, 10) / 10


def _grouping(X: TableLike, table: Table, by: object) -> tuple[Grouping, int | None]:
    """What the groups go by, and its position in X if it is a column there."""
    if np.ndim(by) == 0:  # type: ignore[arg-type]
        position = table.schema.find(by, "by")
        return Grouping.of(table.schema.names[position], _series(table, position)), position
    cells = np.asarray(by)
    if cells.size != len(table):
        raise ValueError(
            f"by must be one column's name, or hold a value for each of the {len(table):,} "
            "rows. For two columns at once, join their values as text."
        )
    check_target(X, by, len(table), "by")
    name = getattr(by, "name", None)
    if name not in (None, ""):
        return Grouping.of(name, by), table.schema.positions.get(name)
    return Grouping.of("group", by), _position_of(table, cells.ravel())


def _series(table: Table, position: int) -> ColumnLike:
    """A column in its own library, which knows the order of its categories."""
    if isinstance(table.source, np.ndarray):
        return table.cells(position)
    series = table.source[table.schema.names[position]]
    return series.to_native() if hasattr(series, "to_native") else series


def _position_of(table: Table, cells: ColumnLike) -> int | None:
    """The one column of the table that holds these very cells."""
    first_row = table.take([0])
    candidates = [
        position
        for position in range(len(table.schema.names))
        if str(first_row.cells(position)[0]) == str(cells[0])
    ]
    # As text, gaps equal each other.
    found = [
        position
        for position in candidates
        if all(map(operator.eq, map(str, table.cells(position)), map(str, cells)))
    ]
    return found[0] if len(found) == 1 else None


def _feature_of(domain: Domain, table: Table, name: Hashable, position: int | None) -> int | None:
    """The model's feature that reads the groups' column."""
    if position is None:
        is_known = domain.by_name and name in domain.schema.positions
        return domain.find(name) if is_known else None
    name = table.schema.names[position]
    has_all_names = set(domain.columns) <= set(table.schema.names)
    if table.schema.by_name and (domain.by_name or has_all_names):
        return domain.find(name) if name in domain.schema.positions else None
    if table.from_dicts and name in range(len(domain.columns)):
        return domain.feature_at(name)  # type: ignore[arg-type]
    return domain.feature_at(position)


def _thresholds(engine: Engine | None, feature: int | None) -> Floats:
    """The numbers at which the model itself cuts the groups' column."""
    if engine is None or feature is None:
        return np.empty(0)
    reader = engine.domain.features[feature]
    return np.array(reader.thresholds) if isinstance(reader, Binned) else engine.thresholds(feature)


def _check_count(name: Hashable, groups: Groups) -> None:
    if len(groups.names) < 2:
        raise ValueError(f"every row has {groups.names[0]}, so there are no groups to compare.")
    if len(groups.names) > MAX_GROUPS:
        raise TooLargeError(
            f"{name!r} makes {len(groups.names):,} groups, and the limit is {MAX_GROUPS}. Merge "
            "some."
        )


def _values(domain: Domain, codes: Codes, feature: int) -> tuple[Indices, int]:
    """Each row's value of a feature, and how many there are. Many numbers go by their deciles."""
    column = codes[:, feature]
    if not domain.is_number[feature]:
        return column.astype(np.intp), domain.sizes[feature]
    numbers = column[~np.isnan(column)]
    cuts = np.unique(numbers)
    if len(cuts) > 2 * len(_DECILES):
        cuts = np.quantile(numbers, _DECILES)
    return np.where(np.isnan(column), len(cuts) + 1, cuts.searchsorted(column)), len(cuts) + 2


def _cramers_v(counts: Integers) -> float:
    """scipy's `association`, without the significance test that takes most of its time."""
    if min(counts.shape) < 2:
        return 0.0
    shares = counts / counts.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    return float(np.sqrt(((shares - expected) ** 2 / expected).sum() / (min(counts.shape) - 1)))


def _proxies(engine: Engine, codes: Codes, groups: Groups, class_index: int) -> list[Proxy]:
    proxies = []
    all_points = engine.points
    for feature in engine.support.tolist():
        values, size = _values(engine.domain, codes, feature)
        counts = tally(groups.places, values, (len(groups.names), size))
        points = None
        if all_points is not None:
            towards_second = counts @ all_points[feature, :size] / counts.sum(axis=1)
            points = towards_second if class_index else -towards_second
        link = _cramers_v(counts[:, counts.any(axis=0)])
        proxies.append(Proxy(engine.domain.features[feature].name, link, points))
    return sorted(proxies, key=lambda proxy: -round(proxy.association, 9))


def _labels(model: Predictor, predictions: Labels, X: TableLike, y: ColumnLike) -> list[Label]:
    """The model's classes. If it does not tell them, they are those that it or `y` shows."""
    if model.labels:
        return model.labels
    is_continuous = predictions.dtype.kind == "f" and (predictions % 1 != 0).any()
    if model.engine is not None or is_continuous:
        raise ValueError(
            "an audit needs a decision, and a regressor predicts a number. Pass cutoff=, and "
            "favourable=True for 'prediction >= cutoff' or False for the opposite."
        )
    predicted = distinct_labels(None, predictions, len(predictions))[0].tolist()
    given = [] if y is None else distinct_labels(X, y, len(predictions))[0].tolist()
    return given if set(predicted) < set(given) else predicted


def _deserves(
    X: TableLike, y: ColumnLike, rows: int, labels: list[Label], cutoff: float | None
) -> Labels:
    """Each row's label. With a cutoff, numbers in `y` are put to it too."""
    if cutoff is None or np.asarray(y).dtype == bool:
        return known_labels(X, y, rows, labels)
    found, positions = distinct_labels(X, y, rows)
    if found.dtype.kind not in "iuf":
        raise ValueError(f"with cutoff=, y must hold numbers, not {listing(found, 3)}.")
    return found[positions] >= cutoff


@working("Auditing")
def audit(
    model: ModelLike,
    X: TableLike,
    y: ColumnLike = None,
    *,
    by: Hashable | ColumnLike,
    favourable: Label,
    thresholds: ColumnThresholds | float | str = None,
    cutoff: float | None = None,
) -> Audit:
    """How often each group of rows gets the favourable class, and why the groups differ.

    Parameters
    ----------
    model : fitted model
        Anything that has `predict` gets the rates. A model with exact reasons also gets a proof of
        whether it uses `by`, and its proxies.
    X : table or images
    y : one label per row
        It adds each group's error rates.
    by : column of X, or one value per row
        The model need not read it. Each label or category is a group, and so is each number of a
        column that has up to 20. Other numbers and dates are cut into quarters.
    favourable : label
        The class that a row would want.
    thresholds : numbers or dates
        Where to cut `by`.
    cutoff : float
        For a regressor, audit the decision `prediction >= cutoff`, with the classes False and True.

    Returns
    -------
    Audit

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> found = ew.audit(ew.Neuron([1, 1], threshold=1), X, by="x0", favourable=1)
    >>> found.groups, found.rates.tolist(), found.impact_ratio, found.uses
    (['x0 = 0', 'x0 = 1'], [0.5, 1.0], 0.5, True)
    """
    table = read_table(X)
    if not len(table):
        raise ValueError("X has no rows. Give some to audit.")
    grouping, position = _grouping(X, table, by)
    name = grouping.column.name
    predictor = Predictor.of(model, X)
    if cutoff is not None:
        predictor = predictor.at_cutoff(cutoff)
    engine = predictor.engine
    if engine is None:
        predictions = predictor.predictions_of(predictor.outputs(X, len(table)))
    else:
        codes = engine.domain.encode(table, engine.support)
        predictions = engine.predictions(codes)
    labels = _labels(predictor, predictions, X, y)
    if engine is not None:
        favourable = labels[class_index_of(engine, favourable)]
    elif np.ndim(favourable) or favourable not in labels:
        raise ValueError(f"the model has no class {favourable!r}. Choose {listing(labels, 10)}.")
    granted = predictions == favourable

    feature = None if engine is None else _feature_of(engine.domain, table, name, position)
    if thresholds is not None:
        groups = grouping.by_range(cast(ColumnThresholds, as_names(thresholds)))
    else:
        reader = None if engine is None or feature is None else engine.domain.features[feature]
        # A model with no engine may tell any two spellings in its own columns apart.
        groups = grouping.by_default(reader, engine is None and position is not None)
        if groups.ranges is not None:
            cuts = _thresholds(engine, feature)
            groups = with_hidden_groups(grouping, groups, granted, cuts)
    _check_count(name, groups)

    deserves = 0 if y is None else _deserves(X, y, len(table), labels, cutoff) == favourable
    counts = tally(groups.places, 2 * deserves + granted, (len(groups.names), 4))
    found = Audit(name, favourable, groups.names, counts.reshape(-1, 2, 2), y is not None)
    if engine is None:
        return replace(found, refusal=str(predictor.refusal))
    found = replace(found, proxies=_proxies(engine, codes, groups, labels.index(favourable)))
    if feature is None:
        return found
    flips = flips_of(engine, codes, feature)
    return replace(
        found,
        flips=flips.rows,
        uses=flips.uses,
        decided=flips.decided,
        feature=engine.domain.features[feature].name,
        scope=range_clause(engine.domain),
    )
