import re
import sys
from pathlib import Path

from jupyterlab_driver import Notebook, jupyterlab, spot
from playwright.sync_api import expect

SHOW = "view = ew.ReasonView(neuron, d.X_test, d.y_test, row=1); view"


def pixel(view, row, column):
    return spot(view.locator(".ew-canvas"), (column + 0.5) / 28, (row + 0.5) / 28)


def enter(view, label, text):
    view.get_by_label(label, exact=True).fill(text)
    view.get_by_label(label, exact=True).press("Enter")


def drawn(view, layer):
    """The flat positions of the pixels in one layer of the large image."""
    squares = view.locator(f".ew-canvas .ew-{layer}").get_attribute("d").split("M")[1:]
    runs = (map(float, square.split("v")[0].replace("h", " ").split()) for square in squares)
    return sorted(int(y) * 28 + int(x) + i for x, y, width in runs for i in range(round(width)))


def assert_shows_the_kernels_answer(notebook, view):
    expect(view).to_have_attribute("aria-busy", "false")
    ink, on, off = (drawn(view, layer) for layer in ("ink", "must-on", "must-off"))
    assert notebook.value("np.flatnonzero(view.x).tolist()") == str(ink)
    assert notebook.value("list(view.reason.features)") == str(sorted(on + off))
    assert set(on) <= set(ink)
    assert not set(off) & set(ink)
    prediction = view.locator(".ew-headline strong").inner_text()
    assert notebook.value("neuron.predict(view.x[None])[0]") == prediction


def test_drawing_changes_the_prediction_and_the_reason(notebook):
    view, mouse = notebook.view(SHOW), notebook.page.mouse
    expect(view.locator(".ew-headline")).to_contain_text("Predicted 0: these 7 pixels")
    original = drawn(view, "ink")
    mouse.click(*pixel(view, 0, 27))
    expect(view.locator(".ew-origin")).to_contain_text("1 edit")
    assert drawn(view, "ink") == [27, *original]

    mouse.move(*pixel(view, 11, 14))
    mouse.down()
    for row, column in [(18, 14), (18, 13), (11, 13), (11, 15), (18, 15)]:
        mouse.move(*pixel(view, row, column))
    mouse.up()
    expect(view.locator(".ew-headline")).to_contain_text("Predicted 1")
    assert_shows_the_kernels_answer(notebook, view)
    assert {r * 28 + c for r in range(11, 19) for c in (13, 14, 15)} <= set(drawn(view, "ink"))
    assert notebook.value("view.reason == ew.Explainer(neuron).sufficient(view.x)") == "True"

    view.get_by_text("Reset").click()
    expect(view.locator(".ew-origin")).to_have_text("Row 1, labelled 0")
    assert drawn(view, "ink") == original


def test_scrambling_keeps_the_prediction(notebook):
    view = notebook.view(SHOW)
    reason, seen = drawn(view, "must-off"), [drawn(view, "ink")]
    for _ in range(2):
        view.get_by_text("Scramble the rest").click()
        assert_shows_the_kernels_answer(notebook, view)
        expect(view.locator(".ew-headline")).to_contain_text("Still predicted 0")
        assert drawn(view, "must-off") == reason
        assert drawn(view, "ink") not in seen
        seen.append(drawn(view, "ink"))


def test_rows_are_reached_by_step_example_number_and_code(notebook):
    view = notebook.view(SHOW)
    origin = view.locator(".ew-origin")
    example = view.locator(".ew-examples button").nth(3)
    row = int(example.get_attribute("aria-label").split()[-1])
    assert notebook.value(f"view.reason.covers(d.X_test)[{row}]") == "True"
    example.click()
    expect(origin).to_contain_text(f"Row {row},")
    view.get_by_label("Next row").click()
    expect(origin).to_contain_text(f"Row {row + 1},")
    enter(view, "Row", "99999")
    expect(view.get_by_role("alert")).to_contain_text("from 0 to 2,114")
    enter(view, "Row", "2,114")
    expect(origin).to_contain_text("Row 2,114,")
    notebook.run("view.row = 0")
    expect(origin).to_have_text("Row 0, labelled 1")
    assert_shows_the_kernels_answer(notebook, view)


def test_the_keyboard_draws(notebook):
    view = notebook.view(SHOW)
    view.locator(".ew-canvas").press("ArrowDown")
    view.locator(".ew-canvas").press("Space")
    expect(view.locator(".ew-origin")).to_contain_text("1 edit")
    assert notebook.value("view.selection.edits") == f"{{{15 * 28 + 14}: 1}}"


def test_a_network_trains_with_a_bar_and_is_explained(notebook):
    output = notebook.start(
        "import expwidgets.progress; expwidgets.progress.DELAY_SECONDS = 0.01\n"
        "X, y = ew.datasets.expdnn_case('2(1)', as_frame=True)\n"
        "net = ew.ExpDNNClassifier(epochs=4000, early_stopping=False, random_state=0).fit(X, y)"
    )
    expect(output).to_contain_text("Training:")
    view = notebook.view("ew.ReasonView(net, X, y)")
    expect(output).not_to_contain_text("Training:")
    expect(view.locator(".ew-headline")).to_contain_text("Predicted 0")
    view.get_by_label("q2", exact=True).get_by_text("1").click()
    expect(view.locator(".ew-headline")).to_contain_text("Predicted 1")
    expect(view.locator(".ew-kept")).to_have_count(2)


def test_a_table_row_is_a_form(notebook):
    view = notebook.view(
        "X = pd.DataFrame({'age': [25, 47, 52, 33] * 9, 'port': list('CQS') * 12})\n"
        "y = (X.age >= 40) & (X.port != 'S')\n"
        "ew.ReasonView(ew.BudgetedNeuron(2, thresholds={'age': [30, 40]}).fit(X, y), X, y, row=1)"
    )
    expect(view.locator(".ew-condition")).to_have_text(["age >= 40", "port in {C, Q}"])
    expect(view.get_by_label("Number for age")).to_have_value("47")
    view.get_by_label("Value of age").select_option("30 to < 40")
    expect(view.locator(".ew-headline")).to_contain_text("Predicted False")
    expect(view.locator(".ew-condition")).to_have_text(["age < 40"])
    expect(view.locator(".ew-edited .ew-was")).to_have_text("was 47")
    expect(view.locator(".ew-turn")).to_have_text("Turned from True to False")
    enter(view, "Number for age", "61")
    expect(view.get_by_label("Value of age")).to_have_value(">= 40")
    expect(view.locator(".ew-turn")).to_be_hidden()


def test_a_long_form_is_folded_and_its_points_still_add_up(notebook):
    view = notebook.view(
        "weights = np.arange(1, 21) * np.tile([1, -1], 10)\n"
        "X = pd.DataFrame(np.ones((3, 20), int), index=['ann', 'bo', 'cy'])\n"
        "view = ew.ReasonView(ew.Neuron(weights, -70), X); view"
    )
    shown = view.locator(".ew-feature:visible")
    expect(shown).to_have_count(12)
    expect(shown.first).to_have_class(re.compile("ew-kept"))
    points = view.locator(".ew-points:visible .ew-value").all_inner_texts()
    assert sum(int(text.replace("−", "-")) for text in points) == -10
    expect(view.locator(".ew-total .ew-value")).to_have_text("−10")
    view.get_by_text("Show 8 more features").click()
    expect(shown).to_have_count(20)
    view.get_by_role("button", name="Go to row cy").click()
    expect(view.get_by_label("Row", exact=True)).to_have_value("cy")
    enter(view, "Row", "bo")
    expect(view.locator(".ew-origin")).to_have_text("Row bo")
    assert notebook.value("view.row, view.index") == "1 bo"


def test_a_stroke_says_that_it_erases_and_control_z_undoes_it(notebook):
    view = notebook.view(SHOW)
    page = notebook.page
    original = drawn(view, "ink")
    page.mouse.move(*pixel(view, *divmod(original[0], 28)))
    expect(view.get_by_role("tooltip")).to_contain_text("erases")
    page.mouse.down()
    expect(view.get_by_text("Erasing")).to_be_visible()
    page.mouse.move(*pixel(view, *divmod(original[-1], 28)))
    page.mouse.up()
    expect(view.locator(".ew-origin")).to_contain_text("edits")
    page.keyboard.press("Control+z")
    expect(view.locator(".ew-origin")).to_have_text("Row 1, labelled 0")
    assert drawn(view, "ink") == original


def test_the_menu_names_no_filter_that_the_drawing_fails(notebook):
    view = notebook.view("view = ew.ReasonView(neuron, d.X_test, browse='predicted 0'); view")
    notebook.run("view.draw(dict(enumerate(d.X_test[0].ravel().tolist())))")
    expect(view.get_by_label("Rows to browse")).to_have_value("outside the filter")
    view.get_by_label("Next row").click()
    expect(view.get_by_label("Rows to browse")).to_have_value("predicted 0")


def words(view):
    """All that a view says of its row and its reason."""
    parts = view.locator(".ew-headline, .ew-grow").all_inner_texts()
    menus = [menu.input_value() for menu in view.locator("select").all()]
    return parts, menus, view.locator(".ew-group > .ew-hint").all_inner_texts()


def test_a_saved_file_says_what_the_live_view_does(notebook, browser, tmp_path):
    view = notebook.view("view = ew.ReasonView(neuron, d.X_test, d.y_test); view")
    path = tmp_path / "saved.html"
    page = browser.new_page()
    saved = page.locator(".ew-reason-view")
    for change, sign in [
        ("view.row = 1", "of the other 2,114 rows"),
        ("view.alternative = 2", "no. 3"),
        ("view.ask('sufficient'); view.scramble()", "scrambled"),
        ("view.reset(); view.draw({0: 1}); view.kind = 'contrastive'", "would make it"),
        ("view.kind = 'probable'", "2,115 background rows"),
        ("view.browse = 'mistakes'; view.kind = 'corrective'", "1 of "),
    ]:
        notebook.run(f"{change}; view.save({str(path)!r})")
        expect(view).to_contain_text(sign)
        page.goto(path.as_uri())
        expect(saved).to_contain_text(sign)
        assert words(saved) == words(view)
        for layer in ("ink", "must-on", "must-off"):
            assert drawn(saved, layer) == drawn(view, layer)
        expect(saved.locator(".ew-examples button")).to_have_count(0)
    expect(saved.get_by_label("Kind of reason")).to_be_disabled()

    notebook.run(f"view.save({str(path)!r}, rows=[40, 17, 5])")
    page.goto(path.as_uri())
    enter(saved, "Row", "5")
    expect(saved.locator(".ew-origin")).to_contain_text("Row 5,")
    enter(saved, "Row", "6")
    expect(saved.get_by_role("alert")).to_contain_text("not among the saved rows")
    page.close()


def test_a_networks_numbers_are_typed(notebook):
    view = notebook.view(
        "X, y = ew.datasets.expdnn_case('3', as_frame=True)\n"
        "net = ew.ExpDNNClassifier(epochs=100, random_state=0).fit(X, y)\n"
        "view = ew.ReasonView(net, X, y); view"
    )
    expect(view.locator(".ew-headline")).to_contain_text("Predicted setosa")
    for name, text in [("petal length", "6.5"), ("petal width", "2.4"), ("sepal width", "2,9")]:
        enter(view, f"Value of {name}", text)
    expect(view.get_by_role("alert")).to_contain_text("not '2,9'")
    expect(view.get_by_label("Value of sepal width")).to_have_value("3.5")
    expect(view.locator(".ew-headline")).to_contain_text("Predicted virginica")
    assert notebook.value("view.x.tolist()") == "[5.1, 3.5, 6.5, 2.4]"


def test_a_grey_image_is_painted_and_a_long_reason_offers_a_short_one(notebook):
    view = notebook.view(
        "G = np.where(d.X_test, np.random.default_rng(0).integers(60, 256, d.X_test.shape), 0)\n"
        "G = G.astype('uint8')\n"
        "grey = ew.BudgetedNeuron(600, 'naive_bayes').fit(G, d.y_test)\n"
        "view = ew.ReasonView(grey, G, row=1); view"
    )
    assert view.locator(".ew-canvas .ew-grey").count() > 20
    notebook.page.mouse.click(*pixel(view, 0, 0))
    expect(view.locator(".ew-origin")).to_contain_text("1 edit")
    white = view.locator('.ew-canvas [fill="rgb(255 255 255)"]')
    assert white.get_attribute("d").startswith("M0 0h1")
    view.get_by_text("Show a 95% reason").click()
    expect(view.locator(".ew-offer")).to_contain_text("A certain reason takes")
    expect(view.locator(".ew-offer")).to_contain_text(
        f"takes {notebook.value('len(view.reason)')}."
    )


def test_kinds_alternatives_and_shading(notebook):
    view = notebook.view(SHOW)
    first = drawn(view, "must-off")
    view.get_by_label("Next reason").click()
    assert_shows_the_kernels_answer(notebook, view)
    assert drawn(view, "must-off") != first
    view.get_by_label("Kind of reason").select_option("contrastive")
    expect(view.locator(".ew-headline")).to_contain_text("would make it 1")
    marked = sorted(drawn(view, "must-on") + drawn(view, "must-off"))
    assert notebook.value("list(ew.Explainer(neuron).contrastive(view.x).features)") == str(marked)
    expect(view.get_by_text("Scramble the rest")).to_be_disabled()
    view.get_by_label("Kind of reason").select_option("probable")
    expect(view.locator(".ew-headline")).to_contain_text("background rows")
    view.get_by_role("switch").check()
    relevant = int(notebook.value("len(ew.Explainer(neuron).relevant(view.x))"))
    expect(view.locator(".ew-heat")).to_have_count(relevant)


def test_a_circuit_lights_the_path_of_an_edited_input(notebook):
    view = notebook.view("ew.CircuitView(ew.compile(ew.Neuron([2, 1, 1], 2)))")
    end = view.locator(".ew-node.ew-taken text")
    expect(end).to_have_text("false")
    view.get_by_role("button", name="x0 = 0").click()
    expect(end).to_have_text("true")
    expect(view.locator(".ew-edge.ew-taken")).to_have_count(1)
    expect(view.locator(".ew-widths")).to_be_hidden()

    view = notebook.view("large = ew.CircuitView(neuron, d.X_test); large")
    expect(view).to_contain_text("levels 1 to 10 of 17")
    notebook.page.mouse.click(*spot(view.locator(".ew-widths"), 0.99, 0.5))
    expect(view).to_contain_text("levels 8 to 17 of 17")
    view.get_by_label("Next row").click()
    expect(view.locator(".ew-headline")).to_contain_text("gives 0 on row 1")
    assert notebook.value("large.level, large.row") == "7 1"


def test_an_error_in_the_kernel_is_shown_and_passes(notebook):
    view = notebook.view(SHOW)
    notebook.run("view._rng = None")
    view.get_by_text("Scramble the rest").click()
    expect(view.get_by_role("alert")).to_contain_text("AttributeError")
    view.get_by_label("Next row").click()
    expect(view.get_by_role("alert")).to_have_text("")
    assert_shows_the_kernels_answer(notebook, view)


def test_a_newcomer_types_one_command_and_clicks_a_pixel(browser, tmp_path):
    command = [Path(sys.executable).with_name("expwidgets"), "demo", "here"]
    with jupyterlab(tmp_path, command) as server:
        notebook = Notebook(browser, server, "tour.ipynb")
        opener = tmp_path / "runtime" / f"jpserver-file-to-run-{server['pid']}-open.html"
        assert "tour.ipynb" in opener.read_text()
        page = notebook.page
        expect(page.locator(".ew-snapshot > .ew")).to_have_count(6)
        expect(page.get_by_text("model not found")).to_have_count(0)
        notebook.command("notebook:run-all-cells")
        expect(page.locator(".ew-snapshot")).to_have_count(0)
        expect(page.locator(".ew:not(.ew .ew)")).to_have_count(6, timeout=120_000)
        view = page.locator(".ew").first
        page.mouse.click(*pixel(view, 14, 14))
        expect(view.locator(".ew-origin")).to_contain_text("1 edit")
        assert not notebook.errors
        notebook.close()
