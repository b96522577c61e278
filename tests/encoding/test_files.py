"""Files as people save them, read with a library's defaults: the clean model, or the cause."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from loans import loans

import expwidgets as ew

X, y = loans(300)
TABLE = X.drop(columns="opened").assign(risk=y)
CLEAN = TABLE.to_csv(index=False)
HEADER, *LINES = CLEAN.splitlines()
READERS = [pd.read_csv, pl.read_csv]


def written(**columns):
    return TABLE.assign(**columns)[[*{**dict.fromkeys(columns), **dict.fromkeys(TABLE)}]].to_csv(
        index=False
    )


def fit(read, text, estimator=None):
    frame = read(io.BytesIO(text.encode()))
    *features, target = frame.columns
    return (estimator or ew.BudgetedNeuron(10)).fit(frame[features], frame[target])


def every_third(change):
    return TABLE.port.where(TABLE.index % 3 > 0, TABLE.port.map(change))


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("change", [str.upper, str.lower, " {} ".format, "{}.".format])
def test_another_spelling_gives_the_clean_model(read, change):
    clean, found = fit(read, written(port=TABLE.port)), fit(read, written(port=every_third(change)))
    assert found.domain_ == clean.domain_
    assert np.array_equal(found.weights_, clean.weights_)


FAULTS = {
    "semicolons": (TABLE.to_csv(index=False, sep=";"), "separator ';'"),
    "tabs": (TABLE.to_csv(index=False, sep="\t"), r"separator '\\t'"),
    "title": (f"Loans,,,,,\n{CLEAN}", "title stands above"),
    "separator note": (f"sep=,,,,,\n{CLEAN}", "'sep=', and not the header"),
    "units": ("\n".join([HEADER, "years,EUR,,,share,", *LINES]), "names or units"),
    "no header": (
        written(side=every_third(len).astype(str) + "x").partition("\n")[2],
        "has no header",
    ),
    "repeated header": ("\n".join([HEADER, *LINES[:50], HEADER, *LINES[50:]]), "repeat the file"),
    "empty rows": (f"{CLEAN},,,,,\n", "empty row"),
    "closing separator": (CLEAN.replace("\n", ",\n"), "end in a separator"),
    "decimal commas": (TABLE.to_csv(index=False, decimal=","), "decimal="),
    "brackets": (written(income=TABLE.income.map("({})".format)), "numbers written as text"),
    "closing minus": (written(income=TABLE.income.map("{}-".format)), "written as text"),
    "unit in each cell": (written(age=TABLE.age.map("{} years".format)), "followed by 'years'"),
    **{
        f"dates like {form}": (written(opened=X.opened.dt.strftime(form)), "dates written as text")
        for form in ["%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y"]
    },
}


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("estimator", [ew.BudgetedNeuron(10), ew.ExpDNNClassifier(epochs=1)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_misread_file_is_refused_with_its_cause(read, estimator, fault):
    text, cause = FAULTS[fault]
    with pytest.raises(ValueError, match=cause):
        fit(read, text, estimator)


def test_tables_that_only_look_misread_are_fitted():
    ticked = {name: np.where(TABLE.index % k, None, name) for k, name in enumerate("abc", 2)}
    assert ew.BudgetedNeuron().fit(pd.DataFrame(ticked), y).n_features_in_ == 3
    genes = pd.DataFrame({"genes": np.resize(["AaBb", "aabb", "AABB"], len(y))})
    with pytest.warns(UserWarning, match="stay apart"):
        assert ew.Encoder().fit(genes).domain_.sizes == (3,)
