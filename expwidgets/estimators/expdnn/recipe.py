"""The default recipe: restarts search for the inputs that matter, and then refit on those alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice, pairwise

import torch
from torch import Tensor

from .network import initial
from .restart_stack import Data, Stack
from .screening import relevance

CHECK_EVERY = 25
_SEARCH_STEPS = 600
_FINISHING_STEPS = 100
_PATIENCE = 6
_FEWEST_ROWS_TO_SCREEN = 50
# An input with less than this share of the top input's importance is dropped.
_IDLE_SHARE = 0.03
# Each restart's sparsity and weight decay as multiples, and whether it starts from the screening.
_RESTART_SETTINGS = [(1.0, 1.0, True), (0.05, 0.5, False), (0.5, 1.0, False), (0.2, 3.0, True)]

Schedule = Callable[[float], float]
"""Takes the share of the steps that are done, and returns a multiple of a rate or a penalty."""


def _rising_penalty(done: float) -> float:
    return min(1, 3 * done)


@dataclass(frozen=True)
class Plan:
    """An estimator's parameters, checked and settled for its data."""

    sizes: list[int]
    """The width of each layer, from the inputs to the outputs."""
    activations: list[str]
    epochs: int | None
    batch_size: int
    learning_rate: float
    sparsity: float
    alpha: float
    restarts: int
    starts_at_ones: bool

    @property
    def weight_count(self) -> int:
        """The number of weights in all the restarts."""
        return self.restarts * sum(before * after for before, after in pairwise(self.sizes))


class Run:
    """The state of training.

    Each phase is a generator that pauses every few steps. The stack is usable at any time, in case
    of an interrupt. `features` has each input's feature, and `inputs` the inputs still in use.
    """

    def __init__(
        self,
        plan: Plan,
        train: Data,
        held_out: Data | None,
        features: Tensor,
        generator: torch.Generator,
    ) -> None:
        self.plan = plan
        self.train = train
        self.held_out = held_out
        self.features = features
        self.losses: list[float] = []
        self.inputs = torch.arange(plan.sizes[0], device=features.device)
        self._generator = generator
        # Subtracting the first row gives a constant input a spread of exactly zero.
        blocks = train.X.split(256, dim=1)
        self._spreads = torch.cat([(block - block[0]).std(dim=0, correction=0) for block in blocks])
        self._constant = train.best_constant()
        self._constant_loss = float(train.losses(self._constant.expand(-1, len(train))).mean())
        # Penalties are in units of the loss of learning nothing, and fall as the rows grow.
        rows = max(len(train), 500)
        noise_level = math.sqrt(math.log(2 + plan.sizes[0]) / rows)
        self._decay = plan.alpha * self._constant_loss / rows
        self._sparsity = 0.3 * plan.sparsity * self._constant_loss * noise_level
        self.stack = self._first_stack()

    def _first_stack(self) -> Stack:
        plan = self.plan
        settings = list(islice(cycle(_RESTART_SETTINGS), plan.restarts))
        sparsity, decay, screened = self.train.X.new_tensor(settings).T
        parameters = self._initial(plan.restarts, plan.starts_at_ones)
        if plan.sparsity and not plan.starts_at_ones and len(self.train) >= _FEWEST_ROWS_TO_SCREEN:
            scores = relevance(self.train)
            fourth_best = scores.topk(min(4, len(scores))).values[-1]
            favoured = (scores > 0) | (scores >= fourth_best)
            boost = self._boost(favoured.sum().float())
            gate, first = parameters[:2]
            gate[screened > 0] = torch.where(favoured, 1.0, 0.1 / boost)
            first[screened > 0] *= torch.where(favoured, boost, 1.0)
        return Stack(parameters, plan.activations, decay * self._decay, sparsity * self._sparsity)

    def _initial(self, restarts: int, ones: bool) -> list[Tensor]:
        on_cpu = initial(self.plan.sizes, restarts, ones, self._generator)
        parameters = [tensor.to(self.train.X) for tensor in on_cpu]
        if not ones:
            parameters[-1] += self._constant
        return parameters

    def _boost(self, input_count: Tensor) -> Tensor:
        """The factor that gives the first layer Glorot's size when only so many inputs reach it."""
        all_inputs, units = self.plan.sizes[:2]
        return ((all_inputs + units) / (input_count + units)).sqrt()

    def row_losses(self) -> tuple[Tensor, Tensor]:
        """Each restart's loss on each row that judges it, and that of predicting a constant."""
        data = self.held_out or self.train
        losses = data.losses(self.stack.outputs(data.on(self.inputs)))
        return losses, data.losses(self._constant.expand(-1, len(data)))

    def _mean_losses(self) -> Tensor:
        losses, _ = self.row_losses()
        return losses.mean(dim=1)

    def importances(self) -> Tensor:
        """Each restart's share of importance per input, from its weights: (restarts, inputs)."""
        sizes = self._spreads.new_zeros(len(self.stack), len(self._spreads))
        sizes[:, self.inputs] = self.stack.reach() * self._spreads[self.inputs]
        return sizes / sizes.sum(dim=1, keepdim=True).clamp(min=1e-30)

    def _feature_importances(self) -> Tensor:
        totals = self._spreads.new_zeros(len(self.stack), int(self.features.max()) + 1)
        return totals.index_add_(1, self.features, self.importances())

    def contenders(self) -> tuple[int, Tensor]:
        """The restart to keep, and a mask of the restarts that learned nearly as much.

        Of the restarts within a quarter of a standard error of the lowest loss, the one with the
        fewest inputs is kept.
        """
        losses, constant_losses = self.row_losses()
        means = losses.mean(dim=1)
        excess = losses - losses[means.argmin()]
        tolerance = excess.std(dim=1, correction=0) / math.sqrt(16 * len(constant_losses))
        is_level = excess.mean(dim=1) <= tolerance
        # The fraction is below 1, so the loss only breaks ties.
        cost = (self.importances() > 0).sum(dim=1) + means / (1 + means)
        best = int(torch.where(is_level, cost, math.inf).argmin())
        gains = constant_losses.mean() - means
        return best, is_level | (gains >= 0.7 * gains.max())

    def restrict(self, most: Tensor | int | None, idle_share: float = 0) -> None:
        """Drop each restart's idle inputs, and all but its `most` important features, for good."""
        shares = self.importances()
        kept = shares > idle_share * shares.amax(dim=1, keepdim=True)
        if most is not None:
            order = self._feature_importances().argsort(dim=1, descending=True, stable=True)
            places = order.argsort(dim=1)
            kept &= (places < most)[:, self.features]
        kept = kept[:, self.inputs]
        in_use = kept.any(dim=0)
        stack = self.stack
        gate, first, *rest = stack.parameters
        parameters = [(gate * kept[:, None])[..., in_use], first[..., in_use], *rest]
        mask = kept[:, None, in_use]
        smaller = Stack(parameters, stack.activations, stack.decay, stack.sparsity, mask)
        # These change in one statement, so that an interrupt does not part them.
        self.inputs, self.stack = self.inputs[in_use], smaller

    def _steps(self, data: Data, count: int, rate: Schedule, penalty: Schedule) -> Iterator[None]:
        """Train for `count` steps, and pause every few of them."""
        batches = data.on(self.inputs).batches(self.plan.batch_size, self._generator)
        for start in range(0, count, CHECK_EVERY):
            done = (start + 1) / count
            learning_rate = self.plan.learning_rate * rate(done)
            strength = penalty(done) if self._sparsity else 0
            steps = range(min(CHECK_EVERY, count - start))
            losses = [self.stack.step(next(batches), learning_rate, strength) for _ in steps]
            self.losses.append(float(torch.stack(losses).mean()))
            if not math.isfinite(self.losses[-1]):
                raise ValueError(
                    "the loss overflowed. Lower learning_rate, or bring X and y to a moderate size "
                    "with scale=True."
                )
            yield

    def _keeping_the_best(self, steps: Iterator[None], patience: float) -> Iterator[None]:
        """Train until no restart improves for `patience` pauses, and restore each one's best."""
        best = [tensor.clone() for tensor in self.stack.parameters]
        lowest = self._mean_losses()
        stalled = 0
        for _ in steps:
            losses = self._mean_losses()
            clearly_better = losses < lowest - 3e-3 * self._constant_loss
            stalled = 0 if clearly_better.any() else stalled + 1
            better = losses < lowest
            for kept, current in zip(best, self.stack.parameters, strict=True):
                kept[better] = current[better]
            lowest = torch.minimum(lowest, losses)
            yield
            if stalled >= patience:
                break
        self._importances_at_last_step = self.importances()
        for kept, current in zip(best, self.stack.parameters, strict=True):
            current.copy_(kept)

    def start_afresh(self, masks: Tensor, decay_multiples: Tensor, beside: bool) -> None:
        """Add a restart on the inputs of each mask. Unless `beside`, the present ones go."""
        parameters = self._initial(len(masks), ones=False)
        gate, first, *_, output_weights, _ = parameters
        gate[:, 0] = masks
        first *= self._boost(gate.sum(dim=2, keepdim=True))
        output_weights *= 0.1
        decay = decay_multiples * self._decay
        sparsity = torch.full_like(decay, 0.3 * self._sparsity)
        if beside:
            pairs = zip(self.stack.parameters, parameters, strict=True)
            parameters = [torch.cat(pair) for pair in pairs]
            decay = torch.cat([self.stack.decay, decay])
            sparsity = torch.cat([self.stack.sparsity, sparsity])
        self.stack = Stack(parameters, self.plan.activations, decay, sparsity)

    @property
    def step_count(self) -> int:
        """The most steps that the plan takes. The search has two fifths of them."""
        steps_per_epoch = math.ceil(len(self.train) / self.plan.batch_size)
        if self.plan.epochs is not None:
            return self.plan.epochs * steps_per_epoch
        search_steps = max(_SEARCH_STEPS, min(10 * steps_per_epoch, 6000))
        return search_steps * 5 // 2

    def fixed(self) -> Iterator[None]:
        """Train as the paper does: a set number of steps at one rate."""
        return self._steps(self.train, self.step_count, lambda _: 1, _rising_penalty)

    def search(self) -> Iterator[None]:
        """Train under a rising penalty. Then add fresh restarts on the leading inputs alone.

        The fresh ones have not fitted the noise in the other inputs.
        """
        count = self.step_count * 2 // 5
        steps = self._steps(self.train, count, lambda done: min(1, 3.2 - 3 * done), _rising_penalty)
        yield from self._keeping_the_best(steps, math.inf)
        if self.plan.sparsity:
            decay_multiples = self.train.X.new_tensor([1.5, 3, 6, 6])
            self.start_afresh(self._leading_inputs(), decay_multiples, beside=True)

    def _leading_inputs(self) -> Tensor:
        """Four masks: up to the ranking's widest gap, and up to three shares of the importance."""
        _, good = self.contenders()
        importances = (self.importances() + self._importances_at_last_step)[good].mean(dim=0)
        shares, order = importances.sort(descending=True, stable=True)
        padded = torch.cat([shares, shares[-1:]]) + 0.02 * shares[0]
        widest_gap = (padded[:-1] / padded[1:]).argmax()
        ends = [(shares.cumsum(0) < part * shares.sum()).sum() for part in (0.7, 0.9, 0.995)]
        return order.argsort() <= torch.stack([widest_gap, *ends])[:, None]

    def shrink_to(self, most: int | None) -> Iterator[None]:
        """Drop idle inputs. Then drop features a third at a time, so that the rest take over."""
        if self.plan.sparsity:
            self.restrict(None, _IDLE_SHARE)
        if most is None:
            return
        while True:
            used = (self._feature_importances() > 0).sum(dim=1, keepdim=True)
            if (used <= most).all():
                return
            self.restrict((used * 2 // 3).clamp(min=most))
            yield from self._steps(self.train, 3 * CHECK_EVERY, lambda _: 0.5, lambda _: 0.3)

    def refit(self) -> Iterator[None]:
        """Train at a falling rate under a light penalty, until the loss levels off."""
        count = self.step_count // 2
        steps = self._steps(self.train, count, lambda done: (1.05 - done) / 2, lambda _: 0.3)
        return self._keeping_the_best(steps, _PATIENCE)

    def finish_on(self, data: Data) -> Iterator[None]:
        """Train briefly and gently on all the rows, so that the held-out ones are not wasted."""
        count = min(_FINISHING_STEPS, self.step_count // 10)
        return self._steps(data, count, lambda done: (1.05 - done) / 5, lambda _: 0.1)
