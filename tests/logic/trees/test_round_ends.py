import numpy as np
import pytest

from expwidgets.data.features import Number
from expwidgets.logic.trees.round_ends import rounded_towards


@pytest.mark.parametrize("direction", [-1, 1])
def test_an_end_is_inside_its_interval_in_float32_too(direction):
    for thousandths in range(12_600, 12_800):
        end = float(np.nextafter(thousandths / 1000, -direction * np.inf))
        rounded = rounded_towards(Number("x", decimals=3), end, end + direction)
        assert rounded in (thousandths / 1000, (thousandths + direction) / 1000)
        assert (float(np.float32(rounded)) - end) * direction >= 0


def test_an_end_never_passes_the_rows_own_number():
    assert rounded_towards(Number("x", decimals=3), 12.70499999, 12.705) == 12.705
