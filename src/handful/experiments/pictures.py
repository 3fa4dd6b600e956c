"""The experiments that end in a picture. Each draws on a panel, and returns what it shows."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from handful.benchmark.episodes import Episodes
from handful.benchmark.runner import Bench
from handful.benchmark.scoring import support_for
from handful.data.images import read_image, square
from handful.experiments.results import Cell
from handful.features import FeatureBank
from handful.heads import Indices
from handful.task import Fitted, Method
from handful.training.run import Run

RELATED_SHOWN = 10
RELATED_MAPPED = 60

Aligners = Mapping[str, tuple[Bench, Method]]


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
    for part, (label, (bench, method)) in zip(parts, rows.items(), strict=True):
        episode, fitted, base = _first_episode(bench, method.but(steps=0), shots)
        grid = part.subplots(len(fitted.related[0]), 1 + RELATED_SHOWN)
        found[label] = {}
        for line, support, pool in zip(grid, episode.support[0], fitted.related[0], strict=True):
            novel = bench.novel.examples[support[0]]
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
    for column, (label, (bench, method)) in zip(grid, rows.items(), strict=True):
        episode, fitted, base = _first_episode(bench, method, shots)
        pools = [_sample(pool, RELATED_MAPPED) for pool in fitted.related[0]]
        groups: list[tuple[FeatureBank, Sequence[Indices], dict[str, Any]]] = [
            (base, pools, {"s": 7, "alpha": 0.4, "label": "related base"}),
            (bench.bank, list(episode.queries[0]), {"s": 16, "marker": "x", "label": "query"}),
            (bench.bank, list(episode.support[0]), {"edgecolors": "k", "label": "support"}),
        ]
        labels = [np.repeat(range(len(each)), list(map(len, each))) for _, each, _ in groups]
        found[label] = {}
        for axes, stage in zip(column, ["before", "after"], strict=True):
            features = [
                bank.tuned_features(fitted.backs[0], np.concatenate(members))
                if stage == "after"
                else bank.features()[np.concatenate(members)]
                for bank, members, _ in groups
            ]
            everything = np.concatenate(features)
            tsne = TSNE(perplexity=min(30, len(everything) / 4), random_state=0)
            planes = np.split(tsne.fit_transform(everything), np.cumsum(list(map(len, labels))))
            for plane, classes, (*_, style) in zip(planes, labels, groups, strict=False):
                axes.scatter(*plane.T, c=[f"C{each}" for each in classes], **style)
            axes.set(title=f"{label}, {stage}", xticks=[], yticks=[])
            found[label][f"silhouette {stage}"] = {
                style["label"]: round(float(silhouette_score(each, classes, metric="cosine")), 3)
                for each, classes, (*_, style) in zip(features[:2], labels, groups, strict=False)
            }
    panel.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return found


def _first_episode(
    bench: Bench, method: Method, shots: int
) -> tuple[Episodes, Fitted, FeatureBank]:
    episode, base = bench.draw(shots, 1), bench.base_for(method)
    assert base
    return episode, method.fit(support_for(method, episode, bench.bank, base)), base


def _sample(rows: Indices, count: int) -> Indices:
    return np.random.default_rng(0).permutation(rows)[:count]
