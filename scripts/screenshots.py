"""Photograph the views in a real JupyterLab, in both themes. Run by `make screenshots`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyterlab_driver import Notebook, chromium, jupyterlab

SETUP = """
import expwidgets as ew
d = ew.datasets.mnist(3, 5)
def fit(budget, grade):
    return ew.BudgetedNeuron(budget, "naive_bayes", grade).fit(d.X_train, d.y_train)
small = ew.BudgetedNeuron(12).fit(d.X_train, d.y_train)
poster = ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example(as_frame=True))
"""
SHOTS = {
    "Light": {
        "reason": "ew.ReasonView(small, d.X_test, d.y_test, row=3)",
        "poster-table": "ew.BudgetHeatmap(poster)",
    },
    "Dark": {
        "weights": "ew.WeightBars(fit(1000, grade=5))",
        "large-table": "ew.BudgetHeatmap(fit(5000, grade=10), budget=3000)",
    },
}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as home, jupyterlab(Path(home)) as server, chromium() as browser:
        notebook = Notebook(browser, server, scale=1.5)
        notebook.run(SETUP)
        for theme, shots in SHOTS.items():
            notebook.theme(theme)
            for name, source in shots.items():
                notebook.view(source).screenshot(path=folder / f"{name}-{theme.lower()}.png")
        notebook.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
