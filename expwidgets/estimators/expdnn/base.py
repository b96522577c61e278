"""What the ExpDNN classifier and regressor share: parameters, fitting and the ranking."""

import copy
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning

from ...analysis.weights import Weights
from ...data.arrays import Array
from ...data.table import read_table
from ...data.wording import listing
from ...encoding.encoder import Encoder
from ...encoding.estimator import Estimator
from ...progress import working
from .fitting import Evidence, Fitting
from .frozen import FrozenNetwork, Scaling
from .network import ExpDNN
from .plans import check_cells, is_count
from .rankings import ScoreCurve, per_column, per_input

Watcher = Callable[[Callable[[], Weights]], None]


class ExpDNNEstimator(Estimator):
    """A network whose first layer gives each input one weight, and which ranks and selects by them.

    Parameters
    ----------
    hidden_layer_sizes : "auto", sequence of int, or None
        None is the paper's three layers, each as wide as the input.
    activations : str or sequence of str
        "linear", "tanh", "relu" or "sigmoid", for each hidden layer. A single name is for all
        but the first, which is then linear, as in the paper.
    max_features : int or None
        The most features to keep.
    sparsity, alpha : float
        The strength of the penalty that drops inputs, and of weight decay, as multiples of
        strengths that suit the data. 0 turns one off.
    restarts : int
        How many networks search at once. The best is kept.
    init : "random" or "ones"
        How the first hidden layer starts. The paper has ones.
    epochs : int or None
        The most passes over the rows. None suits the data.
    learning_rate : float
    batch_size : "auto", int or None
        None takes all rows in each step.
    early_stopping : bool
        Search and refit, and stop when the loss levels off: from 80 rows on, that of a fifth held
        out. Otherwise, train on all rows for all the epochs.
    scale : bool
        Standardise the inputs, and a regressor's targets, inside the model.
    bins : int, dict or None
        Cut each number and date into this many ranges, or at a dict's thresholds, and train on
        those. A classifier can then be compiled and explained. None leaves them whole.
    categorical, groups, unknown, drop
        How columns become inputs. See `Encoder`.
    device : str or torch.device
        Where to train. The fitted model is on the CPU.
    random_state : int, RandomState or None
    progress : bool
        Show a bar once a fit has run for a second.

    Attributes
    ----------
    feature_importances_, importance_spread_ : array (columns,)
        How far shuffling each column moves the predictions, as shares that sum to 1, and their
        deviation over the restarts. All 0 unless `learned_`.
    ranking_ : list
        The names of the columns kept, the most important first. Empty unless `learned_`.
    support_ : bool array (columns,)
        The columns that the network uses. The others have a weight of exactly zero.
    learned_ : bool
        Whether the network does clearly better than a constant. `evidence_` has the losses.
    stopped_early_ : bool
        Whether training was interrupted.
    weights_ : array (inputs,)
        The explainable layer, as the paper ranks it. `encoder_` names the inputs.
    module_ : torch.nn.Module
        Takes rows after `scaling_`, and returns outputs before any sigmoid or softmax.
    loss_curve_ : array
        The mean training loss of each 25 steps.
    """

    module_: ExpDNN
    scaling_: Scaling
    encoder_: Encoder
    evidence_: Evidence
    _saved: ClassVar[tuple[str, ...]] = (
        *("encoder_", "module_", "scaling_", "loss_curve_", "evidence_", "stopped_early_"),
        *("feature_importances_", "importance_spread_"),
    )

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | str | None = "auto",
        activations: str | Sequence[str] = "relu",
        *,
        max_features: int | None = None,
        sparsity: float = 1.0,
        alpha: float = 1.0,
        restarts: int = 4,
        init: str = "random",
        epochs: int | None = None,
        learning_rate: float = 0.01,
        batch_size: int | str | None = "auto",
        early_stopping: bool = True,
        scale: bool = True,
        bins: Any = None,
        categorical: Any = (),
        groups: Mapping[Hashable, Any] | None = None,
        unknown: str = "error",
        drop: bool = True,
        device: Any = "cpu",
        random_state: Any = None,
        progress: bool = True,
    ) -> None:
        self._store(locals())

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """The paper's recipe: layers n-n-n, 60,000 epochs, raw inputs. Keywords override it."""
        recipe: dict[str, Any] = {
            **{"hidden_layer_sizes": None, "activations": "tanh", "init": "ones", "restarts": 1},
            **{"epochs": 60_000, "learning_rate": 0.002, "batch_size": None},
            **dict.fromkeys(["sparsity", "alpha"], 0.0),
            **dict.fromkeys(["early_stopping", "scale", "drop"], False),
        }
        return cls(**recipe | overrides)

    def _encoder(self, X: Any, y: Any) -> Encoder:
        thresholds = self.bins
        if not (thresholds is None or isinstance(thresholds, Mapping)):
            if not is_count(thresholds, 2):
                raise ValueError(f"bins must be 2 or more, or a dict of thresholds: {self.bins!r}.")
            thresholds -= 1
        encoder = Encoder(thresholds, self.categorical, self.groups, self.unknown, self.drop)
        encoder.fit(X, y)
        if not encoder.outputs_:
            rows = len(read_table(X))
            raise ValueError(f"X has no column to learn from in {rows} sample(s): {encoder.notes_}")
        return encoder

    def _target(self, X: Any, y: Any, rows: int) -> tuple[torch.Tensor, int, dict[str, Any]]:
        """The target to train on, the number of outputs, and the attributes that describe them."""
        raise NotImplementedError

    def _fitting(self, encoder: Encoder, X: Any, y: Any) -> tuple[Fitting, dict[str, Any]]:
        check_cells(len(read_table(X)), len(encoder.outputs_))
        rows = encoder.variables(X)
        target, outputs, attributes = self._target(X, y, len(rows))
        return Fitting(self, encoder, rows, target, outputs), attributes

    def fit(self, X: Any, y: Any) -> Self:
        """Train. An interrupt keeps what has been learned so far, and sets `stopped_early_`."""
        with working("Fitting", self.progress):
            return self._fit(X, y, None)

    def _fit(self, X: Any, y: Any, watcher: Watcher | None) -> Self:
        fitting, attributes = self._fitting(self._encoder(X, y), X, y)
        finished = fitting.train(watcher and (lambda: watcher(fitting.so_far)))
        best, good, evidence = fitting.verdict()
        try:
            shares = fitting.importances(best, good)
        except KeyboardInterrupt:
            shares, finished = fitting.pulls(best)[good.cpu().numpy()], False
        shares, module = shares * evidence.learned, fitting.module(best)
        self.__dict__ = {**vars(self), **attributes}
        self.encoder_, self.scaling_, self.module_ = fitting.encoder, fitting.scaling, module
        self.feature_importances_ = shares.mean(axis=0) / (shares.mean(axis=0).sum() or 1)
        self.importance_spread_, self.loss_curve_ = shares.std(axis=0), np.array(fitting.run.losses)
        self.schema_, self.evidence_ = self.encoder_.schema_, evidence
        self.stopped_early_ = not finished
        if not finished:
            note = "training was interrupted, so the model is as far as it got."
            warnings.warn(note, stacklevel=3)
        elif not evidence.learned and self.epochs != 0:
            note = f"the network has learned nothing that ranks its inputs: it has {evidence}."
            warnings.warn(note, ConvergenceWarning, stacklevel=3)
        return self

    @property
    def _ranking(self) -> Array:
        """The positions of the columns kept, the most important first."""
        order = np.argsort(-self.feature_importances_, kind="stable")
        return order[self.support_[order]]

    @property
    def ranking_(self) -> list[Hashable]:
        self._require_fit()
        return [self.schema_.names[i] for i in self._ranking] if self.learned_ else []

    def score_curve(
        self, X: Any, y: Any, test: tuple[Any, Any], counts: Sequence[int] | None = None
    ) -> ScoreCurve:
        """Train again on the top 1, 2, 3, ... features of `X`, and score each on `test=(X, y)`."""
        self._require_fit()
        if not self.learned_:
            raise ValueError("the network has learned nothing, so it has no ranking to follow.")
        ranking = self._ranking
        usual = np.geomspace(1, len(ranking), 12).round() if len(ranking) > 16 else range(1, 17)
        sizes = np.unique(np.clip(usual if counts is None else counts, 1, len(ranking))).astype(int)
        trial = copy.copy(self)
        scores = []
        with working("Fitting", self.progress):
            fitting, attributes = self._fitting(self.encoder_, X, y)
            trial.__dict__ = {**vars(self), **attributes, "scaling_": fitting.scaling}
            for trial.module_ in fitting.on_features([ranking[:size] for size in sizes]):
                scores.append(trial.score(*test))
        metric = "accuracy" if hasattr(self, "classes_") else "R²"
        return ScoreCurve(sizes, np.array(scores), tuple(self.ranking_), metric)

    def _restore(self) -> None:
        self.schema_ = self.encoder_.schema_

    @property
    def notes_(self) -> dict[Hashable, str]:
        """What the encoder dropped or pooled."""
        self._require_fit()
        return self.encoder_.notes_

    @property
    def learned_(self) -> bool:
        self._require_fit()
        return self.evidence_.learned

    @property
    def weights_(self) -> Array:
        self._require_fit()
        return self.module_.explainable.weight.detach().cpu().double().numpy()

    @property
    def support_(self) -> Array:
        used = self.weights_ != 0
        columns = [column for column, _ in self.encoder_.outputs_]
        return np.bincount(columns, used, self.n_features_in_) > 0

    def _weights(self) -> dict[str, Weights]:
        """Each measure of the inputs, the one to show first coming first."""
        self._require_fit()
        warning = "Training was interrupted. " * self.stopped_early_
        if not self.learned_:
            warning += "The network has learned nothing, so there is no ranking to trust."
        shared: dict[str, Any] = {"losses": self.loss_curve_, "warning": warning}
        shared["trusted"] = self.learned_
        ranked = per_column(
            self.encoder_, self.feature_importances_, self.importance_spread_, **shared
        )
        measures = [
            ("importance", ranked),
            ("weight", per_input(self.encoder_, self.weights_, **shared)),
        ]
        return dict(measures if self.sparsity else measures[::-1])

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        lines = [repr(self)]
        if hasattr(self, "schema_"):
            # In the columns' order, since that of close importances can differ between machines.
            kept = [self.schema_.names[i] for i in np.flatnonzero(self.support_)]
            names = listing(kept, 20) if len(kept) <= 20 else "see ranking_"
            summary = f"Keeps {len(kept):,} of {self.n_features_in_:,} columns: {names}"
            lines.append(self._weights()["weight"].warning or summary)
        return {"text/plain": "\n".join(lines)}

    def _frozen(self) -> FrozenNetwork:
        self._require_fit()
        return FrozenNetwork(self.module_, self.scaling_)

    def _rows(self, X: Any) -> Array:
        return self.encoder_.variables(self._aligned(X))
