"""All that an export needs to know about a card, whatever language it is written in."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Generic, TypeVar

import numpy as np

from ...adapters.models import engine_of
from ...data.arrays import Label, ModelLike
from ...data.categorical import digest
from ...data.cells import match_key
from ...data.features import Binary, Binned, Categorical, Group
from ...logic.neurons.card import Card
from ...logic.neurons.neuron import Neuron
from ..bins import Bin, bins_of, starting_points

Kind = TypeVar("Kind", bound=Binary | Binned | Categorical | Group, covariant=True)


@dataclass(frozen=True)
class Factor(Generic[Kind]):
    """A feature that has points."""

    feature: Kind
    bins: list[Bin]
    fallback: int | None
    """The bin of a cell that has no value. None refuses the row."""

    @cached_property
    def bin_of(self) -> dict[int, int]:
        """The bin of each value."""
        return {value: index for index, bin_ in enumerate(self.bins) for value in bin_.values}

    @property
    def gap(self) -> int | None:
        """The bin of a gap, if training had gaps."""
        has_gaps = isinstance(self.feature, Binned | Categorical) and self.feature.missing
        return self.bin_of[len(self.feature.labels) - 1] if has_gaps else None


@dataclass(frozen=True)
class Cut:
    """Where a bin of numbers begins. Dates are seconds since 1970."""

    start: float
    float32_form: float | None
    """A number just below the start that counts as the start, since float32 prints it so."""


@dataclass(frozen=True)
class Description:
    columns: tuple[Hashable, ...]
    """All the columns of training, with points or without."""
    classes: list[Label]
    factors: list[Factor[Binary | Binned | Categorical | Group]]
    start: tuple[int, ...]
    """The points that every row gets. With more than two classes, they include the thresholds."""
    threshold: int | None
    """The score from which the second of two classes is predicted. None with more classes."""
    card: Card | None
    """The calibration. A bare `Neuron` has none."""
    reason_codes: int


def describe(model: ModelLike, reason_codes: int) -> Description:
    if not isinstance(reason_codes, Integral) or not 0 <= reason_codes <= 100:
        raise ValueError(f"reason_codes must be a whole number, 0 to 100, not {reason_codes!r}.")
    neuron = engine_of(model).neuron
    if neuron is None or neuron.domain.has_numbers:
        raise TypeError(f"{type(model).__name__} is not a score card. Fit a BudgetedNeuron.")
    if not neuron.is_whole:
        raise ValueError("an export needs whole points. Round them with ew.round_weights.")
    if neuron.domain.image_shape:
        raise ValueError("an export reads named columns, and this neuron reads images.")
    start = tuple(starting_points(neuron).tolist())
    threshold = int(neuron.threshold) if neuron.weights.ndim == 1 else None
    factors = [_factor(neuron, position) for position in neuron.support.tolist()]
    card = getattr(model, "_card", None)
    classes = neuron.classes.tolist()
    return Description(
        neuron.domain.columns, classes, factors, start, threshold, card, int(reason_codes)
    )


def _factor(neuron: Neuron, position: int) -> Factor[Binary | Binned | Categorical | Group]:
    feature = neuron.domain.features[position]
    # Wrapped models have subclasses of these, which read cells by other rules.
    if type(feature) not in (Binary, Binned, Categorical, Group):
        raise TypeError(f"column {feature.name!r} is read by a wrapped model's own rules.")
    if isinstance(feature, Categorical) and feature.is_literal:
        raise ValueError(
            f"column {feature.name!r} comes from a file of format 1, and reads numerals as an "
            "export cannot. Fit the neuron again."
        )
    assert isinstance(feature, Binary | Binned | Categorical | Group)
    factor = Factor(feature, bins_of(neuron, position), None)
    fallback = neuron.domain.fallback
    if fallback is None:
        return factor
    return Factor(feature, factor.bins, factor.bin_of[int(fallback[position])])


def cuts_of(feature: Binned, bins: list[Bin]) -> list[Cut]:
    """The start of each range of numbers but the first."""
    firsts = [bin_.values[0] for bin_ in bins[1:]]
    starts = [float(feature.thresholds[v - 1]) for v in firsts if v <= len(feature.thresholds)]
    if feature.is_single:
        return [Cut(_least_that_rounds_to(start), None) for start in starts]
    forms = {start: form for form, start in feature._float32_forms.items()}
    return [Cut(start, forms.get(start)) for start in starts]


def _least_that_rounds_to(number: float) -> float:
    """The least float64 whose float32 is that of this number."""
    single = np.float32(number)
    halfway = (float(single) + float(np.nextafter(single, np.float32(-np.inf)))) / 2
    return halfway if np.float32(halfway) == single else math.nextafter(halfway, math.inf)


def pool_digests(feature: Categorical) -> list[str]:
    """The digests of the pooled labels. Old files list some as text, which must not be exported."""
    listed = {digest(feature.salt, match_key(label)) for label in feature.lookalikes}
    return sorted(listed | set(feature.pooled))


def zone_rules(feature: Binned) -> dict[str, bool]:
    """Whether dates must have a time zone, and whether they may have no zone but UTC."""
    return {"needs_zone": feature.time_zone not in ("", "UTC"), "only_utc": feature.is_naive}
