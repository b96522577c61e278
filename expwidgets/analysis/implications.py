"""Whether some conditions force a prediction, and if not, an input that shows it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..data.arrays import Codes, Label, Mask, TableLike
from ..data.conditions import Interval
from ..data.refinement import stretched_to
from ..logic.answers import Verdict
from ..logic.class_labels import class_index_of
from ..logic.counterexamples import nearest
from ..logic.engine import Engine
from ..logic.outcomes import UNKNOWN, Outcome, Witness
from ..logic.premises import Premise, premise_of_conditions, premise_of_reason
from ..logic.reason import Reason
from ..logic.sides import Region, Side, is_inside
from .predictors import decision_for, tolerance_of
from .witnesses import RealRows, codes_of, in_words, prediction_texts, rows_of


@dataclass(frozen=True, eq=False)
class _Implication:
    """Every input that meets the premise has an output in the region."""

    premise: Premise
    side: Side
    region: Region

    def fails(self, codes: Codes) -> Mask:
        return self.premise.contains(codes) & ~is_inside(self.side.outputs(codes), self.region)

    def search(self, rows: Codes | None) -> Outcome:
        failing = np.empty(0) if rows is None else rows[self.fails(rows)]
        if len(failing):
            return Witness(failing[0])
        result: Outcome = None
        for box in self.premise.boxes:
            outcome = self.side.search(box, self.region)
            if isinstance(outcome, Witness):
                return outcome
            result = result or outcome
        return result

    def region_of(self, codes: Codes) -> Region:
        """The outputs that fail as this input's does."""
        output = self.side.outputs(codes[None])[0].item()
        if not isinstance(self.region, Interval):
            return frozenset([output])
        if output > self.region.high:
            return Interval(low=np.nextafter(self.region.high, np.inf))
        return Interval(high=np.nextafter(self.region.low, -np.inf))


def _region(engine: Engine, prediction: Label, within: float | None) -> Region:
    if not engine.predicts_numbers:
        return frozenset([class_index_of(engine, prediction)])
    if within is None or isinstance(prediction, bool) or not isinstance(prediction, Real):
        raise ValueError(
            "for a regressor, give a number as the prediction with within=, or True or False with "
            "cutoff=."
        )
    centre = float(prediction)
    return Interval(centre - tolerance_of(within), centre + tolerance_of(within))


def forces(
    engine: Engine,
    reason: Reason | Mapping[Hashable, object],
    prediction: Label,
    X: TableLike,
    within: float | None,
    cutoff: float | None,
) -> Verdict:
    """Whether every input that meets a reason, or some conditions, gets the prediction."""
    inputs = engine.domain
    if X is not None and np.isfinite(inputs.ranges).any():
        inputs = stretched_to(inputs, inputs.encode(X))
    if isinstance(reason, Reason):
        premise = premise_of_reason(inputs, reason)
        prediction = reason.prediction if prediction is None else prediction
        within, cutoff = decision_for(engine, reason, within, cutoff)
    elif not isinstance(reason, Mapping):
        raise TypeError(f"reason must be a Reason or a dict, not {type(reason).__name__}.")
    elif prediction is None:
        raise ValueError("conditions need the prediction that they should force.")
    else:
        premise = premise_of_conditions(inputs, reason)
    engine = engine.deciding(within, cutoff)
    region = _region(engine, prediction, within)
    if not premise.boxes:
        return Verdict(False, f"No input that the model accepts meets {reason}.")
    domain = premise.domain
    side = Side(engine, domain, np.arange(len(domain.features)), premise.models_domain)
    claim = _Implication(premise, side, region)
    rows = RealRows.of(domain, X)
    outcome = claim.search(codes_of(rows))
    wanted = repr(prediction) if within is None else f"{prediction:.4g} ± {within:g}"
    if outcome is None:
        return Verdict(True, f"{reason} forces {wanted}.")
    if outcome is UNKNOWN:
        text = f"the search reached its work limit before it settled whether {reason} forces"
        return Verdict(False, f"Undecided: {text} {wanted}.", decided=False)
    support = np.union1d(side.support, premise.bounded).astype(np.intp)
    found = nearest(domain, outcome.codes, claim.fails, support, codes_of(rows))
    regions = [(claim.side, claim.region_of(found.codes))]
    where = in_words(domain, found.codes, regions, premise.features)
    (got,) = prediction_texts([engine], [claim.side.prediction(found.codes)])
    text = (
        f"{reason} does not force {wanted}. It fails for: {where}\nThe prediction there is {got}."
    )
    return Verdict(False, text, rows_of(domain, found, rows))
