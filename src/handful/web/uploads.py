"""A request's body as a file, worked on by no more threads than there are cores."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException, Request

from handful.data.formats import RAW_SUFFIXES, SUFFIXES
from handful.data.parallel import WORKERS
from handful.errors import UnreadableImageError

T = TypeVar("T")


class Uploads:
    def __init__(self) -> None:
        self._cores = CapacityLimiter(WORKERS)

    async def decode(self, work: Callable[[], T]) -> T:
        """A decoded photo can take a gigabyte, so the number at a time bounds the memory."""
        return await to_thread.run_sync(work, limiter=self._cores)

    async def receive(self, request: Request, name: str, work: Callable[[Path], T]) -> T:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(415, "send the photo itself as the body: curl --data-binary @FILE")
        with tempfile.TemporaryDirectory(prefix="handful-") as folder:
            photo = Path(folder, f"upload{_known_suffix(name)}")
            with photo.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            try:
                return await self.decode(lambda: work(photo))
            except UnreadableImageError as error:
                raise HTTPException(422, f"cannot read {name}: {error.reason(photo)}") from error


def _known_suffix(name: str) -> str:
    """The reader knows some formats, such as TGA and raw files, by their suffix alone."""
    suffix = Path(name).suffix.lower()
    return suffix if suffix in SUFFIXES | RAW_SUFFIXES else ""
