"""Playing a turn: its roll, and what it tells the players to do."""

from __future__ import annotations

import hashlib
from random import SystemRandom

from village.game.marks import Rolls
from village.game.rules import BONUS_TURNS, FACES, SETUP, Roll, active_row, dice_tasks
from village.scoring.findings import one
from village.table.entry import name_key
from village.words import Text

# The setup and turn 1 put at most four drawings in a column.
FIRST_FULL_TURN = 2


def throw() -> Roll:
    return Roll(SystemRandom().choice(FACES), SystemRandom().choice(FACES))


def seeded_roll(seed: str, turn: int) -> Roll:
    """The same on every machine and in every release, so this never changes. Case and spacing do not matter."""
    word = " ".join(name_key(seed).split())
    digest = hashlib.sha256(f"{turn} {word}".encode(errors="replace")).digest()
    first, second = divmod(int.from_bytes(digest) % len(FACES) ** 2, len(FACES))
    return Roll(FACES[first], FACES[second])


def next_turn(rolls: Rolls) -> int:
    """One more than the last turn rolled; 10 when the game is over."""
    return max((turn + 1 for turn, roll in enumerate(rolls) if roll), default=SETUP)


def reminders(turn: int) -> list[Text]:
    """What holds whatever the roll."""
    return [Text("play.full")] * (turn >= FIRST_FULL_TURN) + [Text("play.number", turn=turn)]


def instructions(turn: int, roll: Roll) -> list[Text]:
    """What to build where, whether a bonus is due, and which row scores."""
    if turn == SETUP:
        return [
            Text(
                "play.setup_doubles" if roll.doubles else "play.setup",
                first=roll.first,
                second=roll.second,
            )
        ]
    steps = [
        Text("play.square")
        if task.column is None
        else Text("play.build", project=one(task.project), column=task.column + 1)
        for task in dice_tasks(turn, roll)
    ]
    if turn in BONUS_TURNS:
        steps.append(Text("play.bonus"))
    row = active_row(roll)
    steps.append(
        Text("play.any_row", sum=sum(roll))
        if row is None
        else Text("play.row", row=row.name, sum=sum(roll))
    )
    return steps
