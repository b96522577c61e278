import pandas as pd

from expwidgets.analysis.printing import Grid


def test_names_go_left_and_cells_right_whatever_pandas_is_set_to():
    name = "n" * 70
    grid = Grid(
        [["Score", "1", "20"], [name, "5.0%", ""], ["Score", "300", "4"], ["x", "", "1"]], 2
    )
    with pd.option_context("display.max_colwidth", 5, "display.max_rows", 2, "display.width", 20):
        assert grid.text().split("\n") == [
            f"{'Score':70}     1  20",
            f"{name}  5.0%",
            "",
            f"{'Score':70}   300   4",
            f"{'x':70}         1",
        ]


def test_users_text_stays_text_in_html():
    html = Grid.of({"<i>": ["<script>"], "a&b": ['"<b>']}).html()
    assert not any(tag in html for tag in ("<i>", "<script>", "<b>", "a&b"))
    assert "&lt;script&gt;" in html
