"""ReasonView: an input with its reason marked, live under the user's edits."""

from typing import Any

import numpy as np
import traitlets

from ..data.columns import Array
from ..data.features import Binned
from ..data.table import read_table
from ..logic.answers import Contrast
from ..logic.prover import Prover
from ..logic.reason import Reason
from ..models.queries import as_decision
from ..models.targets import check_target
from .reason_data import ReasonData
from .row_view import RowView
from .selection import Selection
from .view import bundle, pack


class ReasonView(RowView):
    """The rows of `X` one at a time, each with a reason for its prediction.

    `y` adds the true labels. `kind` is "sufficient", "contrastive" or "probable", and `heat` shades
    each feature by how many of the sufficient reasons hold it. `row`, `heat` and `selection` are
    traits, and `random_state` seeds the scrambles. Edits change neither `X` nor the model.
    """

    _esm = bundle("reason_view.js")
    heat = traitlets.Bool(False)

    def __init__(
        self,
        model: Any,
        X: Any,
        y: Any = None,
        *,
        row: int = 0,
        kind: str = "sufficient",
        heat: bool = False,
        random_state: int | None = 0,
    ) -> None:
        decision, table = as_decision(model), read_table(X)
        domain = decision.domain
        rows = domain.encode(table)
        if y is not None:
            check_target(X, y, len(rows))
            if np.size(y) != len(rows):
                raise ValueError(f"y has shape {np.shape(y)}. Give one label per row.")
        self._labels = None if y is None else np.array(y).ravel()
        self._image_shape = (
            (domain.image_shape or table.schema.image_shape) if domain.is_binary else None
        )
        self._table, self._rng = table.aligned(domain.schema), np.random.default_rng(random_state)
        payload: dict[str, Any] = {"imageShape": self._image_shape}
        if not self._image_shape:
            payload["features"] = [[str(f.name), list(f.labels)] for f in domain.features]
        super().__init__(Selection(Prover(decision), rows, row).asking(kind), payload)
        self.heat = heat

    @property
    def data(self) -> ReasonData:
        return self._data

    @property
    def reason(self) -> Reason | Contrast | None:
        return self._data.selection.reason

    @property
    def prediction(self) -> Any:
        return self._data.prediction

    @property
    def x(self) -> Array:
        """An input with the values on screen. A number stands for its range."""
        x = self.selection.model.domain.decode(self.selection.codes[None])[0]
        return x.reshape(self._image_shape or -1)

    def scramble(self) -> None:
        """Randomise every feature outside the reason."""
        with self._lock:
            self.selection = self.selection.scrambled(self._rng)

    def ask(self, kind: str, alternative: int = 0) -> None:
        """Show another kind of reason, or a later one of that kind."""
        with self._lock:
            self.selection = self.selection.asking(kind, alternative)

    @traitlets.observe("heat")
    def _show_heat(self, _: Any) -> None:
        self._refresh()

    def _frame_of(self, selection: Selection) -> dict[str, Any]:
        self._data = data = ReasonData.of(selection, self._labels, self._image_shape, self.heat)
        dtype, is_image = selection.rows.dtype.name, bool(self._image_shape)
        return {
            "codes": pack(selection.codes, dtype),
            "reason": pack(data.marked, "int32"),
            "kind": selection.kind,
            "alternative": selection.alternative,
            "keys": data.keys,
            "conditions": [] if is_image else data.conditions,
            "cells": [] if is_image else self._cells(selection),
            "heated": self.heat,
            "heat": None if data.heat is None else pack((data.heat * 100).round(), "uint8"),
            "heatNote": data.heat_note,
            "headline": data.headline,
            "origin": data.origin,
            "coverage": data.coverage,
            "examples": data.examples.tolist(),
            "exampleCodes": pack(selection.rows[data.examples], dtype),
        }

    def _cells(self, selection: Selection) -> list[str]:
        """The row's own numbers and dates, of which a form's choices show only the range."""
        domain, row = selection.model.domain, self._table.take([selection.row])
        return [
            row.column(own[0]).text(0)
            if isinstance(feature, Binned) and i not in selection.edits
            else ""
            for i, (feature, own) in enumerate(zip(domain.features, domain.sources, strict=True))
        ]

    def _apply(self, selection: Selection, action: dict[str, Any]) -> Selection:
        match action:
            case {"kind": "scramble"}:
                return selection.scrambled(self._rng)
            case {"kind": "ask", "reason": str(kind), "alternative": int(alternative)}:
                return selection.asking(kind, alternative)
            case {"kind": "heat", "on": bool(on)}:
                self.heat = on
                return selection
        return super()._apply(selection, action)
