"""Which sheets of a call belong to which game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import PurePath

from village.reading.verdict import Reading
from village.scoring.board import PROJECTS, Village
from village.scoring.breakdown import Breakdown
from village.scoring.evidence import BREAK, Evidence
from village.scoring.game import Game, Rolls
from village.scoring.plans import least_cost
from village.scoring.search import last_turns
from village.table.dicepool import MAX_MISCOPIED, DicePool, same_game
from village.table.entry import Entry
from village.table.reader import Reader

# With more rule breaks than this, the dice are not the ones that the village was built with.
MANY_BREAKS = 4
# Among several games, a sheet joins one only with this many at most. Dice at random give some eight.
FEW_BREAKS = 2
# A sheet with fewer rolls than this could be of any game, by its dice alone.
TELLING_ROLLS = 2 * MAX_MISCOPIED + 1
# A sheet without dice is compared with this many games, the nearest in the call, and read with the best few.
GAMES_COMPARED, GAMES_TRIED = 50, 3

Sheet = tuple[Entry, Reading]


@dataclass(frozen=True)
class Seat:
    """A sheet's place: its game, counted from 1, that game's dice, and the sheet as read with them."""

    game: int | None
    pool: DicePool | None
    reading: Reading


@dataclass
class _Game:
    leader: Rolls
    members: list[int] = field(default_factory=list)


def dice_fit(breakdown: Breakdown) -> bool:
    return len(breakdown.rule_breaks) <= MANY_BREAKS


def seat(sheets: Sequence[Sheet], reader: Reader) -> list[Seat]:
    """Sheets with like dice are one game. One without joins the game that its drawings fit, or else none."""
    games = _games_by_dice([own.game.rolls for _, own in sheets])
    pools = [DicePool.of([sheets[index] for index in game.members]) for game in games]
    home = {index: number for number, game in enumerate(games) for index in game.members}
    seats = []
    for index, sheet in enumerate(sheets):
        if index in home:
            seats.append(_seated(sheet, home[index], pools, reader))
        else:
            nearest = sorted(range(len(games)), key=lambda number: _distance(index, games[number], sheets))
            seats.append(_by_drawings(sheet, nearest[:GAMES_COMPARED], pools, reader))
    return seats


def _games_by_dice(all_rolls: list[Rolls]) -> list[_Game]:
    """In the order of their first sheets. Where no sheet has many rolls, those with any are taken to be one game."""
    counts = Counter(all_rolls)
    telling = [rolls for rolls in counts if sum(map(bool, rolls)) >= TELLING_ROLLS]
    if not telling:
        return [_Game(all_rolls[0], list(range(len(all_rolls))))]
    games: list[_Game] = []
    game_of = {}
    for rolls in sorted(telling, key=lambda rolls: (-counts[rolls], -sum(map(bool, rolls)))):
        if not (game := next((game for game in games if same_game(rolls, game.leader)), None)):
            games.append(game := _Game(rolls))
        game_of[rolls] = game
    for index, rolls in enumerate(all_rolls):
        if rolls in game_of:
            game_of[rolls].members.append(index)
        elif len(games) == 1 and any(rolls) and same_game(rolls, games[0].leader):
            games[0].members.append(index)
    return sorted(games, key=lambda game: game.members[0])


def _distance(index: int, game: _Game, sheets: Sequence[Sheet]) -> tuple[bool, int]:
    """Sheets in one folder, or next to each other in the call, are likelier to be of one game."""
    folder = PurePath(sheets[index][0].source).parent
    return min((PurePath(sheets[other][0].source).parent != folder, abs(other - index)) for other in game.members)


def _seated(sheet: Sheet, number: int, pools: list[DicePool], reader: Reader) -> Seat:
    entry, own = sheet
    dice = pools[number].dice_for(entry, own)
    return Seat(number + 1, pools[number], reader.read(entry, dice) if dice else own)


def _by_drawings(sheet: Sheet, numbers: list[int], pools: list[DicePool], reader: Reader) -> Seat:
    own, several = sheet[1], len(pools) > 1
    numbers = [number for number in numbers if same_game(own.game.rolls, pools[number].rolls)]
    if several:
        floors = {number: _fewest_breaks(own, pools[number].rolls) for number in numbers}
        numbers = sorted((n for n in numbers if floors[n] <= FEW_BREAKS + len(own.doubts)), key=floors.__getitem__)
    tried = [_seated(sheet, number, pools, reader) for number in numbers[:GAMES_TRIED]]
    fitting = [found for found in tried if _breaks(found) <= (FEW_BREAKS if several else MANY_BREAKS)]
    return min(fitting, key=_breaks, default=Seat(None, None, own))


def _breaks(found: Seat) -> int:
    return len(found.reading.breakdown.rule_breaks)


def _fewest_breaks(own: Reading, rolls: Rolls) -> float:
    """A quick floor. Signs that are still unnamed may mean any of the projects."""
    unnamed = any(doubt.alike for doubt in own.doubts)
    floors = []
    for names in permutations(PROJECTS) if unnamed else [PROJECTS]:
        village = Village(tuple(cell and names[PROJECTS.index(cell)] for cell in own.game.village.cells))
        evidence = Evidence.of(Game(village, rolls))
        floors.append(least_cost(evidence, last_turns(evidence)[0]) / BREAK)
    return min(floors)
