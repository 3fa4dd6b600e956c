"""One self-contained HTML page about a fit or an evaluation."""

import base64
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from handful.data.images import Photo, thumbnail
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream
from handful.data.splits import read_domain
from handful.errors import HandfulError
from handful.model.assembly import held_out_models
from handful.model.evaluation import Evaluation
from handful.model.model import Model
from handful.report import text
from handful.report.advice import next_steps
from handful.report.embedding_map import embedding_map
from handful.report.heat import heat_map
from handful.storage import require_writable, write_atomically
from handful.trust.assessment import Assessment, Outcome

SIGNATURE = b'<meta name="generator" content="Handful">'
MAX_MATRIX_CLASSES = 10  # what fits a phone; the table of classes has the same counts
MAX_PICTURES = 48  # in each gallery; the rest are listed by name
PICTURE_SIZE = 200


def require_report_or_nothing(path: Path, beside: Path) -> None:
    if path.resolve() == beside.resolve():
        raise HandfulError(f"the report and the model cannot both be {path}")
    require_writable(path, "a Handful report", lambda start: SIGNATURE in start)


def write_fit_report(
    model: Model, name: str, photos: LabelledPhotos, path: Path, base: Path | None = None
) -> None:
    assessment = model.assessment
    samples = read_domain(base, "train").at_most(2) if base and model.related else None
    related = {
        novel: [
            (each.label, _inline(each.photo)) for each in samples.examples if each.label in bases
        ]
        for novel, bases in model.related.items()
        if samples
    }
    _write(
        path,
        assessment,
        photos,
        (held_out_models(model) if model.has_evidence else {}).get,
        name=name,
        verdict=text.verdict(assessment),
        notes=[text.contents(model), *text.caveats(model, assessment)],
        measured=assessment.measured,
        points=embedding_map(model.support.summaries, model.photos),
        related=related,
        strangers={},
    )


def write_evaluation_report(
    result: Evaluation, model: Model, name: str, photos: LabelledPhotos, path: Path
) -> None:
    _write(
        path,
        result.assessment,
        photos,
        lambda _: model if model.has_evidence else None,
        name=name,
        verdict=text.evaluation_verdict(result),
        notes=text.evaluation_notes(result),
        measured=True,
        points=embedding_map(result.features, result.assessment.outcomes),
        related={},
        strangers=result.others_taken_for,
    )


def _write(
    path: Path,
    assessment: Assessment,
    photos: LabelledPhotos,
    judge_of: Callable[[str], Model | None],
    **content: Any,
) -> None:
    """`judge_of` gives the model that got the photo with a digest wrong, if it has evidence."""
    sources = {example.digest: example.photo for example in photos.examples}

    def pictures(outcome: Outcome) -> list[str]:
        photo, judge = sources[outcome.digest], None if outcome.right else judge_of(outcome.digest)
        evidence = judge and judge.look_at(photo, outcome.name, evidence=True).evidence
        shown = [photo, heat_map(photo, evidence, PICTURE_SIZE)] if evidence else [photo]
        return [_inline(each) for each in shown]

    taken_for = defaultdict[str, Counter[str]](Counter)
    for each in assessment.mistakes:
        taken_for[each.label][each.guess] += 1
    suspects = {each.digest for each in assessment.suspects}
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["percent"] = lambda share: "n/a" if share is None else f"{share:.0%}"
    page = environment.get_template("page.html").render(
        assessment=assessment,
        steps=next_steps(assessment),
        taken_for=taken_for,
        other_mistakes=[each for each in assessment.mistakes if each.digest not in suspects],
        has_matrix=len(assessment.classes) <= MAX_MATRIX_CLASSES,
        max_pictures=MAX_PICTURES,
        with_pictures=lambda outcomes: zip(outcomes, stream(pictures, outcomes), strict=True),
        numbers={name: index for index, name in enumerate(assessment.classes)},
        wrong={each.name for each in assessment.mistakes},
        **content,
    )
    write_atomically(path, page.encode(errors="replace"))


def _inline(photo: Photo) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(thumbnail(photo, PICTURE_SIZE)).decode()
