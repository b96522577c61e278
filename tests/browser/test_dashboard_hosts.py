import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from jupyterlab_driver import Notebook, jupyterlab, spot
from playwright.sync_api import expect

import expwidgets as ew

ROOT = Path(__file__).parents[2]
AXE = ROOT / "js" / "node_modules" / "axe-core" / "axe.min.js"
SHOW = "dashboard = ew.explain(neuron, d.X_test, d.y_test); dashboard"
SMALL = "import expwidgets as ew\nX, y = ew.datasets.poster_example()\n"
SMALL += "ew.explain(ew.BudgetedNeuron(5, 'naive_bayes').fit(X, y), X, y)"

# It uses 200 controls at random, and often does not wait for the kernel's answer.
WALK = """async (view, seed) => {
    const below = (count) => (seed = seed * 16807 % 2147483647) % count
    const kinds = [
        ".ew-slider input", ".ew-mistakes button", ".ew-reason-view select",
        ".ew-reason-view button", "details:not(:first-child) > summary", ".ew-class",
    ]
    for (let done = 0; done < 200; ) {
        const found = [...view.querySelectorAll(kinds[below(kinds.length)])]
        const control = found[below(found.length)]
        if (!control || control.disabled) continue
        if (control.type === "range") {
            control.value = below(Number(control.max) + 1)
            control.dispatchEvent(new Event("input"))
        } else if (control.options) {
            control.selectedIndex = below(control.length)
            control.dispatchEvent(new Event("change"))
        } else control.click()
        await new Promise((resume) => setTimeout(resume, 20 * below(3)))
        done++
    }
}"""


def test_a_fast_drag_ends_on_the_right_answer(notebook):
    view, mouse = notebook.view(SHOW), notebook.page.mouse
    slider = view.get_by_label("Model budget")
    mouse.move(*spot(slider, 0.6, 0.5))
    mouse.down()
    for across in (0.99, 0.01, 0.99, 0.2):
        mouse.move(*spot(slider, across, 0.5), steps=12)
    mouse.up()
    expect(view.locator(".ew-budget-heatmap .ew-headline")).to_contain_text("budget of 5,")
    expect(view).to_have_attribute("aria-busy", "false")
    assert notebook.value("dashboard.budget, neuron.budget") == "5 20"
    expect(view.locator(".ew-weight-bars")).to_contain_text("uses 5 of 784")
    expect(view.locator(".ew-figures")).to_contain_text(
        notebook.value("f'{dashboard.model.score(d.X_test, d.y_test):.1%}'")
    )
    expect(view.locator(".ew-reason-view")).to_contain_text("these 3 pixels")


def test_a_failed_slider_step_is_shown_and_the_slider_goes_on(notebook):
    view = notebook.view(SHOW)
    expect(view.locator(".ew-trade-off circle")).to_have_count(11)
    notebook.run("dashboard._summarise = None")
    view.get_by_label("Model budget").fill("0")
    expect(view.locator("> .ew-error")).to_contain_text("TypeError")
    expect(view.locator(".ew-slider")).to_have_text("Budget 20")
    notebook.run("del dashboard._summarise")
    view.get_by_label("Model budget").fill("0")
    expect(view.locator(".ew-budget-heatmap .ew-headline")).to_contain_text("budget of 2,")
    expect(view.locator("> .ew-error")).to_have_text("")


def test_pointing_drawing_undoing_and_browsing(notebook):
    view, mouse = notebook.view(SHOW), notebook.page.mouse
    reasons = view.locator(".ew-reason-view")
    view.get_by_text("Circuit", exact=True).click()
    expect(view.locator(".ew-circuit-view")).to_be_visible()
    expect(view).to_have_attribute("aria-busy", "false")
    assert notebook.value("dashboard.show_circuit") == "True"
    view.locator(".ew-weight-bars .ew-bar").first.hover()
    expect(reasons.locator(".ew-cursor")).to_have_attribute("d", "M14 13h1v1h-1z")
    expect(view.locator(".ew-tests .ew-pointed")).to_contain_text("pixel (13, 14)")
    expect(view.locator(".ew-bands rect")).to_have_count(1)

    for column in (0.1, 0.9):
        mouse.move(*spot(reasons.locator(".ew-canvas"), column, 0.02))
        mouse.down()
        mouse.move(*spot(reasons.locator(".ew-canvas"), column, 0.16), steps=4)
        mouse.up()
    expect(view.locator(".ew-circuit-view")).to_contain_text("10 edits")
    reasons.get_by_text("Undo").click()
    expect(reasons).to_contain_text("5 edits")
    reasons.get_by_label("Rows to browse").select_option("mistakes")
    expect(reasons).not_to_contain_text("edits")
    row = "dashboard.reasons.row"
    assert notebook.value(f"neuron.predict(d.X_test)[{row}] != d.y_test[{row}]") == "True"
    view.locator(".ew-rules button").first.click()
    first = notebook.value("dashboard._summary['rules']['listed'][0]['row']")
    expect(reasons.locator(".ew-origin")).to_contain_text(f"Row {first},")


def test_ten_classes_fit_a_laptop_and_survive_a_random_walk(notebook, browser, tmp_path):
    page = notebook.page
    size = page.viewport_size
    page.set_viewport_size({"width": 1366, "height": 768})
    view = notebook.view(
        "ten = ew.datasets.mnist(); A, b = ten.X_test[:500], ten.y_test[:500]\n"
        "dashboard = ew.explain(ew.budget_path(A, b, [2, 5, 20], method='naive_bayes'), A, b)\n"
        "dashboard"
    )
    expect(view.locator(".ew-trade-off .ew-current")).to_have_text("5")
    cell = view.locator(".ew-mistakes button:not(.ew-right)").first
    cell.click()
    expect(cell).to_have_attribute("aria-current", "true")
    image = view.locator(".ew-canvas").bounding_box()
    matrix = view.locator(".ew-mistakes").bounding_box()
    assert matrix["x"] > image["x"] + image["width"]
    assert matrix["y"] < image["y"] + image["height"] / 2
    assert view.bounding_box()["height"] <= page.locator(".jp-Notebook").bounding_box()["height"]

    view.evaluate(WALK, 15)
    expect(view.locator("[aria-busy=true]")).to_have_count(0)
    expect(view).to_have_attribute("aria-busy", "false")
    expect(view.locator(".ew-slider")).to_have_text(f"Budget {notebook.value('dashboard.budget')}")
    accuracy = notebook.value("f'{dashboard.model.score(A, b):.1%}'")
    expect(view.locator(".ew-figures")).to_contain_text(accuracy)
    headline = notebook.value("''.join(dashboard.reasons.data.headline)")
    expect(view.locator(".ew-reason-view .ew-headline")).to_have_text(headline)
    page.set_viewport_size(size)

    notebook.run(f"dashboard.save({str(tmp_path / 'saved.html')!r})")
    saved = browser.new_page(offline=True)
    saved.goto((tmp_path / "saved.html").as_uri())
    for selector in (".ew-headline", ".ew-figures", ".ew-shortcuts", "[open] > summary"):
        expect(saved.locator(selector)).to_have_text(view.locator(selector).all_text_contents())
    saved.close()


def test_a_card_steps_through_its_alternatives(notebook):
    view = notebook.view(
        "A, b = ew.datasets.poster_example()\n"
        "card = ew.BudgetedNeuron(5, max_features=1).fit(A, b)\n"
        "ew.explain(card, A, b, train=(A, b))"
    )
    view.get_by_label("Next card").click()
    expect(view.locator(".ew-alternatives")).to_contain_text("Alternative 1 of 2Drops x1; adds x0")
    expect(view.locator(".ew-figures")).to_contain_text("75.0%")
    view.get_by_label("Previous card").click()
    expect(view.locator(".ew-figures")).to_contain_text("90.0%")


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_axe_finds_nothing_serious_in_a_narrow_pane(notebook, theme):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is missing: run make js")
    notebook.theme(theme)
    notebook.page.evaluate(f"(define => {{ {AXE.read_text(encoding='utf-8')} \n}})()")
    for source in (SHOW, SMALL):
        view = notebook.view(source)
        view.evaluate("element => { element.style.width = '380px' }")
        notebook.page.wait_for_timeout(300)
        found = view.evaluate("async element => (await axe.run(element)).violations")
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"][:200]) for v in serious] == []
        assert view.evaluate("element => element.scrollWidth <= element.clientWidth")


def test_a_saved_page_works_with_no_network(browser, tmp_path):
    name = "<img src=x onerror=alert(1)></script>$a_b$"
    X, y = ew.datasets.poster_example(as_frame=True)
    X = X.rename(columns={"x2": name})
    ew.explain(ew.BudgetedNeuron(5, "naive_bayes").fit(X, y), X, y).save(
        tmp_path / "a.html", [0, 3]
    )
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "request", lambda request: errors.extend([request.url] * request.url.startswith("http"))
    )
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("footer")).to_contain_text("holds 2 rows")
    page.get_by_label("Next row").first.click()
    expect(page.locator(".ew-origin")).to_contain_text("Row 3,")
    page.locator(".ew-weight-bars .ew-bar").first.hover()
    expect(page.locator(".ew-weight-bars").get_by_role("tooltip")).to_contain_text(name)
    expect(page.get_by_label("Model budget")).to_be_disabled()
    expect(page.locator(".ew-slider")).to_have_text("Budget 5")
    expect(page.locator(".ew-trade-off circle")).to_have_count(11)
    expect(page.locator("img")).to_have_count(0)
    assert not errors


def test_a_notebook_saved_after_reruns_passes_nbval_and_a_dead_kernel_shows(browser, server):
    notebook = Notebook(browser, server)
    notebook.run("%load_ext expwidgets\nimport warnings; warnings.warn('careful')")
    view = notebook.view(SMALL)
    for source in (
        "ew.BudgetedNeuron().fit(X, y)",
        "ew.watch(ew.ExpDNNClassifier(random_state=0), X, y)",
    ):
        notebook.run(source)
        notebook.command("notebook:run-cell")
    view.get_by_label("Next row").first.click()
    expect(view.locator(".ew-origin")).to_contain_text("Row 1,")
    notebook.command("docmanager:save")
    path = notebook.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", path]
    command += ["--nbval-sanitize-with", ROOT / "notebooks" / "nbval.cfg"]
    result = subprocess.run(command, cwd=server["root_dir"], capture_output=True, text=True)
    assert "5 passed" in result.stdout, result.stdout

    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(notebook.page.locator(".ew-snapshot .ew-dashboard")).to_be_visible()
    notebook.page.close()


def assert_is_live(view):
    view.get_by_label("Model budget").fill("0")
    expect(view.locator(".ew-budget-heatmap .ew-headline")).to_contain_text("budget of 2,")
    view.get_by_label("Next row").first.click()
    expect(view.locator(".ew-origin")).to_contain_text("Row 1,")


def test_notebook_7(browser, tmp_path):
    with jupyterlab(tmp_path, [sys.executable, "-m", "notebook"]) as server:
        notebook = Notebook(browser, server, route="notebooks")
        assert_is_live(notebook.view(SMALL))
        notebook.close()


def test_marimo(browser, tmp_path):
    body = SMALL.replace("\n", "\n    ")
    (tmp_path / "app.py").write_text(
        f"import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    {body}\n    return\n"
    )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "marimo",
        "run",
        "app.py",
        "--headless",
        "--host=127.0.0.1",
        f"--port={port}",
    ]
    environment = os.environ | {"MARIMO_SKIP_UPDATE_CHECK": "1", "HOME": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            page = browser.new_page()
            page.route(
                lambda url: url.startswith("http") and "//127.0.0.1:" not in url,
                lambda route: route.abort(),
            )
            page.goto(f"http://127.0.0.1:{port}")
            assert_is_live(page.locator(".ew-dashboard"))
            page.close()
        finally:
            server.terminate()
