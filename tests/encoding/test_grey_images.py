"""Grey images get several levels for each pixel."""

from dataclasses import replace

import numpy as np
import pytest

import expwidgets as ew
from expwidgets.data.columns import column_of_array
from expwidgets.data.features import Binary, Binned
from expwidgets.data.table import read_table

GREY = np.random.default_rng(0).integers(0, 256, (400, 4, 5), dtype=np.uint8)
# Half of white cannot tell these classes apart.
DARK = GREY[:, 1, 2] < 50
SCALES = {
    "bytes": GREY,
    "shares": GREY / 255,
    "float32 shares": (GREY / 255).astype("f4"),
    "floats": GREY.astype(float),
    "16 levels": GREY.astype(int) // 16,
    "16 bits": GREY * np.uint16(257),
}


def test_a_neuron_uses_a_level_other_than_half_of_white(tmp_path):
    neuron = ew.BudgetedNeuron(5).fit(GREY, DARK)
    assert neuron.domain_.variables[:3] == tuple(f"pixel (0, 0) >= {n}" for n in (50, 128, 200))
    assert "pixel (1, 2) >= 50" in str(neuron) or "pixel (1, 2) < 50" in str(neuron)
    assert neuron.score(GREY, DARK) == 1
    ew.save(neuron, tmp_path / "grey.json")
    for images in (GREY, GREY / 255, GREY.astype("f4"), GREY.reshape(400, -1)):
        assert np.array_equal(ew.load(tmp_path / "grey.json").predict(images), DARK)


@pytest.mark.parametrize("images", SCALES.values(), ids=SCALES)
@pytest.mark.parametrize("thresholds", ["auto", 2, 20])
def test_each_variable_is_true_as_printed_and_decoding_keeps_it(images, thresholds):
    encoder = ew.Encoder(thresholds).fit(images)
    domain = encoder.domain_
    levels = [float(name.split(">= ")[1]) for name in domain.variables]
    pixels = images.reshape(400, -1)[:, domain.owners]
    assert np.array_equal(encoder.transform(images), pixels >= np.array(levels, pixels.dtype))
    codes = domain.encode(images)
    decoded = domain.decode(codes)
    assert decoded.shape == images.shape
    assert decoded.dtype.kind in ("f" if images.dtype.kind == "f" else "u")
    assert np.array_equal(domain.encode(decoded), codes)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_pixels_with_levels_of_their_own_are_read_as_columns_are(dtype):
    rng = np.random.default_rng(0)
    tenths = np.arange(1, 11) / 10
    domain = ew.Encoder().fit(GREY / 255).domain_
    cuts = [sorted(rng.choice(tenths, rng.integers(5), replace=False)) for _ in domain.columns]
    pixels = [Binned(name, tuple(cut)) for name, cut in zip(domain.columns, cuts, strict=True)]
    domain = replace(domain, features=(Binary(domain.columns[0], True), *pixels[1:]))
    pixels[0] = Binned("", (0.5,))
    images = rng.choice([0, *tenths, *tenths.astype("f4")], (200, 20)).astype(dtype)
    pairs = zip(pixels, images.T, strict=True)
    expected = np.array([pixel.encode([column_of_array("", cells)]) for pixel, cells in pairs])
    codes = domain.encode(images)
    assert np.array_equal(codes, expected.T)
    truths = [pixel.truth[values] for pixel, values in zip(pixels, expected, strict=True)]
    assert np.array_equal(domain.indicators(codes), np.hstack(truths))
    assert np.array_equal(domain.encode(domain.decode(codes)), codes)


def test_one_threshold_or_two_levels_give_pixels_that_are_on_or_off():
    on = GREY >= 128
    for thresholds, images in [(1, GREY), ("auto", on * 230), ("auto", on * 0.3 + 0.1)]:
        encoder = ew.Encoder(thresholds).fit(images)
        assert encoder.domain_.is_binary
        assert np.array_equal(encoder.transform(images), on.reshape(400, -1))
    with pytest.warns(UserWarning, match="black and white"):
        ew.Encoder(4).fit(on * 230)


def test_a_list_gives_the_levels():
    assert ew.Encoder([200, 10]).fit(GREY).domain_.features[7].thresholds == (10, 200)


@pytest.mark.parametrize("thresholds", [0, [], [0, 0.5], [128], "fine", {"pixel (0, 0)": 2}])
def test_levels_that_the_images_cannot_have_are_refused(thresholds):
    with pytest.raises(ValueError, match="thresholds"):
        ew.Encoder(thresholds).fit(GREY / 255)


def test_too_many_levels_are_refused():
    with pytest.raises(ew.TooLargeError, match="fewer thresholds"):
        ew.Encoder(range(1, 250)).fit(np.resize(GREY, (2, 100, 100)))


def test_noisy_paper_does_not_take_every_level():
    images = GREY // 8
    images[:, 0, 0] = 255
    assert 128 in ew.Encoder().fit(images).domain_.features[0].thresholds


@pytest.mark.parametrize("images", SCALES.values(), ids=SCALES)
def test_parts_and_weights_give_the_levels_of_the_whole(images):
    images = images.copy()
    images[:300] = images.max() * (images[:300] > images.mean())
    encoder = ew.Encoder()
    first, *others = (encoder.profile(read_table(p), None) for p in np.split(images, [0, 300]))
    assert encoder.fit_profile(sum(others, first)).domain_ == ew.Encoder().fit(images).domain_
    weights = np.where(np.arange(400) < 300, 1, 5)
    repeated = ew.Encoder().fit(images.repeat(weights, axis=0))
    assert ew.Encoder().fit(images, sample_weight=weights).domain_ == repeated.domain_
