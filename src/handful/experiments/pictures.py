"""The experiments that end in a picture. Each draws on a panel, and returns what it shows."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from handful.benchmark.bank import FeatureBank
from handful.benchmark.episodes import Episodes
from handful.benchmark.runner import Testbed
from handful.benchmark.scoring import support_for
from handful.data.images import read_image, square
from handful.experiments.results import Cell
from handful.heads import Floats, Indices
from handful.nn.encoders.encoder import Encoder
from handful.task import Fitted, Method
from handful.training.run import Run

RELATED_SHOWN = 10
RELATED_MAPPED = 60
MARKERS: dict[str, dict[str, Any]] = {
    "related base": {"s": 7, "alpha": 0.4},
    "query": {"s": 16, "marker": "x"},
    "support": {"edgecolors": "k"},
}

Aligners = Mapping[str, tuple[Testbed, Method]]


def canvas(count: int) -> tuple[Figure, list[SubFigure]]:
    figure = Figure(figsize=(11, 5.5 * count), dpi=80, layout="constrained")
    return figure, list(figure.subfigures(count, 1, squeeze=False)[:, 0])


def by_steps(panel: SubFigure, cells: Sequence[Cell]) -> None:
    columns = [list(group) for _, group in groupby(cells, lambda cell: cell.measured.shots)]
    for axes, column in zip(
        panel.subplots(1, len(columns), squeeze=False)[0], columns, strict=True
    ):
        for label, line in groupby(column, lambda cell: cell.label):
            points = [(each.steps, each.measured.accuracy, each.measured.ci95) for each in line]
            axes.errorbar(*zip(*points, strict=True), marker=".", label=label)
        axes.set(xlabel="Steps", ylabel="Accuracy (%)", title=f"{column[0].measured.shots}-shot")
        axes.legend()


def by_epoch(panel: SubFigure, runs: Mapping[str, Run]) -> dict[str, Any]:
    axes, curves = panel.subplots(), {}
    for label, run in runs.items():
        curves[label] = [round(epoch.accuracy, 2) for epoch in run.epochs]
        axes.plot(range(1, len(run.epochs) + 1), curves[label], ".-", label=label)
        axes.plot(run.best_epoch, curves[label][run.best_epoch - 1], "ko", fillstyle="none")
    axes.set(xlabel="Epoch (the kept one has a ring)", ylabel="Validation accuracy (%)")
    axes.legend()
    return curves


def related(panel: SubFigure, rows: Aligners, shots: int) -> dict[str, Any]:
    """A support photo of each novel class, beside a random draw of its related base photos."""
    found: dict[str, Any] = {}
    parts = panel.subfigures(len(rows), 1, squeeze=False)[:, 0]
    for part, (label, (testbed, method)) in zip(parts, rows.items(), strict=True):
        episode, fitted, base = _first_episode(testbed, method.replace(steps=0), shots)
        grid = part.subplots(len(fitted.related[0]), 1 + RELATED_SHOWN)
        found[label] = {}
        for line, support, pool in zip(grid, episode.support[0], fitted.related[0], strict=True):
            novel = testbed.novel.examples[support[0]]
            shown = [novel, *(base.photos.examples[row] for row in _sample(pool, RELATED_SHOWN))]
            for axes in line:
                axes.set_axis_off()
            for axes, example in zip(line, shown, strict=False):
                axes.imshow(square(read_image(example.photo, 84), 84))
                axes.set_title(example.label[:14], size=7, color="r" if example is novel else "k")
            counts = np.bincount(base.photos.labels[pool])
            ranked = np.argsort(-counts)[: np.count_nonzero(counts)]
            found[label][novel.label] = {base.photos.classes[i]: int(counts[i]) for i in ranked}
    return found


def embedding(panel: SubFigure, rows: Aligners, shots: int) -> dict[str, Any]:
    """t-SNE of one episode before and after alignment, with how far apart its classes lie."""
    found: dict[str, Any] = {}
    grid = panel.subplots(2, len(rows), squeeze=False).T
    for column, (label, (testbed, method)) in zip(grid, rows.items(), strict=True):
        episode, fitted, base = _first_episode(testbed, method, shots)
        ways = range(episode.support.shape[1])
        queries = [episode.queries[episode.answers == way] for way in ways]
        groups = {
            "related base": (base, [_sample(pool, RELATED_MAPPED) for pool in fitted.related[0]]),
            "query": (testbed.bank, queries),
            "support": (testbed.bank, list(episode.support[0])),
        }
        found[label] = {}
        for axes, (stage, tail) in zip(
            column, [("before", None), ("after", fitted.tails[0])], strict=True
        ):
            clouds = {name: _cloud(*group, tail) for name, group in groups.items()}
            _scatter(axes, clouds)
            axes.set(title=f"{label}, {stage}", xticks=[], yticks=[])
            found[label][f"silhouette {stage}"] = {
                name: round(float(silhouette_score(*clouds[name], metric="cosine")), 3)
                for name in ("related base", "query")
            }
    panel.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return found


class _Cloud(NamedTuple):
    features: Floats
    classes: Indices


def _cloud(bank: FeatureBank, rows_by_class: Sequence[Indices], tail: Encoder | None) -> _Cloud:
    rows = np.concatenate(rows_by_class)
    classes = np.repeat(range(len(rows_by_class)), list(map(len, rows_by_class)))
    return _Cloud(bank.activations.features(tail, rows) if tail else bank.features(rows), classes)


def _scatter(axes: Axes, clouds: Mapping[str, _Cloud]) -> None:
    """One t-SNE map of all the clouds, coloured by class."""
    features = np.concatenate([cloud.features for cloud in clouds.values()])
    plane = TSNE(perplexity=min(30, len(features) / 4), random_state=0).fit_transform(features)
    for name, (_, classes) in clouds.items():
        points, plane = np.split(plane, [len(classes)])
        colours = [f"C{each}" for each in classes]
        axes.scatter(points[:, 0], points[:, 1], c=colours, label=name, **MARKERS[name])


def _first_episode(
    testbed: Testbed, method: Method, shots: int
) -> tuple[Episodes, Fitted, FeatureBank]:
    episode, base = testbed.draw(shots, 1), testbed.base_for(method)
    assert base
    return episode, method.fit(support_for(method, episode, testbed.bank, base)), base


def _sample(rows: Indices, count: int) -> Indices:
    return np.random.default_rng(0).permutation(rows)[:count]
