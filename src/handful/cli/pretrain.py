import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from handful.cli.options import NO_SETUP, Output, Setup
from handful.training.recipes import RECIPES, Recipe, RecipeName


def pretrain(
    data: Path,
    /,
    *,
    output: Output,
    val: Path | None = None,
    recipe: RecipeName = "fast",
    changes: Annotated[Recipe | None, Parameter(name="*", group="Changes to the recipe")] = None,
    setup: Setup = NO_SETUP,
) -> None:
    """Train a backbone on base classes. Repeat a killed command to resume it.

    Args:
        data: Holds train/ and val/ folders of class folders, or class folders to split.
        output: The run's folder, which other commands take as their --backbone.
        val: Validate on these classes, such as another domain's.
        recipe: Ours, whose settings are the defaults below, or a paper's.
    """
    from handful.training import loop

    setup.apply()
    given = changes.model_dump(exclude_unset=True) if changes else {}
    run = loop.pretrain(data, output, RECIPES[recipe].replace(**given), val)
    if os.environ.get("RANK", "0") == "0":
        ending = "Stopped early after" if run.stopped_early else "Did not stop early: ran all"
        best = run.epochs[run.best_epoch - 1]
        print(
            f"{ending} {len(run.epochs)} epochs. Kept epoch {run.best_epoch}, "
            f"with {best.accuracy:.1f}% on validation episodes, in {output}"
        )
