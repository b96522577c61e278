"""Neurons on Fashion-MNIST, as it comes, with one or several grey levels for each pixel.

python benchmarks/grey_images.py FOLDER

FOLDER holds the four .gz files. Debian's dataset-fashion-mnist puts them in
/usr/share/datasets/fashion-mnist. Times are CPU times, as ratios to the on/off neuron's.
"""

import argparse
import gzip
import time
from pathlib import Path

import numpy as np
from timing import table

import expwidgets as ew

BUDGET = 100


def read_split(folder, split):
    """The images and labels of "train" or "t10k"."""
    pixels = gzip.decompress((folder / f"{split}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{split}-labels-idx1-ubyte.gz").read_bytes())
    images = np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 28, 28)
    return images, np.frombuffer(labels, np.uint8, offset=8)


def measure(thresholds, training, test):
    """The levels, the test accuracy, and the seconds of fitting and of predicting."""
    start = time.process_time()
    neuron = ew.BudgetedNeuron(BUDGET, thresholds=thresholds).fit(*training)
    fitted = time.process_time()
    predictions = neuron.predict(test[0])
    predicted = time.process_time()
    levels = ", ".join(f"{level:g}" for level in neuron.domain_.pixel_thresholds[:, 0])
    return levels, np.mean(predictions == test[1]), fitted - start, predicted - fitted


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    training = read_split(folder, "train")
    test = read_split(folder, "t10k")
    # The first fit pays for imports.
    ew.BudgetedNeuron(2).fit(training[0][:100], training[1][:100])
    results = {count: measure(count, training, test) for count in (1, 2, "auto")}
    _, _, on_off_fit, on_off_predict = results[1]
    rows = [
        [
            count,
            levels,
            f"{accuracy:.1%}",
            f"{fit / on_off_fit:.1f}x",
            f"{predict / on_off_predict:.1f}x",
        ]
        for count, (levels, accuracy, fit, predict) in results.items()
    ]
    table(["thresholds", "Levels", "Test accuracy", "Fit", "Predict"], rows)


if __name__ == "__main__":
    main()
