import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from brute_force import domains, every_input, variables_of
from hypothesis import given

import expwidgets as ew
from expwidgets.data.features import Binary, Binned, Categorical

TABLE = ew.Domain([Binary("member"), Binned("age", (18, 40)), Categorical("port", ("C", "Q", "S"))])


@given(domains())
def test_encoding_numbers_every_input_once_and_decodes_back(domain):
    X = every_input(domain)
    codes = domain.encode(X)
    assert len(np.unique(codes, axis=0)) == len(X) == domain.size
    assert np.array_equal(domain.encode(domain.decode(codes)), codes)
    assert [tuple(row) for row in domain.indicators(codes)] == [variables_of(domain, x) for x in X]


def test_conditions_read_in_the_users_terms():
    codes = TABLE.encode_row({"port": "Q", "age": 39.5, "member": True})
    assert TABLE.describe(enumerate(codes[:, None])) == "member = 1 and 18 <= age < 40 and port = Q"


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_matched_by_name(library):
    frame = library.DataFrame({"port": ["S", "C"], "id": [7, 8], "age": [40, 3], "member": [0, 1]})
    assert TABLE.encode(frame).tolist() == [[0, 2, 2], [1, 0, 0]]
    assert TABLE.encode_row(frame[1:]).tolist() == [1, 0, 0]


def test_integer_names_are_names_too():
    frame = pd.DataFrame([[0, 1, 1], [1, 0, 0]])
    encoder = ew.Encoder().fit(frame)
    assert np.array_equal(encoder.transform(frame[[2, 0, 1]]), frame)
    assert encoder.domain_.encode_row(frame[[2, 0, 1]].iloc[0]).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[2, 30, "C"]], "'member' holds '2' in row 0"),
        ([[1, np.nan, "C"]], "'age' has a gap"),
        ([[1, "30", "C"]], "'age' holds text"),
        ([[1, 30, "C"], [1, 30, "X"]], "'port' holds 'X' in row 1"),
        ([[1, 30]], "2 features, but this model is expecting 3"),
        ([[1, 30, "C"], [1]], "differ in length"),
        ([1, 30, "C"], "Reshape"),
        (pd.DataFrame({"member": [1], "age": [3]}), "lacks the column 'port'"),
        (pd.DataFrame([[1, 3, 3]], columns=["member", "age", "age"]), "more than one.*'age'"),
        (pd.DataFrame({"member": [pd.NA], "age": [3], "port": ["C"]}), "'member' has a gap"),
        (scipy.sparse.eye(10**6), "2 GB"),
    ],
)
def test_a_row_outside_the_domain_is_refused_by_name(X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        TABLE.encode(X)


def test_images_keep_their_shape():
    images = np.random.default_rng(0).random((4, 2, 3)) < 0.5
    domain = ew.Encoder().fit(images).domain_
    assert domain.variables[4] == "pixel (1, 1)"
    assert np.array_equal(domain.decode(domain.encode(images.reshape(4, 6))), images)
    assert np.array_equal(domain.encode_row(images[1]), images[1].ravel())
    with pytest.raises(ValueError, match=r"shape \(3, 2\), but the model takes \(2, 3\)"):
        domain.encode(images.reshape(4, 3, 2))
    with pytest.raises(ValueError, match="one row, but holds 4"):
        domain.encode_row(images)


def test_mnist_is_whole():
    d = ew.datasets.mnist()
    assert (d.X_train.shape, d.X_test.shape) == ((60_000, 28, 28), (10_000, 28, 28))
    assert d.X_train.dtype == bool
    assert d.y_train[:5].tolist() == [5, 0, 4, 1, 9]
    assert np.bincount(d.y_test).tolist() == [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]
    assert np.array_equal(ew.datasets.mnist(3, 8).X_test, d.X_test[np.isin(d.y_test, [3, 8])])
    with pytest.raises(ValueError, match="0 to 9, not 10"):
        ew.datasets.mnist(3, 10)


def test_the_papers_cases():
    X, y = ew.datasets.expdnn_case("1(3)", as_frame=True)
    assert list(X) == ["g1", "g5", "g3", "g4"]
    assert np.allclose(y, X.g1 + 0.2)
    assert np.allclose(X.g5, 0.8 - X.g1)
    X, y = ew.datasets.expdnn_case("2(2)")
    assert np.array_equal(y, X[:, 0] ^ X[:, 1])
    with pytest.raises(ValueError, match="no case '4'"):
        ew.datasets.expdnn_case("4")
