"""SDD files and pysdd nodes, in and out."""

import os
import subprocess
import sys
import tempfile

import numpy as np
import pytest
from brute_force import bits, models, random_sdd, sdd_holds, sdds
from hypothesis import given
from hypothesis import strategies as st
from pysdd.sdd import SddManager, Vtree

import expwidgets as ew

NEURON = "name: test\nsize: 3\nweights: 0.1 .7 -2e0\nthreshold: 0.8\n"


@given(sdds(), st.data())
def test_any_sdd_is_read_and_combines_with_any_other(node, data):
    count = node.manager.var_count()
    X, other = bits(count), data.draw(sdds(count))
    truth, other_truth = (np.array([sdd_holds(side, x) for x in X]) for side in (node, other))
    assert np.array_equal(ew.compile(node).predict(X), truth)
    both = ew.compile(node) ^ ew.compile(other)
    assert [sdd_holds(both.sdd, x) for x in X] == list(truth ^ other_truth)
    assert (both.count(), both.size) == ((truth ^ other_truth).sum(), both.sdd.size())


def test_written_files_open_here_and_in_pysdd(tmp_path):
    paths = tmp_path / "é.sdd", tmp_path / "é.vtree"

    @given(models(floats=False))
    def check(model):
        circuit = ew.compile(model, label=model.classes[1])
        circuit.write(*paths)
        manager = SddManager.from_vtree(Vtree(filename=str(paths[1])))
        count = circuit.count() * (1 if circuit.domain.variables else 2)
        assert manager.read_sdd_file(bytes(paths[0])).global_model_count() == count
        again = ew.Circuit.read(*paths)
        assert (again.count(), again.size) == (count, circuit.size)

    check()


def mutations(text, rng, count):
    words = [
        "",
        "0",
        "-1",
        "7",
        "1e999",
        "9" * 30,
        "nan",
        "D",
        "L",
        "I",
        "\n",
        "é",
        "\0",
        ":",
        "sdd",
    ]
    for _ in range(count):
        parts = text.replace("\n", " \n ").split(" ")
        for place in rng.integers(len(parts), size=rng.integers(1, 3)):
            parts[place] = rng.choice(words) if rng.random() < 0.5 else rng.choice(parts)
        yield " ".join(parts)[: None if rng.random() < 0.8 else rng.integers(len(text))]


def test_damaged_files_give_a_value_error_or_a_sound_model(tmp_path):
    rng, outcomes = np.random.default_rng(0), []
    manager = SddManager.from_vtree(Vtree(6, vtree_type="balanced"))
    paths = [tmp_path / name for name in ("f.sdd", "f.vtree", "f.neuron")]
    manager.save(bytes(paths[0]), random_sdd(manager, rng, 4))
    manager.vtree().save(bytes(paths[1]))
    paths[2].write_text(NEURON)
    for path in paths:
        whole = path.read_text()
        body = "".join(line for line in whole.splitlines(True) if not line.startswith("c"))
        for text in mutations(body, rng, 700):
            path.write_text(text, encoding="utf-8")
            try:
                model = (
                    ew.Neuron.read(path)
                    if path.suffix == ".neuron"
                    else ew.Circuit.read(*paths[:2])
                )
            except ValueError as error:
                outcomes.append(str(tmp_path) in str(error))
                continue
            truth = model.predict(bits(len(model.domain.features)))
            assert isinstance(model, ew.Neuron) or model.sdd.global_model_count() == truth.sum()
        path.write_text(whole)
    assert len(outcomes) > 1500
    assert all(outcomes)


HAZARDS = """
import gc, math, pickle, threading
import numpy as np, pytest, expwidgets as ew
from pysdd.sdd import SddManager, Vtree

def refused(call, kind=ValueError):
    with pytest.raises(kind):
        call()

def work():
    ones = lambda n, k: ew.compile(ew.Neuron(np.ones(n), k))
    # Deep apply, nodes of two managers, and counts past 64 variables.
    both = ew.compile(ones(784, 3).sdd) & ~ew.compile(ones(784, 5).sdd)
    assert both.count() == math.comb(784, 3) + math.comb(784, 4) and both.sdd.size() == both.size
    # Weighted counts and walks past 1,100 variables; unused variables; numpy literals.
    deep = ones(1500, 2)
    assert deep.probability() == 1.0 and (~deep).count() == 1501
    assert ew.Explainer(deep & deep).sufficient(np.ones(1500)).features == (0, 1)
    assert ew.compile(ew.Neuron([1, 0, 0], 1)).count() == 4
    assert deep.condition({np.int64(0): np.int64(1)}).count() == 2 * (2**1499 - 1)
    refused(lambda: deep.condition({1500: 1}))
    refused(lambda: ew.Neuron([], 0))
    refused(lambda: bool(deep & ~deep), TypeError)
    # A manager that is gone, pickling, and a vtree that leans the other way.
    manager = SddManager.from_vtree(Vtree(1200, vtree_type="left"))
    copy = ew.compile(manager.literal(1) & manager.literal(1200))
    del manager
    gc.collect()
    assert copy.sdd.size() == 2 and pickle.loads(pickle.dumps(copy)).count() == 2**1198
    # Missing, truncated and mismatched files, repeated variables, and literals out of range.
    deep.write("deep.sdd", "deep.vtree")
    ones(3, 2).write("small.sdd", "small.vtree")
    assert ew.Circuit.read("deep.sdd", "deep.vtree").count() == deep.count()
    refused(lambda: ew.Circuit.read("none.sdd", "deep.vtree"), OSError)
    refused(lambda: deep.write("none/a.sdd", "none/a.vtree"), OSError)
    refused(lambda: ew.Circuit.read("deep.sdd", "small.vtree"))
    refused(lambda: ew.Circuit.read("small.vtree", "small.sdd"))
    for sdd, vtree in [
        (open("deep.sdd").read()[:50_000], open("deep.vtree").read()),
        ("sdd 1\\nT 0", "vtree 0"),
        ("sdd 1\\nT 0", "vtree 3\\nL 0 1\\nL 2 1\\nI 1 0 2"),
        ("sdd 1\\nL 0 0 9", "vtree 1\\nL 0 1"),
    ]:
        for name, text in [("bad.sdd", sdd), ("bad.vtree", vtree)]:
            with open(name, "w") as file:
                file.write(text)
        refused(lambda: ew.Circuit.read("bad.sdd", "bad.vtree"))
    print("survived")

threading.stack_size(1024 * 1024)
threading.Thread(target=work).start()
"""


def test_no_hazard_of_pysdd_reaches_the_user(tmp_path):
    result = subprocess.run(
        [sys.executable, "-c", HAZARDS], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "survived\n"), result.stderr


def test_an_sdd_opens_over_any_vtree_of_its_variables(tmp_path):
    paths = tmp_path / "f.sdd", tmp_path / "f.vtree"

    @given(sdds(), st.data())
    def check(node, data):
        count = node.manager.var_count()
        node.save(bytes(paths[0]))
        other_vtree = data.draw(sdds(count)).manager
        other_vtree.vtree().save(bytes(paths[1]))
        truth = [sdd_holds(node, x) for x in bits(count)]
        assert ew.Circuit.read(*paths).predict(bits(count)).tolist() == truth

    check()


@pytest.mark.parametrize(
    ("last_line", "cause"),
    [
        ("L 4 0 2", "one leaf to itself"),
        ("L 4 4 3", "does not fit the vtree"),
        ("D 4 1 2 0 1 0 3", "overlap or leave a gap"),
        ("D 4 1 1 0 1", "overlap or leave a gap"),
        ("D 4 1 2 0 2 2 1", "must all come before"),
        ("D 4 1 2 0 1 2 9", "before it is defined"),
    ],
)
def test_a_damaged_sdd_is_refused_by_line(tmp_path, last_line, cause):
    (tmp_path / "f.sdd").write_text(f"sdd 5\nL 0 0 1\nL 1 2 2\nL 2 0 -1\nF 3\n{last_line}\n")
    (tmp_path / "f.vtree").write_text("vtree 3\nL 0 2\nL 2 1\nI 1 0 2\n")
    with pytest.raises(ValueError, match=f"line 6: .*{cause}"):
        ew.Circuit.read(tmp_path / "f.sdd", tmp_path / "f.vtree")


def test_pysdd_never_sees_a_temporary_folder_that_is_not_ascii(tmp_path, monkeypatch):
    folder = tmp_path / "José"
    folder.mkdir()
    os.utime(folder, (0, 0))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert ew.compile(ew.compile(ew.Neuron([1, 1, 1], 2)).sdd).count() == 4
    assert folder.stat().st_mtime == 0
