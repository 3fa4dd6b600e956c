from json import dumps
from pathlib import Path

from handful.cli.options import Flag
from handful.data.gathering import gather
from handful.model import evaluation
from handful.model.archive import load
from handful.report.text import describe_evaluation


def evaluate(
    model: Path, photos: Path, /, *, json: Flag = False, report: Path | None = None
) -> None:
    """Score a model on labelled photos. Those that it was fitted on are left out.

    Args:
        model: A file from `handful fit`.
        photos: Holds one folder of photos for each class.
        json: Print JSON, not text.
        report: Also write this HTML page, with the confusion matrix and the mistakes.
    """
    if report:
        from handful.report import page

        page.require_report_or_nothing(report, beside=model)
    classifier, examples = load(model), gather(photos, at_least=1)
    result = evaluation.evaluate(classifier, examples)
    print(dumps(result.as_dict()) if json else describe_evaluation(result))
    if report:
        page.write_evaluation_report(result, examples, report)
