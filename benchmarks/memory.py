"""A kernel's memory over 500 refits and redraws, each view with its stored picture. It needs Linux.

python benchmarks/memory.py
"""

import nbformat
from nbclient import NotebookClient
from timing import table

SETUP = """
import gc, re, warnings
import expwidgets as ew
from IPython.display import display
warnings.simplefilter("ignore")
d = ew.datasets.mnist(3, 8)
X, y = d.X_test[:500], d.y_test[:500]
neuron, net = ew.BudgetedNeuron(), ew.ExpDNNClassifier(epochs=2, random_state=0)

def megabytes_after(rounds):
    for i in range(rounds):
        ew.compile(neuron.set_params(budget=5 + i % 20).fit(X, y)).sdd
        net.fit(X[:, 12], y)
        view = ew.ReasonView(neuron, X, y, row=i)
        display(view)
        view.scramble()
        view.close()
    gc.collect()
    return int(re.search(r"VmRSS:\\s+(\\d+)", open("/proc/self/status").read())[1]) // 1000
"""

if __name__ == "__main__":
    steps = [20, 125, 125, 125, 125]
    sources = [SETUP, *(f"megabytes_after({rounds})" for rounds in steps)]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, store_widget_state=False).execute()
    sizes = [cell.outputs[-1].data["text/plain"] for cell in notebook.cells[1:]]
    table(["Rounds after 20 to warm up", 0, 125, 250, 375, 500], [["Resident MB", *sizes]])
