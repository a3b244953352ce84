"""Score cards and homework are neither dice nor villages. Only the last tests use the networks."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from made_up import Marks, embedding, probabilities, scan_of, seen

from training.simulator import games
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.lists import Layout, WrittenList
from training.simulator.other_papers import other_paper
from training.simulator.pens import Paper
from training.simulator.player import Player
from village.game.marks import NO_ROLLS, Game
from village.game.rules import Roll
from village.reading.lists.list_finder import dice_lists
from village.reading.lists.word_grouping import FoundFigure
from village.reading.scan import Objection, PhotoAdvice
from village.reading.village_resemblance import objection_to
from village.scanner.decode.photo_file import open_pictures
from village.scanner.dice_list import is_a_list, read_dice_list
from village.table.dice.dice_pool import likeliest_rolls
from village.table.dice.listed_dice import settled_rolls
from village.table.entry import Entry, Typed
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table
from village.words import VillageError

GAME, OTHER_GAME = (games.play(np.random.default_rng(seed)) for seed in (3, 4))
GOLF = tuple(
    Roll(*strokes) for strokes in zip((4, 5, 4, 6, 3, 5, 4, 4, 5, 6), (5, 5, 3, 4, 4, 6, 5, 4, 3, 5), strict=True)
)


def as_list(rolls):
    return [tuple({roll: 0.0} for roll in rolls)]


def sheet_of(game):
    return Entry("sheet", Typed(replace(game, rolls=NO_ROLLS)))


@pytest.mark.parametrize("written", [GAME, games.without_turns(GAME), Game(GAME.village)])
def test_numbers_that_fit_no_village_are_refused_by_name(written):
    assert settled_rolls(as_list(GAME.rolls), [sheet_of(written)], Reader()) == GAME.rolls
    with pytest.raises(VillageError, match=r"^golf\.jpg: no list of nine or ten rolls of this game"):
        settled_rolls(as_list(GOLF), [sheet_of(written)], Reader(), "golf.jpg")


def test_a_players_slip_does_not_cost_them_their_list():
    slipped, _ = games.with_wrong_project(GAME, np.random.default_rng(0))
    assert settled_rolls(as_list(GAME.rolls), [sheet_of(slipped)], Reader()) == GAME.rolls


def test_a_roll_that_we_missed_is_not_blamed_on_the_village():
    setup, _, *later = GAME.rolls
    with pytest.raises(VillageError, match="or we misread them"):
        settled_rolls([({}, *as_list([setup, *later])[0])], [sheet_of(GAME)], Reader())


def test_one_sheet_that_fits_is_enough_wherever_it_lies_in_the_pile():
    pile = [*[sheet_of(OTHER_GAME)] * 4, sheet_of(GAME)]
    assert settled_rolls(as_list(GAME.rolls), pile, Reader()) == GAME.rolls


def test_a_list_is_not_blamed_if_there_is_no_village_to_check_it_against():
    no_village = Entry("grid.jpg", replace(scan_of(seen(Game(GAME.village))), objection=Objection.OTHER_SIZE))
    assert [settled_rolls(as_list(GOLF), entries, Reader()) for entries in ([], [no_village])] == [GOLF] * 2


def figures_of(lines):
    """Clear digits, 20 pixels high, laid out like the characters of some lines of text."""
    return [
        FoundFigure(16 * x, 36 * y, 12, 20, tuple(probabilities("digits", digit)))
        for y, line in enumerate(lines)
        for x, digit in enumerate(line)
        if digit != " "
    ]


@pytest.mark.parametrize(("other_columns", "is_list"), [(0, True), (1, True), (2, True), (5, False)])
def test_a_list_may_have_some_other_numbers_beside_it_but_not_a_page_of_them(other_columns, is_list):
    figures = figures_of(f"{a}{b}" + f"    {70 + a}" * other_columns for a, b in GAME.rolls)
    assert is_a_list(dice_lists(figures)[0], figures) == is_list


def grid_of(shapes, kinds=None):
    """Another board. Two marks look alike if they have the same letter in `kinds`, or else in `shapes`."""
    kinds = kinds or shapes
    looks = [None if kind == "." else embedding(kinds.index(kind), cell) for cell, kind in enumerate(kinds)]
    marks = Marks([probabilities("drawings", shape) for shape in shapes], {}, looks={"drawings": looks})
    return scan_of(marks, is_our_layout=False)


VILLAGE = str(GAME.village).replace(" ", "")


@pytest.mark.parametrize(
    ("shapes", "kinds"),
    [
        ("S" * 21 + "HHHFFFLLL", None),
        ("S" * 14 + "HHHFFFLLL" + "." * 7, None),
        ("X" * 14 + "HHHFFFLLL" + "." * 7, None),
        ("HFL" * 10, None),
        ("*" * 30, "1234" * 7 + "12"),
        ("*" * 25 + "/" * 5, "23456" * 5 + "1" * 5),
        ("*" * 22 + "." * 8, "0123456789a" * 2 + "." * 8),
    ],
)
def test_a_grid_that_no_game_could_fill_is_no_village(shapes, kinds):
    scan = grid_of(shapes, kinds)
    (result,) = score_table([Entry("card.jpg", replace(scan, objection=objection_to(scan.views[0])))])
    assert "card.jpg: no village was found, only a grid with" in result.entry.failure.say()


@pytest.mark.parametrize("unused", "./X?*")
@pytest.mark.parametrize("square", "SX")
def test_a_village_whose_unused_cells_are_struck_out_is_still_one(unused, square):
    assert objection_to(grid_of(VILLAGE.replace(".", unused).replace("S", square)).views[0]) is None


def test_a_blurred_grid_is_refused_for_its_blur_and_not_for_its_marks():
    scan = replace(grid_of("?" * 30), objection=Objection.WRITING, advice=PhotoAdvice.STILL)
    message = score_table([Entry("photo.jpg", scan)])[0].entry.failure.say()
    assert "hold still" in message and "writing" not in message


@pytest.mark.parametrize("kind", ["golf", "yahtzee", "sums"])
def test_a_simulated_paper_is_refused_as_dice_and_the_village_is_not_blamed(cli, record, tmp_path, monkeypatch, kind):
    monkeypatch.setattr("village.scanner.typed_log.block_of_text", lambda _: "")
    rng = np.random.default_rng(1)
    (tmp_path / "paper.jpg").write_bytes(
        photograph(other_paper(kind, Player({}, rng, False), rng, Split.TUNE), rng).jpeg
    )
    typed = record({"village": str(GAME.village).split(), "written_scores": GAME.scores[1:]})
    result = cli("score", typed, "--rolls", "paper.jpg")
    assert (result.exit_code, result.stdout) == (2, "") and "no list of nine or ten rolls" in result.stderr


def test_a_list_that_fills_its_photo_with_large_digits_is_read():
    rng = np.random.default_rng(0)
    listed = WrittenList(games.without_scores(GAME), Layout("lines-2", "", "", ruled=False), rng)
    size_mm = listed.size * 8 + 4
    paper = Paper(np.full((*(size_mm[::-1] * 20).astype(int), 3), 250, np.uint8), 20, rng)
    listed.write(paper, Player({}, rng, False, "felt tip"), np.array([2.0, 2.0]), 8)
    lists = read_dice_list(open_pictures(cv2.imencode(".jpg", paper.image)[1].tobytes(), "dice.jpg")[0])
    read = {roll for roll in likeliest_rolls(lists[0].rolls) if roll}
    assert len(read & set(GAME.rolls)) >= len(set(GAME.rolls)) - 2
