"""The sheets in a file of any kind, which is known by its bytes and not by its name."""

from __future__ import annotations

import zlib
from contextlib import suppress
from typing import TYPE_CHECKING

from village.file_kind import FileKind, is_zip, kind_of
from village.formats.record_reader import parse_record
from village.formats.text_decoding import decode, too_large
from village.formats.zip_files import files_in
from village.limits import MAX_RECORD_BYTES
from village.table.entry import Entry, Failure
from village.words import Text, VillageError

if TYPE_CHECKING:
    from village.scanner.observer import Observer

# In a score card's metadata, so that a card left among the photos is not taken for another player.
CARD_MARK, CARD_MARK_WITHIN = "village score card", 1024


def entries_of(
    data: bytes, name: str, keep_pictures: bool = False, observer: Observer | None = None
) -> list[Entry]:
    """Raises VillageError for a bad record or zip. A photo that cannot be read gives an entry that says why."""
    if not is_zip(data):
        return _entries_of_one(data, name, keep_pictures, observer)
    entries = []
    for inner, content in files_in(data, name):
        try:
            if isinstance(content, VillageError):
                raise content
            if not is_card(content):
                entries += _entries_of_one(content, inner, keep_pictures, observer)
        except VillageError as error:
            entries.append(Entry(inner, Failure(error.text)))
    return entries or [Entry(name, Failure(Text("error.empty_zip", name=name)))]


def count_pictures(data: bytes, name: str) -> int:
    """The pages of a file, or of the files in a zip, without decoding any. What cannot be opened has none."""
    from village.scanner.decode.photo_file import open_pictures

    count = 0
    with suppress(VillageError):
        for inner, content in files_in(data, name):
            with suppress(VillageError):
                count += len(open_pictures(content, inner)) if isinstance(content, bytes) else 0
    return count


def is_card(data: bytes) -> bool:
    """Its mark is in its metadata, which is at one end of the file or the other."""
    return CARD_MARK.encode() in data[:CARD_MARK_WITHIN] + data[-CARD_MARK_WITHIN:]


def _entries_of_one(
    data: bytes, name: str, keep_pictures: bool, observer: Observer | None
) -> list[Entry]:
    if kind_of(data, name) is FileKind.JSON:
        if len(data) > MAX_RECORD_BYTES:
            raise too_large(name, MAX_RECORD_BYTES)
        text, _ = decode(data, name)
        return parse_record(text, name)
    from village.scanner.observer import NO_OBSERVER
    from village.scanner.pipeline import scan_file

    found = scan_file(data, name, keep_pictures, observer or NO_OBSERVER)
    # A checksum is enough to know a file again, since two sheets must also show the same village to count as one.
    file_checksum, entries = f"{len(data):x}-{zlib.crc32(data):08x}", []
    for place, scan in enumerate(found, 1):
        content = Failure(scan.text) if isinstance(scan, VillageError) else scan
        place_in_file = place if len(found) > 1 else None
        entries.append(
            Entry(name, content, place_in_file=place_in_file, identity=f"{file_checksum}-{place}")
        )
    return entries
