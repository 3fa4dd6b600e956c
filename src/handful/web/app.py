"""The server: the page, `POST /predict`, and the state that the page shows."""

import io
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from handful.errors import HandfulError, NotFoundError
from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.model.tables import write_csv
from handful.web import views
from handful.web.editing import editing_routes
from handful.web.guard import Guard
from handful.web.uploads import Uploads
from handful.workspace.workspace import Workspace

STATIC = Path(__file__).with_name("static")
SECONDS_BETWEEN_REPORTS = 0.5


class Answer(BaseModel):
    path: str
    status: Literal["ok", "unknown", "unreadable"]
    best_guess: str | None = None
    confidence: float | None = None


def model_app(model: Model, title: str, hosts: Collection[str] = ()) -> FastAPI:
    app, state = _app(lambda: model, Uploads(), hosts), views.model_state(model, title)
    app.get("/state")(lambda: views.reply(state))
    return app


def folder_app(workspace: Workspace, title: str, hosts: Collection[str] = ()) -> FastAPI:
    uploads = Uploads()
    app = _app(workspace.model, uploads, hosts)
    app.include_router(editing_routes(workspace, uploads))

    @app.get("/state")
    def state(wait: bool = False) -> Response:
        snapshot = workspace.wait(SECONDS_BETWEEN_REPORTS) if wait else workspace.look()
        return views.reply(views.folder_state(snapshot, title, workspace.folder.history.last))

    return app


def _app(current: Callable[[], Model], uploads: Uploads, hosts: Collection[str]) -> FastAPI:
    app = FastAPI(openapi_url=None)  # its documentation pages load scripts from a CDN
    app.add_middleware(Guard, hosts=hosts)
    for kind in (HandfulError, OSError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/")(lambda: FileResponse(STATIC / "index.html"))

    @app.post("/predict")
    async def predict(request: Request, name: str = "photo") -> Response:
        def classify(photo: Path) -> Prediction:
            model = current()
            return model.classify(model.support.embedder.embed_photo(photo), name)

        return views.reply((await uploads.receive(request, name, classify)).as_dict())

    @app.post("/csv")
    def as_csv(answers: list[Answer]) -> Response:
        write_csv((Prediction(**dict(each)) for each in answers), table := io.StringIO())
        return Response(table.getvalue().encode(errors="replace"), media_type="text/csv")

    return app


async def _explain(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case RequestValidationError():
            problem = error.errors()[0]
            status, message = 422, f"{' '.join(map(str, problem['loc']))}: {problem['msg']}"
        case OSError():
            status, message = 500, f"the server cannot use its files: {error.strerror}"
        case _:
            status, message = 404 if isinstance(error, NotFoundError) else 400, str(error)
    return views.reply({"error": message}, status)
