"""A scored table as one self-contained web page."""

from __future__ import annotations

import base64
import hashlib

from village.reports.views import STATIC, environment
from village.table.result import Result
from village.words import Lang


def _photo(result: Result) -> str | None:
    if not result.view:
        return None
    from village.reports import snippets

    image = snippets.snippet(result, snippets.whole_box(result))
    return "data:image/jpeg;base64," + base64.b64encode(snippets.jpeg(image)).decode() if image else None


def report_html(results: list[Result], lang: Lang) -> str:
    style, script = ((STATIC / name).read_text(encoding="utf-8") for name in ("village.css", "stepper.js"))
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    policy = f"default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
    template = environment(lang).get_template("report.html")
    page = template.render(results=results, photo=_photo, style=style, script=script, policy=policy)
    return page.encode("utf-8", "replace").decode()
