"""CircuitView: a circuit's diagram, with an input's path lit."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np
import traitlets
from traitlets.utils.bunch import Bunch

from ...adapters.models import engine_of
from ...analysis.circuits import compile
from ...data.arrays import Label, ModelLike, TableLike
from ...logic.class_labels import class_index_of
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ...progress import working
from ..drawing import counted, shorten
from ..export import State
from ..row_names import RowNames
from ..row_view import RowView
from ..selection import Selection
from ..view import Action, bundle, pack, undone_on_error
from .circuit_data import WINDOW, CircuitData
from .layout import Layout, Outcomes


class CircuitView(RowView[CircuitData]):
    """A circuit's diagram, with the path of each row of `X`.

    A large circuit shows its width per level, and the nodes near the path from `level` on.

    Parameters
    ----------
    circuit : Circuit or fitted model
        A model is compiled.
    X : table or images, optional
        Without it, the view starts from the input on which every feature has its first value.
    row : int
        The position of the row to open on.
    label : label, optional
        For a model, the class that is told from the rest. With two, the default is the second.

    Attributes
    ----------
    row, level, selection
        Traits.

    Examples
    --------
    >>> import expwidgets as ew
    >>> ew.CircuitView(ew.Neuron([2, 1, 1], threshold=2), [[0, 1, 1]])
    CircuitView: The circuit gives 1 on row 0. It tests 3 features in 3 nodes, and gives 1 on 5 of
    the 8 possible inputs.
    digest ...
    """

    _esm = bundle("circuit_view.js")
    _circuit_of: Callable[[Engine], Circuit | None] | None = None
    level = traitlets.CInt(0, min=0)

    @working("Compiling")
    def __init__(
        self,
        circuit: ModelLike,
        X: TableLike | None = None,
        *,
        row: int = 0,
        label: Label | None = None,
    ) -> None:
        model = engine_of(circuit, X)
        compiled = compile(model, label)
        outcomes = Outcomes()
        if model.has_labels:
            class_names = [str(known) for known in model.labels]
            outcomes = Outcomes.of(class_names, class_index_of(model, label))
        self._layout = Layout(compiled, outcomes, model if len(model.classes) > 2 else None)
        self._layouts: dict[Engine, Layout] = {}
        self._has_rows = X is not None
        domain = compiled.domain
        if X is None:
            rows = np.zeros((1, len(domain.features)), domain.code_dtype)
        else:
            rows = domain.encode(X)
        selection = Selection(engine_of(compiled), rows, row, names=RowNames.of(X, len(rows)))
        super().__init__(selection, {"window": WINDOW})

    def _share(
        self,
        selection: Selection,
        circuit_of: Callable[[Engine], Circuit | None],
        outcomes: Outcomes,
    ) -> None:
        """Take another view's selection, and from now on draw the circuit of its model."""
        self._layout = Layout(self._layout.circuit, outcomes)
        self._circuit_of = circuit_of
        self._has_rows = True
        self._payload = {**self._payload, "rows": len(selection.rows)}
        self.selection = selection

    @traitlets.observe("level")
    @undone_on_error
    def _show_level(self, _: Bunch) -> None:
        self._show(self.selection)

    def _layout_for(self, model: Engine) -> Layout:
        circuit = self._circuit_of(model) if self._circuit_of else None
        if circuit is None or circuit is self._layout.circuit:
            return self._layout
        if model not in self._layouts:
            self._layouts[model] = Layout(circuit, self._layout.outcomes)
        return self._layouts[model]

    def _data_of(self, selection: Selection) -> CircuitData:
        layout = self._layout_for(selection.model)
        if selection.model.domain != layout.circuit.domain:
            raise ValueError("linked views need the same domain.")
        origin = f"row {selection.name}" if self._has_rows else "this input"
        if selection.edits and self._has_rows:
            origin += f" with {counted(selection.edit_count, 'edit')}"
        return CircuitData.of(layout, selection.codes, origin, self.level)

    def _frame_of(self, data: CircuitData) -> State:
        circuit = data.layout.circuit
        tested = circuit.diagram.features[data.top : data.top + len(data.tests)]
        tests = []
        for text, feature in zip(data.tests, tested, strict=True):
            next_value = (int(data.codes[feature]) + 1) % circuit.domain.sizes[feature]
            tests.append(
                {"text": text, "short": shorten(text), "feature": feature, "next": next_value}
            )
        return {
            "headline": data.headline,
            "widths": pack(data.layout.widths, "int32"),
            "outcome": data.layout.outcomes.true,
            "leaves": data.layout.outcomes.short,
            "note": data.note,
            "top": data.top,
            "whole": data.is_whole,
            "nodes": [asdict(node) for node in data.nodes],
            "edges": [asdict(edge) for edge in data.edges],
            "tests": tests,
        }

    def _apply(self, selection: Selection, action: Action) -> Selection:
        match action:
            case {"kind": "level", "level": int(level)}:
                self.level = level
                return selection
        return super()._apply(selection, action)
