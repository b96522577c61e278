from itertools import cycle

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import expwidgets as ew

MODES = ["CMYK", "P", "LA", "L", "YCbCr", "RGB"]
DIGITS = load_digits()
X, y = np.where(DIGITS.images[:600, :, 1:] >= 8, 255, 0).astype(np.uint8), DIGITS.target[:600] % 3
CLEAN = ew.BudgetedNeuron(10).fit(X, y)


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X // 3 + 150,
        lambda X: X / 255 * 0.3,
        lambda X: X[..., None],
        lambda X: X[:, None],
        lambda X: np.stack([X, X, X // 2], axis=-1),
        lambda X: np.stack([X, X, X], axis=1) / 255,
        lambda X: [Image.fromarray(image).convert("RGBA") for image in X],
        lambda X: X[..., None] * np.array([0, 0, 1], np.uint8),
        lambda X: [Image.fromarray(x).convert(mode) for x, mode in zip(X, cycle(MODES))],
    ],
)
def test_faint_and_coloured_images_give_the_clean_model(form, tmp_path):
    images = form(X)
    ew.save(ew.BudgetedNeuron(10).fit(images, y), tmp_path / "model.json")
    model = ew.load(tmp_path / "model.json")
    assert np.array_equal(model.weights_, CLEAN.weights_)
    assert np.array_equal(model.predict(images), CLEAN.predict(X))
    found = ew.Explainer(model).contrastive(images[:1])
    assert found.features == ew.Explainer(CLEAN).contrastive(X[0]).features
    assert ew.Explainer(model).sufficient(found.counterfactual).prediction == found.alternative


def test_a_moved_level_is_noted():
    assert "on from 192 up" in str(ew.BudgetedNeuron(3).fit(X // 3 + 150, y))
    assert not CLEAN.notes_


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ([X[0], X[1].T], r"\(8, 7\) in row 0, \(7, 8\) in row 1"),
        (np.stack([X, X, X, X], axis=-1)[:2], "partly transparent"),
        (np.zeros((2, 1000, 1000), np.uint8), "Scale images down"),
    ],
)
def test_images_that_cannot_be_read_are_refused(images, cause):
    with pytest.raises(ValueError, match=cause):
        ew.BudgetedNeuron().fit(images, [0, 1])


GREY = np.random.default_rng(0).integers(0, 256, (60, 4, 5), dtype=np.uint8)
ON = GREY >= 128


@pytest.mark.parametrize(
    ("training", "forms"),
    [
        (ON, [ON, ON.astype("u1"), ON * 1.02, GREY, GREY / 255, GREY.astype("f4")]),
        (GREY, [ON, GREY, GREY.astype(int), GREY.astype("f4"), GREY / 255, ON * 1.0]),
        (GREY.astype(float), [ON, GREY, GREY.astype("f4")]),
        (GREY / 255, [ON, GREY, (GREY / 255).astype("f4"), ON.astype(int), GREY.astype(int)]),
        (GREY // 16, [ON, GREY // 16]),
    ],
)
def test_a_scale_comes_from_the_dtype_and_from_training(training, forms):
    encoder = ew.Encoder(1).fit(training)
    for images in forms:
        assert np.array_equal(encoder.transform(images), ON.reshape(60, -1))


@pytest.mark.parametrize("training", [GREY, GREY / 255, GREY.astype(float), GREY // 16])
def test_a_nearly_black_image_is_black(training):
    assert not ew.Encoder().fit(training).transform(np.ones((1, 4, 5), "u1")).any()


@pytest.mark.parametrize(
    ("training", "images"),
    [
        (GREY.astype(float), GREY / 255),
        (GREY, np.stack([GREY[0], GREY[1] / 255])),
        (ON, np.stack([GREY[0], ON[1]])),
        (ON, GREY // 16),
        (GREY / 255, GREY / 16),
        (GREY / 255, np.stack([GREY[0], GREY[1] / 255])),
        (GREY // 16, GREY),
        (GREY * np.uint16(257), GREY),
        (GREY, GREY - 100.0),
        (GREY, [GREY[0], GREY[1] / 255]),
    ],
)
def test_images_on_another_scale_are_refused(training, images):
    with pytest.raises(ValueError, match=r"grey level|differ in dtype"):
        ew.Encoder().fit(training).transform(images)
