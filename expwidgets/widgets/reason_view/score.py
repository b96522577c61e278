"""How a row's score is made: each feature's points, their total, and the chances."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats, Integers
from ..drawing import minus
from ..framing import Framing
from ..selection import Selection

_MOST_CLASSES = 3
# The browser adds points as floats, which is exact below this.
_MOST_POINTS = 2**53


class Tally(NamedTuple):
    """The points of one score. The start and the features' points add up to the total."""

    points: Integers
    start: int
    total: int
    title: str


class Gauge(NamedTuple):
    """Where a two-class score lies among all possible scores."""

    lowest: int
    highest: int
    threshold: int
    score: int


class Chance(NamedTuple):
    name: str
    share: float
    text: str
    is_predicted: bool


@dataclass(frozen=True)
class Score:
    sentence: list[str]
    """How near the decision was. Every second part is stressed."""
    chances: list[Chance]
    tally: Tally | None = None
    gauge: Gauge | None = None


def _number(points: int) -> str:
    return minus(f"{points:,}")


def _points(points: int) -> str:
    return f"{_number(points)} point{'' if abs(points) == 1 else 's'}"


def _percentage(share: float) -> str:
    """A chance is never rounded to a certainty."""
    if 0 < share < 0.001:
        return "< 0.1%"
    if share > 0.999:
        return "> 99.9%"
    return f"{share:.1%}"


def _leading_classes(values: Floats | Integers, selection: Selection) -> list[int]:
    """The predicted class, its nearest rivals, and the row's label."""
    predicted = selection.query.class_index
    ranking = np.argsort(-values, kind="stable").tolist()
    ranking.remove(predicted)
    leading = [predicted, *ranking[: _MOST_CLASSES - 1]]
    if selection.label_index is not None and selection.label_index not in leading:
        leading.append(selection.label_index)
    return leading


def _chances(shares: Floats, selection: Selection, names: list[str]) -> list[Chance]:
    shown = [1] if len(names) == 2 else _leading_classes(shares, selection)
    predicted = selection.query.class_index
    return [
        Chance(names[i], float(shares[i]), _percentage(shares[i]), i == predicted) for i in shown
    ]


def _tied_chances(shares: Floats, predicted: int, names: list[str]) -> list[str]:
    rivals = [i for i in np.flatnonzero(shares == shares[predicted]).tolist() if i != predicted]
    if not rivals:
        return []
    winner = names[predicted]
    return [
        "The chances of ",
        winner,
        " and ",
        names[rivals[0]],
        " tie. The model picks ",
        winner,
        ".",
    ]


def _against_threshold(gauge: Gauge, name: str) -> list[str]:
    if gauge.score < gauge.threshold:
        opening = f"Score {_number(gauge.score)}, short of the {_points(gauge.threshold)} that "
        return [opening, name, " needs."]
    tie = ", just at the threshold" if gauge.score == gauge.threshold else ""
    opening = f"Score {_number(gauge.score)}{tie}. It predicts "
    return [opening, name, f" at {_points(gauge.threshold)} or more."]


def _against_rivals(totals: Integers, selection: Selection, names: list[str]) -> list[str]:
    predicted, rival, *others = _leading_classes(totals, selection)
    best = _points(totals[predicted])
    if totals[predicted] == totals[rival]:
        parts = ["Classes ", names[predicted], " and ", names[rival]]
        parts.append(f" tie at {best}, and a tie goes to the earlier class.")
    else:
        parts = ["Class ", names[predicted], f" has {best}, and class ", names[rival]]
        parts.append(f" has {_number(totals[rival])}.")
    label = selection.label_index
    if label in others:
        parts[-1] += " Class "
        parts += [names[label], f", the label, has {_number(totals[label])}."]
    return parts


def score_of(selection: Selection, framing: Framing) -> Score:
    """All that the engine offers of its points and probabilities, for the input on screen."""
    row = selection.codes[None]
    if framing.regressor is not None:
        if framing.cutoff is None:
            return Score([], [])
        number = framing.number_text(framing.regressor.predictions(row)[0])
        return Score(["The prediction is ", number, "."], [])

    engine = selection.model
    names = framing.class_names
    predicted = selection.query.class_index
    shares = engine.probabilities(row)
    chances = [] if shares is None else _chances(shares[0], selection, names)
    neuron = engine.neuron
    if neuron is None or not neuron.is_whole:
        return Score([] if shares is None else _tied_chances(shares[0], predicted, names), chances)

    features = np.arange(len(selection.codes))
    if engine.points is not None:
        points = engine.points[features, selection.codes]
        tally = Tally(points, 0, int(points.sum()), "Score")
        moves = engine.points[engine.support] - points[engine.support, None]
        lowest = tally.total + int(moves.min(axis=1).sum())
        highest = tally.total + int(moves.max(axis=1).sum())
        gauge = Gauge(lowest, highest, int(neuron.threshold), tally.total)
        sentence = _against_threshold(gauge, names[1])
    else:
        totals = neuron.scores(row)[0] - neuron.threshold
        points = neuron.points[predicted, features, selection.codes]
        total = int(totals[predicted])
        tally = Tally(points, total - int(points.sum()), total, f"Score of {names[predicted]}")
        gauge = None
        sentence = _against_rivals(totals, selection, names)
    if np.abs(points).sum() + abs(tally.start) >= _MOST_POINTS:
        return Score(sentence, chances)
    return Score(sentence, chances, tally, gauge)
