"""A simulated player who remembers their whole game."""

from __future__ import annotations

from village.game.marks import Game, Value, Window
from village.table.asking.questions import Question


def truthful_answer(question: Question, truth: Game) -> Value:
    """`truth` is the game with all its turn numbers."""
    value = truth.marks()[question.mark]
    for option in question.options:
        if isinstance(option, Window) and isinstance(value, int) and option.first <= value <= option.last:
            return option
    return value
