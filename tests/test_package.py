import ast
import subprocess
import sys
from pathlib import Path

import pytest

import expwidgets as ew
from expwidgets.cli import main

PACKAGE = Path(ew.__file__).parent
LAYERS = ["data", "logic", "models", "widgets"]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("", "numpy torch sklearn matplotlib"),
        ("ew.Explainer(ew.compile(ew.Neuron([1], 1))).sufficient([1])", "torch sklearn matplotlib"),
        (
            "X, y = ew.datasets.poster_example(); ew.ReasonView(ew.BudgetedNeuron().fit(X, y), X)",
            "torch",
        ),
    ],
)
def test_heavy_libraries_load_only_on_need(code, absent):
    script = f"import sys, expwidgets as ew\n{code}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(absent.split()) & set(loaded)


def test_imports_point_one_way():
    for rank, layer in enumerate(LAYERS):
        for path in (PACKAGE / layer).glob("*.py"):
            imports = [
                n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)
            ]
            reached = {node.module.split(".")[0] for node in imports if node.level == 2}
            assert not reached & set(LAYERS[rank + 1 :]), path


def test_every_public_name_loads():
    assert [getattr(ew, name).__name__.split(".")[-1] for name in ew.__all__] == ew.__all__


def test_bundles_are_small():
    sizes = [path.stat().st_size for path in (PACKAGE / "static").iterdir()]
    assert max(sizes) < 40_000


def test_demo_never_overwrites(tmp_path, capsys):
    (tmp_path / "tour.ipynb").write_text("mine")
    (tmp_path / "poster.ipynb").symlink_to(tmp_path / "elsewhere")
    main(["demo", str(tmp_path), "--copy-only"])
    assert (tmp_path / "tour.ipynb").read_text() == "mine"
    assert not (tmp_path / "elsewhere").exists()
    assert "ExpDNN" in (tmp_path / "expdnn.ipynb").read_text()
    assert "Kept your" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="cannot copy"):
        main(["demo", str(tmp_path / "tour.ipynb")])
