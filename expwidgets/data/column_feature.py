"""What the features that read one column share."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields

MISSING, OTHER = "(missing)", "(other)"


@dataclass(frozen=True)
class ColumnFeature:
    """A feature that reads the column of its own name."""

    name: Hashable

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.name,)

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the fields, and none of the caches that were worked out from them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def among(name: Hashable, labels: Sequence[str], negated: bool = False) -> str:
    """The condition that a feature has one of these labels, or if `negated`, none of them."""
    if len(labels) > 1:
        return f"{name} {'not in' if negated else 'in'} {{{', '.join(labels)}}}"
    if labels[0] == MISSING:
        return f"{name} is {'not missing' if negated else 'missing'}"
    return f"{name} {'!=' if negated else '='} {labels[0]}"
