"""What compiling needs of a classifier: its inputs, its classes and its decisions."""

from typing import Protocol, runtime_checkable

from ..data.arrays import Codes, Indices, Labels
from ..data.domain import Domain


@runtime_checkable
class Decision(Protocol):
    """A fixed function from a domain to classes."""

    @property
    def domain(self) -> Domain: ...

    @property
    def classes(self) -> Labels:
        """The labels, as the user knows them."""

    def decide(self, codes: Codes) -> Indices:
        """Each encoded row's position in `classes`. It never depends on the other rows."""
