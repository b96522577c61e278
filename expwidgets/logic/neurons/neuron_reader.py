"""The .neuron text format: lines of `name:`, `size:`, `weights:` and `threshold:`."""

import re
from fractions import Fraction

_NUMBER = re.compile(r"[-+]?(\d{1,40}\.?\d{0,60}|\.\d{1,60})([eE][-+]?[012]?\d?\d)?", re.ASCII)


def read_neuron(text: str, name: str) -> tuple[list[Fraction], Fraction]:
    """The weights and the threshold, exactly as their decimals are written."""
    fields: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        key, colon, value = (part.strip() for part in line.partition(":"))
        if line.strip() and (not colon or key in fields):
            raise ValueError(f"{name}, line {number}: expected 'field: value', each field once.")
        fields[key] = value.split()
    for key in ("size", "weights", "threshold"):
        if not fields.get(key):
            raise ValueError(f"{name} is cut short, or is no .neuron file: it has no '{key}:'.")
        for word in fields[key]:
            if not _NUMBER.fullmatch(word):
                raise ValueError(f"{name}: '{key}:' holds {word[:40]!r}, which is not a number.")
    weights = [Fraction(word) for word in fields["weights"]]
    sizes = [Fraction(word) for word in fields["size"]]
    if sizes != [len(weights)] or len(fields["threshold"]) > 1:
        raise ValueError(
            f"{name} must hold one threshold and as many weights as its size, {fields['size'][0]}. "
            f"It has {len(weights)}."
        )
    return weights, Fraction(fields["threshold"][0])
