"""Outputs that outlive their kernel."""

import json
import shutil
import sys
from pathlib import Path

import nbformat
from installing import install, wheel
from jupyterlab_driver import Notebook, jupyterlab
from playwright.sync_api import expect

import expwidgets as ew
from expwidgets.widgets.export import VIEW_TYPE

SETUP = """import expwidgets as ew
X, y = ew.datasets.poster_example()
neuron = ew.BudgetedNeuron(5, "naive_bayes").fit(X, y)"""
VIEWS = [
    "ew.WeightBars(neuron)",
    "ew.BudgetHeatmap(neuron)",
    "ew.ReasonView(neuron, X, y)",
    "ew.CircuitView(neuron, X)",
    "ew.explain(neuron, X, y)",
]
LIVE = ".jupyter-widgets > .ew, .lm-Widget > .ew:not(.ew-stored)"
SNAPSHOTS = ".ew-snapshot > .ew"


def headlines(page):
    return page.locator(".ew .ew-headline").all_text_contents()


def check_reopening(notebook, sources):
    """Run, save, restart and reload. The same sentences are on screen throughout."""
    page = notebook.page
    notebook.run(SETUP)
    for source in sources:
        notebook.view(source)
    expect(page.locator(LIVE)).to_have_count(len(sources))
    live = headlines(page)
    notebook.restart()
    expect(page.locator(SNAPSHOTS)).to_have_count(len(sources))
    assert headlines(page) == live
    notebook.save_and_reload()
    expect(page.locator(SNAPSHOTS)).to_have_count(len(sources))
    assert headlines(page) == live
    expect(page.get_by_text("model not found")).to_have_count(0)


def test_every_view_outlives_its_kernel_and_still_answers_the_pointer(browser, server):
    notebook = Notebook(browser, server)
    check_reopening(notebook, VIEWS)
    page = notebook.page

    bars = page.locator(".ew-weight-bars").first
    expect(bars.locator(".ew-name").first).to_have_text("x1")
    bars.get_by_label("Sort by").select_option("input")
    expect(bars.locator(".ew-name").first).to_have_text("x0")
    bars.locator(".ew-bar").first.hover()
    expect(bars.get_by_role("tooltip")).to_contain_text("Weight +1")
    expect(page.get_by_label("Model budget")).to_be_disabled()
    expect(page.get_by_text("Scramble the rest").first).to_be_disabled()
    expect(page.locator(".ew-error:not(:empty)")).to_have_count(0)

    notebook.command("notebook:run-all-cells")
    expect(page.locator(LIVE)).to_have_count(len(VIEWS))
    notebook.save_and_reload()
    expect(page.locator(LIVE)).to_have_count(len(VIEWS))
    reasons = page.locator(".ew-reason-view").first
    reasons.get_by_label("Next row").click()
    expect(reasons).to_contain_text("Row 1")
    assert not notebook.errors
    notebook.close()


def test_a_closed_view_does_not_come_back_as_a_snapshot(notebook):
    output = notebook.run("closed = ew.WeightBars(neuron); closed")
    expect(output.locator(".ew-weight-bars")).to_be_visible()
    notebook.run("closed.close()")
    notebook.page.wait_for_timeout(1000)
    expect(output.locator(".ew")).to_have_count(0)


def test_an_untrusted_notebook_shows_its_snapshots_as_text(browser, server):
    name = "<img src=x onerror=alert(1)></script>"
    X, y = ew.datasets.poster_example(as_frame=True)
    neuron = ew.BudgetedNeuron(5, "naive_bayes").fit(X.rename(columns={X.columns[1]: name}), y)
    d = ew.datasets.mnist(0, 1)
    digits = ew.BudgetedNeuron(20, "naive_bayes").fit(d.X_train, d.y_train)
    data, metadata = ew.WeightBars(neuron)._repr_mimebundle_()
    stored = metadata[VIEW_TYPE]
    with_url = stored["snapshot"].replace("#e3750f", "url(never-fetched.png)")
    bundles = [
        (data, {VIEW_TYPE: {**stored, "snapshot": with_url}}),
        ew.BudgetHeatmap(digits)._repr_mimebundle_(),
        (data, {VIEW_TYPE: {**stored, "snapshot": json.dumps({"state": {}, "frames": {}})}}),
        (data, {VIEW_TYPE: {**stored, "version": 99}}),
        (data, {}),
    ]
    outputs = [nbformat.v4.new_output("display_data", d, metadata=m) for d, m in bundles]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(outputs=outputs)]
    path = Path(server["root_dir"], "untrusted.ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)

    notebook = Notebook(browser, server, path.name)
    page = notebook.page
    assert not page.evaluate("jupyterapp.shell.currentWidget.content.widgets[0].model.trusted")
    bars = page.locator(".ew-weight-bars")
    expect(bars.locator(".ew-name").first).to_have_text(name)
    expect(page.locator(".ew img")).to_have_count(0)
    assert "url" not in bars.get_attribute("style")
    expect(page.locator(".jp-RenderedImage img")).to_have_count(3)

    table = page.locator(".ew-budget-heatmap")
    before = table.inner_text()
    table.get_by_label("Zoom in").click()
    expect(table).not_to_have_text(before, use_inner_text=True)
    assert not notebook.errors
    notebook.close()


def test_notebook_7_with_the_wheel_installed_outside_the_checkout(browser, tmp_path, monkeypatch):
    home = install(wheel, tmp_path)
    # The new environment borrows its packages, so it needs their Jupyter data too, but not ours.
    shared = Path(sys.prefix, "share", "jupyter")
    for name in ("lab/schemas", "lab/themes", "labextensions"):
        target = home / "share" / "jupyter" / name
        ours = shutil.ignore_patterns("expwidgets")
        shutil.copytree(shared / name, target, ignore=ours, dirs_exist_ok=True)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "lab").mkdir()
    command = [home / "bin" / "python", "-m", "notebook"]
    with jupyterlab(tmp_path / "lab", command, extension=None) as server:
        notebook = Notebook(browser, server, route="notebooks")
        assert notebook.value("__import__('expwidgets').__file__").startswith(str(home))
        check_reopening(notebook, VIEWS[-1:])

        ew.save(ew.Neuron([2, -1], 1), Path(server["root_dir"], "neuron.ew.json"))
        page = browser.new_page()
        page.goto(f"{server['url']}tree?token={server['token']}")
        with page.context.expect_page() as opened:
            page.locator(".jp-DirListing-item", has_text="neuron.ew.json").dblclick()
        expect(opened.value.locator(".ew-saved-model .ew-value")).to_have_text(["+2", "−1"])
        page.context.close()
        notebook.close()
