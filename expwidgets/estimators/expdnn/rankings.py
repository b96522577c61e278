"""A network's findings about its inputs, named for the user."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis.weights import Weights
from ...data.arrays import Floats, Integers
from ...data.wording import listing
from ...encoding.encoder import Encoder
from .plans import is_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _named(
    encoder: Encoder, bars: Iterable[tuple[int, str]], values: Floats, **details: Any
) -> Weights:
    """`bars` has the position in X of each value's column, and the value's name."""
    schema = encoder.schema_
    places, names = zip(*bars, strict=True)
    columns = tuple(schema.names[place] for place in places)
    features = np.array([encoder.domain_.feature_at(place) for place in places])
    return Weights(names, values, schema.image_shape, columns=columns, features=features, **details)


def per_input(encoder: Encoder, weights: Floats, **details: Any) -> Weights:
    return _named(encoder, encoder.outputs_, weights, **details)


def per_column(encoder: Encoder, importances: Floats, spread: Floats, **details: Any) -> Weights:
    columns = enumerate(map(str, encoder.schema_.names))
    return _named(encoder, columns, importances, spread=spread, **details)


def curve_counts(counts: Sequence[int] | None, ranked: int) -> Integers:
    """The numbers of leading columns to try, out of this many that are ranked."""
    if counts is None:
        if ranked <= 16:
            return np.arange(1, ranked + 1)
        return np.unique(np.geomspace(1, ranked, 12).round()).astype(int)
    if np.ndim(counts) != 1 or not len(counts) or not all(map(is_count, counts)):
        raise ValueError(f"counts must be whole numbers from 1, such as [1, 2, 4]: {counts!r}.")
    return np.unique(np.minimum(counts, ranked))


@dataclass(frozen=True, eq=False, repr=False)
class ScoreCurve:
    """The score on test rows of networks trained on only the most important features.

    Attributes
    ----------
    counts : array
        How many leading columns each network had.
    scores : array
        Each network's score.
    ranking : tuple
        The columns' names, the most important first.
    metric : str
        "accuracy" or "R²".

    Examples
    --------
    >>> import expwidgets as ew
    >>> X = [[a, b] for a in range(10) for b in range(10)]
    >>> y = [3 * a + b for a, b in X]
    >>> net = ew.ExpDNNRegressor(epochs=150, random_state=0).fit(X, y)
    >>> curve = net.score_curve(X, y, test=(X, y))
    >>> curve.enough, curve.metric
    (['x0', 'x1'], 'R²')
    """

    counts: Integers
    scores: Floats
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

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the score against the number of columns.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import expwidgets as ew
        >>> from matplotlib.figure import Figure
        >>> X, y = ew.datasets.expdnn_case("3")
        >>> net = ew.ExpDNNClassifier(epochs=60, random_state=0).fit(X, y)
        >>> net.score_curve(X, y, test=(X, y)).plot(Figure().add_subplot()).get_ylabel()
        'test accuracy'
        """
        from matplotlib import pyplot

        if ax is None:
            ax = pyplot.figure(layout="constrained").add_subplot()
        ax.plot(self.counts, self.scores, "o-")
        ax.axvline(len(self.enough), color="grey", linestyle=":", label="enough")
        ax.legend(frameon=False, loc="lower right")
        ax.set(xlabel="features kept", ylabel=f"test {self.metric}")
        if self.counts.tolist() == list(range(1, len(self.counts) + 1)):
            names = [f"+ {name}" for name in self.ranking[: len(self.counts)]]
            ax.set_xticks(self.counts, names, rotation=35, ha="right", parse_math=False)
        return ax
