"""Fits FasterRisk for scorecards.py, in an environment of its own."""

import json
import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreOptimizer

data = np.load(sys.argv[1])
start = time.perf_counter()
optimiser = RiskScoreOptimizer(data["X"].astype(float), 2.0 * data["y"] - 1, int(sys.argv[2]))
optimiser.optimize()
multiplier, intercept, weights = optimiser.get_models(0)
print(json.dumps([time.perf_counter() - start, multiplier, intercept, weights.tolist()]))
