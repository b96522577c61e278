"""A view as one HTML file that works offline."""

import base64
import json
from html import escape
from importlib.resources import files
from typing import Any

MAX_ROWS = 1000

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>{css}</style>
<main></main>
<footer class="ew"><div class="ew-hint">{footer}</div></footer>
<script type="application/json">{content}</script>
<script type="module">{script}</script>
</html>
"""


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def page(title: str, state: dict[str, Any], frames: dict[str, list[Any]], rows: int) -> bytes:
    """`frames` has, for each frame trait in the state, its value on each of the file's rows."""
    state = dict(state)
    module = f"data:text/javascript;base64,{_base64(state.pop('_esm').encode())}"
    css, saved = state.pop("_css"), {"state": state, "frames": frames, "module": module}
    content = json.dumps(saved, default=lambda buffer: {"base64": _base64(buffer)})
    footer = f"Saved from expwidgets. This file holds {rows:,} row{'s' * (rows != 1)} of data."
    script = (files("expwidgets") / "static" / "offline.js").read_text(encoding="utf-8")
    parts = {"title": escape(title), "css": css, "footer": footer, "script": script}
    return _PAGE.format(content=content.replace("<", "\\u003c"), **parts).encode()
