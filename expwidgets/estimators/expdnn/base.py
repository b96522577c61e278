"""What the ExpDNN classifier and regressor share: parameters, fitting and the ranking."""

import copy
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning

from ...analysis.weights import Weights
from ...data.arrays import ColumnLike, FeatureNames, Floats, Indices, Mask, TableLike
from ...data.table import read_table
from ...data.wording import listing
from ...encoding.encoder import Encoder
from ...encoding.estimator import Estimator
from ...progress import working
from .evidence import FEWEST_ROWS_TO_TELL, Evidence
from .fitting import Fitting
from .frozen import FrozenNetwork
from .inputs import Bins, fit_encoder
from .network import ExpDNN
from .plans import check_cells
from .rankings import ScoreCurve, curve_counts, per_column, per_input
from .scaling import Scaling

Watcher = Callable[[Callable[[], Weights]], None]
"""Called after each round of training, with a function that returns the bars so far."""

_PUBLISHED: dict[str, Any] = {
    "hidden_layer_sizes": None,
    "activations": "tanh",
    "init": "ones",
    "restarts": 1,
    "epochs": 60_000,
    "learning_rate": 0.002,
    "batch_size": None,
    "sparsity": 0.0,
    "alpha": 0.0,
    "early_stopping": False,
    "scale": False,
    "drop": False,
}
_CANNOT_TELL = f"On fewer than {FEWEST_ROWS_TO_TELL} rows it cannot tell signal from noise."


@dataclass(frozen=True, eq=False)
class Target:
    values: torch.Tensor
    """Class indices (rows,), or scaled numbers (rows, outputs)."""
    outputs: int
    attributes: dict[str, Any]
    """The fitted attributes that turn the network's outputs into predictions."""


class ExpDNNEstimator(Estimator):
    """The base of `ExpDNNClassifier` and `ExpDNNRegressor`, which document the parameters."""

    module_: ExpDNN
    scaling_: Scaling
    encoder_: Encoder
    evidence_: Evidence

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
        bins: Bins = None,
        categorical: FeatureNames = (),
        groups: Mapping[Hashable, Sequence[Hashable]] | None = None,
        unknown: str = "error",
        drop: bool = True,
        device: str | torch.device = "cpu",
        random_state: int | np.random.RandomState | None = None,
        progress: bool = True,
    ) -> None:
        self._store(locals())

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """Build an estimator with the paper's recipe: layers n-n-n, 60,000 epochs, raw inputs.

        Parameters
        ----------
        **overrides
            Parameters that replace the paper's.

        Returns
        -------
        estimator
            Not yet fitted.

        Examples
        --------
        >>> import expwidgets as ew
        >>> net = ew.ExpDNNClassifier.as_published(epochs=3000)
        >>> net.epochs, net.activations
        (3000, 'tanh')
        """
        return cls(**_PUBLISHED | overrides)

    def fit(self, X: TableLike, y: ColumnLike) -> Self:
        """Train the network, and rank the columns.

        Parameters
        ----------
        X : frame, array or images
            The training rows. They need no scaling or encoding.
        y : array-like
            Each row's label, or for a regressor its number or numbers.

        Returns
        -------
        self

        Raises
        ------
        KeyboardInterrupt
            On an interrupt. If training had begun, the estimator holds the network as far as it
            got, and `stopped_early_` is True.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.expdnn_case("3")
        >>> ew.ExpDNNClassifier(epochs=60, random_state=0).fit(X, y).learned_
        True
        """
        with working("Fitting", self.progress):
            self._fit(X, y, None)
        if self.stopped_early_:
            raise KeyboardInterrupt("the estimator holds the network as far as training got.")
        return self

    def _fit(self, X: TableLike, y: ColumnLike, watcher: Watcher | None) -> Self:
        """Fit. An interrupt during training only sets `stopped_early_`, as `watch` needs."""
        encoder = Encoder(None, self.categorical, self.groups, self.unknown, self.drop)
        fitting, target = self._prepare(fit_encoder(encoder, self.bins, X, y), X, y)
        finished = fitting.train(partial(watcher, fitting.so_far) if watcher else None)
        verdict = fitting.verdict()
        try:
            shares = fitting.importances(verdict)
        except KeyboardInterrupt:
            shares = fitting.quick_importances(verdict.best)[verdict.good.cpu().numpy()]
            finished = False
        if verdict.evidence.learned is False:
            shares = np.zeros_like(shares)
        importances = shares.mean(axis=0)
        fitted = {
            **target.attributes,
            "encoder_": encoder,
            "schema_": encoder.schema_,
            "scaling_": fitting.scaling,
            "module_": fitting.module(verdict.best),
            "feature_importances_": importances / (importances.sum() or 1),
            "importance_spread_": shares.std(axis=0),
            "loss_curve_": np.array(fitting.run.losses),
            "evidence_": verdict.evidence,
            "stopped_early_": not finished,
        }
        self._round_scalings(fitted)
        # One update sets them all, so that a failure leaves the earlier model whole.
        self.__dict__.update(fitted)
        if finished and self.epochs != 0:
            self._warn_unless_learned()
        return self

    def _target(self, X: TableLike, y: ColumnLike, rows: int) -> Target:
        raise NotImplementedError

    def _prepare(self, encoder: Encoder, X: TableLike, y: ColumnLike) -> tuple[Fitting, Target]:
        check_cells(len(read_table(X)), len(encoder.outputs_))
        rows = encoder.variables(X)
        target = self._target(X, y, len(rows))
        fitting = Fitting(self, encoder, rows, target.values, target.outputs)
        return fitting, target

    def _round_scalings(self, fitted: dict[str, Any]) -> None:
        """Round the scalings among these attributes, and let the weights make up the difference.

        Untrained weights do not, since the exact means could be read back from them.
        """
        exact = fitted["scaling_"]
        fitted["scaling_"] = exact.rounded()
        if self.epochs != 0:
            fitted["module_"].absorb_before(*fitted["scaling_"].conversion_to(exact))

    def _warn_unless_learned(self) -> None:
        if self.learned_ is None:
            message = f"the network fits its rows, but may have memorised them. {_CANNOT_TELL}"
            warnings.warn(message, stacklevel=4)
        elif not self.learned_:
            message = "the network has learned nothing that ranks its inputs"
            warnings.warn(f"{message}: it has {self.evidence_}.", ConvergenceWarning, stacklevel=4)

    def score_curve(
        self,
        X: TableLike,
        y: ColumnLike,
        test: tuple[TableLike, ColumnLike],
        counts: Sequence[int] | None = None,
    ) -> ScoreCurve:
        """Train again on the top 1, 2, 3, ... columns, and score each network.

        Parameters
        ----------
        X, y
            The rows to train on, and their targets.
        test : (X, y)
            The rows to score on, and their targets.
        counts : sequence of int, optional
            How many leading columns each network gets, at most all of `ranking_`. The default is
            every count up to 16 columns, and about 12 counts for more.

        Returns
        -------
        ScoreCurve
            It prints as a table. `enough` has the fewest columns that score nearly the best.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X = [[a, b] for a in range(10) for b in range(10)]
        >>> y = [3 * a + b for a, b in X]
        >>> net = ew.ExpDNNRegressor(epochs=150, random_state=0).fit(X, y)
        >>> net.score_curve(X, y, test=(X, y)).scores.round(1).tolist()
        [0.9, 1.0]
        """
        if self.learned_ is False:
            raise ValueError("the network has learned nothing, so it has no ranking to follow.")
        ranking = self._ranking
        sizes = curve_counts(counts, len(ranking))
        scores = []
        with working("Fitting", self.progress):
            fitting, target = self._prepare(self.encoder_, X, y)
            trial = copy.copy(self)
            trial.__dict__.update(target.attributes, scaling_=fitting.scaling)
            for module in fitting.on_features([ranking[:size] for size in sizes]):
                trial.module_ = module
                scores.append(trial.score(*test))
        metric = "accuracy" if hasattr(self, "classes_") else "R²"
        return ScoreCurve(sizes, np.array(scores), tuple(self.ranking_), metric)

    @property
    def _ranking(self) -> Indices:
        """The positions of the columns kept, the most important first."""
        order = np.argsort(-self.feature_importances_, kind="stable")
        return order[self.support_[order]]

    @property
    def ranking_(self) -> list[Hashable]:
        """The names of the columns kept, the most important first."""
        if self.learned_ is False:
            return []
        return [self.schema_.names[position] for position in self._ranking]

    @property
    def notes_(self) -> dict[Hashable, str]:
        """What the encoder dropped or pooled."""
        self._require_fit()
        return self.encoder_.notes_

    @property
    def learned_(self) -> bool | None:
        """Whether the network clearly beats a constant. None if the rows are too few to tell."""
        self._require_fit()
        return self.evidence_.learned

    @property
    def weights_(self) -> Floats:
        """The explainable layer's weight for each input."""
        self._require_fit()
        return self.module_.explainable.weight.detach().cpu().double().numpy()

    @property
    def support_(self) -> Mask:
        """Which columns the network uses."""
        used = self.weights_ != 0
        columns = [column for column, _ in self.encoder_.outputs_]
        return np.bincount(columns, used, self.n_features_in_) > 0

    def _caveat(self) -> str:
        """Why not to rely on the ranking, or an empty string."""
        sentences = []
        if self.stopped_early_:
            sentences.append("Training was interrupted.")
        if self.learned_ is None:
            sentences.append(_CANNOT_TELL)
        elif not self.learned_:
            sentences.append("The network has learned nothing, so there is no ranking to trust.")
        return " ".join(sentences)

    def _weights(self) -> dict[str, Weights]:
        """The two measures of the inputs. A view opens on the first."""
        trusted = self.learned_ is not False
        warning = self._caveat()
        if warning and trusted:
            warning += " "  # A view writes the ranking after it.
        details = {"losses": self.loss_curve_, "warning": warning, "trusted": trusted}
        weights = per_input(self.encoder_, self.weights_, **details)
        importances = per_column(
            self.encoder_, self.feature_importances_, self.importance_spread_, **details
        )
        if self.sparsity:
            return {"importance": importances, "weight": weights}
        return {"weight": weights, "importance": importances}

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        lines = [repr(self)]
        if hasattr(self, "schema_"):
            # In the columns' order, since that of close importances can differ between machines.
            kept = [self.schema_.names[position] for position in np.flatnonzero(self.support_)]
            names = listing(kept, 20) if len(kept) <= 20 else "see ranking_"
            summary = f"Keeps {len(kept):,} of {self.n_features_in_:,} columns: {names}"
            lines.append(self._caveat() or summary)
        return {"text/plain": "\n".join(lines)}

    def _frozen(self) -> FrozenNetwork:
        self._require_fit()
        return FrozenNetwork(self.module_, self.scaling_)

    def _rows(self, X: TableLike) -> Floats | Mask:
        return self.encoder_.variables(self._aligned(X))
