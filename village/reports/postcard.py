"""A picture to send to friends: who won, their village, and everyone's points."""

from __future__ import annotations

from village.formats.input_entries import CARD_MARK
from village.game.board import COLUMNS
from village.reports import phrases
from village.reports.easel import Canvas, can_draw, encoded, width_of
from village.reports.picture_names import picture_name
from village.sheet import art
from village.sheet.typefaces import Face
from village.table.claims import Assurance
from village.table.result import Result
from village.words import Lang, Text

# Four by five, which chat apps show whole.
WIDTH, HEIGHT = 1080, 1350
SKY, GREEN, SOFT = "#cdeefb", "#1c7545", "#52616e"
MEDALS = {1: art.SUN, 2: "#dfe6ec", 3: "#f3bd8e"}
MAX_PLAYERS, LINE = 5, 84
LIST_LEFT, LIST_RIGHT = 110, 970


def postcard(results: list[Result], lang: Lang, date: str) -> bytes:
    """A PNG. `results` are those of one game, in the order that they came."""
    players = [result for result in phrases.by_rank(results) if result.game and not result.copy_of]
    names = {
        id(result): picture_name(result, number, lang).text
        for number, result in enumerate(results, 1)
    }
    shown, canvas = players[:MAX_PLAYERS], Canvas(WIDTH, HEIGHT, SKY)
    list_top = HEIGHT - 96 - LINE * len(shown)
    _landscape(canvas, list_top)
    canvas.text(WIDTH / 2, 70, "Rolling Village", 54, GREEN, Face.DISPLAY, "center")
    headline = phrases.headline(players, lambda result: names[id(result)]).say(lang)
    _fitted(canvas, WIDTH / 2, 165, headline, 88, WIDTH - 120, "center")
    _village(canvas, players[0], 250, list_top - 46)
    for place, result in enumerate(shown):
        _player(canvas, result, names[id(result)], list_top + place * LINE, lang)
    more = len(players) - len(shown)
    footer = [date, Text("report.more_sheets", count=more).say(lang) if more else ""]
    canvas.text(WIDTH / 2, HEIGHT - 50, " ".join(footer), 34, art.INK, Face.DISPLAY, "center")
    return encoded(canvas.rgb(HEIGHT), ".png", CARD_MARK)


def _fitted(
    canvas: Canvas, x: float, y: float, text: str, size: int, room: float, align: str = "left"
) -> None:
    """Smaller if it is long, and then cut short."""
    face = Face.DISPLAY if can_draw(text, Face.DISPLAY) else Face.BOLD
    size = max(size * 2 // 3, min(size, int(size * room / max(1, width_of(text, size, face)))))
    while width_of(text, size, face) > room + size / 2:
        text = text[:-2] + "…"
    canvas.text(x, y, text, size, art.INK, face, align)


def _landscape(canvas: Canvas, horizon: float) -> None:
    for x, y, width in ((-60, 250, 200), (940, 420, 220), (860, 40, 170)):
        canvas.patch(art.Patch(art.rounded(x, y, width, 56, 28), "white", outlined=False), 0)
    canvas.patch(art.Patch(art.oval(900, horizon + 250, 700, 480), "#9fd583", outlined=False), 0)
    canvas.patch(art.Patch(art.oval(300, horizon + 480, 1300, 640), "#7cc46f", outlined=False), 0)


def _village(canvas: Canvas, result: Result, top: float, bottom: float) -> None:
    assert result.game
    cell = min(140, (bottom - top) / 5)
    left, top = (WIDTH - COLUMNS * cell) / 2, (top + bottom - 5 * cell) / 2
    frame = art.Patch(art.rounded(-0.14, -0.14, COLUMNS + 0.28, 5.28, 0.3), art.CREAM)
    for patch in (frame, *art.scenery(result.game.village)):
        canvas.patch(patch.placed(left, top, cell), 4)


def _player(canvas: Canvas, result: Result, name: str, top: float, lang: Lang) -> None:
    """A total that is not certain says so."""
    middle, figure = top + 36, phrases.figure_of(result)
    canvas.patch(
        art.Patch(art.rounded(LIST_LEFT, top, LIST_RIGHT - LIST_LEFT, 72, 30), art.CREAM), 4
    )
    canvas.patch(
        art.Patch(art.oval(LIST_LEFT + 42, middle, 25, 25), MEDALS.get(result.rank or 0, "white")),
        3,
    )
    canvas.text(
        LIST_LEFT + 42, middle, str(result.rank or "?"), 32, art.INK, Face.DISPLAY, "center"
    )
    _fitted(canvas, LIST_RIGHT - 30, middle, figure, 52, 200, "right")
    _fitted(canvas, LIST_LEFT + 90, middle, name, 44, 360)
    if result.assurance is not Assurance.COUNTED:
        key = (
            f"page.status_{result.assurance or result.status}"
            if result.unchecked_total is None
            else "page.status_unchecked"
        )
        canvas.text(LIST_RIGHT - 190, middle, Text(key).say(lang), 26, SOFT, align="right")
