import numpy as np
import torch
from pictures import picture

from handful.data.augmentation import Augmentation
from handful.training.batches import augment

STRONG = Augmentation(min_area=0.3, degrees=30, flip=True, jitter=0.4)
IMAGE = picture(0, 0)
BATCH = torch.tensor(np.asarray(IMAGE)[None])


def test_no_augmentation_changes_nothing():
    found = augment(BATCH, Augmentation(max_aspect=1), np.random.default_rng(0))
    np.testing.assert_allclose(found, BATCH, atol=0.01)


def test_a_batch_and_a_single_photo_get_the_same_view_from_the_same_draw():
    for index in range(1, 6):
        batched = augment(BATCH, STRONG, np.random.default_rng([0xAB, index]))[0].numpy()
        assert np.abs(batched - STRONG.view(IMAGE, 40, "ab", index)).mean() < 1.5
        assert np.abs(batched - np.asarray(IMAGE)).mean() > 5


def test_crops_stay_inside_the_picture():
    warps, _ = Augmentation(min_area=0.08, flip=True).draw(np.random.default_rng(0), 1000)
    assert np.abs(warps).sum(axis=2).max() <= 1 + 1e-6
    assert 400 < (warps[:, 0, 0] < 0).sum() < 600
