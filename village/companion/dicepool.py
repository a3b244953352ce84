"""One roll serves every player, so the dice on any sheet of a table serve the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice, product

from village.companion.entry import Entry
from village.scanner.marks import Scan
from village.scanner.reconstruct import Reading
from village.scanner.weights import DEAREST, RollCosts, roll_costs
from village.scoring.game import Field, Game, Mark, Rolls
from village.scoring.rules import TURNS, Roll

# Sheets that differ in more rolls than this are from different games, not miscopied.
MAX_MISCOPIED = 2


def clashes(ours: Rolls, theirs: Rolls) -> list[int]:
    """The turns for which both have a roll, and not the same."""
    pairs = enumerate(zip(ours, theirs, strict=True))
    return [turn for turn, (a, b) in pairs if a and b and a.ordered() != b.ordered()]


class DicePool:
    """The dice of the game that most of some sheets agree on."""

    def __init__(self, entries: list[Entry]) -> None:
        sets = Counter(entry.reading().game.rolls for entry in entries)
        witnesses = [rolls for rolls, _ in sets.most_common(50) if any(rolls)]

        def support(rolls: Rolls) -> tuple[int, int]:
            return sum(sets[other] for other in witnesses if len(clashes(rolls, other)) <= MAX_MISCOPIED), sum(
                map(bool, rolls)
            )

        self._leader = max(witnesses, key=support, default=(None,) * len(TURNS))
        self.several_games = not all(map(self.includes, entries))
        votes = [_votes(entry) for entry in entries if self.includes(entry)]
        self.costs: RollCosts = tuple(_pooled([vote[turn] for vote in votes if vote[turn]]) for turn in TURNS)

    def includes(self, entry: Entry) -> bool:
        return len(clashes(entry.reading().game.rolls, self._leader)) <= MAX_MISCOPIED

    def reading(self, entry: Entry) -> Reading:
        """The entry with the table's dice wherever its own are missing or in doubt."""
        own = entry.reading()
        if not self.includes(entry):
            return own
        settled = _settled(own)
        open_turns = [t for t in TURNS if self.costs[t] and not settled[t] and Mark(Field.ROLL, t) not in entry.answers]
        if not open_turns:
            return own
        costs = tuple(self.costs[turn] if turn in open_turns else settled[turn] for turn in TURNS)
        if isinstance(entry.content, Game):
            # Where the table is split, the sheet's own drawings choose.
            tied = product(*(_tied(rolls)[:2] or (None,) for rolls in costs))
            games = [replace(own.game, rolls=rolls) for rolls in islice(tied, 2**MAX_MISCOPIED)]
            game = min(games, key=lambda game: len(entry.score(game).rule_breaks))
            return Reading(game, tuple(doubt for doubt in own.doubts if doubt.mark.field is not Field.ROLL))
        return entry.reading(costs)

    def rivals(self, turn: int, roll: Roll | None) -> list[Roll]:
        """Other rolls for a turn that at least as many sheets vouch for."""
        return [other for other in _tied(self.costs[turn]) if roll and other and other.ordered() != roll.ordered()]


def _tied(costs: Mapping[Roll, float]) -> Rolls:
    """The likeliest roll, and any that are about as likely."""
    return tuple(roll for roll, cost in costs.items() if cost < 1)


def _settled(reading: Reading) -> RollCosts:
    """The rolls that the sheet alone leaves in no doubt."""
    doubted = {doubt.mark for doubt in reading.doubts}
    rolls = enumerate(reading.game.rolls)
    return tuple({roll: 0.0} if roll and Mark(Field.ROLL, turn) not in doubted else {} for turn, roll in rolls)


def _votes(entry: Entry) -> RollCosts:
    reading = entry.reading()
    settled = _settled(reading)
    if not isinstance(entry.content, Scan):
        doubted = {d.mark.at: d.options for d in reading.doubts if d.mark.field is Field.ROLL}
        return tuple(settled[t] or {r: 0.0 for r in doubted.get(t, ()) if isinstance(r, Roll)} for t in TURNS)
    read = roll_costs(entry.content.ways_up[0])
    return tuple(
        settled[turn] if settled[turn] or Mark(Field.ROLL, turn) in entry.answers else read[turn] for turn in TURNS
    )


def _pooled(votes: list[Mapping[Roll, float]]) -> dict[Roll, float]:
    unordered = [{roll.ordered(): cost for roll, cost in vote.items()} for vote in votes]
    as_written = {roll.ordered(): roll for vote in reversed(votes) for roll in vote}
    costs = {roll: sum(vote.get(key, DEAREST) for vote in unordered) for key, roll in as_written.items()}
    least = min(costs.values(), default=0)
    return {roll: costs[roll] - least for roll in sorted(costs, key=costs.__getitem__) if costs[roll] - least < DEAREST}
