"""Pools what is known about the dice of one game.

One roll serves every player. So the dice of a game are the dice that were rolled at its table. For
a turn that the table did not roll, the sheets of the game vote with the rolls written on them.

The *cost* of a roll says how much less likely the roll is than the likeliest roll of its turn,
which costs 0. Costs are in nats: a roll that costs 1 more is e (about 2.7) times less likely.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from village.game.marks import NO_ROLLS, Field, Mark, Rolls
from village.game.rules import TURNS, Roll
from village.reading.costs import MAX_COST
from village.reading.scan import Scan
from village.reading.sheet_reading import Reading, RollCosts
from village.scoring.evidence import ABOUT_AS_LIKELY
from village.table.dice.fingerprints import DiceBits
from village.table.entry import Entry

# A player may miscopy this many rolls. Sheets that differ in more rolls are from different games.
MAX_MISCOPIED_ROLLS = 2


class RollSource(Enum):
    """Where a sheet's roll comes from. Each source overrides the sources listed after it."""

    # A person gave the roll for this sheet.
    ANSWER = auto()
    # The roll was given for the whole table.
    TABLE = auto()
    # The roll is written on this sheet.
    SHEET = auto()
    # This sheet does not give the roll, so we take it from the other sheets, if any of them has it.
    OTHER_SHEETS = auto()


class SheetDice(NamedTuple):
    """The dice to read one sheet with."""

    # For each turn, the rolls that it may have had and their costs. This is `None` if the game adds
    # nothing to the sheet's own dice, so that the sheet does not have to be read again.
    costs: RollCosts | None
    # Where the roll of each turn comes from.
    sources: tuple[RollSource, ...]


def tied_rolls(costs: Mapping[Roll, float]) -> Rolls:
    """Return a turn's likeliest roll, followed by any rolls that are about as likely."""
    return tuple(roll for roll, cost in costs.items() if cost < ABOUT_AS_LIKELY)


def likeliest_rolls(roll_costs: RollCosts) -> Rolls:
    """Return the likeliest roll of each turn, or `None` for a turn of which nothing is known."""
    return tuple(next(iter(costs), None) for costs in roll_costs)


class DicePool:
    """The dice of one game. A pool also stands for the game itself when we sort sheets."""

    def __init__(self, rolled: Rolls = NO_ROLLS) -> None:
        # The dice that were rolled at the table. No sheet can outvote these dice.
        self.rolled = rolled
        # For each turn, the sum of the votes for each roll. A sheet's vote for a roll is `MAX_COST`
        # minus the roll's cost on that sheet, so a clearly written roll gets the largest vote.
        self._support: list[dict[Roll, float]] = [{} for _ in TURNS]
        self.costs: RollCosts = tuple(_for_certain(roll) for roll in rolled)
        self.bits = DiceBits.of(rolled)

    @property
    def rolls(self) -> Rolls:
        return likeliest_rolls(self.costs)

    def add(self, entry: Entry, own_reading: Reading) -> None:
        """Count a sheet's votes for the dice. `own_reading` is the sheet as read on its own."""
        for support, vote in zip(self._support, _votes(entry, own_reading), strict=True):
            for roll, cost in vote.items():
                # 3 + 5 and 5 + 3 are the same roll, so their votes are added together, under
                # whichever of the two we met first.
                swapped = Roll(roll.second, roll.first)
                key = swapped if swapped in support else roll
                support[key] = support.get(key, 0) + MAX_COST - cost
        self.costs = tuple(
            _for_certain(roll) if roll else _costs_from_support(support)
            for roll, support in zip(self.rolled, self._support, strict=True)
        )
        self.bits = DiceBits.of(self.rolls)

    def dice_for(self, entry: Entry, own_reading: Reading | None) -> SheetDice:
        """Return the dice to read a sheet of this game with.

        `own_reading` is the sheet as read on its own. It may be `None` if the table rolled every
        turn, which saves the caller a reading.
        """
        own_dice = _undoubted_rolls(own_reading) if own_reading else ({},) * len(TURNS)
        costs: list[Mapping[Roll, float]] = []
        sources = []
        for turn in TURNS:
            mark = Mark(Field.ROLL, turn)
            if mark in entry.answers:
                answer = entry.answers[mark]
                costs.append(_for_certain(answer) if isinstance(answer, Roll) else {})
                sources.append(RollSource.ANSWER)
            elif self.rolled[turn]:
                costs.append(self.costs[turn])
                sources.append(RollSource.TABLE)
            else:
                costs.append(own_dice[turn] or self.costs[turn])
                sources.append(self._source_of_written_roll(turn, own_reading))

        adds_to_own_dice = any(costs[turn] and costs[turn] != own_dice[turn] for turn in TURNS)
        if own_reading and not adds_to_own_dice:
            return SheetDice(None, tuple(sources))
        return SheetDice(tuple(costs), tuple(sources))

    def _source_of_written_roll(self, turn: int, own_reading: Reading | None) -> RollSource:
        if not (own_reading and own_reading.game.rolls[turn]):
            return RollSource.OTHER_SHEETS
        if turn in own_reading.summed_rolls and self.costs[turn]:
            # This sheet has only the sum of the dice, and another sheet has the dice themselves.
            return RollSource.OTHER_SHEETS
        return RollSource.SHEET

    def rival_rolls(self, turn: int, roll: Roll | None) -> list[Roll]:
        """Return the rolls that lead the vote for a turn, alone or in a tie, other than `roll`."""
        if not roll:
            return []
        best_supported = tied_rolls(self.costs[turn])
        return [other for other in best_supported if other and other.ordered() != roll.ordered()]


def _for_certain(roll: Roll | None) -> dict[Roll, float]:
    """Return costs that allow only this roll. For `None`, the costs say nothing about the turn."""
    return {roll: 0.0} if roll else {}


def _undoubted_rolls(reading: Reading) -> RollCosts:
    """Return the rolls that a reading is sure of, except those written only as a sum."""
    doubted_marks = {doubt.mark for doubt in reading.doubts}
    costs = []
    for turn, roll in enumerate(reading.game.rolls):
        is_uncertain = Mark(Field.ROLL, turn) in doubted_marks or turn in reading.summed_rolls
        costs.append({} if is_uncertain else _for_certain(roll))
    return tuple(costs)


def _votes(entry: Entry, own_reading: Reading) -> RollCosts:
    """Return, for each turn, the rolls that a sheet votes for and their costs."""
    if isinstance(entry.content, Scan):
        return _votes_of_photo(entry, entry.content, own_reading)
    return _votes_of_typed_game(own_reading)


def _votes_of_typed_game(own_reading: Reading) -> RollCosts:
    """Return a typed game's votes. A roll that is in doubt votes equally for all its options."""
    votes = list(_undoubted_rolls(own_reading))
    for doubt in own_reading.doubts:
        if doubt.mark.field is Field.ROLL:
            turn = doubt.mark.at
            votes[turn] = {roll: 0.0 for roll in doubt.options if isinstance(roll, Roll)}
    return tuple(votes)


def _votes_of_photo(entry: Entry, scan: Scan, own_reading: Reading) -> RollCosts:
    """Return a photo's votes.

    For a roll that is neither certain nor answered, the photo votes for every roll that the
    handwriting could be, and most strongly for the roll that it looks most like.
    """
    undoubted = _undoubted_rolls(own_reading)
    if all(undoubted):
        return undoubted
    from village.reading.marks.written_numbers import written_on

    by_ink = written_on(scan, own_reading.view_index).rolls
    votes = list(undoubted)
    for turn in TURNS:
        is_answered = Mark(Field.ROLL, turn) in entry.answers
        if not (undoubted[turn] or is_answered):
            votes[turn] = by_ink[turn]
    return tuple(votes)


def _costs_from_support(support: Mapping[Roll, float]) -> dict[Roll, float]:
    """Return how far each roll is behind the best supported roll, which comes first.

    A roll that is behind by the full vote of one sheet, or by more, is left out.
    """
    most_support = max(support.values(), default=0)
    costs = {}
    for roll in sorted(support, key=support.__getitem__, reverse=True):
        cost = most_support - support[roll]
        if cost < MAX_COST:
            costs[roll] = cost
    return costs
