"""Progress bars, on standard error and only where someone is watching."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(
    items: Iterable[T], description: str, total: int | None = None, unit: str = " photos"
) -> Iterable[T]:
    return tqdm(items, description, total, unit=unit, delay=1, leave=False, disable=None)


def progress_bar(description: str, total: float, done: float = 0, shown: bool = True) -> tqdm:
    """A bar with the time left, to be advanced with `update`."""
    return tqdm(
        desc=description,
        total=total,
        initial=done,
        bar_format="{l_bar}{bar}| {elapsed} gone, {remaining} left",
        smoothing=0,
        delay=1,
        leave=False,
        disable=None if shown else True,
    )
