"""The routes that only show things. They are plain functions, so each runs in a thread and blocks no other."""

from __future__ import annotations

import io
from collections.abc import Callable

import segno
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from village.reports import as_json, snippets
from village.reports.as_csv import table_csv
from village.reports.as_html import report_html, report_policy
from village.reports.card import score_card
from village.sheet.pages import Paper, plan_page
from village.sheet.pdf import sheet_pdf
from village.table.turns import instructions, next_turn
from village.web.site import lang_of, marks_named, page, scored, site_of
from village.web.store import NotFound


def _download(data: bytes, name: str, media_type: str) -> Response:
    """`name` is never made from a user's text. Over plain HTTP, Chrome blocks a PDF or a page unless it is shown."""
    shown = media_type in ("application/pdf", "text/html")
    headers = {"Content-Disposition": f'{"inline" if shown else "attachment"}; filename="{name}"'}
    if media_type == "text/html":
        headers["Content-Security-Policy"] = f"{report_policy()}; frame-ancestors 'none'"
    return Response(data, media_type=media_type, headers=headers)


def home(request: Request) -> Response:
    return page(request, "home.html", tables=site_of(request).store.listings())


def blank_sheet(request: Request) -> Response:
    paper = Paper.LETTER if request.query_params.get("paper") == Paper.LETTER else Paper.A4
    layout = plan_page(paper, 2 if request.query_params.get("per_page") == "2" else 1)
    return _download(sheet_pdf(layout, 1, lang_of(request)), f"village-{paper}.pdf", "application/pdf")


def table(request: Request) -> Response:
    found = scored(request)
    return page(
        request,
        "table.html",
        table=found.table,
        results=list(found.results.values()),
        link=found.link,
        next_turn=next_turn(found.table.played),
        instructions=instructions,
        lan=bool(site_of(request).lan_address),
        unread="unread" in request.query_params,
    )


def version(request: Request) -> Response:
    return PlainTextResponse(str(site_of(request).store.version(request.path_params["table"])))


def invitation(request: Request) -> Response:
    site, table_id = site_of(request), request.path_params["table"]
    site.store.version(table_id)
    if not site.lan_address:
        raise NotFound
    out = io.BytesIO()
    segno.make(f"{site.lan_address}/tables/{table_id}?token={site.token}").save(
        out, kind="svg", light="white", omitsize=True
    )
    return Response(out.getvalue(), media_type="image/svg+xml")


def export(request: Request) -> Response:
    found, lang, kind = scored(request), lang_of(request), request.path_params["kind"]
    results = list(found.results.values())
    makers: dict[str, tuple[str, Callable[[], bytes]]] = {
        "json": ("application/json", lambda: as_json.dumps(as_json.record(results, lang)).encode()),
        "csv": ("text/csv", lambda: table_csv(results, lang)),
        "html": ("text/html", lambda: report_html(results, lang).encode()),
        "png": ("image/png", lambda: score_card(results, lang, ".png")),
    }
    if kind not in makers or not results:
        raise NotFound
    media_type, make = makers[kind]
    return _download(make(), f"village-{found.table.id}.{kind}", media_type)


def sheet(request: Request) -> Response:
    found = scored(request)
    result, correcting = found.result(request.path_params["sheet"]), "correcting" in request.query_params
    return page(
        request,
        "sheet.html",
        table=found.table,
        result=result,
        link=found.link,
        twin=found.twin(result),
        correcting=correcting,
    )


def mark(request: Request) -> Response:
    found, marks = scored(request), marks_named(request.path_params["mark"])
    result = found.result(request.path_params["sheet"])
    if result.game and marks[0].cell and not result.game.village.cells[marks[0].at]:
        marks = sorted(marks)[:1]
    return page(request, "mark.html", table=found.table, result=result, link=found.link, mark=marks[0], marks=marks)


def crop(request: Request) -> Response:
    result, name = scored(request).result(request.path_params["sheet"]), request.path_params["name"]
    box = {"name": snippets.NAME_BOX, "whole": snippets.whole_box(result)}.get(name) or snippets.box_of(
        marks_named(name)[0]
    )
    image = snippets.snippet(result, box, 0.6 if name == "name" else 2)
    if not image:
        raise NotFound
    return Response(snippets.jpeg(image), media_type="image/jpeg")
