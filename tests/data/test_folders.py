"""Folders as users keep them."""

import shutil
import unicodedata

import pytest
from pictures import picture, write_class, write_classes

from handful import HandfulError
from handful.data import gathering
from handful.data.folders import read_classes
from handful.data.gathering import gather
from handful.data.splits import apart_from, read_split


@pytest.fixture
def root(tmp_path):
    return write_classes(tmp_path / "photos", [0, 1], 2)


def counts(folder):
    photos = gather(folder)
    return dict(zip(photos.classes, map(len, photos.rows), strict=True))


def test_clutter_is_ignored(root):
    for folder in [root, root / "kind00"]:
        for name in [".DS_Store", "Thumbs.db", "._0-0.png", "notes.txt", "0-0.png.xmp"]:
            (folder / name).write_text("P1 is not a picture")
        write_class(folder / "__MACOSX", 5, 1)
        write_class(folder / ".ipynb_checkpoints", 5, 1)
    assert counts(root) == {"kind00": 2, "kind01": 2}


def test_subfolders_belong_to_their_class_and_loops_end(root):
    write_class(root / "kind00" / "more" / "still more", 0, 2, first=5)
    (root / "kind00" / "more" / "loop").symlink_to(root / "kind00")
    assert counts(root) == {"kind00": 4, "kind01": 2}


def test_both_spellings_of_an_accent_are_one_class(root):
    write_class(root / unicodedata.normalize("NFD", "café"), 2, 1)
    write_class(root / unicodedata.normalize("NFC", "café"), 2, 2, first=1)
    assert counts(root)["café"] == 3


def test_split_folders_are_never_classes(data):
    with pytest.raises(HandfulError, match=f"such as {data / 'train'}"):
        read_classes(data)


def test_a_train_may_be_a_vehicle(root):
    write_class(root / "train", 2, 2)
    assert counts(root)["train"] == 2


def test_a_wrapper_says_which_folder_to_pass(root):
    with pytest.raises(HandfulError, match=f"pass {root}"):
        read_classes(root.parent)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda root: (root / "hollow").mkdir(), "no photos: hollow"),
        (lambda root: shutil.rmtree(root / "kind01"), "only the class kind00"),
        (lambda root: picture(0, 9).save(root / "stray.png"), "outside any class.*stray.png"),
        (lambda root: shutil.rmtree(root), "is not a folder"),
        (lambda root: (root / "kind00/dead.png").symlink_to("gone"), "dead.png"),
        (
            lambda root: shutil.copy(root / "kind00/0-0.png", root / "kind01/copy.png"),
            "two classes.*0-0.png.*copy.png",
        ),
    ],
)
def test_a_faulty_folder_names_the_cause(root, change, cause):
    change(root)
    with pytest.raises(HandfulError, match=cause):
        gather(root)


def test_a_photo_twice_in_a_class_counts_once(root):
    shutil.copy(root / "kind00/0-0.png", root / "kind00/again.png")
    assert counts(root)["kind00"] == 2


@pytest.mark.parametrize(("limit", "cause"), [("MAX_PHOTOS", "4 photos"), ("MAX_CLASSES", "2 cl")])
def test_limits_are_checked_before_any_photo_is_read(root, monkeypatch, limit, cause):
    monkeypatch.setattr(gathering, limit, 1)
    (root / "kind00/0-0.png").write_bytes(b"")
    with pytest.raises(HandfulError, match=f"{cause}.*over the limit of 1"):
        gather(root)


def test_a_plain_folder_is_split_by_class(tmp_path):
    write_classes(tmp_path, range(25), 1)
    train, val, test = (read_split(tmp_path, split).classes for split in ("train", "val", "test"))
    assert (len(train), len(val), len(test)) == (16, 4, 5)
    assert len({*train, *val, *test}) == 25


def test_overlap_is_refused_by_name_or_by_content(root, tmp_path):
    with pytest.raises(HandfulError, match=r"overlap.*kind01"):
        apart_from(gather(write_classes(tmp_path / "a", [1, 2], 2, first=50)), gather(root))
    other = write_classes(tmp_path / "b", [2, 3], 2)
    shutil.copytree(root / "kind00", other / "renamed")
    with pytest.raises(HandfulError, match=r"overlap.*kind00"):
        apart_from(gather(other), gather(root))


def test_a_stray_base_photo_is_left_out_of_the_novel_classes(root, tmp_path):
    other = write_classes(tmp_path / "b", [2, 3], 2)
    shutil.copy(root / "kind00/0-0.png", other / "kind02")
    assert len(apart_from(gather(other), gather(root))) == 4


def test_a_novel_class_inside_a_large_base_class_is_refused(tmp_path):
    base, novel = (
        write_classes(tmp_path / "a", [0, 1], 60),
        write_classes(tmp_path / "b", [2, 3], 3),
    )
    shutil.copytree(novel / "kind02", base / "kind00/more")
    with pytest.raises(HandfulError, match=r"overlap.*kind02"):
        apart_from(gather(novel), gather(base))


@pytest.mark.parametrize("missing", [None, float("nan"), ""])
def test_a_missing_label_is_no_class(missing):
    with pytest.raises(HandfulError, match="needs a name"):
        gather([picture(0, 0), picture(1, 0)], ["a", missing])


def test_a_raw_file_is_not_read_as_its_thumbnail(root):
    picture(0, 9).save(root / "kind00/0-0.NEF", "TIFF")
    assert counts(root)["kind00"] == 2


def test_an_empty_class_is_passed_over_where_one_class_is_enough(root):
    (root / "hollow").mkdir()
    assert gather(root, at_least=1).classes == ["kind00", "kind01"]


@pytest.mark.parametrize("target", ["gone", "link"])
@pytest.mark.parametrize("place", ["", "kind00"])
def test_a_link_that_leads_nowhere_is_named(root, place, target):
    (root / place / "link").symlink_to(target)
    with pytest.raises(HandfulError, match=str(root / place / "link")):
        gather(root, at_least=1)


def test_outer_spaces_are_dropped_and_another_case_is_refused(root):
    write_class(root / "kind00 ", 0, 1, first=5)
    assert counts(root) == {"kind00": 3, "kind01": 2}
    with pytest.raises(HandfulError, match="'Kind00' and 'kind00'"):
        gathering.require_distinct_names([*gather(root).classes, "Kind00"])


def test_pictures_that_are_not_read_are_named(root, caplog):
    (root / "kind00/IM0001").write_bytes(bytes(128) + b"DICM")
    assert counts(root)["kind00"] == 2
    assert "DICOM files are not read" in caplog.text


def test_a_short_name_holds_nothing_above_what_was_given(root, monkeypatch):
    def names(*given):
        return sorted(each.short_name for each in gather(*given, at_least=1).examples)

    monkeypatch.chdir(root / "kind00")
    assert names(root)[0] == names([root / "kind00/0-0.png"], ["kind00"])[0] == "kind00/0-0.png"
    assert names(["0-0.png", root / "kind01/1-0.png"], ["a", "a"]) == ["0-0.png", "1-0.png"]
    assert names([root], ["a"])[0] == "kind00/0-0.png"
    assert names([root / "kind01"], ["a"]) == ["1-0.png", "1-1.png"]
