"""What the pages are told, as JSON."""

import io
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from fastapi import Response

from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.model.tables import write_csv
from handful.report import text
from handful.trust.selection import Standard
from handful.web.guard import MAX_PHOTO_MEGABYTES
from handful.workspace.galleries import gallery
from handful.workspace.index import Entry
from handful.workspace.snapshot import Guess, Snapshot
from handful.workspace.workspace import Workspace

Json: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Served:
    """The folder or model. A page sends the id back, so that it never acts on another one."""

    title: str
    id: str


def reply(content: object, status: int = 200) -> Response:
    """In ASCII, as a file's name need not be valid Unicode."""
    return Response(json.dumps(content), status, media_type="application/json")


def table(predictions: Iterable[Prediction]) -> Response:
    write_csv(predictions, file := io.StringIO())
    return Response(file.getvalue().encode(errors="replace"), media_type="text/csv")


def model_state(model: Model, served: Served) -> Json:
    counts = Counter(photo.label for photo in model.photos)
    classes = [{"name": name, "count": counts[name]} for name in model.classes]
    return _summary(model, served) | {"classes": classes}


def folder_state(workspace: Workspace, served: Served) -> Json:
    snapshot = workspace.look()
    listing, problems = snapshot.listing, snapshot.knowledge.problems
    unchecked = Counter(entry.label for entry in listing.unchecked)
    classes = [
        {
            "name": name,
            "count": len(entries),
            "unchecked": unchecked[name],
            "cover": _oldest(each for each in entries if each.id not in problems),
        }
        for name, entries in listing.classes.items()
    ]
    return _summary(snapshot.model, served) | {
        "version": listing.version,
        "learning": snapshot.learning,
        "settled": snapshot.settled,
        "unread": workspace.to_learn
        if snapshot.learning and workspace.to_learn
        else snapshot.unread,
        "error": snapshot.knowledge.error,
        "classes": classes,
        "removed_classes": [
            {"name": name, "count": len(entries)}
            for name, entries in listing.removed_classes.items()
        ],
        "counts": {
            "checked": len(listing.filed) - unchecked.total(),
            "unchecked": unchecked.total(),
            "unsorted": len(listing.unsorted),
            "suspects": len(snapshot.suspects),
            "problems": len(gallery(snapshot, "problems")),
            "removed": len(listing.removed),
        },
    }


def photos(snapshot: Snapshot, guesses: Iterable[Guess]) -> list[Json]:
    return [_photo(snapshot, guess) for guess in guesses]


def answer(snapshot: Snapshot, entry: Entry) -> Json | None:
    """With the id of each nearest example, so that it can be shown, and any evidence."""
    if not (snapshot.model and (prediction := snapshot.prediction(entry))):
        return None
    examples = {each.name: snapshot.by_digest.get(each.digest) for each in snapshot.model.photos}
    nearest = [
        vars(each) | {"id": example.id}
        for each in prediction.nearest
        if (example := examples[each.name]) and example.id != entry.id
    ]
    evidence = snapshot.model.look_at(entry.path, entry.name, evidence=True).evidence
    return prediction.as_dict() | {"nearest": nearest, "evidence": evidence}


def rest_preview(snapshot: Snapshot, standard: Standard) -> Json:
    labels = snapshot.sure_enough(standard)
    return {
        "classes": Counter(labels.values()).most_common(),
        "left": len(snapshot.listing.unsorted) - len(labels),
        "caveat": standard.caveat(snapshot.require_model().assessment),
    }


def _oldest(entries: Iterable[Entry]) -> str | None:
    oldest = min(entries, key=lambda entry: entry.stamp.changed, default=None)
    return oldest.id if oldest else None


def _photo(snapshot: Snapshot, guess: Guess) -> Json:
    entry = guess.entry
    view: Json = {"id": entry.id, "name": entry.name, "label": entry.label}
    if guess.label:
        view |= {
            "guess": guess.label,
            "confidence": round(guess.confidence, 3),
            "known": guess.known,
        }
    flags = {
        "removed": entry.removed,
        "unchecked": snapshot.listing.is_unchecked(entry),
        "problem": snapshot.knowledge.problems.get(entry.id),
    }
    return view | {name: value for name, value in flags.items() if value}


def _summary(model: Model | None, served: Served) -> Json:
    summary: Json = {"served": vars(served), "max_megabytes": MAX_PHOTO_MEGABYTES, "model": None}
    if model:
        verdict, notes = text.verdict(model.assessment), text.caveats(model, model.assessment)
        summary["model"] = {"verdict": verdict, "notes": notes, "classes": model.classes}
    return summary
