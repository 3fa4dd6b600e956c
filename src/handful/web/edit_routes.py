"""The routes that change a folder. Each reply names its edit, by which it can be undone."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel, Field

from handful.trust.selection import Standard
from handful.web import views
from handful.web.uploads import Uploads
from handful.workspace import class_edits, photo_edits
from handful.workspace.drops import read_drop
from handful.workspace.history import Edit
from handful.workspace.workspace import Workspace

Text = Annotated[str, Body(embed=True)]
Texts = Annotated[list[str], Body(embed=True)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Filing(BaseModel):
    labels: dict[str, str | None]
    wrong: dict[str, str] = {}
    create: bool = False


class Drop(BaseModel):
    paths: list[str]
    edit: str
    as_classes: bool = False


class HowSure(BaseModel):
    accuracy: Share
    stricter: dict[str, Share] = {}

    @property
    def standard(self) -> Standard:
        return Standard(self.accuracy, self.stricter)


def edit_routes(workspace: Workspace, served: views.Served, uploads: Uploads) -> APIRouter:
    router, folder = APIRouter(), workspace.folder

    def done(edit: Edit | None = None) -> Response:
        undoable = edit and edit.reversals and {"id": edit.id, "description": edit.description}
        return views.reply(
            {"edit": undoable or None, "state": views.folder_state(workspace, served)}
        )

    @router.post("/classes/create")
    def create_class(name: Text) -> Response:
        return done(class_edits.create(folder, name))

    @router.post("/classes/rename")
    def rename_class(name: Text, to: Text) -> Response:
        return done(class_edits.rename(folder, name, to))

    @router.post("/classes/remove")
    def remove_class(name: Text) -> Response:
        return done(class_edits.remove(folder, name))

    @router.post("/classes/restore")
    def restore_class(name: Text) -> Response:
        return done(class_edits.restore(folder, name))

    @router.post("/classes/unsort")
    def unsort_classes(names: Texts) -> Response:
        return done(class_edits.unsort(folder, names))

    @router.post("/photos/file")
    def file(filing: Filing) -> Response:
        return done(photo_edits.file(folder, filing.labels, filing.wrong, create=filing.create))

    @router.post("/photos/remove")
    def remove(ids: Texts) -> Response:
        return done(photo_edits.remove(folder, ids))

    @router.post("/photos/restore")
    def restore(ids: Texts) -> Response:
        return done(photo_edits.restore(folder, ids))

    @router.post("/rest/preview")
    def preview_rest(how_sure: HowSure) -> Response:
        return views.reply(views.rest_preview(workspace.learnt(), how_sure.standard))

    @router.post("/rest/sort")
    def sort_rest(how_sure: HowSure) -> Response:
        labels = workspace.settled().sure_enough(how_sure.standard)
        return done(photo_edits.file_unchecked(folder, labels))

    @router.post("/undo")
    def undo(id: Text) -> Response:
        folder.undo(id)
        return done()

    @router.post("/drops")
    def plan_drop(drop: Drop) -> Response:
        """Say where each file is to go, and create those classes."""
        files = read_drop(drop.paths, as_classes=drop.as_classes)
        return views.reply(
            [vars(each) for each in class_edits.create_for(folder, files, drop.edit)]
        )

    @router.post("/photos")
    async def add(
        request: Request, name: str, label: str | None = None, edit: str | None = None
    ) -> Response:
        keep = partial(photo_edits.add, folder, name=name, label=label, edit_id=edit)
        entry, added = await uploads.receive(request, name, keep)
        workspace.look()
        return views.reply({"name": entry.name, "label": entry.label, "added": added})

    return router
