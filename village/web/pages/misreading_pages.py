"""The page "Report a misreading", and the zip that it offers. Nothing here sends anything.

Each route leaves the player's name out of the report, unless its address has the flag `keep_name`.
"""

from __future__ import annotations

from starlette.responses import Response

from village.formats.misreading_zip import MisreadingReport
from village.reading.scan import Scan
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
from village.web.at_table import AtTable
from village.web.pages.downloads import download
from village.web.pages.table_pages import render_at_table
from village.web.results.saved_scoring import Scored
from village.web.site import Visit
from village.web.store.saved_tables import NotFound

# The file's name holds no date and no id, since the file is meant to be published.
ZIP_NAME = "village-report.zip"


def offer(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show what the report would hold, with the very pictures that would be in it."""
    scored = visit.scored(table_id)
    result = scored.result(sheet_id)
    scans = _scans(visit, scored, sheet_id)
    keep_name = visit.has("keep_name")
    given = given_answers(result, keep_name)
    return render_at_table(
        AtTable(visit, scored, sheet_id),
        "misreading.html",
        result=result,
        keep_name=keep_name,
        has_a_name=bool(result.entry.player or scans[-1].layout),
        missing=what_is_missing(result, given),
        photo_count=len(scans),
        contents=contents(given, Shown.of(scans[-1], keep_name), len(scans)),
    )


def picture(visit: Visit, table_id: str, sheet_id: str, number: str) -> Response:
    """Return one of the report's pictures. They are numbered from 1."""
    scored = visit.scored(table_id)
    scans = _scans(visit, scored, sheet_id)
    scans_by_number = {str(place): scan for place, scan in enumerate(scans, 1)}
    if number not in scans_by_number:
        raise NotFound
    photo = sent_photo(scans_by_number[number], scored.result(sheet_id), visit.has("keep_name"))
    return Response(photo.jpeg, media_type="image/jpeg")


def zip_file(visit: Visit, table_id: str, sheet_id: str) -> Response:
    scored = visit.scored(table_id)
    result = scored.result(sheet_id)
    scans = _scans(visit, scored, sheet_id)
    keep_name = visit.has("keep_name")
    given = given_answers(result, keep_name)
    photos = [sent_photo(scan, result, keep_name) for scan in scans]
    report = MisreadingReport((misread_sheet(result, photos, given),))
    lines = contents(given, Shown.of(scans[-1], keep_name), len(scans))
    return download(zip_with_readme(report, lines, visit.lang), ZIP_NAME, "application/zip")


def _scans(visit: Visit, scored: Scored, sheet_id: str) -> list[Scan]:
    """Return the scans of a sheet's photos. Raises NotFound if there is no photo to report."""
    photos = scored.table.sheet(sheet_id).photos
    if not photos:
        raise NotFound
    return without_strangers([visit.site.scorer.scan(photo) for photo in photos])
