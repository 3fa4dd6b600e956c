"""What the browser tests share: piles to sort, and a user's gestures."""

import csv
import shutil
from urllib.parse import urlsplit

from pictures import picture
from playwright.sync_api import expect

SHEET = ".sheet:not(.leaving):not([data-unseen])"

expect.set_options(timeout=30_000)


def write_pile(root, kinds, count, first=70):
    """Loose photos, each named after its kind."""
    root.mkdir(parents=True, exist_ok=True)
    for kind in kinds:
        for index in range(first, first + count):
            picture(kind, index).save(root / f"{kind}-{index}.png")
    return root


def taught(photos, root, count):
    """Three classes of five, and `count` loose photos of each."""
    return write_pile(shutil.copytree(photos, root), [9, 10, 11], count)


def class_of(name):
    return f"kind{int(name.rpartition('/')[2].partition('-')[0]):02}"


def filed(root):
    """The class of each photo that has one."""
    return {path.name: path.parent.name for path in root.glob("[!._]*/*.png")}


def port_of(address):
    return urlsplit(address).port


def names(page, tiles=".tile"):
    return page.locator(tiles).evaluate_all("tiles => tiles.map((tile) => tile.dataset.name)")


def sheet(page):
    """The names of the photos on the sheet, once it can be acted on."""
    page.locator(SHEET).wait_for()
    return names(page)


def open_list(page, name):
    page.locator("#rail").get_by_role("link", name=name).click()
    expect(page.locator(".gallery h2")).to_have_text(name)
    expect(page.locator(".gallery header .hint")).not_to_be_empty()


def drop(page, target, *paths):
    """Drop real files and folders, as from a file manager."""
    box, protocol = page.locator(target).bounding_box(), page.context.new_cdp_session(page)
    dragged = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ["dragEnter", "dragOver", "drop"]:
        event = {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": dragged}
        protocol.send("Input.dispatchDragEvent", event)


def download(page, button):
    with page.expect_download() as started:
        if not page.locator(button).is_visible():
            page.get_by_role("button", name="Download", exact=True).click()
        page.locator(button).click()
    return started.value.path()


def answers(page):
    return list(csv.DictReader(download(page, "#download-csv").read_text().splitlines()))


class Gate:
    """Holds the page's requests to some address, until it is opened."""

    def __init__(self, page, pattern):
        self.page, self.held, self.is_open = page, [], False
        page.route(
            pattern, lambda route: route.continue_() if self.is_open else self.held.append(route)
        )

    def wait(self):
        for _ in range(600):
            if self.held:
                return
            self.page.wait_for_timeout(20)
        raise AssertionError("the page made no such request")

    def open(self):
        self.is_open = True
        for route in self.held:
            route.continue_()
