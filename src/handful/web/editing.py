"""The routes that only a folder has: edits, thumbnails and downloads."""

import io
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from handful.data.images import thumbnail
from handful.runtime.archive import write_model
from handful.web import views
from handful.web.uploads import Uploads
from handful.workspace.workspace import Workspace

Text = Annotated[str, Body(embed=True)]


def editing_routes(workspace: Workspace, uploads: Uploads) -> APIRouter:
    router, folder = APIRouter(), workspace.folder

    @router.post("/classes/create")
    def create_class(name: Text) -> None:
        folder.create_class(name)

    @router.post("/classes/rename")
    def rename_class(name: Text, to: Text) -> None:
        folder.rename_class(name, to)

    @router.post("/classes/remove")
    def remove_class(name: Text) -> Response:
        return views.reply(list(map(views.photo, folder.remove_class(name))))

    @router.post("/photos")
    async def add(request: Request, name: str, label: str | None = None) -> Response:
        added = await uploads.receive(request, name, lambda file: workspace.add(file, name, label))
        return views.reply(views.photo(*added))

    @router.post("/photos/{id}/move")
    def move(id: str, label: Annotated[str | None, Body(embed=True)] = None) -> Response:
        return views.reply(views.photo(folder.move(id, label)))

    @router.post("/photos/{id}/remove")
    def remove(id: str) -> Response:
        return views.reply(views.photo(folder.remove(id)))

    @router.post("/photos/{id}/restore")
    def restore(id: str) -> Response:
        return views.reply(views.photo(folder.restore(id)))

    @router.get("/photos/{id}")
    async def picture(id: str, size: Annotated[int, Query(ge=16, le=1024)] = 200) -> Response:
        content = await uploads.decode(lambda: thumbnail(folder.find(id).path, size))
        forever = {
            "Cache-Control": "private, max-age=31536000, immutable"
        }  # as the id would change
        return Response(content, headers=forever, media_type="image/jpeg")

    @router.get("/model.handful")
    def model() -> Response:
        write_model(workspace.model(), file := io.BytesIO())
        return Response(file.getvalue(), media_type="application/octet-stream")

    @router.get("/model.onnx")
    def onnx() -> Response:
        from handful.model.export import exported_graph  # onnx is slow to import

        return Response(exported_graph(workspace.model()), media_type="application/octet-stream")

    return router
