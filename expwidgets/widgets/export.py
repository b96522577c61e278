"""A view without its kernel: a snapshot, in an HTML file or in a notebook's stored output."""

import base64
import json
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from typing import Any, TypeAlias

from .drawing import counted

VIEW_TYPE = "application/vnd.expwidgets.view+json"
"""The MIME type that makes JupyterLab give an output to our extension."""

SNAPSHOT_VERSION = 1
"""Raise it, here and in view_output.ts, when the views can no longer draw earlier snapshots."""

_MOST_STORED_BYTES = 1_000_000

State: TypeAlias = dict[str, Any]
"""What the browser reads, by name: JSON values and packed arrays."""

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>{css}</style>
<main></main>
<footer class="ew"><div class="ew-hint">{footer}</div></footer>
<script type="application/json" data-module="data:text/javascript;base64,{module}">
{content}
</script>
<script type="module">{script}</script>
</html>
"""


@dataclass(frozen=True)
class Snapshot:
    """All that the browser needs to show a view without a kernel."""

    state: State
    frames: dict[str, list[State]] = field(default_factory=dict)
    """For each trait that depends on the row, its value on each of the rows."""
    rows: int = 0
    """How many of the user's rows it holds."""


def built_file(name: str) -> str:
    return (files("expwidgets") / "static" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _as_json(snapshot: Snapshot) -> str:
    return json.dumps(
        vars(snapshot), separators=(",", ":"), default=lambda buffer: {"base64": _base64(buffer)}
    )


def stored(view_name: str, snapshot: Snapshot) -> State:
    """What an output's metadata holds for the extension. Past a megabyte, it shows the picture.

    The snapshot is one string, since a notebook file gives each item of a list its own line.
    """
    content = _as_json(snapshot)
    if len(content) > _MOST_STORED_BYTES:
        return {}
    return {"version": SNAPSHOT_VERSION, "view": view_name, "snapshot": content}


def page(title: str, snapshot: Snapshot, module: str, css: str) -> bytes:
    """The file's content. `module` is the view's JavaScript."""
    return _PAGE.format(
        title=escape(title),
        css=css,
        footer=f"Saved from expwidgets. This file holds {counted(snapshot.rows, 'row')} of data.",
        module=_base64(module.encode()),
        content=_as_json(snapshot).replace("<", "\\u003c"),
        script=built_file("offline.js"),
    ).encode()
