"""WeightBars: a model's weights as named, signed bars."""

from typing import Any

import numpy as np
import traitlets

from ...analysis.weights import Weights, weights_of
from ..view import PerClassView, bundle, pack
from .bars_data import WeightBarsData

MAX_BARS = 1000
_CURVE_POINTS = 200


class WeightBars(PerClassView):
    """The weights of a neuron, an ExpDNN or an ExplainableLayer, with the weight map for images.

    `top` is how many of the largest weights get a bar, and `sort` orders those bars by "size",
    by signed "value" or as in the "input". `label` picks the class of a neuron with more than two.

    A network's `measure` is "importance" or "weight". `selected` lists the columns whose measure
    reaches `cutoff`. All but `label` are traits.
    """

    _esm = bundle("weight_bars.js")
    _names = traitlets.Tuple().tag(sync=True)
    sort = traitlets.Enum(("size", "value", "input"), "size").tag(sync=True)
    top = traitlets.CInt(12, min=1).tag(sync=True)
    measure = traitlets.Unicode("weight").tag(sync=True)
    cutoff = traitlets.CFloat(0, min=0).tag(sync=True)
    selected: Any = traitlets.List(read_only=True)

    def __init__(
        self,
        model: Any,
        *,
        sort: str = "size",
        top: int | None = None,
        label: Any = None,
        measure: str | None = None,
        cutoff: float = 0,
    ) -> None:
        self._weights, labels, self._measures = weights_of(model)
        top = self._usual_top() if top is None else top
        self.measure = measure or (self._measures or ["weight"])[0]
        super().__init__(labels, label, sort=sort, top=top, cutoff=cutoff)
        self._select(None)
        self.observe(self._select, ["measure", "cutoff"])

    def _usual_top(self) -> int:
        count = len(self._weights[0].names)
        used = max(np.count_nonzero(weights.values) for weights in self._weights)
        return max(1, count if count <= 20 else int(used) if 0 < used <= 20 else 12)

    def _shown(self, position: int) -> Weights:
        return self._weights[self._measures.index(self.measure) if self._measures else position]

    def _payload_of(self, position: int) -> dict[str, Any]:
        weights = self._shown(position)
        # Apart from the payload, the names are not sent again for each budget or class.
        self._names = weights.names
        data, losses = WeightBarsData(weights, "size", 1), weights.losses
        return {
            "values": pack(weights.values, "float64"),
            "spread": None if weights.spread is None else pack(weights.spread, "float64"),
            "features": None if weights.features is None else pack(weights.features, "int32"),
            "losses": []
            if losses is None
            else losses[:: 1 + len(losses) // _CURVE_POINTS].tolist(),
            "whole": weights.values.dtype.kind == "i",
            "imageShape": weights.image_shape,
            "headline": data.headline,
            "ranked": data.is_ranked or bool(weights.sides),
            "legend": weights.sides,
            "measures": self._measures,
            "mostBars": min(len(weights.names), MAX_BARS),
        }

    def follow(self, model: Any) -> None:
        """Show another model on the same inputs and classes."""
        chosen, self._weights = self.top != self._usual_top(), weights_of(model)[0]
        self.top = self.top if chosen else self._usual_top()
        self._payload = self._payload_of(self.class_index)

    def show_training(self, weights: Weights) -> None:
        """Show a network that is still training."""
        self._weights = [weights]
        self._payload = self._payload_of(0) | {"headline": ["Training…"]}

    def _select(self, change: Any) -> None:
        if change and change.name == "measure":
            self.cutoff, self._payload = 0, self._payload_of(0)
        kept = zip(self.data.weights.columns, self.data.kept, strict=False)
        self.set_trait("selected", list(dict.fromkeys(column for column, on in kept if on)))

    @traitlets.validate("measure")
    def _one_that_there_is(self, proposal: Any) -> str:
        if proposal.value not in (choices := self._measures or ["weight"]):
            raise ValueError(f"measure must be one of {choices}, not {proposal.value!r}.")
        return proposal.value

    @traitlets.validate("top")
    def _no_more_than_there_are(self, proposal: Any) -> int:
        return max(1, min(proposal.value, max(len(own.names) for own in self._weights), MAX_BARS))

    @property
    def data(self) -> WeightBarsData:
        return WeightBarsData(self._shown(self.class_index), self.sort, self.top, self.cutoff)
