"""Robustness searches further than a single change does."""

import itertools

import numpy as np
from sklearn.datasets import load_digits

import expwidgets as ew


def fewest_flips(net, image, most):
    pixels = image.ravel()
    prediction = net.predict(image[None])[0]
    for size in range(1, most + 1):
        subsets = np.array(list(itertools.combinations(range(len(pixels)), size)))
        flips = np.zeros((len(subsets), len(pixels)), bool)
        np.put_along_axis(flips, subsets, True, axis=1)
        if (net.predict((pixels ^ flips).reshape(-1, *image.shape)) != prediction).any():
            return size
    return None


def test_the_robustness_of_images_is_that_of_brute_force():
    digits = load_digits()
    images = digits.images[:400] > 7
    net = ew.ExpDNNClassifier(epochs=40, restarts=1, random_state=0)
    why = ew.Explainer(net.fit(images, digits.target[:400]))
    changes = [why.contrastive(image) for image in images[:40]]
    is_unproven = [len(change) <= 3 and not change.proven_smallest for change in changes]
    tried = images[:40][is_unproven][:5]
    assert len(tried)
    assert why.robustness(tried).tolist() == [fewest_flips(net, image, 3) for image in tried]
