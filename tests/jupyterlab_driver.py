"""A real JupyterLab on loopback, and a real browser to drive it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
EXTENSION = Path(__file__).parents[1] / "expwidgets" / "static" / "labextension"
FLAGS = ["--disable-quic", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


class NoBrowserError(RuntimeError):
    pass


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        if not path and not Path(playwright.chromium.executable_path).exists():
            raise NoBrowserError("no Chromium on PATH, and Playwright's own is not installed")
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@contextmanager
def jupyterlab(home, command=None, extension=EXTENSION):
    """Serve `home / "work"`, apart from the user's own settings. Yields the server's details.

    `extension` is the build of our extension to load. With None, it is the installed one.
    """
    if extension:
        shutil.copytree(extension, home / "first" / "labextensions" / "expwidgets")
    for name, values in SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    (home / "work").mkdir(exist_ok=True)
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_PATH": "first",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "IPYTHONDIR": "ipython",
    }
    environment = {name: str(home / folder) for name, folder in folders.items()}
    options = [
        "--no-browser",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [*(command or [sys.executable, "-m", "jupyterlab"]), *options],
            cwd=home / "work",
            env=os.environ | environment | {"JUPYTER_TOKEN": secrets.token_hex(16)},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + 90
        # The server writes this page after the file with its details.
        while not any((home / "runtime").glob("jpserver-*-open.html")):
            assert server.poll() is None, (home / "log").read_text()
            assert time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.1)
        yield json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
    finally:
        server.terminate()
        server.wait(60)


class Notebook:
    """One notebook, open in a page, with a kernel of its own."""

    def __init__(self, browser, server, name=None, scale=1, route="doc/tree"):
        if name is None:
            name = f"{secrets.token_hex(4)}.ipynb"
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            empty = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel)
            nbformat.write(empty, Path(server["root_dir"], name))
        size = {"width": 1180, "height": 1000}
        self.page = browser.new_page(viewport=size, device_scale_factor=scale)
        self.errors, self.received = [], 0
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._count))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.goto(f"{server['url']}{route}/{name}?token={server['token']}&reset")
        self._wait_for_kernel()
        self.page.on("console", self._note)
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def _wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'",
            timeout=90_000,
        )

    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

    def save_and_reload(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        self.page.reload()
        self._wait_for_kernel()

    def _count(self, frame):
        self.received += len(frame)

    def _note(self, message):
        """Keep the console errors that come from a view's own module."""
        if message.type == "error" and (
            "blob:" in message.location["url"]
            or "labextensions/expwidgets" in message.location["url"]
            or "anywidget" in message.text
        ):
            self.errors.append(message.text)

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def start(self, source):
        """Start `source` in a new last cell, and return that cell's output area."""
        index = self.page.evaluate(
            """source => {
                const notebook = jupyterapp.shell.currentWidget.content
                notebook.model.sharedModel.addCell({cell_type: "code", source})
                notebook.deselectAll()
                notebook.activeCellIndex = notebook.widgets.length - 1
                window.running = jupyterapp.commands.execute("notebook:run-cell")
                return notebook.activeCellIndex
            }""",
            source,
        )
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-OutputArea")

    def run(self, source):
        output = self.start(source)
        self.page.evaluate("async () => { await window.running }")
        errors = [shown for shown in self._outputs() if shown["output_type"] == "error"]
        assert not errors, errors
        return output

    def value(self, expression):
        """What the kernel prints for an expression."""
        self.run(f"print({expression})")
        return "".join(shown["text"] for shown in self._outputs()).strip()

    def _outputs(self):
        """The last cell's outputs, from the notebook's model: the page draws them later."""
        cells = "jupyterapp.shell.currentWidget.content.widgets"
        return self.page.evaluate(f"{cells}.at(-1).model.outputs.toJSON()")

    def view(self, source):
        view = self.run(source).locator(".ew").first
        view.scroll_into_view_if_needed()
        return view

    def theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(self.page.locator("body")).to_have_attribute(
            "data-jp-theme-name", f"JupyterLab {name}"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def close(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.close()


def spot(element, across, down):
    """The page position at these fractions of an element's width and height."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]
