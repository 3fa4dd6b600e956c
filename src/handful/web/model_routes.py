"""The routes of the page on which a saved model is tried. The server keeps no photo."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel

from handful.data.images import thumbnail
from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.web import views
from handful.web.uploads import Uploads
from handful.workspace.drops import read_drop

THUMBNAIL_SIZE = 800


class Answer(BaseModel):
    path: str
    status: Literal["ok", "unknown", "unreadable"]
    best_guess: str | None = None
    confidence: float | None = None


def model_routes(model: Model, served: views.Served, uploads: Uploads) -> APIRouter:
    router, state = APIRouter(), views.model_state(model, served)
    router.get("/state")(lambda: views.reply(state))

    @router.post("/drops")
    def plan_drop(paths: Annotated[list[str], Body(embed=True)]) -> Response:
        return views.reply([vars(each) for each in read_drop(paths, as_classes=False)])

    @router.post("/thumbnail")
    async def preview(request: Request, name: str = "photo") -> Response:
        """For the formats that a browser cannot show."""
        jpeg = await uploads.receive(request, name, lambda photo: thumbnail(photo, THUMBNAIL_SIZE))
        return Response(jpeg, media_type="image/jpeg")

    @router.post("/csv")
    def as_csv(answers: list[Answer]) -> Response:
        return views.table(Prediction(**dict(each)) for each in answers)

    return router
