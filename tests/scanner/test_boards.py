"""Sheets without our markers, and grids that are not villages."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytesseract
import pytest
from conftest import SAMPLES, truth
from PIL import Image, ImageDraw, ImageOps

import village
from training.simulator import boards, games
from training.simulator.camera import KITCHEN, photograph
from training.simulator.library import Split
from training.simulator.player import Cell, Player
from training.simulator.printed_boards import printed_board
from training.simulator.ruled_boards import ruled_board
from training.simulator.sheets import board_cells, played_board
from village.game.board import CELL_NAMES, PROJECTS, Project
from village.reports.easel import font
from village.scanner.decode.photo_file import open_pictures
from village.scanner.locate.align import NODES_MM
from village.scanner.locate.printed_sums import sums_beside
from village.scanner.locate.warp import Warp
from village.scanner.typed_log import read_typed_log
from village.terminal.options import recognised_rolls

BOARD = truth("other-board")
SCORES = " ".join(map(str, BOARD["written_scores"]))


def score(path, game):
    rolls, scores = " ".join(map(str, game.rolls)), " ".join(map(str, game.scores[1:]))
    return [(sheet["status"], sheet["total"]) for sheet in village.score(path, rolls=rolls, scores=scores)["sheets"]]


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_board_is_scored_with_rolls_and_scores(tmp_path, by_hand, seed):
    rng = np.random.default_rng([seed, by_hand])
    game = games.play(rng)
    page = played_board(games.without_turns(game), Player({}, rng, messy=False), rng, Split.TUNE, by_hand)
    (tmp_path / "board.jpg").write_bytes(photograph(page, rng).jpeg)
    assert score(tmp_path / "board.jpg", game) == [("scored", game.total)]


@pytest.mark.parametrize("way", [None, *Image.Transpose])
def test_any_way_up_and_mirrored_with_no_dice_to_help(tmp_path, way):
    photo = Image.open(SAMPLES / "other-board.jpg")
    (photo if way is None else photo.transpose(way)).save(tmp_path / "board.jpg")
    (sheet,) = village.score(tmp_path / "board.jpg")["sheets"]
    cells = zip(CELL_NAMES, "".join(sheet["village"]), "".join(BOARD["village"]), strict=True)
    doubted = {doubt["cell"] for doubt in sheet["doubts"]}
    assert sheet["status"] == "incomplete" and len(doubted) <= 2
    assert {name for name, read, drawn in cells if read != drawn} <= doubted
    assert any("--rolls" in note for note in sheet["notes"])


def test_with_rolls_alone_a_board_is_a_range():
    (sheet,) = village.score(SAMPLES / "other-board.jpg", rolls=SAMPLES / "dice.txt")["sheets"]
    assert sheet["status"] == "range" and sheet["total_range"][0] < BOARD["total"] < sheet["total_range"][1]


@pytest.mark.parametrize("seed", range(4))
def test_a_small_close_picture_with_a_few_drawings_and_a_ringed_group(tmp_path, seed):
    rng = np.random.default_rng(seed)
    board, player = (
        printed_board(rng, Split.TUNE, 130, roomy=False),
        Player({}, rng, messy=False, kind="felt tip"),
    )
    for cell, project in ((2, "F"), (3, "F"), (9, "F"), (15, "F"), (10, "L")):
        player.mark(board.paper, Project(project), None, board_cells(board)[cell])
    board.ring_group(rng)
    ImageOps.contain(Image.fromarray(board.paper.image[..., ::-1]), (550, 550)).save(tmp_path / "example.png")
    assert village.score(tmp_path / "example.png")["sheets"][0]["village"] == [
        "..FF..",
        "...FL.",
        "...F..",
        "......",
        "......",
    ]


@pytest.mark.parametrize(
    ("shape", "content"),
    [
        ((9, 9), "text"),
        ((5, 7), "text"),
        ((5, 6), "text"),
        ((5, 6), "rings"),
        ((6, 6), "drawings"),
        ((5, 7), "drawings"),
        ((8, 8), "drawings"),
        ((4, 6), "drawings"),
        ((5, 6), "nothing"),
    ],
)
def test_other_grids_are_refused(tmp_path, shape, content):
    rng = np.random.default_rng(shape)
    player = Player({}, rng, messy=False)
    board = ruled_board(player, rng, 100, shape) if content == "text" else printed_board(rng, Split.TUNE, 100, shape)
    for cell in np.flatnonzero(rng.random(shape[0] * shape[1]) < 0.75) if content != "nothing" else ():
        if content == "text":
            boards.fill_with_text(board, player, rng, cell)
        else:
            project = Project.LAKE if content == "rings" else PROJECTS[rng.integers(3)]
            player.mark(board.paper, project, None, Cell(board.cell(cell, 0), board.cell(cell)))
    (tmp_path / "grid.jpg").write_bytes(photograph(board.paper.image, rng, replace(KITCHEN, tilt_degrees=10)).jpeg)
    (sheet,) = village.score(tmp_path / "grid.jpg")["sheets"]
    assert sheet["status"] == "error" and "no village was found" in sheet["message"]


def typed(lines, size, spacing):
    page = Image.new("RGB", size, "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((40, 45 + spacing * number), line, "black", font(20, False))
    return np.asarray(page)


def test_printed_sums_tell_which_side_is_left(tesseract):
    image = typed(["3-4", "5-6", "7", "8-9", "10-11"], (1100, 700), 133)
    nodes_px = ((NODES_MM - NODES_MM[0, 0]) * 7 + (180, 0)).reshape(-1, 2)
    upright, turned = (Warp.fit(NODES_MM.reshape(-1, 2), points) for points in (nodes_px, nodes_px[::-1]))
    assert sums_beside(image, upright) >= 3 and sums_beside(image, turned) == 0


@pytest.fixture
def log_photo(tmp_path):
    lines = [f"{f'Round {turn}' if turn else 'SETUP'} : {a} + {b}" for turn, (a, b) in enumerate(BOARD["rolls"])]
    photo = photograph(typed(lines, (600, 800), 68), np.random.default_rng(0), replace(KITCHEN, tilt_degrees=10))
    cv2.imwrite(str(tmp_path / "log.jpg"), photo.image())
    return tmp_path / "log.jpg"


def test_a_photo_of_a_typed_log(tesseract, log_photo):
    rolls = read_typed_log(open_pictures(log_photo.read_bytes(), "log.jpg")[0], recognised_rolls)
    assert list(map(list, rolls)) == BOARD["rolls"]


def test_a_photo_of_a_typed_log_needs_no_tesseract(cli, log_photo, monkeypatch):
    monkeypatch.setattr(pytesseract.pytesseract, "tesseract_cmd", "no-such-program")
    result = cli("score", SAMPLES / "other-board.jpg", "--rolls", log_photo, "--scores", SCORES, "--json")
    assert (result.exit_code, json.loads(result.stdout)["sheets"][0]["rolls"][1:]) == (0, BOARD["rolls"][1:])
