import json
import re
from itertools import combinations

import cv2
import numpy as np
import pypdfium2
import pytest

import village
from village.game.board import CELL_NAMES
from village.sheet.layout import DRAWING_BOXES, TURN_BOXES
from village.sheet.pages import Paper, plan_page
from village.sheet.pdf import sheet_pdf
from village.sheet.printed_layouts import CURRENT_LAYOUT, LAYOUTS
from village.sheet.rules_pdf import rules_pdf
from village.words import Lang

FORMS = [(paper, per_page) for paper in ("a4", "letter") for per_page in (1, 2)]


@pytest.mark.parametrize(("paper", "per_page"), FORMS)
def test_the_layout_has_every_field_apart_and_on_the_page(cli, tmp_path, paper, per_page):
    assert (
        cli(
            "sheet", "-o", "s.pdf", "--paper", paper, "--per-page", per_page, "--pages", 3, "--layout", "s.json"
        ).exit_code
        == 0
    )
    layout, document = json.loads((tmp_path / "s.json").read_text()), pypdfium2.PdfDocument(tmp_path / "s.pdf")
    assert len(document) == 3 and len(layout["sheets"]) == per_page
    assert np.array(document[0].get_size()) * 25.4 / 72 == pytest.approx(layout["page_mm"], abs=0.01)
    fields = layout["sheets"][0]["fields"]
    assert len(fields) == 30 + 30 + 30 + 20 + 9 + 2 + 3 + 1
    assert {"symbol.E6", "turn.A1", "die.0.1", "die.9.2", "score.9", "squares", "total", "bonus.lake", "name"} < set(
        fields
    )
    for cell in CELL_NAMES:
        ((x, y, w, h),) = fields[f"cell.{cell}"]
        for x2, y2, w2, h2 in fields[f"symbol.{cell}"] + fields[f"turn.{cell}"]:
            assert x <= x2 and y <= y2 and x2 + w2 <= x + w + 0.011 and y2 + h2 <= y + h + 0.011
    named_boxes = [item for sheet in layout["sheets"] for item in sheet["fields"].items()]
    boxes = [box for name, field in named_boxes if not name.startswith("cell.") for box in field]
    assert min(min(box[2:]) for box in boxes) > 5.4
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes, 2):
        assert x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y


@pytest.mark.parametrize(("paper", "per_page"), FORMS)
def test_markers_keep_clear_of_a_printers_margins(paper, per_page):
    page = plan_page(Paper(paper), per_page)
    corners = np.array(
        [sheet.on_page(marker.box).corners for sheet in page.sheets for marker in CURRENT_LAYOUT.markers]
    )
    assert min(corners.min(), ((page.width_mm, page.height_mm) - corners).min()) >= 6.99


def test_the_sheet_is_vector_repeatable_and_in_french_on_request(cli, tmp_path):
    for name in ("a.pdf", "b.pdf"):
        cli("sheet", "-o", name, "--lang", "fr")
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    page = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0]
    assert all(word in page.get_textpage().get_text_range() for word in ("maison", "forêt", "lac", "square"))
    assert not list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def test_markers_are_standard_aruco(cli, tmp_path):
    cli("sheet", "-o", "s.pdf")
    image = pypdfium2.PdfDocument(tmp_path / "s.pdf")[0].render(scale=2).to_numpy()
    _, ids, _ = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)).detectMarkers(image)
    assert sorted(np.ravel(ids)) == [15, 19, 20, 23, 26, 27]


@pytest.mark.parametrize(("paper", "per_page"), FORMS)
def test_a_blank_sheet_is_called_blank(cli, paper, per_page):
    cli("sheet", "-o", "s.pdf", "--paper", paper, "--per-page", per_page)
    assert ["is blank" in sheet["message"] for sheet in village.score("s.pdf")["sheets"]] == [True] * per_page


def test_no_marker_is_like_another_however_it_is_turned_or_mirrored():
    patterns = [np.array(list(map(list, marker.rows))) for layout in LAYOUTS.values() for marker in layout.markers]
    sightings = [np.rot90(face, turns) for pattern in patterns for face in (pattern, pattern.T) for turns in range(4)]
    assert len(sightings) == 96
    assert min((one != other).sum() for one, other in combinations(sightings, 2)) == 4


def texts_on(page):
    """Return the size in points and the box of each character that is printed."""
    text = page.get_textpage()
    found = []
    for index in range(text.count_chars()):
        if text.get_text_range(index, 1).strip():
            matrix = pypdfium2.raw.FS_MATRIX()
            pypdfium2.raw.FPDFText_GetMatrix(text, index, matrix)
            found.append((pypdfium2.raw.FPDFText_GetFontSize(text, index) * matrix.d, text.get_charbox(index)))
    return found


@pytest.mark.parametrize("lang", Lang)
@pytest.mark.parametrize("paper", Paper)
def test_at_two_to_a_page_all_text_has_7_points_and_is_on_its_sheet(paper, lang):
    page = plan_page(paper, 2)
    names = ["Marie-Charlotte Anastasia de La Rochefoucauld", "W" * 51]
    for pdf in (sheet_pdf(page, 1, lang, names), rules_pdf(page, 1, lang)):
        sizes, boxes = zip(*texts_on(pypdfium2.PdfDocument(pdf)[0]), strict=True)
        assert 7 <= min(sizes) < 7.2
        corners_mm = np.reshape(boxes, (-1, 2)) * 25.4 / 72
        assert min(corners_mm.min(), ((page.width_mm, page.height_mm) - corners_mm).min()) > 6.9


@pytest.mark.parametrize("lang", Lang)
def test_nothing_is_printed_where_a_player_writes(lang):
    page = plan_page(Paper.A4, 1)
    grey = pypdfium2.PdfDocument(sheet_pdf(page, 1, lang))[0].render(scale=5 * 25.4 / 72, grayscale=True).to_numpy()
    for boxes in (DRAWING_BOXES, TURN_BOXES, *CURRENT_LAYOUT.fields.values()):
        for box in boxes:
            (left, top), _, (right, bottom), _ = np.rint(np.array(page.sheets[0].on_page(box.inset(1.1)).corners) * 5)
            assert grey[int(top) : int(bottom), int(left) : int(right)].min() > 240


def test_names_fill_the_pages_in_order_and_each_repeat_starts_a_page():
    document = pypdfium2.PdfDocument(sheet_pdf(plan_page(Paper.A4, 2), 2, names=["Anna", "Łucja", "Борис"]))
    texts = [page.get_textpage().get_text_range() for page in document]
    printed = [re.findall("Anna|Łucja|Борис", text) for text in texts]
    assert printed == [["Anna", "Łucja"], ["Борис"]] * 2
