"""What a user's value is called as a class, a group or a cell of a table."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from handful.errors import HandfulError, some

MISSING = ("None", "nan", "<NA>", "NaT")
UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?", re.IGNORECASE)


def composed(text: str) -> str:
    """One spelling for names that look alike, as macOS and Linux store accents differently."""
    return unicodedata.normalize("NFC", text)


def class_name(text: str) -> str:
    return composed(text).strip()


def label_text(label: object) -> str:
    if (text := optional_text(label)) is None:
        raise HandfulError(f"a class needs a name, but one label is {label!r}")
    return text


def optional_text(value: object) -> str | None:
    """The name in a value, which may be wrapped in a tensor or a row. None if it is missing."""
    value = single_value(value)
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError as error:
            raise HandfulError(f"the label {value!r:.40} is not UTF-8 text") from error
    if not isinstance(value, str) and str(value) in MISSING:
        return None
    return class_name(str(value)) or None


def cell_text(cell: object) -> str | None:
    """Spreadsheets, and data frames with gaps, hold whole numbers as floats."""
    whole = isinstance(cell, float | np.floating) and cell.is_integer()
    return optional_text(f"{cell:.0f}" if whole else cell)


def single_value(value: Any) -> object:
    if hasattr(value, "__array__") and not isinstance(value, np.generic):
        value = list(np.ravel(value.tolist() if hasattr(value, "detach") else value))
    if isinstance(value, str | bytes) or not isinstance(value, Collection):
        return value
    if len(value) != 1:
        raise HandfulError(
            f"a photo takes one label, not {len(value)} values; for one-hot rows, give `argmax(1)`"
        )
    return single_value(*value)


def require_distinct_names(names: Iterable[str]) -> None:
    """Refuse names that are one class typed in two ways, such as `Cat` and `cat`."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(set(names)):
        spellings.setdefault(_plainest(name), []).append(name)
    if clashes := [" and ".join(map(repr, each)) for each in spellings.values() if each[1:]]:
        raise HandfulError(
            f"these classes differ only by case, spacing or a full stop: {some(clashes)}; "
            "spell each class one way"
        )


def _plainest(name: str) -> str:
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return re.sub(r"(?<=.)\.0?$", "", " ".join(words))


def portable(name: str) -> str:
    """A visible name that every system takes for one file or folder. Most names are their own."""
    escaped = UNPORTABLE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    return f"_{escaped}" if WINDOWS_DEVICE.fullmatch(escaped) else escaped
