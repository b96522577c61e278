"""A two-class card tried on rows: how each score turned out, and what a cutoff there would do."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Floats, Indices, Integers, Label, Mask
from ..data.frames import frame_of
from ..logic.neurons.card import Card
from .printing import Bars, Grid, Sheet, percent

if TYPE_CHECKING:
    import pandas

_MOST_LINES = 25


def area_under_curve(
    scores: Floats | Integers, is_positive: Mask, weights: Floats | None = None
) -> float:
    """The chance that a positive row outscores a negative one, a tie counting as half.

    It is NaN without rows of both kinds. scikit-learn's `roc_auc_score` gives the same number, but
    checks its input for milliseconds, and cross-validation asks for every fold, budget and class.
    """
    ranks = np.unique(scores, return_inverse=True)[1]
    weights = np.ones(len(scores)) if weights is None else weights
    positives = np.bincount(ranks, weights * is_positive)
    negatives = np.bincount(ranks, weights * ~is_positive)
    pairs = positives.sum() * negatives.sum()
    if pairs == 0:
        return np.nan
    outscored = negatives.cumsum() - negatives / 2
    return float(positives @ outscored / pairs)


def _band_starts(scores: Integers, threshold: int) -> Integers:
    """The lowest score of each line, rising. No band lies across the threshold."""
    distinct = np.unique(scores)
    if len(distinct) <= _MOST_LINES:
        return distinct
    quantiles = np.quantile(scores, np.arange(_MOST_LINES) / _MOST_LINES, method="lower")
    return np.union1d(quantiles, distinct[distinct >= threshold][:1])


@dataclass(frozen=True, eq=False, repr=False)
class Cutoffs(Sheet):
    """What `BudgetedNeuron.cutoffs` found.

    Attributes
    ----------
    label : class label
        The class that the table speaks of: the favourable one if given, else `classes_[1]`.
    threshold : int
        The card's `threshold_`.
    auc : float
        The area under the ROC curve on these rows.
    columns : dict of str to array
        A cell for each score, or band of scores, from the likeliest to get `label` down.

    Examples
    --------
    >>> import expwidgets as ew
    >>> X, y = ew.datasets.poster_example()
    >>> found = ew.BudgetedNeuron.as_published(budget=5).fit(X, y).cutoffs(X, y)
    >>> round(found.auc, 2)
    0.95
    """

    label: Label
    threshold: int
    auc: float
    columns: dict[str, Floats | Integers]
    _high_scores_get_label: bool

    @staticmethod
    def of(card: Card, scores: Integers, truth: Indices, favourable: int | None) -> "Cutoffs":
        """`truth` and `favourable` are class indices. With None, no class is called granted."""
        class_index = 1 if favourable is None else favourable
        labels = card.neuron.classes.tolist()
        label = labels[class_index]
        has_label = truth == class_index
        if has_label.all() or not has_label.any():
            raise ValueError("y needs rows of both classes to try a cutoff on.")

        # Negated scores rise towards the first class, so one calculation serves both classes.
        sign = 1 if class_index == 1 else -1
        threshold = int(card.neuron.threshold)
        towards_label = sign * scores
        starts = _band_starts(towards_label, threshold if class_index == 1 else 1 - threshold)
        line = len(starts) - starts.searchsorted(towards_label, "right")
        line_scores = sign * starts[::-1]
        rows = np.bincount(line)
        labelled = np.bincount(line, has_label)
        getting = rows.cumsum()
        rightly = labelled.cumsum()
        wrongly = getting - rightly

        if favourable is None:
            names = [
                f"get {label}",
                f"{label} taken for {labels[0]}",
                f"{labels[0]} taken for {label}",
            ]
        else:
            names = ["granted", "wrongly denied", "wrongly granted"]
        columns = {
            "score": line_scores,
            "rows": rows,
            "chance": card.probabilities(line_scores)[:, class_index],
            "labelled": labelled / rows,
            names[0]: getting / getting[-1],
            "precision": rightly / getting,
            names[1]: 1 - rightly / rightly[-1],
            names[2]: wrongly / wrongly[-1],
        }
        auc = area_under_curve(towards_label, has_label)
        return Cutoffs(label, threshold, auc, columns, class_index == 1)

    def to_frame(self) -> "pandas.DataFrame":
        """The table, by score.

        Returns
        -------
        pandas.DataFrame
            With `favourable=`, its columns speak of granting and denying, as an audit's do.
            Without it they name the classes.

        Examples
        --------
        >>> import expwidgets as ew
        >>> X, y = ew.datasets.poster_example()
        >>> neuron = ew.BudgetedNeuron(5).fit(X, y)
        >>> list(neuron.cutoffs(X, y).to_frame())[3:]
        ['get 1', 'precision', '1 taken for 0', '0 taken for 1']
        >>> list(neuron.cutoffs(X, y, favourable=0).to_frame())[3:]
        ['granted', 'precision', 'wrongly denied', 'wrongly granted']
        """
        return frame_of(self.columns).set_index("score")

    @property
    def _present_line(self) -> int | None:
        """The last line that gets the class at present, if any does."""
        reaches = self.columns["score"] >= self.threshold
        lines_getting = int(np.count_nonzero(reaches == self._high_scores_get_label))
        return lines_getting - 1 if lines_getting else None

    def _score_cells(self) -> list[str]:
        cells = [str(score) for score in self.columns["score"]]
        if self._present_line is not None:
            cells[self._present_line] += " (now)"
        return cells

    def _parts(self) -> tuple[list[str | Grid], list[str]]:
        label = self.label
        _, rows, chance, labelled, getting, precision, missed, mistaken = self.columns.values()
        errors = list(self.columns)[-2:]
        if "granted" in self.columns:
            errors = [name.capitalize() for name in errors]
        shares = {
            f"Labelled {label}": labelled,
            f"Get {label}": getting,
            "Rightly": precision,
            errors[0]: missed,
            errors[1]: mistaken,
        }
        table = {
            "From score" if self._high_scores_get_label else "Up to score": self._score_cells(),
            "Rows": [f"{count:,}" for count in rows],
            f"Chance of {label}": [percent(value) for value in chance],
        }
        for title, values in shares.items():
            table[title] = [f"{value:.1%}" for value in values]
        headline = (
            f"The AUC is {self.auc:.3f} on these {rows.sum():,} rows, of which "
            f"{precision[-1]:.1%} are labelled {label}."
        )
        note = (
            "Rows and labels are of each line alone. The last four columns are of a cutoff at that "
            f"line: who would get {label}, and how many of them rightly."
        )
        grid = replace(Grid.of(table), bars={3: Bars.of_shares(labelled)})
        if self._present_line is not None:
            grid = replace(grid, marked=grid.cells_of(self._present_line))
        return [headline, grid], [note]
