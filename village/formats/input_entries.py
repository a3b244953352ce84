"""Turning an input file into an entry for each sheet that it holds.

The file may be a photo, a PDF, a game record, a zip of those, or a misreading report. Its bytes say
which kind it is.
"""

from __future__ import annotations

import zlib
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from village.file_kind import FileKind, is_zip, kind_of
from village.formats.json_record_reader import parse_record
from village.formats.text_decoding import decode, too_large
from village.formats.zip_files import files_in
from village.limits import MAX_RECORD_BYTES
from village.table.entry import Entry, Failure
from village.words import Text, VillageError

if TYPE_CHECKING:
    from village.formats.misreading_zip import MisreadingReport
    from village.scanner.observer import Observer

# We write these words into the metadata of each score card that we draw. A card that is left among
# the photos is then not taken for another player's sheet.
CARD_MARK = "village score card"
# A picture's metadata is at its start or at its end, so only this much of each end is searched.
_CARD_MARK_SEARCH_BYTES = 1024


def entries_of(
    data: bytes, name: str, keep_pictures: bool = False, observer: Observer | None = None
) -> list[Entry]:
    """Return an entry for each sheet in a file.

    A photo that cannot be read gives an entry that says why, and so does any bad file inside a
    zip. Raises VillageError if the file itself is a bad record or a bad zip.
    """
    if not is_zip(data):
        return _entries_of_single_file(data, name, keep_pictures, observer)
    # This is imported here so that a photo or a typed game does not wait for `zipfile`.
    from village.formats.misreading_zip import is_report, report_from_zip

    if is_report(data):
        return _reported_entries(report_from_zip(data, name), name, keep_pictures, observer)
    entries = []
    for member_name, content in files_in(data, name):
        if isinstance(content, VillageError):
            entries.append(Entry(member_name, Failure(content.text)))
        elif not is_card(content):
            try:
                entries += _entries_of_single_file(content, member_name, keep_pictures, observer)
            except VillageError as error:
                entries.append(Entry(member_name, Failure(error.text)))
    if not entries:
        return [Entry(name, Failure(Text("error.empty_zip", name=name)))]
    return entries


def count_pictures(data: bytes, name: str) -> int:
    """Return the number of pictures or pages in a file or a zip, without decoding any pixels.

    A file that cannot be opened counts as having none.
    """
    from village.scanner.decode.photo_file import open_pictures

    count = 0
    with suppress(VillageError):
        for member_name, content in files_in(data, name):
            if isinstance(content, bytes):
                with suppress(VillageError):
                    count += len(open_pictures(content, member_name))
    return count


def is_card(data: bytes) -> bool:
    """Whether a file is one of the score cards that we draw."""
    both_ends = data[:_CARD_MARK_SEARCH_BYTES] + data[-_CARD_MARK_SEARCH_BYTES:]
    return CARD_MARK.encode() in both_ends


def _reported_entries(
    report: MisreadingReport, name: str, keep_pictures: bool, observer: Observer | None
) -> list[Entry]:
    """Read a report's sheets again, without their corrections, to see if we still misread them."""
    entries = []
    for sheet in report.sheets:
        photos = [
            _scanned_entries(photo.jpeg, name, keep_pictures, observer)[0] for photo in sheet.photos
        ]
        entries.append(sheet.given.entry(photos))
    if len(entries) == 1:
        return entries
    return [replace(entry, place_in_file=place) for place, entry in enumerate(entries, 1)]


def _entries_of_single_file(
    data: bytes, name: str, keep_pictures: bool, observer: Observer | None
) -> list[Entry]:
    if kind_of(data, name) is not FileKind.JSON:
        return _scanned_entries(data, name, keep_pictures, observer)
    if len(data) > MAX_RECORD_BYTES:
        raise too_large(name, MAX_RECORD_BYTES)
    text, _ = decode(data, name)
    return parse_record(text, name)


def _scanned_entries(
    data: bytes, name: str, keep_pictures: bool, observer: Observer | None
) -> list[Entry]:
    # The scanner is imported here so that a typed game does not load OpenCV.
    from village.scanner.observer import NO_OBSERVER
    from village.scanner.pipeline import scan_file

    scans = scan_file(data, name, keep_pictures, observer or NO_OBSERVER)
    # The checksum goes into each sheet's `identity`, by which we notice a sheet that is given
    # twice. A weak checksum is enough, because two sheets with the same identity count as one sheet
    # only if their villages are also the same, or nearly so.
    file_checksum = f"{len(data):x}-{zlib.crc32(data):08x}"
    entries = []
    for place, scan in enumerate(scans, 1):
        entry = Entry(
            name,
            Failure(scan.text) if isinstance(scan, VillageError) else scan,
            place_in_file=place if len(scans) > 1 else None,
            identity=f"{file_checksum}-{place}",
        )
        entries.append(entry)
    return entries
