"""Which classes a model takes for which."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...analysis.groups import tally
from ...data.arrays import Indices, Integers
from ..class_names import short_names
from ..drawing import counted
from ..export import State
from ..reason_view.browsing import confusion_name

_MOST_CLASSES = 12
_MOST_NAMED = 3
_MOST_CHARACTERS = 16


@dataclass(frozen=True, eq=False)
class Confusions:
    names: list[str]
    counts: Integers
    """Rows by label and by prediction."""

    @staticmethod
    def of(names: list[str], wanted: Indices, predicted: Indices) -> "Confusions":
        return Confusions(names, tally(wanted, predicted, (len(names), len(names))))

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @cached_property
    def _commonest_first(self) -> Indices:
        """Every pair of a label and a prediction, by how many mistakes it has: (pairs, 2)."""
        mistakes = self.counts - np.diag(self.counts.diagonal())
        order = np.argsort(-mistakes.ravel(), kind="stable")
        return np.column_stack(np.divmod(order, len(self.names)))

    def _name(self, label: int, prediction: int) -> str:
        return confusion_name(self.names[label], self.names[prediction])

    @property
    def worst(self) -> str:
        """The commonest mistakes in words, where there are more than two classes."""
        if len(self.names) <= 2:
            return ""
        return ", ".join(
            f"{self._name(label, prediction)} ({self.counts[label, prediction]:,})"
            for label, prediction in self._commonest_first[:_MOST_NAMED]
            if label != prediction and self.counts[label, prediction]
        )

    @cached_property
    def matrix(self) -> State:
        """As the browser draws it, cut to the classes in the commonest mistakes."""
        classes = list(dict.fromkeys(self._commonest_first.ravel().tolist()))
        shown = sorted(classes[:_MOST_CLASSES])
        title = counted(int(self.counts.sum() - self.counts.trace()), "mistake")
        if len(shown) < len(classes):
            title += f"; {len(shown)} of {len(classes)} classes"
        names = [self.names[class_index] for class_index in shown]
        return {
            "title": title,
            "classes": names,
            "short": short_names(names, _MOST_CHARACTERS),
            "counts": self.counts[np.ix_(shown, shown)].tolist(),
            "orders": [[self._name(label, prediction) for prediction in shown] for label in shown],
        }
