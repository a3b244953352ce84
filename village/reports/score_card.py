"""A score card to check: each village and its turns, beside the flattened photo with what was read drawn over it."""

from __future__ import annotations

import numpy as np

from village.array_type import Array
from village.formats.input_entries import CARD_MARK
from village.formats.record_writer import turn_letters
from village.game.board import CELLS, COLUMNS, POINTS, ROW_SUMS, Project
from village.game.marks import Field, Mark, Value
from village.game.rules import TURNS
from village.reports import coach_phrases, photo_crops, phrases
from village.reports.easel import Canvas, encoded, width_of
from village.reports.picture_names import picture_name
from village.sheet import art
from village.sheet.layout import Box
from village.sheet.symbols import COLOURS, OUTLINES
from village.sheet.typefaces import Face
from village.table import basis_notes
from village.table.result import Result
from village.words import Lang, Text

PAD, CELL, COLUMN_WIDTH, PHOTO_WIDTH = 30, 80, 540, 690
PAPER, INK, SOFT, ALERT = "#fbf8f1", "#1d3540", "#5b727b", "#b3126b"
LIST_COLOURS = {Field.ROLL: "#1f6fb8", Field.SCORE: "#25703c", Field.TOTAL: "#8f520f"}
# More sheets than a table seats would make a picture too tall to open; the card says how many it left out.
MAX_SHEETS = 12
# More remarks than this would not fit under a sheet's turns.
MAX_REMARKS = 12


def score_card(results: list[Result], lang: Lang, suffix: str, date: str | None = None) -> bytes:
    """The best sheet first, in the format that `suffix` names."""
    scored = [result for result in phrases.by_rank(results) if result.game]
    numbers = {id(result): number for number, result in enumerate(results, 1)}
    panels = [
        _panel(result, numbers[id(result)], lang, len(scored) > 1) for result in scored[:MAX_SHEETS]
    ]
    footer = Canvas(COLUMN_WIDTH, 44, PAPER)
    more = (
        Text("report.more_sheets", count=len(scored) - MAX_SHEETS).say(lang)
        if len(scored) > MAX_SHEETS
        else ""
    )
    footer.text(PAD, 18, "  ".join(filter(None, ["Rolling Village", date, more])), 15, SOFT)
    panels.append(footer.rgb(44))
    width = max(panel.shape[1] for panel in panels)
    card = np.vstack(
        [np.pad(panel, ((0, 0), (0, width - panel.shape[1]), (0, 0)), "edge") for panel in panels]
    )
    return encoded(card, suffix, CARD_MARK)


def _lines(text: str, size: int, width: float) -> list[str]:
    lines = [""]
    for piece in (
        word[at : at + 16] + " " * (at + 16 >= len(word))
        for word in text.split()
        for at in range(0, len(word), 16)
    ):
        if width_of(lines[-1] + piece.rstrip(), size) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def _symbol(canvas: Canvas, project: Project, x: float, y: float, side: float) -> None:
    points = [(x + u * side, y + v * side) for u, v in OUTLINES[project]]
    canvas.outline(points, COLOURS[project], max(2, round(side / 11)))


def _title(canvas: Canvas, result: Result, number: int, lang: Lang, ranked: bool) -> None:
    """A name that the font cannot draw is shown as the player wrote it, or else as the sheet's number."""
    name, room = (
        picture_name(result, number, lang),
        470 - 38 * len(phrases.figure_of(result)),
    )
    title = f"{result.rank}. " if ranked and result.rank else ""
    title += name.text
    if name.is_fallback:
        left = PAD + width_of(title, 26, face=Face.BOLD) + 12
        if (written := photo_crops.snippet(result, photo_crops.NAME_BOX, 0)) is not None:
            scale = min((PAD + room - left) / written.shape[1], 44 / len(written))
            canvas.paste(written, left, 52 - scale * len(written) / 2, scale)
    while width_of(title, 26, face=Face.BOLD) > room:
        title = title[:-2] + "…"
    canvas.text(PAD, 52, title, 26, INK, face=Face.BOLD)


def _panel(result: Result, number: int, lang: Lang, ranked: bool) -> Array:
    game, breakdown = result.game, result.breakdown
    assert game and breakdown
    photo = photo_crops.snippet(result, photo_crops.whole_box(result))
    canvas = Canvas(COLUMN_WIDTH + (0 if photo is None else PHOTO_WIDTH + 10), 1600, PAPER)
    _title(canvas, result, number, lang, ranked)
    canvas.text(PAD, 88, phrases.status_text(result).say(lang), 18, SOFT)
    canvas.text(
        COLUMN_WIDTH - PAD, 66, phrases.figure_of(result), 58, INK, face=Face.DISPLAY, align="right"
    )

    turns = turn_letters(game, breakdown)
    for patch in art.scenery(game.village):
        canvas.patch(patch.placed(PAD, 120, CELL), 2)
    for row, sums in ROW_SUMS.items():
        for place, total in enumerate(sums):
            y = 120 + (row + 0.5) * CELL + 18 * place - 9 * (len(sums) - 1)
            canvas.text(13, y, str(total), 15, INK, Face.DISPLAY, "center")
    for cell in CELLS:
        x, y = PAD + cell % COLUMNS * CELL, 120 + cell // COLUMNS * CELL
        canvas.text(x + CELL - 13, y + 15, str(POINTS[cell] or ""), 17, INK, Face.DISPLAY, "center")
        canvas.text(x + CELL - 11, y + CELL - 13, turns[cell].strip("?."), 13, INK, align="center")

    points = {turn.number: basis_notes.span(turn.points_range) for turn in breakdown.turns}
    tiles = [
        (Text("game.turn", turn=turn), points.get(turn, "?"), phrases.check_of(result, turn))
        for turn in TURNS[1:]
    ]
    tiles.append((Text("report.squares"), str(breakdown.square_points), None))
    for place, (name, value, check) in enumerate(tiles):
        x, y = PAD + place % 5 * 96, 540 + place // 5 * 76
        canvas.box(x + 2, y, 92, 70, "white", "#c9d2d3")
        canvas.text(x + 48, y + 13, name.say(lang), 14, SOFT, align="center")
        canvas.text(
            x + 48, y + 37, value, 24 if len(value) < 4 else 20, INK, face=Face.BOLD, align="center"
        )
        canvas.text(x + 48, y + 59, check.say(lang) if check else "", 13, SOFT, align="center")

    remarks = [
        phrases.estimate_text(result),
        *basis_notes.basis_texts(result),
        *result.notes,
        Text("report.lists_on_card") if result.view and result.view.places else None,
        *phrases.question_texts(result),
        *(found.text for found in breakdown.slips),
        *(coach_phrases.headline(result.coaching) if result.coaching else ()),
        *phrases.hindsight_texts(result)[:2],
    ]
    bottom = 712.0
    for remark in list(filter(None, remarks))[:MAX_REMARKS]:
        for line in _lines(remark.say(lang), 15, COLUMN_WIDTH - 2 * PAD):
            canvas.text(PAD, bottom, line, 15, INK)
            bottom += 21
        bottom += 8
    if photo is not None:
        _overlay(canvas, result, photo)
    return canvas.rgb(int(max(bottom, 0 if photo is None else len(photo) + 2 * PAD)))


def _overlay(canvas: Canvas, result: Result, photo: Array) -> None:
    """A tag on each mark with what it was read as, and a ring around each that is in question."""
    assert result.game and result.breakdown
    canvas.paste(photo, COLUMN_WIDTH, PAD)
    origin, values = (
        photo_crops.whole_box(result).inset(-photo_crops.MARGIN_MM),
        result.game.marks(),
    )
    broken = {finding.cell for finding in result.breakdown.rule_breaks}
    asked, scale = {question.mark for question in result.doubts}, photo.shape[1] / origin.width
    for mark, value in values.items():
        if not (box := photo_crops.box_of(result, mark)):
            continue
        x, y = COLUMN_WIDTH + (box.x - origin.x) * scale, PAD + (box.y - origin.y) * scale
        width, height = box.width * scale, box.height * scale
        if result.view and mark in result.view.places:
            _listed(canvas, mark, value, Box(x, y, width, height), mark in asked)
            continue
        if mark in asked or (mark.cell and mark.cell in broken and mark.field is Field.DRAWING):
            canvas.box(x, y, width, height, None, ALERT, 4)
            canvas.box(x, y + height - 24, 20, 24, ALERT, ALERT)
            canvas.text(
                x + 10,
                y + height - 12,
                "?" if mark in asked else "!",
                17,
                "white",
                Face.BOLD,
                "center",
            )
        if isinstance(value, Project):
            turn = values[Mark(Field.TURN, mark.at)]
            canvas.box(x + 2, y + 2, 24 if turn is None else 38, 24, "white", COLOURS[value])
            _symbol(canvas, value, x + 6, y + 6, 16)
            canvas.text(
                x + 31,
                y + 14,
                "" if turn is None else str(turn),
                14,
                INK,
                face=Face.BOLD,
                align="center",
            )
        elif value is not None and not mark.cell:
            text = str(value).replace(" ", "")
            canvas.box(x + width - 9 * len(text) - 3, y - 7, 9 * len(text) + 7, 15, "white", SOFT)
            canvas.text(x + width + 1, y + 1, text, 12, INK, face=Face.BOLD, align="right")


def _listed(canvas: Canvas, mark: Mark, value: Value, box: Box, is_asked: bool) -> None:
    """A number of a list, outlined in the colour of what it was taken for, with what it was read as."""
    colour = ALERT if is_asked else LIST_COLOURS[mark.field]
    canvas.box(*box.inset(-2), None, colour, 4 if is_asked else 1)
    if text := ("" if value is None else str(value).replace(" ", "")) + "?" * is_asked:
        right, width = box.x + box.width + 8, 7 * len(text) + 5
        canvas.box(right - width, box.y - 12, width, 13, colour, colour)
        canvas.text(right - 2, box.y - 5, text, 11, "white", face=Face.BOLD, align="right")
