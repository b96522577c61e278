"""Names and values as SQL writes them, so that whatever they hold stays data."""

from collections.abc import Hashable, Iterable
from textwrap import indent

from ...data.arrays import Label
from ...data.wording import plain


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}. Remove it, and refit.")
    return quote + text.replace(quote, quote * 2) + quote


def identifier(name: Hashable) -> str:
    if name == "":
        raise ValueError("SQL needs a name for each column and table, and one is empty.")
    return _quoted(str(name), '"')


def literal(value: Label) -> str:
    value = plain(value)
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return str(value)
    if not isinstance(value, float):
        return _quoted(str(value), "'")
    if value.is_integer() and abs(value) < 2**24:
        return str(int(value))
    # Without an exponent, DuckDB would read a decimal, and compare a float32 column in float32.
    return repr(value) if "e" in repr(value) else f"{value!r}e0"


def literals(values: Iterable[Label]) -> str:
    return f"({', '.join(map(literal, values))})"


def case(branches: Iterable[tuple[str, Label]], subject: str = "") -> str:
    """A CASE with a line for each condition and its result. It is NULL if none holds."""
    lines = [f"      WHEN {condition} THEN {literal(result)}" for condition, result in branches]
    return "\n".join([f"CASE {subject}".rstrip(), *lines, "    END"])


def step(name: str, query: str, comment: str = "") -> str:
    """One table of the WITH clause. The comment must hold none of the user's text."""
    opening = indent(comment + "\n", "-- ") if comment else ""
    return f"{opening}{name} (\n{query.strip(chr(10))}\n)"
