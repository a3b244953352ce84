"""What may be stated about a sheet: its total, its slips and its building order.

`score_game` gives the best explanation that it found, whether or not the sheet proves that
explanation. `claims_about` removes what is not proved, and every output shows only what is left. A
wrong total given as certain is the worst mistake that we can make, and blaming a player for a slip
that they did not make is the next worst.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto

from village.game.board import Group, Village
from village.game.marks import Field, Game, Mark
from village.game.rules import LAST_TURN, Roll
from village.reading.sheet_reading import Doubt, Reading
from village.scoring.breakdown import Breakdown, Turn
from village.scoring.findings import Finding, Slip
from village.table.dice.game_sorting import dice_fit, is_hard_to_read
from village.table.dice.worked_out_dice import rolls_in_doubt
from village.words import Text

# One misread number cannot cause more miscounts than this. If a sheet has more, we report them all.
MAX_MISCOUNTS_FROM_A_MISREADING = 3


class Status(StrEnum):
    """How far we got with a sheet. Records publish these values, so they must not change."""

    # The total is settled, and no rule is broken.
    SCORED = "scored"
    # A person should look at the sheet, for example to answer a question or to see a rule break.
    REVIEW = "review"
    # The sheet allows several totals, so we give the lowest and the highest.
    RANGE = "range"
    # Some dice are missing, or the game has not reached its last turn.
    INCOMPLETE = "incomplete"
    # The input gave no sheet.
    ERROR = "error"


class Assurance(StrEnum):
    """What a settled total rests on. We show this to people in place of the status."""

    # We recounted every turn.
    COUNTED = auto()
    # The player's own count fits the village, and some of its turns are taken on trust.
    ADDS_UP = auto()
    # We corrected the player's count, and some of its other turns are taken on trust.
    CORRECTED = auto()
    # We recounted every turn, but we worked out some turn's roll from the drawings. The sheet has
    # neither a score for that turn nor a total, so nothing checks the roll.
    WORKED_OUT = auto()


class Withheld(Enum):
    """Why we hold back the total and the slips that the search found for a sheet."""

    # We may have misread the sheet. We still show a total if the search ended and found no slip.
    HARD_TO_READ = auto()
    # The village breaks so many rules that it must have been built with other dice.
    OTHER_DICE = auto()
    # The search used up its budget before it had tried every building order.
    SEARCH_RAN_OUT = auto()
    # A roll that we worked out from the drawings disagrees with a number that the player wrote.
    ROLL_IN_DOUBT = auto()


@dataclass(frozen=True)
class Claims:
    """What we may tell a player about their sheet."""

    # The breakdown of the sheet's `Reading`, without the parts that we must not state.
    breakdown: Breakdown
    withheld: Withheld | None = None
    # The keys are the turns whose worked-out roll disagrees with what the player wrote. The values
    # are the rolls that each of those turns may have had.
    rolls_in_doubt: dict[int, tuple[Roll, ...]] = field(default_factory=dict)
    # The player's nine scores plus the squares. This is `None` if a score is missing, or if we may
    # have misread a mark that goes into that sum.
    own_total: int | None = None

    def status(self, has_questions: bool) -> Status:
        breakdown = self.breakdown
        if breakdown.missing_rolls or breakdown.last_turn < LAST_TURN:
            return Status.INCOMPLETE
        if has_questions or self.withheld or breakdown.breaks_a_rule or breakdown.audit_failed:
            return Status.REVIEW
        return Status.RANGE if breakdown.total is None else Status.SCORED

    def assurance(self, game: Game, has_questions: bool) -> Assurance | None:
        """Return what the total rests on, or `None` if the total is not settled.

        A total is settled when the game is finished and legal, and we have nothing left to ask.
        """
        breakdown = self.breakdown
        if breakdown.total is None or self.status(has_questions) is Status.INCOMPLETE:
            return None
        if has_questions or self.withheld or breakdown.breaks_a_rule:
            return None
        if breakdown.trusted_turns or breakdown.audit_failed:
            return Assurance.CORRECTED if breakdown.slips else Assurance.ADDS_UP
        has_an_unchecked_roll = any(game.scores[turn] is None for turn in breakdown.inferred_rolls)
        if has_an_unchecked_roll and game.total is None:
            return Assurance.WORKED_OUT
        return Assurance.COUNTED

    @property
    def guessed_cells(self) -> frozenset[int]:
        """The cells that may have been built in another turn than the turn that we show."""
        return frozenset(
            cell for cell, turns in self.breakdown.turns_by_cell.items() if len(turns) > 1
        )

    def is_a_guess_in(self, turn: Turn, cell: int) -> bool:
        """Whether a cell that we show as built by this turn may really have been built later."""
        possible_turns = self.breakdown.turns_by_cell.get(cell, (turn.number,))
        return max(possible_turns) > turn.number

    def guessed_groups(self, village: Village, turn: Turn) -> list[Group]:
        """Return the groups shown for a turn whose points in that turn depend on the order."""
        if not self.guessed_cells:
            return []
        surely_built = []
        possibly_built = []
        for cell, possible_turns in self.breakdown.turns_by_cell.items():
            if max(possible_turns) <= turn.number:
                surely_built.append(cell)
            if min(possible_turns) <= turn.number:
                possibly_built.append(cell)
        emptiest = with_only_cells(village, surely_built)
        fullest = with_only_cells(village, possibly_built)

        # `emptiest` has only the cells that were surely built by this turn, and `fullest` has every
        # cell that may have been. Groups only grow, so a group's points are certain if both
        # villages give the group the same points that we show.
        return [
            group
            for group in turn.groups
            if _points_of_group_in(emptiest, group, turn) != group.points
            or _points_of_group_in(fullest, group, turn) != group.points
        ]


def with_only_cells(village: Village, cells: Collection[int]) -> Village:
    return Village(
        tuple(project if cell in cells else None for cell, project in enumerate(village.cells))
    )


def _points_of_group_in(village: Village, group: Group, turn: Turn) -> int:
    """Return what the turn would score, in this village, from the groups that overlap `group`."""
    if turn.row is None:
        return 0
    points = 0
    for other in village.groups():
        overlaps = not set(other.cells).isdisjoint(group.cells)
        if overlaps and other.touches(turn.row):
            points += other.points
    return points


def claims_about(reading: Reading) -> Claims:
    """Return what may be stated about one reading of a sheet."""
    return replace(_claims_about_our_count(reading), own_total=_own_total(reading))


def _own_total(reading: Reading) -> int | None:
    """Return the total by the player's own scores, unless it may be our misreading of them."""
    game = reading.game
    if is_hard_to_read(reading) or any(
        _bears_on_own_total(doubt, game) for doubt in reading.doubts
    ):
        return None
    return game.own_total


def _bears_on_own_total(doubt: Doubt, game: Game) -> bool:
    """Whether the doubt is about a turn's score, or about a drawing that decides a square."""
    if doubt.mark.field is not Field.DRAWING:
        return doubt.mark.field is Field.SCORE
    for option in doubt.options:
        rival = game
        for cell in (doubt.mark.at, *doubt.alike):
            rival = rival.with_mark(Mark(Field.DRAWING, cell), option)
        if rival.own_total != game.own_total:
            return True
    return False


def _claims_about_our_count(reading: Reading) -> Claims:
    breakdown = reading.breakdown
    if is_hard_to_read(reading):
        # Our own misreadings would look like the player's slips.
        if breakdown.slips or not breakdown.exhaustive:
            breakdown = _without_a_total(breakdown)
        return Claims(breakdown, Withheld.HARD_TO_READ)
    if not dice_fit(breakdown):
        # Every slip that we found is a by-product of the wrong dice, so we report only that the
        # dice do not fit.
        other_dice = Finding(Slip.DICE, Text("game.other_dice"))
        blaming_the_dice = replace(_without_a_total(breakdown), rule_breaks=(other_dice,))
        return Claims(blaming_the_dice, Withheld.OTHER_DICE)
    if not breakdown.exhaustive:
        # An order that the search left out may have fewer slips, or a total outside the range that
        # the search found.
        return Claims(_without_a_total(breakdown), Withheld.SEARCH_RAN_OUT)

    breakdown = _without_miscounts_in_question(reading)
    if not breakdown.are_cell_turns_complete:
        breakdown = _with_every_unproved_turn(breakdown, reading.game)
    if in_doubt := rolls_in_doubt(reading.game, breakdown):
        # The worked-out rolls must not count as missing here, as we have rolls to offer for them.
        with_dice_to_ask = replace(
            _without_a_total(breakdown), missing_rolls=(), inferred_rolls=breakdown.inferred_rolls
        )
        return Claims(with_dice_to_ask, Withheld.ROLL_IN_DOUBT, in_doubt)
    return Claims(breakdown)


def _without_a_total(breakdown: Breakdown) -> Breakdown:
    """Return only the parts of a breakdown that do not depend on a building order.

    The rolls that the search worked out count as missing again.
    """
    return Breakdown(
        basis=breakdown.basis,
        squares=breakdown.squares,
        last_turn=breakdown.last_turn,
        missing_rolls=breakdown.missing_rolls or tuple(breakdown.inferred_rolls),
        fewest_breaks=breakdown.fewest_breaks,
    )


def _with_every_unproved_turn(breakdown: Breakdown, game: Game) -> Breakdown:
    """Return the breakdown with each unnumbered cell possible in every turn of its window.

    The search for the cells' turns ran out, so a turn that it did not find is not ruled out.
    """
    turns_by_cell = {}
    for cell, found_turns in breakdown.turns_by_cell.items():
        window = game.windows[cell]
        allowed_turns = range(window.first, min(window.last, breakdown.last_turn) + 1)
        further_turns = [turn for turn in allowed_turns if turn not in found_turns]
        is_numbered = game.turns[cell] is not None
        turns_by_cell[cell] = found_turns if is_numbered else (*found_turns, *further_turns)
    return replace(breakdown, turns_by_cell=turns_by_cell)


def _without_miscounts_in_question(reading: Reading) -> Breakdown:
    """Return the reading's breakdown without the miscounts of numbers that we may have misread.

    We do not blame a player for a number that we still ask about, unless many numbers are wrong.
    """
    breakdown = reading.breakdown
    if breakdown.audit_failed or len(breakdown.miscounts) > MAX_MISCOUNTS_FROM_A_MISREADING:
        return breakdown
    in_question = {doubt.mark for doubt in reading.doubts}
    if in_question.isdisjoint(map(_miscounted_mark, breakdown.miscounts)):
        return breakdown
    # If we may have misread a number that goes into the total, we cannot say that the player added
    # up the total wrongly either.
    in_question.add(Mark(Field.TOTAL))
    certain_miscounts = tuple(
        miscount
        for miscount in breakdown.miscounts
        if _miscounted_mark(miscount) not in in_question
    )
    return replace(breakdown, miscounts=certain_miscounts)


def _miscounted_mark(miscount: Finding) -> Mark:
    """Return the mark that holds the wrong number: a turn's score, the squares or the total."""
    if miscount.turn:
        return Mark(Field.SCORE, miscount.turn)
    # `Slip.SQUARES` and `Slip.TOTAL` have the same values as their fields.
    return Mark(Field(miscount.kind.value))
