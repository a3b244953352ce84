"""Games by players who have one rule wrong. They share nothing with the search's own variants but the names."""

from __future__ import annotations

from dataclasses import replace

from numpy.random import Generator

from training.simulator import games
from village.game.board import BASIC, CELLS, COLUMNS, POINTS, Project, Row, Village
from village.game.game_state import Illegal, check_game
from village.game.marks import Game
from village.game.rule_variants import Building, Counting
from village.game.rules import BONUS_TURNS, SETUP, TURNS, Roll, open_columns, project_of, rows_on_offer


def misplayed(kind: Building | Counting, rng: Generator) -> tuple[Game, Game]:
    """A game in which the misunderstanding shows: counted by the real rules, and as its player wrote it."""
    while True:
        if isinstance(kind, Building):
            game, differences = _built(kind, rng)
            truth = written = games.counted(game)
        else:
            truth = games.play(rng)
            written = counted_wrongly(truth, kind)
            differences = written.scores != truth.scores
        # One pair of doubles with no square is a slip like any other.
        if differences > (kind is Building.NO_SQUARE):
            return truth, written


def _asked_for(turn: int, roll: Roll, kind: Building, rng: Generator) -> list[tuple[Project, int | None]]:
    """Each project, and its die if it has a column."""
    if turn == SETUP:
        return [(BASIC[index], die) for index, die in zip(rng.permutation(len(BASIC)), roll, strict=False)]
    first, second = roll if rng.random() < 0.5 else roll[::-1]
    if roll.doubles and kind is not Building.NO_SQUARE:
        return [(project_of(first), first), (Project.SQUARE, None)]
    if kind is Building.OWN_COLUMN:
        return [(project_of(first), first), (project_of(second), second)]
    return [(project_of(first), second), (project_of(second), first)]


def _columns(die: int | None, village: Village, wraps: bool) -> tuple[int, ...]:
    room = village.room()
    if die is None:
        return tuple(range(COLUMNS))
    if not wraps:
        return open_columns(die - 1, room)
    # The village is turned round like a drum, until the column is in its middle.
    turned = tuple(room[(die - 4 + place) % COLUMNS] for place in range(COLUMNS))
    return tuple((die - 4 + place) % COLUMNS for place in open_columns(3, turned))


def _built(kind: Building, rng: Generator) -> tuple[Game, int]:
    """With the number of times that it departs from the rules."""
    rolls, village, turns = games.random_rolls(rng), Village(), dict[int, int]()
    bonuses = [BASIC[index] for index in rng.permutation(len(BASIC))]
    for turn, roll in enumerate(rolls):
        has_bonus = turn in BONUS_TURNS and kind is not Building.NO_BONUS
        for project, die in _asked_for(turn, roll, kind, rng) + ([(bonuses.pop(), None)] if has_bonus else []):
            columns = _columns(die, village, kind is Building.WRAPS)
            free = [cell for cell in CELLS if cell % COLUMNS in columns and not village.cells[cell]]
            cell = max(free, key=lambda cell: games.appeal(village, cell, project) + rng.gumbel())
            village, turns[cell] = village.with_drawing(cell, project), turn
    game = Game(village, rolls, tuple(map(turns.get, CELLS)))
    differences = {
        Building.OWN_COLUMN: sum(project_of(roll.first) is not project_of(roll.second) for roll in rolls[1:]),
        Building.NO_BONUS: len(BONUS_TURNS),
        # A drawing that went round the edge may pass for that turn's bonus.
        Building.WRAPS: int(isinstance(check_game(game), Illegal)),
        Building.NO_SQUARE: sum(roll.doubles for roll in rolls[1:]),
    }
    return game, differences[kind]


def counted_wrongly(game: Game, kind: Counting) -> Game:
    scores = []
    for turn in TURNS[1:]:
        built = zip(game.village.cells, game.turns, strict=True)
        village = Village(tuple(project if when is not None and when <= turn else None for project, when in built))
        scores.append(max(_row_score(village, row, kind) for row in rows_on_offer(game.rolls[turn] or Roll(1, 1))))
    return replace(game, scores=(None, *scores), total=sum(scores) + (game.squares or 0))


def _row_score(village: Village, row: Row, kind: Counting) -> int:
    in_row = [cell for cell in CELLS if cell // COLUMNS == row and village.cells[cell] in BASIC]
    groups = list(village.groups())
    match kind:
        case Counting.ROW_ONLY:
            return sum(POINTS[cell] for cell in in_row)
        case Counting.GROUP_PER_CELL:
            return sum(group.points for group in groups for cell in in_row if cell in group.cells)
        case Counting.WHOLE_VILLAGE:
            return sum(group.points for group in groups)
        case Counting.ONE_POINT_EACH:
            return sum(len(group.cells) for group in groups if group.touches(row))
        case Counting.DIAGONALS:
            reached = list(in_row)
            for cell in reached:
                alike = (other for other in CELLS if village.cells[other] is village.cells[cell])
                reached += [other for other in alike if other not in reached and _touch(cell, other)]
            return sum(POINTS[cell] for cell in reached)


def _touch(cell: int, other: int) -> bool:
    return abs(cell // COLUMNS - other // COLUMNS) <= 1 and abs(cell % COLUMNS - other % COLUMNS) <= 1
