"""A two-class card tried on rows: how each score turned out, and what a cutoff there would do."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.frames import frame_of
from ..logic.neurons.card import Card
from .printing import Grid, Sheet, percent

_MOST_LINES = 25


@dataclass(frozen=True, eq=False, repr=False)
class Cutoffs(Sheet):
    label: Any
    """The second class, which high scores get."""
    threshold: int
    auc: float
    columns: dict[str, Array]
    """A cell for each score, or band of scores, from the highest down."""

    @staticmethod
    def of(card: Card, label: Any, scores: Array, is_label: Array) -> "Cutoffs":
        from sklearn.metrics import roc_auc_score

        if is_label.all() or not is_label.any():
            raise ValueError("y needs rows of both classes to try a cutoff on.")
        starts, threshold = np.unique(scores), int(card.neuron.threshold)
        if len(starts) > _MOST_LINES:
            edges = np.quantile(scores, np.arange(_MOST_LINES) / _MOST_LINES, method="lower")
            starts = np.union1d(edges, starts[starts >= threshold][:1])
        line = len(starts) - starts.searchsorted(scores, "right")
        rows, hits = np.bincount(line), np.bincount(line, is_label)
        granted, deserving = rows.cumsum(), hits.cumsum()
        columns = {
            "score": starts[::-1],
            "rows": rows,
            "chance": card.probabilities(starts[::-1])[:, 1],
            "labelled": hits / rows,
            "granted": granted / granted[-1],
            "precision": deserving / granted,
            "wrongly denied": 1 - deserving / deserving[-1],
            "wrongly granted": (granted - deserving) / (granted - deserving)[-1],
        }
        return Cutoffs(label, threshold, float(roc_auc_score(is_label, scores)), columns)

    def to_frame(self) -> Any:
        """The table as a pandas frame, by score."""
        return frame_of(self.columns).set_index("score")

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        own, label = self.columns, self.label
        lowest = own["score"][own["score"] >= self.threshold][-1:]
        titles = {
            "labelled": f"Labelled {label}",
            "granted": f"Get {label}",
            "precision": "Rightly",
            "wrongly denied": "Wrongly denied",
            "wrongly granted": "Wrongly granted",
        }
        table = {
            "From score": [f"{score}{' (now)' * (score in lowest)}" for score in own["score"]],
            "Rows": [f"{count:,}" for count in own["rows"]],
            f"Chance of {label}": map(percent, own["chance"]),
            **{title: map("{:.1%}".format, own[name]) for name, title in titles.items()},
        }
        headline = (
            f"The AUC is {self.auc:.3f} on these {own['rows'].sum():,} rows, of which "
            f"{own['precision'][-1]:.1%} are labelled {label}."
        )
        note = (
            "Rows and labels are of each line alone. The last four columns are of a cutoff at that "
            f"line: who would get {label}, and how many of them rightly."
        )
        return [headline, Grid.of(table)], [note]
