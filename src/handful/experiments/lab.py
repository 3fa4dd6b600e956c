"""The data, backbones and finished episodes that experiments share."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from handful.benchmark.journal import Journal
from handful.benchmark.runner import Bench, Protocol
from handful.data.folders import find_splits
from handful.data.splits import read_split
from handful.errors import HandfulError
from handful.experiments.definition import Experiment, Row, Table, Training
from handful.heads import Floats
from handful.methods import parse_method
from handful.task import Method
from handful.training.loop import pretrain
from handful.training.run import LAST, RECORD, Run

log = logging.getLogger(__name__)

QUICK_RECIPE = {"size": 32, "epochs": 2, "val_episodes": 2}
QUICK_COUNT = 2


@dataclass(frozen=True)
class Lab:
    data: Path
    """Holds a folder for each data set."""
    output: Path
    backbone: str = "conv4"
    weights: Path | None = None
    """Finished runs, which are used as they are."""
    published: bool = False
    quick: bool = False
    episodes: int | None = None

    @property
    def suffix(self) -> str:
        """Keeps the files of the papers' schedules, and of trial runs, apart from the usual."""
        return "-published" * self.published + "-quick" * self.quick

    def data_set(self, name: str) -> Path:
        """The folder with that name, or the one copy of it, as `cub-100` is of `cub`."""
        found = sorted(self.data.glob(f"{name}/")) or sorted(self.data.glob(f"{name}-*/"))
        if len(found) != 1:
            raise HandfulError(
                f"{self.data} must hold one folder called {name} or {name}-something, "
                f"not {len(found)}; --data is the folder that holds the data sets"
            )
        if 0 < len(find_splits(found[0])) < 3:
            raise HandfulError(f"{found[0]} must hold train/, val/ and test/")
        return found[0]

    def require_data(self, experiment: Experiment) -> None:
        """Missing or scarce data must not wait for hours of training to be noticed."""
        for training in experiment.used_runs.values():
            self.data_set(training.data)
        for table in experiment.tables:
            novel, protocol = self.data_set(table.data), self._protocol(table)
            protocol.draw(read_split(novel, table.split), max(table.shots), 1)

    def train(self, name: str, training: Training) -> tuple[Path, Run]:
        """A finished run and its folder. Only what is missing is trained."""
        folder_name = f"{self.backbone}-{name}{self.suffix}".replace("/", "-")
        if self.weights and (self.weights / folder_name / RECORD).exists():
            if not (run := Run.read(self.weights / folder_name)).finished:
                raise HandfulError(f"{self.weights / folder_name} has not finished training")
            return self.weights / folder_name, run
        recipe = training.recipe_for(self.backbone, published=self.published)
        folder = self.output / "runs" / folder_name
        log.info("Pre-training %s", folder)
        recipe = recipe.but(**QUICK_RECIPE) if self.quick else recipe
        return folder, pretrain(
            self.data_set(training.data), folder, recipe, None, training.without
        )

    def bench(self, table: Table, row: Row, training: Training, run: Path) -> Bench:
        if row.epoch == "last" and (run / LAST).exists():
            run = run / LAST
        protocol = self._protocol(table).but(average=row.average)
        novel, base = self.data_set(table.data), self.data_set(training.data)
        return _bench(novel, run, protocol, base, training.without)

    def method(self, row: Row, steps: int | None = None) -> Method:
        method = parse_method(row.method, published=self.published)
        if self.quick and method.tunes:
            return method.but(steps=QUICK_COUNT if steps is None else min(steps, QUICK_COUNT))
        return method if steps is None else method.but(steps=steps)

    def score(self, bench: Bench, method: Method, shots: int, count: int) -> tuple[Floats, float]:
        """Episodes are kept, so a row that several experiments share is computed once."""
        journal = Journal(self.output / "episodes" / bench.key(method, shots))
        count = self.episodes or (QUICK_COUNT if self.quick else count)
        return bench.score(method, bench.draw(shots, count), journal)

    def _protocol(self, table: Table) -> Protocol:
        protocol = Protocol(split=table.split)
        return protocol.but(queries=QUICK_COUNT) if self.quick else protocol


# Filling a bench's caches takes a minute, and keeping them takes most of a gigabyte.
_bench = lru_cache(maxsize=2)(Bench)
