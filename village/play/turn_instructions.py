"""Rolls the dice for a turn, and tells the players what the roll asks them to do."""

from __future__ import annotations

import hashlib
from random import SystemRandom

from village.game.marks import Rolls
from village.game.rules import BONUS_TURNS, FACES, SETUP, Roll, active_row, dice_tasks
from village.scoring.findings import one
from village.table.entry import name_key
from village.words import Text

# The setup and turn 1 put at most four drawings in a column, so no column is full before turn 2.
FIRST_TURN_WITH_A_FULL_COLUMN = 2


def throw() -> Roll:
    """Return a random roll of two dice."""
    return Roll(SystemRandom().choice(FACES), SystemRandom().choice(FACES))


def seeded_roll(seed: str, turn: int) -> Roll:
    """Return the roll that a seed, such as "blue moon", gives in a turn.

    Players who share a seed must get the same dice on every machine and in every release, so this
    calculation must never change. Upper or lower case and extra spaces in the seed do not matter.
    """
    normalised_seed = " ".join(name_key(seed).split())
    digest = hashlib.sha256(f"{turn} {normalised_seed}".encode(errors="replace")).digest()
    # The digest picks one of the 36 ways in which two dice can fall.
    outcome = int.from_bytes(digest) % (len(FACES) ** 2)
    first, second = divmod(outcome, len(FACES))
    return Roll(FACES[first], FACES[second])


def next_turn(rolls: Rolls) -> int:
    """Return the turn after the last turn that has a roll. That is 10 when the game is over."""
    rolled_turns = [turn for turn, roll in enumerate(rolls) if roll]
    if not rolled_turns:
        return SETUP
    return rolled_turns[-1] + 1


def reminders(turn: int) -> list[Text]:
    """Return the reminders for a turn, which are the same whatever is rolled."""
    texts = []
    if turn >= FIRST_TURN_WITH_A_FULL_COLUMN:
        texts.append(Text("play.full"))
    texts.append(Text("play.number", turn=turn))
    return texts


def instructions(turn: int, roll: Roll) -> list[Text]:
    """Return the steps of a turn: what to build where, any bonus, and which row scores."""
    if turn == SETUP:
        key = "play.setup_doubles" if roll.doubles else "play.setup"
        return [Text(key, first=roll.first, second=roll.second)]

    steps = []
    for task in dice_tasks(turn, roll):
        if task.column is None:
            steps.append(Text("play.square"))
        else:
            steps.append(Text("play.build", project=one(task.project), column=task.column + 1))
    if turn in BONUS_TURNS:
        steps.append(Text("play.bonus"))
    row = active_row(roll)
    if row is None:
        steps.append(Text("play.any_row", sum=sum(roll)))
    else:
        steps.append(Text("play.row", row=row.name, sum=sum(roll)))
    return steps
