"""Ways through many rows: orders to browse them in, and a few reasons that cover most."""

from dataclasses import dataclass

import numpy as np

from ..data.columns import Array
from ..logic.prover import Prover
from ..logic.reason import Reason

_LISTED, _JUDGED_ON = 5, 2000


def affordable(model: Prover, blocks: int) -> int:
    """How many rows can be explained in about the time of this many blocks of work."""
    return blocks * model.block_rows


def orders(model: Prover, has_labels: bool) -> list[str]:
    by_class = [f"predicted {label}" for label in model.labels]
    return ["all", *by_class, *["mistakes"] * has_labels, "shortest reason", "most fragile"]


def order_of(name: str, model: Prover, rows: Array, labels: Array | None) -> Array:
    """The positions of the rows to step through. Sorted orders take as many rows as is quick."""
    if name == "all":
        return np.arange(len(rows))
    if name == "shortest reason":
        blocks = np.array_split(rows[: affordable(model, 25)], 25)
        return np.argsort(
            [len(r) for block in blocks for r in model.sufficient(block)], kind="stable"
        )
    if name == "most fragile":
        return np.argsort(model.robustness(rows[: affordable(model, 400)]), kind="stable")
    predictions = model.decision.classes[model.leaves(rows)]
    if name == "mistakes":
        return np.flatnonzero(predictions != labels)
    return np.flatnonzero(
        predictions == model.decision.classes[orders(model, False).index(name) - 1]
    )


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
    def of(model: Prover, rows: Array, labels: Array | None) -> "Overview":
        """Of a sample's reasons, greedily take those that cover the most rows not yet covered."""

        def spread(count: int) -> Array:
            return np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)

        sample, judged = spread(min(100, affordable(model, 1))), spread(_JUDGED_ON)
        reasons, codes = model.sufficient(rows[sample]), np.asfortranarray(rows[judged])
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
            if not open_rows[covered].any():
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
