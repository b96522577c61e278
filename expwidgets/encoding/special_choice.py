"""Columns of numbers in which some are codes, such as 999 for "never"."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import TypeAlias, cast

import numpy as np

from ..data.features import Binned
from ..data.table import Schema, as_names
from ..data.wording import written
from .choices import Choice
from .column_profile import Profile
from .number_choice import ColumnThresholds, choose_for_numbers

SpecialCodes: TypeAlias = Mapping[Hashable, float | Sequence[float]] | None

MAX_CODES = 64


def codes_by_position(schema: Schema, special: SpecialCodes) -> dict[int, tuple[float, ...]]:
    if not isinstance(special, Mapping | None):
        raise ValueError("special must be a dict by column, such as {'pdays': [999]}.")
    if special and schema.image_shape:
        raise ValueError("special is for tables, and X holds images.")
    found = {}
    for name, given in (special or {}).items():
        codes = as_names(given)
        numbers = {float(str(code)) for code in codes if _is_exact_number(code)}
        if not all(map(_is_exact_number, codes)) or not 1 <= len(numbers) <= MAX_CODES:
            raise ValueError(
                f"special needs 1 to {MAX_CODES} numbers below 2**53 for {name!r}, not {given!r}. "
                "A gap has a value of its own already."
            )
        found[schema.find(name, "special")] = tuple(sorted(numbers))
    return found


def _is_exact_number(code: object) -> bool:
    if not isinstance(code, Real) or isinstance(code, bool):
        return False
    return bool(-(2**53) < cast("float", code) < 2**53)


def choose_with_codes(
    profile: Profile, codes: tuple[float, ...], thresholds: ColumnThresholds, needs_fallback: bool
) -> Choice:
    """The thresholds are chosen as if the rows with a code were not there."""
    name = profile.name
    if profile.kind != "number":
        raise ValueError(f"special names {name!r}, which is read as {profile.kind}s, not numbers.")
    if thresholds is None:
        raise ValueError(f"special needs thresholds for {name!r}. Give a count or a list.")
    feature = Binned(name, (), missing=profile.gaps > 0, special=codes)
    is_ordinary = feature.values_of(profile.values) == 0
    fallback: float = 0
    if is_ordinary.any():
        ordinary = replace(
            profile,
            values=profile.values[is_ordinary],
            counts=profile.counts[is_ordinary],
            rows=profile.rows[is_ordinary],
        )
        choice = choose_for_numbers(ordinary, thresholds, False, needs_fallback)
        cut = choice.feature
        if not isinstance(cut, Binned):
            cut = Binned(name, (1.0,), is_whole=True, common_values=(0.0, 1.0))
        feature = replace(cut, special=codes)
        fallback = choice.fallback
    if len(profile.values) and not is_ordinary[profile.counts.argmax()]:
        fallback = int(feature.values_of(profile.values[[np.argmax(profile.counts)]])[0])
    listed = ", ".join(map(written, codes))
    return Choice(feature, f"a special value ({listed}) meets none of its thresholds", fallback)
