from pathlib import Path

from handful.cli.options import Flag, Output
from handful.data.gathering import gather
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import HandfulError
from handful.methods import parse_method
from handful.model import fitting
from handful.model.archive import require_model_or_nothing, save
from handful.report.text import describe_model
from handful.storage import sole_writer


def fit(
    photos: Path,
    /,
    *,
    output: Output,
    thorough: Flag = False,
    base: Path | None = None,
    report: Path | None = None,
    method: str | None = None,
    published: Flag = False,
    backbone: tuple[str, ...] = (DEFAULT_BACKBONE,),
) -> None:
    """Learn classes from a folder of class folders, and say how far to trust the result.

    Args:
        photos: Holds one folder of photos for each class.
        output: The model file to write.
        thorough: Also tune the network. It takes minutes, and is kept only if it does no harm.
        base: Other, well-stocked class folders of the same domain, to learn from too.
        report: Also write this HTML page, with the confusion matrix and the suspect photos.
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
    examples = gather(photos)
    with sole_writer(output):
        model = fitting.fit(
            examples, method=chosen, backbone=backbone, thorough=thorough, base=base
        )
        save(model, output)
    print(f"Saved {output}", describe_model(model), sep="\n")
    if report:
        page.write_fit_report(model, examples, report, base)
        print(f"Wrote {report}")
