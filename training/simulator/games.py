"""Random games played by the plain rules, with nothing from the search, and the slips that players make."""

from __future__ import annotations

from dataclasses import replace

from numpy.random import Generator

from village.analysis.hindsight.best_change import turn_points
from village.game.board import BASIC, CELLS, COLUMNS, POINTS, Project, Village, score_squares
from village.game.game_state import GameState
from village.game.marks import Field, Game, Mark
from village.game.rules import BONUS_TURNS, SETUP, TURNS, Roll


def random_rolls(rng: Generator) -> tuple[Roll, ...]:
    return tuple(Roll(*rng.integers(1, 7, 2).tolist()) for _ in TURNS)


def play(rng: Generator, rolls: tuple[Roll, ...] | None = None) -> Game:
    """A legal game with everything written down. The player leans towards points and groups, as people do."""
    rolls = rolls or random_rolls(rng)
    position, turns, greed = GameState(rolls), dict[int, int](), rng.uniform(0, 1.5)
    setup, bonuses = ([BASIC[index] for index in rng.permutation(len(BASIC))] for _ in range(2))
    for turn, roll in enumerate(rolls):
        tasks = position.tasks_left()
        if not roll.doubles and rng.random() < 0.5:
            tasks[:2] = tasks[1::-1]
        for task in tasks:
            project = task.project or (setup if turn == SETUP else bonuses).pop()
            moves = [move for move in position.legal_moves() if (move.task, move.project) == (task, project)]
            move = max(moves, key=lambda move: greed * appeal(position.village, move.cell, project) + rng.gumbel())
            position, turns[move.cell] = position.play(move), turn
    scores, squares = (None, *position.turn_scores), score_squares(position.village)
    return Game(position.village, rolls, tuple(map(turns.get, CELLS)), scores, squares, position.total)


def appeal(village: Village, cell: int, project: Project) -> float:
    after = village.with_drawing(cell, project)
    if project is Project.SQUARE:
        return score_squares(after) / 3 - POINTS[cell]
    return next(group.points + len(group.cells) for group in after.groups() if cell in group.cells) / 2


def counted(game: Game) -> Game:
    """The game with the scores that its turn numbers give, even if it breaks a rule."""
    scores, squares = list(turn_points(game)), score_squares(game.village)
    return replace(game, scores=(None, *scores), squares=squares, total=sum(scores) + squares)


def with_wrong_project(game: Game, rng: Generator, bonus_turns: bool = False) -> tuple[Game, int]:
    """One drawing made into another basic project, and its cell. In a bonus turn it may be the bonus itself."""
    spared = (None, SETUP) if bonus_turns else (None, SETUP, *BONUS_TURNS)
    cells = [cell for cell in CELLS if game.turns[cell] not in spared and game.village.cells[cell] in BASIC]
    cell = cells[rng.integers(len(cells))]
    wrong = [project for project in BASIC if project is not game.village.cells[cell]][rng.integers(2)]
    return counted(replace(game, village=game.village.with_drawing(cell, wrong))), cell


def with_small_miscount(game: Game, rng: Generator) -> tuple[Game, int]:
    """One turn's score off by 1 or 2, and carried into the total; and that turn."""
    turn, error = int(rng.integers(1, len(TURNS))), int(rng.choice([-2, -1, 1, 2]))
    score = game.scores[turn] or 0
    error = error if score + error >= 0 else -error
    return replace(game.with_mark(Mark(Field.SCORE, turn), score + error), total=(game.total or 0) + error), turn


def without_turns(game: Game) -> Game:
    return replace(game, turns=(None,) * len(CELLS))


def without_scores(game: Game) -> Game:
    return replace(game, scores=(None,) * len(TURNS), squares=None, total=None)


def stopped_after(game: Game, last_turn: int) -> Game:
    """Returns the sheet as it stood after a turn. The game must have its turn numbers."""
    for cell, turn in enumerate(game.turns):
        if turn is not None and turn > last_turn:
            game = game.with_mark(Mark(Field.DRAWING, cell), None)
    for turn in TURNS[last_turn + 1 :]:
        game = game.with_mark(Mark(Field.ROLL, turn), None).with_mark(Mark(Field.SCORE, turn), None)
    return replace(game, squares=None, total=None)


def with_wrong_column(game: Game, rng: Generator) -> Game | None:
    """One drawing moved three columns along, where it looks like another roll. `None` if no drawing can be."""
    for cell in rng.permutation(game.village.drawn()).tolist():
        turn, project = game.turns[cell], game.village.cells[cell]
        roll = game.rolls[turn] if turn and turn not in BONUS_TURNS else None
        other_column = (cell + COLUMNS // 2) % COLUMNS
        free = [other for other in CELLS[other_column::COLUMNS] if not game.village.cells[other]]
        if roll and not roll.doubles and cell % COLUMNS + 1 in roll and free:
            moved = game.with_mark(Mark(Field.DRAWING, cell), None).with_mark(Mark(Field.DRAWING, free[0]), project)
            return counted(moved.with_mark(Mark(Field.TURN, free[0]), turn))
    return None


def partly_hidden(game: Game, rng: Generator) -> Game:
    """The game with none, some or all of its dice hidden; and likewise its turn numbers and its scores."""
    for field in (Field.ROLL, Field.TURN, Field.SCORE):
        share_hidden = rng.choice([0, 0.25, 1])
        for mark in game.marks():
            if mark.field is field and rng.random() < share_hidden:
                game = game.with_mark(mark, None)
    return game
