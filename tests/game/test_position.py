import json
from dataclasses import replace
from pathlib import Path

import pytest

from village.formats.json_record_reader import parse_record
from village.game.board import CELL_NAMES, Project, Village
from village.game.game_state import GameState, Illegal, Placement, check_game
from village.game.marks import Field, Mark
from village.game.rules import BONUS, Roll, Task

GAMES = Path(__file__).parent.with_name("games.json").read_text()


def offered(position):
    """Each project, with the columns in which it may go."""
    columns = {}
    for move in position.legal_moves():
        columns.setdefault(move.project.value, set()).add(CELL_NAMES[move.cell][1])
    return {project: "".join(sorted(found)) for project, found in columns.items()}


def after(position, *drawings):
    for name, letter in (text.split("=") for text in drawings):
        legal = position.legal_moves()
        position = position.play(next(m for m in legal if (CELL_NAMES[m.cell], m.project.value) == (name, letter)))
    return position


def test_the_setup_takes_two_different_basic_projects_one_in_each_column():
    position = GameState((Roll(2, 5),))
    assert offered(position) == {"H": "25", "F": "25", "L": "25"}
    assert offered(after(position, "A5=L")) == {"H": "2", "F": "2"}
    assert after(position, "A5=L", "C2=H").is_over


def test_doubles_build_once_and_then_a_square_anywhere():
    position = GameState((Roll(1, 2), Roll(4, 4)), turn=1)
    assert offered(position) == {"H": "4"}
    assert offered(after(position, "A4=H")) == {"S": "123456"}


def test_the_bonus_comes_last_and_each_project_only_once():
    position = GameState((Roll(1, 2),) * 7, turn=6, bonuses_used=frozenset([Project.LAKE]))
    assert offered(position) == {"H": "2", "F": "1"}
    assert offered(after(position, "A1=F", "A2=H")) == {"H": "123456", "F": "123456"}


def test_a_full_column_passes_its_drawing_to_the_emptier_neighbour():
    village = Village.parse(".HL... .HL... ..L... ..L... ..L...")
    assert offered(GameState((Roll(1, 2), Roll(1, 3)), village, turn=1)) == {"H": "4", "L": "1"}


def test_a_turn_scores_when_its_last_drawing_is_made():
    village = Village.parse("..FF.. ....L. ...F.. ...... ......")
    position = after(GameState((Roll(1, 2), Roll(2, 4)), village, turn=1), "B4=F", "E2=H")
    assert (position.turn_scores, position.total) == ((6,), 6)


def test_an_illegal_move_is_refused():
    for move in (Placement(0, Project.HOUSE, Task(None, 1)), Placement(1, Project.HOUSE, BONUS)):
        with pytest.raises(ValueError, match="not legal"):
            GameState((Roll(2, 5),)).play(move)


def test_independently_scored_games_play_forward_to_their_scores():
    for sheet, entry in zip(json.loads(GAMES)["sheets"], parse_record(GAMES, "games"), strict=True):
        end = check_game(entry.content.game)
        assert (list(end.turn_scores), end.total) == (sheet["turn_scores"], sheet["total"])


def test_a_whole_game_is_checked_as_far_as_its_first_illegal_turn():
    game = parse_record(GAMES, "games")[0].content.game
    a4, d4 = CELL_NAMES.index("A4"), CELL_NAMES.index("D4")
    assert check_game(game.with_mark(Mark(Field.DRAWING, a4), Project.LAKE)) == Illegal(4, (a4, d4))
    assert check_game(game.with_mark(Mark(Field.DRAWING, d4), None)) == Illegal(4, (a4,))
    with pytest.raises(ValueError, match="every roll"):
        check_game(replace(game, rolls=(None, *game.rolls[1:])))
