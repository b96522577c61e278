"""A model tried on labelled rows. Every figure of a review is worked out from this."""

from dataclasses import dataclass

import numpy as np

from ...data.arrays import Codes, ColumnLike, Floats, Indices, Label, ModelLike, TableLike
from ...data.table import read_table
from ...data.wording import listing
from ...encoding.targets import class_numbers, known_labels
from ...logic.engine import Engine
from ...logic.neurons.neuron import Neuron
from ..predictors import Predictor
from .pooling import FEWEST, pooled_rare


@dataclass(frozen=True, eq=False)
class Trial:
    labels: list[Label]
    truth: Indices
    decisions: Indices
    """Each row's class by its label, and by the model."""
    chances: Floats | None
    """(rows, classes)"""
    engine: Engine | None
    codes: Codes
    """It has no columns if the model has no engine."""
    favourable: int | None

    @staticmethod
    def of(model: ModelLike, X: TableLike, y: ColumnLike, favourable: Label) -> "Trial":
        if X is None or y is None:
            raise TypeError("a review needs rows and their labels: pass X and y.")
        table = read_table(X)
        if not len(table):
            raise ValueError("X has no rows. Give some to review the model on.")
        predictor = Predictor.of(model, X)
        labels = predictor.labels
        if not labels:
            raise ValueError(
                "a review needs a model that predicts classes. For a regressor, review "
                "ew.wrap(model, X, cutoff=c) with the labels y >= c."
            )
        if favourable is not None and (np.ndim(favourable) or favourable not in labels):
            raise ValueError(
                f"the model has no class {favourable!r}. Choose {listing(labels, 10)}."
            )
        truth = class_numbers(known_labels(X, y, len(table), labels), labels)
        engine = predictor.engine
        if engine is None:
            codes = np.empty((len(table), 0))
            decisions = predictor.outputs(X, len(table))
            chances = None
        else:
            codes = engine.domain.encode(table, engine.support)
            decisions = engine.decide(codes)
            chances = engine.probabilities(codes)
        if chances is None and hasattr(model, "predict_proba"):
            chances = np.asarray(model.predict_proba(X), float)
        class_index = None if favourable is None else labels.index(favourable)
        trial = Trial(labels, truth, decisions, chances, engine, codes, class_index)
        trial._require_enough_rows()
        return trial

    def _require_enough_rows(self) -> None:
        """The rates of a label that one row has would spell that row out, bin by bin."""
        if len(self.outcomes) < 2:
            raise ValueError(
                f"a review needs at least {FEWEST} rows of each of two classes, so that it tells "
                "of no individual. Pass more rows."
            )
        if self.subject is not None and np.count_nonzero(self.truth == self.subject) < FEWEST:
            raise ValueError(
                f"a review needs at least {FEWEST} rows labelled {self.labels[self.subject]!r}, so "
                "that it tells of no individual. Pass more rows."
            )

    @property
    def outcomes(self) -> list[Indices]:
        """The classes that rows are labelled with, the rare ones pooled."""
        return pooled_rare(np.bincount(self.truth, minlength=len(self.labels)))

    @property
    def subject(self) -> int | None:
        """The class that the review speaks of. Among more than two, there may be none."""
        if self.favourable is None and len(self.labels) == 2:
            return 1
        return self.favourable

    @property
    def card(self) -> Neuron | None:
        """The neuron that decides, if its points are whole."""
        neuron = None if self.engine is None else self.engine.neuron
        return neuron if neuron is not None and neuron.is_whole else None

    def ranks(self, class_index: int) -> Floats | None:
        """Numbers that rise with the model's belief in a class. None if it only decides."""
        card = self.card
        if card is not None and card.weights.ndim == 1:
            # Chances round to 0 and 1, where scores still differ.
            return card.scores(self.codes) * (1.0 if class_index else -1.0)
        if self.chances is not None:
            return self.chances[:, class_index]
        if self.engine is None:
            return None
        leads = self.engine.leads(self.codes, class_index)
        return None if np.isin(leads, (-1, 1)).all() or not np.isfinite(leads).all() else leads

    def name_of(self, classes: Indices) -> str:
        return " or ".join(str(self.labels[class_index]) for class_index in classes)
