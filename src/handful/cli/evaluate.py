from json import dumps
from pathlib import Path

from handful.cli.options import Flag, Report
from handful.data.gathering import gather
from handful.model import evaluation
from handful.model.archive import load
from handful.report.text import describe_evaluation


def evaluate(
    model: Path,
    photos: Path,
    /,
    *,
    labels: Path | None = None,
    json: Flag = False,
    report: Report = None,
) -> None:
    """Score a model on labelled photos. Those that it was fitted on are left out.

    Args:
        model: A file from `handful fit`.
        photos: A folder or zip with one folder for each class; or with any layout, given --labels.
        labels: A CSV, TSV or Excel table of photos and their labels, and perhaps their `group`.
        json: Print JSON, not text.
        report: Also write this HTML page, with each class's figures and the mistakes.
    """
    if report:
        from handful.report import page

        page.require_report_or_nothing(report, beside=model)
    classifier, examples = load(model), gather(photos, labels, at_least=1)
    result = evaluation.evaluate(classifier, examples)
    if report:  # before anything is printed, as the reader may have gone
        page.write_evaluation_report(result, classifier, model.name, examples, report)
    print(dumps(result.as_dict()) if json else describe_evaluation(result))
