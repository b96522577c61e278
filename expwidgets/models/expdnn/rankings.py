"""A network's findings about its inputs, named for the user."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.columns import Array
from ..encoder import Encoder
from ..weights import Weights


def _named(encoder: Encoder, outputs: Any, values: Array, **details: Any) -> Weights:
    schema, (places, names) = encoder.schema_, zip(*outputs, strict=True)
    columns = tuple(schema.names[place] for place in places)
    features = np.array([encoder.domain_.feature_at(place) for place in places])
    return Weights(names, values, schema.image_shape, columns=columns, features=features, **details)


def per_input(encoder: Encoder, weights: Array, **details: Any) -> Weights:
    return _named(encoder, encoder.outputs_, weights, **details)


def per_column(encoder: Encoder, importances: Array, spread: Array, **details: Any) -> Weights:
    columns = enumerate(map(str, encoder.schema_.names))
    return _named(encoder, columns, importances, spread=spread, **details)


@dataclass(frozen=True, eq=False, repr=False)
class ScoreCurve:
    """The score on test rows of networks trained on only the most important features."""

    counts: Array
    scores: Array

    def __repr__(self) -> str:
        rows = (f"{n:8,}{score:12.2f}" for n, score in zip(self.counts, self.scores, strict=True))
        return "\n".join(["features  test score", *rows])

    def plot(self, ax: Any = None) -> Any:
        from matplotlib import pyplot

        ax = ax or pyplot.figure(layout="constrained").add_subplot()
        ax.plot(self.counts, self.scores, "o-")
        ax.set(xlabel="features kept", ylabel="test score")
        return ax
