"""A thing that a phone can do next."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto

from village.words import Text


class Control(StrEnum):
    LINK = auto()
    FORM = auto()
    CAMERA = auto()
    # A form that waits after each roll; and one in which to pick two real dice.
    ROLL = auto()
    REAL_DICE = auto()


@dataclass(frozen=True)
class NextStep:
    control: Control
    url: str
    text: Text
    icon: str
