"""The record, in a folder of classes, of the photos that a model filed and nobody checked.

Learning from them would raise the estimate, since a model always agrees with itself. A photo that
is moved to another class by hand no longer matches its record, and so counts as checked.
"""

import json
import logging
from collections.abc import Collection, Mapping
from pathlib import Path

from handful.data.files import open_file
from handful.data.images import digest
from handful.errors import HandfulError
from handful.storage import write_atomically

log = logging.getLogger(__name__)

RECORD = ".unchecked"
PLANS = ".sorting"  # a folder that `sort` leaves in its output
SET_APART = {"doubtful": "_doubtful", "unknown": "_unknown", "unreadable": "_unreadable"}
"""The folders, beside the classes, of the photos that were given no class."""


def read_unchecked(folder: Path) -> dict[str, str]:
    """The name of the class folder that each photo was filed in, by the photo's digest."""
    try:
        with open_file(folder / RECORD) as file:
            return dict(json.load(file))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError) as error:
        raise HandfulError(
            f"{folder / RECORD} is damaged; delete it to count every photo as checked"
        ) from error


def write_unchecked(folder: Path, classes: Mapping[str, str]) -> None:
    """Call it before the photos arrive, so that a kill never leaves one unrecorded."""
    write_atomically(folder / RECORD, json.dumps(classes, indent=0).encode())


def is_unchecked(filed_in: str | None, now_in: str, classes: Collection[str]) -> bool:
    """A class that is gone has been renamed or merged, which checks none of its photos."""
    return filed_in is not None and (filed_in == now_in or filed_in not in classes)


def only_checked(classes: dict[str, list[Path]], folder: Path) -> dict[str, list[Path]]:
    if not (unchecked := read_unchecked(folder)):
        return classes
    kept = {
        name: [
            photo
            for photo in members
            if not is_unchecked(unchecked.get(digest(photo)), name, classes)
        ]
        for name, members in classes.items()
    }
    if count := sum(map(len, classes.values())) - sum(map(len, kept.values())):
        log.warning(
            "Left out %d photos that a model filed and nobody checked. "
            "Once you have checked them, delete %s.",
            count,
            folder / RECORD,
        )
    return {name: members for name, members in kept.items() if members}
