"""One self-contained HTML page about a fit or an evaluation."""

import base64
from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from handful.data.images import Photo, thumbnail
from handful.data.labelled import LabelledPhotos
from handful.data.splits import read_domain
from handful.errors import HandfulError
from handful.model.evaluation import Evaluation
from handful.model.model import Model
from handful.report import text
from handful.report.embedding_map import embedding_map
from handful.storage import require_writable, write_atomically
from handful.trust.assessment import Assessment

SIGNATURE = b'<meta name="generator" content="Handful">'
MAX_MATRIX_CLASSES = 30
MAX_THUMBNAILS = 48


def require_report_or_nothing(path: Path, beside: Path) -> None:
    if path.resolve() == beside.resolve():
        raise HandfulError(f"the report and the model cannot both be {path}")
    require_writable(path, "a Handful report", lambda start: SIGNATURE in start)


def write_fit_report(
    model: Model, photos: LabelledPhotos, path: Path, base: Path | None = None
) -> None:
    assessment = model.assessment
    samples = read_domain(base, "train").at_most(2) if base and model.related else None
    related = {
        name: [
            (each.label, _inline(each.photo)) for each in samples.examples if each.label in bases
        ]
        for name, bases in model.related.items()
        if samples
    }
    _write(
        path,
        assessment,
        photos,
        verdict=text.verdict(assessment),
        notes=[
            text.contents(model),
            *text.caveats(model, assessment),
        ],
        points=embedding_map(model.support.originals, model.photos),
        related=related,
    )


def write_evaluation_report(result: Evaluation, photos: LabelledPhotos, path: Path) -> None:
    _write(
        path,
        result.assessment,
        photos,
        verdict=text.evaluation_verdict(result),
        notes=text.evaluation_notes(result),
        points=embedding_map(result.features, result.assessment.outcomes),
        related={},
    )


def _write(path: Path, assessment: Assessment, photos: LabelledPhotos, **content: Any) -> None:
    sources = {example.digest: example.photo for example in photos.examples}
    involved = Counter(name for each in assessment.mistakes for name in (each.label, each.guess))
    shown = sorted(assessment.classes, key=lambda name: -involved[name])[:MAX_MATRIX_CLASSES]
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template("page.html").render(
        assessment=assessment,
        matrix_classes=sorted(shown),
        trade_off=text.trade_off(assessment),
        max_thumbnails=MAX_THUMBNAILS,
        picture=lambda outcome: _inline(sources[outcome.digest]),
        wrong={each.name for each in assessment.mistakes},
        **content,
    )
    write_atomically(path, page.encode(errors="replace"))


def _inline(photo: Photo) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(thumbnail(photo)).decode()
