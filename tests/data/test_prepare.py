import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from pictures import write_class

from handful.data.distributions import DISTRIBUTIONS
from handful.data.splits import read_split


@pytest.fixture(autouse=True)
def small_counts(monkeypatch):
    for name, distribution in DISTRIBUTIONS.items():
        monkeypatch.setitem(
            DISTRIBUTIONS, name, replace(distribution, classes=(4, 2, 2), images=16)
        )


@pytest.fixture
def mini(tmp_path):
    for split, kinds in {"train": range(4), "val": [4, 5], "test": [6, 7]}.items():
        lines = ["filename,label"]
        for kind in kinds:
            write_class(tmp_path / "mini/images", kind, 2)
            lines += [f"{kind}-{index}.png,n0{kind}" for index in range(2)]
        (tmp_path / f"mini/{split}.csv").write_text("\r\n".join(lines) + "\r\n,\r\n", "utf-8-sig")
    return tmp_path / "mini"


def classes(data):
    return [read_split(data, split).classes for split in ("train", "val", "test")]


def test_mini_imagenet(cli, mini, tmp_path):
    assert cli("prepare", "mini-imagenet", mini, "-o", tmp_path / "out")[0] == 0
    assert classes(tmp_path / "out") == [
        ["n00", "n01", "n02", "n03"],
        ["n04", "n05"],
        ["n06", "n07"],
    ]
    assert (tmp_path / "out/val/n05/5-1.png").read_bytes() == (mini / "images/5-1.png").read_bytes()
    assert "exists" in cli("prepare", "mini-imagenet", mini, "-o", tmp_path / "out")[2]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4-0.png,n04", "", "16 images, but"),
        ("4-0.png", "lost.png", "missing"),
        ("n04", "n00", "repeats classes"),
        ("n04", "../n04", "not a file name and a label"),
        (",", ";", "filename,label"),
    ],
)
def test_a_faulty_list_writes_nothing(cli, mini, tmp_path, old, new, cause):
    (mini / "val.csv").write_bytes(
        (mini / "val.csv").read_bytes().replace(old.encode(), new.encode())
    )
    status, _, err = cli("prepare", "mini-imagenet", mini, "-o", tmp_path / "out")
    assert status == 1 and cause in err and list(tmp_path.iterdir()) == [mini]


def test_the_cub_archive(cli, tmp_path):
    for kind in range(8):
        write_class(tmp_path / f"source/CUB_200_2011/images/{kind + 1:03}.Bird", kind, 2)
    archive = shutil.make_archive(tmp_path / "cub", "gztar", tmp_path / "source")
    assert cli("prepare", "cub", archive, "-o", tmp_path / "out")[0] == 0
    numbers = [[int(name[:3]) - 1 for name in split] for split in classes(tmp_path / "out")]
    assert numbers == [[0, 2, 4, 6], [1, 5], [3, 7]]
    content = bytearray(Path(archive).read_bytes())
    content[-6] ^= 1  # in the checksum, which stands for a bit flipped anywhere
    Path(archive).write_bytes(content)
    assert "not a whole" in cli("prepare", "cub", archive, "-o", tmp_path / "again")[2]
