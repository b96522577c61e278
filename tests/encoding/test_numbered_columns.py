"""Columns whose names are integers, which could be taken for positions."""

import pandas as pd
import pytest

import expwidgets as ew

X = pd.DataFrame({0: [0, 1] * 50, 1: [0, 0, 1, 1] * 25})
y = X[0]


def test_an_array_model_refuses_numbered_columns_out_of_order():
    model = ew.BudgetedNeuron(4).fit(X.to_numpy(), y)
    swapped = X[[1, 0]]
    assert model.predict(swapped.to_dict("records")).tolist() == y.tolist()
    for rows in (swapped, swapped.iloc[1]):
        with pytest.raises(ValueError, match="by number or by order"):
            model.predict(rows)
    with pytest.raises(ValueError, match="by number or by order"):
        ew.Explainer(model).sufficient(swapped.iloc[1])


@pytest.mark.parametrize("training", [X, X.to_numpy(), X[[1, 0]]])
def test_a_series_with_numbered_columns_is_a_row(training):
    model = ew.BudgetedNeuron(4).fit(training, y)
    encoder = ew.Encoder().fit(training)
    for row in range(4):
        assert model.predict(X.iloc[row]).tolist() == [y[row]]
        assert (encoder.transform(X.iloc[row]) == encoder.transform(X[row : row + 1])).all()


def test_a_column_is_not_taken_for_a_row():
    with pytest.raises(ValueError, match="Reshape your data"):
        ew.BudgetedNeuron(4).fit(X[[0]], y).predict(X[0])
