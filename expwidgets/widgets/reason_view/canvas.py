"""An input as an image: what its pixels look like, and what a stroke does to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...data.arrays import Array, Codes, Indices, Integers, Mask
from ...data.conditions import Condition, Interval
from ...data.domain import Domain
from ...data.table import Table
from ...logic.answers import Contrast
from ...logic.reason import Reason
from ..selection import Selection

WHITE = 255
_ROWS_FOR_PAPER = 1000
_SCALE_STEPS = 52


def _holds(condition: Condition, code: float) -> bool:
    if isinstance(condition, Interval):
        return condition.low <= code <= condition.high
    return code in condition


@dataclass(frozen=True, eq=False)
class Canvas:
    """An image whose pixels the model reads as on or off. It is drawn as paper, 0, and ink, 1."""

    domain: Domain
    shape: tuple[int, int]
    has_bright_paper: bool

    is_grey = False

    @property
    def paper(self) -> int:
        """The level of a blank pixel."""
        return 0

    @property
    def ink(self) -> int:
        """The level that a stroke draws."""
        return 1

    def _flat_codes(self, is_ink: bool) -> Codes:
        """The codes of an image that is all ink, or all paper."""
        return np.full(len(self.domain.features), int(is_ink != self.has_bright_paper))

    def _inked(self, codes: Codes) -> Integers:
        return 1 - codes if self.has_bright_paper else codes

    def levels_of_rows(self, selection: Selection, rows: Indices) -> Integers:
        """Some of the selection's rows as they are drawn, without edits: (rows, pixels)."""
        return self._inked(selection.rows[rows])

    def levels(self, selection: Selection) -> Integers:
        """The selected row as it is drawn, with its edits."""
        return self._inked(selection.codes)

    def _painted_greys(self, selection: Selection, pixels: list[int], level: int) -> dict[int, int]:
        return {}

    def painted(
        self, selection: Selection, pixels: list[int], is_ink: bool, same_stroke: bool
    ) -> Selection:
        changes = dict(zip(pixels, self._flat_codes(is_ink)[pixels].tolist(), strict=True))
        greys = self._painted_greys(selection, pixels, self.ink if is_ink else self.paper)
        return selection.edited(changes, same_stroke, greys)

    def scrambled(self, selection: Selection, rng: np.random.Generator) -> Selection:
        return selection.scrambled(rng)

    def solid_marks(self, reason: Reason | Contrast | None, codes: Codes) -> Mask:
        """For each pixel of a reason, whether it needs ink. For a change, whether it loses some."""
        if reason is None:
            return np.zeros(0, bool)
        paper = self._flat_codes(is_ink=False)
        if isinstance(reason, Contrast):
            pixels = list(reason.changed)
            rises = np.greater(reason.values, codes[pixels].astype(float))
            return rises == self.has_bright_paper
        pairs = zip(reason.kept, reason.allowed, strict=True)
        return np.array([not _holds(condition, paper[pixel]) for pixel, condition in pairs], bool)

    def keys(self, is_change: bool) -> tuple[str, str]:
        """What a hollow mark means, and what a solid one does."""
        if self.has_bright_paper:
            return ("to ink", "to erase") if is_change else ("must be paper", "must be ink")
        return ("to turn on", "to turn off") if is_change else ("must be off", "must be on")


@dataclass(frozen=True, eq=False)
class GreyCanvas(Canvas):
    """An image whose grey levels the model reads. It is drawn as it is, from 0 to 255."""

    pixels: Array
    """The user's images: (rows, pixels)."""
    black: float
    white: float

    is_grey = True

    @property
    def paper(self) -> int:
        return WHITE if self.has_bright_paper else 0

    @property
    def ink(self) -> int:
        return WHITE - self.paper

    def _levels_of(self, pixels: Array) -> Integers:
        shares = (pixels.astype(np.float64) - self.black) / (self.white - self.black)
        return np.rint(WHITE * shares.clip(0, 1)).astype(np.uint8)

    @cached_property
    def _scale(self) -> tuple[Integers, Codes]:
        """Some levels from black to white, and the codes of a flat image of each."""
        greys = np.linspace(self.black, self.white, _SCALE_STEPS)
        if self.white > 2:
            # An image of nothing but ones would be taken for one on 0..1.
            greys = greys[(greys <= 0) | (greys >= 2)].round()
        flat = np.repeat(greys.astype(self.pixels.dtype)[:, None], self.pixels.shape[1], axis=1)
        return self._levels_of(flat[:, 0]), self.domain.encode(Table(self.domain.schema, flat))

    def _flat_codes(self, is_ink: bool) -> Codes:
        _, codes = self._scale
        return codes[-1 if is_ink != self.has_bright_paper else 0]

    def levels_of_rows(self, selection: Selection, rows: Indices) -> Integers:
        return self._levels_of(self.pixels[rows])

    def levels(self, selection: Selection) -> Integers:
        levels = self._levels_of(self.pixels[selection.row])
        if selection.edits:
            edited = list(selection.edits)
            scale, codes = self._scale
            distances = np.abs(codes[:, edited].astype(float) - selection.codes[edited])
            levels[edited] = scale[distances.argmin(axis=0)]
        levels[list(selection.greys)] = list(selection.greys.values())
        return levels

    def _painted_greys(self, selection: Selection, pixels: list[int], level: int) -> dict[int, int]:
        original = self._levels_of(self.pixels[selection.row])
        return {pixel: level for pixel in pixels if original[pixel] != level}

    def scrambled(self, selection: Selection, rng: np.random.Generator) -> Selection:
        """The pixels that the model never reads have no code to change, and get noise here."""
        selection = selection.scrambled(rng)
        unread = np.flatnonzero(np.equal(self.domain.sizes, 1) & ~self.domain.is_number)
        noise = rng.integers(WHITE + 1, size=len(unread))
        greys = dict(zip(unread.tolist(), noise.tolist(), strict=True))
        return replace(selection, greys={**selection.greys, **greys})

    def keys(self, is_change: bool) -> tuple[str, str]:
        if is_change:
            keys = ("to brighten", "to darken")
        elif self.domain.has_numbers:
            keys = ("must stay this dark", "must stay this bright")
        else:
            keys = ("must be dark enough", "must be bright enough")
        return keys[::-1] if self.has_bright_paper else keys


def canvas_of(domain: Domain, table: Table, rows: Codes) -> Canvas | None:
    """None unless the rows are images, and each feature is one pixel."""
    shape = domain.image_shape or table.schema.image_shape
    if shape is None or domain.columns != tuple(feature.name for feature in domain.features):
        return None
    if domain.is_binary:
        return Canvas(domain, shape, bool(rows[:_ROWS_FOR_PAPER].mean() > 0.6))
    pixels = table.aligned(domain.schema).matrix
    if pixels is None or np.isnan(pixels[:_ROWS_FOR_PAPER]).any():
        return None
    black = min(0.0, float(pixels.min()))
    white = max(1.0, float(pixels.max()))
    if white > 2:
        # A few dim images are still drawn on the scale of training.
        white = max(white, domain.white - 1)
    brightness = (pixels[:_ROWS_FOR_PAPER].mean() - black) / (white - black)
    return GreyCanvas(domain, shape, bool(brightness > 0.6), pixels, black, white)
