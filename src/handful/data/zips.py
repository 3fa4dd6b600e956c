"""A zip as a tree of folders, read in place: nothing is unpacked to disk."""

import os
import threading
from collections import defaultdict
from errno import ENOENT
from functools import lru_cache
from pathlib import Path
from typing import IO, TypeAlias
from zipfile import BadZipFile, ZipFile, ZipInfo

from handful.errors import HandfulError

Parts: TypeAlias = tuple[str, ...]

MAX_UNPACKED_GB = 20
MAX_MEMBER_GB = 1  # some decoders take a whole file into memory
ENCRYPTED = 0x1


class Zip:
    def __init__(self, path: Path) -> None:
        self._file, self._lock = _open(path), threading.Lock()
        members = [each for each in self._file.infolist() if _parts(each)]
        if sum(each.file_size for each in members) > MAX_UNPACKED_GB * 10**9:
            raise HandfulError(f"{path} unpacks to over the limit of {MAX_UNPACKED_GB} GB")
        if any(each.flag_bits & ENCRYPTED for each in members):
            raise HandfulError(f"{path} needs a password; unpack it first")

        self.files = {
            _parts(each): each for each in members if not each.filename.endswith(("/", "\\"))
        }
        folders: defaultdict[Parts, set[str]] = defaultdict(set, {(): set()})
        for parts in map(_parts, members):  # a zip need not list its folders
            for depth, name in enumerate(parts):
                folders[parts[:depth]].add(name)
            if parts not in self.files:
                folders.setdefault(parts, set())
        self.folders = dict(folders)

    def open(self, parts: Parts) -> IO[bytes]:
        if parts not in self.files:
            raise FileNotFoundError(ENOENT, "No such file in the zip")
        if self.files[parts].file_size > MAX_MEMBER_GB * 10**9:
            raise OSError(f"unpacks to over the limit of {MAX_MEMBER_GB} GB for one file")
        with self._lock:  # threads can read members at once, but not open them
            return self._file.open(self.files[parts])


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def locate(path: Path) -> tuple[Zip, Parts] | None:
    """The zip that a path such as `photos.zip/cat/1.png` leads into, and the rest of the path."""
    for depth, name in enumerate(path.parts, 1):
        if name.lower().endswith(".zip") and is_zip(outer := Path(*path.parts[:depth])):
            status = outer.stat()
            # A file that has changed is opened anew, and a forked process needs its own offset.
            version = status.st_ino, status.st_mtime_ns, status.st_size, os.getpid()
            return _recall(outer, version), path.parts[depth:]
    return None


@lru_cache(maxsize=32)
def _recall(path: Path, version: object) -> Zip:
    return Zip(path)


def _open(path: Path) -> ZipFile:
    try:
        try:
            return ZipFile(path, metadata_encoding="utf-8")  # which macOS writes without saying so
        except UnicodeDecodeError:
            return ZipFile(path)
    except (BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise HandfulError(f"{path} is damaged or not a zip") from error
    except OSError as error:
        raise HandfulError(f"cannot read {path}: {error.strerror}") from error


def _parts(member: ZipInfo) -> Parts:
    """A member's path, which never leads out of the zip. PowerShell writes backslashes."""
    parts = member.filename.replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", "..") and part[1:] != ":")
