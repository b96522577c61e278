"""Two ways to find a network's witnesses that share nothing with its bounds."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from expwidgets.logic.networks.network import class_scores


class Program:
    """A mixed-integer program for a ReLU network over a box. An expression's column 0 is 1."""

    def __init__(self, engine, box):
        fed = engine.fed
        units = sum(len(layer.bias) for layer in fed.network.layers if layer.activation == "relu")
        self.columns = 1 + box.allowed.sum() + len(box.allowed) + 2 * units
        self.ends = [(1, 1)]
        self.is_whole = [0]
        self.rows = []
        self.one = np.eye(1, self.columns)[0]
        values = np.zeros((len(fed.feeds.features), self.columns))
        for feature in np.unique(fed.feeds.features):
            self._feed(fed.feeds, feature, box, values)
        for layer in fed.network.layers:
            values = layer.linear(values.T).T + np.outer(layer.bias, self.one)
            if layer.activation == "relu":
                values = np.array([self._relu(value) for value in values])
        self.scores = class_scores(values.T).T

    def _variable(self, low, high, is_whole=False):
        self.ends.append((low, high))
        self.is_whole.append(int(is_whole))
        return np.eye(1, self.columns, len(self.ends) - 1)[0]

    def _feed(self, feeds, feature, box, values):
        options = np.flatnonzero(box.allowed[feature])
        flags = [self.one]
        if len(options) > 1:
            flags = [self._variable(0, 1, True) for _ in options]
            self.rows.append((sum(flags), 1, 1))
        for position in np.flatnonzero(feeds.features == feature):
            for option, flag in zip(options, flags, strict=True):
                if option or not feeds.reads_number[position]:
                    values[position] += feeds.tables[position, option] * flag
                    continue
                ends = np.clip([box.low[feature], box.high[feature]], *feeds.fences[:, position])
                low, high = (ends - feeds.center[position]) / feeds.spread[position]
                share = self._variable(0, 1)
                self.rows.append((flag - share, 0, np.inf))
                values[position] += low * flag + (high - low) * share

    def _relu(self, value):
        products = value[: len(self.ends), None] * self.ends
        low = products.min(axis=1).sum()
        high = products.max(axis=1).sum()
        if low >= 0 or high <= 0:
            return value * (low >= 0)
        after = self._variable(0, high)
        is_on = self._variable(0, 1, True)
        self.rows.append((after - value, 0, np.inf))
        self.rows.append((value - low * (self.one - is_on) - after, 0, np.inf))
        self.rows.append((high * is_on - after, 0, np.inf))
        return after

    def can_lose(self, class_index, by=0.0, seconds=np.inf):
        """Whether some rival can be ahead of the class by this much. None if time ran out."""
        used = len(self.ends)
        for rival in np.delete(self.scores, class_index, axis=0):
            rows = [*self.rows, (rival - self.scores[class_index], by, np.inf)]
            matrix, low, high = map(np.array, zip(*rows, strict=True))
            result = milp(
                np.zeros(used),
                integrality=self.is_whole,
                bounds=Bounds(*np.transpose(self.ends)),
                constraints=LinearConstraint(matrix[:, :used], low, high),
                options={"time_limit": seconds},
            )
            if result.status == 1:
                return None
            assert result.status in (0, 2)
            if result.status == 0:
                return True
        return False


def attack_succeeds(engine, box, class_index, starts=32, steps=30):
    """Whether projected gradient descent in torch finds another class in the box.

    Numbers move by the gradient's sign. Other features switch to their best value, a few at once.
    """
    import torch

    rng = np.random.default_rng(0)
    domain = engine.domain
    feeds = engine.fed.feeds
    low, high = np.nan_to_num([box.low, box.high], posinf=0, neginf=0)
    values = (rng.random((starts, *box.allowed.shape)) * box.allowed).argmax(axis=2)
    numbers = np.where(values == 0, rng.uniform(low, high, values.shape).clip(low, high), np.nan)
    codes = np.where(domain.is_number, numbers, values).astype(domain.code_dtype)
    for step in range(steps):
        if (engine.decide(codes) != class_index).any():
            return True
        inputs = torch.tensor(feeds.inputs(codes), requires_grad=True)
        x = inputs
        for layer in engine.fed.network.layers:
            weights = torch.from_numpy(layer.weights)
            x = (x * weights if weights.ndim == 1 else x @ weights) + torch.from_numpy(layer.bias)
            x = x if layer.activation == "linear" else getattr(torch, layer.activation)(x)
        scores = torch.cat([0 * x, x], dim=1) if x.shape[1] == 1 else x
        rivals = np.delete(np.arange(scores.shape[1]), class_index)
        (scores[range(starts), np.resize(rivals, starts)] - scores[:, class_index]).sum().backward()
        slopes = inputs.grad.numpy()
        pulls = np.zeros((len(low), starts))
        np.add.at(pulls, feeds.features, (slopes * feeds.reads_number / feeds.spread).T)
        gains = np.zeros((len(low), starts, box.allowed.shape[1]))
        np.add.at(
            gains, feeds.features, slopes.T[:, :, None] * feeds.tables[:, None, : gains.shape[2]]
        )
        best = np.where(box.allowed[:, None], gains, -np.inf).argmax(axis=2).T
        moved = np.clip(codes + np.sign(pulls.T) * (high - low) / (2 + step), low, high)
        switched = np.where(rng.random(codes.shape) < 0.3, best, codes)
        codes = np.where(domain.is_number, moved, switched).astype(domain.code_dtype)
    return bool((engine.decide(codes) != class_index).any())
