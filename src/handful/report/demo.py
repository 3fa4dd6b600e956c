"""The demonstration: scikit-learn's handwritten digits (Alpaydin and Kaynak, 1998)."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from handful.model.fitting import fit
from handful.storage import replacing, require_writable

SHOTS, QUERIES = 5, 12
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

    figure = Figure(figsize=(10, 7), layout="constrained")
    halves = figure.add_gridspec(1, 2, width_ratios=[SHOTS, QUERIES])
    taught, tested = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    taught.suptitle(f"Taught {SHOTS} of each")
    tested.suptitle(f"Tested on new ones: {sum(right.values())} of {len(right)} right")
    axes = np.hstack([taught.subplots(10, SHOTS), tested.subplots(10, QUERIES)])
    for row, cell in zip(rows.ravel(), axes.ravel(), strict=True):
        cell.imshow(pictures[row], cmap="gray", interpolation="bicubic")
        cell.set_axis_off()
        answer = answers.get(row)
        caption = f"{answer.best_guess} · {answer.confidence:.0%}" if answer else " "
        cell.set_title(caption, size=8, pad=2, color="#1a7f37" if right.get(row) else "#cf222e")
    with replacing(output) as scratch:
        figure.savefig(scratch, format="png", metadata={"Software": SIGNATURE})
    return f"From {SHOTS} examples per digit, it got {sum(right.values())} of {len(right)} right."
