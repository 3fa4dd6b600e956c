"""What the page is told, as JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import Any

from fastapi import Response

from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.report import text
from handful.web.guard import MAX_PHOTO_MEGABYTES
from handful.workspace.folder import Entry
from handful.workspace.workspace import Snapshot

CHOICES = 3


def reply(content: object, status: int = 200) -> Response:
    """In ASCII, as a file's name need not be valid Unicode."""
    return Response(json.dumps(content), status, media_type="application/json")


def model_state(model: Model, title: str) -> dict[str, Any]:
    counts = Counter(photo.label for photo in model.photos)
    classes = [{"name": name, "count": counts[name], "photos": []} for name in model.classes]
    return _summary(model, title) | {"editable": False, "classes": classes}


def folder_state(snapshot: Snapshot, title: str, last_edit: str | None) -> dict[str, Any]:
    listing, lesson = snapshot.listing, snapshot.lesson
    ids = {entry.name: entry.id for entry in listing.labelled}

    def newest_first(entries: Iterable[Entry]) -> list[dict[str, Any]]:
        ordered = sorted(
            entries, key=lambda entry: (entry.id not in lesson.problems, -entry.arrived)
        )
        return [photo(entry, problem=lesson.problems.get(entry.id)) for entry in ordered]

    suspects = lesson.model.assessment.suspects if lesson.model else []
    return _summary(lesson.model, title) | {
        "editable": True,
        "last_edit": last_edit,
        "progress": snapshot.progress,
        "error": lesson.error,
        "classes": [
            {"name": name, "count": len(entries), "photos": newest_first(entries)}
            for name, entries in listing.classes.items()
        ],
        "suspects": [vars(each) | {"id": ids[each.name]} for each in suspects if each.name in ids],
        "unsorted": [
            photo(entry, lesson.answers.get(entry.id), lesson.problems.get(entry.id), ids)
            for entry in lesson.by_doubt(listing.unsorted)
        ],
        "removed": newest_first(listing.removed),
    }


def photo(
    entry: Entry,
    answer: Prediction | None = None,
    problem: str | None = None,
    ids: Mapping[str, str] = {},
) -> dict[str, Any]:
    view: dict[str, Any] = {"id": entry.id, "name": entry.name, "label": entry.label}
    if problem:
        view["problem"] = problem
    if answer:
        likeliest = nlargest(CHOICES, answer.probabilities.items(), key=lambda item: item[1])
        nearest = [vars(each) | {"id": ids.get(each.name)} for each in answer.nearest]
        view["answer"] = answer.as_dict() | {"probabilities": dict(likeliest), "nearest": nearest}
    return view


def _summary(model: Model | None, title: str) -> dict[str, Any]:
    summary: dict[str, Any] = {"title": title, "max_megabytes": MAX_PHOTO_MEGABYTES, "notes": []}
    if model:
        assessment = model.assessment
        summary |= {"verdict": text.verdict(assessment), "notes": text.caveats(model, assessment)}
    return summary
