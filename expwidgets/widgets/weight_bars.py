"""WeightBars: a model's weights as named, signed bars."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import traitlets
from matplotlib.axes import Axes

from ..data.columns import Array
from ..models.weights import Weights, weights_of
from .drawing import caption, draw_bars, draw_weight_map, panels
from .view import PerClassView, bundle, digest, pack

MAX_BARS = 1000
_PICTURE_BARS = 60
# A network's weights this close in size are reported as level: their order is noise.
_LEVEL = 0.02


@dataclass(frozen=True, eq=False)
class WeightBarsData:
    weights: Weights
    sort: str
    top: int

    @property
    def largest_first(self) -> Array:
        return np.argsort(-np.abs(self.weights.values), kind="stable")

    @property
    def shown(self) -> Array:
        """The positions of the `top` largest weights, in the order of their bars."""
        top = self.largest_first[: self.top]
        if self.sort == "value":
            return top[np.argsort(-self.weights.values[top], kind="stable")]
        return np.sort(top) if self.sort == "input" else top

    @property
    def headline(self) -> list[str]:
        """The opening sentence. Every second part is stressed."""
        weights = self.weights
        if weights.threshold is None:
            largest = [weights.names[i] for i in self._tiers()[0]]
            if len(largest) > 3:
                return [f"{len(largest):,} inputs are level for the largest weight."]
            verb = " has the largest weight" if len(largest) == 1 else " have the largest weights"
            return ["", " and ".join(largest), f"{verb} in the explainable layer."]
        return list(weights.rule)

    def _tiers(self) -> list[list[int]]:
        sizes, tiers = np.abs(self.weights.values), list[list[int]]()
        for i in self.largest_first.tolist():
            if not tiers or sizes[i] < (1 - _LEVEL) * sizes[tiers[-1][0]]:
                tiers.append([])
            tiers[-1].append(i)
        return [sorted(tier) for tier in tiers]

    def text(self) -> str:
        names, values = self.weights.names, self.weights.values
        if self.weights.threshold is None:
            parts = [
                (" ≈ " if rank else " > ") + names[i]
                for tier in self._tiers()
                for rank, i in enumerate(tier)
            ]
            ranking = "".join(parts[: self.top]).removeprefix(" > ")
            return f"WeightBars: by size, {ranking}{' ...' * (len(parts) > self.top)}"
        whole = values.dtype.kind == "i"
        bars = ", ".join(f"{names[i]} {values[i]:{'+d' if whole else '+.3g'}}" for i in self.shown)
        state = digest(values if whole else self.largest_first)
        return f"WeightBars: {''.join(self.headline)}\n{bars}\ndigest {state}"

    @property
    def figure_size(self) -> tuple[float, float]:
        bars = 1.1 + 0.21 * min(len(self.shown), _PICTURE_BARS)
        return 7.6, max(bars, 3.4 if self.weights.image_shape else 0)

    def plot(self, ax: Axes) -> None:
        weights, shown = self.weights, self.shown[:_PICTURE_BARS]
        headline = "".join(self.headline)
        if weights.image_shape:
            height = min(1, (len(shown) + 0.2) / 11)
            boxes = (0.13, 1 - height, 0.47, height), (0.64, 0, 0.36, 1)
            bars, image = panels(ax, headline, *boxes)
            draw_weight_map(image, weights.values, weights.image_shape)
        else:
            (bars,) = panels(ax, headline, (0.15, 0, 0.75, 1))
        draw_bars(bars, [weights.names[i] for i in shown], weights.values[shown])
        notes = ["− {}, + {}".format(*weights.sides) if weights.sides else "only the size counts"]
        if len(shown) < len(weights.names):
            notes.append(f"{len(shown)} of {len(weights.names):,} shown")
        caption(bars, " · ".join(notes))


class WeightBars(PerClassView):
    """The weights of a neuron or an ExpDNN, with the weight map if it takes images.

    `top` is how many of the largest weights get a bar, and `sort` orders those bars by "size",
    by signed "value" or as in the "input". Both are traits. `label` picks the class of a
    neuron with more than two.
    """

    _esm = bundle("weight_bars.js")
    sort = traitlets.Enum(("size", "value", "input"), "size").tag(sync=True)
    top = traitlets.CInt(12, min=1).tag(sync=True)

    def __init__(
        self, model: Any, *, sort: str = "size", top: int | None = None, label: Any = None
    ) -> None:
        self._weights, labels = weights_of(model)
        if top is None:
            count = len(self._weights[0].names)
            used = max(np.count_nonzero(weights.values) for weights in self._weights)
            top = max(1, count if count <= 20 else min(int(used), 12))
        super().__init__(labels, label, sort=sort, top=top)

    def _payload_of(self, position: int) -> dict[str, Any]:
        weights = self._weights[position]
        return {
            "names": list(weights.names),
            "values": pack(weights.values, "float64"),
            "whole": weights.values.dtype.kind == "i",
            "imageShape": weights.image_shape,
            "headline": WeightBarsData(weights, "size", 1).headline,
            "legend": weights.sides,
            "mostBars": min(len(weights.names), MAX_BARS),
        }

    @traitlets.validate("top")
    def _no_more_than_there_are(self, proposal: Any) -> int:
        return max(1, min(proposal.value, len(self._weights[0].names), MAX_BARS))

    @property
    def data(self) -> WeightBarsData:
        return WeightBarsData(self._weights[self.class_index], self.sort, self.top)
