"""A village that is drawn on the screen: which turn it is at, and where the next drawing may go.

Such a village is stored as an empty sheet with answers. An *answer* is a value that a person gives
for one mark of a sheet. Each tap adds two answers about a cell: its drawing and its turn number.
The tap of a bonus is also noted in the sheet's *bonuses*. Everything here is worked out from those
answers, the bonuses and the table's rolls.

A *project* is a thing to draw: a house, a forest, a lake or a square. The *setup* is turn 0.

A change of the table's rolls rubs out the drawings that it affects, so the drawings always fit the
rolls. The exceptions are games from an earlier release, and games that were merged with a backup.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from village.game.board import CELLS, PROJECTS, Project, Village
from village.game.game_state import GameState, ways_to_draw
from village.game.marks import Field, Game, Mark, Rolls
from village.game.rules import ALL_ROLLS, BONUS, BONUS_TURNS, SETUP, TURNS, Roll
from village.reading.sheet_reading import Answers

# The project that a player tapped as the bonus, for each bonus turn that they have finished.
Bonuses = Mapping[int, Project]


@dataclass(frozen=True)
class OpenTurn:
    """A turn that has been rolled, but that the player has not finished drawing."""

    number: int
    roll: Roll | None
    # The village so far, without the outdated drawings.
    village: Village
    # The cells that the player has drawn in this turn so far.
    drawn: tuple[int, ...]
    # The cells whose drawings no longer fit because the turn's roll was corrected. The player draws
    # the turn again, so `drawn` is then empty.
    outdated: tuple[int, ...]
    # The states that the game may be in after the drawings so far. There can be several: a house,
    # for example, may be the house that the dice ask for, or the bonus.
    positions: tuple[GameState, ...]

    @cached_property
    def legal_cells(self) -> dict[Project, list[int]]:
        """The projects that may be drawn next, each with the cells that it may go in."""
        cells_by_project: dict[Project, set[int]] = {project: set() for project in PROJECTS}
        for position in self.positions:
            for move in position.legal_moves():
                # If the player is redrawing an earlier turn, the position lacks the drawings of the
                # later turns. So we check in the whole village that the cell is empty.
                if not self.village.cells[move.cell]:
                    cells_by_project[move.project].add(move.cell)
        return {project: sorted(cells) for project, cells in cells_by_project.items() if cells}

    @property
    def offers_a_choice(self) -> bool:
        """Whether some cell could take several projects, so that a tap alone does not say which."""
        projects_by_cell: Counter[int] = Counter()
        for cells in self.legal_cells.values():
            projects_by_cell.update(cells)
        return any(count > 1 for count in projects_by_cell.values())

    @property
    def is_at_bonus(self) -> bool:
        """Whether the bonus is all that is left to draw in this turn."""
        return self.positions[0].tasks_left() == [BONUS]

    @property
    def drawings_left(self) -> int:
        return _drawings_due_in(self.number) - len(self.drawn)


def game_of(answers: Answers, rolls: Rolls) -> Game:
    """Return the game that a player's taps have drawn with these rolls."""
    game = Game(Village(), rolls)
    # The drawings go in last, because an answer that empties a cell must clear its turn number.
    for field in (Field.TURN, Field.DRAWING):
        for mark, value in answers.items():
            if mark.field is field:
                game = game.with_mark(mark, value)
    return game


def whole_turns(answers: Answers, rolls: Rolls) -> Answers:
    """Return the answers to score, which are those of the turns that the player has finished.

    We leave out a last turn that is still open, or whose roll has been taken back. Such a turn has
    neither scored nor broken a rule.
    """
    game = game_of(answers, rolls)
    latest_turn = _latest_turn(game)
    first_turn_left_out = latest_turn + 1 if _is_done(game, latest_turn) else latest_turn
    cells_left_out = _cells_from_turn(game, first_turn_left_out)
    return {
        mark: value
        for mark, value in answers.items()
        if not (mark.cell and mark.at in cells_left_out)
    }


def open_turn(game: Game, bonuses: Bonuses) -> OpenTurn | None:
    """Return the first turn that the player has yet to draw, or `None` if nothing can be drawn."""
    turn = next((turn for turn in TURNS if not _is_done(game, turn)), None)
    if turn is None or not _is_rolled(game, turn):
        return None
    used = frozenset(project for bonus_turn, project in bonuses.items() if bonus_turn < turn)
    opened = _turn_continued(game, turn, used) or _turn_started_again(game, turn, used)
    return opened if opened.legal_cells else None


def begun_turns(game: Game) -> set[int]:
    """Return the turns in which the player has drawn something."""
    return {game.turns[cell] or SETUP for cell in game.village.drawn()}


def marks_from_turn(game: Game, first_turn: int) -> list[Mark]:
    """Return the drawings and the turn numbers of `first_turn` and of all the later turns."""
    cells = _cells_from_turn(game, first_turn)
    return [Mark(field, cell) for cell in cells for field in (Field.DRAWING, Field.TURN)]


def turns_out_of_step(game: Game) -> set[int]:
    """Return the turns that could not have been played on the screen with these rolls.

    Such a turn has no roll, does not fit its roll, or is unfinished although a later turn is begun.
    """
    begun = begun_turns(game)
    latest_turn = max(begun, default=SETUP)
    turns = set()
    for turn in TURNS[: latest_turn + 1]:
        is_whole = len(_cells_of_turn(game, turn)) == _drawings_due_in(turn)
        if turn < latest_turn and not is_whole:
            turns.add(turn)
        if turn in begun and not (_is_rolled(game, turn) and _positions_so_far(game, turn)):
            turns.add(turn)
    return turns


def bonus_by_the_dice(game: Game, turn: int) -> Project | None:
    """Return the turn's bonus, which is the one drawing that its roll did not ask for.

    Return `None` if no bonus is drawn, or if the turn's drawings do not fit its roll.
    """
    for position in _positions_so_far(game, turn):
        for project in position.bonuses_used:
            return project
    return None


def _turn_continued(game: Game, turn: int, bonuses_used: frozenset[Project]) -> OpenTurn | None:
    """Return the turn with its drawings so far, or `None` if the drawings do not fit its roll."""
    positions = _positions_so_far(game, turn, bonuses_used)
    if not positions:
        return None
    return OpenTurn(
        number=turn,
        roll=game.rolls[turn],
        village=game.village,
        drawn=_cells_of_turn(game, turn),
        outdated=(),
        positions=positions,
    )


def _turn_started_again(game: Game, turn: int, bonuses_used: frozenset[Project]) -> OpenTurn:
    """Return the turn as if nothing were drawn in it yet. Its old drawings go in `outdated`."""
    if turn == _latest_turn(game):
        # Any later drawings belong to turns whose rolls were taken back, so they go as well.
        outdated = _cells_from_turn(game, turn)
    else:
        outdated = _cells_of_turn(game, turn)
    return OpenTurn(
        number=turn,
        roll=game.rolls[turn],
        village=_without_cells(game.village, outdated),
        drawn=(),
        outdated=outdated,
        positions=_starting_positions(game, turn, bonuses_used),
    )


def _drawings_due_in(turn: int) -> int:
    return 3 if turn in BONUS_TURNS else 2


def _is_rolled(game: Game, turn: int) -> bool:
    """Whether this turn or a later turn has a roll.

    A later roll counts because a game may have rolls for turns 1 to 9, and none for its setup.
    """
    return any(game.rolls[turn:])


def _latest_turn(game: Game) -> int:
    """Return the latest turn that is rolled and has a drawing, or the setup if there is none."""
    return max((turn for turn in begun_turns(game) if _is_rolled(game, turn)), default=SETUP)


def _is_done(game: Game, turn: int) -> bool:
    """Whether the player has nothing more to draw in this turn.

    If the latest turn does not fit its roll, the player draws that turn again. An earlier turn
    stays as it is even then, since the later turns were built on it. `followed_rolls.py` finds the
    roll to score it with.
    """
    if len(_cells_of_turn(game, turn)) < _drawings_due_in(turn):
        return False
    if turn != _latest_turn(game):
        return True
    return bool(_positions_so_far(game, turn))


def _starting_positions(
    game: Game, turn: int, bonuses_used: frozenset[Project]
) -> tuple[GameState, ...]:
    """Return the position at the start of a turn, for each roll that the turn may have.

    A table may have nine rolls and no roll for the setup. Any legal setup is then allowed.
    """
    known_roll = game.rolls[turn]
    possible_rolls = [known_roll] if known_roll else ALL_ROLLS
    village = _without_cells(game.village, _cells_from_turn(game, turn))
    positions = []
    for roll in possible_rolls:
        # A `GameState` needs a roll for every turn so far, but looks only at the current turn's
        # roll. So we repeat that roll for the earlier turns.
        rolls = (roll,) * (turn + 1)
        positions.append(GameState(rolls, village, turn, bonuses_used=bonuses_used))
    return tuple(positions)


def _positions_so_far(
    game: Game, turn: int, bonuses_used: frozenset[Project] = frozenset()
) -> tuple[GameState, ...]:
    """Return each position that the turn's drawings can legally lead to. There may be none."""
    cells = _cells_of_turn(game, turn)
    if len(cells) > _drawings_due_in(turn):
        return ()
    positions: list[GameState] = []
    for start in _starting_positions(game, turn, bonuses_used):
        positions.extend(ways_to_draw(start, cells, game.village))
    return tuple(positions)


def _without_cells(village: Village, cells: tuple[int, ...]) -> Village:
    return Village(tuple(None if cell in cells else village.cells[cell] for cell in CELLS))


def _cells_from_turn(game: Game, first_turn: int) -> tuple[int, ...]:
    """Return the cells that were drawn in `first_turn` or in any later turn."""
    cells: list[int] = []
    for turn in TURNS[first_turn:]:
        cells.extend(_cells_of_turn(game, turn))
    return tuple(cells)


def _cells_of_turn(game: Game, turn: int) -> tuple[int, ...]:
    return tuple(cell for cell in game.village.drawn() if game.turns[cell] == turn)
