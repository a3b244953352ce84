"""A score card to share: each village and its turns, beside the flattened photo with what was read drawn over it."""

from __future__ import annotations

import io
import unicodedata
from functools import cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont, ImageOps

from village.formats.sheets import CARD_MARK
from village.reports import phrases, snippets
from village.reports.as_json import turn_letters
from village.scanner.crops import FLAT_PX_PER_MM
from village.scoring.board import CELLS, COLUMNS, POINTS, Project
from village.scoring.game import Field, Mark
from village.sheet.symbols import COLOURS, OUTLINES
from village.table.result import Result
from village.words import Lang, Text

# Drawn at twice the size and then halved, because Pillow's lines have no smoothing.
ZOOM = 2
PAD, CELL, COLUMN_WIDTH, PHOTO_WIDTH = 30, 80, 540, 690
PAPER, INK, SOFT, ALERT = "#fbf8f1", "#1d3540", "#5b727b", "#b3126b"
# More sheets than a table seats would make a picture too tall to open; the card says how many it left out.
MAX_SHEETS = 12
EXIF_SOFTWARE = 0x0131


@cache
def font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Roboto has the Latin alphabets, Vietnamese, Greek and Cyrillic."""
    file = files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"
    face = ImageFont.truetype(io.BytesIO(file.read_bytes()), size * ZOOM)
    face.set_variation_by_name("Bold" if bold else "Regular")
    return face


def can_draw(text: str) -> bool:
    """A character that the font lacks comes out as the same box as one that no font has."""
    face = font(26, True)
    box = bytes(face.getmask("\U0010ffff"))
    return all(char.isspace() or bytes(face.getmask(char)) != box for char in text)


class _Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width * ZOOM, height * ZOOM), PAPER)
        self.draw = ImageDraw.Draw(self.image)

    def text(
        self, x: float, y: float, text: str, size: int, colour: str = INK, bold: bool = False, anchor: str = "lm"
    ) -> None:
        self.draw.text((x * ZOOM, y * ZOOM), text, colour, font(size, bold), anchor)

    def lines(self, text: str, size: int, width: float, bold: bool = False) -> list[str]:
        lines = [""]
        for piece in (
            word[at : at + 16] + " " * (at + 16 >= len(word)) for word in text.split() for at in range(0, len(word), 16)
        ):
            if font(size, bold).getlength(lines[-1] + piece.rstrip()) > width * ZOOM:
                lines.append("")
            lines[-1] += piece
        return lines

    def box(self, x: float, y: float, width: float, height: float, fill: str | None, line: str, thick: int = 1) -> None:
        self.draw.rounded_rectangle(
            [v * ZOOM for v in (x, y, x + width, y + height)], 5 * ZOOM, fill, line, thick * ZOOM
        )

    def symbol(self, project: Project, x: float, y: float, side: float) -> None:
        points = [((x + u * side) * ZOOM, (y + v * side) * ZOOM) for u, v in OUTLINES[project]]
        self.draw.line(points + points[:2], COLOURS[project], max(2, round(side / 11)) * ZOOM, "curve")

    def finished(self, height: float) -> Image.Image:
        return self.image.crop((0, 0, self.image.width, int(height) * ZOOM)).reduce(ZOOM)


def score_card(results: list[Result], lang: Lang, suffix: str, date: str | None = None) -> bytes:
    """The best sheet first, in the format that `suffix` names."""
    scored = [result for result in phrases.by_rank(results) if result.game]
    numbers = {id(result): number for number, result in enumerate(results, 1)}
    panels = [_panel(result, numbers[id(result)], lang, len(scored) > 1) for result in scored[:MAX_SHEETS]]
    footer = _Canvas(COLUMN_WIDTH, 44)
    more = Text("report.more_sheets", count=len(scored) - MAX_SHEETS).say(lang) if len(scored) > MAX_SHEETS else ""
    footer.text(PAD, 18, "  ".join(filter(None, ["Rolling Village", date, more])), 15, SOFT)
    panels.append(footer.finished(44))
    card = Image.new("RGB", (max(p.width for p in panels), sum(p.height for p in panels)), PAPER)
    top = 0
    for panel in panels:
        card.paste(panel, (0, top))
        top += panel.height
    out, exif = io.BytesIO(), Image.Exif()
    exif[EXIF_SOFTWARE] = CARD_MARK
    card.save(out, {".png": "PNG", ".webp": "WEBP"}.get(suffix.lower(), "JPEG"), quality=88, exif=exif)
    return out.getvalue()


def _title(canvas: _Canvas, result: Result, number: int, lang: Lang, ranked: bool) -> None:
    """A name that the font cannot draw is shown as the player wrote it, or else as the sheet's number."""
    name, room = unicodedata.normalize("NFC", result.label), 470 - 38 * len(phrases.figure_of(result))
    title = f"{result.rank}. " if ranked and result.rank else ""
    if can_draw(name):
        title += name
    else:
        title += Text("page.sheet_number", number=number).say(lang)
        left = PAD + font(26, True).getlength(title) / ZOOM + 12
        if written := snippets.snippet(result, snippets.NAME_BOX, 0):
            written = ImageOps.contain(written, (int(PAD + room - left) * ZOOM, 44 * ZOOM))
            canvas.image.paste(written, (int(left) * ZOOM, 52 * ZOOM - written.height // 2))
    while font(26, True).getlength(title) > room * ZOOM:
        title = title[:-2] + "…"
    canvas.text(PAD, 52, title, 26, bold=True)


def _panel(result: Result, number: int, lang: Lang, ranked: bool) -> Image.Image:
    game, breakdown = result.game, result.breakdown
    assert game and breakdown
    photo = snippets.snippet(result, snippets.whole_box(result))
    canvas = _Canvas(COLUMN_WIDTH + (PHOTO_WIDTH + 10 if photo else 0), 1600)
    _title(canvas, result, number, lang, ranked)
    canvas.text(PAD, 88, Text(f"report.status_{result.status}").say(lang), 18, SOFT)
    canvas.text(COLUMN_WIDTH - PAD, 66, phrases.figure_of(result), 54, bold=True, anchor="rm")

    turns = turn_letters(game, breakdown)
    for cell in CELLS:
        x, y = PAD + cell % COLUMNS * CELL, 120 + cell // COLUMNS * CELL
        canvas.box(x + 2, y + 2, CELL - 4, CELL - 4, "white", "#c9d2d3")
        canvas.text(x + CELL - 12, y + 14, str(POINTS[cell] or ""), 14, "#a8641a", True, "mm")
        if project := game.village.cells[cell]:
            canvas.symbol(project, x + 16, y + 18, 44)
            canvas.text(x + CELL - 12, y + CELL - 14, turns[cell].strip("?"), 13, SOFT, anchor="mm")

    points = {turn.number: phrases.span(turn.points_range) for turn in breakdown.turns}
    tiles = [(Text("game.turn", turn=turn), points.get(turn, "?")) for turn in range(1, 10)]
    for place, (name, value) in enumerate([*tiles, (Text("report.squares"), str(breakdown.square_points))]):
        x, y = PAD + place % 5 * 96, 540 + place // 5 * 76
        canvas.box(x + 2, y, 92, 70, "white", "#c9d2d3")
        canvas.text(x + 48, y + 17, name.say(lang), 14, SOFT, anchor="mm")
        canvas.text(x + 48, y + 46, value, 24 if len(value) < 4 else 20, bold=True, anchor="mm")

    found = [*breakdown.rule_breaks, *breakdown.miscounts]
    remarks = [
        phrases.estimate_text(result),
        phrases.basis_text(breakdown),
        *result.notes,
        *(q.text for q in result.doubts),
        *(f.text for f in found),
        *phrases.hindsight_texts(result)[:2],
    ]
    bottom = 712.0
    for remark in list(filter(None, remarks))[:9]:
        for line in canvas.lines(remark.say(lang), 15, COLUMN_WIDTH - 2 * PAD):
            canvas.text(PAD, bottom, line, 15)
            bottom += 21
        bottom += 8
    if photo:
        _overlay(canvas, result, photo)
    return canvas.finished(max(bottom, photo.height + 2 * PAD if photo else 0))


def _overlay(canvas: _Canvas, result: Result, photo: Image.Image) -> None:
    """A tag on each mark with what it was read as, and a ring around each that is in question."""
    assert result.game and result.breakdown
    canvas.image.paste(photo.resize((photo.width * ZOOM, photo.height * ZOOM)), (COLUMN_WIDTH * ZOOM, PAD * ZOOM))
    origin, values = snippets.whole_box(result), result.game.marks()
    broken = {finding.cell for finding in result.breakdown.rule_breaks}
    asked = {question.mark for question in result.doubts}
    for mark, value in values.items():
        if mark == Mark(Field.SCORE, 0) or not (mark.cell or snippets.on_own_sheet(result)):
            continue
        box = snippets.box_of(mark)
        x = COLUMN_WIDTH + (box.x - origin.x + 2) * FLAT_PX_PER_MM
        y = PAD + (box.y - origin.y + 2) * FLAT_PX_PER_MM
        width, height = box.width * FLAT_PX_PER_MM, box.height * FLAT_PX_PER_MM
        if mark in asked or (mark.cell and mark.cell in broken and mark.field is Field.DRAWING):
            canvas.box(x, y, width, height, None, ALERT, 4)
            canvas.box(x, y + height - 24, 20, 24, ALERT, ALERT)
            canvas.text(x + 10, y + height - 12, "?" if mark in asked else "!", 17, "white", True, "mm")
        if isinstance(value, Project):
            turn = values[Mark(Field.TURN, mark.at)]
            canvas.box(x + 2, y + 2, 24 if turn is None else 38, 24, "white", COLOURS[value])
            canvas.symbol(value, x + 6, y + 6, 16)
            canvas.text(x + 31, y + 14, "" if turn is None else str(turn), 14, bold=True, anchor="mm")
        elif value is not None and not mark.cell:
            text = str(value).replace(" ", "")
            canvas.box(x + width - 9 * len(text) - 3, y - 7, 9 * len(text) + 7, 15, "white", SOFT)
            canvas.text(x + width + 1, y + 1, text, 12, bold=True, anchor="rm")
