import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from expwidgets.widgets.export import VIEW_TYPE

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_stored_outputs_read_without_a_kernel_and_are_all_compared(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert all(cell.execution_count and cell.outputs for cell in cells)
    assert not any("nbval" in (cell.source + str(cell.metadata)).lower() for cell in cells)
    kinds = {kind for cell in cells for output in cell.outputs for kind in output.get("data", {})}
    assert kinds <= {"text/plain", "text/html", "image/png", VIEW_TYPE}
    assert path.stat().st_size < 1_000_000


def test_nbval_fails_when_one_weight_changes(tmp_path):
    def validate(change):
        tour = nbformat.read(ROOT / "notebooks" / "tour.ipynb", 4)
        tour.cells = [cell for cell in tour.cells if cell.cell_type == "code"][:3]
        assert "WeightBars" in tour.cells[2].source
        tour.cells[2].source = (
            f"weights = neuron.weights_.copy(); weights[0] += {change}\n"
            "neuron = ew.Neuron(weights, neuron.threshold_, neuron.domain_, neuron.classes_)\n"
            f"{tour.cells[2].source}"
        )
        nbformat.write(tour, tmp_path / "tour.ipynb")
        command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "tour.ipynb"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "3 passed" in validate(0)
    report = validate(1)
    assert "1 failed, 2 passed" in report
    assert "Cell outputs differ" in report
