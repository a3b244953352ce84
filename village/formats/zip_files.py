"""Zip archives, which are read as folders, and the names of the files that are worth reading in either."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from village.file_kind import HEAD_BYTES, is_picture, is_zip
from village.formats.text_decoding import too_large
from village.limits import MAX_PHOTO_BYTES, MAX_UNZIPPED_BYTES, MAX_ZIP_FILES
from village.words import Text, VillageError

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

READ = re.compile(
    r"\.(jpe?g?|jfif|mpo|png|hei[cf]|hif|avif|webp|tiff?|bmp|gif|pdf|json)$", re.IGNORECASE
)
# Pictures and archives that are not read, and so must be named: each could be a player's sheet.
PASSED_OVER = re.compile(
    r"\.(dng|cr[23]|nef|arw|raf|orf|rw2|raw|jxl|jp2|psd|svg|xcf|tga|p[bgp]m|docx|odt|pages|zip|7z|rar)$",
    re.IGNORECASE,
)
ENCRYPTED = 0x1
# A file may come with its own folder, and with hidden copies of both.
ENTRIES_PER_FILE = 4


def counted_order(name: str) -> str:
    """A sort key that puts 2 before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold())


def files_in(
    data: bytes, name: str, is_picture: Callable[[bytes], bool] = is_picture
) -> Iterator[tuple[str, bytes | VillageError]]:
    """The file itself; or each sheet's file in a zip, at any depth, one at a time. Raises for the zip as a whole.

    `is_picture` judges the start of a file whose name does not say what it is. The static site passes its own
    function, because it has none of the libraries that the default one asks.
    """
    if not is_zip(data):
        yield name, data
        return
    from zipfile import BadZipFile, ZipFile

    try:
        archive = ZipFile(io.BytesIO(data))
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise VillageError(Text("error.damaged", name=name)) from error
    listed = sorted(archive.infolist(), key=lambda member: counted_order(member.filename))
    if len(listed) > MAX_ZIP_FILES * ENTRIES_PER_FILE:
        raise VillageError(
            Text("error.too_many_files", name=name, count=len(listed), limit=MAX_ZIP_FILES)
        )
    members = [member for member in listed if _may_be_a_sheet(archive, member, is_picture)]
    if not members:
        raise VillageError(Text("error.empty_zip", name=name))
    if len(members) > MAX_ZIP_FILES:
        raise VillageError(
            Text("error.too_many_files", name=name, count=len(members), limit=MAX_ZIP_FILES)
        )
    if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
        raise too_large(name, MAX_UNZIPPED_BYTES)
    for member in members:
        inner = f"{name}/{member.filename}"
        yield inner, _unpacked(archive, member, inner)


def _may_be_a_sheet(archive: ZipFile, member: ZipInfo, is_picture: Callable[[bytes], bool]) -> bool:
    """By its name or, failing that, by its first bytes."""
    if any(re.match(r"\.[^.]|__MACOSX", part) for part in re.split(r"[/\\]", member.filename)):
        return False
    if READ.search(member.filename) or PASSED_OVER.search(member.filename):
        return True
    try:
        with archive.open(member) as file:
            head = file.read(HEAD_BYTES)
    except Exception:  # It is then named as a file that could not be read.
        return True
    return is_picture(head)


def _unpacked(archive: ZipFile, member: ZipInfo, name: str) -> bytes | VillageError:
    if member.file_size > MAX_PHOTO_BYTES:
        return too_large(name, MAX_PHOTO_BYTES)
    if member.flag_bits & ENCRYPTED:
        return VillageError(Text("error.encrypted", name=name))
    try:
        with archive.open(member) as file:
            data = file.read(member.file_size + 1)
    except Exception:  # Each way of compressing has errors of its own.
        return VillageError(Text("error.damaged", name=name))
    return VillageError(Text("error.nested_zip", name=name)) if is_zip(data) else data
