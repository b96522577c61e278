"""Shorter reasons within a radius: choose what to free against an attack, and then prove it.

A failed proof gives a witness that the attack missed. Later attacks start from it too.
"""

from collections.abc import Callable

import numpy as np

from ...data.arrays import Floats, Indices, Mask
from ..box import Box
from ..outcomes import Outcome, Witness
from .freeing import Freeing, Slack, with_freed

_MOST_CHOICES = 16
_MOST_PROOFS = 3
_SHARES_CHOSEN_AT_ONCE = (0.9, 0.6)


class _Attack:
    """Gradient descent for each rival from its last worst input, and from earlier witnesses."""

    def __init__(self, freeing: Freeing) -> None:
        self._base = freeing
        self._rivals = np.arange(len(freeing.goal.offsets))
        self._starts = np.empty((0, len(freeing.network.slots.features)))
        self.freeing = freeing

    def learn(self, witness: Witness) -> None:
        network = self._base.network
        slots = network.slots
        inputs = slots.inputs_at(slots.region(Box.at(slots.feeds.domain, witness.codes)))
        rival = self._base.goal.leads(network.run(inputs.at)[0]).argmin(axis=1)
        gradient = self._base.against(rival).slack_at(inputs).slopes
        # These slopes are lowest at the witness, and where it did not move, at the next step.
        way_back = slots.inputs_at(self._base.row).at - inputs.at
        self._starts = np.concatenate([self._starts, np.where(way_back, way_back, gradient)])
        self._rivals = np.append(self._rivals, rival)
        self.freeing = self._base.against(self._rivals)

    def slack(self, free: Mask, last: Slack) -> Slack:
        slopes = np.concatenate([last.slopes[: len(self._base.goal.offsets)], self._starts])
        return self.freeing.attacked(free, last._replace(slopes=slopes))

    def chosen(self, free: Mask, prices: Floats, last_choice: Indices) -> Indices:
        """The most features that the attack lets go, in order.

        It is the slopes at the worst inputs that count, so most are chosen by those of the last
        choice.
        """
        freeing = self.freeing
        slack = self.slack(with_freed(free, last_choice), freeing.at_row())
        leads = slack.leads + freeing.harms(slack.slopes)[:, last_choice].sum(axis=1)
        rows = leads > 0
        if len(last_choice) and rows.any():
            linear = Slack(leads[rows], slack.slopes[rows])
            ranked, taken = freeing.cheapest_first(linear, ~free, prices)
            for share in _SHARES_CHOSEN_AT_ONCE:
                start = ranked[: np.searchsorted(taken, share)]
                if (self.slack(with_freed(free, start), slack).leads > 0).all():
                    more = freeing.grown(with_freed(free, start), prices, self.slack, slack)
                    return np.concatenate([start, more])
        return freeing.grown(free, prices, self.slack, slack)


def shortened(
    freeing: Freeing, free: Mask, proven: Indices, prices: Floats, search: Callable[[Mask], Outcome]
) -> Indices:
    """Features that can be freed besides `free`, worth at least those that are `proven` already."""
    attack = _Attack(freeing)
    choice = proven[:0]
    proofs = 0
    for _ in range(_MOST_CHOICES):
        if proofs == _MOST_PROOFS or len(proven) == np.count_nonzero(~free):
            break
        choice = attack.chosen(free, prices, choice)
        tried = choice
        outcome: Outcome = None
        while prices[tried].sum() > prices[proven].sum():
            outcome = search(with_freed(free, tried))
            if outcome is None:
                proven = tried
            elif isinstance(outcome, Witness):
                attack.learn(outcome)
                break
            tried = tried[: max(2 * len(tried) - len(choice) - 2, 0)]
        proofs += not isinstance(outcome, Witness)
    # Attacks may keep missing witnesses. Then the longest start of the choice that holds will do.
    while len(choice) > len(proven) + 1:
        middle = (len(proven) + len(choice)) // 2
        if prices[choice[:middle]].sum() <= prices[proven].sum():
            break
        if search(with_freed(free, choice[:middle])) is None:
            proven = choice[:middle]
        else:
            choice = choice[:middle]
    return proven
