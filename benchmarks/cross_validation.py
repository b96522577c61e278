"""BudgetedNeuronCV against the default neuron: the mean test AUC over five splits of each table.

python benchmarks/cross_validation.py DATA_FOLDER [SEED]

It fails if cross-validation loses more than 0.005 on any table.
"""

import sys
import warnings

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from tables import read_tables
from timing import table

import expwidgets as ew

ALLOWED_LOSS = 0.005
MADE_RARE = ("german", "wine", "mammo")


def with_few_positives(X, y, seed):
    """All the negative rows, and enough of the positive ones to be a tenth of the table."""
    negatives = np.flatnonzero(~y)
    rng = np.random.default_rng(seed)
    positives = rng.choice(np.flatnonzero(y), len(negatives) // 9, replace=False)
    rows = np.union1d(negatives, positives)
    return X.iloc[rows], y[rows]


def tables(folder, seed):
    for name, X, y in read_tables(folder):
        y = y.to_numpy(bool)
        yield name, X, y
        if name in MADE_RARE:
            yield f"{name}, 10% positive", *with_few_positives(X, y, seed)


def compare(X, y, seed):
    """The mean AUC of the default neuron, that of the cross-validated one, and its budgets."""
    aucs = []
    budgets = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        default = ew.BudgetedNeuron(unknown="most_common").fit(X.iloc[train], y[train])
        chosen = ew.BudgetedNeuronCV(unknown="most_common").fit(X.iloc[train], y[train])
        scores = [model.decision_function(X.iloc[test]) for model in (default, chosen)]
        aucs.append([roc_auc_score(y[test], score) for score in scores])
        budgets.append(chosen.budget_)
    return *np.mean(aucs, axis=0), budgets


def main(folder, seed=0):
    # Cells that only the test rows have would each give a warning.
    warnings.simplefilter("ignore")
    failed = []

    def rows():
        for name, X, y in tables(folder, int(seed)):
            default, chosen, budgets = compare(X, y, int(seed))
            if chosen < default - ALLOWED_LOSS:
                failed.append(name)
            listed = ", ".join(map(str, budgets))
            yield name, f"{default:.4f}", f"{chosen:.4f}", f"{chosen - default:+.4f}", listed

    table(["Table", "Default AUC", "Cross-validated AUC", "Difference", "Budgets"], rows())
    if failed:
        sys.exit(f"Cross-validation loses more than {ALLOWED_LOSS} on: {'; '.join(failed)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
