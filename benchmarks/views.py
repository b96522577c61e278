"""From an action in JupyterLab to the view's answer, beside a bare anywidget round trip.

PYTHONPATH=tests python benchmarks/views.py
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from jupyterlab_driver import Notebook, chromium, jupyterlab, spot
from playwright.sync_api import expect
from timing import table, timed

SETUP = '''
import anywidget, traitlets, expwidgets as ew
class Bare(anywidget.AnyWidget):
    _esm = """export default { render({ model, el }) {
        el.innerHTML = '<div class="ew"><div class="bare" style="height: 99px">0</div></div>'
        el.onpointerdown = () => model.send({})
        model.on("change:n", () => { el.querySelector(".bare").textContent = model.get("n") })
    } }"""
    n = traitlets.Int().tag(sync=True)
bare = Bare()
bare.on_msg(lambda *_: setattr(bare, "n", bare.n + 1))
d, everything = ew.datasets.mnist(3, 8), ew.datasets.mnist()
small = ew.BudgetedNeuron(100, "naive_bayes").fit(d.X_train, d.y_train)
large = ew.BudgetedNeuron(5000, "naive_bayes", 10).fit(d.X_train, d.y_train)
path = ew.budget_path(d.X_train, d.y_train)
net = ew.ExpDNNClassifier(max_features=150, epochs=15, random_state=0)
net.fit(everything.X_train[:12000], everything.y_train[:12000])
ew.WeightBars(small)
'''
# The time from each press to the end of the frame in which `selector` has changed.
WATCH = """(view, selector) => {
    window.times = []
    let start = 0
    view.addEventListener("pointerdown", () => { start = performance.now() }, true)
    new MutationObserver(() => {
        const from = start
        const record = () => times.push(performance.now() - from)
        start = 0
        if (from) requestAnimationFrame(() => setTimeout(record))
    }).observe(view.querySelector(selector), {childList: true})
}"""
WATCHING = """
import time
net, times = ew.ExpDNNClassifier(random_state=0, progress=False), []
X, y = ew.datasets.expdnn_case("3")
for fit in [lambda: ew.watch(net, X, y), lambda: net.fit(X, y)] * 6:
    start = time.perf_counter()
    fit()
    times.append(time.perf_counter() - start)
"""
DASHBOARD = "ew.explain(path, everything.X_train, everything.y_train)"
CASES = [
    ("Bare anywidget click", "bare", ".bare", ".bare"),
    (
        "Pixel click, 60,000 rows",
        "ew.ReasonView(small, everything.X_train)",
        ".ew-canvas",
        ".ew-headline",
    ),
    (
        "Pixel click, ten-digit network on 150 pixels",
        "ew.ReasonView(net, everything.X_test)",
        ".ew-canvas",
        ".ew-headline",
    ),
    ("Dashboard pixel click, 60,000 rows", DASHBOARD, ".ew-canvas", ".ew-origin"),
    ("Dashboard slider step, 60,000 rows", DASHBOARD, ".ew-slider input", ".ew-figures"),
    ("Column click, 785 × 5,001", "ew.BudgetHeatmap(large)", ".ew-area", ".ew-marks"),
]


def measure(notebook, source, target, changing):
    sent = notebook.received
    view, first = timed(lambda: notebook.view(source))
    sent = notebook.received - sent
    # A dashboard measures its other budgets once it is on screen.
    expect(view.get_by_text("Fitting the budgets")).to_have_count(0)
    notebook.page.wait_for_timeout(500)
    view.evaluate(WATCH, changing)
    for click in range(40):
        notebook.page.mouse.click(
            *spot(view.locator(target), 0.1 + 0.2 * (click % 5) + 0.001 * click, 0.5)
        )
        notebook.page.wait_for_function(f"times.length > {click}")
    return first, sent, median(notebook.page.evaluate("times"))


if __name__ == "__main__":
    with TemporaryDirectory() as home, jupyterlab(Path(home)) as server, chromium() as browser:
        notebook = Notebook(browser, server)
        notebook.run(SETUP)
        results = {name: measure(notebook, *case) for name, *case in CASES}
        notebook.run(WATCHING)
        extra = notebook.value("f'{min(times[::2]) / min(times[1::2]) - 1:.0%}'")
        notebook.close()
    bare = results[CASES[0][0]][2]
    table(
        ["Action", "Median to repaint", "Ratio to bare", "From the call to the view", "Sent"],
        (
            [name, f"{ms:.0f} ms", f"{ms / bare:.1f}", f"{s:.2f} s", f"{sent / 1000:.0f} KB"]
            for name, (s, sent, ms) in results.items()
        ),
    )
    print(f"\nWatching a network train costs {extra} more than fitting it.")
