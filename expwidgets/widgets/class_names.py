"""Long class names, cut so that they can still be told apart."""

from collections.abc import Sequence
from os.path import commonprefix

from .drawing import shorten


def short_names(names: Sequence[str], most: int) -> list[str]:
    """At most `most` characters each. Long names first lose the words that they all start with."""
    if len(names) > 1 and max(map(len, names)) > most:
        start = commonprefix(list(names)).rfind(" ") + 1  # noqa: RUF071 (these are not paths)
        if start:
            return [shorten(f"…{name[start:]}", most) for name in names]
    return [shorten(name, most) for name in names]
