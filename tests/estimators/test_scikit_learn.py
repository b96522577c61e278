import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import expwidgets as ew

pytestmark = pytest.mark.filterwarnings("ignore")


@parametrize_with_checks(
    [
        ew.BudgetedNeuron(),
        ew.BudgetedNeuron(method="naive_bayes"),
        ew.BudgetedNeuronCV(budgets=[5, 30], cv=2),
        ew.Encoder(),
        ew.ExpDNNClassifier(epochs=60),
        ew.ExpDNNRegressor(epochs=60),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)
