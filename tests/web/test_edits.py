"""Edits of a folder, with no model."""

import shutil
from collections import Counter
from contextlib import suppress

import pytest
from browsing import filed, write_pile
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pictures import picture

from handful import HandfulError
from handful.data.folders import read_classes
from handful.data.unchecked import read_unchecked
from handful.workspace import class_edits, photo_edits
from handful.workspace.drops import read_drop
from handful.workspace.folder import Folder


@pytest.fixture
def folder(photos, tmp_path):
    return Folder(shutil.copytree(photos, tmp_path / "mine"))


def contents(root):
    files = (path for path in root.rglob("[!.]*") if path.is_file())
    return Counter(path.read_bytes() for path in files)


def in_sight(root):
    paths = [*root.glob("[!.]*"), *root.glob("[!.]*/**/*"), *root.glob(".unsorted/**/*")]
    return {path: path.is_dir() or path.read_bytes() for path in paths}


VERBS = ["add", "file", "refuse", "sort", "remove", "restore"]
CLASS_VERBS = ["create", "rename", "remove class", "restore class", "unsort"]
EDITS = st.tuples(
    st.sampled_from(VERBS + CLASS_VERBS), st.integers(0, 99), st.sampled_from([*"abc", None])
)


@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.lists(EDITS, min_size=8, max_size=25))
def test_no_sequence_of_edits_loses_a_file_and_all_can_be_undone(tmp_path_factory, edits):
    scratch = tmp_path_factory.mktemp("edits")
    root = scratch / "photos"
    for name in ["a", "b", "_doubtful"]:
        (root / name).mkdir(parents=True)
        (root / name / "same.png").write_text(name)
    (root / "a/notes.txt").write_text("notes")
    folder, expected, start, made = Folder(root), contents(root), in_sight(root), []
    for step, (verb, pick, label) in enumerate(edits):
        entries = folder.listing.entries
        id, other = entries[pick % len(entries)].id, "abc"[pick % 3]
        picture(0, step, 8).save(upload := scratch / "upload.png")
        with suppress(HandfulError):
            match verb:
                case "add":
                    photo_edits.add(folder, upload, "same.png", label, str(step))
                    expected[upload.read_bytes()] += 1
                    made.append(str(step))
                    continue
                case "file":
                    edit = photo_edits.file(folder, {id: label}, create=pick % 2)
                case "refuse":
                    edit = photo_edits.file(folder, {}, {id: other})
                case "sort":
                    edit = photo_edits.file_unchecked(folder, {id: other})
                case "remove" | "restore":
                    edit = getattr(photo_edits, verb)(folder, [id])
                case "rename":
                    edit = class_edits.rename(folder, other, label or "d")
                case "unsort":
                    edit = class_edits.unsort(folder, [other])
                case _:
                    edit = getattr(class_edits, verb.split()[0])(folder, other)
            made += [edit.id] if edit.reversals else []
        assert contents(root) == expected
        assert not folder.index.adopt(folder.index.scan())  # it has followed its own edits
    for id in reversed(made):
        folder.undo(id)
    assert in_sight(root) == start and contents(root) == expected
    assert not folder.unchecked.values and not folder.verdicts.values


def test_an_edit_that_fails_halfway_changes_nothing(folder):
    first, second = folder.listing.classes["kind09"][:2]
    second.path.unlink()
    before = in_sight(folder.root)
    with pytest.raises(HandfulError, match=f"{second.name} is no longer there"):
        photo_edits.file(folder, {first.id: "new", second.id: "new"}, create=True)
    assert in_sight(folder.root) == before


def test_a_filing_is_described_by_the_classes_that_gained_a_photo(folder):
    right, wrong, *_ = folder.listing.classes["kind09"]
    edit = photo_edits.file(folder, {right.id: "kind10"}, {wrong.id: "kind11"})
    assert edit.description == f"Filed {right.path.name} as kind10"


def test_an_undo_leaves_another_photo_that_took_the_name(folder):
    entry = folder.listing.classes["kind09"][0]
    edit = photo_edits.file(folder, {entry.id: "kind10"})
    picture(3, 0, 20).save(moved := folder.root / "kind10" / entry.path.name)
    with pytest.raises(HandfulError, match=f"Not undone .*{moved.name}"):
        folder.undo(edit.id)
    assert moved.exists() and not entry.path.exists()


def test_unchecked_photos_stay_so_through_a_rename_and_a_removal(folder):
    write_pile(folder.root, [9], 1)
    folder.rescan()
    (entry,) = folder.listing.unsorted
    photo_edits.file_unchecked(folder, {entry.id: "kind09"})
    photo_edits.remove(folder, [entry.id])
    class_edits.rename(folder, "kind09", "new")
    photo_edits.restore(folder, [entry.id])
    assert [each.name for each in folder.listing.unchecked] == ["new/9-70.png"]
    for label in ["kind10", "new"]:
        photo_edits.file(folder, {entry.id: label})
    assert not read_unchecked(folder.root)


def test_a_rename_by_another_program_checks_no_photo(folder):
    write_pile(folder.root, [9], 1)
    folder.rescan()
    photo_edits.file_unchecked(folder, {folder.listing.unsorted[0].id: "kind09"})
    (folder.root / "kind09").rename(folder.root / "new")
    folder.rescan()
    for entry in folder.listing.filed:
        folder.index.digest(entry)
    for_fit = {path for paths in read_classes(folder.root).values() for path in paths}
    assert {entry.path for entry in folder.listing.checked} == for_fit and len(for_fit) == 15


def test_a_removed_class_returns_whole_after_a_restart(folder):
    (folder.root / "kind09/holiday").mkdir()
    (folder.root / "kind09/9-0.png").rename(folder.root / "kind09/holiday/9-0.png")
    before = in_sight(folder.root)
    class_edits.remove(folder, "kind09")
    again = Folder(folder.root)
    assert list(again.listing.removed_classes) == ["kind09"] != list(again.listing.classes)[:1]
    class_edits.restore(again, "kind09")
    assert in_sight(folder.root) == before


def test_a_rename_of_case_alone_keeps_every_name(folder):
    """On macOS and Windows, or with `--basetemp` on such a disk, the two names are one folder."""
    photo_edits.remove(folder, [folder.listing.classes["kind09"][0].id])
    before = sorted(path.name for path in folder.root.rglob("*.png"))
    edit = class_edits.rename(folder, "kind09", "Kind09")
    assert len(folder.listing.classes["Kind09"]) == 4 and not folder.listing.removed_classes
    assert sorted(path.name for path in folder.root.rglob("*.png")) == before
    with pytest.raises(HandfulError, match="'Kind09' is taken"):
        class_edits.create(folder, "KIND09")
    folder.undo(edit.id)
    assert set(filed(folder.root).values()) == {"kind09", "kind10", "kind11"}


def test_links_still_lead_to_their_photos_once_moved(photos, tmp_path):
    (root := tmp_path / "mine/linked").mkdir(parents=True)
    shutil.copytree(photos / "kind09", tmp_path / "elsewhere")
    (root / "folder").symlink_to("../../elsewhere")
    (root / "photo.png").symlink_to("../../elsewhere/9-0.png")
    folder = Folder(root.parent)
    class_edits.remove(folder, "linked")
    assert len(list((tmp_path / "elsewhere").iterdir())) == 5
    assert (folder.root / ".removed/linked/photo.png").is_file()
    assert len(folder.listing.removed) == 6 and not folder.listing.filed


def test_folders_that_are_no_classes_hold_unsorted_photos(tmp_path):
    for index, name in enumerate(["", "DCIM/100APPLE", "101NIKON", "_unknown", "monday", "test"]):
        write_pile(tmp_path / name, [index], 1)
    folder = Folder(tmp_path)
    assert list(folder.listing.classes) == ["monday", "test"] and len(folder.listing.unsorted) == 4
    class_edits.unsort(folder, ["monday"])
    assert ".unsorted/monday/4-70.png" in [entry.name for entry in folder.listing.unsorted]


@pytest.mark.parametrize(
    "expected",
    [
        {"cat/1.jpg": "cat", "cat/old/2.jpg": "cat"},
        {"cat/1.jpg": "cat", "dog/1.jpg": "dog", "loose.jpg": None},
        {"pets/cat/1.jpg": "cat", "pets/dog/a/1.jpg": "dog", "pets/cover.jpg": None},
        {"a/pets/cat/1.jpg": "cat", "a/pets/cat/no-suffix": "cat", "a/pets/docs/README": None},
        {"out/cat/1.jpg": "cat", "out/_doubtful/1.jpg": None},
    ],
)
def test_a_drop_is_read_as_a_served_folder_is(expected):
    hidden = ["cat/.thumb.jpg", "__MACOSX/cat/1.jpg"]
    files = read_drop([*expected, *hidden], as_classes=True)
    assert {each.path: each.label for each in files} == expected


@pytest.mark.parametrize(
    "paths, cause",
    [
        (["set/train/cat/1.jpg", "set/test/cat/1.jpg"], "splits"),
        (["out/cat/1.jpg", "out/.unchecked"], "A model sorted out"),
        (["../1.jpg"], "not a path"),
        (["/1.jpg"], "not a path"),
    ],
)
def test_a_drop_that_would_mislead_is_refused(paths, cause):
    with pytest.raises(HandfulError, match=cause):
        read_drop(paths, as_classes=True)
