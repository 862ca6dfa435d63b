import numpy as np
import pytest
from scipy.ndimage import zoom
from sklearn.datasets import load_digits

from neurochaos import MismatchWarning, NeurochaosClassifier, suggest

DIGITS, y = load_digits(return_X_y=True)
DIGITS, y = DIGITS[:400].reshape(-1, 8, 8), y[:400]
FRAMED = np.pad(zoom(DIGITS, (1, 2, 2), order=1), ((0, 0), (8, 8), (8, 8)))
INKS = np.random.default_rng(0).uniform(0.3, 1, (400, 1, 1, 3))


def score(images, labels=y, n=30):
    return NeurochaosClassifier().fit(images[:n], labels[:n]).score(images[n:], labels[n:])


@pytest.mark.parametrize("images", [DIGITS, FRAMED], ids=["small", "framed"])
def test_type_range_and_polarity_do_not_matter(images):
    expected = NeurochaosClassifier().fit(images[:30], y[:30]).predict(images)
    assert (expected == y).mean() > 0.8
    for form in (images.astype(np.float32) / 16, 1000 - 50 * images, images[..., None]):
        assert (
            NeurochaosClassifier().fit(form[:30], y[:30]).predict(form) == expected
        ).mean() > 0.99


def test_figures_on_a_plain_background_are_found_wherever_they_are():
    shifts = np.random.default_rng(0).integers(-7, 8, (400, 2))
    moved = np.array([np.roll(i, s, (0, 1)) for i, s in zip(FRAMED, shifts, strict=True)])
    assert score(moved) > score(FRAMED) - 0.02


def test_large_and_oblong_images_work_and_later_ones_may_differ_in_size():
    large = np.kron(FRAMED[:100], np.ones((3, 5)))
    model = NeurochaosClassifier().fit(large[:30], y[:30])
    assert min(model.score(large, y[:100]), model.score(FRAMED[:100], y[:100])) > 0.8


@pytest.mark.parametrize("images", [FRAMED, DIGITS], ids=["plain", "full"])
def test_colour_counts_only_where_it_tells_classes_apart(images):
    assert score(images[..., None] * INKS) > score(images) - 0.03
    hue = np.arange(400) // 2 % 3
    assert score(images[..., None] * (0.5 + np.eye(3)[hue] / 2)[:, None, None], hue, n=6) > 0.95


def test_unlabelled_images_help():
    partly = np.where(np.arange(400) < 10, y, np.nan)
    model = NeurochaosClassifier().fit(DIGITS, partly)
    assert (model.transduction_ == y)[10:].mean() > score(DIGITS, n=10) + 0.03


def test_noise_is_unfamiliar_and_a_blank_image_gets_finite_probabilities():
    model = NeurochaosClassifier().fit(FRAMED[:50], y[:50])
    odd = np.random.default_rng(0).uniform(0, 16, (5, 32, 32))
    odd[0] = 0
    probabilities, unfamiliar = model.assess(odd)
    assert np.isfinite(probabilities).all() and unfamiliar.all()


def test_images_and_tables_are_not_mixed_up():
    with pytest.raises(ValueError, match="learned from images"):
        NeurochaosClassifier().fit(DIGITS[:10], y[:10]).predict(DIGITS.reshape(400, -1))


def test_suggested_images_cover_the_classes():
    assert len(set(y[suggest(DIGITS, n=20)])) == 10


def test_images_on_another_scale_are_a_mismatch_where_brightness_is_the_class():
    is_bright = np.arange(60) % 2
    images = np.random.default_rng(0).uniform(0, 0.5, (60, 8, 8)) + is_bright[:, None, None] / 2
    with pytest.warns(MismatchWarning, match="at the brightest"):
        NeurochaosClassifier().fit(images, is_bright).predict(images * 255)
