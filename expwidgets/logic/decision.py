"""The one face that every classifier shows to the logic."""

from typing import Protocol, runtime_checkable

from ..data.arrays import Array
from ..data.domain import Domain


@runtime_checkable
class Decision(Protocol):
    """A fixed function from a domain to classes."""

    @property
    def domain(self) -> Domain: ...

    @property
    def classes(self) -> Array:
        """The labels, as the user knows them."""

    def decide(self, codes: Array) -> Array:
        """Each encoded row's position in `classes`. It never depends on the other rows."""
