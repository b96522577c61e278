"""ReasonView: an input with its reason marked, live under the user's edits."""

from typing import Any

import numpy as np
import traitlets
from narwhals.dependencies import is_pandas_like_dataframe

from ...adapters.models import engine_of
from ...data.arrays import Array
from ...data.columns import Column
from ...data.features import Binned
from ...data.table import read_table
from ...encoding.targets import class_numbers, distinct_labels, known_labels
from ...logic.answers import Contrast
from ...logic.reason import Reason
from ...progress import progress, working
from ..drawing import counted
from ..row_view import RowView
from ..selection import KINDS, Selection
from ..view import Picture, bundle, pack
from .browsing import order_of, orders
from .reason_data import ReasonData
from .reason_pictures import MOST_TILES, ContactSheet

_READ_AT_ONCE = 2**20


class ReasonView(RowView):
    """The rows of `X` one at a time, each with a reason for its prediction.

    `y` adds the true labels. `kind` is "sufficient", "contrastive", "probable" or "corrective",
    the change that gives a row its label. `heat` shades each feature by how many of the sufficient
    reasons hold it. `browse` is the order to step through the rows in, such as "mistakes" or
    "4 taken for 9". These, `row`, `alternative` and `selection` are traits. `random_state` seeds
    the scrambles. Edits change neither `X` nor the model.
    """

    _order: tuple[Any, str, Array] = (None, "", np.arange(0))
    _cells: tuple[int, dict[int, Column]] = (-1, {})
    _esm = bundle("reason_view.js")
    heat = traitlets.Bool(False)
    kind = traitlets.Enum(KINDS, "sufficient")
    alternative = traitlets.CInt(0, min=0)
    browse = traitlets.Unicode("all")

    @working("Explaining")
    def __init__(
        self,
        model: Any,
        X: Any,
        y: Any = None,
        *,
        row: int | None = None,
        browse: str = "all",
        kind: str = "sufficient",
        heat: bool = False,
        random_state: int | None = 0,
    ) -> None:
        engine = engine_of(model)
        domain, table = engine.domain, read_table(X)
        rows = domain.encode(table)
        self._labels = wanted = None
        if y is not None and not engine.has_labels:
            # A circuit's true and false are not the user's labels.
            found, positions = distinct_labels(X, y, len(rows))
            self._labels = found[positions]
        elif y is not None:
            self._labels = known_labels(X, y, len(rows), engine.labels)
            wanted = class_numbers(self._labels, engine.labels)
        shape = (domain.image_shape or table.schema.image_shape) if domain.is_binary else None
        self._image_shape, self._paper = (
            shape,
            int(bool(shape) and rows[:1000].sum() > 0.6 * rows[:1000].size),
        )
        self._table, self._rng = table.aligned(domain.schema), np.random.default_rng(random_state)
        self._index = X.index if is_pandas_like_dataframe(X) else range(len(rows))
        corrects = wanted is not None and (len(engine.labels) > 2 or kind == "corrective")
        # A probable reason needs a circuit, which many classes over many features never have.
        compiles = len(engine.labels) == 2 or len(engine.support) <= 60
        offered = {"corrective": corrects, "probable": compiles}
        payload: dict[str, Any] = {
            "imageShape": shape,
            "orders": orders(engine, wanted is not None),
            "kinds": [kind for kind in KINDS if offered.get(kind, True)],
        }
        if not shape:
            payload["features"] = [[str(f.name), list(f.labels)] for f in domain.features]
        super().__init__(Selection(engine, rows, wanted=wanted).asking(kind), payload)
        self.heat, self.browse = heat, browse
        self.row = self.row if row is None else row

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
        if self._order[:2] != (selection.model, name):
            order = order_of(name, selection.model, selection.rows, selection.wanted)
            self._order = selection.model, name, order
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
            self.selection = self.selection.at(
                int(self._rows_in_order(self.selection, self.browse)[0])
            )

    def _stepped(self, selection: Selection, by: int) -> Selection:
        order = self._rows_in_order(selection, self.browse)
        places = np.flatnonzero(order == selection.row)
        return selection.at(int(order[(places[0] + by) % len(order) if len(places) else 0]))

    @traitlets.observe("heat")
    def _show_heat(self, _: Any) -> None:
        self._refresh()

    def _chosen(self, rows: Any) -> Array:
        is_order = isinstance(rows, str)
        return super()._chosen(self._rows_in_order(self.selection, rows) if is_order else rows)

    def _picture_data(self, rows: Any) -> Picture:
        if rows is None:
            return self.data
        if self._image_shape is None:
            raise ValueError(
                "a picture of several rows is for images. For a table's rows, save HTML or use "
                "Explainer.report."
            )
        chosen, current = self._chosen(rows), self.selection
        with progress(chosen[:MOST_TILES].tolist(), "Explaining", "row") as steps:
            selections = [current.at(row).solved() for row in steps]
        tiles = list(map(self._data_of, selections))
        count = f"{len(tiles)} of " * (len(tiles) < len(chosen)) + counted(len(chosen), "row")
        title = f"{current.kind.capitalize()} reasons: {count}"
        return ContactSheet(title, tiles, self._image_shape)

    def _own_cells(self, selection: Selection) -> dict[int, str]:
        domain = selection.model.domain
        step = max(1, _READ_AT_ONCE // len(domain.features))
        block, row = divmod(selection.number, step)
        if self._cells[0] != block and not domain.is_binary:
            rows = self._table.take(slice(block * step, (block + 1) * step))
            numeric = (i for i, own in enumerate(domain.features) if isinstance(own, Binned))
            self._cells = block, {i: rows.column(domain.sources[i][0]) for i in numeric}
        return {i: own.text(row) for i, own in self._cells[1].items() if i not in selection.edits}

    def _data_of(self, selection: Selection) -> ReasonData:
        every = self._labels is None or selection.numbers is None
        labels = self._labels if every else np.asarray(self._labels)[selection.numbers]
        index = str(self._index[selection.number])
        index = "" if index == str(selection.number) else index
        cells = self._own_cells(selection)
        return ReasonData(
            selection, labels, self._image_shape, self._paper, index, cells, self.heat
        )

    def _place(self, selection: Selection) -> str:
        """Where the row stands in the order that is being browsed."""
        model, name, order = self._order
        if (
            name == "all"
            or (model, name) != (selection.model, self.browse)
            or selection.numbers is not None
        ):
            return ""
        places = np.flatnonzero(order == selection.row)
        return f"{places[0] + 1:,} of {len(order):,}" if len(places) else ""

    def _frame_of(self, selection: Selection) -> dict[str, Any]:
        data, dtype = self._data_of(selection), selection.rows.dtype.name
        features = range(0 if self._image_shape else selection.rows.shape[1])
        frame = {
            "codes": pack(data.ink(selection.codes), dtype),
            "reason": pack(data.marked, "int32"),
            "kind": selection.kind,
            "alternative": selection.alternative,
            "browse": self.browse,
            "place": self._place(selection),
            "keys": data.keys,
            "conditions": data.listed if features else [],
            "cells": [data.cells.get(feature, "") for feature in features],
            "heated": self.heat,
            "heat": None if data.heat is None else pack((data.heat * 100).round(), "uint8"),
            "heatNote": data.heat_note,
            "headline": data.headline,
            "origin": data.whereabouts,
            "standing": data.standing,
            "coverage": data.coverage,
            "examples": data.examples.tolist(),
            "exampleCodes": pack(data.ink(selection.rows[data.examples]), dtype),
        }
        self._data = data
        return frame

    def _apply(self, selection: Selection, action: dict[str, Any]) -> Selection:
        match action:
            case {"kind": "scramble"}:
                return selection.scrambled(self._rng)
            case {"kind": "ask", "reason": str(kind), "alternative": int(alternative)}:
                return selection.asking(kind, alternative)
            case {"kind": "browse", "order": str(name)}:
                self.browse = name
                return selection.at(int(self._rows_in_order(selection, name)[0]))
            case {"kind": "draw", "changes": list(changes)} if self._paper:
                action = action | {"changes": [(pixel, 1 - ink) for pixel, ink in changes]}
            case {"kind": "heat", "on": bool(on)}:
                self.heat = on
                return selection
        return super()._apply(selection, action)
