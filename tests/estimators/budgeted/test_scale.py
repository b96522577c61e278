import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pytest
from distributed import Client
from loans import loans

import expwidgets as ew

X, y = loans(3000)


def naive(**settings):
    return ew.BudgetedNeuron(25, "naive_bayes", 2, **settings)


def assert_same(a, b):
    assert a.domain_ == b.domain_
    assert (a.weights_.tolist(), a.classes_.tolist()) == (b.weights_.tolist(), b.classes_.tolist())
    assert np.array_equal(a.threshold_, b.threshold_)


@pytest.fixture(scope="module")
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options) as client:
        yield client


def test_parts_add_up_to_the_whole_even_one_class_at_a_time():
    neuron = naive(domain=ew.Encoder().fit(X).domain_, class_weight="balanced")
    for part in np.array_split(y.sort_values().index, 5):
        neuron.partial_fit(X.loc[part], y.loc[part], classes=["good", "bad"])
    assert_same(neuron, naive(class_weight="balanced").fit(X, y))
    with pytest.raises(ValueError, match="new class 'ugly'"):
        neuron.partial_fit(X[:1], ["ugly"])
    assert not hasattr(ew.BudgetedNeuron(), "partial_fit")


def test_a_dask_frame_is_fitted_on_the_workers(cluster):
    def only_on_a_worker(part):
        from distributed import get_worker

        get_worker()
        return part

    table = X.assign(y=y).sort_values(["y", "port"]).reset_index(drop=True)
    frame = dd.from_pandas(table, 5).map_partitions(only_on_a_worker, meta=table[:0])
    frame = frame.map_partitions(lambda part: part[part.index >= 700], meta=table[:0])
    expected = naive().fit(table[700:].drop(columns="y"), table.y[700:])
    assert_same(naive().fit(frame.drop(columns="y"), frame.y), expected)
    assert_same(naive().fit(frame.drop(columns="y"), table.y[700:].to_numpy()), expected)
    with pytest.raises(ValueError, match="naive_bayes"):
        ew.BudgetedNeuron().fit(frame, frame.y)


def test_dask_images_with_labels_in_other_chunks(cluster, digits):
    grey = digits.X_test * np.uint8(200)
    lazy = da.from_array(grey, chunks=(300, 14, 28)), da.from_array(digits.y_test, chunks=777)
    assert_same(naive().fit(*lazy), naive().fit(grey, digits.y_test))


def test_classes_folds_and_rows_run_on_a_cluster(cluster):
    table = X.drop(columns="port")

    def work(n_jobs):
        model = ew.BudgetedNeuronCV([3, 8], cv=2, n_jobs=n_jobs).fit(table, X.port + y)
        return model, ew.Explainer(model).sufficient_per_row(table[:40], n_jobs=n_jobs)

    with joblib.parallel_config(backend="dask"):
        model, reasons = work(-1)
    expected, expected_reasons = work(1)
    assert_same(model, expected)
    assert reasons == expected_reasons


@pytest.mark.parametrize("call", ["predict", "predict_proba", "decision_function"])
def test_a_dask_collection_gets_lazy_answers(call, digits):
    neuron = naive().fit(X, y)
    frame = dd.from_pandas(X, 3)
    lazy = getattr(neuron, call)(frame.map_partitions(lambda part: part.loc[1200:]))
    expected = getattr(neuron, call)(X[1200:])
    neuron.fit(digits.X_test, digits.y_test)
    assert np.array_equal(lazy.compute(), expected)
    images = da.from_array(digits.X_test[:50], chunks=(20, 14, 28))
    expected = getattr(neuron, call)(digits.X_test[:50])
    assert getattr(neuron, call)(images).shape == expected.shape
    assert np.array_equal(getattr(neuron, call)(images).compute(), expected)
