import re

import pytest
from jupyterlab_driver import spot
from playwright.sync_api import expect

import expwidgets as ew


def written(value):
    return f"{value:,.2f}".replace("-", "−")


def test_bars_sort_shorten_and_hover(notebook):
    view = notebook.view("bars = ew.WeightBars(ew.Neuron([1, -5, 0, 2, 3], 0)); bars")
    names = view.locator(".ew-name")
    expect(names).to_have_text(["x1", "x4", "x3", "x0", "x2"])
    negative, positive = (view.locator(".ew-track div").nth(i).bounding_box() for i in (0, 1))
    assert negative["x"] + negative["width"] == pytest.approx(positive["x"], abs=1)
    assert negative["width"] / positive["width"] == pytest.approx(5 / 3, abs=0.02)

    view.get_by_label("Sort by").select_option("value")
    view.get_by_label("Top").fill("3")
    view.get_by_label("Top").press("Enter")
    expect(names).to_have_text(["x4", "x3", "x1"])
    names.last.hover()
    expect(view.get_by_role("tooltip")).to_contain_text("Weight −5, towards 0")
    assert notebook.value("bars.sort, bars.top") == "value 3"
    notebook.run("bars.sort = 'input'")
    expect(names).to_have_text(["x1", "x3", "x4"])


def test_the_weight_map_is_linked_to_the_bars(notebook):
    view = notebook.view("ew.WeightBars(ew.Neuron([[0, 0, 4], [-1, 0, 0]], 1))")
    notebook.page.mouse.move(*spot(view.get_by_label("Weight map"), 0.1, 0.9))
    expect(view.get_by_role("tooltip")).to_contain_text("Weight −1")
    expect(view.locator(".ew-lit")).to_contain_text("pixel (1, 0)")


def test_the_posters_table_prints_hovers_and_clicks(notebook, poster):
    view = notebook.view(
        "table = ew.BudgetHeatmap(\n"
        "    ew.BudgetedNeuron.as_published(budget=5).fit(*ew.datasets.poster_example()))\n"
        "table"
    )
    expect(view.locator("svg text")).to_have_text([written(v) for v in poster.table_.values.flat])
    expect(view.locator("rect.ew-path")).to_have_count(4)
    area = view.locator(".ew-area")
    notebook.page.mouse.move(*spot(area, 4.5 / 6, 2.5 / 4))
    expect(view.get_by_role("tooltip")).to_contain_text("Gives 2 units to x1")
    expect(view.get_by_role("tooltip")).to_contain_text("From x0 at 2 units: −260.28")
    source = view.locator(".ew-source").bounding_box()
    middle = source["x"] + source["width"] / 2, source["y"] + source["height"] / 2
    assert middle == pytest.approx(spot(area, 2.5 / 6, 1.5 / 4), abs=2)

    notebook.page.mouse.click(*spot(area, 2.5 / 6, 0.5))
    expect(view.locator(".ew-value")).to_have_text(["+1", "0", "+1", "0"])
    assert notebook.value("table.budget, table.weights") == "2 [0 1 0]"


def test_the_full_table_zooms_pans_and_hides(notebook, digits):
    fit = "ew.BudgetedNeuron(5000, 'naive_bayes', 10).fit(e.X_train, e.y_train)"
    view = notebook.view(f"e = ew.datasets.mnist(3, 8); ew.BudgetHeatmap({fit})")
    table = eval(fit, {"ew": ew, "e": digits}).table_
    mouse, area = notebook.page.mouse, view.locator(".ew-area")

    def hovered_row():
        """The row under the middle, once its tooltip is checked against the kernel's table."""
        mouse.move(*spot(area, 0.51, 0.52))
        title = view.get_by_role("tooltip").locator("strong").inner_text()
        name, units, value = re.fullmatch(r"(.*) at ([\d,]+) units?: (.*)", title).groups()
        row = table.names.index(name)
        assert value == written(table.values[row, int(units.replace(",", ""))])
        return row

    expect(view.locator(".ew-rows")).to_contain_text("bias")
    expect(view.locator("svg text")).to_have_count(0)
    hovered_row()
    for _ in range(10):
        view.get_by_label("Zoom in").dispatch_event("click")
    expect(view.locator("svg text").first).to_be_attached()
    before = hovered_row()
    mouse.down()
    mouse.move(*spot(area, 0.4, 0.12), steps=4)
    mouse.up()
    assert hovered_row() == before + 4
    expect(view.locator(".ew-headline")).to_contain_text("budget of 5,000")

    view.get_by_text("Whole table").click()
    view.get_by_role("switch").check()
    expect(view.locator(".ew-rows")).not_to_contain_text("bias")
    shown = [table.names.index(name) for name in view.locator(".ew-rows span").all_inner_texts()]
    assert table.parameters(5000)[shown].all()


def test_a_refined_neuron_shows_its_start_and_its_moves_apart(notebook):
    view = notebook.view(
        "refined = ew.BudgetedNeuron(20).fit(d.X_train, d.y_train); ew.BudgetHeatmap(refined)"
    )
    expect(view.locator(".ew-headline")).to_contain_text("the naive Bayes start gives")
    start, _, final = view.locator(".ew-refinement .ew-map").all()
    for shown, model in [(start, "neuron"), (final, "refined")]:
        squares = "".join(path.get_attribute("d") or "" for path in shown.locator("path").all())
        assert str(squares.count("M")) == notebook.value(f"np.count_nonzero({model}.weights_)")


def test_each_of_several_classes_can_be_chosen(notebook):
    notebook.run(
        "X, y = ew.datasets.expdnn_case('3', as_frame=True); iris = ew.BudgetedNeuron(6).fit(X, y)"
    )
    for name in ("WeightBars", "BudgetHeatmap"):
        view = notebook.view(f"shown = ew.{name}(iris); shown")
        expect(view.locator(".ew-headline")).to_contain_text("setosa")
        view.get_by_label("Class").select_option("virginica")
        expect(view.locator(".ew-headline")).to_contain_text("virginica")
        assert notebook.value("shown.label") == "virginica"
    view = notebook.view("ew.ReasonView(iris, X, y, row=60)")
    expect(view.locator(".ew-headline")).to_contain_text("Predicted versicolor")


def test_a_network_trains_live_and_its_cutoff_selects(notebook):
    output = notebook.start(
        "X, y = ew.datasets.expdnn_case('3', as_frame=True)\n"
        "net = ew.ExpDNNClassifier.as_published(random_state=0, epochs=10**6)\n"
        "bars = ew.watch(net, X, y); bars"
    )
    expect(output.locator(".ew-headline")).to_contain_text("Training… These bars are a quick")
    expect(output.locator(".ew-loss")).to_contain_text("down to 0.0")
    notebook.command("notebook:interrupt-kernel")
    expect(output.locator(".ew-headline")).to_contain_text("Training was interrupted")
    view = output.locator(".ew")
    expect(view.get_by_label("Measure")).to_have_value("weight")
    view.get_by_label("Measure").select_option("importance")
    expect(view.locator(".ew-value").first).to_contain_text("%")
    view.get_by_label("Cut-off").fill("2")
    expect(view.locator(".ew-dropped")).to_have_count(2)
    kept = view.locator(".ew-bar:not(.ew-dropped) .ew-name").all_inner_texts()
    assert notebook.value("sorted(bars.selected), net.stopped_early_") == f"{sorted(kept)} True"


def test_watched_bars_stay_on_screen_and_any_number_can_be_kept(notebook):
    output = notebook.start(
        "X = np.random.default_rng(0).random((2000, 200))\n"
        "wide = ew.ExpDNNRegressor(sparsity=0, restarts=1, epochs=40, random_state=0)\n"
        "bars = ew.watch(wide, X, X[:, 0] + X[:, 1])"
    )
    expect(output.locator(".ew-headline")).to_contain_text("the largest")
    output.get_by_label("Keep", exact=True).fill("2")
    output.get_by_label("Keep", exact=True).press("Enter")
    expect(output.locator(".ew-bar:not(.ew-dropped)")).to_have_count(2)
    output.get_by_label("Cut-off").press("ArrowLeft")
    expect(output.locator(".ew-bar:not(.ew-dropped)")).to_have_count(3)
    kept = output.locator(".ew-bar:not(.ew-dropped) .ew-name").all_inner_texts()
    assert notebook.value("sorted(bars.selected)") == f"{sorted(kept)}"


def test_a_card_is_edited_by_dragging_and_the_edit_undone(notebook):
    view = notebook.view(
        "X, y = ew.datasets.poster_example(as_frame=True)\n"
        "card = ew.BudgetedNeuron(3, monotonic_cst={'x1': 1}).fit(X, y)\n"
        "bars = ew.WeightBars(card, X, y); bars"
    )
    track = view.get_by_label("Points of x2")
    bounds = track.bounding_box()
    middle = {"x": bounds["width"] / 2, "y": 5}
    track.drag_to(
        track, source_position=middle | {"x": bounds["width"] * 0.75}, target_position=middle
    )
    expect(view.locator(".ew-edits")).to_contain_text("of 100 rows turned")
    turned = notebook.value("(bars.model.predict(X) != card.predict(X)).sum()")
    expect(view.locator(".ew-edit-figure strong").nth(2)).to_have_text(turned)
    assert notebook.value("bars.model.weights_.tolist()") == "[1, 0, 0]"
    view.get_by_label("Points of x1").press("ArrowLeft")
    expect(view.get_by_label("Points of x1")).to_have_attribute("aria-valuenow", "0")
    expect(view).to_have_attribute("aria-busy", "false")
    view.get_by_label("Points of x1").press("ArrowLeft")
    expect(view.get_by_role("alert")).to_contain_text("monotonic_cst")
    expect(view.get_by_label("Points of x1")).to_have_attribute("aria-valuenow", "0")
    view.get_by_role("button", name="Undo").click()
    expect(view.get_by_label("Points of x1")).to_have_attribute("aria-valuenow", "1")
    view.get_by_role("button", name="Reset").click()
    expect(track).to_have_attribute("aria-valuenow", "2")


def test_names_stay_text_in_every_view(notebook):
    name = "<img src=x onerror=alert(1)>"
    notebook.run(
        f"X = pd.DataFrame({{{name!r}: [0, 1] * 5}}); y = ['<b>no', '<b>yes'] * 5\n"
        "named = ew.BudgetedNeuron(3).fit(X, y)"
    )
    for call in ["WeightBars(named)", "BudgetHeatmap(named)", "ReasonView(named, X, y)"]:
        view = notebook.view(f"ew.{call}")
        expect(view).to_contain_text(name)
        expect(view).to_contain_text("<b>no")
        expect(view.locator("img, b")).to_have_count(0)


def test_views_follow_the_theme(notebook):
    notebook.theme("Light")
    view = notebook.view("ew.WeightBars(neuron)")
    expect(view).to_have_css("background-color", "rgb(255, 255, 255)")
    notebook.theme("Dark")
    expect(view).to_have_css("background-color", "rgb(17, 17, 17)")
