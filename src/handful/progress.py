"""Progress bars on standard error, for work that someone is watching and that takes a while."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

T = TypeVar("T")


def track(
    items: Iterable[T], description: str, total: int | None = None, unit: str = " photos"
) -> Iterable[T]:
    if total == 1 or not sys.stderr.isatty():
        return items
    return _bar(iterable=items, desc=description, total=total, unit=unit)


def progress_bar(description: str, total: float, done: float = 0, shown: bool = True) -> Any:
    """A bar with the time left, to be advanced with `update`."""
    return _bar(
        desc=description,
        total=total,
        initial=done,
        bar_format="{l_bar}{bar}| {elapsed} gone, {remaining} left",
        smoothing=0,
        disable=not (shown and sys.stderr.isatty()),
    )


def _bar(**options: Any) -> Any:
    from tqdm import tqdm  # importing it takes longer than classifying a photo

    return tqdm(delay=1, leave=False, **options)
