import sys
from pathlib import Path

from handful.cli.options import Flag
from handful.data.spreadsheets import WORKBOOK_SUFFIXES
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import HandfulError
from handful.model.tables import append_photos, write_table
from handful.pile import suggesting


def suggest(
    pile: Path,
    /,
    *,
    labels: Path | None = None,
    append: Flag = False,
    count: int = suggesting.DEFAULT_COUNT,
    backbone: str = DEFAULT_BACKBONE,
) -> None:
    """Print the photos most worth labelling next, as a table for you to fill in.

    Args:
        pile: A folder or zip of photos.
        labels: The table of labels so far.
        append: Add the rows to that table, which need not exist yet, and do not print them.
        count: How many photos to suggest.
        backbone: As for `handful fit`.
    """
    if append and (not labels or labels.suffix.lower() in WORKBOOK_SUFFIXES):
        raise HandfulError("--append adds rows to a CSV or TSV table; name it with --labels")
    is_new = append and labels and not labels.exists()
    paths = suggesting.suggest(pile, None if is_new else labels, count, backbone=backbone)
    if append and labels:
        append_photos(paths, labels)
        print(f"Added {len(paths)} photos to {labels}. Fill in their labels.")
    else:
        write_table(({"path": path} for path in paths), ["path", "label"], sys.stdout)
    if len(paths) < count:
        print("Every other photo is labelled, or shows the same scene as one.", file=sys.stderr)
