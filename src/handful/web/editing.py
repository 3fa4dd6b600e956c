"""The routes that only a folder has: edits, thumbnails and downloads."""

import io
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from handful.data.images import thumbnail
from handful.model.archive import write_model
from handful.web import views
from handful.web.uploads import Uploads
from handful.workspace.workspace import Workspace

Text = Annotated[str, Body(embed=True)]
# A photo that changes gets another id.
KEEP_FOREVER = {"Cache-Control": "private, max-age=31536000, immutable"}


def editing_routes(workspace: Workspace, uploads: Uploads) -> APIRouter:
    router, folder = APIRouter(), workspace.folder

    @router.post("/classes/create")
    def create_class(name: Text) -> None:
        folder.create_class(name)

    @router.post("/classes/rename")
    def rename_class(name: Text, to: Text) -> None:
        folder.rename_class(name, to)

    @router.post("/classes/remove")
    def remove_class(name: Text) -> None:
        folder.remove_class(name)

    @router.post("/photos")
    async def add(
        request: Request, name: str, label: str | None = None, batch: str | None = None
    ) -> Response:
        keep = partial(workspace.add, name=name, label=label, batch=batch)
        return views.reply(views.photo(*await uploads.receive(request, name, keep)))

    @router.post("/photos/{id}/move")
    def move(id: str, label: Annotated[str | None, Body(embed=True)] = None) -> None:
        folder.move(id, label)

    router.post("/photos/{id}/remove")(folder.remove)
    router.post("/photos/{id}/restore")(folder.restore)
    router.post("/undo")(lambda: views.reply(folder.undo()))

    @router.get("/photos/{id}")
    async def picture(id: str, size: Annotated[int, Query(ge=16, le=1024)] = 200) -> Response:
        content = await uploads.decode(lambda: thumbnail(folder.find(id).path, size))
        return Response(content, headers=KEEP_FOREVER, media_type="image/jpeg")

    @router.get("/model.handful")
    def model() -> Response:
        write_model(workspace.model(), file := io.BytesIO())
        return Response(file.getvalue(), media_type="application/octet-stream")

    @router.get("/model.onnx")
    def onnx() -> Response:
        from handful.model.exporting import exported_graph  # onnx is slow to import

        return Response(exported_graph(workspace.model()), media_type="application/octet-stream")

    return router
