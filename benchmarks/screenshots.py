"""The manual's pictures of the page and of a report, on a pile of drawn hardware.

python benchmarks/screenshots.py FOLDER

It leaves the drawn pile in FOLDER, with its true labels, to try the manual's commands on.
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import HERE
from page import SHEET, User, page_on
from PIL import Image, ImageDraw, ImageFilter
from playwright.sync_api import sync_playwright

PICTURES, SIDE = HERE.parent / "docs/pictures", 600
METALS = [(196, 200, 206), (205, 170, 85), (190, 120, 80), (92, 96, 104)]
BENCHES = [(214, 190, 150), (70, 120, 104), (226, 228, 232), (78, 104, 150)]


def nut(draw):
    draw.regular_polygon((300, 300, 150), 6, fill=255)
    draw.circle((300, 300), 72, fill=0)


def washer(draw):
    draw.circle((300, 300), 145, fill=255)
    draw.circle((300, 300), 72, fill=0)


def bolt(draw):
    draw.rounded_rectangle((215, 90, 385, 160), 10, fill=255)
    for y in range(160, 490, 22):
        draw.rounded_rectangle((258, y, 342, y + 24), 12, fill=255)


def screw(draw):
    draw.polygon(
        [(220, 90), (380, 90), (326, 150), (320, 450), (300, 520), (280, 450), (274, 150)], 255
    )
    for y in range(190, 450, 34):
        draw.line((256, y + 16, 344, y), 255, 10)


def spring(draw):
    turns = np.linspace(0, 14 * np.pi, 400)
    path = np.stack([300 + 85 * np.cos(turns), 120 + 8 * turns + 22 * np.sin(turns)], axis=1)
    draw.line(path.ravel().tolist(), 255, 14, joint="curve")


def photo(shape, rng):
    mask = Image.new("L", (SIDE, SIDE))
    shape(ImageDraw.Draw(mask))
    mask = mask.rotate(rng.uniform(0, 360), Image.BICUBIC, translate=tuple(rng.uniform(-50, 50, 2)))

    def surface(colours, grain):
        noise = Image.fromarray(rng.normal(0, 1, grain).astype(np.float32))
        shade = np.asarray(noise.resize(mask.size, Image.BICUBIC))[..., None]
        return rng.choice(colours) * (1 + 0.04 * shade)

    height = np.asarray(mask.filter(ImageFilter.GaussianBlur(6)), float)
    metal = surface(METALS, (4, 4)) + 4 * sum(np.gradient(height))[..., None]
    shadow = np.roll(mask.filter(ImageFilter.GaussianBlur(14)), (14, 14), (0, 1))[..., None]
    bench = surface(BENCHES, (90, 5)) * (1 - shadow / 450)
    pixels = np.where(np.asarray(mask)[..., None] > 127, metal, bench)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((400, 400))


def draw_pile(folder):
    rng, truth = np.random.default_rng(0), {}
    folder.mkdir(parents=True)
    for number, shape in enumerate(rng.choice([nut, washer, bolt, screw, spring], 150)):
        photo(shape, rng).save(folder / (name := f"IMG_{number:04}.jpg"), quality=90)
        truth[name] = shape.__name__
    return truth


def write_labels(labels, path):
    path.write_text("".join(f"{name},{label}\n" for name, label in labels.items()))


def shoot(page, name):
    page.wait_for_timeout(1500)
    Image.open(io.BytesIO(page.screenshot())).save(PICTURES / f"{name}.webp", quality=85)


pile = Path(sys.argv[1]) / "pile"
truth = draw_pile(pile)
write_labels(truth, pile.with_name("truth.csv"))
with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    work = Path(scratch)
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    with page_on(chromium, shutil.copytree(pile, work / "workshop")) as (page, _):
        user = User(page, truth)
        while user.do_sheet() and not user.actions["grids"]:
            pass
        page.locator(SHEET).wait_for()
        shoot(page, "page")

        few = dict(list(truth.items())[:30])
        slip = next(name for name in few if few[name] == "washer")
        write_labels(few | {slip: "nut"}, work / "labels.csv")
        options = ["--labels", "labels.csv", "-o", "parts.handful", "--report", "report.html"]
        subprocess.run(["handful", "fit", pile.absolute(), *options], cwd=work, check=True)
        page.goto((work / "report.html").as_uri())
        shoot(page, "report")
