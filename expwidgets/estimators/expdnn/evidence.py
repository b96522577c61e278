"""The verdict on whether a network has learned anything."""

import math
from dataclasses import dataclass

from .chance import MOST_ROWS, beats_chance
from .recipe import Run

FEWEST_ROWS_TO_TELL = 20
# A network has learned if the held-out rows are e**4 times as likely under it as under a constant.
_CONVINCING_LOG_RATIO = 4
# Squared errors on few rows pass that by luck if the targets have heavy tails. Below this ratio,
# a regressor on a small table must pass the test against chance too.
_OVERWHELMING_LOG_RATIO = 12
# A network fits its training rows if its loss on them is below this share of a constant's.
_FITTING_LOSS_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Evidence:
    """The kept network's mean loss, beside that of predicting a constant.

    Attributes
    ----------
    loss, constant_loss : float
        The two losses, to three digits.
    rows : int
        How many rows they were measured on.
    held_out : bool
        Whether those rows were kept out of training.
    learned : bool or None
        The verdict. None if the network fits its rows, but they are too few to tell why.
    """

    loss: float
    constant_loss: float
    rows: int
    held_out: bool
    learned: bool | None

    def __str__(self) -> str:
        kind = "held-out" if self.held_out else "training"
        losses = (
            f"a loss of {self.loss:.3g} on {self.rows:,} {kind} rows, "
            f"where a constant has {self.constant_loss:.3g}"
        )
        if self.held_out:
            return losses
        if self.rows < FEWEST_ROWS_TO_TELL:
            return f"{losses}; so few rows cannot tell signal from noise"
        if not self.learned and self.loss < _FITTING_LOSS_SHARE * self.constant_loss:
            return f"{losses}, but its inputs predict unseen rows no better than chance"
        return losses


def judge(run: Run, restart: int) -> Evidence:
    """The evidence for one restart of a run."""
    losses, constant_losses = run.row_losses()
    loss = float(losses[restart].mean())
    constant_loss = float(constant_losses.mean())
    rows = len(constant_losses)
    held_out = run.held_out is not None
    learned: bool | None
    if run.held_out is not None and run.train.is_regression:
        # One huge target spoils the training mean, so the rival is the held-out rows' own mean.
        constant_loss = float(run.held_out.y.var(dim=0, correction=0).mean())
        log_ratio = rows * math.log((constant_loss + 1e-30) / (loss + 1e-30)) / 2
        learned = log_ratio > _CONVINCING_LOG_RATIO
        if learned and log_ratio < _OVERWHELMING_LOG_RATIO and len(run.train) <= MOST_ROWS:
            learned = _inputs_beat_chance(run, restart)
    elif held_out:
        learned = rows * (constant_loss - loss) > _CONVINCING_LOG_RATIO
    elif not loss < _FITTING_LOSS_SHARE * constant_loss:
        learned = False
    elif rows < FEWEST_ROWS_TO_TELL:
        learned = None
    else:
        learned = _inputs_beat_chance(run, restart)
    # An exact constant loss is the targets' variance, which can give a single row's target away.
    return Evidence(float(f"{loss:.3g}"), float(f"{constant_loss:.3g}"), rows, held_out, learned)


def _inputs_beat_chance(run: Run, restart: int) -> bool:
    ranking = run.importances()[restart].argsort(descending=True, stable=True)
    return beats_chance(run.train.X.cpu().numpy(), run.train.y.cpu().numpy(), ranking.cpu().numpy())
