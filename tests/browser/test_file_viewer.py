"""Saved models, opened from JupyterLab's file browser with no kernel."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import expwidgets as ew

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture(scope="module")
def page(browser, server):
    page = browser.new_page(viewport={"width": 1180, "height": 900})
    page.goto(f"{server['url']}lab?token={server['token']}&reset")
    page.wait_for_function("window.jupyterapp?.restored.then(() => true)", timeout=90_000)
    yield page
    page.close()


@pytest.fixture
def folder(server):
    return Path(server["root_dir"])


def opened(page, path):
    page.evaluate(
        """async path => {
            jupyterapp.shell.currentWidget?.close()
            await jupyterapp.commands.execute("docmanager:open", {path})
        }""",
        path.name,
    )
    view = page.locator(".ew-file .ew")
    expect(view).to_be_visible()
    return view


def points_in(view):
    names = view.locator(".ew-bar .ew-name").all_text_contents()
    values = view.locator(".ew-bar .ew-value").all_text_contents()
    return {name: int(value.replace("−", "-")) for name, value in zip(names, values, strict=True)}


def check_card(view, card):
    points = card.card_.to_frame()
    for position, label in enumerate(points):
        if points.shape[1] > 1:
            view.get_by_label("Class").select_option(index=position)
            start = points[label]["Start with"]
            expect(view).to_contain_text(
                f"starts at {start:+d}.".replace("-", "−").replace("+0", "0")
            )
        weights = points[label].drop("Start with", errors="ignore")
        assert points_in(view) == weights[weights != 0].to_dict()
    for risk in view.locator(".ew-risk").evaluate_all("all => all.map(e => e.innerText)"):
        score, chance = risk.replace("−", "-").replace(",", "").split()
        log_odds = card.scale_ * int(score) + card.intercept_
        assert float(chance[:-1]) == pytest.approx(100 / (1 + np.exp(-log_odds)), abs=0.051)


def test_a_double_click_opens_a_card_and_starts_no_kernel(page, folder):
    kernels = "jupyterapp.serviceManager.kernels"
    count = f"{kernels}.refreshRunning().then(() => [...{kernels}.running()].length)"
    before = page.evaluate(count)
    path = shutil.copy(SAVED / "version-2" / "budgeted.json", folder / "a.loan.ew.json")
    page.evaluate("jupyterapp.commands.execute('filebrowser:refresh')")
    page.locator(".jp-DirListing-item", has_text="a.loan.ew.json").dblclick()
    view = page.locator(".ew-saved-model")
    expect(view).to_contain_text("Predicts good when the points of the conditions that hold")
    card = ew.load(path)
    check_card(view, card)
    scores = view.locator(".ew-risk strong").all_text_contents()
    assert [score.replace("−", "-") for score in scores] == card.card_.risks[0][1:]
    view.locator(".ew-bar").first.hover()
    expect(view.get_by_role("tooltip")).to_contain_text("+1, towards good")
    assert page.evaluate(count) == before


def test_every_kept_file_opens_and_cards_read_as_they_print(page, folder):
    view = opened(page, shutil.copy(SAVED / "version-2" / "neuron.json", folder / "any.ew.json"))
    for path in sorted(SAVED.glob("version-2*/*.json")):
        # One document shows them all in turn, since opening each would take a second.
        page.evaluate(
            """text => jupyterapp.shell.currentWidget.content.renderer.renderModel(
                {data: {"application/vnd.expwidgets.model+json": text}})""",
            path.read_text(encoding="utf-8"),
        )
        assert view.locator(".ew-headline").count() == 1, (path.name, view.inner_text())
        model = ew.load(path)
        if isinstance(model, ew.BudgetedNeuron | ew.BudgetedNeuronCV):
            check_card(view, model)


def test_dates_in_a_zone_and_markup_read_as_they_print(page, folder):
    name = "<img src=x onerror=alert(1)>"
    moments = pd.date_range("2020-01-01 07:30", periods=200, freq="41h", tz="America/St_Johns")
    X = pd.DataFrame({"opened": moments, name: np.arange(200) % 2})
    y = (np.arange(200) // 50 + X[name]) > 2
    card = ew.BudgetedNeuron(8).fit(X, y)
    ew.save(card, folder / "zone.ew.json")
    view = opened(page, folder / "zone.ew.json")
    check_card(view, card)
    expect(view).to_contain_text(f"{name} = 1")
    expect(view).to_contain_text("opened >= 2020-")


def test_a_network_shows_its_importances(page, folder):
    X, y = ew.datasets.expdnn_case("3", as_frame=True)
    net = ew.ExpDNNClassifier(random_state=0).fit(X, y)
    ew.save(net, folder / "net.ew.json")
    view = opened(page, folder / "net.ew.json")
    first = net.feature_importances_.argmax()
    share = net.feature_importances_[first]
    expect(view.locator(".ew-bar").first).to_have_text(f"{X.columns[first]}{share:.1%}")


def test_a_file_that_cannot_be_shown_says_why(page, folder):
    card = json.loads((SAVED / "version-2" / "neuron.json").read_text())
    changed = {**card, "model": {**card["model"], "thresholds": [99]}}
    files = {
        "ew.save(ew.load(path), path)": (SAVED / "version-1" / "budgeted.json").read_text(),
        "Upgrade expwidgets": json.dumps({**card, "version": 3}),
        "changed since it was saved": json.dumps(changed),
        "not written by ew.save": "[]",
        "not JSON": "{",
    }
    for number, (message, content) in enumerate(files.items()):
        path = folder / f"bad-{number}.ew.json"
        path.write_text(content)
        expect(opened(page, path)).to_contain_text(message)
