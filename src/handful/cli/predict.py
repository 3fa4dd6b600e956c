import sys
from collections.abc import Iterator
from pathlib import Path

from handful.cli.options import Flag
from handful.data.folders import expand
from handful.model.archive import load
from handful.model.prediction import Prediction
from handful.model.tables import write_csv, write_json
from handful.progress import track
from handful.report.heat import with_heat_maps


def predict(
    model: Path, paths: list[Path], /, *, json: Flag = False, explain: Path | None = None
) -> int:
    """Classify photos, and write CSV to standard output. Exits with 1 if any is unreadable.

    Args:
        model: A file from `handful fit`.
        paths: Photos, or folders of them.
        json: Write JSON, with every class's probability and the nearest support photos.
        explain: A folder to write each photo into, with a heat map of what spoke for its answer.
    """
    classifier, photos = load(model), list(expand(paths))
    answers = classifier.stream(photos, evidence=explain is not None)
    if explain:
        answers = with_heat_maps(photos, answers, explain)
    errors = []

    def predictions() -> Iterator[Prediction]:
        # On a terminal the rows are their own progress bar.
        for answer in answers if sys.stdout.isatty() else track(answers, "Predicting", len(photos)):
            if answer.error:
                errors.append(answer.error)
            yield answer

    (write_json if json else write_csv)(predictions(), sys.stdout)
    for error in errors:
        print(f"handful: cannot read {error}", file=sys.stderr)
    return 1 if errors else 0
