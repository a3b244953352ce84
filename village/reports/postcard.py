"""A picture to send to friends: who won, the winner's village, and everyone's points.

From the top, the postcard has a title, a headline, the village, a list of players and the date.
Positions and font sizes are in pixels.
"""

from __future__ import annotations

from village.formats.input_entries import CARD_MARK
from village.game.board import COLUMNS, ROWS
from village.reports import phrases
from village.reports.easel import Canvas, encoded, width_of
from village.reports.picture_names import (
    PictureName,
    handwritten_name,
    headline_face,
    paste_handwriting,
    picture_name,
)
from village.sheet import art
from village.sheet.layout import Box
from village.sheet.typefaces import Face
from village.table.claims import Assurance
from village.table.result import Result
from village.words import Lang, Text, day_in_words

# This is a common width for a picture that is shared from a phone.
WIDTH_PX = 1080
# The height makes the postcard four by five, a shape that chat apps show without cropping it.
HEIGHT_PX = 1350
# The title, the headline and the date are centred here.
CENTRE_PX = WIDTH_PX / 2
# The village is centred in the room between this height and the list of players.
VILLAGE_TOP_PX = 250
# The village's cells are this large, unless a long list of players leaves too little room.
MAX_CELL_PX = 140
# The list shows at most this many players, because each player takes room from the village. The
# footer says how many players were left out.
MAX_PLAYERS = 5
# Each player's bar starts this far below the previous bar.
PLAYER_SPACING_PX = 84
# A bar's height is a little less than the spacing, which leaves a gap between two bars.
BAR_HEIGHT_PX = 72
# The players' bars start here.
BAR_LEFT_PX = 110
# The players' bars end here, with the same margin as on the left.
BAR_RIGHT_PX = 970
# This much room is left under the list of players, for the date.
FOOTER_HEIGHT_PX = 96

# The background is a pale blue sky.
SKY_COLOUR = "#cdeefb"
# The game's name is dark green.
TITLE_COLOUR = "#1c7545"
# A total's status is grey, so that it stands back from the name and the points.
STATUS_COLOUR = "#52616e"
# The first three ranks get gold, silver and bronze.
MEDAL_COLOURS = {1: art.SUN, 2: "#dfe6ec", 3: "#f3bd8e"}
# The clouds keep to the sides of the sky.
CLOUDS_PX = (
    Box(x=-60, y=250, width=200, height=56),
    Box(x=940, y=420, width=220, height=56),
    Box(x=860, y=40, width=170, height=56),
)


def postcard(results: list[Result], lang: Lang, date: str) -> bytes:
    """Return the postcard as a PNG. `results` are one game's sheets, in the order of arrival."""
    players = [result for result in phrases.by_rank(results) if result.game and not result.copy_of]
    listed_players = players[:MAX_PLAYERS]
    names = {
        id(result): picture_name(result, sheet_number, lang)
        for sheet_number, result in enumerate(results, 1)
    }
    headline = phrases.headline(players, lambda result: names[id(result)].text)
    list_top = HEIGHT_PX - FOOTER_HEIGHT_PX - PLAYER_SPACING_PX * len(listed_players)

    canvas = Canvas(WIDTH_PX, HEIGHT_PX, SKY_COLOUR)
    _draw_landscape(canvas, horizon=list_top)
    _draw_heading(canvas, headline.say(lang))
    _draw_village(canvas, players[0], bottom=list_top - 46)
    for index, result in enumerate(listed_players):
        top = list_top + index * PLAYER_SPACING_PX
        _draw_player(canvas, result, names[id(result)], top, lang)
    _draw_footer(canvas, date, len(players) - len(listed_players), lang)
    return encoded(canvas.rgb(HEIGHT_PX), ".png", CARD_MARK)


def _draw_landscape(canvas: Canvas, horizon: float) -> None:
    for cloud in CLOUDS_PX:
        shape = art.rounded(*cloud, radius=28)
        canvas.patch(art.Patch(shape, "white", outlined=False), thick=0)
    far_hill = art.oval(900, horizon + 250, 700, 480)
    canvas.patch(art.Patch(far_hill, "#9fd583", outlined=False), thick=0)
    near_hill = art.oval(300, horizon + 480, 1300, 640)
    canvas.patch(art.Patch(near_hill, "#7cc46f", outlined=False), thick=0)


def _draw_heading(canvas: Canvas, headline: str) -> None:
    canvas.text(CENTRE_PX, 70, "Rolling Village", 54, TITLE_COLOUR, Face.DISPLAY, "center")
    _draw_fitted(canvas, CENTRE_PX, 165, headline, size=88, room=WIDTH_PX - 120, align="center")


def _draw_village(canvas: Canvas, result: Result, bottom: float) -> None:
    assert result.game
    cell_px = min(MAX_CELL_PX, (bottom - VILLAGE_TOP_PX) / ROWS)
    left = (WIDTH_PX - COLUMNS * cell_px) / 2
    top = (VILLAGE_TOP_PX + bottom - ROWS * cell_px) / 2
    # The frame and the scenery are measured in cells. `placed` turns those measures into pixels.
    frame_shape = art.rounded(-0.14, -0.14, COLUMNS + 0.28, ROWS + 0.28, radius=0.3)
    frame = art.Patch(frame_shape, art.CREAM)
    for patch in (frame, *art.scenery(result.game.village)):
        canvas.patch(patch.placed(left, top, cell_px), thick=4)


def _draw_player(canvas: Canvas, result: Result, name: PictureName, top: float, lang: Lang) -> None:
    """Draw a player's bar, with a medal, the name and the points."""
    middle = top + BAR_HEIGHT_PX // 2
    bar_width = BAR_RIGHT_PX - BAR_LEFT_PX
    bar = art.rounded(BAR_LEFT_PX, top, bar_width, BAR_HEIGHT_PX, radius=30)
    canvas.patch(art.Patch(bar, art.CREAM), thick=4)
    _draw_medal(canvas, result.rank, BAR_LEFT_PX + 42, middle)
    figure = phrases.figure_of(result)
    _draw_fitted(canvas, BAR_RIGHT_PX - 30, middle, figure, size=52, room=200, align="right")
    name_left = BAR_LEFT_PX + 90
    handwriting = handwritten_name(result, name)
    if handwriting is None:
        _draw_fitted(canvas, name_left, middle, name.text, size=44, room=360)
    else:
        # The headline may call the winner "Sheet 2", so that name stays beside the picture.
        paste_handwriting(canvas, handwriting, Box(name_left, top + 8, 230, BAR_HEIGHT_PX - 16))
        _draw_fitted(canvas, name_left + 240, middle, name.text, size=30, room=120)
    # Only a total that we recounted in full, and that needed no hint, is shown without a word.
    if result.assurance is not Assurance.COUNTED or result.entry.hints:
        status = _status_text(result).say(lang)
        canvas.text(BAR_RIGHT_PX - 190, middle, status, 26, STATUS_COLOUR, align="right")


def _draw_medal(canvas: Canvas, rank: int | None, x: float, y: float) -> None:
    colour = MEDAL_COLOURS.get(rank or 0, "white")
    disc = art.oval(x, y, 25, 25)
    canvas.patch(art.Patch(disc, colour), thick=3)
    canvas.text(x, y, str(rank or "?"), 32, art.INK, Face.DISPLAY, "center")


def _status_text(result: Result) -> Text:
    if result.entry.hints and result.assurance is Assurance.COUNTED:
        return Text("report.hints_in_short", count=result.entry.hints)
    if result.unchecked_total is not None:
        return Text("page.status_unchecked")
    return Text(f"page.status_{result.assurance or result.status}")


def _draw_footer(canvas: Canvas, date: str, players_left_out: int, lang: Lang) -> None:
    footer = f"{day_in_words(date, lang)} "
    if players_left_out:
        footer += Text("report.more_sheets", count=players_left_out).say(lang)
    canvas.text(CENTRE_PX, HEIGHT_PX - 50, footer, 34, art.INK, Face.DISPLAY, "center")


def _draw_fitted(
    canvas: Canvas,
    x: float,
    y: float,
    text: str,
    size: int,
    room: float,
    align: str = "left",
) -> None:
    """Draw text so that it fits in a width of about `room`.

    Long text shrinks, down to two thirds of `size`. If it is still too long, it is cut short.
    """
    face = headline_face(text)
    full_width = max(1, width_of(text, size, face))
    size_that_fits = int(size * room / full_width)
    smallest_size = size * 2 // 3
    size = max(smallest_size, min(size, size_that_fits))
    while width_of(text, size, face) > room + size / 2:
        text = text[:-2] + "…"
    canvas.text(x, y, text, size, art.INK, face, align)
