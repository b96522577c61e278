"""Other libraries' networks, checked through their own predictions on raw rows."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, QuantileTransformer, StandardScaler
from torch import nn
from torch.nn import functional

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = load_iris(return_X_y=True)
SMALL = {"hidden_layer_sizes": (8, 6), "max_iter": 150, "learning_rate_init": 0.02}


def rows_meeting(reason, count=2000):
    """Random rows of numbers that meet the reason, half of their cells at an interval's end."""
    rng = np.random.default_rng(0)
    low, high = np.nan_to_num([reason.box.low, reason.box.high], posinf=9, neginf=-9)
    shares = rng.uniform(-0.5, 1.5, (count, len(low))).clip(0, 1)
    return np.clip(low + shares * (high - low), low, high)


def assert_explained(model, predict, rows):
    assert np.array_equal(model.predict(X), predict(X))
    why = ew.Explainer(model)
    for row in rows:
        reason = why.sufficient(row)
        assert reason.proven_minimal
        assert (predict(rows_meeting(reason)) == predict(row[None])).all()
        contrast = why.contrastive(row)
        changed = row.copy()
        changed[list(contrast.changed)] = contrast.values
        assert predict(changed[None])[0] == contrast.alternative != reason.prediction


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
@pytest.mark.parametrize("steps", [[], [StandardScaler()], [MinMaxScaler(clip=True), PCA(3)]])
def test_an_mlps_reasons_hold_in_its_own_predict(activation, steps):
    mlp = MLPClassifier(activation=activation, random_state=0, **SMALL)
    theirs = make_pipeline(*steps, mlp).fit(X, y if steps else y == 2)
    model = ew.wrap(theirs, X)
    assert np.allclose(model._decision().probabilities(X), theirs.predict_proba(X))
    assert_explained(model, theirs.predict, X[[0, 120]])


def test_a_cutoff_moves_an_mlps_decision():
    theirs = MLPClassifier(random_state=0, **SMALL).fit(X, y == 2)
    model = ew.wrap(theirs, X, cutoff=0.1)
    assert (model.predict(X) != theirs.predict(X)).any()
    assert_explained(model, lambda rows: theirs.predict_proba(rows)[:, 1] >= 0.1, X[[0, 70]])


def test_an_mlp_regressor_stays_within_its_reason():
    theirs = MLPRegressor(random_state=0, **SMALL).fit(X, y)
    reason = ew.Explainer(ew.wrap(theirs, X)).sufficient(X[60], within=0.5)
    moves = theirs.predict(rows_meeting(reason)) - theirs.predict(X[[60]])
    assert 0.1 < np.abs(moves).max() <= 0.5


def test_an_mlp_behind_an_imputer_and_one_hot_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(18, 80, 400) * 1.0})
    table["port"] = rng.choice(["C", "Q", "S"], 400)
    table.loc[::7, "age"] = np.nan
    target = (table.age.fillna(90) > 50) & (table.port != "Q")
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer((numbers, ["age"]), (OneHotEncoder(), ["port"]))
    theirs = make_pipeline(columns, MLPClassifier(random_state=0, **SMALL)).fit(table, target)
    predictions = theirs.predict(table)
    for reason in ew.Explainer(ew.wrap(theirs, table)).sufficient_per_row(table[:10]):
        covered = reason.covers(table)
        assert covered.sum() > 20
        assert (predictions[covered] == reason.prediction).all()


@pytest.mark.parametrize(
    ("theirs", "target", "message"),
    [
        (MLPRegressor(max_iter=1), X[:, :2], "several targets"),
        (MLPClassifier(max_iter=1), X > 3, "several targets"),
        (make_pipeline(QuantileTransformer(n_quantiles=9), MLPClassifier(max_iter=1)), y, "x0"),
    ],
)
def test_an_mlp_that_cannot_be_read_is_refused(theirs, target, message):
    with pytest.raises(TypeError, match=message):
        ew.wrap(theirs.fit(X, target), X)


class WrittenOut(nn.Module):
    def __init__(self, forward):
        super().__init__()
        self.first = nn.Linear(4, 4)
        self.second = nn.Linear(4, 3)
        self.steps = forward

    def forward(self, x):
        return self.steps(self, x)


def trained(build):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        module = build()
        rows = torch.tensor(X).to(next(module.parameters()))
        optimizer = torch.optim.Adam(module.parameters(), 0.05)
        for _ in range(60):
            optimizer.zero_grad()
            outputs = module(rows)
            if outputs.shape[1] == 1:
                loss = functional.binary_cross_entropy(outputs[:, 0], torch.tensor(y > 0).float())
            else:
                loss = functional.cross_entropy(outputs, torch.tensor(y))
            loss.backward()
            optimizer.step()
    return module


def every_layer():
    first = nn.Sequential(nn.Flatten(), ew.ExplainableLayer(4), nn.Linear(4, 8), nn.BatchNorm1d(8))
    second = nn.Sequential(nn.ReLU(), nn.Dropout(0.1), nn.Linear(8, 6, bias=False), nn.Tanh())
    return nn.Sequential(first, second, nn.Sigmoid(), nn.Linear(6, 3))


@pytest.mark.parametrize(
    "build",
    [
        every_layer,
        lambda: nn.Linear(4, 3).double(),
        lambda: nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 1), nn.Sigmoid()),
        lambda: WrittenOut(lambda m, x: m.second(functional.relu(m.first(x.view(x.size(0), -1))))),
    ],
)
def test_a_torch_chains_reasons_hold_in_its_own_forward(build):
    module = trained(build)
    model = ew.wrap(module, X)
    assert module.training
    module.eval()

    def predict(rows):
        outputs = module(torch.tensor(rows).to(next(module.parameters()))).detach().numpy()
        return outputs.argmax(axis=1) if outputs.shape[1] > 1 else 1 * (outputs[:, 0] > 0.5)

    assert_explained(model, predict, X[[0, 120]])


def test_a_torch_chain_with_one_output_is_a_regressor():
    module = nn.Sequential(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 1))
    expected = module(torch.tensor(X).float()).detach()[:, 0]
    assert np.allclose(ew.wrap(module, X).predict(X), expected, atol=1e-5)


def test_a_radius_shortens_the_reason_for_an_image():
    images = np.random.default_rng(0).random((30, 8, 8), np.float32)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        module = nn.Sequential(nn.Flatten(), nn.Linear(64, 9), nn.ReLU(), nn.Linear(9, 3))
    why = ew.Explainer(ew.wrap(module, images))
    near = why.sufficient(images[0], radius=0.1)
    assert len(near) < len(why.sufficient(images[0]))
    moved = torch.tensor(rows_meeting(near)).float()
    assert (module(moved).argmax(dim=1) == near.prediction).all()


def hooked():
    module = nn.Linear(4, 3)
    module.register_forward_hook(lambda *arguments: -arguments[-1])
    return module


class Doubled(nn.Linear):
    def forward(self, x):
        return 2 * super().forward(x)


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (nn.Sequential(nn.Linear(4, 3), nn.GELU()), "GELU"),
        (nn.Sequential(nn.Conv1d(4, 3, 1)), "Conv1d"),
        (nn.Sequential(nn.Linear(4, 3), nn.Softmax(1)), "Softmax.*left off"),
        (nn.Sequential(nn.BatchNorm1d(4, track_running_stats=False)), "depends on its batch"),
        (WrittenOut(lambda m, x: m.second(m.first(x) + x)), "add"),
        (WrittenOut(lambda m, x: m.second(x) if x.sum() > 0 else x), "cannot be traced"),
        (WrittenOut(lambda m, x: (m.first(x), m.second(x))[1]), "does not take the step before"),
        (WrittenOut(lambda m, x: m.second(functional.dropout(x))), "dropout"),
        (hooked(), "hook"),
        (Doubled(4, 3), "Doubled"),
    ],
)
def test_a_module_that_is_no_chain_is_refused_by_name(module, message):
    with pytest.raises(TypeError, match=message):
        ew.wrap(module, X)
