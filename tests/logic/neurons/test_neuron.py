"""Exact sums, and .neuron files."""

from fractions import Fraction

from brute_force import bits
from hypothesis import given
from hypothesis import strategies as st

import expwidgets as ew

BITS = bits(6)


@given(st.lists(st.sampled_from([0.1, 0.2, 0.3, -0.7, 1e-20, 1e20, -1e20]), min_size=7, max_size=7))
def test_float_weights_are_added_exactly(numbers):
    *weights, threshold = numbers
    exact = [
        sum(Fraction(w) for w, on in zip(weights, x, strict=True) if on) >= Fraction(threshold)
        for x in BITS
    ]
    assert ew.Neuron(weights, threshold).predict(BITS).tolist() == exact


NEURON = "name: test\nsize: 3\nweights: 0.1 .7 -2e0\nthreshold: 0.8\n"


def test_a_neuron_file_counts_as_it_is_written_and_saves(tmp_path):
    (tmp_path / "a.neuron").write_text(NEURON)
    ew.save(ew.Neuron.read(tmp_path / "a.neuron"), tmp_path / "a.json")
    assert ew.load(tmp_path / "a.json").predict(bits(3)).tolist() == [0, 0, 0, 0, 0, 0, 1, 0]
