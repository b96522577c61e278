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
from .confusions import Confusions
from .overview import Overview, Rule

# Where the reasons stand in for weights, it takes more of them to rank the features.
_BLOCKS_FOR_FREQUENCIES = 4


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
        blocks = 1 if self.has_weights else _BLOCKS_FOR_FREQUENCIES
        return Overview.of(self.engine, self.rows, blocks)

    @cached_property
    def confusions(self) -> Confusions | None:
        if self.truth.wanted is None:
            return None
        predicted = self.engine.decide(self.rows)
        return Confusions.of(self.framing.class_names, self.truth.wanted, predicted)

    @cached_property
    def drawing(self) -> CircuitOrNote:
        """The circuit, if the engine has one at hand."""
        engine = self.engine
        if engine.predicts_numbers or engine.domain.has_numbers:
            return CircuitOrNote()
        if len(engine.labels) > 2:
            note = "A circuit is one class against the rest: ew.CircuitView(model, X, label=...)."
            return CircuitOrNote(note=note)
        if not engine.compiles_quickly:
            if engine.points is None:
                return CircuitOrNote()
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

    @cached_property
    def rules(self) -> State | None:
        """The table of the reasons that cover the most rows. None if each covers only its own."""
        rules = self.overview.rules()
        if not rules:
            return None
        judged = len(self.overview.judged)
        covered = len(np.unique(np.concatenate([rule.covered for rule in rules])))
        share = f"{covered / judged:.0%} of {counted(judged, 'row')}"
        title = f"{counted(len(rules), 'reason')} for {share}"
        headings = [title, "Predicts", "Covers"]
        if self.truth.wanted is not None:
            headings.append("Accurate")
        return {"headings": headings, "listed": [self._line_of(rule) for rule in rules]}
