"""The short labels on a diagram's edges, and which of them there is room for."""

from collections.abc import Sequence

from ..drawing import shorten

_MOST_CHARACTERS = 18
# As shares of the diagram's width.
_CHARACTER_WIDTH = 0.0125
_GAP = 0.012


def tag_of(condition: str, name: str) -> str:
    """A condition without its feature's name, which stands beside the level."""
    if condition.count(name) == 1 and condition.startswith(name):
        rest = condition.removeprefix(name).strip().removeprefix("= ").removeprefix("is ")
    else:
        rest = condition.replace(name, "x")
    return shorten(rest, _MOST_CHARACTERS)


def with_room(tags: Sequence[str], centres: Sequence[float]) -> list[bool]:
    """Whether each tag of a level is clear of the earlier ones that were kept."""
    taken: list[tuple[float, float]] = []
    kept = []
    for tag, centre in zip(tags, centres, strict=True):
        reach = (len(tag) * _CHARACTER_WIDTH + _GAP) / 2
        is_clear = all(abs(centre - other) >= reach + spread for other, spread in taken)
        if is_clear:
            taken.append((centre, reach))
        kept.append(is_clear)
    return kept
