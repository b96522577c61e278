"""ReasonView: an input with its reason marked, live under the user's edits."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import traitlets
from traitlets.utils.bunch import Bunch

from ...adapters.models import engine_of
from ...data.arrays import Array, ColumnLike, Indices, Label, ModelLike, TableLike
from ...data.table import read_table
from ...logic.answers import Contrast
from ...logic.engine import Engine
from ...logic.reason import Reason
from ...progress import progress, working
from ..drawing import counted
from ..export import State
from ..fingerprint import ModelDigests
from ..framing import Framing
from ..pictures import Picture
from ..row_choice import Chosen, RowChoice
from ..row_names import RowNames
from ..row_view import RowView, require_rows
from ..selection import KINDS, Selection
from ..view import Action, bundle, undone_on_error
from .browsing import (
    SORTED_ORDERS,
    has_closed_forms,
    is_outside,
    order_of,
    orders,
    place_among,
    stepped,
)
from .canvas import Canvas, canvas_of
from .form import Form
from .frames import editor_payload, frame_of
from .reason_data import ReasonData
from .reason_pictures import MOST_TILES, ContactSheet

# Without a closed form, reasons are counted by listing them, which takes few features.
_MOST_FEATURES_SHADED = 30


class _Order(NamedTuple):
    model: Engine
    name: str
    rows: Indices


class ReasonView(RowView[ReasonData]):
    """The rows of `X` one at a time, each with a reason for its prediction.

    Parameters
    ----------
    model : fitted model
        One of ours, another library's, or an `Engine`.
    X : table or images
    y : array, optional
        The true labels, or a regressor's true numbers.
    row : int, optional
        The position of the row to open on. The default is the first of `browse`.
    index : label, optional
        In place of `row`: that row's label in the index of a frame.
    browse : str
        The order to step through the rows in, such as "mistakes" or "4 taken for 9".
    kind : {"sufficient", "contrastive", "probable", "corrective"}
        A corrective reason is the change that gives a row its label.
    heat : bool
        Shade each feature by how many of the sufficient reasons hold it.
    within : float, optional
        For a regressor: explain why the prediction stays this near its value. The default is
        about half the standard deviation of the predictions for `X`.
    cutoff : float, optional
        For a regressor, in place of `within`: explain whether the prediction reaches this.
    random_state : int or None
        It seeds the scrambles.

    Attributes
    ----------
    row, browse, kind, heat, alternative, selection
        Traits. `alternative` numbers the reasons of a kind. Link `selection` to keep two views on
        one input.
    index : label
        The row on screen by its label. `row` is its position.
    reason : Reason, Contrast or None
    prediction : label or float
    x : array
        The input on screen.

    Examples
    --------
    >>> import expwidgets as ew
    >>> view = ew.ReasonView(ew.Neuron([3, -2, 1], threshold=1), [[1, 1, 0], [1, 0, 1]])
    >>> view
    ReasonView: Row 0
    Predicted 1: this feature decides it, whatever the other 2 are.
    x0 = 1
    The same reason covers 1 of the other 1 row.
    digest ...
    >>> view.kind = "contrastive"
    >>> view.reason
    Contrast(0 instead of 1 if x0 = 0)
    """

    _esm = bundle("reason_view.js")
    _order: _Order | None = None
    heat = traitlets.Bool(False)
    kind = traitlets.Enum(KINDS, "sufficient")
    alternative = traitlets.CInt(0, min=0)
    browse = traitlets.Unicode("all")

    @working("Explaining")
    def __init__(
        self,
        model: ModelLike,
        X: TableLike,
        y: ColumnLike | None = None,
        *,
        row: int | None = None,
        index: Hashable | None = None,
        browse: str = "all",
        kind: str = "sufficient",
        heat: bool = False,
        within: float | None = None,
        cutoff: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        if row is not None and index is not None:
            raise ValueError("give row, which is a position, or index, which is a label, not both.")
        engine = engine_of(model, X)
        table = read_table(X)
        rows = engine.domain.encode(table)
        require_rows(rows)
        self._framing = Framing.of(engine, rows, within, cutoff)
        self._labels, wanted = self._framing.truth(X, y, len(rows))
        self._editor = canvas_of(engine.domain, table, rows) or Form(engine.domain, table)
        self._digests = ModelDigests(rows, self._framing.within)
        self._rng = np.random.default_rng(random_state)
        names = RowNames.of(X, len(rows))
        selection = Selection(self._framing.engine, rows, names=names, wanted=wanted).asking(kind)
        if index is not None:
            row = int(names.positions([index], len(rows))[0])
        if row is not None:
            selection = selection.at(int(row))
        super().__init__(selection, self._payload_of(selection))
        self.browse = browse
        if row is not None:
            self.row = row
        self.heat = heat

    def _payload_of(self, selection: Selection) -> State:
        engine = selection.model
        class_names = self._framing.class_names
        has_labels = selection.wanted is not None
        # With two classes, a corrective reason is a contrastive one.
        corrects = has_labels and len(class_names) > 2
        return {
            **editor_payload(self._editor),
            "orders": orders(class_names, has_labels),
            "kinds": [kind for kind in KINDS if corrects or kind != "corrective"],
            "canShade": has_closed_forms(engine) or len(engine.support) <= _MOST_FEATURES_SHADED,
        }

    @property
    def reason(self) -> Reason | Contrast | None:
        """The reason on screen. None if the input has none of this kind, or none was found."""
        return self.data.selection.reason

    @property
    def prediction(self) -> Label:
        """What the model predicts for the input on screen."""
        return self.data.prediction

    @property
    def x(self) -> Array:
        """An input with the values on screen. A number that is cut stands for its range."""
        x = self.selection.model.domain.decode(self.selection.codes[None])[0]
        return x.reshape(self._editor.shape if isinstance(self._editor, Canvas) else -1)

    def scramble(self) -> None:
        """Randomise every feature outside the reason, within the ranges that its proof covers.

        Examples
        --------
        >>> import expwidgets as ew
        >>> view = ew.ReasonView(ew.Neuron([5, -1, 1, -1], threshold=2), [[1, 0, 0, 0]])
        >>> view.scramble()
        >>> view.prediction, view.x
        (1, array([ True,  True,  True, False]))
        """
        with self._lock:
            self.selection = self._scrambled(self.selection)

    def ask(self, kind: str, alternative: int = 0) -> None:
        """Show another kind of reason, or a later one of that kind.

        Parameters
        ----------
        kind : {"sufficient", "contrastive", "probable", "corrective"}
        alternative : int
            From 0 to 199.

        Examples
        --------
        >>> import expwidgets as ew
        >>> view = ew.ReasonView(ew.Neuron([1, 1], threshold=1), [[1, 1]])
        >>> view.ask("sufficient", 1)
        >>> view.reason
        Reason(1 because x1 = 1)
        """
        with self._lock:
            self.selection = self.selection.asking(kind, alternative)

    # The traits.

    @traitlets.observe("kind", "alternative")
    @undone_on_error
    def _ask(self, change: Bunch) -> None:
        if change.new != getattr(self.selection, change.name):
            self.ask(self.kind, self.alternative if change.name == "alternative" else 0)

    @traitlets.observe("selection")
    def _mirror_kind(self, _: Bunch) -> None:
        self.kind = self.selection.kind
        self.alternative = self.selection.alternative

    @traitlets.observe("heat")
    @undone_on_error
    def _show_heat(self, _: Bunch) -> None:
        self._show(self.selection)

    @traitlets.observe("browse")
    @undone_on_error
    def _start_browsing(self, _: Bunch) -> None:
        self.selection = self._first_of(self.selection, self.browse)

    # Browsing.

    def _rows_in_order(self, selection: Selection, name: str) -> Indices:
        order = self._order
        if order is None or (order.model, order.name) != (selection.model, name):
            rows = order_of(name, selection, self._framing.class_names)
            order = _Order(selection.model, name, rows)
        # Saving another order must not cost the one that is being browsed.
        if name == self.browse:
            self._order = order
        return order.rows

    def _some_rows_in_order(self, selection: Selection, name: str) -> Indices:
        rows = self._rows_in_order(selection, name)
        if not len(rows):
            raise ValueError(f"there are no rows under {name!r}.")
        return rows

    def _first_of(self, selection: Selection, name: str) -> Selection:
        return selection.at(int(self._some_rows_in_order(selection, name)[0]))

    def _stepped(self, selection: Selection, by: int) -> Selection:
        order = self._some_rows_in_order(selection, self.browse)
        return selection.at(stepped(order, selection.row, by))

    def _chosen(self, rows: RowChoice) -> Chosen:
        if isinstance(rows, str):
            return Chosen(self._some_rows_in_order(self.selection, rows), rows)
        return super()._chosen(rows)

    def _browsing(self, selection: Selection, name: str, rows: Indices | None = None) -> State:
        """What the menu of orders says, and where the row stands among the order's `rows`."""
        class_names = self._framing.class_names
        if is_outside(name, selection, class_names):
            return {"browse": name, "isOutside": True, "place": ""}
        # A sorted order is slow, so after a change of model it waits for the next step.
        is_known = self._order is not None and self._order.model is selection.model
        if rows is None and name != "all" and (is_known or name not in SORTED_ORDERS):
            rows = self._rows_in_order(selection, name)
        place = "" if rows is None else place_among(rows, selection.row)
        return {"browse": name, "isOutside": False, "place": place}

    # What is shown.

    def _data_of(self, selection: Selection) -> ReasonData:
        return ReasonData(
            selection, self._framing, self._editor, self._labels, self.heat, self._digests
        )

    def _frame_of(self, data: ReasonData) -> State:
        return {**frame_of(data), **self._browsing(data.selection, self.browse)}

    def _saved_frame_of(self, selection: Selection, chosen: Chosen) -> State:
        data = replace(self._data_of(selection), saved_rows=chosen.positions)
        if chosen.order is None:
            return self._frame_of(data)
        return {**frame_of(data), **self._browsing(selection, chosen.order, chosen.positions)}

    def _picture(self, rows: RowChoice) -> Picture:
        if rows is None:
            return self.data
        if not isinstance(self._editor, Canvas):
            raise ValueError(
                "a picture of several rows is for images. For a table's rows, save HTML or use "
                "Explainer.report."
            )
        chosen = self._chosen(rows).positions
        tiles = []
        with progress(chosen[:MOST_TILES].tolist(), "Explaining", "row") as steps:
            for row in steps:
                selection = self._selection_at(row)
                selection.answer_to(selection.kind)
                tiles.append(self._data_of(selection))
        count = counted(len(chosen), "row")
        if len(tiles) < len(chosen):
            count = f"{len(tiles)} of {count}"
        return ContactSheet(f"{self.kind.capitalize()} reasons: {count}", tiles, self._editor)

    # The browser's actions.

    def _scrambled(self, selection: Selection) -> Selection:
        if isinstance(self._editor, Canvas):
            return self._editor.scrambled(selection, self._rng)
        return selection.scrambled(self._rng)

    def _apply(self, selection: Selection, action: Action) -> Selection:
        match self._editor, action:
            case Canvas() as canvas, {"kind": "paint", "pixels": list(pixels), "ink": bool(ink)}:
                return canvas.painted(selection, pixels, ink, action.get("sameStroke", False))
            case Form() as form, {"kind": "type", "feature": int(feature), "text": str(text)}:
                return form.typed(selection, feature, text)
            case _, {"kind": "scramble"}:
                return self._scrambled(selection)
            case _, {"kind": "ask", "reason": str(kind), "alternative": int(alternative)}:
                return selection.asking(kind, alternative)
            case _, {"kind": "browse", "order": str(name)}:
                self.browse = name
                return self._first_of(selection, name)
            case _, {"kind": "heat", "on": bool(on)}:
                self.heat = on
                return selection
        return super()._apply(selection, action)
