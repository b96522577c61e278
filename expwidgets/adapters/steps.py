"""What each of scikit-learn's transformers does to the columns that it is given.

These say only how an output depends on a raw column. For labels and ranges, the outputs themselves
come from running the step.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..data.arrays import ModelLike
from ..data.exact_features import is_nan
from .curves import Operation
from .library_classes import class_name
from .operations import FLOORS, SMALLEST, Add, Apply, Clip, Count, Rank, Round, Scale
from .strands import Blend, Flow, Strand, flattened


@dataclass(frozen=True, eq=False)
class Passage:
    """A fitted step, the columns that go into it, and the form in which it works on them."""

    step: ModelLike
    flow: Flow
    dtypes: list[np.dtype]
    """Of each column that comes out."""
    is_sparse: bool

    @property
    def name(self) -> str:
        return type(self.step).__name__

    def dtype(self, column: int) -> str:
        """The float in which the step computes an output."""
        dtype = self.dtypes[column]
        return dtype.name if dtype.kind == "f" else "float64"

    def then(self, column: int, *operations: Operation) -> Strand | Blend:
        """A column after these operations, each rounded as the step rounds it."""
        dtype = self.dtype(column)
        rounding = [] if dtype == "float64" else [Round(dtype)]
        rounded = [each for operation in operations for each in (operation, *rounding)]
        return self.flow[column].then(self.name, *rounding, *rounded)

    def each(self, operations: Callable[[int], list[Operation]]) -> Flow:
        """The columns after a step that works on each by itself."""
        return [self.then(column, *operations(column)) for column in range(len(self.flow))]

    def rounded(self, number: float) -> float:
        return float(np.array(number, self.dtype(0)))

    def division(self, divisor: float) -> Scale:
        # A sparse matrix is multiplied by the reciprocal.
        return Scale(factor=float(1 / divisor)) if self.is_sparse else Scale(divisor=float(divisor))


@cache
def _scaler_rounds_its_numbers() -> bool:
    """Whether StandardScaler rounds its mean and scale to float32 for float32 rows, as newer do."""
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler(with_std=False).fit(np.array([[1 + 2.0**-30]]))
    return not np.asarray(scaler.transform(np.ones((1, 1), np.float32))).any()


def _standardising(passage: Passage, scaler: ModelLike, column: int) -> Iterator[Operation]:
    is_rounded = _scaler_rounds_its_numbers() and not passage.is_sparse
    read = passage.rounded if is_rounded else float
    if scaler.with_mean:
        yield Add(-read(scaler.mean_[column]))
    if scaler.with_std:
        scale = scaler.scale_[column]
        yield passage.division(scale if passage.is_sparse else read(scale))


def _standard_scaler(passage: Passage) -> Flow:
    return passage.each(lambda column: list(_standardising(passage, passage.step, column)))


def _min_max_scaler(passage: Passage) -> Flow:
    step = passage.step
    clip = [Clip(*map(passage.rounded, step.feature_range))] if step.clip else []
    return passage.each(lambda c: [Scale(float(step.scale_[c])), Add(float(step.min_[c])), *clip])


def _max_abs_scaler(passage: Passage) -> Flow:
    clip = [Clip(-1.0, 1.0)] if getattr(passage.step, "clip", False) else []
    return passage.each(lambda column: [passage.division(passage.step.scale_[column]), *clip])


def _robust_scaler(passage: Passage) -> Flow:
    step = passage.step

    def operations(column: int) -> Iterator[Operation]:
        if step.with_centering and not passage.is_sparse:
            yield Add(-float(step.center_[column]))
        if step.with_scaling:
            yield passage.division(step.scale_[column])

    return passage.each(lambda column: list(operations(column)))


def _power_transformer(passage: Passage) -> Flow:
    from scipy.special import boxcox
    from scipy.stats import yeojohnson

    step = passage.step
    function, floor = (boxcox, SMALLEST) if step.method == "box-cox" else (yeojohnson, -math.inf)

    def operations(column: int) -> Iterator[Operation]:
        yield Apply(function, passage.dtype(column), floor, (step.lambdas_[column],))
        if step.standardize:
            # The fitted mean and scale have no public name.
            yield from _standardising(passage, step._scaler, column)

    return passage.each(lambda column: list(operations(column)))


def _quantile_transformer(passage: Passage) -> Flow:
    step = passage.step
    if passage.is_sparse:
        return [column.unordered(f"{passage.name} on a sparse matrix") for column in passage.flow]
    is_normal = step.output_distribution == "normal"
    shares = step.references_.copy()
    return passage.each(
        lambda c: [Rank(step.quantiles_[:, c].copy(), shares, is_normal, passage.dtype(c))]
    )


def _function_transformer(passage: Passage) -> Flow:
    function = passage.step.func
    if function is None:
        return passage.flow
    if not isinstance(function, np.ufunc) or function not in FLOORS or passage.step.kw_args:
        known = ", ".join(f"np.{rising.__name__}" for rising in FLOORS)
        raise TypeError(
            f"FunctionTransformer({getattr(function, '__name__', 'a function')}) could compute "
            f"anything. The functions that are known to rise are {known}. Apply others to X first, "
            "and wrap the rest of the pipeline."
        )
    return passage.each(lambda c: [Apply(function, passage.dtype(c), FLOORS[function])])


def _binarizer(passage: Passage) -> Flow:
    threshold = passage.step.threshold

    def operations(column: int) -> list[Operation]:
        # numpy compares in the array's precision with a Python float, and not with one of its own.
        rounded = threshold if isinstance(threshold, np.generic) else passage.rounded(threshold)
        return [Count((math.nextafter(float(rounded), math.inf),))]

    return passage.each(operations)


def _discretizer(passage: Passage) -> Flow:
    step = passage.step
    binned = passage.each(lambda column: [Count(tuple(step.bin_edges_[column][1:-1].tolist()))])
    if step.encode == "ordinal":
        return binned
    counts = zip(binned, step.n_bins_, strict=True)
    return [column.unordered(passage.name) for column, count in counts for _ in range(count)]


def _imputer(passage: Passage) -> Flow:
    step = passage.step
    marker = step.missing_values
    columns = flags = passage.flow
    if is_nan(marker) or marker is None:
        # An imputer takes None for a gap unless it is told to look for a float's NaN.
        filled = () if isinstance(marker, float) else (None,)
        columns = [_with_filled(column, filled) for column in columns]
        flags = [_gap_flag(column, passage.name) for column in columns]
    else:
        name = f"{passage.name}(missing_values={marker!r})"
        flags = [column.encoded(name, (marker,)) for column in columns]
        columns = [_with_marker(column, marker, name) for column in columns]
    pairs = zip(columns, step.statistics_, strict=True)
    kept = [column for column, fill in pairs if step.keep_empty_features or not is_nan(fill)]
    return kept + [flags[c] for c in (step.indicator_.features_ if step.add_indicator else ())]


def _with_filled(column: Strand | Blend, cells: tuple[None, ...]) -> Strand | Blend:
    return replace(column, filled=column.filled + cells) if isinstance(column, Strand) else column


def _gap_flag(column: Strand | Blend, step: str) -> Strand | Blend:
    return column.flagged() if isinstance(column, Strand) else column.unordered(step)


def _with_marker(column: Strand | Blend, marker: object, step: str) -> Strand | Blend:
    """A column in which one ordinary cell, such as -1 or "?", is replaced."""
    if isinstance(column, Blend) or not column.is_raw:
        return column.unordered(step)
    return replace(column, curve=None, obstacle=step, filled=(*column.filled, marker))


def _missing_indicator(passage: Passage) -> Flow:
    step = passage.step
    if not isinstance(step.missing_values, float) or not is_nan(step.missing_values):
        return [
            passage.flow[c].encoded(passage.name, (step.missing_values,)) for c in step.features_
        ]
    return [_gap_flag(passage.flow[column], passage.name) for column in step.features_]


def _encoded(passage: Passage, widths: list[int]) -> Flow:
    """The columns after an encoder of labels, which makes this many of each."""
    flow: Flow = []
    for column, known, width in zip(passage.flow, passage.step.categories_, widths, strict=True):
        # numpy lists dates in nanoseconds as integers.
        known = known.astype("datetime64[us]") if known.dtype.kind == "M" else known
        labels = tuple(label for label in known.tolist() if not is_nan(label))
        flow += [column.encoded(passage.name, labels)] * width
    return flow


def _one_hot_encoder(passage: Passage) -> Flow:
    step = passage.step
    widths = [len(known) for known in step.categories_]
    for column, pooled in enumerate(getattr(step, "infrequent_categories_", ())):
        if pooled is not None:
            widths[column] -= len(pooled) - 1
    for column, dropped in enumerate(() if step.drop_idx_ is None else step.drop_idx_):
        if dropped is not None:
            widths[column] -= 1
    return _encoded(passage, widths)


def _evenly_wide_encoder(passage: Passage) -> Flow:
    count = len(passage.flow)
    return _encoded(passage, [len(passage.dtypes) // count] * count)


def _selector(passage: Passage) -> Flow:
    return [passage.flow[column] for column in passage.step.get_support(indices=True)]


def _affine_mixer(passage: Passage) -> Flow:
    """A step whose matrix is read from what it makes of the origin and of each unit vector."""
    import pandas

    width = len(passage.flow)
    # Long vectors keep the origin's share from swamping the slopes' last digits.
    length = 2.0**20
    points = np.vstack([np.zeros(width), length * np.eye(width)])
    names = getattr(passage.step, "feature_names_in_", None)
    rows = points if names is None else pandas.DataFrame(points, columns=names)
    images = np.asarray(passage.step.transform(rows), np.float64)
    matrix = (images[1:] - images[0]) / length
    strands, weights, biases = flattened(passage.flow)
    offsets = biases @ matrix + images[0]
    matrix = matrix if weights is None else weights @ matrix
    # One strand may stand for several columns, as for a label's.
    distinct = tuple(replace(strand) for strand in strands)
    pairs = zip(matrix.T, offsets.tolist(), strict=True)
    return [Blend(distinct, slopes, offset, passage.name) for slopes, offset in pairs]


_MIXERS = (
    "PCA",
    "IncrementalPCA",
    "TruncatedSVD",
    "FactorAnalysis",
    "FastICA",
    "LinearDiscriminantAnalysis",
    "GaussianRandomProjection",
    "SparseRandomProjection",
)
_RULES: dict[str, Callable[[Passage], Flow]] = {
    "StandardScaler": _standard_scaler,
    "MinMaxScaler": _min_max_scaler,
    "MaxAbsScaler": _max_abs_scaler,
    "RobustScaler": _robust_scaler,
    "PowerTransformer": _power_transformer,
    "QuantileTransformer": _quantile_transformer,
    "FunctionTransformer": _function_transformer,
    "Binarizer": _binarizer,
    "KBinsDiscretizer": _discretizer,
    "SimpleImputer": _imputer,
    "MissingIndicator": _missing_indicator,
    "OneHotEncoder": _one_hot_encoder,
    "OrdinalEncoder": _evenly_wide_encoder,
    "TargetEncoder": _evenly_wide_encoder,
    **dict.fromkeys(_MIXERS, _affine_mixer),
}


def rule_of(step: ModelLike) -> Callable[[Passage], Flow]:
    """What tells the columns that come out of a step. Any step that has none is refused."""
    if class_name(step) in _RULES:
        return _RULES[class_name(step)]
    if class_name(step, "sklearn.feature_selection"):
        return _selector
    if class_name(step, "expwidgets") == "Encoder":
        raise TypeError("an ew.Encoder must be the pipeline's first step, and take all of X.")
    raise TypeError(
        f"the pipeline's step {type(step).__name__} is not supported. A step must work on one "
        "column at a time, as scalers, encoders, SimpleImputer, binning and selectors do. Apply it "
        "to X first, and wrap the rest of the pipeline."
    )
