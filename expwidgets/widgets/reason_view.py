"""ReasonView: an input with its reason marked, live under the user's edits."""

from typing import Any

import numpy as np
import traitlets

from ..data.columns import Array, listing
from ..data.features import Binned
from ..data.table import read_table
from ..logic.answers import Contrast
from ..logic.circuit import Circuit
from ..logic.prover import Prover
from ..logic.reason import Reason
from ..models.queries import as_decision
from ..models.targets import distinct_labels
from .browsing import order_of, orders
from .reason_data import ReasonData
from .row_view import RowView
from .selection import KINDS, Selection
from .view import bundle, pack


class ReasonView(RowView):
    """The rows of `X` one at a time, each with a reason for its prediction.

    `y` adds the true labels. `kind` is "sufficient", "contrastive" or "probable", `heat` shades
    each feature by how many of the sufficient reasons hold it, and `browse` is the order to step
    through the rows in. These, `row`, `alternative` and `selection` are traits. `random_state`
    seeds the scrambles. Edits change neither `X` nor the model.
    """

    _order: tuple[Any, str, Array]
    _esm = bundle("reason_view.js")
    heat = traitlets.Bool(False)
    kind = traitlets.Enum(KINDS, "sufficient")
    alternative = traitlets.CInt(0, min=0)
    browse = traitlets.Unicode("all")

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
        prover = model if isinstance(model, Prover) else Prover(as_decision(model))
        domain, table = prover.domain, read_table(X)
        rows = domain.encode(table)
        self._labels, has_classes = None, not isinstance(prover.decision, Circuit)
        if y is not None:
            found, positions = distinct_labels(X, y, len(rows))
            if has_classes and not set(found.tolist()) & set(prover.labels):
                raise ValueError(
                    f"y holds {listing(found)}, but the model predicts {listing(prover.labels)}."
                )
            self._labels = found[positions]
        self._image_shape = (
            (domain.image_shape or table.schema.image_shape) if domain.is_binary else None
        )
        self._table, self._rng = table.aligned(domain.schema), np.random.default_rng(random_state)
        payload: dict[str, Any] = {
            "imageShape": self._image_shape,
            "orders": orders(prover, y is not None and has_classes),
        }
        if not self._image_shape:
            payload["features"] = [[str(f.name), list(f.labels)] for f in domain.features]
        super().__init__(Selection(prover, rows, row).asking(kind), payload)
        self.heat, self._order = heat, (None, "", np.arange(0))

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

    @traitlets.observe("kind", "alternative")
    def _ask(self, change: Any) -> None:
        if change.new != getattr(self.selection, change.name):
            self.ask(self.kind, self.alternative * (change.name == "alternative"))

    @traitlets.observe("_frame")
    def _mirror(self, _: Any) -> None:
        self.kind, self.alternative = self.selection.kind, self.selection.alternative

    def _rows_in_order(self, selection: Selection, name: str) -> Array:
        if name not in self._payload["orders"]:
            raise ValueError(f"browse must be one of {self._payload['orders']}, not {name!r}.")
        if self._order[:2] != (selection.model, name):
            self._order = (
                selection.model,
                name,
                order_of(name, selection.model, selection.rows, self._labels),
            )
        if not len(self._order[2]):
            raise ValueError(f"there are no rows under {name!r}.")
        return self._order[2]

    @traitlets.validate("browse")
    def _has_rows(self, proposal: Any) -> str:
        self._rows_in_order(self.selection, proposal.value)
        return proposal.value

    @traitlets.observe("browse")
    def _start_browsing(self, _: Any) -> None:
        with self._lock:
            self.selection = self.selection.at(int(self._order[2][0]))

    def _stepped(self, selection: Selection, by: int) -> Selection:
        order = self._rows_in_order(selection, self.browse)
        places = np.flatnonzero(order == selection.row)
        return selection.at(int(order[(places[0] + by) % len(order) if len(places) else 0]))

    @traitlets.observe("heat")
    def _show_heat(self, _: Any) -> None:
        self._refresh()

    def _frame_of(self, selection: Selection) -> dict[str, Any]:
        every = self._labels is None or selection.numbers is None
        labels = self._labels if every else np.asarray(self._labels)[selection.numbers]
        self._data = data = ReasonData.of(selection, labels, self._image_shape, self.heat)
        dtype, is_image = selection.rows.dtype.name, bool(self._image_shape)
        return {
            "codes": pack(selection.codes, dtype),
            "reason": pack(data.marked, "int32"),
            "kind": selection.kind,
            "alternative": selection.alternative,
            "browse": self.browse,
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
        domain, row = selection.model.domain, self._table.take([selection.number])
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
            case {"kind": "browse", "order": str(name)}:
                self.browse = name
                return self.selection
            case {"kind": "heat", "on": bool(on)}:
                self.heat = on
                return selection
        return super()._apply(selection, action)
