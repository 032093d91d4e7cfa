"""Files, folders and zips behind one interface. They are only ever read, and never unpacked."""

import io
import os
import re
import stat
import zipfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tttac.support.errors import UserError

MOST_ZIP_BYTES = 200 * 2**20
"""The limit for zips inside zips, which are held in memory."""
_CLUTTER = ("__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini")
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800

_Member = tuple[list[str], zipfile.ZipInfo]
"""A file in a zip, with the parts of its path."""


@dataclass(frozen=True)
class Item:
    """A file has `read`, and a folder or a zip has `children`. Both may raise `UserError`."""

    name: str
    size: int = 0
    """The bytes of memory that it takes to open this item."""
    read: Callable[[], bytes] | None = None
    children: Callable[[], list["Item"]] | None = None

    @property
    def is_zip(self) -> bool:
        return self.children is not None and self.name.lower().endswith(".zip")


def item_at(path: Path, boundary: Path | None = None) -> Item:
    """A file, a folder or a zip on disk. No link is followed to a place outside `boundary`."""
    real_path = Path(os.path.realpath(path))
    if boundary and not real_path.is_relative_to(boundary):
        return _unreadable(path.name, "it is a link to a place outside the hand-in")
    try:
        status = path.stat()
    except OSError as error:
        return _unreadable(path.name, f"it cannot be read: {error.strerror}")

    if stat.S_ISDIR(status.st_mode):
        if boundary and path.is_symlink():
            return _unreadable(path.name, "it is a link to a folder")
        return Item(path.name, children=partial(folder_items, real_path, boundary or real_path))
    if not stat.S_ISREG(status.st_mode):
        return _unreadable(path.name, "it is not an ordinary file")
    if path.suffix.lower() == ".zip":
        return Item(path.name, children=partial(_zip_items, path))
    return Item(path.name, status.st_size, read=partial(_read_file, path))


def folder_items(folder: Path, boundary: Path | None = None) -> list[Item]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}") from None
    return [item_at(path, boundary) for path in paths if not _is_clutter(path.name)]


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _unreadable(name: str, problem: str) -> Item:
    def refuse() -> list[Item]:
        raise UserError(problem)

    return Item(name, children=refuse)


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}") from None


def _zip_items(source: Path | io.BytesIO) -> list[Item]:
    try:
        archive = zipfile.ZipFile(source)
    except Exception as error:  # A damaged zip can raise many kinds of error.
        raise UserError(f"it is damaged, or is not a zip ({error})") from None
    members = []
    for info in archive.infolist():
        name = _member_name(info)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.startswith("/") or re.match(r"[A-Za-z]:", name):
            parts = ["..", *parts]  # An absolute path leads out of the zip too.
        if name.endswith("/"):
            parts.append(".")  # This hidden name keeps an empty folder in the list.
        members.append((parts, info))
    return _member_items(archive, members)


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/")
    if not info.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes names in UTF-8 without setting the flag.
            name = name.encode("cp437").decode()
    return name


def _member_items(archive: zipfile.ZipFile, members: list[_Member]) -> list[Item]:
    """The items of one folder in a zip. The members' paths start in that folder."""
    items = []
    folders: dict[str, list[_Member]] = defaultdict(list)
    for parts, info in members:
        if parts[:1] == [".."]:
            items.append(_unreadable(parts[-1], "its path leads out of the zip"))
        elif not parts or _is_clutter(parts[0]):
            continue
        elif len(parts) > 1:
            folders[parts[0]].append((parts[1:], info))
        else:
            items.append(_member_item(archive, parts[0], info))
    for name, inside in folders.items():
        items.append(Item(name, children=partial(_member_items, archive, inside)))
    return sorted(items, key=lambda item: item.name)


def _member_item(archive: zipfile.ZipFile, name: str, info: zipfile.ZipInfo) -> Item:
    if stat.S_ISLNK(info.external_attr >> 16):
        return _unreadable(name, "it is a link, not a file")
    if info.flag_bits & _ENCRYPTED_FLAG:
        return _unreadable(name, "it is encrypted with a password")
    # With the other methods, Python cannot limit the memory that a small read takes.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _unreadable(name, "it is not compressed with Deflate, the usual method of zips")

    def read() -> bytes:
        try:
            with archive.open(info) as file:
                return file.read(info.file_size + 1)
        except Exception as error:  # A damaged zip can raise many kinds of error.
            raise UserError(f"it is damaged ({error})") from None

    if not name.lower().endswith(".zip"):
        return Item(name, info.file_size, read=read)
    if info.file_size > MOST_ZIP_BYTES:
        return _unreadable(name, f"it is too large: over {MOST_ZIP_BYTES // 2**20} MB")
    return Item(name, info.file_size, children=lambda: _zip_items(io.BytesIO(read())))
