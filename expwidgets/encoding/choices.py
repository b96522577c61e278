"""The feature that a column becomes, and what the user is told about it."""

from collections.abc import Hashable
from dataclasses import dataclass

from ..data.features import Feature, Ignored


@dataclass(frozen=True)
class Choice:
    feature: Feature
    note: str = ""
    fallback: float = 0
    """The code that `unknown="most_common"` reads in place of an unknown cell."""
    middle: float = 0.0
    """For numbers, a number near the median. It fills the gaps of a column that stays whole."""


def dropped(name: Hashable, cause: str) -> Choice:
    return Choice(Ignored(name), f"dropped, because it {cause}")
