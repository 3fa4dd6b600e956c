"""What sorting a pile on the page takes, in Chromium, with the true labels playing the user.

python benchmarks/page.py DATA [actions] [large]

An action is one of these, and finding the photo or looking at the others is none:

- a label: a name typed for a group, with the Enter that files it;
- a correction: one wrong photo dragged to its class, or given the name of a new one;
- a grid: the click that files the rest of a sheet whose classes were suggested.
"""

import os
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median

import numpy as np
from measure import HERE, record
from playwright.sync_api import expect, sync_playwright

from handful import cache
from handful.data.images import digest
from handful.data.unchecked import read_unchecked

sys.path.append(str(HERE.parent / "tests" / "web"))
from serving import serving

DRAWS = 8
WINDOW = {"width": 1440, "height": 900}
SECONDS_LOOKING = 2  # at each sheet, before the first action
SHEET = ".sheet:not(.leaving)"

# Milliseconds from each press, click or drop until the page has been painted with a change, and
# from each filing of a sheet until it has been painted with the next, pictures and all.
STOPWATCH = """() => {
  window.timings = { shown: [], next: [] };
  let acted = null, left = null;
  const paint = (list, since) =>
    requestAnimationFrame(() => setTimeout(() => timings[list].push(performance.now() - since)));
  for (const type of ["keydown", "click", "drop"]) {
    addEventListener(type, (event) => {
      const typing = event.target.matches("input") && event.key !== "Enter";
      if (!typing) acted = event.timeStamp;
    }, true);
  }
  const observer = new MutationObserver(() => {
    if (document.querySelector(".sheet.leaving")) left ??= acted;
    else if (left && document.querySelector(".sheet")) paint("next", left), (left = null);
    if (acted) paint("shown", acted), (acted = null);
  });
  const everything = { subtree: true, childList: true, attributes: true };
  observer.observe(document.querySelector("#stage"), everything);
  observer.observe(document.body, { childList: true });
}"""


def lay_pile(classes, total, seed, folder):
    """Class sizes fall geometrically to a fifth, in a random order. Gives each file's class."""
    rng = np.random.default_rng([2027, seed])
    shares = 0.2 ** np.linspace(0, 1, len(classes))
    sizes = np.diff(np.round(total * shares.cumsum() / shares.sum()), prepend=0).astype(int)
    photos = [
        path
        for each, size in zip(rng.permutation(classes), sizes, strict=True)
        for path in rng.permutation(sorted(each.iterdir()))[:size]
    ]
    folder.mkdir()
    truth = {}
    for number, path in enumerate(rng.permutation(photos)):
        name = f"IMG_{number:04}{path.suffix}"
        shutil.copy(path, folder / name)
        truth[name] = path.parent.name
    return truth


class User:
    def __init__(self, page, truth):
        self.page, self.truth, self.actions = page, truth, Counter()

    def do_sheet(self):
        """Whether there was one to do."""
        page = self.page
        page.locator(f"{SHEET}, .totals").wait_for()
        if not page.locator(SHEET).count():
            return False
        page.wait_for_timeout(1000 * SECONDS_LOOKING)
        tiles = page.locator(".sheet .tile").all()
        classes = [self.truth[Path(tile.get_attribute("data-name")).name] for tile in tiles]
        field, name = page.get_by_label("Class", exact=True), None
        if field.count():
            name = Counter(classes).most_common(1)[0][0]
        for tile, right in zip(tiles, classes, strict=True):
            if right != (name or tile.locator(".chip b").text_content().removesuffix("?")):
                self.correct(tile, right)
        if name and field.input_value() != name:
            field.fill(name)
            field.press("Enter")
            self.actions["labels"] += 1
        else:
            page.locator(".accept").click()
            self.actions["grids"] += 1
        return True

    def correct(self, tile, name):
        row = self.page.locator("#classes").get_by_title(name, exact=True)
        if row.count():
            tile.drag_to(row)
        else:
            tile.press("m")
            self.page.keyboard.type(f"{name}\n")
            row.wait_for()
        expect(tile).to_contain_text(f"✓ {name}")
        self.actions["corrections"] += 1


@contextmanager
def page_on(browser, folder):
    with serving(folder) as (server, address), browser.new_page(viewport=WINDOW) as page:
        page.set_default_timeout(600_000)
        page.goto(address)
        page.evaluate(STOPWATCH)
        yield page, server


def filed(folder):
    return [path for path in folder.glob("*/*") if not path.parent.name.startswith(".")]


def count_actions(browser, data, name, work):
    counts = []
    for seed in range(DRAWS):
        folder = work / f"{name}-{seed}"
        truth = lay_pile(sorted((data / name).iterdir()), 100, seed, folder)
        with page_on(browser, folder) as (page, _):
            user = User(page, truth)
            while user.do_sheet():
                pass
        assert {path.name: path.parent.name for path in filed(folder)} == truth
        counts.append(user.actions)
        print(name, seed, user.actions.total(), dict(user.actions), flush=True)
    totals = [each.total() for each in counts]
    kinds = {
        kind: fmean(each[kind] for each in counts) for kind in ("labels", "corrections", "grids")
    }
    return {"actions": fmean(totals), "each_draw": totals, **kinds}


def large_pile(browser, data, work, sheets=40):
    """Nothing is cached but the network, and the user works while the photos are being read."""
    folder, classes = work / "large", sorted((data / "mini-imagenet/train").iterdir())[:20]
    truth = lay_pile(classes, 5000, 0, folder)
    shutil.copytree(cache.folder() / "graphs", work / "cache/graphs")
    os.environ["HANDFUL_CACHE"] = str(work / "cache")

    start = time.perf_counter()
    with page_on(browser, folder) as (page, server):
        page.locator(SHEET).wait_for()
        figures = {"photos": len(truth), "first_grid_seconds": time.perf_counter() - start}
        user = User(page, truth)
        for _ in range(sheets):
            user.do_sheet()
        page.locator(SHEET).wait_for()
        figures |= {"actions": user.actions.total(), "checked": len(filed(folder))}
        for name, timings in page.evaluate("timings").items():
            figures[f"{name}_ms"] = {"median": median(timings), "slowest": max(timings)}

        page.get_by_role("button", name="Sort the rest").click()
        page.locator("dialog .accept").click()
        expect(page.locator("#progress")).to_contain_text("unchecked", timeout=60_000)
        status = Path(f"/proc/{server.pid}/status").read_text()
        figures["peak_megabytes"] = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
        figures["seconds"] = time.perf_counter() - start
    unchecked = read_unchecked(folder)
    right = [
        truth[each.name] == each.parent.name for each in filed(folder) if digest(each) in unchecked
    ]
    return figures | {"rest_filed": len(right), "rest_right": fmean(right)}


if __name__ == "__main__":
    data, parts = Path(sys.argv[1]), sys.argv[2:] or ["actions", "large"]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        if "actions" in parts:
            for name in ("trashnet", "dtd"):
                record("page", **{name: count_actions(chromium, data, name, Path(scratch))})
        if "large" in parts:
            record("page", large=large_pile(chromium, data, Path(scratch)))
