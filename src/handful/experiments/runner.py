"""The data, backbones and finished episodes that experiments share."""

import logging
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from pathlib import Path

from handful.benchmark.journal import Journal
from handful.benchmark.protocol import DRAWING, Protocol
from handful.benchmark.runner import Testbed
from handful.data.folders import find_splits
from handful.data.splits import read_split
from handful.errors import HandfulError, some
from handful.experiments.definition import Experiment, Row, Table, Training, usual_size
from handful.heads import Floats
from handful.methods import parse_method
from handful.nn.encoders.loading import read_encoder
from handful.task import Method, TuningMethod
from handful.training.loop import pretrain
from handful.training.recipes import Recipe
from handful.training.run import LAST, Run
from handful.training.start import starting_point

log = logging.getLogger(__name__)

QUICK_RECIPE = {"size": 32, "epochs": 1, "optimizer": "adam", "val_episodes": 2}
QUICK_COUNT = 2


@dataclass(frozen=True)
class Runner:
    data: Path
    """Holds a folder for each data set."""
    output: Path
    _: KW_ONLY
    backbone: str = "conv4"
    size: int | None = None
    weights: Path | None = None
    """Finished runs, which are used as they are."""
    published: bool = False
    quick: bool = False
    episodes: int | None = None

    def file_name(self, *parts: str) -> str:
        """Keeps the files of the papers' schedules, and of trial runs, apart from the usual."""
        marks = {"published": self.published, "quick": self.quick}
        return "-".join([*parts, *filter(marks.get, marks)]).replace("/", "-")

    def data_set(self, name: str) -> Path:
        """The folder with that name, or the one copy of it, as `cub-100` is of `cub`."""
        if not self.data.is_dir():
            raise HandfulError(f"{self.data} is not a folder")
        found = sorted(self.data.glob(f"{name}/")) or sorted(self.data.glob(f"{name}-*/"))
        if len(found) != 1:
            raise HandfulError(
                f"--data must hold one folder called {name} or {name}-something; "
                f"{self.data} has {some(each.name for each in found) or 'none'}"
            )
        if 0 < len(find_splits(found[0])) < 3:
            raise HandfulError(f"{found[0]} must hold train/, val/ and test/")
        return found[0]

    def require_data(self, experiment: Experiment) -> None:
        """Missing, scarce or overlapping data must not wait for hours of training to show."""
        for table in experiment.tables:
            for name in dict.fromkeys(row.run for row in table.rows):
                testbed = self._testbed(table, experiment.runs[name], "")
                testbed.draw(max(table.shots), self._count(table.episodes))

    def network(self, backbone: str | None = None) -> str:
        """A backbone's name in files, with its size where that is not the usual one."""
        backbone = backbone or self.backbone
        usual = self.size in (None, usual_size(backbone))
        return backbone if usual else f"{backbone}-{self.size}px"

    def train(self, name: str, trainings: Mapping[str, Training]) -> tuple[Path, Run]:
        """A finished run and its folder. Only what is missing is trained."""
        training = trainings[name]
        backbone, data = training.backbone or self.backbone, self.data_set(training.data)
        folder_name = self.file_name(self.network(backbone), name)
        recipe = training.recipe_for(backbone, self.size, published=self.published)
        recipe = recipe.replace(**QUICK_RECIPE) if self.quick else recipe
        if self.weights and (folder := self.weights / folder_name).exists():
            log.info("Using the weights in %s", folder)
            classes = read_split(data, "train").without_classes(training.without).classes
            recipe, _ = starting_point(recipe)
            return folder, _finished_run(folder, recipe, classes, taught=bool(training.teacher))
        if self.weights:
            log.info("%s has no %s, so it is trained", self.weights, folder_name)
        if training.teacher:
            recipe = recipe.replace(teacher=str(self.train(training.teacher, trainings)[0]))
        folder = self.output / "runs" / folder_name
        log.info("Backbone: %s", folder)
        return folder, pretrain(data, folder, recipe, without=training.without)

    def testbed(
        self, table: Table, row: Row, training: Training, trained: tuple[Path, Run]
    ) -> Testbed:
        folder, run = trained
        if row.epoch == "last" and run.best_epoch != len(run.epochs):
            folder = folder / LAST
        return self._testbed(table, training, folder, row.average)

    def method(self, row: Row, steps: int | None = None) -> Method:
        method = parse_method(row.method, published=self.published)
        if self.quick and isinstance(method, TuningMethod):
            return method.replace(steps=QUICK_COUNT if steps is None else min(steps, QUICK_COUNT))
        return method if steps is None else method.replace(steps=steps)

    def score(
        self, testbed: Testbed, method: Method, shots: int, count: int
    ) -> tuple[Floats, float]:
        """Episodes are kept, so a row that several experiments share is computed once."""
        journal = Journal(self.output / "episodes" / testbed.key(method, shots))
        return testbed.score(method, testbed.draw(shots, self._count(count)), journal)

    def _count(self, episodes: int) -> int:
        return self.episodes or (QUICK_COUNT if self.quick else episodes)

    def _testbed(
        self, table: Table, training: Training, backbone: str | Path, average: bool = False
    ) -> Testbed:
        protocol = Protocol(average=average, split=table.split, **table.model_dump(include=DRAWING))
        protocol = protocol.replace(queries=QUICK_COUNT) if self.quick else protocol
        novel, base = self.data_set(table.data), self.data_set(training.data)
        return _recent_testbed(novel, backbone, protocol, base, training.without)


# Filling a testbed's caches takes a minute, and keeping them takes most of a gigabyte.
_recent_testbed = lru_cache(maxsize=2)(Testbed)


def _finished_run(folder: Path, recipe: Recipe, classes: list[str], *, taught: bool) -> Run:
    """The run in a folder, if it is the one that the experiment describes."""
    run = Run.read(folder)
    found = run.settings | {"teacher": bool(run.settings["teacher"])}
    wanted = dict(recipe) | {"teacher": taught}
    changed = [key for key, value in wanted.items() if found[key] != value]
    if run.settings.get("start"):
        changed.append("start")
    if sorted(read_encoder(folder).trained_on) != classes:
        changed.append("base classes")
    if changed or not run.finished:
        fault = f"differs in its {some(changed)}" if changed else "has not finished"
        raise HandfulError(f"{folder} is not the run that the experiment describes: it {fault}")
    return run
