"""The name's code from the PDF to a scan, and telling the layouts apart."""

import unicodedata
from dataclasses import replace

import cv2
import numpy as np
import pypdfium2
import pytest
from conftest import SAMPLES, SAVED
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from training.examples import PAGE
from training.simulator import games
from training.simulator.camera import HARD, photograph
from training.simulator.player import Player
from training.simulator.printer import Printing, Toner, print_page
from training.simulator.sheets import fill_in, played_sheet
from village.reading.series.same_sheet import as_one_scan, same_sheet
from village.scanner.locate.warp import Warp
from village.scanner.pipeline import scan_file
from village.scanner.recognise.printed_name import printed_name
from village.sheet import name_code
from village.sheet.layout import SHEET, Box
from village.sheet.pdf import can_print, sheet_pdf
from village.sheet.printed_layouts import LAYOUT_2, LAYOUTS

PX_PER_MM = 8
MODULE_PX = 6
# The picture of a code has a white border of 6 modules.
CODE_MM = Box(4.5, 4.5, 30, 12)
CORNERS_MM = np.array(SHEET.corners)
FLAT = Warp.fit(CORNERS_MM, CORNERS_MM * PX_PER_MM - 0.5)
ONE_OF_EACH_SIZE = (
    "Zoé",
    "प्रिया शाह",
    "Marie-Charlotte de Rochefort",
    "Александра Кузнецова-Ким",
)


def picture_of(modules):
    is_white = np.ones((name_code.CODE_ROWS, name_code.CODE_COLUMNS), np.uint8)
    for column, row, _ in modules:
        is_white[row, column] = 0
    grey = 255 * np.kron(np.pad(is_white, 6, constant_values=1), np.ones((MODULE_PX, MODULE_PX), np.uint8))
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def read(picture):
    return printed_name(picture, FLAT, CODE_MM)


@settings(max_examples=60)
@given(st.text(st.characters(categories=["L", "N", "P", "So", "Zs"]), min_size=1, max_size=40))
def test_any_name_that_fits_is_read_back(name):
    assume(name_code.fits(name))
    assert read(picture_of(name_code.black_modules(name))) == unicodedata.normalize("NFC", name)


def test_the_longest_names_are_as_the_docs_say():
    assert [name_code.fits(letter * count) for letter, count in (("a", 51), ("я", 25), ("明", 25))] == [True] * 3
    assert [name_code.fits(letter * count) for letter, count in (("a", 52), ("я", 26), ("明", 26))] == [False] * 3


def test_codes_that_were_printed_never_change():
    printed = cv2.imread(str(SAVED / "layout-2/codes.png"))
    assert sorted(map(name_code.size_for, ONE_OF_EACH_SIZE)) == list(name_code.NAME_SIZES_BYTES)
    assert [read(picture) for picture in np.split(printed, 4)] == list(ONE_OF_EACH_SIZE)


def test_a_code_that_is_scribbled_on_gives_its_name_or_none():
    rng = np.random.default_rng(0)
    for name in ONE_OF_EACH_SIZE:
        picture = picture_of(name_code.black_modules(name))
        readings = []
        for _ in range(40):
            readings.append(read(picture))
            start, end = rng.integers(0, picture.shape[1::-1], (2, 2)).tolist()
            cv2.line(picture, start, end, (40, 40, 40), 5)
        assert set(readings) == {name, None}
        assert readings[1] == name


def test_a_code_is_found_where_the_paper_has_bent():
    picture = picture_of(name_code.black_modules("Anna"))
    moved = cv2.getRotationMatrix2D((150, 80), 2, 1.02) + ((0, 0, 9), (0, 0, -6))
    assert read(cv2.GaussianBlur(cv2.warpAffine(picture, moved, picture.shape[1::-1]), (0, 0), 2.2)) == "Anna"


@pytest.mark.parametrize(
    ("name", "toner", "mirrored"), [("Łucja K.", Toner.COLOUR, True), ("山田 明", Toner.COPIER, False)]
)
def test_a_hard_photo_gives_the_printed_name(name, toner, mirrored):
    rng = np.random.default_rng(1)
    page = played_sheet(games.play(rng), Player({}, rng, False), rng, printing=Printing(toner=toner), name=name)
    page = np.ascontiguousarray(page[:, ::-1]) if mirrored else page
    (scan,) = scan_file(photograph(page, rng, HARD).jpeg, "photo.jpg")
    assert scan.printed_name == name


def test_a_name_that_the_typeface_lacks_leaves_a_blank_to_write_in():
    (left, top), _, (right, bottom), _ = np.array(PAGE.sheets[0].on_page(LAYOUT_2.name_box.inset(1)).corners) * 5
    darkest = []
    for name in ("山田 明", "Nguyễn Şeyma"):
        page = pypdfium2.PdfDocument(sheet_pdf(PAGE, names=[name]))[0].render(scale=5 * 25.4 / 72).to_numpy()
        darkest.append((can_print(name), page[int(top) : int(bottom), int(left) : int(right)].min() < 100))
    assert darkest == [(False, False), (True, True)]


def test_a_sheet_without_a_code_has_no_name():
    for path in (SAMPLES / "turn-numbers.jpg", SAVED / "layout-1/turn-numbers.jpg"):
        assert scan_file(path.read_bytes(), path.name)[0].printed_name is None


def test_photos_with_different_names_are_different_sheets_and_a_hidden_name_is_kept():
    (named,) = scan_file((SAVED / "layout-2/named.jpg").read_bytes(), "named.jpg")
    hidden = replace(named, printed_name=None)
    assert same_sheet(named, hidden).surely
    assert not same_sheet(named, replace(named, printed_name="Ben")).possibly
    assert {as_one_scan(photos).scan.printed_name for photos in ([named, hidden], [hidden, named])} == {"Zoé"}


def played_page(layout, seed):
    rng = np.random.default_rng(seed)
    paper = print_page(PAGE, rng, 7, Printing(layout))
    fill_in(paper, PAGE.sheets[0], games.play(rng), Player({}, rng, False, "ballpoint"), Printing(layout))
    return paper.image


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_sheet_whose_markers_are_hidden_gets_its_own_layout(layout, seed):
    page = played_page(layout, seed)
    for marker in layout.markers:
        top_left, _, bottom_right, _ = (np.array(PAGE.sheets[0].on_page(marker.box).corners) * 7).astype(int).tolist()
        cv2.rectangle(page, top_left, bottom_right, (255, 255, 255), -1)
    (scan,) = scan_file(photograph(page, np.random.default_rng(seed)).jpeg, "photo.jpg")
    assert scan.layout == layout


def test_one_photo_may_show_both_layouts():
    side_by_side = np.hstack([played_page(layout, 2) for layout in LAYOUTS.values()])
    scans = scan_file(cv2.imencode(".png", side_by_side)[1].tobytes(), "both.png")
    assert [scan.layout for scan in scans] == list(LAYOUTS.values())
