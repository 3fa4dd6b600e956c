"""The model that follows a folder, and the sheets that are made with it."""

import os
import shutil
from contextlib import ExitStack, closing

import numpy as np
import pytest
from browsing import class_of, taught, write_pile
from pictures import picture

import handful
from handful.trust.selection import Standard
from handful.workspace import class_edits, photo_edits
from handful.workspace.sheets import sheets_to_check, sheets_to_sort
from handful.workspace.workspace import Workspace


@pytest.fixture
def follow(backbone):
    with ExitStack() as stack:
        yield lambda root: stack.enter_context(closing(Workspace(root, str(backbone))))


def kinds(sheet):
    return {class_of(each.entry.name) for each in sheet.photos}


def test_its_model_is_the_one_that_fit_gives(follow, photos, backbone, tmp_path):
    workspace = follow(shutil.copytree(photos, tmp_path / "mine"))
    folder = workspace.folder
    first, second = folder.listing.classes["kind09"][:2]
    photo_edits.file(folder, {first.id: "kind10"})
    photo_edits.remove(folder, [second.id])
    class_edits.rename(folder, "kind11", "étoile")
    for photo in write_pile(tmp_path / "new", [9], 2).iterdir():
        entry, _ = photo_edits.add(folder, photo, photo.name, None)
    photo_edits.file_unchecked(folder, {entry.id: "kind09"})
    live, fitted = workspace.learnt().model, handful.fit(folder.root, backbone=backbone)
    assert live.photos == fitted.photos and len(live.photos) == 14
    assert live.fingerprint == fitted.fingerprint


def test_it_follows_other_programs_and_names_what_it_leaves_out(follow, photos, tmp_path):
    root = shutil.copytree(photos, tmp_path / "mine")
    workspace = follow(root)
    workspace.settled()
    (root / "kind09/broken.jpg").write_bytes(b"not a picture")
    shutil.copy(root / "kind09/9-0.png", root / "kind10/copy.png")
    shutil.rmtree(root / "kind11")
    write_pile(root, [10], 1)
    snapshot = workspace.settled()
    problems, entries = snapshot.knowledge.problems, workspace.folder.index.entries
    assert {entries[id].name: problem for id, problem in problems.items()} == {
        "kind09/broken.jpg": "Cannot be read: empty, damaged or not a picture.",
        "kind09/9-0.png": "Left out, as the same photo is in kind09 and kind10.",
        "kind10/copy.png": "Left out, as the same photo is in kind09 and kind10.",
    }
    assert len(snapshot.model.photos) == 9 and [each.label for each in snapshot.pile] == ["kind10"]
    assert snapshot.knowledge.features.keys() <= entries.keys() >= snapshot.listing.digests.keys()


def test_swapped_classes_are_noticed_though_sizes_and_times_match(follow, tmp_path):
    for name, kind in [("a", 9), ("b", 10)]:
        (tmp_path / name).mkdir()
        picture(kind, 0).save(tmp_path / name / "0.bmp")
        os.utime(tmp_path / name / "0.bmp", (0, 0))
    workspace = follow(tmp_path)
    assert workspace.settled().model.predict(picture(9, 0))[0].best_guess == "a"
    for old, new in ["ac", "ba", "cb"]:
        (tmp_path / old).rename(tmp_path / new)
    assert workspace.settled().model.predict(picture(9, 0))[0].best_guess == "b"


def test_a_pile_opens_with_groups_of_like_photos(follow, tmp_path):
    sheets = sheets_to_sort(follow(write_pile(tmp_path, [9, 10, 11, 12], 5)).settled(), 12)
    assert {each.kind for each in sheets} == {"group"}
    assert sorted(kind for each in sheets for kind in kinds(each)) == [
        f"kind{kind:02}" for kind in range(9, 13)
    ]


def test_strangers_are_grouped_and_the_rest_suggested_surest_first(follow, photos, tmp_path):
    root = write_pile(taught(photos, tmp_path / "mine", 8), [0], 20)
    sheets = sheets_to_sort(follow(root).settled(), 4)
    assert sheets[0].kind == "group" and kinds(sheets[0]) == {"kind00"}
    suggested = [each for each in sheets if each.kind == "class"]
    assert suggested
    for sheet in suggested:
        confidences = [each.confidence for each in sheet.photos]
        assert kinds(sheet) == {sheet.photos[0].label}
        assert confidences == sorted(confidences, reverse=True) and len(confidences) <= 4


def test_a_large_pile_has_a_sheet_of_doubtful_photos_every_third_turn(follow, photos, tmp_path):
    snapshot = follow(taught(photos, tmp_path / "mine", 11)).settled()
    planned = [sheets_to_sort(snapshot, 3, turn=turn) for turn in range(3)]
    first = [next(each for each in sheets if each.kind != "group") for sheets in planned]
    assert [each.kind for each in first] == ["class", "class", "doubtful"]
    sure, _, doubtful = (np.mean([each.confidence for each in sheet.photos]) for sheet in first)
    assert doubtful < sure


def test_a_photo_that_was_guessed_wrong_twice_is_to_be_named(follow, photos, tmp_path):
    workspace = follow(write_pile(shutil.copytree(photos, tmp_path / "mine"), [0], 1))
    for _ in range(2):
        (guess,) = sheets_to_sort(workspace.settled(), 12)[0].photos
        photo_edits.file(workspace.folder, {}, {guess.entry.id: guess.label})
    assert [sheet.kind for sheet in sheets_to_sort(workspace.settled(), 12)] == ["group"]


def test_what_the_user_said_outlasts_a_restart(follow, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 2)
    (root / "kind10/10-0.png").rename(root / "kind11/10-0.png")
    workspace = follow(root)
    snapshot = workspace.settled()
    ((suspect, _),) = snapshot.suspects
    surest = max(snapshot.pile, key=lambda each: each.confidence)
    photo_edits.file(workspace.folder, {suspect.id: "kind11"}, {surest.entry.id: surest.label})

    snapshot = follow(root).settled()
    assert not snapshot.suspects
    assert next(each for each in snapshot.pile if each.entry == surest.entry).label != surest.label
    sure = snapshot.sure_enough(Standard(0))
    assert sure and surest.entry.id not in sure


def test_it_carries_on_from_the_output_of_sort(follow, model_file, cli, tmp_path):
    pile = write_pile(write_pile(tmp_path / "pile", [9, 10], 3), [0], 2)
    assert cli("sort", model_file, pile, "-o", tmp_path / "out", "--accuracy=0.8")[0] == 0
    snapshot = follow(tmp_path / "out").settled()
    listing = snapshot.listing
    assert not listing.checked and not snapshot.model
    assert {"kind09", "kind10"} <= set(listing.classes) <= {"kind09", "kind10", "kind11"}
    assert len(listing.unsorted) == 8 - len(listing.unchecked) >= 2
    assert sum(len(each.photos) for each in sheets_to_check(snapshot, 9)) == len(listing.unchecked)
