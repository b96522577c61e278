"""ReasonView: an input with its sufficient reason marked, live under the user's edits."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import traitlets

from ..data.columns import Array
from ..data.features import Binned
from ..data.table import read_table
from ..logic.reason import Reason
from ..logic.sufficient import ReasonFinder
from ..models.queries import as_decision
from ..models.targets import check_target
from .reason_data import ReasonData
from .selection import Selection
from .view import View, bundle, pack


class ReasonView(View):
    """The rows of `X` one at a time, each with a smallest sufficient reason for its prediction.

    `y` adds the true labels. `row` and `selection` are traits, and `random_state` seeds the
    scrambles. Edits change neither `X` nor the model.
    """

    _esm = bundle("reason_view.js")
    _frame = traitlets.Dict().tag(sync=True)
    row = traitlets.CInt()
    selection = traitlets.Instance(Selection)

    def __init__(
        self, model: Any, X: Any, y: Any = None, *, row: int = 0, random_state: int | None = 0
    ) -> None:
        decision, table = as_decision(model), read_table(X)
        domain = decision.domain
        rows = domain.encode(table)
        if not len(rows):
            raise ValueError("X has no rows. Give at least one to show.")
        if y is not None:
            check_target(X, y, len(rows))
            if np.size(y) != len(rows):
                raise ValueError(f"y has shape {np.shape(y)}. Give one label per row.")
        self._labels = None if y is None else np.array(y).ravel()
        self._image_shape = domain.image_shape or table.schema.image_shape
        self._table = table.aligned(domain.schema)
        if not domain.is_binary:
            self._image_shape = None
        self._rng = np.random.default_rng(random_state)
        # Messages from the browser may arrive on another thread than the cell's code.
        self._lock = threading.RLock()
        selection = Selection(ReasonFinder(decision), rows).at(row)
        payload: dict[str, Any] = {"rows": len(rows), "imageShape": self._image_shape}
        if not self._image_shape:
            payload["features"] = [[str(f.name), list(f.labels)] for f in domain.features]
        super().__init__(_payload=payload, selection=selection)
        self.on_msg(self._receive)

    @property
    def data(self) -> ReasonData:
        return self._data

    @property
    def reason(self) -> Reason:
        return self._data.reason

    @property
    def prediction(self) -> Any:
        return self._data.prediction

    @property
    def x(self) -> Array:
        """An input with the values on screen. A number stands for its range."""
        x = self.reason.domain.decode(self.selection.codes[None])[0]
        return x.reshape(self._image_shape or -1)

    def draw(self, changes: Mapping[int, int]) -> None:
        """Set features, by position, to value numbers: 0 or 1 for a pixel."""
        with self._lock:
            self.selection = self.selection.edited(changes)

    def scramble(self) -> None:
        """Randomise every feature outside the reason."""
        with self._lock:
            self.selection = self.selection.scrambled(self._rng)

    def reset(self) -> None:
        """Drop the edits."""
        with self._lock:
            self.selection = self.selection.at(self.row)

    @traitlets.validate("row")
    def _within_the_rows(self, proposal: Any) -> int:
        return self.selection.at(proposal.value).row

    @traitlets.observe("row")
    def _go_to_row(self, change: Any) -> None:
        with self._lock:
            if change.new != self.selection.row:
                self.selection = self.selection.at(change.new)

    @traitlets.observe("selection")
    def _show(self, change: Any) -> None:
        selection = change.new
        self._data = data = ReasonData.of(selection, self._labels, self._image_shape)
        self._frame = {
            "revision": selection.revision,
            "row": selection.row,
            "edited": bool(selection.edits),
            "codes": pack(selection.codes, selection.rows.dtype.name),
            "reason": pack(data.reason.kept, "int32"),
            "conditions": [] if self._image_shape else data.reason.conditions,
            "cells": [] if self._image_shape else self._cells(selection),
            "headline": data.headline,
            "origin": data.origin,
            "coverage": data.coverage,
            "examples": data.examples.tolist(),
            "exampleCodes": pack(selection.rows[data.examples], selection.rows.dtype.name),
            "error": None,
        }
        self.row = selection.row

    def _cells(self, selection: Selection) -> list[str]:
        """The row's own numbers and dates, of which a form's choices show only the range."""
        domain, row = self.reason.domain, self._table.take([selection.row])
        return [
            row.column(own[0]).text(0)
            if isinstance(feature, Binned) and i not in selection.edits
            else ""
            for i, (feature, own) in enumerate(zip(domain.features, domain.sources, strict=True))
        ]

    def _receive(self, _: Any, message: Any, buffers: Any) -> None:
        """Apply the browser's actions, and answer with a frame of at least its revision."""
        with self._lock:
            selection = self.selection
            revision = max(message["revision"], selection.revision + 1)
            try:
                for action in message["actions"]:
                    selection = self._apply(selection, action)
                self.selection = replace(selection, revision=revision)
            except Exception as error:
                # ipywidgets would swallow it, and the browser would wait for ever.
                self.selection = replace(self._data.selection, revision=revision)
                self._frame = {**self._frame, "error": f"{type(error).__name__}: {error}"}

    def _apply(self, selection: Selection, action: dict[str, Any]) -> Selection:
        match action:
            case {"kind": "row", "row": int(row)}:
                return selection.at(row)
            case {"kind": "draw", "changes": list(changes)}:
                return selection.edited(dict(changes))
            case {"kind": "scramble"}:
                return selection.scrambled(self._rng)
        raise ValueError(f"unknown action {action!r}.")
