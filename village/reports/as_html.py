"""A scored table as one self-contained web page."""

from __future__ import annotations

import base64
import hashlib

from village.reports.template_environment import STATIC, environment
from village.sheet.typefaces import Typeface
from village.table.result import Result
from village.words import Lang


def _photo(result: Result) -> str | None:
    if not result.view:
        return None
    from village.reports import photo_crops

    image = photo_crops.snippet(result, photo_crops.whole_box(result))
    return (
        None
        if image is None
        else "data:image/jpeg;base64," + base64.b64encode(photo_crops.jpeg(image)).decode()
    )


def _style_and_script() -> list[str]:
    style, script = (
        (STATIC / name).read_text(encoding="utf-8") for name in ("village.css", "stepper.js")
    )
    typeface = base64.b64encode(Typeface.DISPLAY.read()).decode()
    return [
        f"{style}@font-face {{ font-family: Display; src: url(data:font/ttf;base64,{typeface}); }}",
        script,
    ]


def report_policy() -> str:
    """The page may run its own style and script, and load nothing."""
    style, script = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in _style_and_script()
    )
    return f"default-src 'none'; img-src data:; font-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'"


def report_html(results: list[Result], lang: Lang, date: str | None = None) -> str:
    (style, script), template = _style_and_script(), environment(lang).get_template("report.html")
    page = template.render(
        results=results, date=date, photo=_photo, style=style, script=script, policy=report_policy()
    )
    return page.encode("utf-8", "replace").decode()
