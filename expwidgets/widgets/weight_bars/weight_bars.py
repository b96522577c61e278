"""WeightBars: a model's weights as named, signed bars."""

from collections.abc import Hashable

import numpy as np
import traitlets
from traitlets.utils.bunch import Bunch

from ...adapters.models import engine_of
from ...analysis.weights import (
    Weights,
    WeightSets,
    measured_weights,
    neuron_weights,
    require_neuron,
)
from ...data.arrays import ColumnLike, Indices, Label, ModelLike, TableLike
from ...logic.engine import Engine
from ..class_view import PerClassView, map_payload
from ..export import State
from ..view import Action, bundle, pack, undone_on_error
from .bars_data import WeightBarsData
from .editing import CardEditor, Points

MAX_BARS = 1000
_USUAL_BARS = 12
# Up to this many weights are all shown.
_FEW_BARS = 20
_CURVE_POINTS = 200
# An edited bar can be dragged this far beyond the largest.
_SPARE_POINTS = 2
_TRAINING = " These bars are a quick estimate from the weights. The final ones can differ."


class WeightBars(PerClassView):
    """A model's weights as bars, with the weight map for images.

    Parameters
    ----------
    model : fitted model
        A neuron, a linear model, an ExpDNN, or a torch module with an `ExplainableLayer`.
    X, y : table and labels, optional
        With them, a BudgetedNeuron's bars can be dragged. Each edit calibrates the card again on
        these rows. Your model is never changed.
    sort : {"size", "value", "input"}
        The order of the bars: by size, by signed value, or as in the input.
    top : int, optional
        How many of the largest weights get a bar, up to 1,000.
    label : label, optional
        The class to show, for a neuron with more than two.
    measure : {"importance", "weight"}, optional
        For a network, what the bars show.
    cutoff : float
        For a network, the bars below this are struck out.

    Attributes
    ----------
    sort, top, measure, cutoff
        Traits.
    label : label or None
    selected : list
        For a network, the columns whose bars are not struck out. It is a read-only trait.
    model : BudgetedNeuron
        With `X` and `y`, the card on screen.
    turned : int array
        With `X` and `y`, the positions of the rows whose class the edits have changed.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.WeightBars(ew.Neuron([1, -5, 0, 2], threshold=1), top=2)
    WeightBars: Predicts 1 when the weights of the inputs that are on add up to 1 or more, and 0
    otherwise. It uses 3 of 4 inputs.
    x1 -5, x3 +2
    digest ...
    """

    _esm = bundle("weight_bars.js")
    _names = traitlets.Tuple().tag(sync=True)
    sort = traitlets.Enum(("size", "value", "input"), "size").tag(sync=True)
    top = traitlets.CInt(_USUAL_BARS, min=1).tag(sync=True)
    measure = traitlets.Unicode("weight").tag(sync=True)
    cutoff = traitlets.CFloat(0, min=0).tag(sync=True)
    selected: traitlets.List[Hashable] = traitlets.List(read_only=True)

    def __init__(
        self,
        model: ModelLike,
        X: TableLike = None,
        y: ColumnLike = None,
        *,
        sort: str = "size",
        top: int | None = None,
        label: Label | None = None,
        measure: str | None = None,
        cutoff: float = 0,
    ) -> None:
        self._engine: Engine | None = None
        self._editor = None if X is None and y is None else CardEditor(model, X, y)
        # A dashboard and `watch` pass weights that they have worked out.
        found = model if isinstance(model, WeightSets) else measured_weights(model)
        if found is None:
            self._engine = engine_of(model)
            found = neuron_weights(require_neuron(self._engine))
        self._sets, labels, self._measures = found
        self.measure = measure or self._offered_measures[0]
        top = self._usual_top() if top is None else top
        super().__init__(labels, label, sort=sort, top=top, cutoff=cutoff)
        self._select()
        self.observe(self._show_measure, "measure")
        self.observe(self._select, "cutoff")

    @property
    def data(self) -> WeightBarsData:
        """What the view shows now, as plain data."""
        weights = self._weights_of(self.class_index)
        return WeightBarsData(weights, self.sort, self.top, self.cutoff, self._engine)

    @property
    def _offered_measures(self) -> list[str]:
        return self._measures or ["weight"]

    def _usual_top(self) -> int:
        count = len(self._sets[0].names)
        if count <= _FEW_BARS:
            return max(1, count)
        used = max(int(np.count_nonzero(weights.values)) for weights in self._sets)
        return used if 0 < used <= _FEW_BARS else _USUAL_BARS

    def _weights_of(self, class_index: int) -> Weights:
        return self._sets[self._measures.index(self.measure) if self._measures else class_index]

    def _payload_of(self, class_index: int) -> State:
        weights = self._weights_of(class_index)
        # Apart from the payload, the names are not sent again for each budget or class.
        self._names = weights.names
        data = WeightBarsData(weights, "size", 1)
        losses = np.empty(0) if weights.losses is None else weights.losses
        return {
            "values": pack(weights.values, "float64"),
            "spread": None if weights.spread is None else pack(weights.spread, "float64"),
            "features": None if weights.features is None else pack(weights.features, "int32"),
            "losses": losses[:: 1 + len(losses) // _CURVE_POINTS].tolist(),
            "measure": weights.measure,
            "decimals": data.decimals,
            "map": map_payload(data.layout),
            "headline": data.headline,
            "selectable": pack(data.selectable, "uint8"),
            "editing": self._editing_payload(class_index),
            "legend": weights.sides,
            "note": data.note,
            "measures": self._measures,
            "mostBars": min(len(weights.names), MAX_BARS),
        }

    def _editing_payload(self, class_index: int) -> State | None:
        if self._editor is None:
            return None
        original = neuron_weights(require_neuron(self._editor.original.engine)).sets[class_index]
        largest = np.abs([original.values, self._sets[class_index].values]).max(initial=0)
        return {
            "original": pack(original.values, "float64"),
            "reach": int(largest) + _SPARE_POINTS,
            "figures": self._editor.figures(),
            "isEdited": self._editor.is_edited,
        }

    def _require_editor(self) -> CardEditor:
        if self._editor is None:
            raise ValueError("editing needs rows: ew.WeightBars(neuron, X, y).")
        return self._editor

    @property
    def model(self) -> ModelLike:
        return self._require_editor().current.model

    @property
    def turned(self) -> Indices:
        return self._require_editor().turned

    def set_points(self, points: Points) -> None:
        """Edit the card, as dragging its bars does.

        Parameters
        ----------
        points : dict by condition
            As for `BudgetedNeuron.with_points`.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> bars = ew.WeightBars(ew.BudgetedNeuron(budget=3).fit(X, y), X, y)
        >>> bars.set_points({"x0": 2})
        >>> bars.model.weights_.tolist()
        [2, 2, 0]
        """
        with self._lock:
            self._require_editor().set_points(points)
            self._show_edits()

    def undo(self) -> None:
        """Take back the last edit."""
        with self._lock:
            self._require_editor().undo()
            self._show_edits()

    def reset(self) -> None:
        """Take back every edit."""
        with self._lock:
            self._require_editor().reset()
            self._show_edits()

    def _show_edits(self) -> None:
        self._engine = self._require_editor().current.engine
        self._sets = neuron_weights(require_neuron(self._engine)).sets
        self._payload = self._payload_of(self.class_index)

    def _follow(self, engine: Engine) -> None:
        """Show another neuron on the same inputs and classes."""
        has_usual_top = self.top == self._usual_top()
        self._sets = neuron_weights(require_neuron(engine)).sets
        self._engine = engine
        if has_usual_top:
            self.top = self._usual_top()
        self._payload = self._payload_of(self.class_index)

    def _show_training(self, weights: Weights) -> None:
        """Show a network that is still training."""
        self._sets = [weights]
        self._payload = {**self._payload_of(0), "headline": ["", "Training…", _TRAINING]}

    @undone_on_error
    def _show_measure(self, _: Bunch) -> None:
        payload = self._payload_of(0)
        self.cutoff = 0
        self._payload = payload
        self._select()

    def _select(self, _: Bunch | None = None) -> None:
        data = self.data
        pairs = zip(data.weights.columns, data.kept, strict=False)
        self.set_trait("selected", list(dict.fromkeys(column for column, kept in pairs if kept)))

    @traitlets.validate("measure")
    def _among_the_measures(self, proposal: Bunch) -> str:
        choices = self._offered_measures
        if proposal.value not in choices:
            raise ValueError(f"measure must be one of {choices}, not {proposal.value!r}.")
        return proposal.value

    @traitlets.validate("top")
    def _no_more_than_there_are(self, proposal: Bunch) -> int:
        count = max(len(weights.names) for weights in self._sets)
        return max(1, min(proposal.value, count, MAX_BARS))

    def _apply(self, action: Action) -> None:
        match action:
            case {"kind": "measure", "name": str(name)}:
                self.measure = name
            case {"kind": "points", "variable": int(variable), "points": int(points)}:
                new_points = points if self.label is None else {self.label: points}
                self.set_points({self._names[variable]: new_points})
            case {"kind": "undo"}:
                self.undo()
            case {"kind": "reset"}:
                self.reset()
            case _:
                super()._apply(action)
