"""What `--report` does: it picks the misread sheets, writes their zip, and says what it holds."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from village.array_type import Array
from village.disk import write_atomically
from village.formats.misreading_zip import MisreadingReport, SentPhoto
from village.limits import MAX_PHOTO_BYTES
from village.reports.misreading.report_contents import (
    given_answers,
    misread_sheet,
    sent_photo,
    without_strangers,
)
from village.reports.misreading.report_summary import (
    Shown,
    contents,
    what_is_missing,
    zip_with_readme,
)
from village.reports.misreading.shared_picture import jpeg_without_metadata, picture_by_markers
from village.scanner.decode.photo_file import open_pictures
from village.scanner.pipeline import WORKING_PX
from village.table.entry import Typed
from village.table.result import Result
from village.terminal.gather_entries import Origin
from village.terminal.read_files import read_bytes
from village.words import Lang, Text, VillageError

# A sheet's result, and what the sheet was made from.
_Sheet = tuple[Result, Origin]


@dataclass(frozen=True)
class ReportOptions:
    """The options `--report`, `--keep-name` and `--whole-photo`."""

    path: Path
    keep_name: bool
    whole_photo: bool


def write_report(
    results: Sequence[Result], origins: Sequence[Origin], options: ReportOptions, lang: Lang
) -> list[Text]:
    """Write the zip, and return the lines that tell the user what it holds and where to send it."""
    sheets = []
    all_contents = []
    told = []
    for result, origin in _chosen_sheets(list(zip(results, origins, strict=True))):
        given = given_answers(result, options.keep_name, origin.typed)
        photos, shown = _photos_of(result, origin, options)
        sheets.append(misread_sheet(result, photos, given))
        lines = contents(given, shown, len(photos))
        all_contents += lines
        told.append(Text("misreading.holds", path=options.path, sheet=result.file_label))
        told += [Text("misreading.item", text=line) for line in lines]
        if missing := what_is_missing(result, given):
            told.append(missing)

    report = MisreadingReport(tuple(sheets))
    write_atomically(options.path, zip_with_readme(report, all_contents, lang))
    return [*told, Text("misreading.left_out"), Text("misreading.where_to_send")]


def _chosen_sheets(sheets: list[_Sheet]) -> list[_Sheet]:
    """Return the only photographed sheet, or else the sheets that the user has corrected.

    If there are several sheets and none is corrected, we raise VillageError and do not guess. A
    wrong guess would publish another player's sheet.
    """
    photographed = [sheet for sheet in sheets if not isinstance(sheet[0].entry.content, Typed)]
    if not photographed:
        raise VillageError(Text("misreading.needs_a_photo", name=sheets[0][0].entry.source))
    if len(photographed) == 1:
        return photographed

    corrected = [
        (result, origin)
        for result, origin in photographed
        if given_answers(result, keep_name=False, typed=origin.typed).corrections
    ]
    if not corrected:
        example = f"{photographed[0][0].file_label}:B4=lake"
        raise VillageError(Text("misreading.which_sheet", example=example))
    return corrected


def _photos_of(
    result: Result, origin: Origin, options: ReportOptions
) -> tuple[list[SentPhoto], Shown]:
    """Return the photos to send of one sheet, and how much they show."""
    keep_name = options.keep_name
    if options.whole_photo:
        return [_whole_photo(result, origin, keep_name)], Shown.WHOLE_PHOTO
    if origin.scans:
        scans = without_strangers(origin.scans)
        photos = [sent_photo(scan, result, keep_name) for scan in scans]
        return photos, Shown.of(scans[-1], keep_name)

    picture = picture_by_markers(_pixels_of_only_sheet(result), keep_name)
    if not picture:
        raise VillageError(Text("misreading.not_found", name=result.entry.source))
    return [SentPhoto(picture, scan=None)], Shown.of(None, keep_name)


def _whole_photo(result: Result, origin: Origin, keep_name: bool) -> SentPhoto:
    if len(origin.scans) > 1:
        raise VillageError(Text("misreading.not_alone", name=result.entry.source))
    picture = jpeg_without_metadata(_pixels_of_only_sheet(result))
    scan = sent_photo(origin.scans[0], result, keep_name).scan if origin.scans else None
    return SentPhoto(picture, scan)


def _pixels_of_only_sheet(result: Result) -> Array:
    """Read a sheet's photo from its file again. The file must hold nothing but that one sheet."""
    source = result.entry.source
    not_alone = VillageError(Text("misreading.not_alone", name=source))
    no_photo = VillageError(Text("misreading.needs_a_photo", name=source))
    if result.entry.place_in_file:
        raise not_alone
    # We cannot open the source again if the photo came from inside a zip or through a pipe. Such a
    # photo has an `identity`, because it was scanned, and we ask for it as a file of its own. A
    # source with no `identity` was never scanned at all. We use `os.path.isfile` because
    # `Path.is_file` would raise on a very long name.
    if not os.path.isfile(source):  # noqa: PTH113
        raise not_alone if result.entry.identity else no_photo
    try:
        pictures = open_pictures(read_bytes(source, MAX_PHOTO_BYTES), source)
        if len(pictures) == 1:
            return pictures[0].pixels(WORKING_PX)
    except VillageError:
        raise no_photo from None
    raise not_alone
