"""CircuitView: a circuit's diagram, with an input's path lit."""

from dataclasses import asdict
from typing import Any

import numpy as np
import traitlets

from ...adapters.models import engine_of
from ...analysis.circuits import compile
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ...progress import working
from ..dashboard.stops import Stop
from ..drawing import counted
from ..row_view import RowView
from ..selection import Selection
from ..view import bundle, pack
from .circuit_data import WINDOW, CircuitData, Layout


class CircuitView(RowView):
    """A circuit, or a model's circuit for `label`, with the path of each row of `X`.

    Without `X` it starts from the input on which every feature has its first value. A large circuit
    shows its width per level, and the nodes near the path from `level` on. `row`, `level` and
    `selection` are traits.
    """

    _esm = bundle("circuit_view.js")
    level = traitlets.CInt(0, min=0)

    @working("Compiling")
    def __init__(self, circuit: Any, X: Any = None, *, row: int = 0, label: Any = None) -> None:
        self._layout = Layout(compiled := compile(circuit, label))
        domain, self._has_rows = compiled.domain, X is not None
        rows = (
            domain.encode(X)
            if X is not None
            else np.zeros((1, len(domain.sizes)), domain.code_dtype)
        )
        self._stops: dict[Engine, Stop] = {}
        self._layouts: dict[Stop, Layout] = {}
        payload = {"window": WINDOW}
        super().__init__(Selection(engine_of(compiled), rows, row), payload)

    def share(self, selection: Selection, stops: list[Stop]) -> None:
        """Take another view's selection, and draw the circuit of whichever stop it is on."""
        self._stops, self._has_rows = {stop.engine: stop for stop in stops}, True
        self._payload, self.selection = self._payload | {"rows": len(selection.rows)}, selection

    @property
    def data(self) -> CircuitData:
        return self._data

    @traitlets.observe("level")
    def _show_level(self, _: Any) -> None:
        self._refresh()

    def _frame_of(self, selection: Selection) -> dict[str, Any]:
        if (stop := self._stops.get(selection.model)) and isinstance(stop.circuit, Circuit):
            self._layout = self._layouts[stop] = self._layouts.get(stop) or Layout(stop.circuit)
        circuit, codes = self._layout.circuit, selection.codes
        if selection.model.domain != circuit.domain:
            raise ValueError("linked views need the same domain.")
        origin = f"row {selection.number:,}" if self._has_rows else "this input"
        if selection.edits and self._has_rows:
            origin += f" with {counted(len(selection.edits), 'edit')}"
        self._data = data = CircuitData.of(self._layout, codes, origin, self.level)
        tested = circuit.diagram.features[data.top : data.top + len(data.tests)]
        return {
            "headline": data.headline,
            "widths": pack(self._layout.widths, "int32"),
            "note": data.note,
            "top": data.top,
            "whole": data.is_whole,
            "nodes": list(map(asdict, data.nodes)),
            "edges": list(map(asdict, data.edges)),
            # Each test with the change that a click on it makes: its feature's next value.
            "tests": [
                [text, [f, (int(codes[f]) + 1) % circuit.domain.sizes[f]]]
                for text, f in zip(data.tests, tested, strict=True)
            ],
        }

    def _apply(self, selection: Selection, action: dict[str, Any]) -> Selection:
        if action["kind"] != "level":
            return super()._apply(selection, action)
        self.level = action["level"]
        return selection
