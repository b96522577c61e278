"""The text of .sdd and .vtree files, parsed and checked line by line. It never reaches pysdd."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Line(NamedTuple):
    """One node of a file. Its first number is its id."""

    number: int
    letter: str
    numbers: list[int]


def line_error(name: str, line_number: int, cause: str) -> ValueError:
    return ValueError(f"{name}, line {line_number}: {cause}")


def node_lines(text: str, kind: str, name: str) -> Iterator[Line]:
    """The nodes of a file of this kind, after checking their count against its header."""
    numbered = enumerate(map(str.split, text.splitlines()), 1)
    rows = [(number, words) for number, words in numbered if words and words[0][0] != "c"]
    if len(rows) < 2 or rows[0][1] != [kind, str(len(rows) - 1)]:
        raise ValueError(
            f"{name} is cut short, or is no .{kind} file: it must start with '{kind} COUNT', and "
            "hold that many nodes."
        )
    for number, words in rows[1:]:
        try:
            numbers = list(map(int, words[1:]))
        except ValueError as error:
            raise line_error(name, number, "expected whole numbers.") from error
        yield Line(number, words[0], numbers)


def count_variables(text: str, name: str) -> int:
    """How many variables a .vtree file has, after checking that it is one tree over them."""
    ids: set[int] = set()
    roots: set[int] = set()
    variables = []
    for number, letter, numbers in node_lines(text, "vtree", name):
        if (letter, len(numbers)) not in (("L", 2), ("I", 3)) or numbers[0] in ids:
            cause = "expected 'L id variable' or 'I id left right', with a new id."
            raise line_error(name, number, cause)
        if letter == "L":
            variables.append(numbers[1])
        elif len(roots.intersection(numbers[1:])) == 2:
            roots.difference_update(numbers[1:])
        else:
            cause = "each child must come before its parent, and have only one."
            raise line_error(name, number, cause)
        ids.add(numbers[0])
        roots.add(numbers[0])
    if len(roots) != 1:
        raise ValueError(f"{name} holds {len(roots)} trees, not one.")
    if sorted(variables) != list(range(1, len(variables) + 1)):
        raise ValueError(f"{name} must hold each variable from 1 to {len(variables)} once.")
    return len(variables)


@dataclass
class SavedOrder:
    """The order of the variables in the vtree that an SDD was saved over.

    Each literal names its leaf of that vtree, and leaves are numbered from left to right. So the
    order comes from the .sdd file itself, whichever vtree is published with it.
    """

    name: str
    variable_count: int
    variable_at: dict[int, int]
    position_of: dict[int, int]

    def add(self, line_number: int, position: int, literal: int) -> None:
        """Record a literal's position, and refuse one that contradicts the earlier literals."""
        variable = abs(literal)
        if not 1 <= variable <= self.variable_count:
            cause = (
                f"the literal {literal} does not fit the vtree, whose variables are 1 to "
                f"{self.variable_count}. Is it the vtree of this SDD?"
            )
            raise line_error(self.name, line_number, cause)
        if (
            not 0 <= position < 2**32
            or self.variable_at.setdefault(position, variable) != variable
            or self.position_of.setdefault(variable, position) != position
        ):
            cause = (
                f"the literal {literal} cannot be at vtree node {position}: each variable has one "
                "leaf to itself."
            )
            raise line_error(self.name, line_number, cause)
