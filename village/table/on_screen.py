"""A village that is drawn on the screen: the turn that it is at, and where its next drawing may go."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from village.reading.verdict import Answers
from village.scoring.board import CELLS, PROJECTS, Project, Village
from village.scoring.game import NO_ROLLS, Field, Game, Rolls
from village.scoring.position import Position, ways_to_draw
from village.scoring.rules import ALL_ROLLS, BONUS, BONUS_TURNS, SETUP, TURNS, Roll, dice_tasks


@dataclass(frozen=True)
class OpenTurn:
    """A turn that is rolled, and not yet drawn in full."""

    number: int
    roll: Roll | None
    village: Village
    # What the turn has so far. If its roll was corrected meanwhile, those drawings are `outdated` instead.
    drawn: tuple[int, ...]
    outdated: tuple[int, ...]
    # One for each way that the drawings so far can answer the roll.
    positions: tuple[Position, ...]

    @cached_property
    def legal_cells(self) -> dict[Project, list[int]]:
        """For each project that may be drawn next."""
        moves = {move for position in self.positions for move in position.legal_moves()}
        free = {(move.project, move.cell) for move in moves if not self.village.cells[move.cell]}
        cells = {project: [cell for cell in CELLS if (project, cell) in free] for project in PROJECTS}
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


def game_of(answers: Answers, rolls: Rolls = NO_ROLLS) -> Game:
    """Each tap is kept as two answers: the drawing, and its turn."""
    game = Game(Village(), rolls)
    for field in (Field.TURN, Field.DRAWING):
        for mark, value in answers.items():
            game = game.with_mark(mark, value) if mark.field is field else game
    return game


def whole_turns(answers: Answers) -> Answers:
    """Without a last turn that is only begun, which has neither scored nor broken a rule."""
    game = game_of(answers)
    last = max((game.turns[cell] or SETUP for cell in game.village.drawn()), default=SETUP)
    cells = _cells_of(game, last)
    if len(cells) >= drawings_in(last):
        return answers
    return {mark: value for mark, value in answers.items() if not (mark.cell and mark.at in cells)}


def open_turn(game: Game) -> OpenTurn | None:
    """The first, if there is one. Earlier turns need not be legal, since their dice may have been corrected."""
    turn = next((turn for turn in TURNS if len(_cells_of(game, turn)) < drawings_in(turn)), None)
    if turn is None or not any(game.rolls[turn:]):
        return None
    cells, roll = _cells_of(game, turn), game.rolls[turn]
    earlier = {cell for before in range(turn) for cell in _cells_of(game, before)}
    village = Village(tuple(game.village.cells[cell] if cell in earlier else None for cell in CELLS))
    # A table may have nine rolls and no setup, which is then any legal one.
    starts = tuple(
        Position((dice,) * (turn + 1), village, turn, bonuses_used=_bonuses_before(game, turn))
        for dice in ([roll] if roll else ALL_ROLLS)
    )
    if positions := tuple(way for start in starts for way in ways_to_draw(start, cells, game.village)):
        found = OpenTurn(turn, roll, game.village, cells, (), positions)
    else:
        cleared = Village(tuple(None if cell in cells else game.village.cells[cell] for cell in CELLS))
        found = OpenTurn(turn, roll, cleared, (), cells, starts)
    return found if found.legal_cells else None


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
