"""Keep a model up to date with a folder, on a thread of its own, so that no edit waits for it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from handful.data.parallel import WORKERS
from handful.errors import HandfulError
from handful.model.backbones import Backbones
from handful.workspace.folder import Folder
from handful.workspace.index import Entry
from handful.workspace.learner import Knowledge, Learner
from handful.workspace.listing import Listing
from handful.workspace.snapshot import Snapshot

log = logging.getLogger(__name__)

# Each takes about a fifth of a second, which is the longest that an edit waits to be learnt.
READ_AT_ONCE, PREPARED_AT_ONCE = 8 * WORKERS, 2 * WORKERS
SHARE_OF_TIME_SCANNING = 0.03
LONGEST_BETWEEN_SCANS = 10  # seconds
MOMENT = 0.4  # seconds
YOUNG_MODEL = 150  # photos, which take about that long to fit


class Workspace:
    def __init__(self, root: Path, backbones: Backbones) -> None:
        self.folder = Folder(root)
        self.to_learn = 0
        """How many checked photos are still to be read before the model is fitted."""
        self._learner = Learner(self.folder, backbones)
        self._snapshot = Snapshot(self.folder.listing, Knowledge())
        self._expected: Sequence[Entry] = ()
        self._next_scan, self._closed = 0.0, False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def look(self) -> Snapshot:
        """What is known now. Call it after an edit, which the model then follows."""
        with self._changed:
            if self._snapshot.listing is not self.folder.listing:
                self._snapshot = Snapshot(self.folder.listing, self._snapshot.knowledge)
                self._changed.notify_all()
            return self._snapshot

    def glance(self) -> Snapshot:
        """Wait a moment for the last edit to be learnt, while one edit still matters much."""
        model = self.look().model
        young = model is None or len(model.photos) < YOUNG_MODEL
        return self._when(lambda snapshot: not snapshot.learning, MOMENT if young else 0)

    def learnt(self) -> Snapshot:
        """Wait until the model has learnt the last edit."""
        return self._when(lambda snapshot: not snapshot.learning, None)

    def settled(self) -> Snapshot:
        """Wait until the folder, whoever changed it, has been learnt and wholly read."""
        self.folder.rescan()
        return self._when(lambda snapshot: snapshot.settled, None)

    def rescan_if_due(self) -> None:
        if (start := time.monotonic()) >= self._next_scan:
            self.folder.rescan()
            rest = (time.monotonic() - start) / SHARE_OF_TIME_SCANNING
            self._next_scan = time.monotonic() + min(rest, LONGEST_BETWEEN_SCANS)

    def expect(self, entries: Sequence[Entry]) -> None:
        """Get ready to learn from these photos, while the user is looking at them."""
        with self._changed:
            self._expected = entries
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _when(self, ready: Callable[[Snapshot], bool], patience: float | None) -> Snapshot:
        with self._changed:
            self._changed.wait_for(lambda: ready(self.look()) or self._closed, patience)
            return self._snapshot

    def _follow(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._has_work())
                snapshot, expected = self._snapshot, self._expected
            if self._closed:
                return
            try:
                self._work(snapshot, expected)
                knowledge = self._learner.knowledge(snapshot.listing)
            except Exception as error:  # the page must hear of it, and the next edit may cure it
                if self.folder.listing is not snapshot.listing:  # an edit moved a photo meanwhile
                    continue
                if not isinstance(error, HandfulError | OSError):
                    log.exception("Learning failed")
                knowledge = self._learner.knowledge(snapshot.listing)
                knowledge = replace(knowledge, model=None, error=str(error))
            with self._changed:
                self._snapshot, self.to_learn = Snapshot(self.folder.listing, knowledge), 0
                self._changed.notify_all()

    def _has_work(self) -> bool:
        snapshot = self.look()
        if snapshot.knowledge.error:
            return snapshot.learning
        return not snapshot.settled or bool(self._learner.unviewed(self._expected))

    def _work(self, snapshot: Snapshot, expected: Sequence[Entry]) -> None:
        """The most urgent short piece of work."""
        learner, listing = self._learner, snapshot.listing
        refitted = snapshot.learning and learner.learn(listing, self._report)
        if not refitted:  # a new model is published at once, as the next sheet waits for it
            if unviewed := learner.unviewed(expected):
                learner.prepare(unviewed[:PREPARED_AT_ONCE])
            else:
                learner.read(self._next_to_read(listing))
        learner.group(listing)

    def _next_to_read(self, listing: Listing) -> list[Entry]:
        """By id, which is in no order, so that the first few are a fair sample of the pile."""
        unread = self._learner.unread(listing.unsorted) or self._learner.unread(listing.filed)
        return sorted(unread, key=lambda entry: entry.id)[:READ_AT_ONCE]

    def _report(self, remaining: int) -> None:
        if self._closed:
            raise HandfulError("stopped")
        self.to_learn = remaining
