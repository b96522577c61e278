"""Fits optbinning's Scorecard for bin_scorecards.py, in an environment of its own."""

import json
import sys
import time

from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from tables import held_out, read_tables

results = {}
for name, X, y in read_tables(sys.argv[1]):
    # It takes no dates, and only text as column names.
    dates = {column: X[column].astype("int64") for column in X.select_dtypes("datetime")}
    X = X.assign(**dates).rename(columns=str)
    labels = list(X.select_dtypes(exclude="number"))
    X = X.astype(dict.fromkeys(labels, object))
    y = y.astype(int)
    results[name] = []
    for fold in range(5):
        test = held_out(len(X), fold)
        start = time.process_time()
        binning = BinningProcess(list(X), categorical_variables=labels)
        card = Scorecard(binning, LogisticRegression(max_iter=1000)).fit(X[~test], y[~test])
        seconds = time.process_time() - start
        # Empty bins, and columns left as one bin, are not counted against it.
        bins = card.table("detailed").query("Count > 0").groupby("Variable").size()
        # Its `predict_proba` fails where a weight of evidence is NaN, so those count as 0 here.
        evidence = card.binning_process_.transform(X[test]).fillna(0)
        auc = roc_auc_score(y[test], card.estimator_.predict_proba(evidence)[:, 1])
        results[name].append([auc, int(bins[bins > 1].sum()), seconds])
print(json.dumps(results))
