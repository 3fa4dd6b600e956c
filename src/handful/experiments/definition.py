"""What an experiment's TOML file may say. docs/reproduce.md describes it."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from handful.errors import HandfulError, some
from handful.methods import parse_method
from handful.nn.encoders.convnets import NETWORKS
from handful.registry import load_plugins
from handful.training.objective import LOSSES
from handful.training.recipes import RECIPES, Recipe, RecipeName

PAPERS = Path(__file__).with_name("papers")
SHARED_RUNS = Path(__file__).with_name("runs.toml")

FolderName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


def usual_size(backbone: str) -> int:
    """As in the papers."""
    return 224 if backbone.startswith("resnet") or backbone not in NETWORKS else 84


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Training(Entry):
    """A backbone's pre-training, which every row that names it shares."""

    data: FolderName
    without: tuple[str, ...] = ()
    """Base classes that neither training nor alignment may see."""
    recipe: dict[str, Any] = {}
    """Changes to the default recipe."""
    backbone: str | None = None
    """In place of `--backbone`."""
    teacher: FolderName | None = None
    """Another run, to distil."""
    paper: RecipeName | None = None
    """The recipe that `--published` takes instead."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if dashed := [key for key in self.recipe if "-" in key]:
            raise HandfulError(f"write {some(dashed)} with underscores")
        if "backbone" in self.recipe:
            raise HandfulError("write `backbone` beside the recipe, or choose it with --backbone")
        if "teacher" in self.recipe:
            raise HandfulError("write `teacher` beside the recipe, as the name of another run")
        LOSSES[Recipe(**self.recipe).loss]
        return self

    def recipe_for(self, backbone: str, size: int | None, *, published: bool) -> Recipe:
        recipe = Recipe(**self.recipe)
        if published and self.paper:
            recipe = RECIPES[self.paper].replace(loss=recipe.loss)
        size = self.recipe.get("size", size or usual_size(backbone))
        return recipe.replace(backbone=backbone, size=size)


class Row(Entry):
    label: str
    run: FolderName
    method: str = "prototypes"
    epoch: Literal["best", "last"] = "best"
    average: bool = False
    published: dict[str, tuple[str, ...]] = {}
    """For each backbone, the paper's figure at each shot count; empty where it gives none."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        parse_method(self.method)
        return self


class Table(Entry):
    """Rows that face the same episodes. Gains are paired against the first."""

    title: str
    data: FolderName
    shots: tuple[PositiveInt, ...] = Field(default=(1, 5), min_length=1)
    episodes: int = Field(default=600, ge=2, le=100_000)
    split: Literal["val", "test"] = "test"
    ways: int = Field(default=5, ge=2)
    queries: PositiveInt = 15
    seed: NonNegativeInt = 0
    dirichlet: PositiveFloat | None = None
    steps: tuple[NonNegativeInt, ...] = ()
    """Run every row for each of these numbers of steps."""
    rows: tuple[Row, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({row.label for row in self.rows}) < len(self.rows):
            raise HandfulError("two rows have the same label")
        if len(set(self.shots)) < len(self.shots):
            raise HandfulError("a shot count is repeated")
        for row in self.rows:
            if any(len(figures) != len(self.shots) for figures in row.published.values()):
                raise HandfulError(f"'{row.label}' needs a published figure for each shot count")
            if self.steps:
                parse_method(row.method).replace(steps=0)
        return self


class Experiment(Entry):
    title: str
    source: str = ""
    """Where the published figures stand."""
    cost: str = ""
    note: str = ""
    backbones: tuple[str, ...] = ()
    """Those that the paper ran it on."""
    show: Literal["table", "steps", "epochs", "related", "embedding"] = "table"
    plugins: tuple[str, ...] = ()
    """Python files, from this file's folder, that register what its rows and runs name."""
    runs: dict[FolderName, Training] = {}
    tables: tuple[Table, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, run in self.runs.items():
            if run.teacher and (run.teacher not in self.runs or self.runs[run.teacher].teacher):
                raise HandfulError(f"the teacher of '{name}' must be a run that has none itself")
        for table in self.tables:
            if bool(table.steps) != (self.show == "steps"):
                raise HandfulError("a table has `steps` if, and only if, `show` is 'steps'")
            for row in table.rows:
                if row.run not in self.runs:
                    raise HandfulError(f"unknown run '{row.run}' (runs: {', '.join(self.runs)})")
                if (
                    self.show in ("related", "embedding")
                    and not parse_method(row.method).base == "required"
                ):
                    raise HandfulError(f"'{self.show}' shows alignment methods, not {row.method}")
        return self

    @property
    def used_runs(self) -> dict[str, Training]:
        return {row.run: self.runs[row.run] for table in self.tables for row in table.rows}


def built_in() -> list[str]:
    return sorted(path.stem for path in PAPERS.glob("*.toml"))


def read_experiment(name: str) -> Experiment:
    """One of the papers' experiments by its name, or any other by its file's path."""
    path = PAPERS / f"{name}.toml" if name in built_in() else Path(name)
    if not path.is_file():
        raise HandfulError(f"'{name}' is neither a file nor an experiment ({some(built_in(), 20)})")
    content = _read_toml(path)
    if isinstance(plugins := content.get("plugins"), list):
        load_plugins(path.parent / str(each) for each in plugins)
    if isinstance(own := content.get("runs", {}), dict):
        content["runs"] = _read_toml(SHARED_RUNS) | own
    try:
        return Experiment.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = (f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"])
        cause = problem.get("ctx", {}).get("error") or problem["msg"].lower()
        raise HandfulError(f"in {' '.join([str(path), *place])}: {cause}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise HandfulError(f"{path} is not TOML in UTF-8: {error}") from None
