"""A scored table as one web page that holds its own style, script, font and photos."""

from __future__ import annotations

import base64
import hashlib

from village.reports.template_environment import STATIC, environment
from village.sheet.typefaces import Typeface
from village.table.result import Result
from village.words import Lang


def report_html(results: list[Result], lang: Lang, date: str | None = None) -> str:
    template = environment(lang).get_template("report.html")
    page = template.render(
        results=results,
        date=date,
        photo=_photo_url,
        style=_style(),
        script=_script(),
        policy=report_policy(),
    )
    # A file name may hold characters that UTF-8 cannot encode. They become question marks here.
    return page.encode("utf-8", "replace").decode()


def report_policy() -> str:
    """Return the report's Content Security Policy.

    The policy lets the page use its own style and script, and load nothing from anywhere else.
    """
    return (
        "default-src 'none'; img-src data:; font-src data:; "
        f"style-src 'sha256-{_digest(_style())}'; script-src 'sha256-{_digest(_script())}'"
    )


def _photo_url(result: Result) -> str | None:
    """Return the flattened photo of the sheet as a data URL, or `None` if there is no photo."""
    if not result.view:
        return None
    # This import loads OpenCV, which a report of typed games must not have to wait for.
    from village.reports import photo_crops

    image = photo_crops.snippet(result, photo_crops.whole_box(result))
    if image is None:
        return None
    return "data:image/jpeg;base64," + _base64(photo_crops.jpeg(image))


def _style() -> str:
    style = (STATIC / "village.css").read_text(encoding="utf-8")
    font_url = "data:font/ttf;base64," + _base64(Typeface.DISPLAY.read())
    return f"{style}@font-face {{ font-family: Display; src: url({font_url}); }}"


def _script() -> str:
    return (STATIC / "stepper.js").read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return _base64(hashlib.sha256(text.encode()).digest())


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
