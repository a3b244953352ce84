"""What real paper brings: ghosts, small signs, labels in cells, and things lying on it. Every photo is simulated."""

import cv2
import numpy as np
import pytest
from conftest import SAMPLES, truth
from PIL import Image

import village
from training.benchmarks import scenes
from training.benchmarks.accuracy import Outcome, judge
from training.simulator import games
from training.simulator.camera import photograph
from training.simulator.library import CELL_PREFIX, Split
from training.simulator.objects import lay_object
from training.simulator.pens import Paper, random_pen
from training.simulator.player import Player
from training.simulator.printer import print_page
from training.simulator.real_cells import on_a_plain_grid, on_our_sheet, real_cells
from training.simulator.ruled_boards import table_board
from training.simulator.shapes import digit
from training.simulator.sheets import fill_in, played_on, played_sheet
from village.game.board import CELL_NAMES
from village.game.marks import Field, Game, Mark
from village.reading.mark_classes import Cover
from village.scanner.recognise.presence import CellInk
from village.sheet import pages
from village.sheet.layout import CELL_BOXES, Box
from village.sheet.printed_layouts import CURRENT_LAYOUT

PAGE = pages.plan_page(pages.Paper.A4, 1)


def setting(*seed, library=None):
    return scenes.Setting(library or {}, np.random.default_rng(seed), Split.TUNE)


def read_well(outcomes):
    """All but one are right, and that one only asks."""
    return outcomes.count(Outcome.RIGHT) >= len(outcomes) - 1 and set(outcomes) <= {Outcome.RIGHT, Outcome.ASKED}


def saved(tmp_path, image):
    cv2.imwrite(str(tmp_path / "sheet.jpg"), image)
    return tmp_path / "sheet.jpg"


@pytest.fixture(scope="module")
def page_of_digits():
    """A library whose cells are in procedural strokes: small digits on grey paper, each in its own light."""
    rng, library = np.random.default_rng(0), {}
    pen = random_pen(rng, "ballpoint")
    for value in (1, 2, 3, 4, 7):
        cells = [Paper(np.full((96, 96, 3), rng.uniform(120, 220), np.uint8), 6, rng) for _ in range(14)]
        for cell in cells:
            cell.write(digit(value, rng, 1), Box(0, 0, 16, 16), pen, rng.uniform(0.4, 0.5))
        library[f"{CELL_PREFIX}{value}"] = {"made-up/1": [cell.image for cell in cells]}
    return library


@pytest.mark.parametrize("lay_out", [on_a_plain_grid, on_our_sheet])
def test_small_digits_are_a_players_signs(page_of_digits, lay_out):
    shown = [scenes.of_real_cells(setting(seed, library=page_of_digits), lay_out) for seed in range(4)]
    assert read_well([judge(scene).outcome for scene in shown])


def test_without_dice_a_grid_of_digits_shows_what_was_read_and_asks_for_them(tmp_path, page_of_digits):
    rng = np.random.default_rng(1)
    game = games.play(rng)
    picture = on_a_plain_grid(real_cells(page_of_digits, game.village, rng), rng)
    (sheet,) = village.score(saved(tmp_path, picture))["sheets"]
    assert sheet["status"] == "incomplete" and "--rolls" in sheet["notes"][0]
    assert "".join(sheet["village"]).count(".") == 7


@pytest.mark.parametrize("row", ["ghosts", "labels-in-cells", "over-lines", "objects"])
def test_each_kind_of_paper_is_read_and_never_blamed(row):
    assert read_well([judge(scenes.ROWS[row].make(setting(seed))).outcome for seed in range(6)])


def test_ink_is_measured_beyond_what_every_cell_has():
    crops = np.zeros((30, 64, 64), np.uint8)
    crops[:, 30] = 200
    crops[3, 12:22, 20:24], crops[4, 12:22, 20:30] = 180, 40
    amount, strength = CellInk(crops, is_our_layout=False).beyond_lines
    assert (amount[2:5].tolist(), strength[2:5].tolist()) == ([0, 40, 100], [0, 180, 40])


def test_a_boards_points_are_no_ink_but_the_same_figure_in_other_cells_is():
    crops = np.zeros((30, 64, 64), np.uint8)
    crops[[CELL_NAMES.index(name) for name in ("A1", "A6", "E1", "E6", "A2")], 25:35, 30:34] = 180
    assert np.flatnonzero(CellInk(crops, is_our_layout=False).beyond_points.amount).tolist() == [CELL_NAMES.index("A2")]


def faint_then_black(seed, faint_share):
    """Yield a sheet and its game twice: with only a faint game on it, and with a black game over that ghost."""
    rng = np.random.default_rng(seed)
    paper, games_played = print_page(PAGE, rng, 7), [games.play(rng), games.play(rng)]
    clean = paper.image.copy()
    for game, share in zip(games_played, (faint_share, 1), strict=True):
        player = Player({}, rng, messy=False, kind="felt tip")
        player.pens = dict.fromkeys(player.pens, random_pen(np.random.default_rng(11), "ballpoint"))
        fill_in(paper, PAGE.sheets[0], Game(game.village), player)
        cv2.addWeighted(paper.image, share, clean, 1 - share, 0, paper.image)
        yield paper.image.copy(), game


def mistaken_cells(sheet, game):
    """Return the cells that were read as drawn in but are empty, or the other way round."""
    cells = zip(CELL_NAMES, "".join(sheet["village"]), game.village.cells, strict=True)
    return {name for name, letter, project in cells if (letter != ".") != bool(project)}


@pytest.mark.parametrize("seed", range(2))
def test_ink_at_18_percent_is_a_drawing_on_a_faint_sheet_and_a_ghost_beside_black(tmp_path, seed):
    for image, game in faint_then_black(seed, 0.18):
        (sheet,) = village.score(saved(tmp_path, image))["sheets"]
        mistaken = mistaken_cells(sheet, game)
        assert len(mistaken) <= 1 and mistaken <= {doubt["cell"] for doubt in sheet["doubts"]}


@pytest.mark.parametrize("seed", range(2))
def test_a_ghost_at_25_percent_is_left_out_or_asked_about_once_the_dice_are_known(tmp_path, seed):
    """Ink alone does not settle so dark a ghost: with no dice, some ghosts may be read as drawings."""
    for image, game in faint_then_black(seed, 0.25):
        (sheet,) = village.score(saved(tmp_path, image), rolls=" ".join(map(str, game.rolls)))["sheets"]
        mistaken = mistaken_cells(sheet, game)
        assert len(mistaken) <= 2 and mistaken <= {doubt["cell"] for doubt in sheet["doubts"]}
        assert not sheet["rule_breaks"]


def test_a_table_with_labels_is_a_village_with_no_dice_to_say_so(tmp_path):
    rng = np.random.default_rng(3)
    game, player = games.play(rng), Player({}, rng, messy=False, kind="ballpoint")
    page = played_on(table_board(player, rng, Split.TUNE, 110), Game(game.village), player, rng)
    (sheet,) = village.score(saved(tmp_path, page))["sheets"]
    assert (sheet["status"], " ".join(sheet["village"])) == ("incomplete", str(game.village))


def covered(tmp_path, seed, cover, box):
    """A finished sheet with something over the middle of a box, and its game."""
    rng = np.random.default_rng(seed)
    game, paper = games.play(rng), print_page(PAGE, rng, 7)
    fill_in(paper, PAGE.sheets[0], game, Player({}, rng, messy=False))
    # As large as it is beside a sheet of half a page.
    lay_object(paper, cover, Box(*PAGE.sheets[0].on_page(box).centre, 0, 0), rng, scale=1.4)
    (tmp_path / "sheet.jpg").write_bytes(photograph(paper.image, rng).jpeg)
    return village.score(tmp_path / "sheet.jpg")["sheets"][0], game


def test_a_finger_across_much_of_the_village_is_named_in_a_refusal(tmp_path):
    sheet, _ = covered(tmp_path, 1, Cover.FINGER, CELL_BOXES[CELL_NAMES.index("C2")])
    assert sheet["status"] == "error" and "a finger hides too much of the village" in sheet["message"]


@pytest.mark.parametrize(
    ("cover", "seed"), [(Cover.PENCIL, 0), (Cover.PENCIL, 1), (Cover.DIE, 0), (Cover.DIE, 1), (Cover.FINGER, 0)]
)
def test_what_lies_on_a_cell_is_named_and_no_slip_is(tmp_path, seed, cover):
    sheet, game = covered(tmp_path, seed, cover, CELL_BOXES[CELL_NAMES.index("C2")])
    assert (sheet["rule_breaks"], sheet["miscounts"]) == ([], [])
    assert any(f"Hidden by a {cover}" in note and "C2" in note for note in sheet["notes"])
    assert sheet["doubts"] or (sheet["status"], sheet["total"]) == ("scored", game.total)


@pytest.mark.parametrize("mark", [Mark(Field.ROLL, 5), Mark(Field.SCORE, 5)])
def test_a_number_under_a_die_is_unknown_and_the_rest_of_the_sheet_stands_in(tmp_path, mark):
    sheet, game = covered(tmp_path, 2, Cover.DIE, CURRENT_LAYOUT.number_boxes[mark][1])
    assert (sheet["status"], sheet["total"], sheet["miscounts"]) == ("scored", game.total, [])
    assert any("Hidden by a die" in note and "turn 5" in note for note in sheet["notes"])


def test_cells_beyond_the_photos_edge_are_never_blamed(tmp_path):
    rng = np.random.default_rng(4)
    page = played_sheet(games.play(rng), Player({}, rng, messy=False), rng, per_page=1)
    x, _ = PAGE.sheets[0].on_page(CELL_BOXES[5]).centre
    (sheet,) = village.score(saved(tmp_path, page[:, : round(7 * (x + 3))]))["sheets"]
    assert (sheet["rule_breaks"], sheet["miscounts"]) == ([], [])
    assert any("the photo’s edge" in note and "A6" in note for note in sheet["notes"])


@pytest.mark.parametrize("edges", [(6, 6, 6, 6), (0, 90, 0, 0), (25, 0, 0, 140)])
def test_the_blank_back_of_a_scan_is_passed_over_whatever_its_edge(tmp_path, edges):
    back = np.pad(np.full((1600, 1150), 247, np.uint8), np.reshape(edges, (2, 2)), constant_values=50)
    front = Image.open(SAMPLES / "turn-numbers.jpg")
    front.save(tmp_path / "scan.pdf", append_images=[Image.fromarray(back)], save_all=True)
    totals = [sheet["total"] for sheet in village.score(tmp_path / "scan.pdf")["sheets"]]
    assert totals == [truth("turn-numbers")["total"]]


def test_a_sharp_photo_of_something_else_gets_no_advice_on_photography(tmp_path):
    rng = np.random.default_rng(0)
    paper, player = Paper(np.full((1400, 1000, 3), 250, np.uint8), 5, rng), Player({}, rng, messy=False)
    for x, y in rng.uniform(10, 170, (60, 2)) * (1, 1.5):
        paper.write(player.hand.digit(int(x) % 10), Box(x, y, 10, 10), random_pen(rng, "ballpoint"), 1)
    (tmp_path / "notes.jpg").write_bytes(photograph(paper.image, rng).jpeg)
    (sheet,) = village.score(tmp_path / "notes.jpg")["sheets"]
    assert "there is no grid of 6 × 5 cells" in sheet["message"]
    assert not any(word in sheet["message"].partition("notes.jpg")[2] for word in ("closer", "sharp", "light", "still"))
