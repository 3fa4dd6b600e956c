"""The routes that show a folder: its state, sheets, galleries, pictures and downloads."""

import io
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from handful.data.images import thumbnail
from handful.model.archive import write_model
from handful.web import views
from handful.web.uploads import Uploads
from handful.workspace.galleries import Gallery, gallery
from handful.workspace.sheets import sheets_to_check, sheets_to_sort
from handful.workspace.workspace import Workspace

# A photo that changes gets another id.
KEEP_FOREVER = {"Cache-Control": "private, max-age=31536000, immutable"}


class Wanted(BaseModel):
    size: int = Field(ge=1, le=100)
    checking: bool = False
    skipped: set[str] = set()
    turn: int = 0


def view_routes(workspace: Workspace, served: views.Served, uploads: Uploads) -> APIRouter:
    router, index = APIRouter(), workspace.folder.index

    @router.get("/state")
    def state() -> Response:
        workspace.rescan_if_due()
        return views.reply(views.folder_state(workspace, served))

    @router.post("/sheets")
    def sheets(wanted: Wanted) -> Response:
        snapshot = workspace.glance()
        if wanted.checking:
            found = sheets_to_check(snapshot, wanted.size, wanted.skipped)
        else:
            found = sheets_to_sort(snapshot, wanted.size, wanted.skipped, wanted.turn)
        workspace.expect([each.entry for sheet in found[:1] for each in sheet.photos])
        shown = [
            {"kind": each.kind, "photos": views.photos(snapshot, each.photos)} for each in found
        ]
        return views.reply({"sheets": shown, "settled": snapshot.settled})

    @router.get("/galleries/{name}")
    def photos(name: Gallery, of: str = "") -> Response:
        snapshot = workspace.look()
        return views.reply(views.photos(snapshot, gallery(snapshot, name, of)))

    @router.get("/photos/{id}")
    async def picture(id: str, size: Annotated[int, Query(ge=16, le=2048)] = 200) -> Response:
        def draw() -> bytes:
            return thumbnail(workspace.folder.current(index.find(id)).path, size)

        return Response(await uploads.decode(draw), headers=KEEP_FOREVER, media_type="image/jpeg")

    @router.get("/photos/{id}/answer")
    def answer(id: str) -> Response:
        return views.reply(views.answer(workspace.look(), index.find(id)))

    @router.get("/predictions.csv")
    def predictions() -> Response:
        return views.table(workspace.settled().predictions())

    @router.get("/model.handful")
    def model() -> Response:
        workspace.folder.rescan()
        write_model(workspace.learnt().require_model(), file := io.BytesIO())
        return Response(file.getvalue(), media_type="application/octet-stream")

    @router.get("/model.onnx")
    def onnx() -> Response:
        from handful.model.exporting import exported_graph  # onnx is slow to import

        workspace.folder.rescan()
        graph = exported_graph(workspace.learnt().require_model())
        return Response(graph, media_type="application/octet-stream")

    return router
