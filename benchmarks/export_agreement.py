"""Whether the exports answer as the neuron does, on every row of the real tables.

python benchmarks/export_agreement.py DATA_FOLDER [--postgresql CONNECTION]

PostgreSQL needs psycopg, and gets only a temporary table.
"""

import argparse
import sqlite3
import warnings
from contextlib import closing
from functools import partial

import duckdb
import numpy as np
import pandas as pd
from tables import read_tables
from timing import table

import expwidgets as ew

POSTGRESQL_TYPES = {"b": "boolean", "i": "bigint", "f": "float8", "M": "timestamp"}


def in_python(neuron, X):
    module = {}
    exec(ew.to_python(neuron), module)
    rows = X.to_dict("records")
    return [(module["predict"](row), module["predict_proba"](row)[1]) for row in rows]


def in_sqlite(neuron, X):
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("rows", database, index=False)
        return [(line[0], line[2]) for line in database.execute(ew.to_sql(neuron))]


def in_duckdb(neuron, X, dialect=None):
    with duckdb.connect() as database:
        database.register("rows", X.rename(columns=str))
        lines = database.execute(ew.to_sql(neuron, dialect=dialect)).fetchall()
    return [(line[0], line[2]) for line in lines]


def in_postgresql(connection, neuron, X, dialect=None):
    import psycopg

    columns = (f'"{name}" {POSTGRESQL_TYPES.get(X[name].dtype.kind, "text")}' for name in X)
    with psycopg.connect(connection) as database, database.cursor() as cursor:
        cursor.execute(f'CREATE TEMPORARY TABLE "rows" ({", ".join(columns)})')
        with cursor.copy('COPY "rows" FROM STDIN') as copy:
            for row in X.astype(object).where(X.notna(), None).itertuples(index=False):
                copy.write_row(row)
        cursor.execute('ANALYZE "rows"')
        return [(line[0], line[2]) for line in cursor.execute(ew.to_sql(neuron, dialect=dialect))]


def rows_that_differ(run, neuron, X):
    answers = pd.DataFrame(run(neuron, X), dtype=float)
    is_close = np.abs(answers[1] - neuron.predict_proba(X)[:, 1]) < 1e-12
    return int((~is_close | (answers[0] != neuron.predict(X))).sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--postgresql")
    options = parser.parse_args()
    runs = {"Python": in_python, "SQLite": in_sqlite, "DuckDB": in_duckdb}
    runs["DuckDB, its dialect"] = partial(in_duckdb, dialect="duckdb")
    if options.postgresql:
        runs["PostgreSQL"] = partial(in_postgresql, options.postgresql)
        runs["PostgreSQL, its dialect"] = partial(runs["PostgreSQL"], dialect="postgresql")

    def rows():
        for name, X, y in read_tables(options.folder):
            neuron = ew.BudgetedNeuron().fit(X, y)
            lengths = [export(neuron).count("\n") for export in (ew.to_sql, ew.to_python)]
            differing = [rows_that_differ(run, neuron, X) for run in runs.values()]
            yield name, f"{len(X):,}", *lengths, *differing

    warnings.simplefilter("ignore")
    print("Rows whose prediction differs, or whose probability does by 1e-12. NULL differs.")
    table(["Table", "Rows", "Lines of SQL", "Lines of Python", *runs], rows())


if __name__ == "__main__":
    main()
