"""What the views of one input share: the selection, and the browser's requests to change it."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import traitlets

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
            frame = self._frame_of(selection)
        except Exception:
            if isinstance(change.old, Selection):
                self.selection = replace(change.old, revision=selection.revision)
            raise
        state = {"revision": selection.revision, "row": selection.row, "error": None}
        self._frame = frame | state | {"edited": bool(selection.edits)}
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
                return selection.edited(dict(changes))
        raise ValueError(f"unknown action {action!r}.")
