"""What the views of one input share: the selection, and the browser's requests to change it."""

from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

import numpy as np
import traitlets
from traitlets.utils.bunch import Bunch

from ..data.arrays import Codes
from ..limits import TooLargeError
from ..progress import progress
from .export import Snapshot, State
from .row_choice import AS_SHOWN, Chosen, RowChoice, listed_rows
from .selection import Selection
from .view import Action, View, ViewData, undone_on_error

MAX_SAVED_ROWS = 5000

Data = TypeVar("Data", bound=ViewData)


def require_rows(rows: Codes) -> None:
    if not len(rows):
        raise ValueError("X has no rows. Give at least one to show.")


class RowView(View, Generic[Data]):
    """A view of one row at a time. A *frame* is what the browser draws for one selection."""

    _frame = traitlets.Dict().tag(sync=True)
    row = traitlets.CInt()
    selection = traitlets.Instance(Selection)

    def __init__(self, selection: Selection, payload: State) -> None:
        require_rows(selection.rows)
        payload = {"rows": len(selection.rows), **payload}
        super().__init__(_payload=payload, selection=selection.at(selection.row))

    def _data_of(self, selection: Selection) -> Data:
        raise NotImplementedError

    def _frame_of(self, data: Data) -> State:
        raise NotImplementedError

    def _saved_frame_of(self, selection: Selection, chosen: Chosen) -> State:
        """A frame for a file, which holds nothing of any row that was not chosen."""
        return self._frame_of(self._data_of(selection))

    @property
    def index(self) -> Hashable:
        """The row on screen by its label in a frame's index, where `row` is its position.

        Examples
        --------
        >>> import expwidgets as ew
        >>> import pandas as pd
        >>> X = pd.DataFrame([[1, 0], [0, 1]], index=[17, 5])
        >>> view = ew.ReasonView(ew.Neuron([2, 1], 2), X)
        >>> view.index = 5
        >>> view.index, view.row
        (5, 1)
        """
        return self.selection.names.label(self.row)

    @index.setter
    def index(self, label: Hashable) -> None:
        selection = self.selection
        self.row = selection.names.positions([label], len(selection.rows))[0]

    @property
    def data(self) -> Data:
        """What the view shows now, as plain data."""
        return self._data

    def draw(self, changes: Mapping[int, float]) -> None:
        """Edit the input on screen. Neither `X` nor the model changes.

        Parameters
        ----------
        changes : dict
            For each feature's position, its new code: 0 or 1 for a pixel that is off or on, a
            value number for a range or a category, and the number itself for a number.

        Examples
        --------
        >>> import expwidgets as ew
        >>> view = ew.ReasonView(ew.Neuron([2, 1], 2), [[1, 0]])
        >>> view.draw({0: 0})
        >>> view.reason
        Reason(0 because x0 = 0)
        """
        with self._lock:
            self.selection = self.selection.edited(changes)

    def undo(self) -> None:
        """Take back the last edit, stroke or scramble.

        Examples
        --------
        >>> import expwidgets as ew
        >>> view = ew.ReasonView(ew.Neuron([2, 1], 2), [[1, 0]])
        >>> view.draw({0: 0})
        >>> view.draw({1: 1})
        >>> view.undo()
        >>> view.x
        array([False, False])
        """
        with self._lock:
            self.selection = self.selection.undone()

    def reset(self) -> None:
        """Drop all the edits.

        Examples
        --------
        >>> import expwidgets as ew
        >>> view = ew.ReasonView(ew.Neuron([2, 1], 2), [[1, 0]])
        >>> view.draw({0: 0, 1: 1})
        >>> view.reset()
        >>> view.x
        array([ True, False])
        """
        with self._lock:
            self.selection = self.selection.at(self.row)

    def _whole_frame(self, selection: Selection, frame: State) -> State:
        return {
            **frame,
            "row": selection.row,
            "name": selection.names.typed(selection.row),
            "edited": selection.edit_count > 0,
            "undoable": bool(selection.history),
        }

    def _show(self, selection: Selection) -> None:
        """Nothing changes until the whole frame has been worked out."""
        data = self._data_of(selection)
        frame = self._whole_frame(selection, self._frame_of(data))
        self._data = data
        self._frame = frame

    @traitlets.observe("selection")
    @undone_on_error
    def _show_selection(self, change: Bunch) -> None:
        self._show(change.new)

    @traitlets.observe("selection")
    def _mirror_row(self, _: Bunch) -> None:
        self.row = self.selection.row

    @traitlets.validate("row")
    def _within_the_rows(self, proposal: Bunch) -> int:
        return self.selection.at(proposal.value).row

    @traitlets.observe("row")
    @undone_on_error
    def _go_to_row(self, change: Bunch) -> None:
        if change.new != self.selection.row:
            self.selection = self.selection.at(change.new)

    def _act(self, actions: list[Action]) -> None:
        # Only the last selection is explained, however many actions came during a drag.
        selection = self.selection
        try:
            for action in actions:
                selection = self._apply(selection, action)
        finally:
            # The edits before a refused one still count.
            self.selection = selection

    def _apply(self, selection: Selection, action: Action) -> Selection:
        match action:
            case {"kind": "row", "row": int(row)}:
                return selection.at(row)
            case {"kind": "named", "name": str(name)}:
                return selection.at(selection.names.find(name, len(selection.rows)))
            case {"kind": "draw", "changes": list(changes)}:
                return selection.edited(dict(changes))
            case {"kind": "step", "by": int(by)}:
                return self._stepped(selection, by)
            case {"kind": "undo"}:
                return selection.undone()
        raise ValueError(f"unknown action {action!r}.")

    def _stepped(self, selection: Selection, by: int) -> Selection:
        last = len(selection.rows) - 1
        return selection.at(min(max(selection.row + by, 0), last))

    def _chosen(self, rows: RowChoice) -> Chosen:
        if isinstance(rows, Chosen):
            return rows
        if rows is None:
            return Chosen(np.array([self.row]))
        if isinstance(rows, str):
            raise ValueError(f"this view has no order {rows!r}. List the rows.")
        return listed_rows(rows, self.selection.names, len(self.selection.rows))

    def _selection_at(self, row: int) -> Selection:
        """The row on screen stays as it is, with its edits and its choice of reason."""
        return self.selection if row == self.selection.row else self.selection.at(row)

    def _snapshot(self, rows: RowChoice) -> Snapshot:
        chosen = self._chosen(rows)
        count = len(chosen.positions)
        if count > MAX_SAVED_ROWS:
            raise TooLargeError(
                f"an HTML file holds up to {MAX_SAVED_ROWS:,} rows, not {count:,}. List fewer."
            )
        with self._lock, progress(chosen.positions.tolist(), "Saving", "row") as steps:
            state = super()._snapshot(None).state
            frames = [self._frame] if chosen is AS_SHOWN else []
            for row in steps:
                selection = self._selection_at(row)
                frames.append(self._whole_frame(selection, self._saved_frame_of(selection, chosen)))
            state["_frame"] = next((each for each in frames if each["row"] == self.row), frames[0])
        state["_payload"] = {**self._payload, "savedRows": len(frames)}
        return Snapshot(state, {"_frame": frames}, len(frames))
