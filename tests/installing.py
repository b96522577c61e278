"""Installing the package as a user does, with dependencies borrowed from the test environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = [
    "expwidgets",
    "notebooks",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    "NOTICE",
    ".gitignore",
]


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PYTHONPATH"))}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return str(next(source.glob("dist/*.whl")))


def git_url(source):
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        run("git", *author, *step, cwd=source)
    return f"git+{source.as_uri()}"


def install(package, tmp_path):
    """Install into a new environment, whose folder is returned. `package` is wheel or git_url."""
    source, home = tmp_path / "source", tmp_path / "home"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    venv.create(home)
    python = home / "bin" / "python"
    # A plain path entry does not run that folder's .pth files, so the checkout stays out of sight.
    site = next(home.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"
    constraints = ROOT / "constraints.txt"
    run(python, "-m", "pip", "install", "-c", constraints, *offline, package(source), cwd=home)
    shutil.rmtree(source)
    return home
