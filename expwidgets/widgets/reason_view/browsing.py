"""The orders in which a ReasonView steps through its rows."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, Floats, Indices, Mask
from ...logic.box import differing
from ...logic.engine import Engine
from ...progress import working
from ..selection import Selection

SORTED_ORDERS = ("shortest reason", "most fragile")

# How many of the engine's blocks of work a sorted order takes.
_SEARCHED_BLOCKS = 10
_CLOSED_FORM_BLOCKS = 400
_MOST_SECONDS = 1.5


def confusion_name(label: str, prediction: str) -> str:
    return f"{label} taken for {prediction}"


def _by_class(class_names: list[str]) -> list[str]:
    return [f"predicted {name}" for name in class_names]


def orders(class_names: list[str], has_labels: bool) -> list[str]:
    """The orders in the menu."""
    mistakes = ["mistakes"] if has_labels else []
    return ["all", *_by_class(class_names), *mistakes, *SORTED_ORDERS]


class Filter(NamedTuple):
    """An order that takes only some rows. None stands for any class."""

    prediction: int | None = None
    label: int | None = None
    takes_mistakes: bool = False

    @staticmethod
    def named(name: str, class_names: list[str], has_labels: bool) -> "Filter | None":
        if name in _by_class(class_names):
            return Filter(_by_class(class_names).index(name))
        if not has_labels:
            return None
        if name == "mistakes":
            return Filter(takes_mistakes=True)
        for label, label_name in enumerate(class_names):
            start = confusion_name(label_name, "")
            if name.startswith(start) and name[len(start) :] in class_names:
                return Filter(class_names.index(name[len(start) :]), label)
        return None

    def passes(self, predicted: Indices, wanted: Indices | None) -> Mask:
        if self.takes_mistakes:
            return predicted != wanted
        if self.label is None:
            return predicted == self.prediction
        return (predicted == self.prediction) & (wanted == self.label)


def is_outside(name: str, selection: Selection, class_names: list[str]) -> bool:
    """Whether the input on screen, as edited and as now predicted, fails an order's filter."""
    wanted = None if selection.wanted is None else selection.wanted[[selection.row]]
    test = Filter.named(name, class_names, wanted is not None)
    if test is None:
        return False
    return not test.passes(np.array([selection.query.class_index]), wanted)[0]


def _reason_lengths(engine: Engine, rows: Codes) -> Floats:
    return np.array([np.inf if found is None else len(found) for found in engine.reasons(rows)])


def _change_sizes(engine: Engine, rows: Codes) -> Floats:
    """The size of the smallest change that was found, proven smallest or not."""
    sizes = differing(engine.changes(rows).codes, rows).sum(axis=1)
    return np.where(sizes > 0, sizes, np.inf)


def has_closed_forms(engine: Engine) -> bool:
    """Whether its answers come from a neuron or a circuit, with no search that could be long."""
    return engine.neuron is not None or engine.compiles_quickly


def _measured(measure: Callable[[Engine, Codes], Floats], engine: Engine, rows: Codes) -> Floats:
    """The measure of the leading rows. An engine that must search stops when its time is up."""
    rows = rows[: _SEARCHED_BLOCKS * engine.block_rows]
    is_timed = not has_closed_forms(engine)
    step = 1 if is_timed else engine.block_rows
    deadline = time.monotonic() + _MOST_SECONDS
    found = []
    for start in range(0, len(rows), step):
        found.append(measure(engine, rows[start : start + step]))
        if is_timed and time.monotonic() > deadline:
            break
    return np.concatenate(found)


def _fragility(engine: Engine, rows: Codes) -> Floats:
    if has_closed_forms(engine):
        return engine.robustness(rows[: _CLOSED_FORM_BLOCKS * engine.block_rows])
    return _measured(_change_sizes, engine, rows)


@working("Sorting")
def order_of(name: str, selection: Selection, class_names: list[str]) -> Indices:
    """The positions of the rows to step through. Sorted orders take as many rows as is quick."""
    engine = selection.model
    rows = selection.rows
    wanted = selection.wanted
    if name == "all":
        return np.arange(len(rows))
    if name == "shortest reason":
        return np.argsort(_measured(_reason_lengths, engine, rows), kind="stable")
    if name == "most fragile":
        return np.argsort(_fragility(engine, rows), kind="stable")
    test = Filter.named(name, class_names, wanted is not None)
    if test is not None:
        return np.flatnonzero(test.passes(engine.decide(rows), wanted))
    examples = orders(class_names, wanted is not None)
    if wanted is not None:
        examples.append(confusion_name(*class_names[:2]))
    raise ValueError(f"the rows can be taken in orders such as {examples}, not {name!r}.")


def place_among(order: Indices, row: int) -> str:
    """Such as "3 of 42". It is empty if the row is not in the order."""
    places = np.flatnonzero(order == row)
    return f"{places[0] + 1:,} of {len(order):,}" if len(places) else ""


def stepped(order: Indices, row: int, by: int) -> int:
    """The row some steps on, wrapping round. From outside a filter, a step goes to its nearest."""
    places = np.flatnonzero(order == row)
    if len(places):
        place = places[0] + by
    elif (np.diff(order) > 0).all():
        place = order.searchsorted(row) + (by - 1 if by > 0 else by)
    else:
        place = 0
    return int(order[place % len(order)])
