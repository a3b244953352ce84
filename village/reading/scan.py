"""What the networks saw on one sheet.

A scan holds only ordinary numbers, so it can be stored and read again without OpenCV.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from village.game.board import Project
from village.game.marks import Mark
from village.reading.mark_classes import Cover
from village.sheet.layout import Layout
from village.words import Text


@dataclass(frozen=True)
class Prediction:
    """What a network says about one drawing or one figure. A figure is one place of a number."""

    # A drawing has a probability for each `Shape`. A figure has a probability for each of the ten
    # digits, and then for each class of `Figure`.
    probabilities: tuple[float, ...]
    # The embedding is a unit vector. The more closely two embeddings point the same way, the
    # likelier it is that one player drew the same sign twice.
    embedding: tuple[float, ...] | None = None
    # How the ink's darkness is shared among blue, green and red.
    colour: tuple[float, ...] | None = None


class RubbedOut(NamedTuple):
    """A drawing that earlier photos show, and that the player later erased or changed.

    The photos show the drawing from `first_turn` to `last_turn`. `project` is `None` if the drawing
    had none of the rulebook's shapes.
    """

    cell: int
    project: Project | None
    first_turn: int
    last_turn: int


@dataclass(frozen=True)
class History:
    """What earlier photos of a sheet say about when each cell was drawn."""

    # `costs[cell][turn]` is the cost of supposing that the cell was drawn in that turn.
    costs: tuple[tuple[float, ...], ...]
    rubbed_out: tuple[RubbedOut, ...]


class Edges(NamedTuple):
    """The edges of a rectangle, in millimetres on the sheet."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class View:
    """One way to look at a photographed sheet.

    A view fixes which way is up. If there are handwritten lists around the board, the view also
    fixes which numbers in the lists are the dice and which are the scores.
    """

    drawings: tuple[Prediction, ...]
    # The figures of each turn number, roll and score, left to right.
    figures: Mapping[Mark, tuple[Prediction, ...]] = field(default_factory=dict)
    # How much less likely this view is than the scan's likeliest view, in nats.
    cost: float = 0.0
    # The flattened sheet as a JPEG, if the caller asked for a picture.
    picture: bytes | None = None
    # A view has a history only if it was merged from several photos.
    history: History | None = None
    # The marks that are hidden, wholly or in part.
    covers: Mapping[Mark, Cover] = field(default_factory=dict)
    # Where each number of a handwritten list is. This is empty if the sheet has no lists.
    places: Mapping[Mark, Edges] = field(default_factory=dict)
    # The area that `picture` shows, if the sheet has lists.
    area: Edges | None = None


class PhotoAdvice(StrEnum):
    """What would make a better photo. Saved tables store these values."""

    CLOSER = auto()
    LIGHT = auto()
    STILL = auto()
    WHOLE = auto()
    GENERAL = auto()
    # The picture is in black and white, or in grey. That does harm only if it has lost a pale pen.
    COLOUR = auto()

    @property
    def text(self) -> Text:
        return Text(f"error.advice_{self}")

    @property
    def is_for_blur(self) -> bool:
        """Whether a photo with this advice has lost its fine lines.

        What the networks see in such a photo may be imagined. For example, a smeared line looks
        like a pencil that lies on the sheet, and a line that has faded looks like glare.
        """
        return self in (PhotoAdvice.STILL, PhotoAdvice.CLOSER)


class Objection(StrEnum):
    """A reason to suspect that a photographed grid is not a village."""

    OTHER_SIZE = auto()
    WRITING = auto()
    FEW_KINDS = auto()
    MANY_KINDS = auto()
    TOO_FULL = auto()
    MANY_SQUARES = auto()

    @property
    def text(self) -> Text:
        return Text(f"error.grid_{self}")


# Scans are compared by identity, because each scan comes from a photo of its own, and because
# hashing all of a scan's numbers would be slow.
@dataclass(frozen=True, eq=False)
class Scan:
    """Everything that the networks saw on one sheet in one photo."""

    # Every view that may be the right one, with the likeliest view first.
    views: tuple[View, ...]
    # The layout of a sheet that this program printed, or `None` for any other board.
    layout: Layout | None
    # There is advice only if the photo is poor.
    advice: PhotoAdvice | None = None
    # An objection stands unless the dice explain the grid. A saved table keeps only the sheets
    # that have no objection left.
    objection: Objection | None = None
    # The name in the sheet's code, if the sheet was printed for a player and the code can be read.
    printed_name: str | None = None

    @property
    def is_our_layout(self) -> bool:
        return self.layout is not None
