"""The demonstration: scikit-learn's handwritten digits (Alpaydin and Kaynak, 1998)."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo
from sklearn.datasets import load_digits

from handful.model.fitting import fit
from handful.storage import replacing, require_writable

SHOTS, QUERIES = 5, 12
MARGIN, CELL, ROW, PICTURE = 14, 54, 64, 44  # in pixels
SIGNATURE = "handful demo"


def run_demo(output: Path, backbone: str) -> str:
    """Fit, predict and draw. Returns the verdict."""
    require_writable(output, "an earlier demo", lambda start: SIGNATURE.encode() in start)
    digits, rng = load_digits(), np.random.default_rng(0)
    pictures = (255 - digits.images * 255 / 16).astype(np.uint8)
    rows = np.array(
        [rng.permutation(np.flatnonzero(digits.target == d))[: SHOTS + QUERIES] for d in range(10)]
    )
    support, queries = rows[:, :SHOTS].ravel(), rows[:, SHOTS:].ravel()
    model = fit(pictures[support], digits.target[support], backbone=backbone)
    answers = dict(zip(queries, model.predict(pictures[queries]), strict=True))
    right = {row: answer.best_guess == str(digits.target[row]) for row, answer in answers.items()}

    sheet = Image.new("RGB", (2 * MARGIN + (SHOTS + 1 + QUERIES) * CELL, 700), "white")
    pen, score = ImageDraw.Draw(sheet), f"{sum(right.values())} of {len(right)} right"
    lefts = MARGIN + CELL * np.r_[:SHOTS, SHOTS + 1 : SHOTS + 1 + QUERIES]
    pen.text((lefts[0], 16), f"Taught {SHOTS} of each", "black", font_size=18)
    pen.text((lefts[SHOTS], 16), f"Tested on new ones: {score}", "black", font_size=18)
    for (digit, place), row in np.ndenumerate(rows):
        left, top = int(lefts[place]), 54 + digit * ROW
        sheet.paste(Image.fromarray(pictures[row]).resize((PICTURE, PICTURE)), (left, top))
        if answer := answers.get(row):
            caption = f"{answer.best_guess} · {answer.confidence:.0%}"
            colour = "#1a7f37" if right[row] else "#cf222e"
            below = left + PICTURE / 2, top + PICTURE
            pen.text(below, caption, colour, anchor="ma", font_size=11)
    about = PngInfo()
    about.add_text("Software", SIGNATURE)
    with replacing(output) as scratch:
        sheet.save(scratch, "PNG", pnginfo=about)
    return f"From {SHOTS} examples per digit, it got {score}."
