from pathlib import Path

from handful.data.gathering import gather
from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError
from handful.model import updating
from handful.model.archive import load, save
from handful.report.text import describe_changes, describe_model
from handful.storage import sole_writer


def update(
    model: Path,
    /,
    *,
    add: Path | None = None,
    labels: Path | None = None,
    add_to: tuple[tuple[str, Path], ...] = (),
    relabel: tuple[tuple[str, str], ...] = (),
    remove: tuple[str, ...] = (),
    remove_class: tuple[str, ...] = (),
) -> None:
    """Change a model in place, without its original photos. Only new photos are read.

    Args:
        model: A file from `handful fit`.
        add: A folder or zip of class folders, new or known; or of any layout, given --labels.
        labels: A CSV, TSV or Excel table of those photos and their labels.
        add_to: CLASS PATH adds a photo, or a folder of photos, to a new or known class.
        relabel: PHOTO CLASS moves a photo, given by its name or its path, to another class.
        remove: A photo to forget, by its name or its path.
        remove_class: A class to forget, with its photos.
    """
    if not (add or add_to or relabel or remove or remove_class):
        raise HandfulError("nothing to change; see `handful update --help`")
    if labels and not add:
        raise HandfulError("--labels is the table for the photos of --add; give those too")
    examples = gather(add, labels, at_least=1).examples if add else []
    if add_to:
        names = [label.rstrip("/") for label, _ in add_to]
        examples += gather([path for _, path in add_to], names, at_least=1).examples
    moves = {photo: label.rstrip("/") for photo, label in relabel}  # shells complete with a slash
    doomed = [name.rstrip("/") for name in remove_class]
    with sole_writer(model):
        before = load(model)
        after = updating.update(
            before,
            add=LabelledPhotos(examples),
            relabel=moves,
            remove=remove,
            remove_classes=doomed,
        )
        save(after, model)
    print(describe_changes(before, after), describe_model(after), sep="\n")
