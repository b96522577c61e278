"""The reasons of a sample of rows, and the few of them that cover the most rows."""

from dataclasses import dataclass

import numpy as np

from ...data.arrays import Codes, Indices
from ...logic.engine import Engine
from ...logic.reason import Reason

_MOST_EXPLAINED = 100
_MOST_JUDGED = 2000


def evenly_spread(rows: int, count: int) -> Indices:
    return np.linspace(0, rows - 1, min(count, rows)).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Rule:
    """A row's reason, and the judged rows that it covers."""

    row: int
    reason: Reason
    covered: Indices


@dataclass(frozen=True, eq=False)
class Overview:
    rows: Codes
    sample: Indices
    """The rows, evenly spread, that gave their reasons."""
    reasons: list[Reason]

    @staticmethod
    def of(engine: Engine, rows: Codes, blocks: int) -> "Overview":
        """Explain as many rows as make this many of the engine's blocks of work."""
        sample = evenly_spread(len(rows), min(_MOST_EXPLAINED, blocks * engine.block_rows))
        reasons = [reason for reason in engine.reasons(rows[sample]) if reason is not None]
        return Overview(rows, sample, reasons)

    @property
    def mean_length(self) -> float:
        return float(np.mean([len(reason) for reason in self.reasons]))

    @property
    def judged(self) -> Indices:
        """The rows, evenly spread, that the rules are tried on."""
        return evenly_spread(len(self.rows), _MOST_JUDGED)

    def rules(self, most: int) -> list[Rule]:
        """Greedily, the reasons that cover the most rows that are not covered yet."""
        judged = self.judged
        codes = np.asfortranarray(self.rows[judged])
        first_rows: dict[Reason, int] = {}
        for row, reason in zip(self.sample.tolist(), self.reasons, strict=True):
            first_rows.setdefault(reason, row)
        options = [
            Rule(row, reason, judged[reason.rows_covered(codes)])
            for reason, row in first_rows.items()
        ]
        is_open = np.ones(len(self.rows), bool)
        rules: list[Rule] = []
        while len(rules) < most:
            best = max(options, key=lambda rule: np.count_nonzero(is_open[rule.covered]))
            if not is_open[best.covered].any() or len(best.covered) < 2:
                break
            is_open[best.covered] = False
            rules.append(best)
        return rules
