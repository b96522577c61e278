"""What WeightBars shows, in words and as a static picture."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from ...analysis.weights import Weights
from ...data.arrays import Indices, Mask
from ...logic.engine import Engine
from ..drawing import MapLayout, caption, counted, draw_bars, draw_weight_map, panels, signed
from ..fingerprint import digest, model_digest

_PICTURE_BARS = 60
# A network's weights this close in size are reported as level: their order is noise.
_LEVEL = 0.02
_MOST_LEADERS_NAMED = 3
_NOTES = {
    "weight": "Only the size of a weight counts, not its sign.",
    "importance": "Lines show the spread over the restarts.",
    "frequency": "Each bar is the share of those reasons that hold its feature.",
}


@dataclass(frozen=True, eq=False)
class WeightBarsData:
    weights: Weights
    sort: str
    top: int
    cutoff: float = 0
    engine: Engine | None = None
    """The model whose decisions the digest covers. A network's text has no digest."""

    @property
    def largest_first(self) -> Indices:
        return np.argsort(-np.abs(self.weights.values), kind="stable")

    @property
    def shown(self) -> Indices:
        """The positions of the `top` largest weights, in the order of their bars."""
        top = self.largest_first[: self.top]
        if self.sort == "value":
            return top[np.argsort(-self.weights.values[top], kind="stable")]
        return np.sort(top) if self.sort == "input" else top

    @property
    def is_ranked(self) -> bool:
        return bool(self.weights.values.any()) and self.weights.trusted

    @property
    def selectable(self) -> Mask:
        """Which bars a cut-off can keep. Of a network's, those of zero never are, nor any of a
        network that has not learned."""
        if self.weights.measure in ("weight", "importance"):
            return (self.weights.values != 0) & self.weights.trusted
        return np.ones(len(self.weights.values), bool)

    @property
    def kept(self) -> Mask:
        """The bars that are not struck out."""
        return self.selectable & (np.abs(self.weights.values) >= self.cutoff)

    @property
    def layout(self) -> MapLayout | None:
        return MapLayout.of(self.weights.values, self.weights.features, self.weights.image_shape)

    @property
    def decimals(self) -> int:
        """How many decimals a bar's number has. A share is written as a percentage."""
        if self.weights.measure == "importance":
            return 1
        is_whole = self.weights.measure == "frequency" or self.weights.values.dtype.kind == "i"
        return 0 if is_whole else 3

    @property
    def note(self) -> str:
        """How to read the bars."""
        return _NOTES.get(self.weights.measure) or "− {}, + {}".format(*self.weights.sides)

    def _written(self, value: float) -> str:
        if self.weights.measure in ("importance", "frequency"):
            return f"{value:.{self.decimals}%}"
        return signed(value, self.decimals)

    def _tiers(self) -> list[list[int]]:
        """The positions from the largest size down, in groups that are level."""
        sizes = np.abs(self.weights.values)
        tiers: list[list[int]] = []
        for i in self.largest_first.tolist():
            if not tiers or sizes[i] < (1 - _LEVEL) * sizes[tiers[-1][0]]:
                tiers.append([])
            tiers[-1].append(i)
        return [sorted(tier) for tier in tiers]

    @property
    def headline(self) -> list[str]:
        """The opening sentence. Every second part is stressed."""
        if self.weights.measure == "points":
            return list(self.weights.rule)
        if self.weights.measure == "frequency":
            return self._frequency_headline()
        return self._ranking_headline()

    def _frequency_headline(self) -> list[str]:
        weights = self.weights
        reasons = f"the reasons for {counted(weights.reasons, 'row')}"
        most = weights.values.max()
        if not most:
            return [f"No feature is in {reasons}."]
        leaders = [weights.names[i] for i in np.flatnonzero(weights.values == most)]
        share = "all" if most == 1 else f"{most:.0%}"
        if len(leaders) == 1:
            return ["", leaders[0], f" is in {share} of {reasons}, more than any other."]
        if len(leaders) > _MOST_LEADERS_NAMED:
            leaders = [counted(len(leaders), "pixel" if weights.image_shape else "feature")]
        return ["", " and ".join(leaders), f" are each in {share} of {reasons}."]

    def _ranking_headline(self) -> list[str]:
        weights = self.weights
        if not self.is_ranked:
            return ["", weights.warning or "Every weight is zero.", ""]
        leaders = self._tiers()[0]
        what = "weight in the explainable layer" if weights.measure == "weight" else "importance"
        if len(leaders) > _MOST_LEADERS_NAMED:
            return [f"{weights.warning}{len(leaders):,} inputs are level for the largest {what}."]
        names = " and ".join(weights.names[i] for i in leaders)
        verb = "has" if len(leaders) == 1 else "have"
        return [weights.warning, names, f" {verb} the largest {what}.{self._doubt(leaders)}"]

    def _doubt(self, leaders: list[int]) -> str:
        """A sentence on the inputs whose spread overlaps the first one's, if there are any."""
        weights = self.weights
        if weights.spread is None:
            return ""
        first, *others = self.largest_first.tolist()
        overlaps = weights.values + weights.spread >= weights.values[first] - weights.spread[first]
        close = [weights.names[i] for i in others if overlaps[i] and i not in leaders]
        if not close:
            return ""
        rivals = " and ".join(close) if len(close) < 3 else f"{len(close):,} others"
        return f" The restarts do not set that clearly above {rivals}."

    def _ranking_text(self) -> str:
        """A network's numbers differ between processors, so its text has only their order."""
        if not self.is_ranked:
            return "".join(self.headline)
        kept = self.kept
        parts = [
            (" ≈ " if rank else " > ") + self.weights.names[i]
            for tier in self._tiers()
            for rank, i in enumerate(tier)
            if kept[i]
        ]
        ranking = "".join(parts[: self.top]).removeprefix(" > ")
        if len(parts) > self.top:
            ranking += " ..."
        measure = "size" if self.weights.measure == "weight" else "importance"
        return f"by {measure}, {ranking}\n{self.weights.warning}".rstrip()

    def text(self) -> str:
        weights = self.weights
        if weights.measure in ("weight", "importance"):
            return f"WeightBars: {self._ranking_text()}"
        if weights.measure == "frequency":
            style = ".0%"
        else:
            style = "+d" if weights.values.dtype.kind == "i" else "+.3g"
        bars = ", ".join(f"{weights.names[i]} {weights.values[i]:{style}}" for i in self.shown)
        model = "" if self.engine is None else model_digest(self.engine)
        state = digest(self.largest_first, model)
        return f"WeightBars: {''.join(self.headline)}\n{bars}\ndigest {state}"

    @property
    def figure_size(self) -> tuple[float, float]:
        bars = 1.1 + 0.21 * min(len(self.shown), _PICTURE_BARS)
        return 7.6, max(bars, 3.4 if self.weights.image_shape else 0)

    def plot(self, ax: Axes) -> None:
        weights = self.weights
        shown = self.shown[:_PICTURE_BARS]
        headline = "".join(self.headline)
        layout = self.layout
        if layout:
            height = min(1, (len(shown) + 0.2) / 11)
            bars, image = panels(ax, headline, (0.13, 1 - height, 0.47, height), (0.64, 0, 0.36, 1))
            draw_weight_map(image, weights.values, layout)
        else:
            (bars,) = panels(ax, headline, (0.15, 0, 0.75, 1))
        names = [weights.names[i] for i in shown]
        spread = None if weights.spread is None else weights.spread[shown]
        draw_bars(bars, names, weights.values[shown], self._written, spread)
        for bar, is_kept in zip(bars.patches, self.kept[shown], strict=True):
            bar.set_alpha(1 if is_kept else 0.3)
        note = self.note
        if len(shown) < len(weights.names):
            note += f" · {len(shown)} of {len(weights.names):,} shown"
        caption(bars, note)
