"""With thresholds=None, the domain holds the numbers themselves."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

import expwidgets as ew
from expwidgets.encoding.ranges import few_values, range_of

TERMS = pd.DataFrame({"term": [36, 60] * 50})


@pytest.mark.parametrize("seed", range(20))
def test_a_code_is_its_number_within_a_range_that_no_single_row_ends(seed):
    rng = np.random.default_rng(seed)
    choices = rng.normal(50, 10, rng.choice([4, 30, 500])).round(rng.integers(0, 3))
    column = pd.Series(rng.choice(choices, 60)).mask(rng.random(60) < rng.choice([0, 0.7]))
    domain = ew.Encoder(None).fit(column.to_frame()).domain_
    (number,) = domain.features
    assert np.array_equal(domain.encode(column.to_frame())[:, 0], column, equal_nan=True)
    assert number.low <= column.min() < column.max() <= number.high
    assert (number.low, number.high, number.decimals) == range_of(column.to_numpy())
    assert number.common_values == few_values(column.to_numpy())
    once = column.drop_duplicates(keep=False)
    assert not once.isin([number.low, number.high, *number.common_values]).any()


def test_a_gap_falls_back_on_the_same_number_in_codes_and_outputs():
    encoder = ew.Encoder(None, unknown="most_common").fit({"term": [36, 60, 60] * 10})
    for read in (encoder.transform, encoder.domain_.encode):
        with pytest.warns(UserWarning, match="has a gap"):
            assert read({"term": None}).tolist() == [[60]]


def test_whole_numbers_are_refused_where_they_would_go_unread():
    with pytest.raises(ValueError, match="In a dict, give each column a count"):
        ew.Encoder({"term": None}).fit(TERMS)
    with pytest.raises(ValueError, match="the domain leaves numbers whole"):
        ew.BudgetedNeuron(domain=ew.Encoder(None).fit(TERMS).domain_).fit(TERMS, TERMS.term)


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        RandomForestClassifier(3, random_state=0),
        make_pipeline(KBinsDiscretizer(2, strategy="uniform"), LogisticRegression()),
        ew.ExpDNNClassifier(random_state=0),
    ],
)
def test_a_counterfactual_takes_one_of_a_columns_few_values(model):
    why = ew.Explainer(ew.wrap(model.fit(TERMS, TERMS.term == 36), TERMS))
    assert why.contrastive({"term": 36}).counterfactual["term"] == 60
    assert why.contrastive({"term": 60}).counterfactual["term"] == 36
