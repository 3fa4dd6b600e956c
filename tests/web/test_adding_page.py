"""Dropping photos on a folder's page, in Chromium."""

import re
import shutil
from collections import Counter

from browsing import Gate, answers, drop, filed, open_list, port_of, sheet, taught, write_pile
from pictures import write_class
from playwright.sync_api import expect
from serving import running_folder

UPLOADS = re.compile(r"/photos\?")


def test_dropped_folders_are_classes_and_every_refusal_is_named(open_folder, photos, tmp_path):
    given, root = shutil.copytree(photos, tmp_path / "given"), tmp_path / "mine"
    (given / "README").write_text("Three kinds")
    write_pile(given, [3], 1)
    for index in range(25):
        (given / f"kind09/bad{index}.jpg").write_bytes(b"\xff\xd8")
    page = open_folder(root)
    drop(page, "#rail h2", given)
    expect(page.locator(".report strong")).to_have_text("16 photos added, 25 files not")
    assert filed(root) == filed(photos) and (root / ".unsorted/3-70.png").exists()

    open_list(page, "kind09")
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("bottles\n")
    expect(page.get_by_role("heading", name="bottles")).to_be_visible()
    expect(page.locator(".report li")).to_have_count(25)
    page.get_by_role("button", name="Dismiss").click()

    for name, kind in [("kind09", 1), ("KIND10", 10)]:
        write_class(tmp_path / "more" / name, kind, 2, first=4)
    drop(page, "#rail h2", *(tmp_path / "more").iterdir())
    expect(page.locator(".report strong")).to_have_text("3 photos added, 1 file not")
    expect(page.locator(".report li")).to_contain_text("is here already, as kind10/10-4.png")
    assert Counter(filed(root).values()) == {"bottles": 5, "kind09": 2, "kind10": 6, "kind11": 5}

    drop(page, "#rail h2", shutil.copytree(root / "kind11", tmp_path / "copies"))
    page.get_by_role("button", name="Undo: Created copies").click()
    expect(page.locator("#classes a")).to_have_count(4)


def test_during_an_upload_undo_is_exact_and_the_table_waits(open_folder, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 1)
    page = open_folder(root)
    gate = Gate(page, UPLOADS)
    sheet(page)
    page.keyboard.press("1")
    drop(page, "#stage", write_pile(tmp_path / "new", [9], 6, first=80))
    gate.wait()
    page.locator("#undo").click()
    expect(page.locator("#notice")).to_contain_text("Undone: Filed")
    page.get_by_role("button", name="Download", exact=True).click()
    with page.expect_download() as started:
        page.locator("#download-csv").click()
        gate.open()
    assert len(started.value.path().read_text().splitlines()) == 1 + 9

    page.get_by_role("button", name="Undo: Added 6 photos").click()
    expect(page.locator("#progress")).to_contain_text("3 left")
    assert len(answers(page)) == 3 and len(list(root.glob(".removed/.unsorted/*"))) == 6


def test_undoing_an_upload_takes_its_photos_off_the_sheet(open_folder, photos, tmp_path):
    page = open_folder(shutil.copytree(photos, tmp_path / "mine"))
    drop(page, "#stage", write_pile(tmp_path / "new", [9], 2))
    sheet(page)
    page.get_by_role("button", name="Undo: Added 2 photos").click()
    expect(page.get_by_role("heading", name="15 photos sorted")).to_be_visible()


def test_an_upload_outlasts_a_restart_and_follows_a_rename(visit, photos, backbone, tmp_path):
    root = shutil.copytree(photos, tmp_path / "mine")
    with running_folder(root, backbone) as address:
        page = visit(address)
        gate = Gate(page, UPLOADS)
        open_list(page, "kind09")
        drop(page, "#stage", write_pile(tmp_path / "new", [9], 6))
        gate.wait()
        page.get_by_role("button", name="Rename").click()
        page.keyboard.type("bottles\n")
        expect(page.get_by_role("heading", name="bottles")).to_be_visible()
    gate.open()
    expect(page.locator("#activity")).to_contain_text("does not answer")
    with running_folder(root, backbone, port_of(address)):
        expect(page.locator("#undo")).to_contain_text("Added 6 photos")
    assert Counter(filed(root).values())["bottles"] == 11


def test_leaving_during_an_upload_warns_and_names_what_was_not_sent(open_folder, tmp_path):
    page, warnings = open_folder(tmp_path / "mine"), []
    gate = Gate(page, UPLOADS)
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose photos").click()
    chooser.value.set_files(list(write_pile(tmp_path / "new", [9], 4).iterdir()))
    gate.wait()
    page.reload()
    expect(page.locator(".report li")).to_have_count(4)
    assert warnings == ["beforeunload"]
