"""The real tables, read from a folder as plain pandas reads them."""

from pathlib import Path

import numpy as np
import pandas as pd


def read_tables(folder):
    """Each table's name, features and two-class target."""
    folder = Path(folder)
    for name in ("adult", "mushroom", "mammo"):
        table = pd.read_csv(folder / f"{name}.csv")
        yield name, table.iloc[:, 1:], table.iloc[:, 0] == 1
    table = pd.read_csv(folder / "german.data", sep=r"\s+", header=None)
    yield "german", table.iloc[:, :-1], table.iloc[:, -1] == 2
    table = pd.read_csv(folder / "house-votes-84.data", header=None)
    yield "house-votes", table.iloc[:, 1:], table.iloc[:, 0] == "democrat"
    table = pd.read_csv(folder / "winequality-red.csv", sep=";")
    yield "wine", table.iloc[:, :-1], table.quality >= 6
    table = pd.read_csv(folder / "penguins_raw.csv", parse_dates=["Date Egg"])
    yield "penguins", table.drop(columns="Species"), table.Species.str.startswith("Adelie")


def held_out(rows, fold):
    """Every fifth row, from row `fold` on."""
    return np.arange(rows) % 5 == fold
