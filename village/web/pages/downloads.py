"""The routes that give a file: blank sheets, typefaces, exports, crops and the invitation."""

from __future__ import annotations

import io
from collections.abc import Callable

from starlette.responses import Response

from village.formats import record_writer
from village.reports import photo_crops
from village.reports.as_csv import table_csv
from village.reports.as_html import report_html, report_policy
from village.reports.phrases import by_rank
from village.sheet.layout import GRID
from village.sheet.pages import Paper, plan_page
from village.sheet.typefaces import Typeface
from village.table.ranking.ranks import ranked
from village.table.result import Result
from village.web.site import Visit, mark_named
from village.web.store.saved_tables import NotFound
from village.words import Lang


def _download(data: bytes, name: str, media_type: str) -> Response:
    """`name` is never made from a user's text. Over plain HTTP, Chrome blocks a PDF or a page unless it is shown."""
    shown = media_type in ("application/pdf", "text/html")
    headers = {"Content-Disposition": f'{"inline" if shown else "attachment"}; filename="{name}"'}
    if media_type == "text/html":
        headers["Content-Security-Policy"] = f"{report_policy()}; frame-ancestors 'none'"
    elif media_type == "application/pdf":
        # WebKit holds its own viewer to the page's policy, and without its styles shows the PDF at 304 × 154.
        headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return Response(data, media_type=media_type, headers=headers)


def blank_sheet(visit: Visit) -> Response:
    from village.sheet.pdf import sheet_pdf
    from village.sheet.rules_pdf import rules_pdf

    paper = Paper.LETTER if visit.form.get("paper") == Paper.LETTER else Paper.A4
    layout = plan_page(paper, 2 if visit.form.get("per_page") == "2" else 1)
    make, name = (rules_pdf, "village-rules") if visit.has("rules") else (sheet_pdf, "village")
    return _download(make(layout, 1, visit.lang), f"{name}-{paper}.pdf", "application/pdf")


def typeface(visit: Visit, name: str) -> Response:
    if name not in list(Typeface):
        raise NotFound
    return Response(
        Typeface(name).read(), media_type="font/ttf", headers={"Cache-Control": "max-age=604800"}
    )


def invitation(visit: Visit, table: str) -> Response:
    import segno

    site = visit.site
    site.store.version(table)
    if not site.lan_address:
        raise NotFound
    out = io.BytesIO()
    segno.make(f"{site.lan_address}/tables/{table}?token={site.token}").save(
        out, kind="svg", light="white", omitsize=True
    )
    return Response(out.getvalue(), media_type="image/svg+xml")


def export(visit: Visit, table: str, kind: str) -> Response:
    from village.reports.score_card import score_card

    found, lang = visit.scored(table), visit.lang
    results, date = by_rank(list(found.results.values())), found.table.date
    makers: dict[str, tuple[str, Callable[[], bytes]]] = {
        "json": ("application/json", lambda: _record(results, lang, date)),
        "csv": ("text/csv", lambda: table_csv(results, lang, date)),
        "html": ("text/html", lambda: report_html(results, lang, date).encode()),
        "png": ("image/png", lambda: score_card(results, lang, ".png", date)),
    }
    if kind not in makers or not results:
        raise NotFound
    media_type, make = makers[kind]
    return _download(make(), f"village-{date}-{found.table.id}.{kind}", media_type)


def _record(results: list[Result], lang: Lang, date: str) -> bytes:
    """The page ranks only finished sheets. A record has the ranks that scoring it again will give."""
    return record_writer.dumps(
        {**record_writer.record(ranked(results), lang), "date": date}
    ).encode()


def postcard(visit: Visit, table: str) -> Response:
    from village.reports.postcard import postcard

    found = visit.scored(table)
    if not found.players:
        raise NotFound
    date = found.table.date
    return _download(
        postcard(found.players, visit.lang, date), f"village-{date}-podium.png", "image/png"
    )


def crop(visit: Visit, table: str, sheet: str, name: str) -> Response:
    result = visit.scored(table).result(sheet)
    named = {"name": photo_crops.NAME_BOX, "whole": photo_crops.whole_box(result), "village": GRID}
    box = named.get(name) or photo_crops.box_of(result, mark_named(name))
    image = photo_crops.snippet(
        result, box, {"name": 0.6, "village": 0}.get(name, photo_crops.MARGIN_MM)
    )
    if image is None:
        raise NotFound
    return Response(photo_crops.jpeg(image), media_type="image/jpeg")
