"""Random games played by the plain rules, with nothing from the search, and the slips that players make."""

from __future__ import annotations

from dataclasses import replace

from numpy.random import Generator

from village.scoring.board import BASIC, CELLS, COLUMNS, POINTS, Project, Row, Village, score_row, score_squares
from village.scoring.game import Game
from village.scoring.rules import BONUS, BONUS_TURNS, SETUP, TURNS, Roll, active_row, dice_tasks, open_columns


def random_rolls(rng: Generator) -> tuple[Roll, ...]:
    return tuple(Roll(*rng.integers(1, 7, 2).tolist()) for _ in TURNS)


def play(rng: Generator, rolls: tuple[Roll, ...] | None = None) -> Game:
    """A legal game with everything written down. The player leans towards points and groups, as people do."""
    rolls = rolls or random_rolls(rng)
    village, turns, greed = Village(), dict[int, int](), rng.uniform(0, 1.5)
    setup, bonuses = ([BASIC[index] for index in rng.permutation(len(BASIC))] for _ in range(2))
    for turn, roll in enumerate(rolls):
        tasks = list(dice_tasks(turn, roll))
        if not roll.doubles and rng.random() < 0.5:
            tasks.reverse()
        for task in tasks + [BONUS] * (turn in BONUS_TURNS):
            project = task.project or (setup if turn == SETUP else bonuses).pop()
            columns = range(COLUMNS) if task.column is None else open_columns(task.column, village.room())
            free = [cell for cell in CELLS if cell % COLUMNS in columns and not village.cells[cell]]
            cell = max(free, key=lambda cell: greed * _appeal(village, cell, project) + rng.gumbel())
            village, turns[cell] = village.with_drawing(cell, project), turn
    return counted(Game(village, rolls, tuple(turns.get(cell) for cell in CELLS)))


def _appeal(village: Village, cell: int, project: Project) -> float:
    after = village.with_drawing(cell, project)
    if project is Project.SQUARE:
        return score_squares(after) / 3 - POINTS[cell]
    return next(group.points + len(group.cells) for group in after.groups() if cell in group.cells) / 2


def counted(game: Game) -> Game:
    """The game with the scores that its turn numbers give."""
    scores = []
    for turn, roll in enumerate(game.rolls[1:], 1):
        assert roll
        built = zip(game.village.cells, game.turns, strict=True)
        village = Village(tuple(project if when is not None and when <= turn else None for project, when in built))
        row = active_row(roll)
        scores.append(max(score_row(village, offered) for offered in (Row if row is None else [row])))
    squares = score_squares(game.village)
    return replace(game, scores=(None, *scores), squares=squares, total=sum(scores) + squares)


def with_wrong_project(game: Game, rng: Generator) -> tuple[Game, int]:
    """One drawing that a die asked for made into another basic project, and its cell."""
    cells = [c for c in CELLS if game.turns[c] not in (None, SETUP, *BONUS_TURNS) and game.village.cells[c] in BASIC]
    cell = cells[rng.integers(len(cells))]
    wrong = [project for project in BASIC if project is not game.village.cells[cell]][rng.integers(2)]
    return counted(replace(game, village=game.village.with_drawing(cell, wrong))), cell


def without_turns(game: Game) -> Game:
    return replace(game, turns=(None,) * len(CELLS))


def without_scores(game: Game) -> Game:
    return replace(game, scores=(None,) * len(TURNS), squares=None, total=None)
