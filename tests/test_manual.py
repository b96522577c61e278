import re
import shutil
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


def forces_its_prediction(names, model):
    covered = names["X"][names["reason"].covers(names["X"])]
    return set(names[model].predict(covered)) == {names["reason"].prediction}


# What each page's examples must have found, given the names that they leave behind.
OUTCOMES = {
    "expdnn": lambda names: names["net"].ranking_[0].startswith("petal"),
    "export": lambda names: (
        names["scored"].prediction == names["neuron"].predict(names["X"])
    ).all(),
    "input": lambda names: names["encoder"].get_feature_names_out()[0] == "age >= 40",
    "networks": lambda names: forces_its_prediction(names, "net"),
    "neurons": lambda names: (names["predictions"] == names["y"]).mean() > 0.9,
    "pipelines": lambda names: forces_its_prediction(names, "pipeline"),
    "reasons": lambda names: str(names["known"].sufficient(names["x"])) == "x0 = 1",
    "review": lambda names: (
        sum(segment.size for segment in names["change"].diff.segments)
        == names["change"].rows.sum()
        > 0
    ),
    "saving": lambda names: str(names["loaded"]) == str(names["neuron"]),
    "testing": lambda names: str(ew.load(names["approved"])) == str(names["model"]),
    "trees": lambda names: names["model"].predict(names["change"].counterfactual)[0] == 2,
    "views": lambda names: names["dashboard"].model.budget == 20,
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
def test_the_examples_run(page, folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        exec(code, names)
    plt.close("all")
    assert OUTCOMES[page.stem](names)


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
