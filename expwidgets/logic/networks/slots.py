"""Boxes as arrays, in coordinates in which a network's inputs are linear.

A slot is one coordinate. A number has one, in which its range is one unit long, and so has a
feature with two values. These *plain* slots come first. Every other feature is a *choice* among
several slots, of which one is in use and the rest are 0: a slot for each value, or for a number
that may be missing, one for the number and one for the gap.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...data.arrays import Codes, Floats, Indices, Mask
from ..box import GAP, NUMBER, Box
from .feeds import Feeds


class Regions(NamedTuple):
    """Some boxes. One box stands for many wherever numpy broadcasts it."""

    low: Floats
    high: Floats
    """(boxes, slots): the ends of each slot, where it is in use."""
    allowed: Mask
    """(boxes, slots of choices): which of them may be in use."""

    def take(self, boxes: Indices | Mask | slice) -> "Regions":
        return Regions(self.low[boxes], self.high[boxes], self.allowed[boxes])

    def repeated(self, count: int) -> "Regions":
        """These boxes, if there are that many, or else that many copies of the one."""
        return self if len(self.low) == count else self.take(np.zeros(count, np.intp))

    @staticmethod
    def joined(*parts: "Regions") -> "Regions":
        return Regions(*map(np.concatenate, zip(*parts, strict=True)))


class Slots:
    """The slots of the features that a network reads."""

    def __init__(self, feeds: Feeds, support: Indices) -> None:
        domain = feeds.domain
        sizes = np.take(domain.sizes, support)
        is_plain = sizes <= np.where(domain.is_number[support], 1, 2)
        choice_sizes = sizes[~is_plain]
        self.feeds = feeds
        self.plain = int(is_plain.sum())
        self.choices = support[~is_plain]
        self.features = np.concatenate([support[is_plain], self.choices.repeat(choice_sizes)])
        self.places = support.searchsorted(self.features)
        self._support_size = len(support)
        self.starts = choice_sizes.cumsum() - choice_sizes
        self.choice_of = np.arange(len(self.choices)).repeat(choice_sizes)
        choice_values = np.arange(len(self.choice_of)) - self.starts[self.choice_of]
        self.values = np.concatenate([sizes[is_plain] - 1, choice_values])
        self.is_number = domain.is_number[self.features] & (self.values == NUMBER)
        is_plain_slot = np.arange(len(self.features)) < self.plain
        self.is_plain_number = self.is_number & is_plain_slot
        self.is_bit = ~self.is_number & is_plain_slot
        self.has_bits = bool(self.is_bit.any())
        self.are_all_plain_numbers = bool(self.is_number.all())

        fences = np.tile([[-np.inf], [np.inf]], len(domain.features))
        fences[:, feeds.features[feeds.reads_number]] = feeds.fences[:, feeds.reads_number]
        self.fences = fences[:, self.features]
        low, high = (np.clip(ends[self.features], *self.fences) for ends in domain.ranges)
        # The bound on rounding is tightest where a slot and its input are 0 together.
        centers = np.zeros(len(domain.features))
        centers[feeds.features[feeds.reads_number]] = feeds.center[feeds.reads_number]
        self.origin = np.where(self.is_number, np.clip(centers[self.features], low, high), 0)
        self.width = np.where(self.is_number & (high > low), high - low, 1)

    def embedding(self) -> tuple[Floats, sparse.csr_array]:
        """The inputs where every slot is 0, and what each slot adds to them: (slots, inputs)."""
        feeds = self.feeds
        codes = np.zeros((1, len(feeds.domain.features)))
        codes[0, self.features[self.is_number]] = self.origin[self.is_number]
        base = feeds.inputs(codes.astype(feeds.domain.code_dtype))[0]
        of_feature = sparse.eye_array(codes.shape[1], format="csr")
        slots, inputs = (of_feature[self.features] @ of_feature[feeds.features].T).nonzero()
        slopes = feeds.reads_number[inputs] * self.width[slots] / feeds.spread[inputs]
        steps = feeds.tables[inputs, self.values[slots]] - base[inputs]
        added = np.where(self.is_number[slots], slopes, steps)
        return base, sparse.csr_array((added, (slots, inputs)), (len(self.features), len(base)))

    def scaled(self, numbers: Floats) -> Floats:
        """The slots' coordinates of one number for each slot."""
        clipped = np.minimum(np.maximum(numbers, self.fences[0]), self.fences[1])
        return (clipped - self.origin) / self.width

    def region(self, box: Box) -> Regions:
        low = self.scaled(box.low[self.features])
        high = self.scaled(box.high[self.features])
        allowed = box.allowed[self.features, self.values]
        if not self.are_all_plain_numbers:
            low = np.where(self.is_number, low, ~(self.is_bit & box.allowed[self.features, 0]))
            high = np.where(self.is_number, high, ~self.is_bit | allowed)
        return Regions(low[None], high[None], allowed[None, self.plain :])

    def mixed(self, free: Mask, fixed: Regions, scope: Regions) -> Regions:
        """For each mask over the support: the scope on its features, and `fixed` on the rest."""
        is_free = free[:, self.places]
        return Regions(
            np.where(is_free, scope.low, fixed.low),
            np.where(is_free, scope.high, fixed.high),
            np.where(is_free[:, self.plain :], scope.allowed, fixed.allowed),
        )

    def by_feature(self, of_plain: Floats, of_choices: Floats) -> Floats:
        """Numbers for the plain slots and for the choices, in the order of the support."""
        merged = np.empty((*of_plain.shape[:-1], self._support_size))
        merged[..., self.places[: self.plain]] = of_plain
        merged[..., self.places[self.plain + self.starts]] = of_choices
        return merged

    def _choice_terms(self, slopes: Floats, regions: Regions) -> Floats:
        """The least that each slot of a choice adds, or infinity where it is not allowed."""
        slopes = slopes[..., self.plain :]
        at_low = slopes * regions.low[:, None, self.plain :]
        at_high = slopes * regions.high[:, None, self.plain :]
        return np.where(regions.allowed[:, None], np.minimum(at_low, at_high), np.inf)

    def lowest(self, slopes: Floats, regions: Regions) -> Floats:
        """The minimum over each box of linear functions (boxes, functions, slots)."""
        plain = slopes[..., : self.plain]
        low = regions.low[:, : self.plain, None]
        high = regions.high[:, : self.plain, None]
        total = (plain @ low + np.minimum(plain, 0) @ (high - low))[..., 0]
        if len(self.choices):
            terms = self._choice_terms(slopes, regions)
            total += np.minimum.reduceat(terms, self.starts, axis=2).sum(axis=2)
        return total

    def lowest_terms(self, slopes: Floats, regions: Regions) -> Floats:
        """Each feature's part of `lowest`: (boxes, functions, support)."""
        terms = np.minimum(slopes * regions.low[:, None], slopes * regions.high[:, None])
        choices = np.minimum.reduceat(self._choice_terms(slopes, regions), self.starts, axis=2)
        return self.by_feature(terms[..., : self.plain], choices)

    def corners(self, slopes: Floats, regions: Regions) -> "Inputs":
        """Where in each box a linear function (boxes, slots) is lowest."""
        at = np.where(slopes > 0, regions.low, regions.high)
        if not len(self.choices):
            return Inputs(at, np.empty((len(at), 0), np.intp))
        terms = self._choice_terms(slopes[:, None], regions)[:, 0]
        least = np.minimum.reduceat(terms, self.starts, axis=1)
        numbers = np.arange(terms.shape[1])
        tied = np.where(terms == least[:, self.choice_of], numbers, len(numbers))
        chosen = np.minimum.reduceat(tied, self.starts, axis=1)
        at[:, self.plain :] *= numbers == chosen[:, self.choice_of]
        return Inputs(at, chosen)

    def inputs_at(self, regions: Regions) -> "Inputs":
        """The input of each box that holds only one."""
        return self.corners(np.zeros_like(regions.low), regions)

    def nearest(self, points: "Inputs", regions: Regions) -> "Inputs":
        """The points, moved into one box. A choice that it rules out takes its first option."""
        at = np.minimum(np.maximum(points.at, regions.low), regions.high)
        if not len(self.choices):
            return Inputs(at, points.chosen)
        numbers = np.arange(len(self.choice_of))
        first = np.minimum.reduceat(
            np.where(regions.allowed[0], numbers, len(numbers)), self.starts
        )
        chosen = np.where(regions.allowed[0, points.chosen], points.chosen, first)
        at[:, self.plain :] *= numbers == chosen[:, self.choice_of]
        return Inputs(at, chosen)

    def codes(self, points: "Inputs", box: Box, row: Codes | None = None) -> Codes:
        """The encoded rows of points in a box. A number that is `row`'s keeps its every bit."""
        codes = np.tile(box.example(), (len(points.at), 1))
        numbers = points.at * self.width + self.origin
        inside = np.clip(numbers, box.low[self.features], box.high[self.features])
        if row is not None:
            held = row[self.features]
            inside = np.where(points.at == self.scaled(held), held, inside)
        cells = np.where(self.is_number, inside, points.at)
        codes[:, self.features[: self.plain]] = cells[:, : self.plain]
        slots = self.plain + points.chosen
        values = self.values[slots]
        if box.domain.has_numbers:
            numbers = np.where(values == GAP, np.nan, np.take_along_axis(cells, slots, axis=1))
            values = np.where(box.domain.is_number[self.choices], numbers, values)
        codes[:, self.choices] = values
        return codes


class Inputs(NamedTuple):
    """Some inputs."""

    at: Floats
    """(points, slots)."""
    chosen: Indices
    """(points, choices): the slot in use, counted from the first that is not plain."""

    def take(self, points: Indices | Mask) -> "Inputs":
        return Inputs(self.at[points], self.chosen[points])
