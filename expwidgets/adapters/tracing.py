"""Following a few rows through a pipeline's steps, with a strand for each column."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from ..data.arrays import Array, Indices, ModelLike, TableLike
from .library_classes import class_name, require_unchanged
from .operations import Scale
from .steps import Passage, rule_of
from .strands import Flow, Strand


@dataclass(frozen=True, eq=False)
class Stage:
    """Some rows between two steps, and the strand of each of their columns."""

    rows: TableLike
    flow: Flow
    is_single: bool = False
    """Whether a step on the way gave float32."""

    @property
    def is_sparse(self) -> bool:
        return hasattr(self.rows, "toarray")


def columns_of(rows: TableLike) -> list[Array]:
    """Each column of a frame, or of a dense or sparse array, in its own dtype."""
    if nw.dependencies.is_pandas_like_dataframe(rows):
        return [np.asarray(column) for _, column in rows.items()]
    if nw.dependencies.is_into_dataframe(rows):
        return [column.to_numpy() for column in nw.from_native(rows).iter_columns()]
    cells = rows.toarray() if hasattr(rows, "toarray") else np.asarray(rows)
    return list(cells.reshape(len(cells), -1).T)


def stage_of(rows: TableLike, flow: Flow, is_single: bool = False, step: object = None) -> Stage:
    """The stage at which these strands have the values of these rows."""
    columns = columns_of(rows)
    if len(columns) != len(flow):
        raise TypeError(f"{type(step).__name__} gives other columns than were expected of it.")
    passed = [
        replace(strand, values=values, route=(*strand.route, id(step)))
        if isinstance(strand, Strand)
        else strand
        for strand, values in zip(flow, columns, strict=True)
    ]
    return Stage(rows, passed, is_single or any(c.dtype == np.float32 for c in columns))


def follow(steps: Sequence[ModelLike], stage: Stage) -> Stage:
    """The stage after these steps."""
    with warnings.catch_warnings():
        # The rows hold new labels and gaps on purpose.
        warnings.simplefilter("ignore")
        for step in steps:
            stage = _through(step, stage)
    return stage


def _through(step: ModelLike, stage: Stage) -> Stage:
    if step is None or isinstance(step, str):
        return stage
    require_unchanged(step)
    match class_name(step):
        case "Pipeline":
            return follow([inner for _, inner in step.steps], stage)
        case "FrozenEstimator":
            return _through(step.estimator, stage)
        case "ColumnTransformer":
            return _side_by_side(step, _branches(step, stage), stage)
        case "FeatureUnion":
            branches = [(name, inner, stage) for name, inner in step.transformer_list]
            return _side_by_side(step, branches, stage)
    rule = rule_of(step)
    rows = step.transform(_copied(stage.rows))
    dtypes = [column.dtype for column in columns_of(rows)]
    flow = rule(Passage(step, stage.flow, dtypes, stage.is_sparse))
    return stage_of(rows, flow, stage.is_single, step)


def _copied(rows: TableLike) -> TableLike:
    """A step with copy=False writes over its rows."""
    return rows.copy() if hasattr(rows, "copy") else rows


Branch = tuple[str, ModelLike, Stage]


def _side_by_side(step: ModelLike, branches: list[Branch], stage: Stage) -> Stage:
    flow: Flow = []
    is_single = stage.is_single
    for name, transformer, start in branches:
        if isinstance(transformer, str) and transformer == "drop":
            continue
        end = _through(transformer, start)
        is_single |= end.is_single
        weight = (step.transformer_weights or {}).get(name)
        flow += end.flow if weight is None else _weighted(step, end, weight)
    return stage_of(step.transform(_copied(stage.rows)), flow, is_single, step)


def _weighted(step: ModelLike, end: Stage, weight: float) -> Flow:
    if not weight:
        raise ValueError("a branch has the weight 0. Make it 'drop'.")
    weighted = columns_of(end.rows * weight)
    passage = Passage(step, end.flow, [column.dtype for column in weighted], end.is_sparse)
    return passage.each(lambda c: [Scale(float(np.array(weight, passage.dtype(c))))])


def _branches(step: ModelLike, stage: Stage) -> list[Branch]:
    """Each transformer of a ColumnTransformer that gives columns, with those that it takes."""
    branches = []
    for name, transformer, selection in step.transformers_:
        outputs = step.output_indices_[name]
        if outputs.start == outputs.stop:
            continue
        if isinstance(selection, str | int):
            raise TypeError(
                f"the step {type(transformer).__name__} takes the column {selection!r} as a "
                "vector, which is not supported. Apply it to X first, and wrap the other steps."
            )
        positions = _positions(step, selection, stage.rows)
        rows = stage.rows.tocsr() if stage.is_sparse else stage.rows
        rows = getattr(rows, "iloc", rows)[:, positions.tolist()]
        branches.append((name, transformer, Stage(rows, [stage.flow[p] for p in positions])))
    return branches


def _positions(step: ModelLike, selection: TableLike, rows: TableLike) -> Indices:
    """Where the columns that a branch was fitted on are in these rows."""
    import pandas

    names = getattr(step, "feature_names_in_", None)
    fitted = pandas.Series(range(step.n_features_in_), index=names)
    keys = [selection.start, selection.stop] if isinstance(selection, slice) else list(selection)
    is_by_name = any(isinstance(key, str) for key in keys)
    picker = fitted.loc if is_by_name else fitted.iloc
    picked = picker[selection if isinstance(selection, slice) else keys]
    if names is None or not hasattr(rows, "columns"):
        return picked.to_numpy()
    return pandas.Index(list(rows.columns)).get_indexer(picked.index)
