import math
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import expwidgets as ew
from expwidgets.data.conditions import Interval
from expwidgets.data.features import Categorical, Number
from expwidgets.data.table import Schema

DOMAIN = ew.Domain(
    [Number("x", -1, 2, missing=True), Categorical("port", ("C", "Q")), Number("at", is_date=True)]
)
ROWS = pd.DataFrame({"x": [-3.5, None], "port": ["Q", "C"], "at": ["1970-01-02", "1969-12-31"]})


def test_a_numbers_code_is_the_number():
    codes = DOMAIN.encode(ROWS)
    np.testing.assert_array_equal(codes, [[-3.5, 1, 86_400], [np.nan, 0, -86_400]])
    np.testing.assert_array_equal(DOMAIN.encode(DOMAIN.decode(codes)), codes)
    assert DOMAIN.row(codes[1]) == {"x": None, "port": "C", "at": datetime(1969, 12, 31)}
    assert DOMAIN.indicators(codes).tolist() == [[False, False, True], [True, True, False]]
    assert DOMAIN.summary(codes[0], [0, 1, 2]) == "x = -3.5 and port = Q and at = 1970-01-02"
    assert [ends.tolist() for ends in DOMAIN.ranges] == [
        [-1, -math.inf, -math.inf],
        [2, math.inf, math.inf],
    ]


@pytest.mark.parametrize(
    ("interval", "text"),
    [
        (Interval(38), "x >= 38"),
        (Interval(high=2), "x <= 2"),
        (Interval(1.5, 2), "1.5 <= x <= 2"),
        (Interval.at(math.nan), "x is missing"),
        (Interval(2, missing=True), "(x >= 2 or x is missing)"),
        (Interval(), "x is not missing"),
    ],
)
def test_an_interval_reads_as_a_condition(interval, text):
    assert DOMAIN.describe([(0, interval)]) == text


def test_a_matrix_of_numbers_is_checked_like_any_table():
    domain = ew.Domain([Number("a"), Number("b", missing=True)], by_name=False)
    np.testing.assert_array_equal(domain.encode([[-1, np.nan]]), [[-1, np.nan]])
    for row, cause in [([np.nan, 1], "'a' has a gap"), ([1, np.inf], "'b' holds infinity")]:
        with pytest.raises(ValueError, match=cause):
            domain.encode([row])


def test_a_pixels_code_is_its_level_on_the_training_scale():
    pixels = [Number(name, 0, 1, is_pixel=True) for name in Schema.of_shape((1, 2)).names]
    domain = ew.Domain(pixels, (1, 2), by_name=False, pixel_type="float")
    codes = domain.encode(np.array([[[64, 128]]], np.uint8))
    assert domain.decode(codes).tolist() == [[[0.25, 0.5]]]
