"""Create, rename, remove and bring back classes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from handful.data.names import class_name
from handful.errors import HandfulError, NotFoundError
from handful.workspace.drops import Dropped
from handful.workspace.folder import Folder
from handful.workspace.history import Edit, free_name, is_free
from handful.workspace.layout import REMOVED, UNSORTED, class_folders
from handful.workspace.names import checked_class_name, spelling_among


def class_folder(folder: Folder, name: str) -> Path:
    classes = class_folders(folder.root)
    if (known := spelling_among(classes, name)) is None:
        raise NotFoundError(f"There is no class '{name}'.")
    return classes[known]


def ensure(folder: Folder, edit: Edit, name: str) -> Path:
    """The folder of the class that is typed this way, which is created if it is new."""
    try:
        return class_folder(folder, name)
    except NotFoundError:
        edit.make_folder(path := _unused(folder, name))
        return path


def create(folder: Folder, name: str) -> Edit:
    with folder.editing() as edit:
        edit.make_folder(path := _unused(folder, name))
        edit.description = f"Created {path.name}"
    return edit


def create_for(folder: Folder, files: Sequence[Dropped], edit_id: str) -> list[Dropped]:
    """Create a drop's new classes. Each file gets its class's own spelling, or a refusal."""
    spellings: dict[str | None, str] = {}
    refusals: dict[str | None, str] = {}
    with folder.editing(edit_id) as edit:
        for label in dict.fromkeys(each.label for each in files if each.label):
            try:
                spellings[label] = ensure(folder, edit, label).name
            except HandfulError as error:
                refusals[label] = str(error)
    return [
        replace(
            each, label=spellings.get(each.label), refusal=refusals.get(each.label, each.refusal)
        )
        for each in files
    ]


def rename(folder: Folder, name: str, to: str) -> Edit:
    with folder.editing() as edit:
        source = class_folder(folder, name)
        target = _unused(folder, to, besides=source)
        old, new = class_name(source.name), target.name
        edit.description = f"Renamed {old} to {new}"
        edit.rename_folder(source, target)
        _rename_aside(edit, folder.aside(source), folder.aside(target))

        unchecked, verdicts = folder.unchecked.values, folder.verdicts.values
        folder.unchecked.change(
            edit, {key: new for key, label in unchecked.items() if class_name(label) == old}
        )
        folder.verdicts.change(
            edit,
            {
                key: {new if label == old else label: said for label, said in verdict.items()}
                for key, verdict in verdicts.items()
            },
        )
    return edit


def remove(folder: Folder, name: str) -> Edit:
    """Move its photos aside, and any other files with them."""
    with folder.editing() as edit:
        source = _unlinked(folder, name)
        edit.description = f"Removed {class_name(source.name)}"
        _merge(edit, source, folder.aside(source))
    return edit


def restore(folder: Folder, name: str) -> Edit:
    with folder.editing() as edit:
        bin = folder.root / REMOVED
        if not (source := bin.is_dir() and class_folders(bin).get(name)):
            raise NotFoundError(f"There is no removed class '{name}'.")
        edit.description = f"Put back {name}"
        _merge(edit, source, home_of(folder, source))
    return edit


def unsort(folder: Folder, names: list[str]) -> Edit:
    """Make unsorted photos of folders that were taken for classes, such as `monday`."""
    with folder.editing() as edit:
        edit.description = f"Unsorted {names[0] if len(names) == 1 else f'{len(names)} folders'}"
        for name in names:
            source = _unlinked(folder, name)
            _merge(edit, source, free_name(folder.root / UNSORTED / source.name))
    return edit


def home_of(folder: Folder, removed: Path) -> Path:
    """Where a removed file or folder came from, as its class is now spelt."""
    top, *rest = removed.relative_to(folder.root / REMOVED).parts
    classes = class_folders(folder.root)
    known = spelling_among(classes, top)
    return (classes[known] if known else folder.root / top).joinpath(*rest)


def _rename_aside(edit: Edit, source: Path, target: Path) -> None:
    """So that a class's removed photos return to it."""
    if source.is_dir() and is_free(target, besides=source):
        edit.rename_folder(source, target)
    else:
        _merge(edit, source, target)


def _merge(edit: Edit, source: Path, target: Path) -> None:
    """Move a folder's files one by one, so that an undo brings back those and no others."""
    if source.is_dir():
        for path in sorted([source, *source.rglob("*")], reverse=True):  # folders last
            if path.is_symlink() or not path.is_dir():
                edit.move(path, target / path.relative_to(source))
            else:
                edit.remove_if_empty(path)


def _unlinked(folder: Folder, name: str) -> Path:
    if (path := class_folder(folder, name)).is_symlink():
        raise HandfulError(f"'{name}' links to another folder. Remove the link yourself.")
    return path


def _unused(folder: Folder, name: str, besides: Path | None = None) -> Path:
    """Names that differ only in case would be one folder on macOS and Windows."""
    path = folder.root / checked_class_name(name)
    others = [label for label, each in class_folders(folder.root).items() if each != besides]
    taken = spelling_among(others, path.name)
    if taken or path.is_file():
        raise HandfulError(f"The name '{taken or path.name}' is taken.")
    return path
