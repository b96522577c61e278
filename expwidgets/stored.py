"""The bases of the classes that pickle as records of the file format."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, Self


class Stored:
    """Pickles as its record. A copy stays in the process, so it keeps what a record leaves out."""

    _reducer: ClassVar[Callable[["Stored"], tuple[Any, ...]]]
    """The package sets this, since storage lies above the classes that it stores."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored._reducer(self)

    def __copy__(self) -> Self:
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        duplicate = object.__new__(type(self))
        memo[id(self)] = duplicate
        vars(duplicate).update(copy.deepcopy(vars(self), memo))
        return duplicate


class StoredValue(Stored):
    """A stored object that never changes, so it serves as its own deep copy."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
