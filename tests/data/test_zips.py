"""A zip reads as the folder that it was made of."""

import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from pictures import write_classes

from handful import HandfulError
from handful.data import zips
from handful.data.files import open_file, path_within
from handful.data.folders import expand, photos_in
from handful.data.gathering import gather
from handful.data.images import digest, read_image
from handful.data.parallel import stream


@pytest.fixture
def root(tmp_path):
    return write_classes(tmp_path / "photos", [0, 1], 3)


def pack(folder, path, name=str):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*.png")):
            archive.writestr(name(file.relative_to(folder).as_posix()), file.read_bytes())
        archive.writestr("__MACOSX/kind00/._0-0.png", "clutter")
    return path


def summary(photos):
    return [(each.short_name, each.label, each.digest) for each in photos.examples]


@pytest.mark.parametrize(
    "name",
    [str, "photos/{}".format, "/a/b/{}".format, "../{}".format, lambda n: n.replace("/", "\\")],
    ids=["bare", "wrapped", "absolute", "climbing", "backslashes"],
)
def test_class_folders(root, tmp_path, name):
    assert summary(gather(pack(root, tmp_path / "a.ZIP", name))) == summary(gather(root))


def test_a_zip_of_one_class_keeps_its_name(root, tmp_path):
    archive = pack(root / "kind00", tmp_path / "more.zip", "cat/{}".format)
    assert gather(archive, at_least=1).classes == ["cat"]


def test_a_zip_for_each_class(root, tmp_path):
    (tmp_path / "zips").mkdir()
    for folder in root.iterdir():
        pack(folder, tmp_path / "zips" / f"{folder.name}.zip")
    assert gather(tmp_path / "zips").fingerprint == gather(root).fingerprint


def test_a_backup_beside_class_folders_is_no_class(root):
    assert gather(pack(root, root / "backup.zip").parent).classes == ["kind00", "kind01"]


def test_splits_say_which_path_to_pass(root, tmp_path):
    archive = pack(root, tmp_path / "a.zip", "data/train/{}".format)
    with pytest.raises(HandfulError, match=r"such as .*a\.zip.data.train"):
        gather(archive)
    assert len(gather(archive / "data/train")) == 6


def test_a_listed_photo_can_be_copied_and_placed(root, tmp_path):
    archive = pack(root, tmp_path / "a.zip", "photos/{}".format)
    for pile in root, archive:
        copies = {}
        for photo in expand(pile):
            with open_file(photo) as file:
                copies[root / path_within(photo, pile)] = file.read()
        assert copies == {path: path.read_bytes() for path in root.glob("*/*")}


def test_a_zip_in_a_pile_is_part_of_it(root):
    pack(root / "kind00", root / "more.zip")
    (root / "cut.zip").write_bytes(b"PK")
    found = list(expand(root))
    assert (len(found), len(list(photos_in(root)))) == (10, 6)
    with pytest.raises(HandfulError, match=r"cut\.zip is damaged"):
        read_image(found[0], 8)


def test_threads_share_a_zip_and_see_it_change(root, tmp_path):
    archive = pack(root, tmp_path / "a.zip")
    expected = list(map(digest, expand(root)))
    assert list(stream(digest, list(expand(archive)) * 50)) == expected * 50
    shutil.rmtree(root / "kind01")
    assert len(list(expand(pack(root, archive)))) == 3


@pytest.mark.parametrize("stored", ["café".encode(), "caféx".encode("cp437")], ids=["mac", "dos"])
def test_accents_in_names_that_are_not_marked_as_utf_8(root, tmp_path, stored):
    archive = pack(root / "kind00", tmp_path / "a.zip", "XXXXX/{}".format)
    archive.write_bytes(archive.read_bytes().replace(b"XXXXX", stored))
    assert gather(archive, at_least=1).classes[0].startswith("café")


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_GB", "MAX_MEMBER_GB"])
def test_limits(root, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(zips, limit, 1e-7)
    with pytest.raises(HandfulError, match="unpacks to over the limit"):
        gather(pack(root, tmp_path / "a.zip"))


def test_a_password_is_named_as_the_cause(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cat/1.png", "secret")
        archive.filelist[0].flag_bits |= zips.ENCRYPTED
    with pytest.raises(HandfulError, match="needs a password"):
        list(expand(Path(archive.filename)))
