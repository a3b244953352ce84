"""What may be stated about a sheet: its total, its slips and its building order.

`score_game` gives the best explanation that it found, whether or not the sheet proves it. `claims_about` removes what
is not proved, and every output shows only what is left. A wrong total given as certain is the worst mistake that we can
make, and blaming a player for a slip that they did not make is the next worst.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto

from village.game.board import Group, Village
from village.game.marks import Field, Game, Mark
from village.game.rules import LAST_TURN, Roll
from village.reading.sheet_reading import Reading
from village.scoring.breakdown import Breakdown, Turn
from village.scoring.findings import Finding, Slip
from village.table.dice.game_sorting import dice_fit, is_hard_to_read
from village.table.dice.worked_out_dice import rolls_in_doubt
from village.words import Text

# With more miscounts than this, one misread number cannot be their cause, so they are all reported.
FEW_MISCOUNTS = 3


class Status(StrEnum):
    """Records publish these values."""

    SCORED = "scored"
    REVIEW = "review"
    RANGE = "range"
    INCOMPLETE = "incomplete"
    ERROR = "error"


class Assurance(StrEnum):
    """What a settled total rests on. People are told this in place of the status."""

    # We recounted every turn.
    COUNTED = auto()
    # The player's own count fits the village, and some of its turns are taken on trust.
    ADDS_UP = auto()
    # We corrected the player's count, and some of its other turns are taken on trust.
    CORRECTED = auto()
    # We recounted every turn, but with dice that we worked out and that no written score checks.
    WORKED_OUT = auto()


class Withheld(Enum):
    """Why a sheet gets no total and no slips, although the search found some."""

    HARD_TO_READ = auto()
    OTHER_DICE = auto()
    SEARCH_RAN_OUT = auto()
    ROLL_IN_DOUBT = auto()


@dataclass(frozen=True)
class Claims:
    # It holds only what may be stated.
    breakdown: Breakdown
    withheld: Withheld | None = None
    # For each turn whose worked-out roll disagrees with what the player wrote: the rolls that it may have had.
    rolls_in_doubt: dict[int, tuple[Roll, ...]] = field(default_factory=dict)

    def status(self, has_questions: bool) -> Status:
        breakdown = self.breakdown
        if breakdown.missing_rolls or breakdown.last_turn < LAST_TURN:
            return Status.INCOMPLETE
        if has_questions or self.withheld or breakdown.breaks_a_rule or breakdown.audit_failed:
            return Status.REVIEW
        return Status.RANGE if breakdown.total is None else Status.SCORED

    def assurance(self, game: Game, has_questions: bool) -> Assurance | None:
        """Returns `None` unless the game is finished and legal, has a total, and leaves nothing to ask."""
        breakdown = self.breakdown
        is_finished = self.status(has_questions) is not Status.INCOMPLETE
        if (
            not is_finished
            or has_questions
            or self.withheld
            or breakdown.breaks_a_rule
            or breakdown.total is None
        ):
            return None
        if breakdown.trusted_turns or breakdown.audit_failed:
            return Assurance.CORRECTED if breakdown.slips else Assurance.ADDS_UP
        has_an_unchecked_roll = any(game.scores[turn] is None for turn in breakdown.inferred_rolls)
        return (
            Assurance.WORKED_OUT
            if has_an_unchecked_roll and game.total is None
            else Assurance.COUNTED
        )

    @property
    def guessed_cells(self) -> frozenset[int]:
        """The drawings that may be from another turn than the one that a breakdown shows them in."""
        return frozenset(
            cell for cell, turns in self.breakdown.turns_by_cell.items() if len(turns) > 1
        )

    def is_a_guess_in(self, turn: Turn, cell: int) -> bool:
        """Whether a cell that a breakdown counts in this turn may not have been built yet."""
        return max(self.breakdown.turns_by_cell.get(cell, (turn.number,))) > turn.number

    def guessed_groups(self, village: Village, turn: Turn) -> list[Group]:
        """Of the groups that a breakdown shows for a turn, those that may have had other points at the time."""
        turns_by_cell = self.breakdown.turns_by_cell
        emptiest = _only(
            [cell for cell, turns in turns_by_cell.items() if max(turns) <= turn.number], village
        )
        fullest = _only(
            [cell for cell, turns in turns_by_cell.items() if min(turns) <= turn.number], village
        )

        def scores_the_same(group: Group, other_village: Village) -> bool:
            scoring = (
                other
                for other in other_village.groups()
                if turn.row is not None and other.touches(turn.row)
            )
            return (
                sum(other.points for other in scoring if set(other.cells) & set(group.cells))
                == group.points
            )

        # Groups only grow, so a group's points are certain if the emptiest and the fullest village both give them.
        certain = [
            group
            for group in turn.groups
            if scores_the_same(group, emptiest) and scores_the_same(group, fullest)
        ]
        return (
            [group for group in turn.groups if group not in certain] if self.guessed_cells else []
        )


def _only(cells: list[int], village: Village) -> Village:
    return Village(
        tuple(project if cell in cells else None for cell, project in enumerate(village.cells))
    )


def claims_about(reading: Reading) -> Claims:
    """Decide what may be stated about one reading of a sheet."""
    found = reading.breakdown
    if is_hard_to_read(reading):
        # Our own misreadings would look like the player's slips.
        may_be_shown = found.exhaustive and not found.slips
        return Claims(found if may_be_shown else _without_a_total(found), Withheld.HARD_TO_READ)
    if not dice_fit(found):
        # Every slip that we found is a by-product of the wrong dice, so we report only that the dice do not fit.
        other_dice = Finding(Slip.DICE, Text("game.other_dice"))
        return Claims(
            replace(_without_a_total(found), rule_breaks=(other_dice,)), Withheld.OTHER_DICE
        )
    if not found.exhaustive:
        # An order that the search left out may have fewer slips, or a total outside the range that it found.
        return Claims(_without_a_total(found), Withheld.SEARCH_RAN_OUT)

    found = _without_miscounts_in_question(reading)
    if in_doubt := rolls_in_doubt(reading.game, found):
        with_dice_to_ask = replace(
            _without_a_total(found), missing_rolls=(), inferred_rolls=found.inferred_rolls
        )
        return Claims(with_dice_to_ask, Withheld.ROLL_IN_DOUBT, in_doubt)
    return Claims(found)


def _without_a_total(found: Breakdown) -> Breakdown:
    """Keep only what needed no search. Rolls that were worked out count as missing again."""
    missing_rolls = found.missing_rolls or tuple(found.inferred_rolls)
    return Breakdown(
        found.basis,
        found.squares,
        found.last_turn,
        missing_rolls,
        fewest_breaks=found.fewest_breaks,
    )


def _without_miscounts_in_question(reading: Reading) -> Breakdown:
    """A number that we ask about is not blamed yet, unless it is one of many that are wrong."""
    found = reading.breakdown
    if found.audit_failed or len(found.miscounts) > FEW_MISCOUNTS:
        return found
    asked = {doubt.mark for doubt in reading.doubts}
    marks = [
        Mark(Field.SCORE, slip.turn) if slip.turn else Mark(Field(slip.kind.value))
        for slip in found.miscounts
    ]
    if asked.isdisjoint(marks):
        return found
    # The total's sum is in question along with any of its parts.
    asked.add(Mark(Field.TOTAL))
    kept = [slip for slip, mark in zip(found.miscounts, marks, strict=True) if mark not in asked]
    return replace(found, miscounts=tuple(kept))
