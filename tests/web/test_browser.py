"""The page, in headless Chromium."""

import csv
import os
import shutil

import pytest
from pictures import picture, write_classes
from playwright.sync_api import expect, sync_playwright
from serving import serving

import handful

NAMES = ["chromium", "chromium-browser", "google-chrome"]
BROWSER = os.environ.get("HANDFUL_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium; HANDFUL_BROWSER can name one")
expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=BROWSER).new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def choose(page, tmp_path):
    def choose_files(button, kind, indices):
        paths = [tmp_path / f"{kind}-{index}.png" for index in indices]
        for path, index in zip(paths, indices, strict=True):
            picture(kind, index).save(path)
        with page.expect_file_chooser() as chooser:
            button.click()
        chooser.value.set_files(paths)

    return choose_files


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    return started.value.path()


def test_from_an_empty_folder_to_a_corrected_model(page, choose, backbone, tmp_path):
    root = tmp_path / "mine"
    with serving(root, "--backbone", backbone) as (_, address):
        page.goto(address)
        expect(page.locator("#verdict")).to_contain_text("Name at least two classes")
        for kind, name in [(9, MARKUP), (10, "plain")]:
            page.get_by_label("Name of a new class").fill(name)
            page.keyboard.press("Enter")
            choose(page.get_by_role("region", name=name).get_by_text("Add photos"), kind, range(5))
        expect(page.locator(".class .tile")).to_have_count(10)
        expect(page.locator("#verdict")).to_contain_text("Expected accuracy: 100%")

        choose(page.locator("#choose-unsorted"), 9, [70])
        card = page.locator("#unsorted .card")
        expect(card).to_contain_text(MARKUP)
        assert page.locator('img[src="x"]').count() == 0
        (row,) = csv.DictReader(download(page, "Predictions (CSV)").read_text().splitlines())
        assert row["best_guess"] == MARKUP

        card.press("2")  # the wrong class, which the model then doubts
        expect(page.locator("#suspects .card")).to_contain_text("plain/9-70.png")
        page.keyboard.press("u")
        card.press("1")
        expect(card).to_have_count(0)
        assert (root / MARKUP / "9-70.png").exists()

        page.get_by_title("plain/10-0.png").drag_to(page.get_by_role("region", name=MARKUP))
        page.get_by_title(f"{MARKUP}/10-0.png").press("Delete")
        expect(page.locator("#bin")).to_contain_text("Removed: 1 file")
        page.get_by_label("Rename plain").clear()
        page.get_by_label("Rename plain").press_sequentially("renamed\n")
        expect(page.get_by_role("region", name="renamed")).to_be_visible()

        model = handful.load(download(page, "Model"))
        assert model.classes == (MARKUP, "renamed") and len(model.photos) == 10
        page.set_viewport_size({"width": 340, "height": 700})
        assert page.locator("html").evaluate("page => page.scrollWidth") <= 340


def test_dropped_folders_become_classes_and_fast_keys_all_count(page, photos, backbone, tmp_path):
    def drop(target, path):
        box, protocol = page.locator(target).bounding_box(), page.context.new_cdp_session(page)
        dragged = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for kind in ["dragEnter", "dragOver", "drop"]:
            event = {"type": kind, "x": box["x"] + 9, "y": box["y"] + 9, "data": dragged}
            protocol.send("Input.dispatchDragEvent", event)

    with serving(tmp_path / "mine", "--backbone", backbone) as (_, address):
        page.goto(address)
        expect(page.locator("#verdict")).to_contain_text("Name at least two classes")
        drop("#summary", photos)
        expect(page.locator(".class .tile")).to_have_count(15)
        drop("#choose-unsorted", write_classes(tmp_path / "new", [9], 3, first=70))
        expect(page.locator("#notice")).to_contain_text("Added photos to be sorted")
        page.locator("#unsorted .card").first.focus()
        page.keyboard.type("111")
        expect(page.get_by_role("region", name="kind09")).to_contain_text("8 photos")
        page.keyboard.type("uuuu")
        expect(page.locator("#bin")).to_contain_text("Removed: 3 files")


def test_a_saved_model_is_tried_and_not_edited(page, choose, model_file):
    with serving(model_file) as (_, address):
        page.goto(address)
        expect(page.locator(".class")).to_have_count(3)
        choose(page.locator("#choose-unsorted"), 11, [70])
        expect(page.locator(".card")).to_contain_text("kind11/11-")
        expect(page.get_by_role("button", name="Remove")).to_have_count(0)
    expect(page.locator("#verdict")).to_contain_text("does not answer")
