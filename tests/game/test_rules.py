import pytest

from village.game.board import Project, Row, Village, score_row, score_squares
from village.game.rules import Roll, Task, active_row, dice_tasks, open_columns


def test_a_group_scores_its_cells_outside_the_active_row():
    village = Village.parse("..FF.. ...FL. ...F.. ...... ......")
    assert [score_row(village, row) for row in Row] == [5, 6, 5, 0, 0]


def test_diagonal_cells_are_not_a_group_and_squares_score_no_points():
    assert score_row(Village.parse("H.S... .H.... ...... ...... ......"), Row.A) == 3


def test_a_square_needs_all_three_projects_orthogonally():
    assert score_squares(Village.parse(".H.... FSL... ...... ...... ......")) == 10
    assert score_squares(Village.parse("H..... FSL... ...... ...... ......")) == 0


def test_each_die_builds_in_the_other_dies_column():
    assert dice_tasks(1, Roll(3, 5)) == (Task(Project.LAKE, 4), Task(Project.FOREST, 2))
    assert dice_tasks(1, Roll(4, 4)) == (Task(Project.HOUSE, 3), Task(Project.SQUARE, None))
    assert dice_tasks(0, Roll(4, 4)) == (Task(None, 3), Task(None, 3))


def test_the_sum_names_the_row_but_for_2_and_12():
    rolls = [Roll(1, 1), Roll(1, 3), Roll(2, 3), Roll(3, 4), Roll(4, 5), Roll(5, 6), Roll(6, 6)]
    assert [active_row(roll) for roll in rolls] == [None, *Row, None]


@pytest.mark.parametrize(
    ("column", "room", "allowed"),
    [
        (2, (5, 5, 1, 5, 5, 5), (2,)),
        (2, (5, 1, 0, 3, 5, 5), (3,)),
        (2, (5, 2, 0, 2, 5, 5), (1, 3)),
        (2, (5, 1, 0, 0, 5, 5), (1,)),
        (0, (0, 0, 1, 5, 5, 5), (2,)),
    ],
)
def test_a_full_column_passes_to_the_nearest_then_the_emptier(column, room, allowed):
    assert open_columns(column, room) == allowed
