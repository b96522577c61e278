import numpy as np
import pytest
from loans import loans
from sklearn.metrics import roc_auc_score

import expwidgets as ew
from expwidgets.analysis.cutoffs import area_under_curve

X, y = loans(600)


@pytest.mark.filterwarnings("ignore:No input")
@pytest.mark.parametrize("budget", [6, 500])
@pytest.mark.parametrize("favourable", ["bad", "good"])
def test_each_line_agrees_with_an_audit_at_that_cutoff(budget, favourable):
    model = ew.BudgetedNeuron(budget).fit(X, y)
    found = model.cutoffs(X, y, favourable=favourable)
    assert found.auc == pytest.approx(roc_auc_score(y, model.decision_function(X)))
    lines = found.to_frame()
    for _, line in lines[:: 1 + len(lines) // 8].iterrows():
        moved = model.with_cutoff(line.chance, favourable)
        audit = ew.audit(moved, X, y, by="owner", favourable=favourable).to_frame()
        deserving = audit.rows * audit.labelled
        weights = {
            "rate": audit.rows,
            "wrongly denied": deserving,
            "wrongly granted": audit.rows - deserving,
        }
        expected = [np.average(audit[name], weights=weights[name]) for name in weights]
        assert line[["granted", "wrongly denied", "wrongly granted"]].tolist() == pytest.approx(
            expected
        )
    (now,) = (line for line in repr(found).splitlines() if "(now)" in line)
    share = lines.granted[int(now.split()[0])]
    assert share == pytest.approx(np.mean(model.predict(X) == favourable))


def test_without_a_favourable_class_the_errors_are_named_by_class():
    labels = y.map({"good": "accepted", "bad": "refused"})
    model = ew.BudgetedNeuron(6).fit(X, labels)
    found = model.cutoffs(X, labels)
    assert "denied" not in repr(found)
    assert "granted" not in repr(found)
    line, predicted = found.to_frame().loc[model.threshold_], model.predict(X)
    for truth, taken in (("accepted", "refused"), ("refused", "accepted")):
        expected = np.mean(predicted[labels == truth] == taken)
        assert line[f"{truth} taken for {taken}"] == pytest.approx(expected)


def test_the_auc_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    scores, truth, weights = rng.integers(0, 6, 80), rng.random(80) < 0.3, rng.random(80)
    expected = roc_auc_score(truth, scores, sample_weight=weights)
    assert area_under_curve(scores, truth, weights) == pytest.approx(expected)
