"""Running a card's exports on rows, and checking them against the neuron."""

import sqlite3
import warnings
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import expwidgets as ew


def in_sqlite(query, X, table="rows"):
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql(table, database, index=False)
        return pd.read_sql(query, database)


def in_duckdb(query, X, table="rows"):
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("frame", X.rename(columns=str))
        quoted = table.replace('"', '""')
        database.execute(f'CREATE TABLE "{quoted}" AS SELECT * FROM frame')
        return database.execute(query).df()


def module_of(neuron, **options):
    names = {}
    exec(ew.to_python(neuron, **options), names)
    return names


def unless_refused(call, row):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*most common value")
        try:
            return call(row)
        except ValueError:
            return None


def check_python(neuron, rows):
    """Returns the module's answers as SQL gives them, with None for a refused row."""
    module = module_of(neuron)
    answers = []
    for row in rows:
        chances = unless_refused(neuron.predict_proba, row)
        exported = unless_refused(module["predict_proba"], row)
        if chances is None:
            assert exported is None, row
            answers.append(None)
            continue
        assert exported == pytest.approx(chances[0], abs=1e-12), row
        prediction = unless_refused(module["predict"], row)
        assert prediction == unless_refused(neuron.predict, row)[0], row
        chance = chances[0, 1] if chances.shape[1] == 2 else chances.max()
        score = unless_refused(module["score"], row)
        answers.append((prediction, score, chance, unless_refused(module["reason_codes"], row)))
    return answers


def check_sql(result, answers, may_be_null=()):
    """The query's lines are the answers. Only the rows in `may_be_null` may lack theirs."""
    assert len(result) == len(answers)
    codes = result.filter(like="reason_").to_numpy(object)
    for position, (line, answer) in enumerate(zip(result.itertuples(), answers, strict=True)):
        if answer is None or (position in may_be_null and pd.isna(line.prediction)):
            assert pd.isna([line.prediction, line.score, line.probability]).all(), position
            assert pd.isna(codes[position]).all()
            continue
        prediction, score, chance, reasons = answer
        assert not pd.isna(line.prediction), position
        assert (line.prediction, line.score) == (prediction, score), position
        assert np.isclose(line.probability, chance, rtol=0, atol=1e-12)
        assert [code for code in codes[position] if not pd.isna(code)] == list(map(str, reasons))


def check_exports(neuron, X, may_be_null=(), databases=(in_sqlite, in_duckdb)):
    answers = check_python(neuron, X.to_dict("records"))
    for run in databases:
        check_sql(run(ew.to_sql(neuron), X), answers, may_be_null)
    return answers
