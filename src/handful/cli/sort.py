import sys
from pathlib import Path

from handful.cli.options import Flag, Output
from handful.pile import sorting
from handful.report.text import describe_sorting
from handful.trust.selection import DEFAULT_ACCURACY


def sort(
    model: Path,
    pile: Path,
    /,
    *,
    output: Output,
    accuracy: str = f"{DEFAULT_ACCURACY:.0%}",
    stricter: tuple[tuple[str, str], ...] = (),
    move: Flag = False,
    dry_run: Flag = False,
) -> int:
    """Copy each photo into a folder for its class; set apart the doubtful, unknown and unreadable.

    Nothing is overwritten or lost. If it is interrupted, repeat it.

    Args:
        model: A file from `handful fit`.
        pile: A folder or zip of photos.
        output: The folder to sort into.
        accuracy: The share of the filed photos that should be right. 0 files every known photo.
        stricter: CLASS SHARE asks more of the photos that are filed in one class, as in `good 99%`.
        move: Move the photos, and do not copy them.
        dry_run: Print the counts, and change nothing.
    """
    result = sorting.sort(
        model,
        pile,
        output,
        accuracy=accuracy,
        stricter={name.rstrip("/"): share for name, share in stricter},
        move=move,
        dry_run=dry_run,
    )
    for failure in result.failures:
        print(f"handful: left in the pile: {failure}", file=sys.stderr)
    print(describe_sorting(result, output))
    return 1 if result.failures else 0
