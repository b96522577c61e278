"""What a dashboard says of one model over all the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...data.arrays import Codes, ModelLike
from ...data.wording import written
from ...logic.diagrams.circuit import Circuit
from ...logic.engine import Engine
from ..drawing import counted
from ..export import State
from ..framing import Framing, Truth
from ..reason_view.browsing import has_closed_forms
from .confusions import Confusions
from .overview import Overview, Rule

# An engine that must search has small blocks of work, and one would be too few rows to go by.
_SEARCHED_BLOCKS = 4
# Reasons that cover less than this share of the rows between them are not worth a list.
_LEAST_COVERED = 0.03
_MOST_LISTED = 5
_FEW_LISTED = 3


class Figure(NamedTuple):
    value: str
    caption: str


class CircuitOrNote(NamedTuple):
    circuit: Circuit | None = None
    note: str = ""
    """Why there is none, and how to get one."""


@dataclass(frozen=True, eq=False)
class ModelSummary:
    model: ModelLike
    framing: Framing
    rows: Codes
    truth: Truth
    has_weights: bool

    @property
    def engine(self) -> Engine:
        return self.framing.engine

    @cached_property
    def overview(self) -> Overview:
        is_searched = not self.has_weights or not has_closed_forms(self.engine)
        return Overview.of(self.engine, self.rows, _SEARCHED_BLOCKS if is_searched else 1)

    @cached_property
    def confusions(self) -> Confusions | None:
        if self.truth.wanted is None:
            return None
        predicted = self.engine.decide(self.rows)
        return Confusions.of(self.framing.class_names, self.truth.wanted, predicted)

    @property
    def fills_the_screen(self) -> bool:
        """Whether it has an image and a matrix of many classes, which leave a laptop no room."""
        has_many = self.truth.wanted is not None and len(self.framing.class_names) > 2
        return has_many and self.engine.domain.image_shape is not None

    @cached_property
    def drawing(self) -> CircuitOrNote:
        """The circuit, if the engine has one at hand."""
        engine = self.engine
        if not has_closed_forms(engine) or not self.framing.class_names:
            return CircuitOrNote()
        if len(engine.labels) > 2:
            note = "A circuit is one class against the rest: ew.CircuitView(model, X, label=...)."
            return CircuitOrNote(note=note)
        if engine.points is not None and not engine.compiles_quickly:
            return CircuitOrNote(
                note="This circuit is large. To build and see it: ew.CircuitView(model, X)."
            )
        try:
            return CircuitOrNote(engine.circuit(1))
        except ValueError as error:
            return CircuitOrNote(note=f"No circuit: {error}")

    def _score(self) -> Figure | None:
        shown = f"on the {counted(len(self.rows), 'row')} shown"
        if self.confusions is not None:
            return Figure(f"{self.confusions.accuracy:.1%}", f"accurate {shown}")
        if self.framing.regressor is None or self.truth.labels is None:
            return None
        errors = np.abs(self.framing.regressor.predictions(self.rows) - self.truth.labels)
        return Figure(self.framing.number_text(errors.mean()), f"mean error {shown}")

    @cached_property
    def figures(self) -> list[Figure]:
        overview = self.overview
        noun = "pixels" if self.engine.domain.image_shape else "features"
        sample = counted(len(overview.sample), "row")
        figures = [
            self._score(),
            Figure(f"{overview.mean_length:.1f}", f"{noun} per reason, on {sample}"),
        ]
        if self.framing.within is not None:
            figures.append(Figure(f"±{written(self.framing.within)}", "allowed by each reason"))
        if self.drawing.circuit is not None:
            figures.append(Figure(f"{self.drawing.circuit.size:,}", "circuit size"))
        return [figure for figure in figures if figure is not None]

    @property
    def state(self) -> State:
        """The figures and the tables, as the browser draws them."""
        return {
            "figures": self.figures,
            "rules": self.rules,
            "mistakes": None if self.confusions is None else self.confusions.matrix,
            "hasCircuit": self.drawing.circuit is not None,
        }

    @property
    def point(self) -> State:
        """Its place in the plot of accuracy against the length of a reason."""
        accuracy = None if self.confusions is None else self.confusions.accuracy
        return {"length": self.overview.mean_length, "accuracy": accuracy}

    def _line_of(self, rule: Rule) -> State:
        reason = rule.reason
        cells = [
            self.framing.name_of(reason.prediction),
            f"{len(rule.covered) / len(self.overview.judged):.1%}",
        ]
        if self.truth.wanted is not None:
            class_index = self.engine.labels.index(reason.prediction)
            cells.append(f"{np.mean(self.truth.wanted[rule.covered] == class_index):.1%}")
        text = counted(len(reason), "pixel") if reason.domain.image_shape else str(reason)
        return {"row": rule.row, "text": text, "cells": cells}

    @property
    def saved_rules(self) -> State | None:
        """The rules for a snapshot. They lead to no row, and hold no row's own numbers."""
        if self.rules is None or self.engine.domain.has_numbers:
            return None
        listed = [{**line, "row": None} for line in self.rules["listed"]]
        return {**self.rules, "listed": listed}

    @cached_property
    def rules(self) -> State | None:
        """The table of the reasons that cover the most rows. None if they cover few."""
        rules = self.overview.rules(_FEW_LISTED if self.fills_the_screen else _MOST_LISTED)
        judged = len(self.overview.judged)
        covered = len({row for rule in rules for row in rule.covered.tolist()})
        if covered < _LEAST_COVERED * judged:
            return None
        share = f"{covered / judged:.0%} of {counted(judged, 'row')}"
        title = f"{counted(len(rules), 'reason')} for {share}"
        headings = ["Reason", "Predicts", "Covers"]
        if self.truth.wanted is not None:
            headings.append("Accurate")
        return {
            "title": title,
            "headings": headings,
            "listed": [self._line_of(rule) for rule in rules],
        }
