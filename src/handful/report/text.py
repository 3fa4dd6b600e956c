"""What the commands say about a model, in plain words."""

from handful.errors import some
from handful.model.evaluation import Evaluation
from handful.model.model import Model
from handful.trust.assessment import Assessment

LISTED = 5
MAX_MATRIX_CLASSES = 20


def verdict(assessment: Assessment) -> str:
    """The expected accuracy of a model, from cross-validation on its own photos."""
    if len(assessment.counts) < 2:
        return "Accuracy cannot be measured: that takes two classes with two distinct photos each."
    return f"Expected accuracy: {assessment.balanced_accuracy}."


def caveats(model: Model, assessment: Assessment) -> list[str]:
    if not assessment.outcomes:
        return [
            "Confidence is not calibrated either, and no photo will be called unknown. "
            "Add a second photo to each class."
        ]
    notes = []
    if assessment.unmeasured:
        notes.append(f"Unmeasured, with one distinct photo: {some(assessment.unmeasured)}.")
    scored = {each.digest for each in assessment.outcomes}
    if copies := [
        each.name
        for each in model.photos
        if assessment.counts[each.label] and each.digest not in scored
    ]:
        notes.append(f"Not counted, as near copies of other photos: {some(copies, 3)}.")
    if assessment.unknown:
        names = some((each.name for each in assessment.unknown), 3)
        notes.append(f"Least like the other photos, so check that they belong: {names}.")
    return notes


def describe_model(model: Model) -> str:
    assessment = model.assessment
    lines = [f"{len(model.classes)} classes, {len(model.photos)} photos."]
    lines += [verdict(assessment), *caveats(model, assessment)]
    lines += _section(
        "Related base classes:",
        [f"{name}: {', '.join(bases)}" for name, bases in model.related.items()],
        limit=len(model.related),
    )
    lines += _confused(assessment)
    lines += _section(
        "Worth a look, as they may be mislabelled:",
        [
            f"{each.name} is in {each.label} but looks like {each.guess} ({each.confidence:.0%})"
            for each in assessment.suspects
        ],
    )
    return "\n".join(lines)


def describe_changes(before: Model, after: Model) -> str:
    old, new = ({photo.digest: photo for photo in model.photos} for model in (before, after))
    changes = {
        "Added": [photo.name for key, photo in new.items() if key not in old],
        "Relabelled": [
            f"{photo.name} as {photo.label}"
            for key, photo in new.items()
            if photo.label != old.get(key, photo).label
        ],
        "Removed": [photo.name for key, photo in old.items() if key not in new],
    }
    lines = [f"{verb} {len(names)}: {some(names)}" for verb, names in changes.items() if names]
    if created := sorted(set(after.classes) - set(before.classes)):
        lines.append(f"New classes: {some(created)}.")
    if gone := sorted(set(before.classes) - set(after.classes)):
        lines.append(f"Classes removed: {some(gone)}.")
    return "\n".join(lines) or "Nothing changed."


def evaluation_verdict(result: Evaluation) -> str:
    return f"Accuracy: {result.assessment.accuracy} on {len(result.assessment.outcomes)} photos."


def evaluation_notes(result: Evaluation) -> list[str]:
    notes = [
        f"Mean over classes: {result.assessment.balanced_accuracy}.",
        f"Called unknown, but scored by their best guess: {len(result.assessment.unknown)}.",
    ]
    if result.fitted_on:
        notes.append(f"Left out, as the model was fitted on them: {len(result.fitted_on)}.")
    if result.copies:
        notes.append(f"Left out, as near copies of other photos: {len(result.copies)}.")
    if result.other_classes:
        notes.append(
            f"Left out, as the model lacks their classes ({some(result.other_classes)}): "
            f"{result.other_photos}, of which {result.others_called_unknown} were called unknown."
        )
    return notes


def describe_evaluation(result: Evaluation) -> str:
    assessment = result.assessment
    classes, width = assessment.classes, max(len("class"), *map(len, assessment.classes))
    matrix = classes if len(classes) <= MAX_MATRIX_CLASSES else ()
    guessed = "".join(f"{number:>5}" for number in range(1, len(matrix) + 1))
    lines = [evaluation_verdict(result), *evaluation_notes(result), ""]
    lines.append(
        f"     {'class':{width}} photos recall precision" + (guessed and f"  guess{guessed}")
    )
    for number, (name, figures) in enumerate(assessment.per_class.items(), 1):
        recall, precision = (
            "-" if share is None else f"{share:.0%}"
            for share in (figures.recall, figures.precision)
        )
        counts = "".join(f"{assessment.confusion[name, guess] or '.':>5}" for guess in matrix)
        row = f"{number:>4} {name:{width}} {figures.photos:>6} {recall:>6} {precision:>9}"
        lines.append(f"{row}       {counts}".rstrip())
    return "\n".join(lines + _confused(assessment))


def _confused(assessment: Assessment) -> list[str]:
    pairs = [f"{first} and {second}: {count}" for first, second, count in assessment.confused]
    return _section("Classes confused with each other, and how often:", pairs)


def _section(title: str, items: list[str], limit: int = LISTED) -> list[str]:
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return ["", title, *(f"  {item}" for item in items[:limit] + more)] if items else []
