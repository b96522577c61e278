"""The IPython extension: `%explain`, and pictures of pysdd nodes."""

import ast
from typing import TYPE_CHECKING, Any

from .limits import TooLargeError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_NODE = "pysdd.sdd.SddNode"


def _show_node(node: Any) -> dict[str, object]:
    """The outputs of a pysdd node, by MIME type."""
    from .widgets.circuit_view.circuit_view import CircuitView

    try:
        outputs, _ = CircuitView(node)._repr_mimebundle_()
    except TooLargeError as error:
        return {"text/plain": f"An SDD of size {node.size():,}, not drawn: {error}"}
    return outputs


def load(shell: "InteractiveShell") -> None:
    def explain(line: str) -> object:
        """%explain model X [y]: the dashboard. With commas, it takes all that ew.explain does."""
        from .widgets.dashboard.dashboard import explain

        try:
            ast.parse(f"f({line})")
        except SyntaxError:
            line = ", ".join(line.split())
        return eval(f"_explain({line})", shell.user_ns, {"_explain": explain})

    explain.__dict__["_ipython_magic_no_var_expand"] = True
    shell.register_magic_function(explain)
    if shell.display_formatter is not None:
        shell.display_formatter.mimebundle_formatter.for_type(_NODE, _show_node)


def unload(shell: "InteractiveShell") -> None:
    shell.magics_manager.magics["line"].pop("explain", None)
    if shell.display_formatter is not None:
        shell.display_formatter.mimebundle_formatter.pop(_NODE, None)
