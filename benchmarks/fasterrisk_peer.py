"""Fits FasterRisk for scorecards.py and alternatives.py, in an environment of its own."""

import json
import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreOptimizer

data = np.load(sys.argv[1])
start = time.process_time()
optimiser = RiskScoreOptimizer(data["X"].astype(float), 2.0 * data["y"] - 1, int(sys.argv[2]))
optimiser.optimize()
pool = [part.tolist() for part in optimiser.get_models()]
print(json.dumps([time.process_time() - start, *pool]))
