"""The three answers to a search: a witness, none, or unknown."""

from dataclasses import dataclass
from enum import Enum
from typing import Final, TypeAlias

from ..data.arrays import Codes
from ..limits import TooLargeError


@dataclass(frozen=True, eq=False)
class Witness:
    """An input that a search found.

    Attributes
    ----------
    codes : array (features,)
        The encoded input. A search over pairs gives two, as (2, features).

    Examples
    --------
    >>> import numpy as np
    >>> import expwidgets as ew
    >>> ew.Witness(np.array([1, 0]))
    Witness(codes=array([1, 0]))
    """

    codes: Codes


class Unknown(Enum):
    """The search spent its work limit, and neither found a witness nor ruled one out."""

    UNKNOWN = "unknown"


UNKNOWN: Final = Unknown.UNKNOWN

Outcome: TypeAlias = Witness | Unknown | None
"""None is a proof that there is no witness."""

Target: TypeAlias = frozenset[int]
"""Class numbers. A witness is an input whose class is none of them."""


class UndecidedError(TooLargeError):
    """A question has no proven answer within the engine's work limit."""
