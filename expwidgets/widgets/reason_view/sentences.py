"""What ReasonView says of an answer. In a list of parts, every second one is stressed."""

import math

import numpy as np

from ...data.wording import written
from ...logic.answers import Contrast
from ...logic.box import Box
from ...logic.reason import Reason
from ..framing import Framing
from ..selection import Selection


def _these(count: int, noun: str) -> str:
    return f"this {noun}" if count == 1 else f"these {count:,} {noun}s"


def _nothing_found(selection: Selection, framing: Framing) -> str:
    if selection.answer.obstacle:
        return f". No {selection.kind} reason was found: {selection.answer.obstacle}"
    if selection.kind == "corrective" and selection.query.class_index == selection.label_index:
        return ", as labelled: nothing to correct."
    if selection.kind == "corrective":
        return ": no change gives its label."
    if framing.within is not None:
        return f": no change moves it by more than {written(framing.within)}."
    return ": the model always does, so no change alters it."


def _change(contrast: Contrast, framing: Framing, noun: str) -> list[str]:
    ending = "." if framing.within is None else f", more than {written(framing.within)} away."
    start = f": a change to {_these(len(contrast), noun)} would make it "
    return [start, framing.name_of(contrast.alternative), ending]


def _probable(reason: Reason, framing: Framing, noun: str) -> str:
    if not reason.kept:
        given = "knowing nothing"
    else:
        given = f"with {_these(len(reason), noun)} as {'it is' if len(reason) == 1 else 'they are'}"
    share = f"{math.floor(1000 * reason.probability) / 10}%"
    if not reason.exact:
        share = f"at least {share}"
    stays = "stays so"
    if framing.within is not None:
        stays = f"stays within {written(framing.within)} of that"
    return f": {given}, it {stays} for {share} of the inputs drawn from {reason.distribution}."


def _certain(reason: Reason, selection: Selection, framing: Framing, noun: str) -> str:
    kept = len(reason)
    rest = len(selection.codes) - kept
    if framing.within is None:
        verb = "decide"
        effect = "it"
        always = "the model always does"
    else:
        centre = "that" if selection.held is None else framing.name_of(reason.prediction)
        near = f"within {written(framing.within)} of {centre}"
        verb = "keep"
        effect = f"it {near}"
        always = f"it always stays {near}"
    if not kept:
        return f": {always}, so no {noun} is needed."
    if not rest:
        return f": it takes every {noun} to {verb} {effect}."
    claim = f"{_these(kept, noun)} {verb}{'s' if kept == 1 else ''} {effect}"
    others = "the other one is" if rest == 1 else f"the other {rest:,} are"
    if selection.held is not None:
        return f": {claim}, though {others} now random."
    return f": {claim}, whatever {others}."


def caveat(selection: Selection) -> str:
    """What is not proven of the answer, if anything."""
    reason = selection.reason
    if reason is None:
        return ""
    if isinstance(reason, Reason) and reason.distribution:
        return "" if reason.exact else "That bound comes from samples."
    if not reason.proven_minimal:
        return "It may not be minimal: the search stopped at its work limit."
    if reason.proven_smallest or selection.held is not None or selection.alternative:
        return ""
    return "None is spare, but a smaller reason may exist."


def headline(selection: Selection, framing: Framing, noun: str) -> list[str]:
    """The prediction, and what decides it. `noun` is "pixel" or "feature"."""
    is_unchanged = selection.held is not None and framing.within is None
    opening = "Still predicted " if is_unchanged else "Predicted "
    # The model is asked, and not the reason, so that a scramble is a real test.
    parts = [opening, framing.name_of(selection.query.prediction)]
    reason = selection.reason
    if reason is None:
        return [*parts, _nothing_found(selection, framing)]
    if isinstance(reason, Contrast):
        return [*parts, *_change(reason, framing, noun)]
    if reason.distribution:
        return [*parts, _probable(reason, framing, noun)]
    return [*parts, _certain(reason, selection, framing, noun)]


def grey_scope(scope: Box) -> str:
    """The grey levels that a proof about an image covers. It is empty if it covers all."""
    is_bounded = np.isfinite(scope.low) | np.isfinite(scope.high)
    ranges = set(zip(scope.low[is_bounded].tolist(), scope.high[is_bounded].tolist(), strict=True))
    if not ranges:
        return ""
    if len(ranges) > 1:
        return "The proof covers each pixel's range of grey levels in training."
    low, high = ranges.pop()
    return f"The proof covers grey levels from {written(low)} to {written(high)}."


def turn(selection: Selection, framing: Framing) -> list[str]:
    """What the edits did to the prediction. It is empty if they left it as it was."""
    if not selection.edits:
        return []
    before = framing.name_of(selection.model.predictions(selection.rows[[selection.row]])[0])
    after = framing.name_of(selection.query.prediction)
    if before == after:
        return []
    verb = "Turned" if framing.within is None else "Moved"
    return [f"{verb} from ", before, " to ", after, ""]
