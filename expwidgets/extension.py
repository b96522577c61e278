"""The IPython extension: `%explain`, and pictures of pysdd nodes."""

import ast
import io
import tokenize
from typing import TYPE_CHECKING

from .limits import TooLargeError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell
    from pysdd.sdd import SddNode

_NODE = "pysdd.sdd.SddNode"


def _show_node(node: "SddNode") -> tuple[dict[str, object], dict[str, object]]:
    """The outputs of a pysdd node and their metadata, by MIME type."""
    from .widgets.circuit_view.circuit_view import CircuitView

    try:
        return CircuitView(node)._repr_mimebundle_()
    except TooLargeError as error:
        return {"text/plain": f"An SDD of size {node.size():,}, not drawn: {error}"}, {}


def _without_comment(line: str) -> str:
    for token in tokenize.generate_tokens(io.StringIO(line).readline):
        if token.type == tokenize.COMMENT:
            return line[: token.start[1]]
    return line


def _are_arguments(text: str) -> bool:
    try:
        ast.parse(f"f({text})")
    except SyntaxError:
        return False
    return True


def _with_commas(text: str) -> str | None:
    """Arguments that spaces separate, each as long as Python can read it. None if it cannot."""
    spaces = [place for place, character in enumerate(text) if character.isspace()]
    # Python would take "X (y > 0)" for a call, so a bracket after a space starts an argument.
    before_brackets = [place for place in spaces if text[place + 1] in "(["]
    for place in [*before_brackets, len(text), *reversed(spaces)]:
        first = text[:place].rstrip(", ")
        if not _are_arguments(first):
            continue
        if place == len(text):
            return first
        rest = _with_commas(text[place:].strip())
        if rest is not None:
            return f"{first}, {rest}"
    return None


def _arguments_of(line: str) -> str:
    from IPython.core.error import UsageError

    try:
        text = _without_comment(line).strip().rstrip("; \t")
    except tokenize.TokenError:
        text = ""
    arguments = text if _are_arguments(text) else _with_commas(text)
    if not arguments:
        raise UsageError(f"%explain cannot read {line!r}. Write: %explain model X y")
    return arguments


def load(shell: "InteractiveShell") -> None:
    def explain(line: str) -> object:
        """%explain model X [y]: the dashboard. It takes all that ew.explain does."""
        from .widgets.dashboard.dashboard import explain

        return eval(f"_explain({_arguments_of(line)})", shell.user_ns, {"_explain": explain})

    explain.__dict__["_ipython_magic_no_var_expand"] = True
    shell.register_magic_function(explain)
    if shell.display_formatter is not None:
        shell.display_formatter.mimebundle_formatter.for_type(_NODE, _show_node)


def unload(shell: "InteractiveShell") -> None:
    shell.magics_manager.magics["line"].pop("explain", None)
    if shell.display_formatter is not None:
        shell.display_formatter.mimebundle_formatter.pop(_NODE, None)
