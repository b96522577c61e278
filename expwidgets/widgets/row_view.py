"""What the views of one input share: the selection, and the browser's requests to change it."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import traitlets

from ..data.arrays import Array
from ..limits import TooLargeError
from ..progress import progress
from .export import MAX_ROWS
from .selection import Selection
from .view import View


class RowView(View):
    _frame = traitlets.Dict().tag(sync=True)
    row = traitlets.CInt()
    selection = traitlets.Instance(Selection)

    def __init__(self, selection: Selection, payload: dict[str, Any], **traits: Any) -> None:
        if not len(selection.rows):
            raise ValueError("X has no rows. Give at least one to show.")
        # Messages from the browser may arrive on another thread than the cell's code.
        self._lock = threading.RLock()
        payload = {"rows": len(selection.rows), **payload}
        super().__init__(_payload=payload, selection=selection.at(selection.row), **traits)
        self.on_msg(self._receive)

    def _frame_of(self, selection: Selection) -> dict[str, Any]:
        """Work out what to show, keep it as the view's data, and return the browser's part."""
        raise NotImplementedError

    def draw(self, changes: Mapping[int, int]) -> None:
        """Set features, by position, to value numbers: 0 or 1 for a pixel."""
        with self._lock:
            self.selection = self.selection.edited(changes)

    def undo(self) -> None:
        """Take back the last stroke or scramble."""
        with self._lock:
            self.selection = self.selection.undone()

    def _stepped(self, selection: Selection, by: int) -> Selection:
        return selection.at(min(max(selection.row + by, 0), len(selection.rows) - 1))

    def _chosen(self, rows: Any) -> Array:
        count = len(self.selection.rows)
        try:
            chosen = np.arange(count)[[self.row] if rows is None else rows].ravel()
        except IndexError as error:
            raise ValueError(f"rows must be positions below {count:,}.") from error
        if not len(chosen):
            raise ValueError("rows is empty. List some, or leave it out.")
        return chosen

    def _offline(self, rows: Any) -> tuple[dict[str, Any], dict[str, list[Any]], int]:
        chosen = self._chosen(rows)
        if len(chosen) > MAX_ROWS:
            raise TooLargeError(f"an HTML file holds up to {MAX_ROWS:,} rows, not {len(chosen):,}.")
        # Frames are made from the chosen rows alone, so that no other can show up in them.
        current = self.selection
        wanted = None if current.wanted is None else current.wanted[chosen]
        alone = Selection(
            current.model, current.rows[chosen], kind=current.kind, numbers=chosen, wanted=wanted
        )
        selections = [
            replace(alone, row=i, edits=current.edits if row == self.row else {})
            for i, row in enumerate(chosen)
        ]
        with self._lock, progress(selections, "Saving", "row") as steps:
            try:
                frames = [self._whole_frame(selection) for selection in steps]
            finally:
                self._frame_of(current)
        payload = self._payload | {"rows": len(chosen)}
        return (
            self._state_to_share() | {"_payload": payload, "_frame": frames[0]},
            {"_frame": frames},
            len(chosen),
        )

    def _whole_frame(self, selection: Selection) -> dict[str, Any]:
        state = {"revision": selection.revision, "row": selection.row, "error": None}
        flags = {"edited": bool(selection.edits), "undoable": bool(selection.history)}
        return self._frame_of(selection) | state | flags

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
        try:
            frame = self._whole_frame(selection)
        except Exception:
            if isinstance(change.old, Selection):
                self.selection = replace(change.old, revision=selection.revision)
            raise
        self._frame = frame
        self.row = selection.row

    def _refresh(self) -> None:
        with self._lock:
            self.selection = replace(self.selection, revision=self.selection.revision + 1)

    def _receive(self, _: Any, message: Any, buffers: Any) -> None:
        """Apply the browser's actions, and answer with a frame of at least its revision."""
        with self._lock:
            selection = before = self.selection
            revision = max(message["revision"], selection.revision + 1)
            try:
                for action in message["actions"]:
                    selection = self._apply(selection, action)
                self.selection = replace(selection, revision=revision)
            except Exception as error:
                # ipywidgets would swallow it, and the browser would wait for ever.
                self.selection = replace(before, revision=revision)
                text = str(error) if isinstance(error, ValueError) else repr(error)
                self._frame = {**self._frame, "error": text[:1].upper() + text[1:]}

    def _apply(self, selection: Selection, action: dict[str, Any]) -> Selection:
        match action:
            case {"kind": "row", "row": int(row)}:
                return selection.at(row)
            case {"kind": "draw", "changes": list(changes)}:
                return selection.edited(dict(changes), action.get("sameStroke", False))
            case {"kind": "step", "by": int(by)}:
                return self._stepped(selection, by)
            case {"kind": "undo"}:
                return selection.undone()
        raise ValueError(f"unknown action {action!r}.")
