"""The names that a user may give to a class or a file."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from handful.data.files import CLUTTER
from handful.data.names import class_name, portable, require_distinct_names
from handful.errors import HandfulError
from handful.workspace.layout import holds_unsorted

MAX_NAME_BYTES = 240


def checked_file_name(text: str) -> str:
    """A name that stays inside its folder and in sight."""
    name = class_name(text)
    if not name:
        raise HandfulError("A name cannot be empty.")
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise HandfulError("A name cannot hold control characters.")
    if "\\" in name or Path(name).name != name or name.startswith(".") or name in CLUTTER:
        raise HandfulError(f"'{name}' cannot be a name: it must be visible, and hold no slash.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise HandfulError(f"A name may take {MAX_NAME_BYTES} bytes at most.")
    return name


def checked_class_name(text: str) -> str:
    name = checked_file_name(text)
    if portable(name) != name:
        raise HandfulError(
            f"'{name}' cannot be a folder's name on every system. Avoid < > : \" | ? *, "
            "a full stop at the end, and the names of devices, such as con."
        )
    if holds_unsorted(name):
        raise HandfulError(f"A folder called '{name}' holds unsorted photos. Choose another name.")
    return name


def spelling_among(names: Iterable[str], text: str) -> str | None:
    """The one of `names` that `text` is a way to type, as `Metal` is of `metal`."""
    names, wanted = list(names), class_name(text)
    if wanted in names:
        return wanted
    for name in names:
        try:
            require_distinct_names([name, wanted])
        except HandfulError:
            return name
    return None
