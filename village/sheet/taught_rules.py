"""The rules as we teach them: their order, a worked example, and the rule that explains each slip.

A *slip* is a player's mistake: a broken rule or a miscounted score. The web page's lesson, the
printed rules and the link to a rule beside each slip all take the rules from here.
"""

from __future__ import annotations

from enum import StrEnum, auto

from village.game.board import CELL_NAMES, Group, Project, Row, Village
from village.game.marks import Rolls
from village.game.rules import SETUP, Roll
from village.scoring.findings import Finding, Slip, one, the
from village.words import Text, listing


class Rule(StrEnum):
    """The rules in their teaching order. Each value is an anchor on their web page."""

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


# The worked example is a single turn, which has this number.
EXAMPLE_TURN = 4
# The village before that turn.
EXAMPLE_START = Village.parse("H..F.. H...L. ..FF.L .H.... ..L...")
EXAMPLE_ROLL = Roll(2, 4)
# The best cells to build on with that roll, and what is built on each.
EXAMPLE_BUILT = {CELL_NAMES.index("B4"): Project.FOREST, CELL_NAMES.index("B2"): Project.HOUSE}
# The village after that turn.
EXAMPLE_END = Village(
    tuple(EXAMPLE_BUILT.get(cell, project) for cell, project in enumerate(EXAMPLE_START.cells))
)
# The row that scores with that roll.
EXAMPLE_ROW = Row.B

# The rule that each kind of slip is about. For any other kind, the rule depends on the turn.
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
# A slip with one of these messages is about another rule than the other slips of its kind.
_RULE_OF_MESSAGE = {
    "game.square_as_bonus": Rule.BONUS,
    "game.misunderstood_diagonals": Rule.GROUPS,
    "game.misunderstood_one_point_each": Rule.GROUPS,
}


def rule_of(finding: Finding, rolls: Rolls) -> Rule:
    """Return the rule that a player should read to understand a slip."""
    if finding.text.key in _RULE_OF_MESSAGE:
        return _RULE_OF_MESSAGE[finding.text.key]
    if finding.kind in _RULE_OF_SLIP:
        return _RULE_OF_SLIP[finding.kind]
    if finding.turn is None:
        return Rule.BUILD
    if finding.turn == SETUP:
        return Rule.SETUP
    roll = rolls[finding.turn]
    if roll and roll.doubles:
        return Rule.DOUBLES
    return Rule.BUILD


def points_of(groups: list[Group]) -> Text:
    """Return a phrase like "4 for the forests and 1 for the lake"."""
    parts = []
    for group in groups:
        name = the(group.project, len(group.cells))
        parts.append(Text("rules.group_points", points=group.points, name=name))
    return listing(parts)


def scoring_groups(village: Village, row: Row) -> list[Group]:
    return [group for group in village.groups() if group.touches(row)]


def worked_example() -> list[Text]:
    """Return the paragraphs that say what is built in the example, and what that scores."""
    first_cell, second_cell = EXAMPLE_BUILT
    groups = scoring_groups(EXAMPLE_END, EXAMPLE_ROW)
    built = Text(
        "rules.example_built",
        a=EXAMPLE_ROLL.first,
        b=EXAMPLE_ROLL.second,
        first=one(EXAMPLE_BUILT[first_cell]),
        second=one(EXAMPLE_BUILT[second_cell]),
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
