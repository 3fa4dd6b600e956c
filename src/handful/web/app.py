"""The two servers, for a folder and for a saved model, and what they share."""

import mimetypes
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Header, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from handful.errors import HandfulError, NotFoundError
from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.storage import fingerprint
from handful.web import views
from handful.web.edit_routes import edit_routes
from handful.web.guard import Guard
from handful.web.model_routes import model_routes
from handful.web.uploads import Uploads
from handful.web.view_routes import view_routes
from handful.workspace.workspace import Workspace

STATIC = Path(__file__).with_name("static")
# Windows takes these from its registry, where a wrong one would have browsers refuse the page.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def model_app(model: Model, title: str, hosts: Collection[str] = ()) -> FastAPI:
    served, uploads = views.Served(title, model.fingerprint), Uploads()
    app = _app("model.html", served, lambda: model, uploads, hosts)
    app.include_router(model_routes(model, served, uploads))
    return app


def folder_app(workspace: Workspace, title: str, hosts: Collection[str] = ()) -> FastAPI:
    def current_model() -> Model:
        workspace.rescan_if_due()
        return workspace.learnt().require_model()

    served, uploads = views.Served(title, fingerprint(workspace.folder.root.resolve())), Uploads()
    app = _app("folder.html", served, current_model, uploads, hosts)
    app.include_router(edit_routes(workspace, served, uploads))
    app.include_router(view_routes(workspace, served, uploads))
    return app


def _app(
    page: str,
    served: views.Served,
    current_model: Callable[[], Model],
    uploads: Uploads,
    hosts: Collection[str],
) -> FastAPI:
    async def refuse_stale_page(handful_served: Annotated[str | None, Header()] = None) -> None:
        if handful_served not in (None, served.id):
            raise HTTPException(409, f"this address now serves {served.title}")

    # FastAPI's documentation pages would load scripts from a CDN.
    app = FastAPI(openapi_url=None, dependencies=[Depends(refuse_stale_page)])
    app.add_middleware(Guard, hosts=hosts)
    for kind in (HandfulError, OSError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/")(lambda: FileResponse(STATIC / page))

    @app.post("/predict")
    async def predict(request: Request, name: str = "photo", evidence: bool = False) -> Response:
        def classify(photo: Path) -> Prediction:
            return current_model().look_at(photo, name, evidence=evidence)

        return views.reply((await uploads.receive(request, name, classify)).as_dict())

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
