"""From encoded rows to a trained network, its ranking, and a verdict on whether to trust it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from sklearn.utils import check_random_state
from torch import Tensor

from ...analysis.weights import Weights
from ...data.arrays import Array
from ...encoding.encoder import Encoder
from ...progress import progress
from .frozen import Scaling
from .network import ExpDNN, threads_for
from .plans import device_of, plan_of
from .rankings import per_column
from .recipe import CHECK_EVERY, Run
from .restart_stack import Data
from .screening import copies
from .shuffling import shifts

ENOUGH_TO_HOLD_OUT, _MOST_HELD_OUT, _MOST_SHUFFLED = 80, 5000, 4000
# A network has learned if the held-out rows are e**4 times as likely under it as under a constant.
_CONVINCING = 4


@dataclass(frozen=True, eq=False)
class Evidence:
    """The kept network's mean loss, beside that of predicting a constant."""

    loss: float
    constant_loss: float
    rows: int
    held_out: bool
    learned: bool

    def __str__(self) -> str:
        rows = f"{self.rows:,} {'held-out' if self.held_out else 'training'} rows"
        return f"a loss of {self.loss:.3g} on {rows}, where a constant has {self.constant_loss:.3g}"


class Fitting:
    """One fit of an estimator. Constant inputs never reach the search, and copies reach it once."""

    def __init__(
        self, estimator: Any, encoder: Encoder, rows: Array, y: Tensor, outputs: int
    ) -> None:
        self._estimator, self.encoder, count = estimator, encoder, rows.shape[1]
        plan, device = plan_of(estimator, len(rows), count, outputs), device_of(estimator.device)
        self.scaling = Scaling.of(rows, estimator.scale, fenced=True)
        X, step = torch.empty(rows.shape, dtype=torch.float32), 1 + 2**20 // count
        for start in range(0, len(rows), step):
            X[start : start + step] = self.scaling.apply(rows[start : start + step])
        self.columns = np.array([column for column, _ in encoder.outputs_])
        self._features = np.array([encoder.domain_.feature_at(column) for column in self.columns])
        self._original, self._factors = np.arange(count), np.ones(count)
        if plan.sparsity and estimator.scale and X.any():
            self._original, self._factors = copies(X.numpy())
        self.searched = np.flatnonzero(self._original == np.arange(count))
        X = X if len(self.searched) == count else X[:, self.searched]
        self._all = Data(X.to(device), y.to(device), outputs)
        seed = check_random_state(estimator.random_state).randint(2**31)
        generator, train, held_out = torch.Generator().manual_seed(int(seed)), self._all, None
        if estimator.early_stopping and len(rows) >= ENOUGH_TO_HOLD_OUT:
            # Every fifth row in order of the target, so that each class has its share.
            order = torch.randperm(len(rows), generator=generator)
            order = order[y[order].reshape(len(y), -1)[:, 0].argsort(stable=True)].to(device)
            held = torch.arange(len(rows), device=device) % max(5, len(rows) // _MOST_HELD_OUT) == 2
            train, held_out = self._all.take(order[~held]), self._all.take(order[held])
        plan = replace(plan, sizes=[len(self.searched), *plan.sizes[1:]])
        features = torch.as_tensor(self._features[self.searched], device=device)
        weights = plan.restarts * np.dot(plan.sizes[1:], plan.sizes[:-1])
        self._work = weights * min(plan.batch_size, len(rows))
        with threads_for(self._work):
            self.run = Run(plan, train, held_out, features, generator)
        self._verdict: tuple[int, Tensor, Evidence] | None = None

    def _recipe(self) -> Iterator[None]:
        run, searches = self.run, self._estimator.early_stopping
        yield from run.search() if searches else run.fixed()
        yield from run.shrink_to(self._estimator.max_features)
        if searches:
            yield from run.refit()
        # The verdict is taken before the held-out rows are trained on.
        self._verdict = self._judge()
        if run.held_out:
            yield from run.finish_on(self._all)

    def follow(self, steps: Iterator[None], watcher: Callable[[], None] | None = None) -> None:
        total = math.ceil(self.run.step_count / CHECK_EVERY)
        with (
            threads_for(self._work),
            torch.enable_grad(),
            progress(steps, "Training", "round", total) as rounds,
        ):
            for _ in rounds:
                if watcher:
                    watcher()

    def train(self, watcher: Callable[[], None] | None) -> bool:
        """Whether it ran to the end. An interrupt leaves what has been learned so far."""
        try:
            self.follow(self._recipe(), watcher)
        except KeyboardInterrupt:
            if self._estimator.max_features is not None:
                self.run.restrict(self._estimator.max_features)
            return False
        return True

    def _judge(self) -> tuple[int, Tensor, Evidence]:
        (best, good), (losses, constants) = self.run.contenders(), self.run.row_losses()
        loss, constant, rows = float(losses[best].mean()), float(constants.mean()), len(constants)
        gain = (
            math.log((constant + 1e-30) / (loss + 1e-30)) / 2
            if self._all.y.ndim == 2
            else constant - loss
        )
        held_out = self.run.held_out is not None
        learned = rows * gain > _CONVINCING if held_out else loss < 0.9 * constant
        return best, good, Evidence(loss, constant, rows, held_out, learned)

    def verdict(self) -> tuple[int, Tensor, Evidence]:
        """The restart to keep, those that learned nearly as much, and the evidence."""
        return self._verdict or self._judge()

    def _sharing(self, kept: Array) -> Array:
        """How each searched input that is kept is shared out among its copies: (inputs,)."""
        shares = np.isin(self._original, self.searched[kept]).astype(float)
        if (most := self._estimator.max_features) is not None:
            used = set(self._features[self.searched[kept]].tolist())
            for copy in np.flatnonzero(shares):
                used |= {int(self._features[copy])} if len(used) < most else set()
                shares[copy] = self._features[copy] in used
        return shares / np.bincount(self._original.clip(0), shares).clip(1)[self._original.clip(0)]

    def _per_column(self, squares: Tensor, best: int) -> Array:
        """Shares per column of X, on the inputs that the `best` restart keeps."""
        place = self.searched.searchsorted(self._original.clip(0)).clip(max=len(self.searched) - 1)
        sharing = self._sharing((self.run.importances()[best] > 0).cpu().numpy())
        per_input = squares.double().cpu().numpy()[:, place] * sharing
        per_column = np.sqrt(
            [np.bincount(self.columns, own, self.encoder.n_features_in_) for own in per_input]
        )
        return per_column / per_column.sum(axis=1, keepdims=True).clip(1e-300)

    def pulls(self, best: int) -> Array:
        """A quick stand-in for each restart's importances, from the weights alone."""
        return self._per_column(self.run.importances() ** 2, best)

    def so_far(self) -> Weights:
        shares = self.pulls(int(self.run.importances().count_nonzero(1).argmax()))
        losses = np.array(self.run.losses)
        return per_column(self.encoder, shares.mean(axis=0), shares.std(axis=0), losses=losses)

    def importances(self, best: int, good: Tensor) -> Array:
        """Each good restart's importance per column of X."""
        run, rows = self.run, torch.arange(0, len(self._all), 1 + len(self._all) // _MOST_SHUFFLED)
        data, parameters = (
            self._all.take(rows.to(run.inputs)),
            [p[good] for p in run.stack.parameters],
        )
        squares = data.X.new_zeros(int(good.sum()), len(self.searched))
        with threads_for(0):
            squares[:, run.inputs] = shifts(
                parameters, run.plan.activations, data.on(run.inputs), run.features[run.inputs]
            )
        return self._per_column(squares, best)

    def module(self, restart: int) -> ExpDNN:
        """A restart as a network on all the inputs, the dropped ones at exactly zero."""
        gate, first, *rest = (own[restart].cpu() for own in self.run.stack.parameters)
        inputs, kept = self.run.inputs.cpu().numpy(), np.zeros(len(self.searched), bool)
        kept[inputs] = gate[0].numpy() != 0
        shares, count = self._sharing(kept), len(self._original)
        live = np.flatnonzero(shares)
        place = self.searched[inputs].searchsorted(self._original[live])
        wide_gate, wide_first = gate.new_zeros(1, count), first.new_zeros(len(first), count)
        wide_gate[:, live] = gate[:, place] * gate.new_tensor(shares[live])
        wide_first[:, live] = first[:, place] / gate.new_tensor(self._factors[live])
        return ExpDNN([wide_gate, wide_first, *rest], self.run.plan.activations)

    def on_features(self, choices: list[Array]) -> list[ExpDNN]:
        """A network for each choice of columns, trained afresh on those alone."""
        wanted = [
            np.isin(self.searched, self._original[np.isin(self.columns, own)]) for own in choices
        ]
        masks = torch.as_tensor(np.array(wanted), device=self.run.inputs.device)
        self.run.start_afresh(masks, self._all.X.new_full((len(masks),), 3.0), beside=False)
        self.run.restrict(None)
        self.follow(self.run.refit())
        return [self.module(restart) for restart in range(len(masks))]
