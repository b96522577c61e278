"""The `expwidgets` command."""

import argparse
import os
import sys
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parent


def copy_notebooks(folder: Path) -> None:
    """Copy the bundled notebooks into `folder`, leaving every file that is there as it is."""
    packaged = _PACKAGE / "notebooks"
    source = packaged if packaged.is_dir() else _PACKAGE.parent / "notebooks"
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in sorted([*source.glob("*.ipynb"), source / "nbval.cfg"]):
        target = folder / notebook.name
        content = notebook.read_bytes()
        try:
            with target.open("xb") as file:
                file.write(content)
            print(f"Copied {target}", flush=True)
        except FileExistsError:
            print(f"Kept your {target}", flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="expwidgets", allow_abbrev=False)
    commands = parser.add_subparsers(required=True, dest="command")
    demo = commands.add_parser(
        "demo",
        allow_abbrev=False,
        help="copy the notebooks and open the tour",
        description="Copy the notebooks, never over a file, and open the tour in JupyterLab. "
        "Other options after DIR, such as --port=8890, go to JupyterLab.",
    )
    demo.add_argument("folder", metavar="DIR", nargs="?", default="expwidgets-demo", type=Path)
    demo.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    return parser


def main(arguments: list[str] | None = None) -> None:
    """Run the command with these arguments, or else with those of the process."""
    options, lab_options = _parser().parse_known_args(arguments)
    folder = options.folder.expanduser()
    try:
        copy_notebooks(folder)
    except OSError as error:
        sys.exit(f"expwidgets: cannot copy the notebooks to {folder}: {error.strerror}.")
    if options.copy_only:
        return
    if find_spec("jupyterlab") is None:
        sys.exit('expwidgets: JupyterLab is missing. In the checkout, run: pip install ".[lab]"')

    from jupyterlab.labapp import main as lab

    os.chdir(folder)
    lab(["tour.ipynb", *lab_options])
