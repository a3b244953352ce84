"""The routes that give a file: typefaces, exports, crops and the invitation."""

from __future__ import annotations

import io

from starlette.responses import Response

from village.formats import json_record_writer
from village.reports import photo_crops
from village.reports.as_csv import table_csv
from village.reports.as_html import report_html, report_policy
from village.reports.phrases import by_rank
from village.sheet.layout import GRID
from village.sheet.typefaces import Typeface
from village.table.entry import Entry
from village.table.ranking.ranks import ranked
from village.table.result import Result
from village.web.site import Visit, mark_named
from village.web.store.saved_tables import NotFound
from village.words import Lang

# A browser may keep a typeface for a week, since our typefaces hardly ever change.
TYPEFACE_KEPT_S = 7 * 24 * 3600


def typeface(visit: Visit, name: str) -> Response:
    if name not in list(Typeface):
        raise NotFound
    headers = {"Cache-Control": f"max-age={TYPEFACE_KEPT_S}"}
    return Response(Typeface(name).read(), media_type="font/ttf", headers=headers)


def invitation(visit: Visit, table_id: str) -> Response:
    """Return a QR code that brings another phone to this table.

    This raises `NotFound` unless the server is open to a network.
    """
    import segno

    site = visit.site
    # This raises `NotFound` if there is no such table.
    site.store.version(table_id)
    if not site.lan_address:
        raise NotFound
    link = f"{site.lan_address}/tables/{table_id}?token={site.token}"
    svg = io.BytesIO()
    segno.make(link).save(svg, kind="svg", light="white", omitsize=True)
    return Response(svg.getvalue(), media_type="image/svg+xml")


def export(visit: Visit, table_id: str, kind: str) -> Response:
    """Return the table's results as a `json`, `csv`, `html` or `png` file.

    The best sheet comes first. Only the `html` report gets the sheets in the order in which they
    arrived, because it prints as pages that a teacher hands back in the order of the pile.
    """
    from village.reports.score_card import score_card

    scored = visit.scored(table_id)
    results = by_rank(list(scored.results.values()))
    if not results:
        raise NotFound
    lang = visit.lang
    date = scored.table.date
    file_name = f"village-{date}-{scored.table.id}.{kind}"
    if kind == "json":
        return download(_game_record(results, lang, date), file_name, "application/json")
    if kind == "csv":
        return download(table_csv(results, lang, date), file_name, "text/csv")
    if kind == "html":
        report = report_html(list(scored.results.values()), lang, date)
        return download(report.encode(), file_name, "text/html")
    if kind == "png":
        return download(score_card(results, lang, ".png", date), file_name, "image/png")
    raise NotFound


def _game_record(results: list[Result], lang: Lang, date: str) -> bytes:
    """Return the game record as JSON.

    The page ranks only finished sheets. `village score` also ranks unfinished sheets, so we rank
    the results again in that way. The record's ranks then stay the same when `village score` reads
    the record.
    """
    record = json_record_writer.record(ranked(results), lang)
    return json_record_writer.dumps({**record, "date": date}).encode()


def postcard(visit: Visit, table_id: str) -> Response:
    """Return a picture of the podium, for the players to share."""
    from village.reports.postcard import postcard

    scored = visit.scored(table_id)
    if not scored.players:
        raise NotFound
    date = scored.table.date
    png = postcard(scored.players, visit.lang, date)
    return download(png, f"village-{date}-podium.png", "image/png")


def crop(visit: Visit, table_id: str, sheet_id: str, name: str) -> Response:
    """Return a part of a sheet's photo, with its perspective corrected, as a JPEG.

    The argument `name` says which part: "village" for the grid, "whole" for everything that was
    read, or else one mark, such as "drawing-9".
    """
    result = visit.scored(table_id).result(sheet_id)
    if name == "village":
        # The page lays its own drawing of the grid over this crop, so there must be no margin.
        image = photo_crops.snippet(result, GRID, margin_mm=0)
    elif name == "whole":
        image = photo_crops.snippet(result, photo_crops.whole_box(result))
    else:
        box_mm = photo_crops.box_of(result, mark_named(name))
        image = photo_crops.snippet(result, box_mm)
    if image is None:
        raise NotFound
    return Response(photo_crops.jpeg(image), media_type="image/jpeg")


def handwritten_name(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Return the part of a sheet's photo that shows its name box, as a JPEG.

    A list of games shows such pictures from many tables. So unlike `crop`, this function does not
    score the table, which would be slow.
    """
    photos = visit.store.table(table_id).sheet(sheet_id).photos
    if not photos:
        raise NotFound
    scan = visit.site.scorer.as_one(photos)
    image = photo_crops.name_picture(Result(Entry("", scan), view=scan.views[0]))
    if image is None:
        raise NotFound
    return Response(photo_crops.jpeg(image), media_type="image/jpeg")


def download(data: bytes, file_name: str, media_type: str) -> Response:
    """Return a file as a response. `file_name` is not escaped, so it must hold no user's text."""
    # Over plain HTTP, Chrome blocks the download of a PDF or a web page, but it does show them.
    is_shown = media_type in ("application/pdf", "text/html")
    disposition = "inline" if is_shown else "attachment"
    headers = {"Content-Disposition": f'{disposition}; filename="{file_name}"'}
    if media_type == "text/html":
        headers["Content-Security-Policy"] = f"{report_policy()}; frame-ancestors 'none'"
    elif media_type == "application/pdf":
        # WebKit applies our Content-Security-Policy to its own PDF viewer. The default policy in
        # `guard.py` blocks the viewer's styles, and the PDF is then shown at only 304 × 154 pixels.
        headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return Response(data, media_type=media_type, headers=headers)
