"""Every command, Python call and page action, at a usual size and at ten times that.

python benchmarks/interfaces.py MINI_IMAGENET [TIMES...]

The usual job has 25 labelled photos, 25 more to test on, and a pile of 100. No photo is cached.
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import CONV4, copy_classes, fastest, process, record, some
from page import SHEET, page_on
from playwright.sync_api import expect, sync_playwright

import handful
from handful import research

DATA = Path(sys.argv[1]).absolute()


def cold(work):
    for kind in "features", "photos", "pixels":
        shutil.rmtree(Path("../cache", kind), ignore_errors=True)
    return fastest(work, 1)[0]


def commands(times):
    lines = {
        "fit": "fit photos -o model",
        "fit --report": "fit photos -o model --report fit.html",
        "predict": "predict model pile",
        "predict --explain": "predict model more --explain why",
        "evaluate": "evaluate model more",
        "suggest": "suggest pile",
        "sort": "sort model pile -o sorted",
        "export": "export model -o model.onnx",
        "update": "update model --add more",
        "pretrain": "pretrain base --epochs 1 -o run",
        "benchmark": f"benchmark base --backbone {CONV4} --split val --episodes {60 * times}",
    }
    run = partial(process, sys.executable, "-m", "handful")
    return {name: cold(partial(run, *line.split())) for name, line in lines.items()}


def calls(times):
    model = handful.fit("photos")
    protocol = research.Protocol(split="val", episodes=60 * times)
    work = {
        "fit": lambda: handful.fit("photos"),
        "predict": lambda: model.predict("pile"),
        "predict --explain": lambda: model.predict("more", evidence=True),
        "embed": lambda: model.embed("more"),
        "evaluate": lambda: handful.evaluate(model, "more"),
        "suggest": lambda: handful.suggest("pile"),
        "sort": lambda: handful.sort(model, "pile", "sorted-again"),
        "export": lambda: model.export("model.onnx"),
        "update": lambda: handful.update(model, add="more"),
        "save": lambda: model.save("model"),
        "load": lambda: handful.load("model"),
        "pretrain": lambda: research.pretrain("base", "run-again", research.Recipe(epochs=1)),
        "benchmark": lambda: research.benchmark("base", CONV4, ["prototypes"], protocol),
    }
    return {name: cold(each) for name, each in work.items()}


def page_actions(browser):
    """Each runs from the gesture until its result is on the page, once every photo is read."""
    folder = shutil.copytree("photos", "served")
    for photo in Path("pile").glob("*/*"):
        shutil.copy(photo, folder)
    with page_on(browser, Path(folder)) as (page, _):

        def press(key, result, text=""):
            page.keyboard.press(key)
            page.locator(result, has_text=text).first.wait_for()

        def download(name):
            url = page.url.partition("#")[0] + name
            page.request.get(url, fail_on_status_code=True, timeout=300_000)

        def open_unsorted():
            page.locator("#rail").get_by_role("link", name="Unsorted").click()
            page.locator(".gallery .tile").first.focus()

        def file_sheet():
            page.locator(f"{SHEET} .accept").click()
            page.locator("#undo:enabled").wait_for()
            page.locator(SHEET).wait_for()

        download("model.handful")
        download("predictions.csv")
        page.reload()
        page.set_default_timeout(30_000)
        expect(page.locator(f"{SHEET} .accept")).to_be_enabled()
        for field in page.locator(f"{SHEET} input").all():  # a group of like photos needs a name
            field.fill(field.input_value() or "others")
        work = {
            "file a screenful": file_sheet,
            "undo": lambda: (
                page.locator("#undo").click(),
                page.locator("#undo:disabled").wait_for(),
            ),
            "open a list": open_unsorted,
            "enlarge": lambda: press("e", "dialog .evidence"),
            "find alike": lambda: press("f", ".gallery h2", "like"),
            "preview the rest": lambda: press("r", "dialog .options small", "photo"),
            "download answers": lambda: download("predictions.csv"),
            "download model": lambda: download("model.handful"),
            "download ONNX": lambda: download("model.onnx"),
        }
        seconds = {}
        for name, each in work.items():
            page.wait_for_timeout(1500)  # a person's pace
            seconds[name] = fastest(each, 1)[0]
        return seconds


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    os.environ["HANDFUL_CACHE"] = f"{scratch}/cache"
    handful.fit(copy_classes(some(DATA, "val/*", 2, 0, 1), Path(scratch, "prepares the network")))
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for times in map(int, sys.argv[2:] or [1, 10]):
        job = Path(scratch, str(times))
        for name, start, stop in [("photos", 0, 5), ("more", 5, 10), ("pile", 10, 30)]:
            copy_classes(some(DATA, "test/*", 5, start * times, stop * times), job / name)
        for split, classes, count in [("train", 20, 10 * times), ("val", 5, 20 * times)]:
            copy_classes(some(DATA, f"{split}/*", classes, 0, count), job / "base" / split)
        os.chdir(job)
        record("interfaces", **{f"page, {times}x": page_actions(chromium)})
        record("interfaces", **{f"command, {times}x": commands(times)})
        record("interfaces", **{f"python, {times}x": calls(times)})
