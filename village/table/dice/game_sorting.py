"""Sorts sheets into games.

`game_of` alone decides which game a sheet is in, both within a table and among saved games. It goes
by the dice that are written on the sheet. If too few dice are written, it goes by the drawings.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import permutations

from village.game.board import PROJECTS, Village
from village.game.marks import Field, Game, Rolls
from village.game.rule_variants import RULEBOOK, Building, Rules
from village.reading.sheet_reading import Reading
from village.scoring.breakdown import Breakdown
from village.scoring.evidence import BREAK, Evidence
from village.scoring.search.game_search import MANY_BREAKS, last_turns
from village.scoring.search.plans import least_cost
from village.table.dice.dice_pool import MAX_MISCOPIED_ROLLS, DicePool, SheetDice
from village.table.dice.fingerprints import DiceBits, drawn_bits
from village.table.entry import Entry
from village.table.reading_cache import Reader

# A village clearly belongs to a game if it breaks at most this many rules with the game's dice.
# With random dice, a village breaks about eight rules.
FEW_BREAKS = 2
# A grid that does not look like a village is accepted if it has more than this many drawings for
# each of its rule breaks and doubts.
DRAWINGS_PER_FAULT = 5
# It takes this many rolls to identify a game, so that the right rolls outnumber any miscopied
# rolls. A sheet with fewer rolls could be from any game.
MIN_IDENTIFYING_ROLLS = 2 * MAX_MISCOPIED_ROLLS + 1
# Trying a game is slow. So we try a sheet without dice in only this many games, and pick the games
# whose dice ask for the most of the sheet's drawings.
MAX_GAMES_TRIED = 8


@dataclass(frozen=True)
class Seat:
    """The place of one sheet at its table."""

    # The game that the sheet is in, or `None` if the sheet fits no game.
    game: DicePool | None
    # The dice that the sheet is scored with.
    dice: SheetDice
    # The sheet as it is read with those dice.
    reading: Reading


def dice_fit(breakdown: Breakdown) -> bool:
    """Return `False` if the village is proved to break many rules with these dice.

    A search that ran out may report many rule breaks only because it missed a better order. So we
    also require that the search has proved more than a few of the breaks.
    """
    return len(breakdown.rule_breaks) <= MANY_BREAKS or breakdown.fewest_breaks <= FEW_BREAKS


def is_hard_to_read(reading: Reading) -> bool:
    """Whether we may have misread so much of the sheet that we must not report its slips.

    That is so if the search for the likeliest reading used up its budget, or if the sheet has both
    many rule breaks and many unclear drawings, which could be their cause.
    """
    if reading.hard_to_read:
        return True
    unclear_drawings = [
        doubt for doubt in reading.doubts if doubt.mark.field is Field.DRAWING and not doubt.alike
    ]
    has_many_breaks = len(reading.breakdown.rule_breaks) > MANY_BREAKS
    return has_many_breaks and len(unclear_drawings) > MANY_BREAKS


def dice_may_be_right(reading: Reading) -> bool:
    """Whether the dice fit the village, or the sheet is too hard to read for us to blame them."""
    return dice_fit(reading.breakdown) or is_hard_to_read(reading)


def dice_explain(reading: Reading) -> bool:
    """Whether the dice account for the drawings so well that the grid must be a village.

    Illegible drawings can be read to fit any dice, but most of them are then in doubt. That is why
    a doubt counts against the grid as much as a rule break does.
    """
    if reading.breakdown.missing_rolls:
        return False
    faults = len(reading.breakdown.rule_breaks) + len(reading.doubts)
    return faults * DRAWINGS_PER_FAULT < len(reading.game.village.drawn())


def seat_alone(entry: Entry, reader: Reader) -> Seat:
    """Return the seat of a sheet in a game of its own."""
    return _seat_in(DicePool(), entry, reader)


def sort_into_games(
    entries: Sequence[Entry], rolled_game: DicePool | None, reader: Reader
) -> list[Seat]:
    """Return a seat for each sheet, in the order of the entries.

    `rolled_game` is the game whose dice were rolled at the table, if any dice were rolled there.
    """
    written_rolls = [entry.written_rolls() for entry in entries]
    games = [rolled_game] if rolled_game else []
    game_by_index: dict[int, DicePool | None] = {}
    for index in _clearest_dice_first(written_rolls):
        entry = entries[index]
        presumed = rolled_game
        if not presumed and len(games) == 1 and not _identifies_a_game(written_rolls[index]):
            presumed = games[0]
        game = game_of(entry, games, reader, presumed)
        if game is None and _may_start_a_game(entry, games, reader):
            game = DicePool()
            games.append(game)
        if game and not all(game.rolled):
            game.add(entry, reader.read(entry))
        game_by_index[index] = game

    # Every sheet has now voted, so the dice of each game are final.
    seats = []
    for index, entry in enumerate(entries):
        if game := game_by_index[index]:
            seat = _seat_in(game, entry, reader)
        elif rolled_game and not any(written_rolls[index]):
            # The table's dice may be what is wrong. So we show a sheet that has no dice of its own
            # with the table's dice, although the sheet does not fit them.
            seat = replace(_seat_in(rolled_game, entry, reader), game=None)
        else:
            seat = replace(seat_alone(entry, reader), game=None)
        seats.append(seat)
    return seats


def _clearest_dice_first(written_rolls: list[Rolls]) -> list[int]:
    """Return the indices of the sheets, starting with those that say the most about their dice.

    In this order, the dice of each game are known before we try a sheet without dice in that game.
    """
    sheets_with_rolls = Counter(written_rolls)

    def priority(index: int) -> tuple[bool, int]:
        rolls = written_rolls[index]
        weight = sheets_with_rolls[rolls] * _count_known(rolls)
        return _identifies_a_game(rolls), weight

    return sorted(range(len(written_rolls)), key=priority, reverse=True)


def _may_start_a_game(entry: Entry, games: list[DicePool], reader: Reader) -> bool:
    """Whether a sheet that fits none of the games so far gets a new game."""
    if not games:
        return True
    return _identifies_a_game(_rolls_not_from_sums(reader.read(entry)))


def game_of(
    entry: Entry, games: Sequence[DicePool], reader: Reader, presumed: DicePool | None = None
) -> DicePool | None:
    """Return the game that a sheet is in, or `None` if the sheet fits none of the games.

    We put a sheet in the `presumed` game unless it clearly does not belong there. We put a sheet in
    any other game only if it clearly does belong there.
    """
    written = DiceBits.of(entry.written_rolls())
    possible_games = [game for game in games if _may_be_one_game(written, game.bits)]
    if not possible_games:
        return None
    closest = max(possible_games, key=lambda game: written.agreements(game.bits))
    if written.agreements(closest.bits) > MAX_MISCOPIED_ROLLS:
        return closest

    fallback = None
    if presumed and presumed in possible_games:
        reading = _seat_in(presumed, entry, reader).reading
        if _keeps_the_dice(reading, presumed) and dice_may_be_right(reading):
            if not (reading.breakdown.lacks_dice or reading.summed_rolls):
                return presumed
            # Some rolls are unknown, or were chosen to suit this sheet's drawings. So the fit
            # proves little, and another game may fit better.
            fallback = presumed
    other_games = [game for game in possible_games if game is not presumed]
    return _game_by_drawings(entry, other_games, reader) or fallback


def _may_be_one_game(sheet_dice: DiceBits, game_dice: DiceBits) -> bool:
    """Whether miscopying could explain where a sheet's dice differ from a game's dice.

    A few rolls may differ, but then at least one other roll must be the same in both.
    """
    clashes = sheet_dice.clashes(game_dice)
    if clashes == 0:
        return True
    return clashes <= MAX_MISCOPIED_ROLLS and sheet_dice.agreements(game_dice) > 0


def _keeps_the_dice(reading: Reading, game: DicePool) -> bool:
    """Whether a sheet that we read with a game's dice still has about those dice afterwards.

    The dice on a sheet may be so faint that the handwriting alone does not rule out the game. But
    if the drawings confirm those faint dice, the reading takes them instead of the game's dice.
    That shows that the sheet is from another game.
    """
    return DiceBits.of(reading.game.rolls).clashes(game.bits) <= MAX_MISCOPIED_ROLLS


def _game_by_drawings(entry: Entry, games: list[DicePool], reader: Reader) -> DicePool | None:
    """Return the game whose dice clearly explain the sheet's drawings, if there is such a game."""
    if not games:
        return None
    own_reading = reader.read(entry)
    tallies = [drawn_bits(village) for village in _possible_villages(own_reading)]
    last_turn = own_reading.breakdown.last_turn

    def rough_fit(game: DicePool) -> int:
        return max([game.bits.fit_with(tally, last_turn) for tally in tallies])

    shortlist = nlargest(MAX_GAMES_TRIED, games, key=rough_fit)
    # If no game fits by the rulebook, the player may have misunderstood how to build.
    misunderstood_rules = [Rules(building) for building in Building]
    for rules in (RULEBOOK, *misunderstood_rules):
        if game := _best_fitting_game(entry, shortlist, rules, reader):
            return game
    return None


def _best_fitting_game(
    entry: Entry, games: list[DicePool], rules: Rules, reader: Reader
) -> DicePool | None:
    """Return the game in which the sheet breaks the fewest rules, if it breaks only a few.

    We try only the games that the drawings could fit if the player built by `rules`.
    """
    lower_bounds = _fewest_breaks_by_game(reader.read(entry), games, rules)
    best_game = None
    breaks_to_beat = FEW_BREAKS + 1
    # Reading a sheet with the wrong dice is slow, so we try the most promising games first.
    for game in sorted(lower_bounds, key=lower_bounds.__getitem__):
        if max(0, lower_bounds[game]) >= breaks_to_beat:
            break
        reading = _seat_in(game, entry, reader).reading
        breaks = len(reading.breakdown.rule_breaks)
        if reading.breakdown.turns and breaks < breaks_to_beat and _keeps_the_dice(reading, game):
            best_game = game
            breaks_to_beat = breaks
    return best_game


def _fewest_breaks_by_game(
    own_reading: Reading, games: list[DicePool], rules: Rules
) -> dict[DicePool, float]:
    """Return a lower bound on the sheet's rule breaks in each game. This takes no search.

    A game is left out if too few of its rolls are known for the turns that the sheet has played.
    """
    own_rolls = _rolls_not_from_sums(own_reading)
    villages = _possible_villages(own_reading)
    last_turn = own_reading.breakdown.last_turn
    lower_bounds = {}
    for game in games:
        rolls = tuple(
            own_roll or game_roll for own_roll, game_roll in zip(own_rolls, game.rolls, strict=True)
        )
        if not _identifies_a_game(rolls[1 : last_turn + 1]):
            continue
        cost = min(_least_cost_of(village, rolls, rules) for village in villages)
        # A drawing that is in doubt may be misread, and then it breaks no rule after all.
        lower_bounds[game] = cost / BREAK - len(own_reading.doubts)
    return lower_bounds


def _least_cost_of(village: Village, rolls: Rolls, rules: Rules) -> float:
    evidence = replace(Evidence.of(Game(village, rolls)), rules=rules)
    return least_cost(evidence, last_turns(evidence)[0])


def _possible_villages(reading: Reading) -> list[Village]:
    """Return the villages that a sheet may show.

    That is usually just the village as read. But a player may draw with signs of their own, and we
    may not know yet which project a sign means. There is then a village for each way to swap the
    projects, such as with every house taken as a lake and every lake as a house.
    """
    village = reading.game.village
    has_unnamed_signs = any(doubt.alike for doubt in reading.doubts)
    if not has_unnamed_signs:
        return [village]
    villages = []
    for swapped in permutations(PROJECTS):
        meaning = dict(zip(PROJECTS, swapped, strict=True))
        cells = tuple(meaning[project] if project else None for project in village.cells)
        villages.append(Village(cells))
    return villages


def _rolls_not_from_sums(reading: Reading) -> Rolls:
    """Return a reading's rolls, without the rolls that were worked out from their sums."""
    return tuple(
        None if turn in reading.summed_rolls else roll
        for turn, roll in enumerate(reading.game.rolls)
    )


def _count_known(rolls: Rolls) -> int:
    return len(rolls) - rolls.count(None)


def _identifies_a_game(rolls: Rolls) -> bool:
    return _count_known(rolls) >= MIN_IDENTIFYING_ROLLS


def _seat_in(game: DicePool, entry: Entry, reader: Reader) -> Seat:
    # If the table rolled every turn, we save the time of reading the sheet on its own.
    own_reading = None if all(game.rolled) else reader.read(entry)
    dice = game.dice_for(entry, own_reading)
    return Seat(game, dice, reader.read(entry, dice.costs))
