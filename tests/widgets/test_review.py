import json
import re

import numpy as np
import pandas as pd
import pytest
from loans import loans
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import expwidgets as ew
from expwidgets.analysis.review.guarantees import findings_of

X, y = loans()
X = X[["age", "income", "port", "owner"]].astype({"owner": int})


@pytest.fixture(scope="module")
def card():
    return ew.BudgetedNeuron(14).fit(X, y).with_cutoff(0.6, "good")


def meets(rows, *conditions):
    """The rows that meet conditions as they are printed, by pandas alone."""
    inside = np.ones(len(rows), bool)
    for condition in conditions:
        if condition.startswith("port"):
            _, test, labels = re.split(r" (=|!=|in|not in) ", condition)
            listed = rows.port.isin(labels.strip("{}").split(", "))
            inside &= ~listed if test in ("!=", "not in") else listed
        else:
            inside &= rows.eval(condition.replace(" = ", " == "))
    return np.asarray(inside)


def pipeline(model, rows=X, labels=y):
    steps = make_column_transformer((OneHotEncoder(), ["port"]), remainder=StandardScaler())
    return make_pipeline(steps, model).fit(rows, labels)


def check_reasons(figures, model, rows, labels):
    predicted = model.predict(rows)
    assert figures.reasons
    for reason in figures.reasons:
        inside = meets(rows, *reason.conditions)
        assert set(predicted[inside]) == {reason.prediction}
        assert reason.rows == inside.sum() >= 5
        assert reason.share == inside.sum() / (predicted == reason.prediction).sum()
        assert reason.right == pytest.approx((labels[inside] == reason.prediction).mean())


@pytest.mark.parametrize("favourable", ["good", "bad"])
def test_a_cards_figures_equal_those_worked_out_by_hand(card, favourable):
    review = ew.review(card, X, y, by="port", favourable=favourable)
    figures = review.figures
    chances = card.predict_proba(X)[:, card.classes_.tolist().index(favourable)]
    is_hit = (y == favourable).to_numpy()
    granted = card.predict(X) == favourable
    assert figures.accuracy == accuracy_score(y, card.predict(X))
    assert figures.auc == pytest.approx(roc_auc_score(is_hit, chances))

    scores = np.full(len(X), figures.card.start[0])
    for line in figures.card.lines:
        inside = meets(X, line.condition)
        scores += line.points[0] * inside
        assert (line.rows, *line.rates) == (inside.sum(), is_hit[inside].mean())
    assert (scores == card.decision_function(X) + card.threshold_ - 0.5).all()

    bands = figures.bands
    rising = scores if favourable == "good" else -scores
    error = 0
    for band, (low, high) in enumerate(zip(bands.lows, [np.inf, *bands.lows], strict=False)):
        inside = (rising >= low) & (rising < high)
        assert (bands.rows[band], bands.hits[band]) == (inside.sum(), is_hit[inside].sum())
        error += inside.mean() * abs(chances[inside].mean() - is_hit[inside].mean())
    assert bands.calibration_error == pytest.approx(error)
    now = next(line for line in repr(review).splitlines() if "(now)" in line)
    assert card.threshold_ - (favourable == "bad") in map(int, re.findall(r"-?\d+", now[:14]))
    shares = granted, is_hit[granted], ~granted[is_hit], granted[~is_hit]
    assert now.split()[-4:] == [f"{share.mean():.1%}" for share in shares]

    assert figures.audit.rates == pytest.approx(pd.Series(granted).groupby(X.port).mean())
    check_reasons(figures, card, X, y)


def test_findings_equal_brute_force():
    rng = np.random.default_rng(0)
    grid = np.indices((3, 3, 3, 3)).reshape(4, -1).T.astype(float)
    seen = set()
    for _ in range(8):
        labels = grid @ [*rng.normal(size=3), 0] + 2 * (grid[:, 0] == 1) > 1
        labels[:5], labels[-5:] = False, True
        tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(grid, labels)
        decisions = tree.predict(grid).reshape(3, 3, 3, 3).astype(int)
        rows = [*range(5), *range(76, 81)]
        findings = ew.review(tree, grid[rows], labels[rows]).figures.findings
        for axis, finding in enumerate(findings.values()):
            steps = np.diff(decisions, axis=axis)
            kinds = [["ignored", "falling"], ["rising", "both ways"]]
            expected = kinds[int(steps.max() > 0)][int(steps.min() < 0)]
            # A tree also takes gaps, which may matter where no number does.
            assert finding == expected or (expected, finding) == ("ignored", "rising")
            seen.add(finding)
    assert seen == {"ignored", "falling", "rising", "both ways"}


def test_searches_that_give_up_read_as_undecided_and_stop():
    class Stubborn(ew.Engine):
        domain = ew.Encoder().fit([[0, 1, 0, 1, 0], [1, 0, 1, 0, 1]]).domain_
        classes = np.array([0, 1])
        searches = 0

        def decide(self, codes):
            return codes.all(axis=1).astype(int)

        def search(self, box, target):
            return ew.UNKNOWN

        def search_turn(self, turn, rows=None):
            self.searches += 1
            return ew.UNKNOWN

    engine = Stubborn()
    assert findings_of(engine, np.zeros((9, 5), np.uint8), 1) == ["undecided"] * 5
    assert engine.searches == 2


@pytest.mark.parametrize("is_wrapped", [False, True])
@pytest.mark.parametrize("model", [LogisticRegression(), DecisionTreeClassifier(max_depth=4)])
def test_other_libraries_models_get_all_but_the_card(model, is_wrapped):
    theirs = pipeline(model)
    review = ew.review(ew.wrap(theirs, X) if is_wrapped else theirs, X, y, "port", "good")
    assert review.figures.card is None
    assert review.figures.auc == pytest.approx(roc_auc_score(y, theirs.predict_proba(X)[:, 1]))
    bands = review.figures.bands
    assert bands.rows[: bands.present + 1].sum() == (theirs.predict(X) == "good").sum()
    check_reasons(review.figures, theirs, X, y)
    assert review.checksum == ew.review(ew.wrap(theirs, X), X, y).checksum
    assert review.checksum != ew.review(pipeline(model, X[:700], y[:700]), X, y).checksum


@pytest.mark.parametrize("labels", [y, y.where(X.age > 30, "young")], ids=["two", "three"])
def test_a_wrapped_logistic_regression_has_its_chances(labels):
    theirs = pipeline(LogisticRegression(), X, labels)
    bands = ew.review(ew.wrap(theirs, X), X, labels, favourable="good").figures.bands
    chances = np.sort(theirs.predict_proba(X)[:, 1])[::-1]
    by_band = np.split(chances, bands.rows.cumsum()[:-1])
    assert bands.chances == pytest.approx([band.mean() for band in by_band])


def test_a_model_without_chances_is_cut_by_its_margin():
    theirs = pipeline(RidgeClassifier())
    review = ew.review(theirs, X, y)
    margins = theirs.decision_function(X)
    assert review.figures.auc == pytest.approx(roc_auc_score(y, margins))
    bands = review.figures.bands
    assert bands.rows.cumsum().tolist() == [(margins >= low).sum() for low in bands.lows]
    assert "no calibration" in repr(review)


def test_a_model_that_only_predicts_has_no_proofs():
    theirs = pipeline(KNeighborsClassifier())
    review = ew.review(theirs, X[:200], y[:200], "port", "good")
    assert review.figures.accuracy == theirs.score(X[:200], y[:200])
    assert review.checksum is None
    assert "no exact reasons" in repr(review)


@pytest.mark.parametrize("favourable", [None, "young"])
def test_several_classes_and_a_class_of_one_row(favourable):
    labels = pd.Series(np.where(X.age < 30, "young", y))
    labels[0] = "lone"
    card = ew.BudgetedNeuron(20).fit(X, labels)
    review = ew.review(card, X, labels, favourable=favourable)
    by_label = {line.label: line for line in review.figures.classes}
    assert by_label["lone or young"].rows == labels.isin(["lone", "young"]).sum()
    good = card.predict_proba(X)[:, 1]
    assert by_label["good"].auc == pytest.approx(roc_auc_score(labels == "good", good))
    for line in review.figures.card.lines:
        inside = labels[meets(X, line.condition)]
        names = review.figures.card.outcomes
        assert line.rates == tuple(inside.isin(name.split(" or ")).mean() for name in names)
    check_reasons(review.figures, card, X, labels)
    assert "<svg" in review._repr_html_()


def test_no_figure_is_about_fewer_than_five_rows(card):
    for start in range(0, 300, 30):
        rows, labels = X[start : start + 30], y[start : start + 30]
        figures = ew.review(card, rows, labels, "port", "good").figures
        counted = [line.rows for line in figures.card.lines if isinstance(line.rows, int)]
        assert sum(counted) == 30 * len({line.feature for line in figures.card.lines})
        reasons = [reason.rows for reason in figures.reasons]
        assert min(*counted, *figures.bands.rows, *figures.audit.rows, *reasons) >= 5
        assert figures.bands.rows.sum() == figures.audit.rows.sum() == 30
        table = figures.audit.to_frame()
        deserving = (table.rows * table.labelled).round()
        assert table["wrongly denied"][deserving < 5].isna().all()


def test_a_label_or_a_number_of_one_row_is_never_shown():
    rows = X.assign(port=["Zanzibar", *X.port[1:]]).set_axis(X.index + 987_000)
    labels = np.where((rows.income > 30_000) & (rows.port != "Sand"), "good", "bad")
    tree = pipeline(DecisionTreeClassifier(random_state=0), rows, labels)
    review = ew.review(tree, rows, labels, by="port", favourable="good")
    check_reasons(review.figures, tree, rows, labels)
    text = repr(review) + review._repr_html_()
    assert "or a rare value" in text
    assert "Zanzibar" not in text
    numbers = set(map(float, re.findall(r"\d{4,}(?:\.\d+)?", text)))
    assert "income >= " in text
    assert not numbers & {*rows.income, *rows.index}


def test_the_file_is_offline_and_has_the_saved_models_checksum(card, tmp_path):
    ew.save(card, tmp_path / "card.json")
    ew.review(card, X, y).save(tmp_path / "review.html")
    page = (tmp_path / "review.html").read_text(encoding="utf-8")
    assert json.loads((tmp_path / "card.json").read_text())["sha256"] in page
    assert not re.search(r"<script|<link|<img|https?:|url\(", page)
    assert ew.review(ew.load(tmp_path / "card.json"), X, y)._repr_html_() in page


def test_users_text_stays_text(tmp_path):
    rows = X.rename(columns={"age": "<b>age", "port": "<em>"}).replace("Sand", '"><u>')
    labels = y.map({"good": "<q>{0}", "bad": "</svg><s>"})
    card = ew.BudgetedNeuron(14).fit(rows, labels)
    ew.review(card, rows, labels, "<em>", "<q>{0}", title="</title><a>").save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert not re.search(r"<(b|em|u|q|s|a)>", page)
    assert "&lt;b&gt;age" in page


def test_images_have_a_card_and_a_count_of_ignored_pixels():
    images = np.random.default_rng(0).random((200, 4, 4)) < 0.5
    labels = images[:, 0, 0] & images[:, 1, 1]
    card = ew.BudgetedNeuron(2).fit(images, labels)
    assert "ignores 14 of the 16 pixels" in repr(ew.review(card, images, labels))


def test_bad_input_names_its_cause(card, tmp_path):
    one_bad = ["bad", *["good"] * 99]
    regressor = LinearRegression().fit(X[["age"]], X.income)
    calls = {
        "needs favourable=": lambda: ew.review(card, X, y, by="port"),
        "no class 'fine'": lambda: ew.review(card, X, y, favourable="fine"),
        "at least 5 rows of each": lambda: ew.review(card, X[:100], one_bad),
        "two groups of at least 5": lambda: ew.review(card, X[:100], y[:100], one_bad, "good"),
        "cutoff=c": lambda: ew.review(regressor, X[["age"]], X.income),
        "no rows": lambda: ew.review(card, X[:0], y[:0]),
        "Pass that too": lambda: ew.review(card, X, y, thresholds=[3]),
        "does not end in .html": lambda: ew.review(card, X, y).save(tmp_path / "review.pdf"),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()
