"""Real key presses, after a real click on each kind of control."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

CELLS = """(notebook => [notebook.activeCellIndex, notebook.widgets.map(cell => cell.model.type)])
    (jupyterapp.shell.currentWidget.content)"""
SMALL = """X, y = ew.datasets.poster_example()
small = ew.BudgetedNeuron(5, "naive_bayes").fit(X, y)
"""
CONTROLS = {
    "slider": ("ew.BudgetHeatmap(small)", "input[type=range]"),
    "checkbox": ("ew.BudgetHeatmap(small)", "input[type=checkbox]"),
    "menu": ("ew.WeightBars(small)", "select"),
    "number": ("ew.WeightBars(small)", "input[type=number]"),
    "list": ("ew.WeightBars(small)", ".ew-bars"),
    "button": ("ew.ReasonView(small, X)", "[aria-label='Next row']"),
    "text": ("ew.ReasonView(small, X)", "input[aria-label=Row]"),
    "image": ("ew.ReasonView(neuron, d.X_test[:5])", ".ew-canvas"),
    "fold": ("ew.explain(small, X)", "summary"),
}


def click(control):
    control.click()
    if control.evaluate("element => element.localName") == "select":
        # The open list takes the keys until a choice is made.
        control.page.keyboard.press("Enter")


@pytest.mark.parametrize("kind", CONTROLS)
def test_a_control_keeps_its_keys_and_passes_on_saving_and_running(notebook, server, kind):
    source, selector = CONTROLS[kind]
    page = notebook.page
    control = notebook.view(f"{SMALL}# {kind} control\n{source}").locator(selector).first
    click(control)
    cells = page.evaluate(CELLS)
    for key in ("ArrowUp", "ArrowLeft", "ArrowDown", "x", "m", "d", "d", "a", "Control+z"):
        page.keyboard.press(key)
    # JupyterLab runs a shortcut a moment after its key.
    page.wait_for_timeout(100)
    assert page.evaluate(CELLS) == cells
    expect(control).to_be_focused()

    page.keyboard.press("Control+s")
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    path = Path(server["root_dir"], page.evaluate("jupyterapp.shell.currentWidget.context.path"))
    assert f"# {kind} control" in path.read_text(encoding="utf-8")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(len(cells[1]) + 1)
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'idle'"
    )


def test_arrows_move_a_slider_and_focus_survives_each_redraw(notebook):
    page = notebook.page
    view = notebook.view(f"{SMALL}board = ew.explain(small, X, y); board")
    slider = view.get_by_label("Model budget")
    slider.click()
    page.keyboard.press("Home")
    expect(view.locator(".ew-budget-heatmap .ew-headline")).to_contain_text("budget of 2,")
    page.keyboard.press("ArrowRight")
    expect(view.locator(".ew-budget-heatmap .ew-headline")).to_contain_text("budget of 3,")

    view = notebook.view("ew.WeightBars(ew.Neuron([[2, 0], [0, 1], [1, 1]], [0, 0, 0]))")
    click(view.get_by_label("Class"))
    for label in ("1", "2"):
        page.keyboard.press("ArrowDown")
        expect(view.locator(".ew-headline")).to_contain_text(f"score of {label}")
        expect(view.get_by_label("Class")).to_be_focused()


def test_a_button_that_disables_itself_leaves_the_focus_in_the_view(notebook):
    page = notebook.page
    view = notebook.view(f"{SMALL}edited = ew.ReasonView(small, X); edited.draw({{0: 0}}); edited")
    view.get_by_role("button", name="Reset").click()
    expect(view).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".jp-Cell.jp-mod-active")).to_be_focused()
