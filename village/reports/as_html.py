"""A scored table as one web page that holds its own style, script, font and photos."""

from __future__ import annotations

import base64
import hashlib

from village.array_type import Array
from village.reports.phrases import by_rank, in_games
from village.reports.standings_phrases import game_title
from village.reports.template_environment import STATIC, environment
from village.sheet.layout import GRID
from village.sheet.typefaces import Typeface
from village.table.ranking.pile_standings import pile_standings
from village.table.result import Result
from village.words import Lang, Text, day_in_words


def report_html(results: list[Result], lang: Lang, date: str | None = None) -> str:
    """Return the report. Its sheets, and so its printed pages, keep the order of `results`."""
    template = environment(lang).get_template("report.html")
    pile = pile_standings(results)
    page = template.render(
        results=results,
        places={result.file_label: place for place, result in enumerate(results)},
        pile=pile,
        game_headings=[Text("report.game_number", game=n).say(lang) for n in pile.game_numbers],
        rankings=_rankings(results),
        date=date and day_in_words(date, lang),
        photo=_photo_url,
        village_photo=_village_photo_url,
        handwriting=_handwriting_url,
        style=_style(),
        script=_script(),
        policy=report_policy(),
    )
    # A file name may hold characters that UTF-8 cannot encode. They become question marks here.
    return page.encode("utf-8", "replace").decode()


def _rankings(results: list[Result]) -> list[tuple[Text, list[Result]]]:
    """Return the title and the sheets of each ranking: one for each game, or else one for all."""
    if not in_games(results):
        return [(Text("page.ranking"), results)]
    by_game: dict[int | None, list[Result]] = {}
    for result in by_rank(results):
        by_game.setdefault(result.game_number, []).append(result)
    return [
        (game_title(sheets) if number else Text("report.other_sheets"), sheets)
        for number, sheets in by_game.items()
    ]


def report_policy() -> str:
    """Return the report's Content Security Policy.

    The policy lets the page use its own style and script, and load nothing from anywhere else.
    """
    return (
        "default-src 'none'; img-src data:; font-src data:; "
        f"style-src 'sha256-{_digest(_style())}'; script-src 'sha256-{_digest(_script())}'"
    )


# Each of the next three functions returns a data URL, or `None` if the sheet has no such picture.
# They import `photo_crops` late, because a report of typed games must not wait for OpenCV to load.
def _photo_url(result: Result) -> str | None:
    if not result.view:
        return None
    from village.reports import photo_crops

    return _data_url(photo_crops.snippet(result, photo_crops.whole_box(result)))


def _village_photo_url(result: Result) -> str | None:
    if not result.view:
        return None
    from village.reports import photo_crops

    # The page lays its own frame of the grid around this crop, so there must be no margin.
    return _data_url(photo_crops.snippet(result, GRID, margin_mm=0))


def _handwriting_url(result: Result) -> str | None:
    if result.entry.player or not result.view:
        return None
    from village.reports import photo_crops

    if not photo_crops.shows_a_name(result):
        return None
    return _data_url(photo_crops.name_picture(result))


def _data_url(image: Array | None) -> str | None:
    from village.reports.photo_crops import jpeg

    return None if image is None else "data:image/jpeg;base64," + _base64(jpeg(image))


def _style() -> str:
    files = (STATIC / "village.css", STATIC / "html_report.css")
    style = "".join(file.read_text(encoding="utf-8") for file in files)
    font_url = "data:font/ttf;base64," + _base64(Typeface.DISPLAY.read())
    return f"{style}@font-face {{ font-family: Display; src: url({font_url}); }}"


def _script() -> str:
    return (STATIC / "stepper.js").read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return _base64(hashlib.sha256(text.encode()).digest())


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
