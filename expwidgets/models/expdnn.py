"""Chen's explainable deep neural network, as scikit-learn estimators."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from torch.nn import functional

from ..data.columns import Array, column_of_array, listing
from ..data.table import read_table
from ..limits import TooLargeError
from .encoder import Encoder
from .estimator import Estimator
from .expdnn_network import ACTIVATIONS, ExpDNN, FrozenNetwork, NetworkDecision, Scaling
from .expdnn_training import Loss, train
from .targets import check_target, read_labels
from .weights import Weights

MAX_PARAMETERS = 50_000_000


def _is_count(value: Any, least: int = 1) -> bool:
    return isinstance(value, Integral) and int(value) >= least


class _ExpDNNEstimator(Estimator):
    """A network whose first layer gives each input one weight, read as its importance.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int, or None
        None is the paper's three layers, each as wide as the input.
    activations : str or sequence of str
        "linear", "tanh", "relu" or "sigmoid", for each hidden layer. A single name is for all
        but the first, which is then linear, as in the paper.
    epochs : int or None
        None takes as many as make 1,500 steps, and at least 5.
    learning_rate : float
        Nadam's step size.
    alpha : float
        The L2 penalty, divided by the number of rows. It draws idle inputs' weights to zero.
    batch_size : int or None
        None takes all rows in each step.
    early_stopping : bool
        From 200 rows on, hold an eighth out and keep the epoch that does best on them.
    scale : bool
        Standardise the inputs, and a regressor's targets, inside the model.
    bins : int, dict or None
        Cut each number and date into this many ranges, or at a dict's thresholds, and train on
        those. A classifier can then be compiled and explained. None leaves them whole.
    categorical, groups, unknown, drop
        How columns become inputs. See `Encoder`.
    random_state : int, RandomState or None
    progress : bool
        Show a bar once a fit has run for a second.

    Attributes
    ----------
    weights_ : array (inputs,)
        The explainable layer. The paper ranks inputs by its absolute values.
    feature_importances_ : array (columns,)
        A heuristic that sums to 1: each input's spread times its pull on the first nonlinear
        layer. Unlike `weights_`, it is 0 for a constant column.
    module_ : torch.nn.Module
        Takes rows after `scaling_`, and returns outputs before any sigmoid or softmax.
    encoder_ : Encoder
        Its `get_feature_names_out()` names the inputs.
    loss_curve_ : array (epochs,)
    """

    module_: ExpDNN
    scaling_: Scaling
    encoder_: Encoder
    _saved: ClassVar[tuple[str, ...]] = (
        "encoder_",
        "module_",
        "scaling_",
        "loss_curve_",
        "feature_importances_",
    )

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | None = (16, 16, 16),
        activations: str | Sequence[str] = "tanh",
        *,
        epochs: int | None = None,
        learning_rate: float = 0.01,
        alpha: float = 0.3,
        batch_size: int | None = 256,
        early_stopping: bool = True,
        scale: bool = True,
        bins: Any = None,
        categorical: Any = (),
        groups: Mapping[Hashable, Any] | None = None,
        unknown: str = "error",
        drop: bool = True,
        random_state: Any = None,
        progress: bool = True,
    ) -> None:
        self._store(locals())

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """The paper's recipe: layers n-n-n, 60,000 epochs, raw inputs. Keywords override it."""
        recipe: dict[str, Any] = {
            "hidden_layer_sizes": None,
            "epochs": 60_000,
            "learning_rate": 0.002,
            "alpha": 0.0,
            "batch_size": None,
            "early_stopping": False,
            "scale": False,
            "drop": False,
        }
        return cls(**recipe | overrides)

    def _architecture(self, inputs: int, outputs: int) -> tuple[list[int], list[str]]:
        hidden: Any = [inputs] * 3 if self.hidden_layer_sizes is None else self.hidden_layer_sizes
        if np.ndim(hidden) != 1 or not len(hidden) or not all(map(_is_count, hidden)):
            raise ValueError(f"hidden_layer_sizes must be like (16, 16, 16), not {hidden!r}.")
        names: Any = self.activations
        if isinstance(names, str) and names in ACTIVATIONS:
            if len(hidden) == 1 and names != "linear":
                raise ValueError(
                    "an ExpDNN's first hidden layer is linear, so one layer leaves no place for "
                    f"{names!r}. Add a layer, or pass activations=[{names!r}]."
                )
            names = ["linear"] + [names] * (len(hidden) - 1)
        if np.shape(names) != (len(hidden),) or not set(names) <= ACTIVATIONS.keys():
            raise ValueError(
                f"activations must be one of {listing([*ACTIVATIONS])}, or one of them for each "
                f"of the {len(hidden)} hidden layers, not {self.activations!r}."
            )
        sizes = [inputs, *map(int, hidden), outputs]
        if (count := sum(a * b for a, b in pairwise(sizes))) > MAX_PARAMETERS:
            raise TooLargeError(
                f"this network has {count:,} weights, and the limit is {MAX_PARAMETERS:,}. "
                "Choose smaller hidden_layer_sizes."
            )
        return sizes, list(names)

    def _epochs(self, rows: int) -> int:
        if not (self.epochs is None or _is_count(self.epochs, 0)):
            raise ValueError(f"epochs must be None or a whole number, not {self.epochs!r}.")
        if not (self.batch_size is None or _is_count(self.batch_size)):
            raise ValueError(f"batch_size must be None or 1 or more, not {self.batch_size!r}.")
        if self.epochs is not None:
            return int(self.epochs)
        return max(5, 1500 // math.ceil(rows / (self.batch_size or rows)))

    def _thresholds(self) -> Any:
        if self.bins is None or isinstance(self.bins, Mapping):
            return self.bins
        if not _is_count(self.bins, 2):
            raise ValueError(
                f"bins must be None, 2 or more, or a dict of thresholds, not {self.bins!r}."
            )
        return self.bins - 1

    def _read(self, X: Any) -> tuple[Encoder, Array]:
        encoder = Encoder(
            self._thresholds(), self.categorical, self.groups, self.unknown, self.drop
        ).fit(X)
        if not encoder.outputs_:
            rows = len(read_table(X))
            raise ValueError(f"X has no column to learn from in {rows} sample(s): {encoder.notes_}")
        return encoder, encoder.variables(X)

    def _restore(self) -> None:
        self.schema_ = self.encoder_.schema_

    @property
    def notes_(self) -> dict[Hashable, str]:
        """What the encoder dropped or pooled."""
        self._require_fit()
        return self.encoder_.notes_

    def _fit(
        self, encoder: Encoder, rows: Array, y: torch.Tensor, outputs: int, loss: Loss
    ) -> None:
        if not isinstance(self.learning_rate, Real) or not 0 < float(self.learning_rate) < 1e6:
            raise ValueError(f"learning_rate must be above 0, not {self.learning_rate!r}.")
        if not isinstance(self.alpha, Real) or not 0 <= float(self.alpha) < 1e12:
            raise ValueError(f"alpha must be 0 or more, not {self.alpha!r}.")
        seed = check_random_state(self.random_state).randint(2**31)
        generator = torch.Generator().manual_seed(int(seed))
        module = ExpDNN(*self._architecture(rows.shape[1], outputs), generator).float()
        # The first layer starts as the sum of all inputs, which must not saturate the next.
        scaling = Scaling.of(rows, self.scale, norm=math.sqrt(rows.shape[1]))
        X = scaling.apply(rows).float()
        losses = train(
            module,
            X,
            y,
            loss,
            epochs=self._epochs(len(rows)),
            learning_rate=float(self.learning_rate),
            alpha=float(self.alpha),
            batch_size=self.batch_size and int(self.batch_size),
            early_stopping=self.early_stopping,
            generator=generator,
            show_progress=self.progress,
        )
        pull = (X - X[0]).std(dim=0, correction=0).double().numpy() * module.reach()
        self.schema_, self.module_, self.scaling_, self.loss_curve_ = (
            encoder.schema_,
            module,
            scaling,
            losses,
        )
        per_column = np.bincount(
            [column for column, _ in encoder.outputs_], pull, encoder.n_features_in_
        )
        self.encoder_, self.feature_importances_ = encoder, per_column / (pull.sum() or 1)

    @property
    def weights_(self) -> Array:
        self._require_fit()
        return self.module_.explainable.weight.detach().cpu().double().numpy()

    def _weights(self) -> Weights:
        values = self.weights_
        return Weights(
            tuple(self.encoder_.get_feature_names_out()), values, self.schema_.image_shape
        )

    def _frozen(self) -> FrozenNetwork:
        self._require_fit()
        return FrozenNetwork(self.module_, self.scaling_)

    def _rows(self, X: Any) -> Array:
        return self.encoder_.variables(self._aligned(X))


class ExpDNNClassifier(ClassifierMixin, _ExpDNNEstimator):
    __doc__ = _ExpDNNEstimator.__doc__
    _saved = (*_ExpDNNEstimator._saved, "classes_")

    def fit(self, X: Any, y: Any) -> Self:
        """Two classes train a sigmoid on binary cross-entropy, and more a softmax."""
        encoder, rows = self._read(X)
        classes, positions = read_labels(X, y, len(rows))
        target = torch.from_numpy(positions)
        if len(classes) == 2:
            loss = functional.binary_cross_entropy_with_logits
            self._fit(encoder, rows, target[:, None].float(), 1, loss)
        else:
            self._fit(encoder, rows, target, len(classes), functional.cross_entropy)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> Array:
        positions = self._frozen().class_scores(self._rows(X)).argmax(axis=1)
        return self.classes_[positions]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return super().score(*self._paired(X, y), sample_weight=sample_weight)

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._frozen().class_scores(self._rows(X)), axis=1)

    def _decision(self) -> NetworkDecision:
        network = self._frozen()
        if continuous := self.encoder_.continuous_:
            raise ValueError(
                "circuits and reasons need 0/1 inputs or categories, but this network has "
                f"numbers in column {listing(continuous)}. Fit it with bins, such as bins=5."
            )
        return NetworkDecision(network, self.encoder_.domain_, self.classes_)


class ExpDNNRegressor(RegressorMixin, _ExpDNNEstimator):
    __doc__ = _ExpDNNEstimator.__doc__
    _saved = (*_ExpDNNEstimator._saved, "target_scaling_", "_target_shape")

    def fit(self, X: Any, y: Any) -> Self:
        """Train a linear output on mean squared error. `y` is (rows,) or (rows, outputs)."""
        encoder, rows = self._read(X)
        check_target(X, y, len(rows))
        given = np.asarray(y)
        columns = [column_of_array("y", cells) for cells in given.reshape(len(rows), -1).T]
        targets = np.column_stack([column.expect("number") for column in columns])
        for row, _ in np.argwhere(targets != targets)[:1]:
            raise ValueError(f"y has no value (NaN) in row {row}. Drop or fill it.")
        scaling = Scaling.of(targets, self.scale)
        scaled = scaling.apply(targets).float()
        self._fit(encoder, rows, scaled, targets.shape[1], functional.mse_loss)
        self.target_scaling_, self._target_shape = scaling, given.shape[1:]
        return self

    def predict(self, X: Any) -> Array:
        outputs = self._frozen().outputs(self._rows(X))
        targets = outputs * self.target_scaling_.spread + self.target_scaling_.center
        return targets.reshape(len(targets), *self._target_shape)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return super().score(*self._paired(X, y), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
