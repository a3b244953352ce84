"""Files as they arrive. Every photo here is simulated, in procedural strokes."""

import io
import json
import struct
import zlib
from dataclasses import replace

import cv2
import numpy as np
import pillow_heif
import pytest
from conftest import SAMPLES, SAVED, truth
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

import village
from training.simulator import games
from training.simulator.camera import HARD, KITCHEN, document_mode, photograph
from training.simulator.pens import KINDS
from training.simulator.player import Player
from training.simulator.printer import print_page
from training.simulator.sheets import fill_in, played_sheet
from village.game.board import CELL_NAMES, NEIGHBOURS
from village.sheet.layout import CELL_BOXES
from village.sheet.pages import Page, Paper, SheetPosition, plan_page

PHOTO = Image.open(SAMPLES / "turn-numbers.jpg").convert("RGB")
TOTAL = truth("turn-numbers")["total"]


def outcome(*paths, **options):
    return [(sheet["status"], sheet["total"]) for sheet in village.score(*paths, **options)["sheets"]]


def with_exif_rotation(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    PHOTO.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)


def ink_on_clear_film(path):
    film = Image.new("RGBA", PHOTO.size)
    film.putalpha(ImageOps.invert(PHOTO.convert("L")))
    film.save(path, compress_level=1)


FILES = {
    "exif.jpg": with_exif_rotation,
    "phone.heic": lambda path: pillow_heif.from_pillow(PHOTO).save(
        path, quality=60, enc_params={"preset": "ultrafast"}
    ),
    "selfie.jpg": lambda path: ImageOps.mirror(PHOTO).save(path),
    "Zoé à l’été (1).JPG": PHOTO.save,
    "messenger.webp": lambda path: ImageOps.contain(PHOTO, (1280, 1280)).save(path, quality=70),
    "48 megapixels.jpg": lambda path: PHOTO.resize((PHOTO.width * 4, PHOTO.height * 4), Image.Resampling.BILINEAR).save(
        path
    ),
    "scan.pdf": PHOTO.save,
    "rgba.png": ink_on_clear_film,
    "palette.png": lambda path: PHOTO.quantize(64).save(path, compress_level=1),
    "grey16.tiff": lambda path: Image.fromarray(np.asarray(PHOTO.convert("L"), np.uint16) * 257).save(path),
    "colour16.tiff": lambda path: cv2.imwrite(str(path), np.asarray(PHOTO, np.uint16)[..., ::-1] * 257),
    "cmyk.jpg": lambda path: PHOTO.convert("CMYK").save(path),
    "misnamed.png": lambda path: PHOTO.save(path, "JPEG", progressive=True),
}


@pytest.mark.parametrize("name", FILES)
def test_any_file_gives_the_same_total(tmp_path, name):
    FILES[name](tmp_path / name)
    assert outcome(tmp_path / name) == [("scored", TOTAL)]


@pytest.mark.parametrize("name", ["turn-numbers", "written-scores", "miscount-no-dice"])
@pytest.mark.parametrize("folder", [SAMPLES, SAVED / "layout-1"], ids=["layout 2", "layout 1"])
def test_each_sample_is_read_as_its_record_says(folder, name):
    (sheet,) = village.score(folder / f"{name}.jpg", rolls=SAMPLES / "dice.txt")["sheets"]
    assert sheet.pop("sheet_id")
    assert sheet | {"source": f"{name}.jpg"} == truth(name)


def test_a_square_that_is_said_to_be_missing_is_not_supposed_on_clean_paper():
    (sheet,) = village.score(SAMPLES / "turn-numbers.jpg", corrections=["C2=empty"])["sheets"]
    assert (sheet["total"], [found["kind"] for found in sheet["rule_breaks"]]) == (TOTAL - 10, ["missing"])
    assert "".join(sheet["village"]).count(".") == 8


def filled(seed, page, pen="ballpoint", px_per_mm=8):
    """A page with a game on each of its sheets, all with the same dice, and their totals."""
    rng = np.random.default_rng(seed)
    paper, rolls, totals = print_page(page, rng, px_per_mm), games.random_rolls(rng), []
    for place in page.sheets:
        game = games.play(rng, rolls)
        fill_in(paper, place, game, Player({}, rng, messy=False, kind=pen))
        totals.append(("scored", game.total))
    return paper.image, totals, rng


def photo_of(tmp_path, image, rng, limits=KITCHEN):
    (tmp_path / "photo.jpg").write_bytes(photograph(image, rng, limits).jpeg)
    return tmp_path / "photo.jpg"


@pytest.mark.parametrize("pen", KINDS)
@pytest.mark.parametrize("limits", [KITCHEN, HARD], ids=["kitchen", "hard"])
def test_every_pen_in_every_light(tmp_path, pen, limits):
    rng = np.random.default_rng([KINDS.index(pen), limits.hard])
    game = games.play(rng)
    page = played_sheet(game, Player({}, rng, messy=limits.hard, kind=pen), rng)
    assert outcome(photo_of(tmp_path, page, rng, limits)) == [("scored", game.total)]


@pytest.mark.parametrize("seed", range(3))
def test_an_uncut_page_gives_both_sheets_left_to_right(tmp_path, seed):
    image, totals, rng = filled(seed, plan_page(Paper.LETTER, 2))
    assert outcome(photo_of(tmp_path, image, rng)) == totals


def test_four_sheets_on_a_table_are_all_found(tmp_path):
    page = Page(310, 430, tuple(SheetPosition(x, y, 1) for y in (8, 226) for x in (10, 170)))
    image, totals, rng = filled(3, page)
    assert outcome(photo_of(tmp_path, image, rng, replace(KITCHEN, long_side_px=(4000, 4000)))) == totals


def test_a_sheet_printed_at_80_percent(tmp_path):
    image, totals, rng = filled(4, Page(148, 210, (SheetPosition(22, 26, 0.8),)))
    assert outcome(photo_of(tmp_path, image, rng)) == totals


def test_document_mode_and_a_pdf_of_several_pages(tmp_path):
    image, totals, rng = filled(5, plan_page(Paper.A4, 1))
    page = Image.fromarray(document_mode(image, rng)).convert("1")
    page.save(tmp_path / "scan.png")
    page.save(tmp_path / "scan.pdf", append_images=[Image.new("1", page.size, 1), PHOTO], save_all=True)
    assert outcome(tmp_path / "scan.png") == totals
    assert outcome(tmp_path / "scan.pdf", separate=True) == [*totals, ("scored", TOTAL)]


@pytest.mark.parametrize("corners", [[(0, 0)], [(1, 1)], [(0, 1), (1, 0)], [(0, 1), (1, 1)]])
def test_covered_corners_cost_nothing(tmp_path, corners):
    image, totals, rng = filled(6, plan_page(Paper.A4, 1))
    for corner in corners:
        cv2.circle(image, tuple(np.array(corner) * image.shape[1::-1]), 8 * 36, (120, 150, 205), -1)
    assert outcome(photo_of(tmp_path, image, rng)) == totals


@pytest.mark.parametrize("cell", ["A1", "C3", "E5"])
def test_a_thumb_over_a_drawing_is_never_blamed_on_the_player(tmp_path, cell):
    page = plan_page(Paper.A4, 1)
    image, totals, rng = filled(6, page)
    x, y = page.sheets[0].on_page(CELL_BOXES[CELL_NAMES.index(cell)]).centre
    cv2.circle(image, (round(8 * x), round(8 * y)), 8 * 17, (120, 150, 205), -1)
    (sheet,) = village.score(photo_of(tmp_path, image, rng))["sheets"]
    near = {CELL_NAMES[other] for other in NEIGHBOURS[CELL_NAMES.index(cell)]} | {cell}
    assert (sheet["rule_breaks"], sheet["miscounts"]) == ([], [])
    assert {doubt["cell"] for doubt in sheet["doubts"]} <= near
    assert sheet["doubts"] or (sheet["status"], sheet["total"]) == totals[0]


def test_our_sheet_with_its_markers_cropped_away(tmp_path):
    rng = np.random.default_rng(8)
    game, page = games.play(rng), Page(140, 206, (SheetPosition(5, 5, 1),))
    paper = print_page(page, rng, 8)
    fill_in(paper, page.sheets[0], game, Player({}, rng, messy=False))
    cv2.imwrite(str(tmp_path / "crop.png"), paper.image[8 * 16 : 8 * 123][::-1, ::-1])
    assert outcome(tmp_path / "crop.png") == [("scored", game.total)]
    assert outcome(tmp_path / "crop.png", rolls=" ".join(map(str, game.rolls))) == [("scored", game.total)]


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda photo: ImageOps.expand(ImageOps.contain(photo, (180, 180)), 500, "tan"), "closer"),
        (lambda photo: photo.point(lambda level: level // 130), "more light"),
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(9)), "sharp|hold still"),
        (lambda photo: photo.crop((0, 0, photo.width // 2, photo.height // 2)), "whole sheet in view"),
    ],
)
def test_a_photo_too_poor_to_read_says_what_to_change(tmp_path, spoil, advice):
    spoil(PHOTO).save(tmp_path / "poor.jpg")
    (sheet,) = village.score(tmp_path / "poor.jpg")["sheets"]
    assert sheet["status"] == "error" and any(words in sheet["message"] for words in advice.split("|"))


def pdf(pages=1, size=(595, 842), **options):
    out = io.BytesIO()
    canvas = Canvas(out, size, **options)
    for _ in range(pages):
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def png_header(width, height):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks
    )


def noise():
    image, out = Image.effect_noise((900, 700), 60), io.BytesIO()
    ImageDraw.Draw(image).text((50, 50), "nothing here")
    image.save(out, "JPEG")
    return out.getvalue()


BAD = {
    "empty.jpg": (b"", "is empty"),
    "cut.jpg": ((SAMPLES / "turn-numbers.jpg").read_bytes()[:90_000], "cut short"),
    "cut.pdf": (pdf()[:300], "cut short"),
    "cut.heic": (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "cut short"),
    "locked.pdf": (pdf(encrypt=StandardEncryption("secret")), "encrypted"),
    "letter.jpg": (b"Dear Anna,", "not a photo"),
    "long.pdf": (pdf(101), "101 pages"),
    "poster.pdf": (pdf(size=(14000, 14000)), "over the limit"),
    "bomb.png": (png_header(50_000, 50_000), "50000 × 50000"),
    "noise.jpg": (noise(), "no village was found"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_exits_3_by_name_and_the_others_are_scored(cli, tmp_path, record, name):
    (tmp_path / name).write_bytes(BAD[name][0])
    result = cli("score", name, record(truth("turn-numbers")), "--json")
    bad, good = json.loads(result.stdout)["sheets"]
    assert (result.exit_code, bad["status"], bad["source"], good["total"]) == (3, "error", name, TOTAL)
    assert name in bad["message"] and BAD[name][1] in bad["message"] and bad["message"] in result.stderr


def test_an_oversized_missing_or_special_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(201 * 10**6)
    (tmp_path / "folder").mkdir()
    sheets = village.score(tmp_path / "huge.jpg", tmp_path / "lost.jpg", tmp_path / "folder")["sheets"]
    for sheet, words in zip(sheets, ("200 MB", "no such file", "holds no photo"), strict=True):
        assert words in sheet["message"]
