"""Times PyXAI for trees.py, in an environment of its own.

It prints a line for each answer. At the first call that passes the cap it ends its own process
group, which holds PyXAI's solvers too.
"""

import json
import os
import pickle
import resource
import signal
import sys
from pathlib import Path

from pyxai import Explaining, Learning, Tools


def cpu_seconds():
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


if os.getpgrp() != os.getpid():
    os.setsid()
signal.signal(signal.SIGALRM, lambda *_: os.killpg(os.getpid(), signal.SIGKILL))

model, calls, cap = pickle.loads(Path(sys.argv[1]).read_bytes())
Tools.set_verbose(0)
_, imported = Learning.ModelIO.import_models(model, instances_type="tabular")
imported.learner_information.feature_names = [f"x{i}" for i in range(model.n_features_in_ + 1)]
explainer = Explaining.initialize(imported)
for method, row in calls:
    signal.alarm(cap)
    # A solver inside this process never runs the handler, but this timer ends it.
    signal.setitimer(signal.ITIMER_PROF, cap)
    start = cpu_seconds()
    explainer.set_instance(row)
    literals = getattr(explainer, method)()
    seconds = cpu_seconds() - start
    features = {imported.map_id_binaries_to_features[abs(literal)][0] for literal in literals}
    print("\nanswer", json.dumps([method, seconds, len(features)]), flush=True)
