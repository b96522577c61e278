"""Ways through many rows: orders to browse them in, and a few reasons that cover most."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.arrays import Array
from ...logic.engine import Engine
from ...logic.reason import Reason
from ...progress import working

_LISTED, _JUDGED_ON = 5, 2000


def affordable(model: Engine, blocks: int) -> int:
    """How many rows can be explained in about the time of this many blocks of work."""
    return blocks * model.block_rows


def orders(model: Engine, has_labels: bool) -> list[str]:
    by_class = [f"predicted {label}" for label in model.labels]
    return ["all", *by_class, *["mistakes"] * has_labels, "shortest reason", "most fragile"]


def confusion_name(label: Any, prediction: Any) -> str:
    return f"{label} taken for {prediction}"


@working("Sorting")
def order_of(name: str, model: Engine, rows: Array, wanted: Array | None) -> Array:
    """The positions of the rows to step through. Sorted orders take as many rows as is quick.

    `wanted` is the class number of each row's label.
    """
    if name == "all":
        return np.arange(len(rows))
    if name == "shortest reason":
        blocks = np.array_split(rows[: affordable(model, 10)], 10)
        lengths = [
            len(reason) for block in blocks for reason in model.reasons(block) if reason is not None
        ]
        return np.argsort(lengths, kind="stable")
    if name == "most fragile":
        return np.argsort(model.robustness(rows[: affordable(model, 400)]), kind="stable")
    leaves, named = model.decide(rows), orders(model, wanted is not None)
    if name in named:
        return np.flatnonzero(
            leaves != wanted if name == "mistakes" else leaves == named.index(name) - 1
        )
    if wanted is not None:
        for (own, label), (class_index, prediction) in itertools.product(
            enumerate(model.labels), repeat=2
        ):
            if name == confusion_name(label, prediction):
                return np.flatnonzero((wanted == own) & (leaves == class_index))
        named.append(confusion_name(*model.labels[:2]))
    raise ValueError(f"the rows can be taken in orders such as {named}, not {name!r}.")


@dataclass(frozen=True)
class Rule:
    """A row's reason, with the share of rows that it covers and its accuracy on those."""

    row: int
    reason: Reason
    coverage: float
    accuracy: float | None


@dataclass(frozen=True)
class Overview:
    mean_length: float
    explained: int
    """How many rows, evenly spread, gave their reasons."""
    rules: list[Rule]
    judged: int
    """How many rows, evenly spread, the rules' shares are of."""
    covered: float

    @staticmethod
    def of(model: Engine, rows: Array, labels: Array | None) -> "Overview":
        """Of a sample's reasons, greedily take those that cover the most rows not yet covered."""

        def spread(count: int) -> Array:
            return np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)

        sample, judged = spread(min(100, affordable(model, 1))), spread(_JUDGED_ON)
        reasons = [reason for reason in model.reasons(rows[sample]) if reason is not None]
        codes = np.asfortranarray(rows[judged])
        firsts = {
            reason: row
            for row, reason in reversed(list(zip(sample.tolist(), reasons, strict=True)))
        }
        options = sorted(
            (row, reason.rows_covered(codes), reason) for reason, row in firsts.items()
        )
        open_rows, rules = np.ones(len(judged), bool), list[Rule]()
        while len(rules) < _LISTED:
            row, covered, reason = max(options, key=lambda option: int(open_rows[option[1]].sum()))
            if not open_rows[covered].any() or len(covered) < 2:
                break
            open_rows[covered] = False
            right = (
                None
                if labels is None
                else float((labels[judged[covered]] == reason.prediction).mean())
            )
            rules.append(Rule(row, reason, len(covered) / len(judged), right))
        length = float(np.mean([len(reason) for reason in reasons]))
        return Overview(length, len(sample), rules, len(judged), 1 - float(open_rows.mean()))
