"""Which game a sheet is in. `game_of` is the one answer to that, within a call and among saved games."""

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
from village.table.dice.dice_pool import MAX_MISCOPIED, DicePool, SheetDice
from village.table.dice.fingerprints import DiceBits, drawn_bits
from village.table.entry import Entry
from village.table.reading_cache import Reader

# Drawings are plainly of a game if they break this many of its rules at most. Dice at random give some eight.
FEW_BREAKS = 2
# The dice explain a grid if it has more than this many drawings for each rule break or doubt.
DRAWINGS_PER_FAULT = 5
# A sheet with fewer rolls than this could be of any game.
TELLING_ROLLS = 2 * MAX_MISCOPIED + 1
# A sheet without dice is tried in this many games: those whose dice ask for the most of its drawings.
GAMES_TRIED = 8


@dataclass(frozen=True)
class Seat:
    """A sheet's game, or `None` if it fits none; the dice that it is scored with; and its reading with them."""

    game: DicePool | None
    dice: SheetDice
    reading: Reading


def dice_fit(breakdown: Breakdown) -> bool:
    """False if the village breaks many rules with these dice. A search that only ran out does not show that."""
    return len(breakdown.rule_breaks) <= MANY_BREAKS or breakdown.fewest_breaks <= FEW_BREAKS


def is_hard_to_read(reading: Reading) -> bool:
    """Whether the search ran out, or so many drawings are in doubt that the dice cannot be blamed for not fitting."""
    unclear = sum(doubt.mark.field is Field.DRAWING and not doubt.alike for doubt in reading.doubts)
    return reading.hard_to_read or (
        len(reading.breakdown.rule_breaks) > MANY_BREAKS and unclear > MANY_BREAKS
    )


def dice_explain(reading: Reading) -> bool:
    """Whether the dice account for the drawings. Any dice would for illegible ones, but with a doubt about most."""
    breakdown, drawings = reading.breakdown, len(reading.game.village.drawn())
    unexplained = len(breakdown.rule_breaks) + len(reading.doubts)
    return not breakdown.missing_rolls and unexplained * DRAWINGS_PER_FAULT < drawings


def game_of(
    entry: Entry, games: Sequence[DicePool], reader: Reader, presumed: DicePool | None = None
) -> DicePool | None:
    """By the dice on the sheet if they tell, and otherwise by its drawings.

    A sheet is in the `presumed` game unless it plainly is not, and in any other only if it plainly is.
    """
    written = DiceBits.of(entry.written_rolls())
    possible = [game for game in games if _may_be_one_game(written, game.bits)]
    closest = max(possible, key=lambda game: written.agreed(game.bits), default=None)
    if closest is None or written.agreed(closest.bits) > MAX_MISCOPIED:
        return closest

    fallback = None
    if presumed and presumed in possible:
        reading = _seated(entry, presumed, reader).reading
        if _keeps_the_dice(reading, presumed) and (
            dice_fit(reading.breakdown) or is_hard_to_read(reading)
        ):
            if not (reading.breakdown.lacks_dice or reading.summed_rolls):
                return presumed
            fallback = presumed
    return (
        _by_drawings(entry, [game for game in possible if game is not presumed], reader) or fallback
    )


def _may_be_one_game(ours: DiceBits, theirs: DiceBits) -> bool:
    """A few rolls may be miscopied, but not all that the two have in common."""
    clashes = ours.clashes(theirs)
    return not clashes or (clashes <= MAX_MISCOPIED and ours.agreed(theirs) > 0)


def _keeps_the_dice(reading: Reading, game: DicePool) -> bool:
    """False if the drawings vouch for other dice, which were too faint to tell by themselves."""
    return DiceBits.of(reading.game.rolls).clashes(game.bits) <= MAX_MISCOPIED


def _by_drawings(entry: Entry, games: list[DicePool], reader: Reader) -> DicePool | None:
    if not games:
        return None
    own = reader.read(entry)
    drawn, last_turn = list(map(drawn_bits, _namings(own))), own.breakdown.last_turn
    likeliest = nlargest(
        GAMES_TRIED,
        games,
        key=lambda game: max([game.bits.lead(bits, last_turn) for bits in drawn]),
    )
    tries = (
        _best_fit(entry, likeliest, rules, reader) for rules in (RULEBOOK, *map(Rules, Building))
    )
    return next(filter(None, tries), None)


def _best_fit(entry: Entry, games: list[DicePool], rules: Rules, reader: Reader) -> DicePool | None:
    """Of the games that the drawings could fit, if they were built by `rules`."""
    own, bounds = reader.read(entry), {}
    for game in games:
        rolls = tuple(
            ours or theirs for ours, theirs in zip(_written(own), game.rolls, strict=True)
        )
        if sum(map(bool, rolls[1 : own.breakdown.last_turn + 1])) >= TELLING_ROLLS:
            # A drawing in doubt may be misread, and then breaks no rule.
            bounds[game] = _least_breaks(_namings(own), rolls, rules) - len(own.doubts)
    # Reading a sheet with the wrong dice is slow, so the most promising come first.
    best, fewest = None, FEW_BREAKS + 1
    for game in sorted(bounds, key=bounds.__getitem__):
        if max(0, bounds[game]) >= fewest:
            break
        reading = _seated(entry, game, reader).reading
        breaks = len(reading.breakdown.rule_breaks)
        if reading.breakdown.turns and breaks < fewest and _keeps_the_dice(reading, game):
            best, fewest = game, breaks
    return best


def _written(reading: Reading) -> Rolls:
    """Without the rolls that were worked out from their sums."""
    return tuple(
        None if turn in reading.summed_rolls else roll
        for turn, roll in enumerate(reading.game.rolls)
    )


def _namings(own: Reading) -> list[Village]:
    """Signs that are still unnamed may mean any of the projects."""
    unnamed = any(doubt.alike for doubt in own.doubts)
    cells = own.game.village.cells
    return [
        Village(tuple(cell and names[PROJECTS.index(cell)] for cell in cells))
        for names in (permutations(PROJECTS) if unnamed else [PROJECTS])
    ]


def _least_breaks(villages: list[Village], rolls: Rolls, rules: Rules) -> float:
    """A lower bound, which takes no search."""
    evidences = (replace(Evidence.of(Game(village, rolls)), rules=rules) for village in villages)
    return min(least_cost(evidence, last_turns(evidence)[0]) for evidence in evidences) / BREAK


def _seated(entry: Entry, game: DicePool, reader: Reader) -> Seat:
    dice = game.dice_for(entry, None if all(game.rolled) else reader.read(entry))
    return Seat(game, dice, reader.read(entry, dice.costs))


def alone(entry: Entry, reader: Reader) -> Seat:
    """In a game of its own."""
    return _seated(entry, DicePool(), reader)


def seat(entries: Sequence[Entry], table: DicePool | None, reader: Reader) -> list[Seat]:
    """Sort sheets into games. `table` is the game whose dice were rolled at their table, if any were."""
    written = [entry.written_rolls() for entry in entries]
    copies = Counter(written)
    known = [sum(map(bool, rolls)) for rolls in written]
    # The clearest dice come first, so that each game's are known before a sheet without any is tried in it.
    order = sorted(
        range(len(entries)),
        key=lambda n: (known[n] < TELLING_ROLLS, -copies[written[n]] * known[n]),
    )
    games = [table] if table else []
    homes: dict[int, DicePool | None] = {}
    for index in order:
        entry = entries[index]
        only_game = games[0] if len(games) == 1 and known[index] < TELLING_ROLLS else None
        home = game_of(entry, games, reader, presumed=table or only_game)
        if home is None and (
            not games or sum(map(bool, _written(reader.read(entry)))) >= TELLING_ROLLS
        ):
            home = DicePool()
            games.append(home)
        if home and not all(home.rolled):
            home.add(entry, reader.read(entry))
        homes[index] = home

    seats = []
    for index, entry in enumerate(entries):
        if home := homes[index]:
            seats.append(_seated(entry, home, reader))
        else:
            # The table's dice may be what is wrong, so a sheet that has none is shown with them.
            shown = (
                _seated(entry, table, reader)
                if table and not known[index]
                else alone(entry, reader)
            )
            seats.append(replace(shown, game=None))
    return seats
