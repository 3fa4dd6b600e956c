"""Tiny generated data and networks, so that the tests need no download."""

import os

import pytest
import torch
from pictures import write_classes

import handful
from handful.cli import main
from handful.nn.encoders.loading import new_encoder, write_encoder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["HANDFUL_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Train, val and test classes."""
    root = tmp_path_factory.mktemp("data")
    write_classes(root / "train", range(6), 12)
    write_classes(root / "val", range(6, 9), 12)
    write_classes(root / "test", range(9, 14), 12)
    return root


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """An untrained Conv-4, which is enough to tell the generated classes apart."""
    run = tmp_path_factory.mktemp("conv4")
    torch.manual_seed(0)
    encoder = new_encoder("conv4", 32)
    for _ in range(30):  # settle the normalisation statistics
        encoder(255 * torch.rand(8, 1, 1, 3) + 30 * torch.randn(8, 32, 32, 3))
    write_encoder(encoder, run)
    return run


@pytest.fixture(scope="session")
def transformer(tmp_path_factory):
    """A small untrained vision transformer, which has details where a Conv-4 has none."""
    run = tmp_path_factory.mktemp("vit")
    torch.manual_seed(0)
    write_encoder(new_encoder("test_vit", 96), run)
    return run


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("photos"), [9, 10, 11], 5)


@pytest.fixture(scope="session")
def new_photos(tmp_path_factory):
    """Other photos of the same classes."""
    return write_classes(tmp_path_factory.mktemp("new"), [9, 10, 11], 4, first=100)


@pytest.fixture(scope="session")
def model(photos, backbone):
    return handful.fit(photos, backbone=backbone)


@pytest.fixture
def model_file(model, tmp_path):
    handful.save(model, tmp_path / "model.handful")
    return tmp_path / "model.handful"


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Returns its exit status, output and messages."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
