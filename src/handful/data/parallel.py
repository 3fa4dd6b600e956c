"""Work on many photos at once, in order, with flat memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from handful.errors import UnreadableImageError

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(CORES, 16)


def stream(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on every core, and never more than a few items ahead of the reader."""
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(WORKERS) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 4 * WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def stream_readable(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `stream`, but goes on past unreadable photos to name them all in one error."""

    def attempt(item: T) -> R | UnreadableImageError:
        try:
            return work(item)
        except UnreadableImageError as error:
            return error

    failures = []
    for result in stream(attempt, items):
        if isinstance(result, UnreadableImageError):
            failures.append(str(result))
        elif not failures:
            yield result
    if failures:
        raise UnreadableImageError(f"cannot read {'; '.join(failures)}")
