"""Which rolls a sheet followed, in a game where some roll was changed after it had been shown.

Suppose that turn 3 was entered as 3 + 4, and was later corrected to 3 + 5. Anna drew what the page
told her, and Ben drew what the real dice showed. Neither has made a mistake, and paper cannot be
redrawn for them. So each sheet is scored with the one of the two rolls that it followed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from village.game.marks import Field, Mark, Rolls
from village.game.rules import TURNS, Roll
from village.reading.sheet_reading import Reading
from village.scoring.evidence import ABOUT_AS_LIKELY, costs_of_known_rolls
from village.table.entry import Entry
from village.table.reading_cache import Reader

# A cost is a negative log probability, in nats. This is the cost of reading a turn with one of its
# other rolls. It is so small that both rolls count as likely, but the game's roll wins if the
# drawings fit both.
OTHER_ROLL_COST = ABOUT_AS_LIKELY / 2
# If a sheet followed other rolls in more turns than this, we take it to be from another game. That
# happens if somebody pastes the wrong game's dice, and then replaces them all.
MAX_OTHER_ROLLS = len(TURNS) // 2

# For each turn, the rolls that the turn has had besides the roll that counts now.
OtherRolls = Sequence[Sequence[Roll]]


def followed_rolls(
    entry: Entry, rolls: Rolls, other_rolls: OtherRolls, reader: Reader
) -> Rolls | None:
    """Return the rolls that this sheet followed, or `None` to score it with the game's `rolls`.

    We take another roll only if that leaves the sheet with fewer faults. A player's real slip, such
    as a drawing in the wrong column, thus stays a slip unless it is exactly what the other roll
    asked for.
    """
    if not any(other_rolls):
        return None
    certain = _certain_rolls(entry, rolls)
    if entry.settled and entry.settled.total is None:
        # `settled` is the saved reading of a finished sheet, and it has no total if the sheet has a
        # slip. That reading may be older than some of the other rolls, so we read the photo afresh.
        entry = replace(entry, settled=None)
    as_listed = _read_with(entry, certain, reader)
    if not _faults(as_listed):
        return None

    choices = costs_of_known_rolls(certain)
    for turn, costs in enumerate(choices):
        if rolls[turn] and Mark(Field.ROLL, turn) not in entry.answers:
            costs.update(dict.fromkeys(other_rolls[turn], OTHER_ROLL_COST))
    chosen = reader.read(entry, choices)

    followed = list(rolls)
    for turn in TURNS[: chosen.breakdown.last_turn + 1]:
        if len(choices[turn]) > 1 and chosen.game.rolls[turn] in other_rolls[turn]:
            followed[turn] = chosen.game.rolls[turn]
    differing_turns = sum(own != listed for own, listed in zip(followed, rolls, strict=True))
    if not 0 < differing_turns <= MAX_OTHER_ROLLS:
        return None
    as_followed = _read_with(entry, _certain_rolls(entry, tuple(followed)), reader)
    return tuple(followed) if _faults(as_followed) < _faults(as_listed) else None


def _certain_rolls(entry: Entry, rolls: Rolls) -> Rolls:
    """Return the game's rolls, with the sheet's own roll put in for some turns.

    Those are the turns for which the game has no roll, and the turns for which a person has
    answered what the roll on this sheet is.
    """
    written = entry.written_rolls()
    certain = []
    for turn, roll in enumerate(rolls):
        is_answered = Mark(Field.ROLL, turn) in entry.answers
        certain.append(written[turn] if is_answered or not roll else roll)
    return tuple(certain)


def _read_with(entry: Entry, rolls: Rolls, reader: Reader) -> Reading:
    return reader.read(entry, costs_of_known_rolls(rolls))


def _faults(reading: Reading) -> int:
    """Count the signs of a wrong roll: slips, doubts, and overruled marks.

    A mark is overruled if we read it as the rules require, although it looks like something else.
    """
    return len(reading.breakdown.slips) + len(reading.doubts) + len(reading.overruled)
