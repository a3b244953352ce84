"""Rolls the dice for a turn, and tells the players what the roll asks them to do."""

from __future__ import annotations

from random import SystemRandom

from village.game.marks import Rolls
from village.game.rules import BONUS_TURNS, FACES, SETUP, Roll, active_row, dice_tasks
from village.scoring.findings import one
from village.words import Text

# The setup and turn 1 put at most four drawings in a column, so no column is full before turn 2.
FIRST_TURN_WITH_A_FULL_COLUMN = 2


def throw() -> Roll:
    """Return a random roll of two dice."""
    return Roll(SystemRandom().choice(FACES), SystemRandom().choice(FACES))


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
