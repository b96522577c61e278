"""The default recipe: restarts search for the inputs that matter, and then refit on those alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from .network import initial
from .restart_stack import Data, Stack
from .screening import promise

CHECK_EVERY = 25
_SEARCH_STEPS, _FINISHING_STEPS, _PATIENCE = 600, 100, 6
# An input with less than this share of the top input's importance is dropped.
_IDLE = 0.03
# Each restart's sparsity and weight decay as multiples, and whether it starts from the screening.
_TEMPERAMENTS = [(1.0, 1.0, True), (0.05, 0.5, False), (0.5, 1.0, False), (0.2, 3.0, True)]

Schedule = Callable[[float], float]


@dataclass(frozen=True)
class Plan:
    sizes: list[int]
    activations: list[str]
    epochs: int | None
    batch_size: int
    learning_rate: float
    sparsity: float
    alpha: float
    restarts: int
    ones: bool


class Run:
    """Training as it stands. Its steps are generators, and between any two pauses it holds a usable
    stack, in case it is interrupted. `features` has the feature of each input."""

    def __init__(
        self,
        plan: Plan,
        train: Data,
        held_out: Data | None,
        features: Tensor,
        generator: torch.Generator,
    ) -> None:
        self.plan, self.train, self.held_out = plan, train, held_out
        self.features, self._generator, self.losses = features, generator, list[float]()
        self.inputs = torch.arange(plan.sizes[0], device=features.device)
        self._spreads = torch.cat(
            [(own - own[0]).std(dim=0, correction=0) for own in train.X.split(256, dim=1)]
        )
        self._constant = train.best_constant()
        # Penalties are in units of the loss of learning nothing, and fall as the rows grow.
        self._unit = float(train.losses(self._constant.expand(-1, len(train))).mean())
        rows = max(len(train), 500)
        self._decay = plan.alpha * self._unit / rows
        self._pull = (
            0.3 * plan.sparsity * self._unit * math.sqrt(math.log(2 + plan.sizes[0]) / rows)
        )
        kinds = [_TEMPERAMENTS[i % len(_TEMPERAMENTS)] for i in range(plan.restarts)]
        sparsity, decay, screened = train.X.new_tensor(kinds).T
        parameters = self._initial(plan.restarts, plan.ones)
        if plan.sparsity and not plan.ones and len(train) >= 50:
            evidence = promise(train)
            favoured = (evidence > 0) | (
                evidence >= evidence.topk(min(4, len(evidence))).values[-1]
            )
            boost = self._boost(favoured.sum())
            parameters[0][screened > 0] = torch.where(favoured, 1.0, 0.1 / boost)
            parameters[1][screened > 0] *= torch.where(favoured, boost, 1.0)
        self.stack = Stack(parameters, plan.activations, decay * self._decay, sparsity * self._pull)

    def _initial(self, restarts: int, ones: bool) -> list[Tensor]:
        parameters = [
            own.to(self.train.X)
            for own in initial(self.plan.sizes, restarts, ones, self._generator)
        ]
        parameters[-1] += 0 if ones else self._constant
        return parameters

    def _boost(self, inputs: Tensor) -> Tensor:
        """What gives the first layer Glorot's size when only this many inputs reach it."""
        return (sum(self.plan.sizes[:2]) / (inputs + self.plan.sizes[1])).sqrt()

    def row_losses(self) -> tuple[Tensor, Tensor]:
        """Each restart's loss on each row that judges it, and that of predicting a constant."""
        data = self.held_out or self.train
        losses = data.losses(self.stack.outputs(data.on(self.inputs)))
        return losses, data.losses(self._constant.expand(-1, len(data)))

    def importances(self) -> Tensor:
        """Each restart's share of importance per input: (restarts, all inputs)."""
        pull = self._spreads.new_zeros(len(self.stack), len(self._spreads))
        pull[:, self.inputs] = self.stack.reach() * self._spreads[self.inputs]
        return pull / pull.sum(dim=1, keepdim=True).clamp(min=1e-30)

    def contenders(self) -> tuple[int, Tensor]:
        """The restart to keep, which has the fewest inputs of those level with the best; and the
        restarts that learned nearly as much."""
        losses, constant = self.row_losses()
        means = losses.mean(dim=1)
        behind, gains = losses - losses[means.argmin()], constant.mean() - means
        level = behind.mean(dim=1) <= behind.std(dim=1, correction=0) / math.sqrt(
            16 * len(constant)
        )
        used = (self.importances() > 0).sum(dim=1) + means / (1 + means)
        return int(torch.where(level, used, math.inf).argmin()), level | (
            gains >= 0.7 * gains.max()
        )

    def _per_feature(self) -> Tensor:
        totals = self._spreads.new_zeros(len(self.stack), int(self.features.max()) + 1)
        return totals.index_add_(1, self.features, self.importances())

    def restrict(self, most: Tensor | int | None, idle: float = 0) -> None:
        """Drop each restart's idle inputs, and all but its `most` important features, for good."""
        shares, stack = self.importances(), self.stack
        mask = shares > idle * shares.amax(dim=1, keepdim=True)
        if most is not None:
            place = self._per_feature().argsort(dim=1, descending=True, stable=True).argsort(dim=1)
            mask &= (place < most)[:, self.features]
        mask, (gate, first, *rest) = mask[:, self.inputs], stack.parameters
        alive = mask.any(dim=0)
        parameters = [(gate * mask[:, None])[..., alive], first[..., alive], *rest]
        smaller = Stack(
            parameters, stack.activations, stack.decay, stack.sparsity, mask[:, None, alive]
        )
        self.inputs, self.stack = self.inputs[alive], smaller

    def _steps(self, data: Data, count: int, rate: Schedule, ramp: Schedule) -> Iterator[None]:
        """Train, pausing every few steps. The schedules take the share of the steps done."""
        batches = data.on(self.inputs).batches(self.plan.batch_size, self._generator)
        for start in range(0, count, CHECK_EVERY):
            done, steps = (start + 1) / count, range(min(CHECK_EVERY, count - start))
            size, pull = self.plan.learning_rate * rate(done), ramp(done) * bool(self._pull)
            losses = [self.stack.step(next(batches), size, pull) for _ in steps]
            self.losses.append(float(torch.stack(losses).mean()))
            if not math.isfinite(self.losses[-1]):
                raise ValueError(
                    "the loss overflowed. Lower learning_rate, or bring X and y to a moderate size "
                    "with scale=True."
                )
            yield

    def _keeping_the_best(self, steps: Iterator[None], patience: float) -> Iterator[None]:
        """Follow these steps until no restart improves on the rows that judge it. Then put each
        back where it did best."""
        best = [own.clone() for own in self.stack.parameters]
        lowest, idle = self.row_losses()[0].mean(dim=1), 0
        for _ in steps:
            loss = self.row_losses()[0].mean(dim=1)
            idle = 0 if (loss < lowest - 3e-3 * self._unit).any() else idle + 1
            for kept, own in zip(best, self.stack.parameters, strict=True):
                kept[loss < lowest] = own[loss < lowest]
            lowest = torch.minimum(lowest, loss)
            yield
            if idle >= patience:
                break
        self._latest = self.importances()
        for kept, own in zip(best, self.stack.parameters, strict=True):
            own.copy_(kept)

    def start_afresh(self, masks: Tensor, decay: Tensor, beside: bool) -> None:
        """New restarts, each on the inputs of its mask alone, `beside` those there are or not."""
        fresh, stack = self._initial(len(masks), False), self.stack
        fresh[0][:, 0] = masks
        fresh[1] *= self._boost(fresh[0].sum(dim=2, keepdim=True))
        fresh[-2] *= 0.1
        fresh += [decay * self._decay, torch.full_like(decay, 0.3 * self._pull)]
        if beside:
            old = [*stack.parameters, stack.decay, stack.sparsity]
            fresh = [torch.cat(pair) for pair in zip(old, fresh, strict=True)]
        self.stack = Stack(fresh[:-2], stack.activations, *fresh[-2:])

    @property
    def step_count(self) -> int:
        """The most steps that the plan takes."""
        epoch = -(-len(self.train) // self.plan.batch_size)
        if self.plan.epochs is None:
            return max(_SEARCH_STEPS, min(10 * epoch, 6000)) * 5 // 2
        return self.plan.epochs * epoch

    def fixed(self) -> Iterator[None]:
        """The paper's way: a set number of steps at one rate."""
        return self._steps(self.train, self.step_count, lambda _: 1, lambda done: min(1, 3 * done))

    def search(self) -> Iterator[None]:
        """Ramp the penalty in. Then try the leading inputs in fresh restarts, which have not fitted
        the noise: up to the ranking's widest gap, and up to rising shares of the importance."""
        count = self.step_count * 2 // 5
        steps = self._steps(
            self.train, count, lambda t: min(1, 3.2 - 3 * t), lambda t: min(1, 3 * t)
        )
        yield from self._keeping_the_best(steps, math.inf)
        if self.plan.sparsity:
            ranking = (self.importances() + self._latest)[self.contenders()[1]].mean(dim=0)
            shares, order = ranking.sort(descending=True, stable=True)
            padded = torch.cat([shares, shares[-1:]]) + 0.02 * shares[0]
            ends = [(shares.cumsum(0) < part * shares.sum()).sum() for part in (0.7, 0.9, 0.995)]
            masks = (
                order.argsort()
                <= torch.stack([(padded[:-1] / padded[1:]).argmax(), *ends])[:, None]
            )
            self.start_afresh(masks, shares.new_tensor([1.5, 3, 6, 6]), beside=True)

    def shrink_to(self, most: int | None) -> Iterator[None]:
        """Drop idle inputs; then features, a third at a time, so that the rest take over."""
        if self.plan.sparsity:
            self.restrict(None, _IDLE)
        while most is not None and ((used := (self._per_feature() > 0).sum(1, True)) > most).any():
            self.restrict((used * 2 // 3).clamp(min=most))
            yield from self._steps(self.train, 3 * CHECK_EVERY, lambda _: 0.5, lambda _: 0.3)

    def refit(self) -> Iterator[None]:
        steps = self._steps(
            self.train, self.step_count // 2, lambda t: (1.05 - t) / 2, lambda _: 0.3
        )
        return self._keeping_the_best(steps, _PATIENCE)

    def finish_on(self, data: Data) -> Iterator[None]:
        """A short, gentle pass over all the rows, so that the held-out ones are not wasted."""
        count = min(_FINISHING_STEPS, self.step_count // 10)
        return self._steps(data, count, lambda t: (1.05 - t) / 5, lambda _: 0.1)
