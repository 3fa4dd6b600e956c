"""Work on many photos at once, in order, with flat memory."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from joblib import cpu_count

from handful.errors import UnreadableImageError

T = TypeVar("T")
R = TypeVar("R")

WORKERS = min(cpu_count(), 16)  # joblib's count, unlike Python's, follows a container's quota


class MemoryBudget:
    """Makes threads take turns at work that would not fit in memory together."""

    def __init__(self, total: int) -> None:
        self._total = self._free = total
        self._queue, self._freed = threading.Lock(), threading.Condition()

    @contextmanager
    def reserve(self, amount: int) -> Iterator[None]:
        """Work that needs more than the whole budget runs alone."""
        amount = min(amount, self._total)
        with self._queue, self._freed:  # the queue stops small work from overtaking for ever
            self._freed.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._freed:
                self._free += amount
                self._freed.notify()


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
