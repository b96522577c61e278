"""From an action in JupyterLab to the view's answer, beside a bare anywidget round trip.

PYTHONPATH=tests python benchmarks/views.py [a word of the cases to run]

Each click on a view is followed by one on the bare widget, so both meet the same load.
"""

import json
import sys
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
three_or_eight = 3 + 5 * (everything.y_train > 5)
ten = ew.BudgetedNeuron(20, "naive_bayes").fit(everything.X_test, everything.y_test)
def network():
    net = ew.ExpDNNClassifier(max_features=150, epochs=15, random_state=0)
    return net.fit(everything.X_train[:12000], everything.y_train[:12000])
ew.WeightBars(small)
'''
# The time from each press to the end of the frame in which `selector` has changed.
WATCH = """(view, selector) => {
    view.times = []
    let start = 0
    view.addEventListener("pointerdown", () => { start = performance.now() }, true)
    new MutationObserver(() => {
        const from = start
        const record = () => view.times.push(performance.now() - from)
        start = 0
        if (from) requestAnimationFrame(() => setTimeout(record))
    }).observe(view.querySelector(selector), {childList: true})
}"""
# The kernel's CPU time in handling the browser's messages, and the messages that it sends.
COUNTING = """
import json, time
from ipykernel.comm.comm import BaseComm
counts = {"seconds": 0.0, "messages": 0}
handle, publish = BaseComm.handle_msg, BaseComm.publish_msg
def timed_handle(comm, message):
    start = time.process_time()
    handle(comm, message)
    counts["seconds"] += time.process_time() - start
def counted_publish(*args, **kwargs):
    counts["messages"] += 1
    publish(*args, **kwargs)
BaseComm.handle_msg, BaseComm.publish_msg = timed_handle, counted_publish
"""
CLICKS = 40
WATCHING = """
import time
net, times = ew.ExpDNNClassifier(random_state=0, progress=False), []
X, y = ew.datasets.expdnn_case("3")
for fit in [lambda: ew.watch(net, X, y), lambda: net.fit(X, y)] * 6:
    start = time.perf_counter()
    fit()
    times.append(time.perf_counter() - start)
"""
DASHBOARD = "ew.explain(path, everything.X_train, three_or_eight)"
CASES = [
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
    (
        "Dashboard slider step, ten digits",
        "ew.explain(ten, everything.X_test, everything.y_test)",
        ".ew-slider input",
        ".ew-figures",
    ),
    ("Column click, 785 × 5,001", "ew.BudgetHeatmap(large)", ".ew-area", ".ew-marks"),
]


def click(notebook, view, target, across):
    """Press, and wait for the repaint. Returns the milliseconds and the bytes received."""
    place = spot(view.locator(target), across, 0.5)
    notebook.page.mouse.move(*place)
    notebook.page.wait_for_timeout(100)
    received = notebook.received
    view.evaluate("view => { view.times = [] }")
    notebook.page.mouse.click(*place)
    notebook.page.wait_for_function("view => view.times.length", arg=view.element_handle())
    return view.evaluate("view => view.times[0]"), notebook.received - received


def kernel_counts(notebook):
    return json.loads(notebook.value("json.dumps(counts)"))


def measure(notebook, source, target, changing):
    """One line of the table."""
    bare = notebook.view("bare")
    bare.evaluate(WATCH, ".bare")
    received = notebook.received
    view, first = timed(lambda: notebook.view(source))
    opening = notebook.received - received
    # A dashboard measures its other budgets once it is on screen.
    expect(view.get_by_text("Fitting the budgets")).to_have_count(0)
    view.evaluate(WATCH, changing)
    before = kernel_counts(notebook)
    steps = []
    bare_times = []
    for number in range(CLICKS):
        steps.append(click(notebook, view, target, 0.1 + 0.2 * (number % 5) + 0.001 * number))
        bare_times.append(click(notebook, bare, ".bare", 0.5)[0])
    after = kernel_counts(notebook)
    milliseconds = median(step[0] for step in steps)
    notebook.command("notebook:clear-all-cell-outputs")
    return [
        f"{milliseconds:.0f} ms",
        f"{median(bare_times):.0f} ms",
        f"{milliseconds / median(bare_times):.1f}",
        f"{1000 * (after['seconds'] - before['seconds']) / CLICKS:.1f} ms",
        f"{(after['messages'] - before['messages']) / CLICKS - 1:.1f}",
        f"{median(step[1] for step in steps) / 1000:.0f} KB",
        f"{first:.2f} s, {opening / 1000:.0f} KB",
    ]


if __name__ == "__main__":
    word = "".join(sys.argv[1:])
    with TemporaryDirectory() as home, jupyterlab(Path(home)) as server, chromium() as browser:
        notebook = Notebook(browser, server)
        notebook.run(COUNTING)
        notebook.run(SETUP)
        if any(word in name and "net," in source for name, source, *_ in CASES):
            notebook.run("net = network()")
        lines = [[name, *measure(notebook, *case)] for name, *case in CASES if word in name]
        headings = ["Action", "Median to repaint", "Bare click", "Ratio", "Kernel CPU for both"]
        table([*headings, "Messages", "Sent", "To open"], lines)
        if not word:
            notebook.run(WATCHING)
            extra = notebook.value("f'{min(times[::2]) / min(times[1::2]) - 1:.0%}'")
            print(f"\nWatching a network train costs {extra} more than fitting it.")
        notebook.close()
