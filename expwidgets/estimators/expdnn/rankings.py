"""A network's findings about its inputs, named for the user."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis.weights import Weights
from ...data.arrays import Array
from ...data.wording import listing
from ...encoding.encoder import Encoder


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
    ranking: tuple[Hashable, ...]
    metric: str

    @property
    def enough(self) -> list[Hashable]:
        """The fewest leading columns that score within 0.01 of the best."""
        count = self.counts[np.argmax(self.scores >= self.scores.max() - 0.01)]
        return list(self.ranking[:count])

    def __repr__(self) -> str:
        lines = [f"features  {'test ' + self.metric:>13}  adds"]
        for start, end, score in zip([0, *self.counts], self.counts, self.scores, strict=False):
            lines.append(f"{end:8,}{score:15.2f}  {listing(self.ranking[start:end], 3)}")
        lines.append(f"The top {len(self.enough):,} come within 0.01 of the best.")
        return "\n".join(lines)

    def plot(self, ax: Any = None) -> Any:
        from matplotlib import pyplot

        ax = ax or pyplot.figure(layout="constrained").add_subplot()
        ax.plot(self.counts, self.scores, "o-")
        ax.axvline(len(self.enough), color="grey", linestyle=":", label="enough")
        ax.legend(frameon=False, loc="lower right")
        ax.set(xlabel="features kept", ylabel=f"test {self.metric}")
        if self.counts.tolist() == list(range(1, len(self.counts) + 1)):
            names = [f"+ {name}" for name in self.ranking[: len(self.counts)]]
            ax.set_xticks(self.counts, names, rotation=35, ha="right", parse_math=False)
        return ax
