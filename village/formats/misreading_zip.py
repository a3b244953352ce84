"""Writing and reading a *misreading report*: the zip that a player sends us about a misread sheet.

`village-report.json` in the zip lists the other files, and `docs/formats.md` describes its keys.
`reports/misreading` decides what may go into a report. The maintainers keep reports as tests, so
every format that a release has written must stay readable.
"""

from __future__ import annotations

import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from village.formats.corrections import correction, forgetting, parse_set
from village.formats.json_record_writer import dumps
from village.formats.saved_scan import SCAN_FORMAT, scan_from_json, scan_to_json
from village.formats.text_decoding import too_large
from village.formats.version import RELEASE
from village.game.marks import Mark, Value
from village.limits import MAX_ZIP_FILES
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers
from village.table.entry import Entry
from village.table.identity.photo_series import as_one_entry
from village.words import Text, VillageError

REPORT_FORMAT = 1
# We write this file first. Any zip that holds a file of this name is taken for a report.
INDEX_NAME = "village-report.json"
# This file tells the sender, in words, what the zip holds.
README_NAME = "README.txt"
# The files of a report may unpack to this size together. One sheet needs about 0.3 MB.
MAX_UNPACKED_BYTES = 100 * 10**6
# Unpacked files may be read by everybody and written by their owner. A zip keeps these Unix
# permissions in the upper half of a file's attributes.
_FILE_ATTRIBUTES = 0o100644 << 16
# Reading a zip that is damaged, or that somebody has edited, may raise any of these errors.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
)

# One sheet of a game record, as `json_record_writer` writes it.
SheetRecord = dict[str, Any]


@dataclass(frozen=True)
class SentPhoto:
    """What a report holds of one photo of a sheet."""

    jpeg: bytes
    # What the networks saw in the original photo, or `None` if the scanner refused that photo.
    # Scanning `jpeg` again gives slightly different probabilities, so only this saved scan is sure
    # to repeat the misreading exactly.
    scan: Scan | None


@dataclass(frozen=True)
class GivenAnswers:
    """The answers that people gave about one sheet, with the corrections kept apart."""

    # What the photo could not show, such as dice that were typed or that came from the table.
    typed: Answers
    # The turns that the player does not remember.
    forgotten: frozenset[int]
    # The marks that a person corrected, each with the value that is really on the paper.
    corrections: Answers
    # The player's name. It is `None` unless the sender chose to keep the name.
    player: str | None = None

    def entry(self, photos: Sequence[Entry]) -> Entry:
        """Merge the sheet's photos into one entry, with the typed values but no corrections."""
        sheet = as_one_entry(photos)[0] if len(photos) > 1 else photos[0]
        return replace(sheet, answers=self.typed, forgotten=self.forgotten, player=self.player)


@dataclass(frozen=True)
class MisreadSheet:
    # A sheet that was photographed during play has several photos.
    photos: tuple[SentPhoto, ...]
    given: GivenAnswers
    # The sheet's result without the corrections.
    read: SheetRecord
    # The sheet's result with the corrections.
    corrected: SheetRecord


@dataclass(frozen=True)
class MisreadingReport:
    sheets: tuple[MisreadSheet, ...]
    # The release that wrote the report.
    version: str = RELEASE
    # True if our simulator made the sheets. The flag keeps them from being counted as real sheets.
    is_simulated: bool = False


def report_to_zip(report: MisreadingReport, readme: str) -> bytes:
    """Return the zip. For the sender's privacy, its files have numbered names and no real dates."""
    photo_files: dict[str, bytes] = {}
    sheets = []
    for number, sheet in enumerate(report.sheets, 1):
        photos = []
        for place, photo in enumerate(sheet.photos, 1):
            picture_name = f"sheet-{number}-photo-{place}.jpg"
            photo_files[picture_name] = photo.jpeg
            scan_name = None
            if photo.scan:
                scan_name = f"sheet-{number}-scan-{place}.json"
                photo_files[scan_name] = json.dumps(scan_to_json(photo.scan)).encode()
            photos.append({"picture": picture_name, "scan": scan_name})
        sheets.append(_sheet_to_json(sheet, photos))
    index = {
        "format": REPORT_FORMAT,
        "version": report.version,
        "simulated": report.is_simulated,
        "misread": sheets,
    }

    files = {INDEX_NAME: dumps(index).encode(), README_NAME: readme.encode(), **photo_files}
    zipped = io.BytesIO()
    with ZipFile(zipped, "w") as archive:
        for name, data in files.items():
            member = ZipInfo(name)
            member.external_attr = _FILE_ATTRIBUTES
            archive.writestr(member, data, ZIP_DEFLATED)
    return zipped.getvalue()


def as_corrections(answers: Answers) -> list[str]:
    """Return answers as `--set` takes them, such as `B4=lake`."""
    return [correction(mark, value) for mark, value in answers.items()]


def _sheet_to_json(sheet: MisreadSheet, photos: list[dict[str, str | None]]) -> dict[str, Any]:
    given = sheet.given
    return {
        "photos": photos,
        "player": given.player,
        "typed": [*as_corrections(given.typed), *map(forgetting, sorted(given.forgotten))],
        "corrections": as_corrections(given.corrections),
        "read": sheet.read,
        "corrected": sheet.corrected,
    }


def is_report(data: bytes) -> bool:
    """Whether a file is a misreading report, even one that was unpacked and zipped again."""
    try:
        return _folder_of_index(ZipFile(io.BytesIO(data))) is not None
    except _DAMAGE:
        return False


def _folder_of_index(archive: ZipFile) -> str | None:
    """Return the folder in the zip that holds the report: "" for the top, or else "name/"."""
    for name in archive.namelist():
        if name.rpartition("/")[2] == INDEX_NAME:
            return name.removesuffix(INDEX_NAME)
    return None


def report_from_zip(data: bytes, name: str) -> MisreadingReport:
    """Return the report in a zip, or raise VillageError. An error message calls the zip `name`."""
    try:
        archive = ZipFile(io.BytesIO(data))
        folder = _folder_of_index(archive)
        if folder is None:
            raise VillageError(Text("misreading.not_a_report", name=name))
        return _report_in(_Files(archive, folder, name), name)
    except _DAMAGE:
        raise VillageError(Text("misreading.damaged", name=name)) from None


class _Files:
    """Reads the files of one report, and refuses to read too many files or too many bytes."""

    def __init__(self, archive: ZipFile, folder: str, zip_name: str) -> None:
        self._archive = archive
        self._folder = folder
        self._zip_name = zip_name
        self._files_read = 0
        self._bytes_read = 0

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(self._folder + name)
        self._files_read += 1
        self._bytes_read += member.file_size
        if self._bytes_read > MAX_UNPACKED_BYTES:
            raise too_large(self._zip_name, MAX_UNPACKED_BYTES)
        if self._files_read > MAX_ZIP_FILES:
            raise VillageError(Text("misreading.damaged", name=self._zip_name))
        with self._archive.open(member) as file:
            return file.read(member.file_size + 1)

    def json(self, name: str, newest_format: int) -> Any:
        """Return the contents of a JSON file, unless a later release wrote it in a newer format."""
        contents = json.loads(self.read(name))
        found = contents["format"]
        if found > newest_format:
            newer = Text("error.newer", name=self._zip_name, found=found, known=newest_format)
            raise VillageError(newer)
        return contents


def _report_in(files: _Files, name: str) -> MisreadingReport:
    index = files.json(INDEX_NAME, REPORT_FORMAT)
    sheets = tuple(_sheet_from_json(sheet, files) for sheet in index["misread"])
    if not sheets or not all(sheet.photos for sheet in sheets):
        raise VillageError(Text("misreading.damaged", name=name))
    return MisreadingReport(sheets, str(index["version"]), index["simulated"] is True)


def _sheet_from_json(saved: dict[str, Any], files: _Files) -> MisreadSheet:
    photos = []
    for photo in saved["photos"]:
        scan = None
        if photo["scan"]:
            saved_scan = files.json(photo["scan"], SCAN_FORMAT)
            scan = scan_from_json(saved_scan, [None] * len(saved_scan["ways_up"]))
        photos.append(SentPhoto(files.read(photo["picture"]), scan))

    typed, forgotten = _parsed(saved["typed"])
    corrections, _ = _parsed(saved["corrections"])
    player = str(saved["player"]) if saved["player"] else None
    given = GivenAnswers(typed, forgotten, corrections, player)
    return MisreadSheet(tuple(photos), given, dict(saved["read"]), dict(saved["corrected"]))


def _parsed(texts: list[str]) -> tuple[Answers, frozenset[int]]:
    """Return the answers in a list of corrections, and the turns that the list calls forgotten."""
    answers: dict[Mark, Value] = {}
    forgotten: frozenset[int] = frozenset()
    for text in texts:
        try:
            given = parse_set(text)
        except VillageError:
            # The error of `parse_set` talks about the `--set` option. We raise ValueError in its
            # place, which `report_from_zip` reports as a damaged zip.
            raise ValueError(text) from None
        answers |= given.answers
        forgotten |= given.forgotten
    return answers, forgotten
