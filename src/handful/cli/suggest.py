import sys
from pathlib import Path

from handful.embedding.weights import DEFAULT_BACKBONE
from handful.model.tables import write_table
from handful.pile import suggesting


def suggest(
    pile: Path,
    /,
    *,
    labels: Path | None = None,
    count: int = suggesting.DEFAULT_COUNT,
    backbone: str = DEFAULT_BACKBONE,
) -> None:
    """Print the photos most worth labelling next, as a table for you to fill in.

    Args:
        pile: A folder or zip of photos.
        labels: The table of labels so far. Append the new rows to it.
        count: How many photos to suggest.
        backbone: As for `handful fit`.
    """
    paths = suggesting.suggest(pile, labels, count, backbone=backbone)
    write_table(({"path": path} for path in paths), ["path", "label"], sys.stdout)
    if len(paths) < count:
        print("Every other photo is labelled, or shows the same scene as one.", file=sys.stderr)
