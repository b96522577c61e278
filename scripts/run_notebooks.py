"""Run notebooks in place, keeping each view's snapshot, picture and text but not its widget.

Without our extension, JupyterLab shows an error for a stored widget, even beside a picture.
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"


def run(path: str) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, store_widget_state=False, record_timing=False)
    client.execute(cwd=Path(path).parent)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            for output in cell.outputs:
                output.get("data", {}).pop(WIDGET, None)
            # A finished progress bar leaves an empty display.
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        run(path)
