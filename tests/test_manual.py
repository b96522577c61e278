import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from letters import letters
from PIL import Image

import expwidgets as ew

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Made-up files, laid out as those that the guides read."""
    folder, rng = tmp_path_factory.mktemp("manual"), np.random.default_rng(0)
    loans = pd.DataFrame({i: rng.choice([f"A{i + 1}{k}" for k in "123"], 600) for i in range(20)})
    loans[1], loans[12] = rng.integers(4, 60, 600), rng.integers(19, 60, 600)
    loans[20] = 1 + (loans[1] / 15 + (loans[0] == "A11") + rng.logistic(size=600) > 3)
    loans.to_csv(folder / "german.data", sep=" ", header=False, index=False)
    wines = pd.DataFrame(rng.normal(size=(400, 3)), columns=["pH", "sulphates", "alcohol"])
    wines["quality"] = (5.5 + wines @ [0, 0.3, 1] + rng.normal(0, 0.3, 400)).round()
    wines.to_csv(folder / "winequality-red.csv", sep=";", index=False)
    for i, (image, word) in enumerate(zip(*letters(400), strict=True)):
        (folder / "images" / word).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / "images" / word / f"{i}.png")
    return folder


OUTCOMES = {
    "README": lambda names: len(names["reason"]) == 2,
    "score-card": lambda names: names["report"].reason.notna().all(),
    "ranking": lambda names: names["curve"].enough == ["alcohol", "sulphates"],
    "mistakes": lambda names: (
        names["report"].query("label != prediction").eval("label == alternative").all()
    ),
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in PAGES[page]], ids=lambda page: page.stem
)
def test_the_examples_run(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        exec(code, names)
    plt.close("all")
    assert OUTCOMES.get(page.stem, bool)(names)


def test_the_api_page_has_every_public_name():
    listed = set(re.findall(r"`ew\.(\w+)", PAGES[ROOT / "docs" / "api.md"]))
    assert listed == set(ew.__all__)


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r'(?:\]\(|src=")([^)"#]*)#?([^)"]*)', text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", PAGES[target].lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, (page.name, path, anchor)
