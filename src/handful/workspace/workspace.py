"""Keep a model up to date with a folder, on a thread of its own, so that no edit waits for it."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from handful.data.images import read_image
from handful.errors import HandfulError
from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.workspace.folder import Entry, Folder, Listing
from handful.workspace.learner import Learner, Lesson

log = logging.getLogger(__name__)

PREPARED_AHEAD = 12


@dataclass(frozen=True)
class Snapshot:
    listing: Listing
    lesson: Lesson
    """The latest, which may be of an earlier listing."""
    progress: tuple[int, int] | None
    """While the lesson is behind: how many new photos have been read, of how many."""


class Workspace:
    def __init__(self, root: Path, backbone: str) -> None:
        self.folder, self._learner = Folder(root), Learner(backbone)
        self._changed = threading.Condition()
        self._listing, self._lesson, self._progress = self.folder.listing(), Lesson(), (0, 0)
        self._closed = False
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def look(self, patience: float | None = 0) -> Snapshot:
        """Read the folder, whoever changed it, and wait that long for the model to catch up."""
        with self._changed:
            if (listing := self.folder.listing()) != self._listing:
                self._listing = listing
                self._changed.notify_all()
        return self.wait(patience)

    def wait(self, patience: float | None) -> Snapshot:
        with self._changed:
            self._changed.wait_for(lambda: not self._behind, patience)
            return Snapshot(self._listing, self._lesson, self._progress if self._behind else None)

    def model(self) -> Model:
        """The model of the folder as it is now."""
        lesson = self.look(patience=None).lesson
        if not lesson.model:
            raise HandfulError(lesson.error or "there is no model until two classes have a photo")
        return lesson.model

    def add(
        self, photo: Path, name: str, label: str | None, batch: str | None = None
    ) -> tuple[Entry, Prediction | None]:
        """Keep a photo if it can be read. One without a label is answered at once."""
        if label is not None:
            read_image(photo, 8)
            return self.folder.add(photo, name, label, batch), None
        features, model = self._learner.features(photo), self._lesson.model
        entry = self.folder.add(photo, name, None, batch)
        return entry, model.classify(features, entry.name) if model else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    @property
    def _behind(self) -> bool:
        return self._lesson.listing is not self._listing and not self._closed

    def _follow(self) -> None:
        while not self._closed:
            with self._changed:
                self._changed.wait_for(lambda: self._behind or self._closed)
                listing = self._listing
            lesson = self._learn(listing)
            with self._changed:
                self._lesson, self._progress = lesson, (0, 0)
                self._changed.notify_all()
            # The least certain photos are the next to be corrected, so get them ready meanwhile.
            for entry in lesson.by_doubt(listing.unsorted)[:PREPARED_AHEAD]:
                with suppress(HandfulError, OSError):
                    if not (self._behind or self._closed):
                        self._learner.prepare(entry)

    def _learn(self, listing: Listing) -> Lesson:
        def report(done: int, total: int) -> None:
            if self._closed:
                raise HandfulError("stopped")
            self._progress = done, total

        try:
            return self._learner.learn(listing, report)
        except Exception as error:  # the page must hear of it, and the next edit may cure it
            if not isinstance(error, HandfulError | OSError):
                log.exception("Learning failed")
            return Lesson(listing, error=str(error))
