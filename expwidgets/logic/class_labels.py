"""The user's labels as class numbers."""

import numpy as np

from ..data.arrays import Label
from ..data.wording import listing
from .decision import Decision


def class_index_of(decision: Decision, label: Label) -> int:
    """A label's class number. None stands for the second of two."""
    labels = np.asarray(decision.classes).tolist()
    if label is None:
        if len(labels) != 2:
            raise ValueError(
                f"this model has {len(labels)} classes, and this takes one against the rest. "
                f"Choose one with label=: {listing(labels, 10)}."
            )
        label = labels[1]
    matches = np.flatnonzero([known == label for known in decision.classes])
    if np.ndim(label) or len(matches) != 1:
        raise ValueError(f"the model has no class {label!r}. Choose {listing(labels, 10)}.")
    return int(matches[0])
