"""What to ask the user next. A sheet is a screenful of photos that one action files."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from handful.pile.choosing import worth_labelling
from handful.pile.grouping import like_groups
from handful.workspace.learner import FIRST_GROUPED
from handful.workspace.snapshot import Guess, Snapshot

Kind: TypeAlias = Literal["group", "class", "mixed", "doubtful", "unchecked"]

OFFERED = 8
SMALLEST_GROUP = 4  # a smaller one saves nothing over correcting its photos
UNKNOWN_SHARE = 0.3  # of a group that is worth a name; a known class has about 4%
SURE = 0.8
SAMPLE = 300  # of a large pile, so that a plan takes a fraction of a second
LARGE_PILE = 10  # in sheets: more than a user is likely to check
DOUBTFUL_EVERY = 3
MOST_WRONG_GUESSES = 2  # or a photo of no class would be offered as each in turn


@dataclass(frozen=True)
class Sheet:
    kind: Kind
    photos: Sequence[Guess]
    """In a group they have no label, as the user is to name it."""


def sheets_to_sort(
    snapshot: Snapshot, size: int, skipped: Collection[str] = (), turn: int = 0
) -> list[Sheet]:
    """Sheets of up to `size` unsorted photos, the best first. `turn` counts those done so far."""
    enough = size if snapshot.model and turn else FIRST_GROUPED  # a user at work must not wait
    too_early = len(snapshot.pile) < enough and snapshot.unread_among(snapshot.listing.unsorted)
    if too_early or snapshot.knowledge.model is not snapshot.model:
        return []
    pile = _surest_first(each for each in snapshot.pile if each.entry.id not in skipped)
    guessed = [each for each in pile if _worth_offering(snapshot, each)]
    unknown = [each for each in pile if not each.known]

    opening = _opening_groups(snapshot, pile, size)
    classes = _class_sheets(snapshot, guessed, size)
    with_sheets = {sheet.photos[0].label for sheet in classes}
    others = [each for each in guessed if each.label not in with_sheets]
    mixed = [_captioned("mixed", others[:size])] if others else []
    strangers = [] if opening else _groups_of(snapshot, unknown, size)
    # A few strangers cost less to correct than to name, but many are likely to be a new class.
    rest = strangers + mixed if len(unknown) > 2 * size else mixed + strangers
    sheets = opening + classes + rest

    # A model that has seen only easy photos is too sure of itself to sort the rest.
    if snapshot.model and len(guessed) > LARGE_PILE * size:
        place = len(opening) + (DOUBTFUL_EVERY - 1 - turn) % DOUBTFUL_EVERY
        sheets.insert(place, _doubtful(snapshot, guessed, max(1, size * 2 // 3)))
    return [sheet for sheet in sheets if sheet.photos][:OFFERED]


def sheets_to_check(snapshot: Snapshot, size: int, skipped: Collection[str] = ()) -> list[Sheet]:
    """Sheets of the photos that a model filed. The mistakes are likeliest on the first."""
    entries = [each for each in snapshot.read(snapshot.listing.unchecked) if each.id not in skipped]
    guesses = [Guess(entry, entry.label, known=True) for entry in entries]
    if (model := snapshot.model) and entries:
        column = {name: index for index, name in enumerate(model.classes)}
        chances = snapshot.answers(entries).probabilities
        guesses = [
            replace(guess, confidence=float(row[column[guess.label]]))
            if guess.label in column
            else guess
            for guess, row in zip(guesses, chances, strict=True)
        ]
    by_class = _by_class(reversed(_surest_first(guesses)))
    return [Sheet("unchecked", photos[:size][::-1]) for photos in by_class.values()][:OFFERED]


def _worth_offering(snapshot: Snapshot, guess: Guess) -> bool:
    if guess.known or not guess.label:
        return bool(guess.label)
    wrong = sum(not right for right in snapshot.listing.verdict(guess.entry).values())
    return wrong < MOST_WRONG_GUESSES


def _opening_groups(snapshot: Snapshot, pile: Sequence[Guess], size: int) -> list[Sheet]:
    """The groups that the user has not touched, and that the model cannot account for."""
    waiting, sheets = {each.entry.id: each for each in pile}, []
    for ids in snapshot.knowledge.groups:
        if len(ids) >= SMALLEST_GROUP and all(id in waiting for id in ids):
            photos = [waiting[id] for id in ids]
            if sum(not each.known for each in photos) >= UNKNOWN_SHARE * len(photos):
                sheets.append(_group(photos, size))
    return sheets


def _groups_of(snapshot: Snapshot, photos: Sequence[Guess], size: int) -> list[Sheet]:
    if not (sample := _sample(photos)):
        return []
    count = math.ceil(math.sqrt(len(sample) / 2))
    groups = like_groups(snapshot.summaries([each.entry for each in sample]), count)
    return [_group([sample[row] for row in rows], size) for rows in groups]


def _group(photos: Sequence[Guess], size: int) -> Sheet:
    """Its typical half, as most of a group's strays are in the other."""
    count = min(size, max(SMALLEST_GROUP, math.ceil(len(photos) / 2)))
    return Sheet("group", [Guess(each.entry) for each in photos[:count]])


def _class_sheets(snapshot: Snapshot, guessed: Sequence[Guess], size: int) -> list[Sheet]:
    """For each class that can fill most of one, and first for those with the fewest photos."""
    sure = _by_class(each for each in guessed if each.known and each.confidence >= SURE)
    checked = Counter(entry.label for entry in snapshot.listing.checked)
    labels = sorted(sure, key=lambda label: checked[label])
    return [Sheet("class", sure[each][:size]) for each in labels if len(sure[each]) >= size * 2 / 3]


def _doubtful(snapshot: Snapshot, guessed: Sequence[Guess], count: int) -> Sheet:
    sample = _sample(guessed)
    entries = [each.entry for each in sample]
    scored = snapshot.require_model(), snapshot.scores(entries)
    rows = worth_labelling(snapshot.summaries(entries), count, scored)
    return _captioned("doubtful", [sample[row] for row in rows])


def _captioned(kind: Kind, photos: Sequence[Guess]) -> Sheet:
    """Each class's photos side by side, where an odd one stands out."""
    by_class = _by_class(photos)
    kind = "class" if kind == "mixed" and len(by_class) == 1 else kind
    return Sheet(kind, [each for members in by_class.values() for each in members])


def _sample(photos: Sequence[Guess]) -> list[Guess]:
    """Ids are in no order, so the first are a fair sample. Names give it one that repeats."""
    sample = sorted(photos, key=lambda each: each.entry.id)[:SAMPLE]
    return sorted(sample, key=lambda each: each.entry.name)


def _surest_first(photos: Iterable[Guess]) -> list[Guess]:
    return sorted(photos, key=lambda each: -each.confidence * (1 if each.known else 0.5))


def _by_class(photos: Iterable[Guess]) -> dict[str | None, list[Guess]]:
    classes = defaultdict(list)
    for each in photos:
        classes[each.label].append(each)
    return classes
