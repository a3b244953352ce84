"""The rules as they are taught: their order, a worked example, and the rule that each slip is about."""

from __future__ import annotations

from enum import StrEnum, auto

from village.game.board import CELL_NAMES, Group, Project, Row, Village
from village.game.marks import Rolls
from village.game.rules import SETUP, Roll
from village.scoring.findings import Finding, Slip, one, the
from village.words import Text, listing


class Rule(StrEnum):
    """The values are anchors on the page of rules."""

    SETUP = auto()
    BUILD = auto()
    DOUBLES = auto()
    FULL_COLUMN = auto()
    BONUS = auto()
    GROUPS = auto()
    ROW = auto()
    SQUARES = auto()
    WINNER = auto()
    PAPER = auto()

    @property
    def heading(self) -> Text:
        return Text(f"rules.{self}_heading")

    @property
    def text(self) -> Text:
        return Text(f"rules.{self}")


# The example is one turn: the village before it, its roll, the best cells to build on, and the row that scores.
EXAMPLE_TURN = 4
EXAMPLE_START = Village.parse("H..F.. H...L. ..FF.L .H.... ..L...")
EXAMPLE_ROLL = Roll(2, 4)
EXAMPLE_BUILT = {CELL_NAMES.index("B4"): Project.FOREST, CELL_NAMES.index("B2"): Project.HOUSE}
EXAMPLE_END = Village(
    tuple(EXAMPLE_BUILT.get(cell, drawn) for cell, drawn in enumerate(EXAMPLE_START.cells))
)
EXAMPLE_ROW = Row.B

_RULE_OF_SLIP = {
    Slip.FULL_COLUMN: Rule.FULL_COLUMN,
    Slip.BONUS_TWICE: Rule.BONUS,
    Slip.NO_BONUS: Rule.BONUS,
    Slip.SETUP_ALIKE: Rule.SETUP,
    Slip.TURN_NUMBER: Rule.PAPER,
    Slip.TURN: Rule.ROW,
    Slip.AUDIT: Rule.ROW,
    Slip.SQUARES: Rule.SQUARES,
    Slip.TOTAL: Rule.WINNER,
}
# These messages are about another rule than the rest of their kind.
_RULE_OF_MESSAGE = {
    "game.square_as_bonus": Rule.BONUS,
    "game.misunderstood_diagonals": Rule.GROUPS,
    "game.misunderstood_one_point_each": Rule.GROUPS,
}


def rule_of(found: Finding, rolls: Rolls) -> Rule:
    if rule := _RULE_OF_MESSAGE.get(found.text.key) or _RULE_OF_SLIP.get(found.kind):
        return rule
    if found.turn == SETUP:
        return Rule.SETUP
    roll = rolls[found.turn] if found.turn else None
    return Rule.DOUBLES if roll and roll.doubles else Rule.BUILD


def points_of(groups: list[Group]) -> Text:
    """'4 for the forests and 1 for the lake'."""
    parts = []
    for group in groups:
        name = the(group.project, len(group.cells))
        parts.append(Text("rules.group_points", points=group.points, name=name))
    return listing(parts)


def scoring_groups(village: Village, row: Row) -> list[Group]:
    return [group for group in village.groups() if group.touches(row)]


def worked_example() -> list[Text]:
    """What is built in the example, and what it scores."""
    (first_cell, first), (second_cell, second) = EXAMPLE_BUILT.items()
    groups = scoring_groups(EXAMPLE_END, EXAMPLE_ROW)
    built = Text(
        "rules.example_built",
        a=EXAMPLE_ROLL.first,
        b=EXAMPLE_ROLL.second,
        first=one(first),
        second=one(second),
        first_cell=CELL_NAMES[first_cell],
        second_cell=CELL_NAMES[second_cell],
    )
    scored = Text(
        "rules.example_scored",
        sum=sum(EXAMPLE_ROLL),
        row=EXAMPLE_ROW.name,
        groups=points_of(groups),
        points=sum(group.points for group in groups),
    )
    return [built, scored, Text("rules.example_corner")]
