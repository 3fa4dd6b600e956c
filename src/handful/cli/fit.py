from pathlib import Path

from handful.cli.options import Flag, OutputFile, Report
from handful.data.gathering import gather
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import HandfulError
from handful.methods import parse_method
from handful.model import fitting
from handful.model.archive import require_model_or_nothing, require_no_loss, save
from handful.report.text import describe_model
from handful.storage import sole_writer


def fit(
    photos: Path,
    /,
    *,
    output: OutputFile,
    labels: Path | None = None,
    thorough: Flag = False,
    base: Path | None = None,
    report: Report = None,
    force: Flag = False,
    method: str | None = None,
    published: Flag = False,
    backbone: tuple[str, ...] = (DEFAULT_BACKBONE,),
) -> None:
    """Learn classes from labelled photos, and say how far to trust the result.

    Args:
        photos: A folder or zip with one folder for each class; or with any layout, given --labels.
        output: The model file to write.
        labels: A CSV, TSV or Excel table of photos and their labels, and perhaps their `group`.
        thorough: Add a second network and the class names, for far fewer errors. It downloads
            1.5 GB once, and takes four times as long.
        base: Other, well-stocked class folders of the same domain, to learn from too.
        report: Also write this HTML page, with each class's figures and the photos to check.
        force: Replace a model even if `update` gave it changes that these photos lack.
        method: A method other than the default, with any settings as in `tat:steps=40`.
        published: Give that method its paper's slow schedule.
        backbone: A timm model's name, a run from `handful pretrain`, or a folder of the default's
            weights. Repeat it to join several networks' features.
    """
    if published and not method:
        raise HandfulError("--published needs the --method whose schedule it is")
    chosen = parse_method(method, published=published) if method else None
    require_model_or_nothing(output)
    if report:
        from handful.report import page

        page.require_report_or_nothing(report, beside=output)
    examples = gather(photos, labels)
    with sole_writer(output):
        if not force:
            require_no_loss(output, examples)
        model = fitting.fit(
            examples, method=chosen, backbone=backbone, thorough=thorough, base=base
        )
        save(model, output)
    if report:  # before anything is printed, as the reader may have gone
        page.write_fit_report(model, output.name, examples, report, base)
    print(f"Saved {output}" + (f" and {report}" if report else ""), describe_model(model), sep="\n")
