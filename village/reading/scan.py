"""What the networks saw on one sheet, as plain numbers that can be stored and weighed without OpenCV."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from village.game.board import Project
from village.game.marks import Mark
from village.reading.mark_classes import Cover
from village.words import Text


@dataclass(frozen=True)
class Prediction:
    """One drawing, with a probability for each `Shape`; or one figure, with one for each digit and `Figure`."""

    probabilities: tuple[float, ...]
    # A unit vector: the nearer two point the same way, the likelier they are the same sign in one hand.
    embedding: tuple[float, ...] | None = None
    # How the ink's darkness is shared among blue, green and red.
    colour: tuple[float, ...] | None = None


class RubbedOut(NamedTuple):
    """A drawing that photos show from one turn to another, and not after. `project` is `None` for an unusual sign."""

    cell: int
    project: Project | None
    first_turn: int
    last_turn: int


@dataclass(frozen=True)
class History:
    """What earlier photos of a sheet say about when each cell was drawn."""

    # For each cell, the cost of its being from each turn.
    costs: tuple[tuple[float, ...], ...]
    rubbed_out: tuple[RubbedOut, ...]


class Edges(NamedTuple):
    """In sheet millimetres."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class View:
    """A sheet, taken to be one particular way up, and any lists around it taken in one particular way."""

    drawings: tuple[Prediction, ...]
    # The figures of each turn number, roll and score, left to right.
    figures: Mapping[Mark, tuple[Prediction, ...]] = field(default_factory=dict)
    # In nats: how much less likely it is than the likeliest view.
    cost: float = 0.0
    # The flattened sheet as a JPEG, if it was asked for.
    picture: bytes | None = None
    history: History | None = None
    # The marks that are hidden, wholly or in part.
    covers: Mapping[Mark, Cover] = field(default_factory=dict)
    # Where there are lists: the place of each of their numbers, and the area that the picture then shows.
    places: Mapping[Mark, Edges] = field(default_factory=dict)
    area: Edges | None = None


class PhotoAdvice(StrEnum):
    """What would make a better photo. Saved tables store these values."""

    CLOSER = auto()
    LIGHT = auto()
    STILL = auto()
    WHOLE = auto()
    GENERAL = auto()

    @property
    def text(self) -> Text:
        return Text(f"error.advice_{self}")


class Objection(StrEnum):
    """Why a grid may be no village."""

    OTHER_SIZE = auto()
    WRITING = auto()
    FEW_KINDS = auto()
    MANY_KINDS = auto()

    @property
    def text(self) -> Text:
        return Text(f"error.grid_{self}")


# Scans are compared by identity: each is a photo of its own, and hashing its numbers would be slow.
@dataclass(frozen=True, eq=False)
class Scan:
    """One sheet, read each way up that may be right, the likeliest first."""

    views: tuple[View, ...]
    is_our_layout: bool
    # Only if the photo is poor.
    advice: PhotoAdvice | None = None
    # It stands unless the dice explain the grid. A saved table keeps only the sheets that have none left.
    objection: Objection | None = None
