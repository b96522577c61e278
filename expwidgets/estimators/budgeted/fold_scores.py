"""How well each budget does on the rows that a fold holds out."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer

from ...analysis.cutoffs import area_under_curve
from ...data.arrays import Floats, Indices, Integers
from ...data.wording import plain
from ...logic.neurons.card import Card, mean_log_loss
from .encoded_rows import Training


def _mean_auc(chances: Floats, truth: Indices, weights: Floats) -> float:
    """The AUC of each class against the rest, averaged. It is NaN if a class has no row."""
    classes = range(chances.shape[1]) if chances.shape[1] > 2 else [1]
    aucs = [area_under_curve(chances[:, index], truth == index, weights) for index in classes]
    return float(np.mean(aucs))


class _CardOnScores(ClassifierMixin, BaseEstimator):
    """A card as scikit-learn's scorers take it. Its input is the rows' scores."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.classes_ = card.neuron.classes

    def predict(self, scores: Integers) -> Indices:
        return self.card.predictions(scores)

    def predict_proba(self, scores: Integers) -> Floats:
        return self.card.probabilities(scores)


def fold_scores(
    training: Training,
    fold: tuple[Indices, Indices],
    budgets: Sequence[int],
    scoring: str,
    cutoff: float | None,
) -> tuple[list[float], list[float]]:
    """Each budget's score and its AUC, when fitted on one side of a fold and tried on the other."""
    train, test = fold
    inside = training.on(train)
    if not inside.counts.rows.all():
        label = plain(inside.counts.classes[inside.counts.rows.argmin()])
        raise ValueError(f"a fold leaves no row of class {label!r} to train on. It has too few.")
    classes = np.arange(len(inside.counts.classes))
    codes = training.codes[test]
    truth = training.class_indices[test]
    weights = training.row_weights[test]
    scores = []
    aucs = []
    solution = None
    for budget in budgets:
        solution = inside.solve_from(solution, budget)
        card = solution.card(training.domain, classes, cutoff)
        row_scores = card.neuron.scores(codes)
        chances = card.probabilities(row_scores)
        aucs.append(_mean_auc(chances, truth, weights))
        if scoring == "neg_log_loss":
            scores.append(-mean_log_loss(chances, truth, weights))
        elif scoring == "roc_auc":
            scores.append(aucs[-1])
        else:
            scorer = get_scorer(scoring)
            scores.append(scorer(_CardOnScores(card), row_scores, truth, sample_weight=weights))
    return scores, aucs
