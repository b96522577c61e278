"""A user's own engine gets every question and view, with no edit to the package."""

import itertools

import numpy as np
import pandas as pd

import expwidgets as ew

X = pd.DataFrame(
    itertools.product(["red", "green", "blue"], [0, 1], [0, 1]), columns=["light", "siren", "rain"]
)


class Junction(ew.Engine):
    """Go on green, or with a siren."""

    domain = ew.Encoder().fit(X).domain_
    classes = np.array(["stop", "go"])

    def decide(self, codes):
        green = self.domain.features[0].labels.index("green")
        return ((codes[:, 0] == green) | (codes[:, 1] == 1)).astype(int)

    def search(self, box, target):
        for codes in map(np.array, itertools.product(*box.conditions)):
            if self.decide(codes[None])[0] not in target:
                return ew.Witness(codes)
        return None


AT_RED = {"light": "red", "siren": 0, "rain": 1}


def test_it_gets_reasons_changes_and_proofs():
    why = ew.Explainer(Junction())
    assert (
        repr(why.sufficient(AT_RED)) == "Reason('stop' because light in {blue, red} and siren = 0)"
    )
    assert why.contrastive(AT_RED, fixed="siren").counterfactual == AT_RED | {"light": "green"}
    assert why.monotone("siren")
    assert not why.depends_on("rain")
    assert ew.compile(Junction()).count() == 8


def test_it_gets_a_report_and_a_view():
    report = ew.Explainer(Junction()).report(X)
    assert (report.prediction == "go").tolist() == X.eval("light == 'green' or siren == 1").tolist()
    assert report.smallest.all()
    view = ew.ReasonView(Junction(), X)
    view.draw({1: 1})
    assert (view.prediction, str(view.reason)) == ("go", "siren = 1")
