"""Reading a zip as if it were a folder.

`READ`, `PASSED_OVER` and `counted_order` choose and sort files by their names. The command line
uses them for real folders too.
"""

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

# The name of a file that we can read: "anna.JPG", "scan.pdf", "anna.json".
READ = re.compile(
    r"\.(jpe?g?|jfif|mpo|png|hei[cf]|hif|avif|webp|tiff?|bmp|gif|pdf|json)$", re.IGNORECASE
)
# The name of a picture, a document or an archive that we cannot read: "anna.dng", "sheets.rar".
# Such a file could hold a player's sheet, so it must be reported and not skipped in silence.
PASSED_OVER = re.compile(
    r"\.(dng|cr[23]|nef|arw|raf|orf|rw2|raw|jxl|jp2|psd|svg|xcf|tga|p[bgp]m"
    r"|docx|odt|pages|zip|7z|rar)$",
    re.IGNORECASE,
)
# The name of a hidden file or folder: ".DS_Store", "._anna.jpg", "__MACOSX", but not "..".
_HIDDEN_NAME = re.compile(r"\.[^.]|__MACOSX")
# The zip format sets this bit in the flags of a member that needs a password.
_ENCRYPTED_FLAG = 0x1
# A zip may list this many members for each real file: the file, its own folder, and a hidden copy
# of each that macOS adds.
_MEMBERS_PER_FILE = 4


def counted_order(name: str) -> str:
    """Return a sort key that ignores case and puts "photo 2" before "photo 10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold())


def files_in(
    data: bytes, name: str, is_picture: Callable[[bytes], bool] = is_picture
) -> Iterator[tuple[str, bytes | VillageError]]:
    """Yield the name and the bytes of each file in a zip that may be a sheet, at any depth.

    The files are unpacked one at a time. A file that cannot be unpacked comes with an error in
    place of its bytes. If `data` is no zip, it is yielded itself. Raises VillageError if the zip as
    a whole cannot be used.

    `is_picture` judges the start of a file whose name does not say what it is. The static site,
    which runs this package inside a browser, passes its own function, because that site has none of
    the libraries that the default function uses.
    """
    if not is_zip(data):
        yield name, data
        return
    from zipfile import BadZipFile, ZipFile

    try:
        archive = ZipFile(io.BytesIO(data))
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise VillageError(Text("error.damaged", name=name)) from error
    for member in _members_to_read(archive, name, is_picture):
        member_name = f"{name}/{member.filename}"
        yield member_name, _unpacked(archive, member, member_name)


def _members_to_read(
    archive: ZipFile, name: str, is_picture: Callable[[bytes], bool]
) -> list[ZipInfo]:
    """Return the members that may be sheets, in order. Raises VillageError for none or too many."""
    all_members = sorted(archive.infolist(), key=lambda member: counted_order(member.filename))
    if len(all_members) > MAX_ZIP_FILES * _MEMBERS_PER_FILE:
        raise _too_many_files(name, len(all_members))
    members = [member for member in all_members if _may_be_a_sheet(archive, member, is_picture)]
    if not members:
        raise VillageError(Text("error.empty_zip", name=name))
    if len(members) > MAX_ZIP_FILES:
        raise _too_many_files(name, len(members))
    if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
        raise too_large(name, MAX_UNZIPPED_BYTES)
    return members


def _too_many_files(name: str, count: int) -> VillageError:
    return VillageError(Text("error.too_many_files", name=name, count=count, limit=MAX_ZIP_FILES))


def _may_be_a_sheet(archive: ZipFile, member: ZipInfo, is_picture: Callable[[bytes], bool]) -> bool:
    """Judge a member by its name or, if the name says nothing, by its first bytes."""
    path_parts = re.split(r"[/\\]", member.filename)
    if any(_HIDDEN_NAME.match(part) for part in path_parts):
        return False
    if READ.search(member.filename) or PASSED_OVER.search(member.filename):
        return True
    try:
        with archive.open(member) as file:
            head = file.read(HEAD_BYTES)
    except Exception:
        # The member is kept, so that `_unpacked` reports it as a file that could not be read.
        return True
    return is_picture(head)


def _unpacked(archive: ZipFile, member: ZipInfo, name: str) -> bytes | VillageError:
    """Return the bytes of a member, or the error that says why it cannot be used."""
    if member.file_size > MAX_PHOTO_BYTES:
        return too_large(name, MAX_PHOTO_BYTES)
    if member.flag_bits & _ENCRYPTED_FLAG:
        return VillageError(Text("error.encrypted", name=name))
    try:
        with archive.open(member) as file:
            data = file.read(member.file_size + 1)
    except Exception:
        # Each method of compression raises errors of its own.
        return VillageError(Text("error.damaged", name=name))
    if is_zip(data):
        return VillageError(Text("error.nested_zip", name=name))
    return data
