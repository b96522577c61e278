import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import expwidgets as ew
from expwidgets.cli import main

PACKAGE = Path(ew.__file__).parent
LAYERS = [
    "files limits progress stored",
    "data",
    "encoding",
    "logic",
    "adapters",
    "analysis",
    "estimators",
    "storage",
    "testing widgets",
    "__init__ cli extension",
]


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


def imports():
    """Each module of the package, with each name that it imports when run, in functions too."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        tree = ast.parse(path.read_text(encoding="utf-8"))
        tree.body = [own for own in tree.body if not ast.unparse(own).startswith("if TYPE_CHECK")]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                source = getattr(node, "module", None)
                base = [*parts[: -node.level]] if getattr(node, "level", 0) else []
                for alias in node.names:
                    yield ".".join(parts), ".".join(filter(None, [*base, source, alias.name]))


def test_imports_point_one_way():
    ranks = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}
    graph = {module: set() for module, _ in imports()}
    for module, name in imports():
        if name.startswith("expwidgets."):
            assert ranks[module.split(".")[1]] >= ranks[name.split(".")[1]], (module, name)
            graph[module].add(name if name in graph else name.rpartition(".")[0])
    assert len(list(TopologicalSorter(graph).static_order())) > 50


@pytest.mark.parametrize(
    ("library", "homes"),
    [
        ("torch", "estimators.expdnn storage adapters.torch_networks"),
        ("pysdd", "logic.diagrams.sdd"),
        ("sklearn", "encoding adapters analysis estimators data.datasets"),
        ("anywidget", "widgets"),
        ("traitlets", "widgets"),
    ],
)
def test_each_library_stays_in_its_layer(library, homes):
    users = {module for module, name in imports() if name.split(".")[0] == library}
    allowed = tuple(f"expwidgets.{home}" for home in homes.split())
    assert users
    assert [module for module in users if not module.startswith(allowed)] == []


def test_every_public_name_loads():
    names = [name for name in ew.__all__ if name != "UNKNOWN"]
    assert [getattr(ew, name).__name__.split(".")[-1] for name in names] == names


def test_bundles_are_small():
    for path in (PACKAGE / "static").rglob("*.*"):
        holds_every_view = path.name == "dashboard.js" or "labextension" in path.parts
        assert path.stat().st_size < (100_000 if holds_every_view else 40_000), path.name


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
