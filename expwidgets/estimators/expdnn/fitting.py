"""From encoded rows to a trained network, its ranking, and a verdict on whether to trust it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from sklearn.utils import check_random_state
from torch import Tensor

from ...analysis.weights import Weights
from ...data.arrays import Floats, Indices, Mask
from ...encoding.encoder import Encoder
from ...progress import progress
from .evidence import Evidence, judge
from .network import ExpDNN, threads_for
from .plans import Options, device_of, plan_of
from .rankings import per_column
from .recipe import CHECK_EVERY, Run
from .restart_stack import Data
from .scaling import Scaling
from .screening import copies
from .shuffling import shifts

ENOUGH_TO_HOLD_OUT = 80
_MOST_HELD_OUT = 5000
_MOST_SHUFFLED = 4000
_BLOCK_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Verdict:
    best: int
    """The restart to keep."""
    good: Tensor
    """Which restarts learned nearly as much."""
    evidence: Evidence


def _scaled(rows: Floats | Mask, scaling: Scaling) -> Tensor:
    """The rows in float32. Scaling them in blocks spares a float64 copy of them all."""
    X = torch.empty(rows.shape, dtype=torch.float32)
    step = 1 + _BLOCK_CELLS // rows.shape[1]
    for start in range(0, len(rows), step):
        X[start : start + step] = scaling.apply(rows[start : start + step])
    return X


def _split(data: Data, generator: torch.Generator) -> tuple[Data, Data]:
    """Hold out every fifth row in order of the target, so that each class has its share."""
    order = torch.randperm(len(data), generator=generator).to(data.X.device)
    first_target = data.y[order].reshape(len(data), -1)[:, 0]
    order = order[first_target.argsort(stable=True)]
    every = max(5, len(data) // _MOST_HELD_OUT)
    held = torch.arange(len(data), device=order.device) % every == 2
    return data.take(order[~held]), data.take(order[held])


class Fitting:
    """One fit of an estimator. Constant inputs never reach the search, and copies reach it once.

    A column of X becomes one input or several. A feature is a column, or a group of columns.
    """

    def __init__(
        self, options: Options, encoder: Encoder, rows: Floats | Mask, y: Tensor, outputs: int
    ) -> None:
        self._options = options
        self.encoder = encoder
        row_count, input_count = rows.shape
        plan = plan_of(options, row_count, input_count, outputs)
        device = device_of(options.device)
        self.scaling = Scaling.of(rows, options.scale, fenced=True)
        X = _scaled(rows, self.scaling)

        # These four have one entry per input. An input is its original times its factor.
        self._columns = np.array([column for column, _ in encoder.outputs_])
        self._features = np.array([encoder.domain_.feature_at(column) for column in self._columns])
        self._originals: Indices = np.arange(input_count)
        self._factors: Floats = np.ones(input_count)
        if plan.sparsity and options.scale and X.any():
            self._originals, self._factors = copies(X.numpy())
        self._searched = np.flatnonzero(self._originals == np.arange(input_count))
        if len(self._searched) < input_count:
            X = X[:, self._searched]
        plan = replace(plan, sizes=[len(self._searched), *plan.sizes[1:]])

        seed = check_random_state(options.random_state).randint(2**31)
        generator = torch.Generator().manual_seed(int(seed))
        self._data = Data(X.to(device), y.to(device), outputs)
        train = self._data
        held_out = None
        if options.early_stopping and row_count >= ENOUGH_TO_HOLD_OUT:
            train, held_out = _split(self._data, generator)

        features = torch.as_tensor(self._features[self._searched], device=device)
        self._multiplications = plan.weight_count * min(plan.batch_size, row_count)
        with threads_for(self._multiplications):
            self.run = Run(plan, train, held_out, features, generator)
        self._verdict: Verdict | None = None

    def _recipe(self) -> Iterator[None]:
        run = self.run
        if self._options.early_stopping:
            yield from run.search()
            yield from run.shrink_to(self._options.max_features)
            yield from run.refit()
        else:
            yield from run.fixed()
            yield from run.shrink_to(self._options.max_features)
        # The verdict is taken before the held-out rows are trained on.
        self.verdict()
        if run.held_out:
            yield from run.finish_on(self._data)

    def _follow(self, steps: Iterator[None], on_round: Callable[[], None] | None = None) -> None:
        total = math.ceil(self.run.step_count / CHECK_EVERY)
        with (
            threads_for(self._multiplications),
            torch.enable_grad(),
            progress(steps, "Training", "round", total) as rounds,
        ):
            for _ in rounds:
                if on_round:
                    on_round()

    def train(self, on_round: Callable[[], None] | None) -> bool:
        """Return whether training ran to the end. An interrupt leaves what has been learned."""
        try:
            self._follow(self._recipe(), on_round)
        except KeyboardInterrupt:
            if self._options.max_features is not None:
                self.run.restrict(self._options.max_features)
            return False
        return True

    def verdict(self) -> Verdict:
        """Judge the restarts. Later calls give the same answer."""
        if self._verdict is None:
            best, good = self.run.contenders()
            self._verdict = Verdict(best, good, judge(self.run, best))
        return self._verdict

    def _shares_of_copies(self, kept: Mask) -> Floats:
        """Each input's share of its original, or 0 unless that searched input is `kept`."""
        kept_inputs = self._searched[kept]
        is_used = np.isin(self._originals, kept_inputs)
        most = self._options.max_features
        if most is not None:
            # A copy that belongs to another feature is used only while the cap leaves room.
            features = set(self._features[kept_inputs].tolist())
            for position in np.flatnonzero(is_used):
                if len(features) < most:
                    features.add(int(self._features[position]))
                is_used[position] = self._features[position] in features
        originals = self._originals.clip(0)
        used_copies = np.bincount(originals, is_used).clip(1)
        return is_used / used_copies[originals]

    def _per_column(self, squares: Tensor, best: int) -> Floats:
        """Turn squared importances (restarts, searched inputs) into shares (restarts, columns).

        Only the inputs that the `best` restart keeps count.
        """
        places = self._searched.searchsorted(self._originals.clip(0))
        places = places.clip(max=len(self._searched) - 1)
        kept = (self.run.importances()[best] > 0).cpu().numpy()
        per_input = squares.double().cpu().numpy()[:, places] * self._shares_of_copies(kept)
        column_count = self.encoder.n_features_in_
        sizes = np.sqrt([np.bincount(self._columns, row, column_count) for row in per_input])
        return sizes / sizes.sum(axis=1, keepdims=True).clip(1e-300)

    def quick_importances(self, best: int) -> Floats:
        """An estimate of each restart's importances from its weights: (restarts, columns)."""
        return self._per_column(self.run.importances() ** 2, best)

    def so_far(self) -> Weights:
        """The bars to show during training."""
        widest = int(self.run.importances().count_nonzero(1).argmax())
        shares = self.quick_importances(widest)
        losses = np.array(self.run.losses)
        return per_column(self.encoder, shares.mean(axis=0), shares.std(axis=0), losses=losses)

    def importances(self, verdict: Verdict) -> Floats:
        """Each good restart's importances, measured by shuffling: (restarts, columns)."""
        run = self.run
        rows = torch.arange(0, len(self._data), 1 + len(self._data) // _MOST_SHUFFLED)
        sample = self._data.take(rows.to(run.inputs)).on(run.inputs)
        parameters = [tensor[verdict.good] for tensor in run.stack.parameters]
        squares = sample.X.new_zeros(int(verdict.good.sum()), len(self._searched))
        with threads_for(0):
            squares[:, run.inputs] = shifts(
                parameters, run.plan.activations, sample, run.features[run.inputs]
            )
        return self._per_column(squares, verdict.best)

    def module(self, restart: int) -> ExpDNN:
        """A restart as a network on all the inputs, with the dropped ones at exactly zero."""
        gate, first, *rest = (tensor[restart].cpu() for tensor in self.run.stack.parameters)
        inputs = self.run.inputs.cpu().numpy()
        kept = np.zeros(len(self._searched), bool)
        kept[inputs] = gate[0].numpy() != 0
        shares = self._shares_of_copies(kept)
        used = np.flatnonzero(shares)
        places = self._searched[inputs].searchsorted(self._originals[used])
        wide_gate = gate.new_zeros(1, len(shares))
        wide_gate[:, used] = gate[:, places] * gate.new_tensor(shares[used])
        wide_first = first.new_zeros(len(first), len(shares))
        wide_first[:, used] = first[:, places] / gate.new_tensor(self._factors[used])
        return ExpDNN([wide_gate, wide_first, *rest], self.run.plan.activations)

    def on_features(self, choices: list[Indices]) -> list[ExpDNN]:
        """A network for each choice of columns, trained afresh on those alone."""
        originals = [self._originals[np.isin(self._columns, columns)] for columns in choices]
        wanted = np.array([np.isin(self._searched, inputs) for inputs in originals])
        masks = torch.as_tensor(wanted, device=self.run.inputs.device)
        self.run.start_afresh(masks, self._data.X.new_full((len(masks),), 3.0), beside=False)
        self.run.restrict(None)
        self._follow(self.run.refit())
        return [self.module(restart) for restart in range(len(masks))]
