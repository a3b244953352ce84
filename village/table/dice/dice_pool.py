"""One roll serves every player, so a game's dice are those rolled at its table, or else those on any of its sheets."""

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

# Sheets that differ in more rolls than this are from different games, not miscopied.
MAX_MISCOPIED = 2


class RollSource(Enum):
    """Where the roll that a sheet is scored with comes from. Each overrides those after it."""

    ANSWER = auto()
    TABLE = auto()
    SHEET = auto()
    OTHER_SHEETS = auto()


class SheetDice(NamedTuple):
    """The dice to read one sheet with. `costs` is `None` where its own will do."""

    costs: RollCosts | None
    sources: tuple[RollSource, ...]


def tied_rolls(costs: Mapping[Roll, float]) -> Rolls:
    """The likeliest roll, and any that are about as likely."""
    return tuple(roll for roll, cost in costs.items() if cost < ABOUT_AS_LIKELY)


class DicePool:
    """The dice of one game. `rolled` are those of its table, which no sheet can outvote."""

    def __init__(self, rolled: Rolls = NO_ROLLS) -> None:
        self.rolled = rolled
        # For each turn and roll: by how much the sheets so far prefer it to a roll that none of them has.
        self._support: list[dict[Roll, float]] = [{} for _ in TURNS]
        self.costs: RollCosts = tuple({roll: 0.0} if roll else {} for roll in rolled)
        self.bits = DiceBits.of(rolled)

    @property
    def rolls(self) -> Rolls:
        return tuple(next(iter(costs), None) for costs in self.costs)

    def add(self, entry: Entry, own: Reading) -> None:
        """Count a sheet's dice in, by its own reading. A roll keeps the order in which it was first written."""
        for support, vote in zip(self._support, _votes(entry, own), strict=True):
            for roll, cost in vote.items():
                turned = Roll(roll.second, roll.first)
                known = turned if turned in support else roll
                support[known] = support.get(known, 0) + MAX_COST - cost
        pairs = zip(self.rolled, self._support, strict=True)
        self.costs = tuple({roll: 0.0} if roll else _as_costs(support) for roll, support in pairs)
        self.bits = DiceBits.of(self.rolls)

    def dice_for(self, entry: Entry, own: Reading | None) -> SheetDice:
        """The sheet's own reading is needed only where the table has not rolled every turn."""
        settled = _settled(own) if own else ({},) * len(TURNS)
        costs: list[Mapping[Roll, float]] = []
        sources = []
        for turn in TURNS:
            mark = Mark(Field.ROLL, turn)
            if mark in entry.answers:
                answer = entry.answers[mark]
                costs.append({answer: 0.0} if isinstance(answer, Roll) else {})
                sources.append(RollSource.ANSWER)
            elif self.rolled[turn]:
                costs.append(self.costs[turn])
                sources.append(RollSource.TABLE)
            else:
                costs.append(settled[turn] or self.costs[turn])
                is_own = (
                    own
                    and own.game.rolls[turn]
                    and not (turn in own.summed_rolls and self.costs[turn])
                )
                sources.append(RollSource.SHEET if is_own else RollSource.OTHER_SHEETS)
        own_will_do = own is not None and all(
            new == old or not new for new, old in zip(costs, settled, strict=True)
        )
        return SheetDice(None if own_will_do else tuple(costs), tuple(sources))

    def rivals(self, turn: int, roll: Roll | None) -> list[Roll]:
        """Other rolls for a turn that at least as many sheets vouch for."""
        tied = tied_rolls(self.costs[turn])
        return [other for other in tied if roll and other and other.ordered() != roll.ordered()]


def _settled(reading: Reading) -> RollCosts:
    """The rolls that the sheet alone leaves in no doubt."""
    doubted = {doubt.mark for doubt in reading.doubts} | {
        Mark(Field.ROLL, turn) for turn in reading.summed_rolls
    }
    rolls = enumerate(reading.game.rolls)
    return tuple(
        {roll: 0.0} if roll and Mark(Field.ROLL, turn) not in doubted else {}
        for turn, roll in rolls
    )


def _votes(entry: Entry, own: Reading) -> RollCosts:
    settled = _settled(own)
    if not isinstance(entry.content, Scan):
        doubted = {
            doubt.mark.at: doubt.options for doubt in own.doubts if doubt.mark.field is Field.ROLL
        }
        return tuple(
            settled[t] or {r: 0.0 for r in doubted.get(t, ()) if isinstance(r, Roll)} for t in TURNS
        )
    if all(settled):
        return settled
    from village.reading.marks.written_numbers import written_on

    read = written_on(entry.content, own.view_index).rolls
    return tuple(
        settled[t] if settled[t] or Mark(Field.ROLL, t) in entry.answers else read[t] for t in TURNS
    )


def _as_costs(support: Mapping[Roll, float]) -> dict[Roll, float]:
    most, ranked = (
        max(support.values(), default=0),
        sorted(support, key=lambda roll: -support[roll]),
    )
    return {roll: most - support[roll] for roll in ranked if most - support[roll] < MAX_COST}
