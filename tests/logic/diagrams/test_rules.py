"""Rules on dates read time zones as the features do."""

import pandas as pd
import pytest

import expwidgets as ew


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Tokyo", "America/New_York"])
def test_a_rule_on_a_date_is_read_in_the_columns_time_zone(zone):
    X = pd.DataFrame({"day": pd.date_range("2020-03-05", periods=200, freq="h", tz=zone)})
    model = ew.BudgetedNeuron(4).fit(X, [0] * 100 + [1] * 100)
    bounds = ["2020-03-07", "2020-03-10 09:00"]
    if zone:
        bounds.append("2020-03-09 06:00+02:00")
    for bound in bounds:
        expected = X["day"] >= bound
        assert ew.rule(model, {"day": f">= {bound}"}).predict(X).tolist() == expected.tolist()
