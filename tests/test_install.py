"""The package as a user gets it."""

import pytest
from installing import git_url, install, run, wheel


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_tour_runs_outside_the_checkout(package, tmp_path):
    home = install(package, tmp_path)
    python = home / "bin" / "python"
    site = next(home.glob("lib/*/site-packages"))

    assert str(site) in run(python, "-c", "import expwidgets; print(expwidgets.__file__)", cwd=home)
    extension = home / "share" / "jupyter" / "labextensions" / "expwidgets"
    assert (extension / "static" / "remoteEntry.js").exists()
    run(home / "bin" / "expwidgets", "demo", "--copy-only", cwd=home)
    nbval = "-m", "pytest", "--nbval", "--nbval-current-env", "tour.ipynb"
    assert " passed" in run(python, *nbval, cwd=home / "expwidgets-demo")
