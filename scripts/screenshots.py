"""Photograph the views in a real JupyterLab, in both themes. Run by `make screenshots`."""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyterlab_driver import Notebook, chromium, jupyterlab, spot
from PIL import Image
from playwright.sync_api import Locator

SETUP = """
import expwidgets as ew
d = ew.datasets.mnist(3, 5)
def fit(budget, grade):
    return ew.BudgetedNeuron(budget, "naive_bayes", grade).fit(d.X_train, d.y_train)
ten = ew.datasets.mnist()
iris = ew.datasets.expdnn_case("3", as_frame=True)
net = ew.ExpDNNClassifier(random_state=0).fit(*iris)
small = ew.BudgetedNeuron(12).fit(d.X_train, d.y_train)
poster = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example(as_frame=True))
"""
TEN_DIGITS = """
neuron = ew.BudgetedNeuron(50, "naive_bayes").fit(ten.X_train, ten.y_train)
ew.explain(neuron, ten.X_test, ten.y_test)
"""
SHOTS = {
    "Light": {
        "reason": "ew.ReasonView(small, d.X_test, d.y_test, row=3)",
        "circuit": "ew.CircuitView(small, d.X_test)",
        "table-row": "ew.ReasonView(ew.BudgetedNeuron(6).fit(*iris), *iris, row=70, heat=True)",
        "mistake": "ew.ReasonView(ew.BudgetedNeuron(40).fit(ten.X_test, ten.y_test), ten.X_train, "
        "ten.y_train, browse='4 taken for 9', kind='corrective')",
        "network-row": "ew.ReasonView(net, *iris, row=120)",
        "poster-table": "ew.BudgetHeatmap(poster)",
    },
    "Dark": {
        "importances": "ew.WeightBars(net, cutoff=0.15)",
        "weights": "ew.WeightBars(fit(1000, grade=5))",
        "large-table": "ew.BudgetHeatmap(fit(5000, grade=10), budget=3000)",
    },
}


def wait_for_the_plot(dashboard: Locator) -> None:
    dashboard.evaluate("element => element.scrollIntoView()")
    dashboard.locator(".ew-trade-off circle").first.wait_for(timeout=120_000)


def photograph_ten_digits(notebook: Notebook, path: Path) -> None:
    """The dashboard on a laptop's screen, with a cell of its matrix chosen."""
    notebook.page.set_viewport_size({"width": 1366, "height": 768})
    view = notebook.view(TEN_DIGITS)
    wait_for_the_plot(view)
    view.get_by_role("button", name="4 taken for 9").click()
    view.locator("[aria-current]").wait_for()
    notebook.page.mouse.move(0, 0)
    view.screenshot(path=path)


def animate(notebook: Notebook, path: Path) -> None:
    """Drag the budget, draw on the digit, and scramble it."""
    view = notebook.view("ew.explain(small, d.X_test, d.y_test, train=(d.X_train, d.y_train))")
    wait_for_the_plot(view)
    reasons = view.locator(".ew-reasoning").bounding_box()
    height = reasons["y"] + reasons["height"] - view.bounding_box()["y"]
    mouse = notebook.page.mouse
    frames = []

    def capture():
        notebook.page.wait_for_timeout(350)
        clip = view.bounding_box() | {"height": height}
        picture = Image.open(io.BytesIO(notebook.page.screenshot(clip=clip, scale="css")))
        frames.append(picture.convert("RGB"))

    for position in (5, 7, 9, 11, 8, 5):
        view.get_by_label("Model budget").fill(str(position))
        capture()
    for column in (17, 16, 15, 14):
        mouse.move(*spot(view.locator(".ew-canvas"), (column + 0.5) / 28, 8.5 / 28))
        mouse.down()
        mouse.move(*spot(view.locator(".ew-canvas"), (column + 0.5) / 28, 12.5 / 28))
        mouse.up()
        capture()
    for action in ("Reset", "Scramble the rest", "Scramble the rest"):
        view.get_by_role("button", name=action).first.click()
        capture()
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=900, loop=0)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as home, jupyterlab(Path(home)) as server, chromium() as browser:
        notebook = Notebook(browser, server, scale=1.5)
        notebook.run(SETUP)
        animate(notebook, folder / "dashboard.gif")
        for theme, shots in SHOTS.items():
            notebook.theme(theme)
            for name, source in shots.items():
                notebook.view(source).screenshot(path=folder / f"{name}-{theme.lower()}.png")
        photograph_ten_digits(notebook, folder / "ten-digits-dark.png")
        notebook.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
