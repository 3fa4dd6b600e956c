"""The lists of photos that a user can browse, each in its most useful order."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from handful.errors import NotFoundError
from handful.workspace.index import Entry
from handful.workspace.snapshot import Guess, Snapshot

Gallery: TypeAlias = Literal["class", "unsorted", "like", "suspects", "problems", "removed"]

MOST_ALIKE = 240


def gallery(snapshot: Snapshot, name: Gallery, of: str = "") -> list[Guess]:
    """`of` is the class for `class`, and the photo's id for `like`."""
    listing = snapshot.listing
    match name:
        case "class":
            if of not in listing.classes:
                raise NotFoundError(f"There is no class '{of}'.")
            return _newest_first(listing.classes[of])
        case "unsorted":
            guesses = {each.entry.id: each for each in snapshot.pile}
            every = [guesses.get(entry.id) or Guess(entry) for entry in listing.unsorted]
            return sorted(every, key=lambda each: (each.known, each.confidence))
        case "like":
            return _most_like(snapshot, of)
        case "suspects":
            suspects = snapshot.suspects
            return [Guess(entry, each.guess, each.confidence, True) for entry, each in suspects]
        case "problems":
            problems = snapshot.knowledge.problems
            present = (entry for entry in listing.entries if not entry.removed)
            return _newest_first(entry for entry in present if entry.id in problems)
        case "removed":
            return _newest_first(listing.removed)


def _newest_first(entries: Iterable[Entry]) -> list[Guess]:
    return [Guess(entry) for entry in sorted(entries, key=lambda entry: -entry.stamp.changed)]


def _most_like(snapshot: Snapshot, id: str) -> list[Guess]:
    """Filed photos too, so that the likes of a mistake can be found."""
    if (wanted := snapshot.knowledge.features.get(id)) is None:
        raise NotFoundError("That photo has not been read, so nothing can be compared with it.")
    photos = snapshot.pile + [Guess(entry) for entry in snapshot.read(snapshot.listing.filed)]
    if not photos:
        return []
    similarity = (
        snapshot.summaries([each.entry for each in photos]) @ wanted[snapshot.knowledge.summary]
    )
    return [photos[row] for row in np.argsort(-similarity, kind="stable")[:MOST_ALIKE]]
