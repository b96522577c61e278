"""What WeightBars shows, in words and as a static picture."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from ...analysis.weights import Weights
from ...data.arrays import Array
from ..drawing import caption, draw_bars, draw_weight_map, panels
from ..view import digest

_PICTURE_BARS = 60
# A network's weights this close in size are reported as level: their order is noise.
_LEVEL = 0.02


@dataclass(frozen=True, eq=False)
class WeightBarsData:
    weights: Weights
    sort: str
    top: int
    cutoff: float = 0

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
        if weights.threshold is not None:
            return list(weights.rule)
        if not self.is_ranked:
            return ["", weights.warning or "Every weight is zero.", ""]
        leaders = self._tiers()[0]
        largest = [weights.names[i] for i in leaders]
        what = "weight in the explainable layer" if weights.spread is None else "importance"
        if len(largest) > 3:
            return [f"{weights.warning}{len(largest):,} inputs are level for the largest {what}."]
        verb = "has" if len(largest) == 1 else "have"
        parts = [weights.warning, " and ".join(largest), f" {verb} the largest {what}."]
        if weights.spread is not None:
            first, *others = self.largest_first.tolist()
            reach = weights.values + weights.spread >= weights.values[first] - weights.spread[first]
            close = [weights.names[i] for i in others if reach[i] and i not in leaders]
            rivals = " and ".join(close) if len(close) < 3 else f"{len(close):,} others"
            parts[-1] += f" The restarts do not set that clearly above {rivals}." * bool(close)
        return parts

    @property
    def is_ranked(self) -> bool:
        return bool(self.weights.values.any()) and self.weights.trusted

    @property
    def kept(self) -> Array:
        """Which weights are not zero, and reach the cut-off."""
        return (np.abs(self.weights.values) >= self.cutoff) & (self.weights.values != 0)

    def _tiers(self) -> list[list[int]]:
        sizes, tiers = np.abs(self.weights.values), list[list[int]]()
        for i in self.largest_first.tolist():
            if not tiers or sizes[i] < (1 - _LEVEL) * sizes[tiers[-1][0]]:
                tiers.append([])
            tiers[-1].append(i)
        return [sorted(tier) for tier in tiers]

    def text(self) -> str:
        names, values = self.weights.names, self.weights.values
        if self.weights.threshold is None and not self.is_ranked:
            return f"WeightBars: {''.join(self.headline)}"
        if self.weights.threshold is None:
            parts = [
                (" ≈ " if rank else " > ") + names[i]
                for tier in self._tiers()
                for rank, i in enumerate(tier)
                if self.kept[i]
            ]
            ranking = "".join(parts[: self.top]).removeprefix(" > ")
            measure = "size" if self.weights.spread is None else "importance"
            more = " ..." * (len(parts) > self.top)
            return f"WeightBars: {self.weights.warning}by {measure}, {ranking}{more}"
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
        spread = None if weights.spread is None else weights.spread[shown]
        draw_bars(bars, [weights.names[i] for i in shown], weights.values[shown], spread)
        for bar, kept in zip(bars.patches, self.kept[shown], strict=True):
            bar.set_alpha(1 if kept and (self.is_ranked or bool(weights.sides)) else 0.3)
        notes = ["− {}, + {}".format(*weights.sides) if weights.sides else "only the size counts"]
        if spread is not None:
            notes = ["share of importance, ± its spread over the restarts"]
        if len(shown) < len(weights.names):
            notes.append(f"{len(shown)} of {len(weights.names):,} shown")
        caption(bars, " · ".join(notes))
