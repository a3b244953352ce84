"""A village that is drawn on the screen: the turn that it is at, and where its next drawing may go."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from village.game.board import CELLS, PROJECTS, Project, Village
from village.game.game_state import GameState, ways_to_draw
from village.game.marks import Field, Game, Rolls
from village.game.rules import ALL_ROLLS, BONUS, BONUS_TURNS, SETUP, TURNS, Roll, dice_tasks
from village.reading.sheet_reading import Answers


@dataclass(frozen=True)
class OpenTurn:
    """A turn that is rolled, and not yet drawn in full."""

    number: int
    roll: Roll | None
    village: Village
    # What the turn has so far. If its roll was corrected meanwhile, its drawings are `outdated` instead.
    drawn: tuple[int, ...]
    outdated: tuple[int, ...]
    # One for each way that the drawings so far can answer the roll.
    positions: tuple[GameState, ...]

    @cached_property
    def legal_cells(self) -> dict[Project, list[int]]:
        """For each project that may be drawn next."""
        moves = {move for position in self.positions for move in position.legal_moves()}
        free = {(move.project, move.cell) for move in moves if not self.village.cells[move.cell]}
        cells = {
            project: [cell for cell in CELLS if (project, cell) in free] for project in PROJECTS
        }
        return {project: found for project, found in cells.items() if found}

    @property
    def offers_a_choice(self) -> bool:
        """Whether some cell could take more than one project, so that a tap alone does not say which."""
        cells = [cell for found in self.legal_cells.values() for cell in found]
        return len(set(cells)) < len(cells)

    @property
    def is_at_bonus(self) -> bool:
        return self.positions[0].tasks_left() == [BONUS]

    @property
    def drawings_left(self) -> int:
        return drawings_in(self.number) - len(self.drawn)


def drawings_in(turn: int) -> int:
    return 3 if turn in BONUS_TURNS else 2


def game_of(answers: Answers, rolls: Rolls) -> Game:
    """Each tap is kept as two answers: the drawing, and its turn."""
    game = Game(Village(), rolls)
    for field in (Field.TURN, Field.DRAWING):
        for mark, value in answers.items():
            game = game.with_mark(mark, value) if mark.field is field else game
    return game


def whole_turns(answers: Answers, rolls: Rolls) -> Answers:
    """Without a last turn that is still open or has lost its roll: it has neither scored nor broken a rule."""
    game = game_of(answers, rolls)
    latest = _latest_turn(game)
    last_kept = latest if _is_done(game, latest) else latest - 1
    left_out = _cells_from(game, last_kept + 1)
    return {
        mark: value for mark, value in answers.items() if not (mark.cell and mark.at in left_out)
    }


def open_turn(game: Game) -> OpenTurn | None:
    """The first, if there is one."""
    turn = next((turn for turn in TURNS if not _is_done(game, turn)), None)
    if turn is None or not any(game.rolls[turn:]):
        return None
    if positions := _ways_so_far(game, turn):
        found = OpenTurn(turn, game.rolls[turn], game.village, _cells_of(game, turn), (), positions)
    else:
        outdated = _cells_from(game, turn) if turn == _latest_turn(game) else _cells_of(game, turn)
        found = OpenTurn(
            turn,
            game.rolls[turn],
            _without(game.village, outdated),
            (),
            outdated,
            _starts(game, turn),
        )
    return found if found.legal_cells else None


def _latest_turn(game: Game) -> int:
    """That is both rolled and begun."""
    begun = (game.turns[cell] or SETUP for cell in game.village.drawn())
    return max((turn for turn in begun if any(game.rolls[turn:])), default=SETUP)


def _is_done(game: Game, turn: int) -> bool:
    """If its roll is corrected, the latest turn is drawn again. An earlier one stays, since others rest on it."""
    is_whole = len(_cells_of(game, turn)) >= drawings_in(turn)
    return is_whole and (turn != _latest_turn(game) or bool(_ways_so_far(game, turn)))


def _starts(game: Game, turn: int) -> tuple[GameState, ...]:
    """A table may have nine rolls and no setup, which is then any legal one."""
    roll, village = game.rolls[turn], _without(game.village, _cells_from(game, turn))
    return tuple(
        GameState((dice,) * (turn + 1), village, turn, bonuses_used=_bonuses_before(game, turn))
        for dice in ([roll] if roll else ALL_ROLLS)
    )


def _ways_so_far(game: Game, turn: int) -> tuple[GameState, ...]:
    cells = _cells_of(game, turn)
    if len(cells) > drawings_in(turn):
        return ()
    return tuple(
        way for start in _starts(game, turn) for way in ways_to_draw(start, cells, game.village)
    )


def _without(village: Village, cells: tuple[int, ...]) -> Village:
    return Village(tuple(None if cell in cells else village.cells[cell] for cell in CELLS))


def _cells_from(game: Game, first_turn: int) -> tuple[int, ...]:
    return tuple(cell for turn in TURNS[first_turn:] for cell in _cells_of(game, turn))


def _cells_of(game: Game, turn: int) -> tuple[int, ...]:
    return tuple(cell for cell in game.village.drawn() if game.turns[cell] == turn)


def _bonuses_before(game: Game, turn: int) -> frozenset[Project]:
    """In each bonus turn, the one drawing that the dice did not ask for."""
    bonuses: set[Project | None] = set()
    for earlier in BONUS_TURNS:
        if earlier < turn and (roll := game.rolls[earlier]):
            drawn = Counter(game.village.cells[cell] for cell in _cells_of(game, earlier))
            asked = Counter(task.project for task in dice_tasks(earlier, roll))
            bonuses.update(list(drawn - asked)[:1])
    return frozenset(filter(None, bonuses))
