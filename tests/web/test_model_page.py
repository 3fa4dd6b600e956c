"""Trying photos on a saved model, in Chromium."""

from browsing import answers, drop, port_of
from pictures import picture, write_classes
from playwright.sync_api import expect
from serving import running

import handful
from handful.web.app import model_app


def test_every_photo_gets_a_picture_and_a_row_of_its_own(visit, model, tmp_path):
    for kind, name in [(9, "monday/IMG_1.png"), (10, "tuesday/IMG_1.png"), (11, "scan.tiff")]:
        (path := tmp_path / "week" / name).parent.mkdir(parents=True, exist_ok=True)
        picture(kind, 70).save(path)
    (tmp_path / "week/torn.jpg").write_bytes(b"\xff\xd8")
    (tmp_path / "week/notes.txt").write_text("no photo")
    with running(model_app(model, "mine.handful")) as address:
        page = visit(address)
        drop(page, "#stage", tmp_path / "week")
        expect(page.locator(".report strong")).to_have_text("3 photos tried, 1 file not")
        rows = {row["path"]: (row["best_guess"], row["status"]) for row in answers(page)}
        assert rows == {
            each.path.removeprefix(f"{tmp_path}/"): (each.best_guess or "", each.status)
            for each in model.predict(tmp_path / "week")
        }
        expect(page.locator(".report")).to_contain_text("week/torn.jpg")
        expect(page.get_by_title("scan.tiff").locator("img")).to_have_js_property(
            "naturalWidth", 40
        )

        page.get_by_title("scan.tiff").click()
        expect(page.get_by_role("dialog")).to_contain_text("kind11/11-")
        page.keyboard.press("Escape")
        drop(page, "#classes a >> nth=0", tmp_path / "week/scan.tiff")
        expect(page.locator("#notice")).to_contain_text("read-only")


def test_answers_go_when_another_model_takes_the_address(visit, model, backbone, tmp_path):
    other = handful.fit(write_classes(tmp_path / "other", range(12), 2), backbone=backbone)
    with running(model_app(model, "first.handful")) as address:
        page = visit(address)
        drop(page, "#stage", tmp_path / "other/kind09")
        expect(page.locator(".tile")).to_have_count(2)
    with running(model_app(other, "second.handful"), port_of(address)):
        expect(page.locator("#notice")).to_contain_text("no longer serves first.handful")
        expect(page.locator(".tile")).to_have_count(0)
        drop(page, "#stage", tmp_path / "other")
        expect(page.locator("#classes small")).to_have_text(["2"] * 12)


def test_an_enlarged_photo_shows_its_evidence(photos, transformer, visit):
    model = handful.fit(photos, backbone=transformer)
    with running(model_app(model, "vit")) as address:
        page = visit(address)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose photos").click()
        chooser.value.set_files(photos / "kind10/10-0.png")
        page.locator(".tile").click()
        expect(page.get_by_role("dialog")).to_contain_text("What speaks for kind10")
        expect(page.locator(".evidence canvas")).to_have_attribute("width", "6")
