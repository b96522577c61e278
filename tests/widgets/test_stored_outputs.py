"""What a notebook stores of a view."""

import json

import numpy as np
import pandas as pd
import pytest

import expwidgets as ew
from expwidgets.widgets.export import VIEW_TYPE


@pytest.mark.parametrize("make", [ew.ReasonView, ew.CircuitView, ew.explain])
def test_an_output_holds_the_row_on_screen_and_no_other(make):
    X = pd.DataFrame(np.eye(4, dtype=int), index=[f"patient {name}" for name in "abcd"])
    data, metadata = make(ew.Neuron([2, 1, 1, 1], 2), X)._repr_mimebundle_()
    text = metadata[VIEW_TYPE]["snapshot"]
    assert json.loads(text)["rows"] == 1
    assert [name for name in X.index if name in text] == ["patient a"]
    # nbval compares this, so it must be the same for every view.
    assert data[VIEW_TYPE] == {}


def test_a_large_snapshot_is_left_out_and_the_picture_stays():
    data, metadata = ew.WeightBars(ew.Neuron(np.arange(60_000), 1))._repr_mimebundle_()
    assert metadata[VIEW_TYPE] == {}
    assert "image/png" in data


def test_a_subclass_is_stored_as_the_view_that_draws_it():
    class MyBars(ew.WeightBars):
        pass

    _, metadata = MyBars(ew.Neuron([2, 1], 2))._repr_mimebundle_()
    assert metadata[VIEW_TYPE]["view"] == "WeightBars"
