"""Which classes a model takes for which."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...analysis.groups import tally
from ...data.arrays import Array
from ..drawing import counted
from ..reason_view.browsing import confusion_name

_MOST_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Confusions:
    labels: list[Any]
    counts: Array
    """Rows by label and by prediction."""
    rows: int
    """All the rows, those with a label that the model lacks too."""

    @staticmethod
    def of(labels: list[Any], wanted: Array, leaves: Array) -> "Confusions":
        counts = tally(wanted + 1, leaves, (len(labels) + 1, len(labels)))
        return Confusions(labels, counts[1:], len(leaves))

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.rows)

    @property
    def figure(self) -> tuple[str, str]:
        return f"{self.accuracy:.1%}", f"accurate on the {counted(self.rows, 'row')} shown"

    @cached_property
    def matrix(self) -> dict[str, Any]:
        """As the browser draws it, cut to the classes in the commonest mistakes."""
        counts, labels = self.counts, self.labels
        wrong = counts - np.diag(counts.diagonal())
        pairs = np.column_stack(np.divmod(np.argsort(-wrong.ravel(), kind="stable"), len(labels)))
        shown = sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:_MOST_CLASSES])
        worst = [
            f"{confusion_name(labels[a], labels[b])} ({wrong[a, b]:,})"
            for a, b in pairs[:3]
            if wrong[a, b]
        ]
        title = counted(self.rows - int(counts.trace()), "mistake")
        return {
            "title": title
            + f"; {len(shown)} of {len(labels)} classes" * (len(shown) < len(labels)),
            "worst": ", ".join(worst) if len(labels) > 2 else "",
            "classes": [str(labels[leaf]) for leaf in shown],
            "counts": counts[np.ix_(shown, shown)].tolist(),
            "orders": [[confusion_name(labels[a], labels[b]) for b in shown] for a in shown],
        }
