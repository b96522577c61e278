"""The ExpDNN paper's six cases at its 60,000 epochs, beside the weights that it reports.

python benchmarks/expdnn_paper.py [--seeds 10] [--jobs 2]
"""

import argparse

import numpy as np
from joblib import Parallel, delayed

import expwidgets as ew

PAPER = {
    "1(1)": [1.2318, 0.5673],
    "1(2)": [1.3499, 0.0544, 0.0520, 0.0515],
    "1(3)": [1.0047, 1.3884, -0.6093, -0.6140],
    "2(1)": [2.0086, 2.0086],
    "2(2)": [1.9830, 1.9830, 1.0000, 1.7162],
    "3": [0.8870, 0.8834, 1.8384, 1.8925],
}


def on_top(*inputs):
    return lambda w: np.abs(w[list(inputs)]).min() > np.abs(np.delete(w, inputs)).max()


def equal_pair(w):
    return abs(w[0] - w[1]) < 5e-5  # the paper prints four decimals


CLAIMS = {
    "1(1)": {"g1 first": on_top(0)},
    "1(2)": {"g1 first": on_top(0)},
    "1(3)": {"g1 and g5 on top": on_top(0, 1), "g5 above g1": lambda w: abs(w[1]) > abs(w[0])},
    "2(1)": {"q1 = q2": equal_pair},
    "2(2)": {
        "q1 = q2": equal_pair,
        "q1 and q2 on top": on_top(0, 1),
        "q3 = 1": lambda w: w[2] == 1,
    },
    "3": {"petals above sepals": on_top(2, 3), "petal width first": on_top(3)},
}


def fit(case, seed):
    X, y = ew.datasets.expdnn_case(case)
    estimator = ew.ExpDNNRegressor if case.startswith("1") else ew.ExpDNNClassifier
    net = estimator.as_published(random_state=seed, progress=False).fit(X, y)
    return net.weights_, net.score(X, y)


def numbers(values):
    return ", ".join(f"{value:.2f}" for value in values)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    print("| Case | Paper's weights | Median of our \\|w\\| | Seeds that fit | Seeds that agree |")
    print("|---|---|---|---|---|")
    for case, claims in CLAIMS.items():
        runs = Parallel(options.jobs)(delayed(fit)(case, seed) for seed in range(options.seeds))
        weights, scores = map(np.array, zip(*runs, strict=True))
        agree = "; ".join(
            f"{claim}: {sum(map(holds, weights))}/{options.seeds}"
            for claim, holds in claims.items()
        )
        median = numbers(np.median(np.abs(weights), axis=0))
        fitted = f"{(scores >= 0.98).sum()}/{options.seeds}"
        print(f"| {case} | {numbers(PAPER[case])} | {median} | {fitted} | {agree} |", flush=True)


if __name__ == "__main__":
    main()
