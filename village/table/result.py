"""An entry, scored."""

from __future__ import annotations

from dataclasses import dataclass

from village.analysis.engine.coach import Coaching
from village.analysis.estimate.total_estimate import Estimate, Recall
from village.analysis.hindsight.best_change import Hindsight
from village.game.marks import Game
from village.game.rules import LAST_TURN, TURNS
from village.reading.scan import View
from village.scoring.breakdown import Breakdown
from village.table.asking.questions import Question
from village.table.claims import Assurance, Claims, Status, Withheld
from village.table.dice.dice_pool import RollSource
from village.table.entry import Entry, SettledMarks
from village.words import Text


@dataclass(frozen=True)
class Claimant:
    """One of several players who were each given the same sheet."""

    name: str
    player_id: str | None
    # The file labels of the copies that have another player's name.
    other_copies: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """`game` and `claims` are `None` for an error, and `view` for all but a photo."""

    entry: Entry
    game: Game | None = None
    claims: Claims | None = None
    questions: tuple[Question, ...] = ()
    notes: tuple[Text, ...] = ()
    view: View | None = None
    rank: int | None = None
    # What the sheet is shown as; and what it is called by its file alone, whoever it belongs to.
    label: str = ""
    file_label: str = ""
    # Which of the call's games it is in, from 1. `None` for an error, and for a sheet that fits none.
    game_number: int | None = None
    # True if the table has dice, and the sheet is not of their game.
    set_aside: bool = False
    # For each turn, where its roll comes from.
    roll_sources: tuple[RollSource, ...] = ()
    # The turns whose dice were worked out, from the drawings and any sums.
    inferred_rolls: tuple[int, ...] = ()
    # The result that is ranked instead, if this one is of the same sheet.
    copy_of: Result | None = None
    # Empty unless this sheet and its copies have different players' names. We then ask whose it is.
    claimants: tuple[Claimant, ...] = ()
    # What a saved table should keep, once nothing on the sheet's photo is in doubt.
    settled_marks: SettledMarks | None = None
    # Where the game is finished and its total open.
    estimate: Estimate | None = None
    # Where any total of its game is estimated.
    chance_to_win: float | None = None
    # Only on request.
    hindsight: Hindsight | None = None
    coaching: Coaching | None = None

    @property
    def breakdown(self) -> Breakdown | None:
        return self.claims.breakdown if self.claims else None

    @property
    def status(self) -> Status:
        return self.claims.status(self._needs_an_answer) if self.claims else Status.ERROR

    @property
    def assurance(self) -> Assurance | None:
        return (
            self.claims.assurance(self.game, self._needs_an_answer)
            if self.claims and self.game
            else None
        )

    @property
    def _needs_an_answer(self) -> bool:
        """A total that is open has questions too, but its status says that it is a range."""
        questions = [
            question
            for question in self.questions
            if not question.on_order or self.total is not None
        ]
        return bool(questions or self.claimants or self.entry.strangers)

    @property
    def trusted_turns(self) -> tuple[int, ...]:
        """The turns whose written score is not proved. In a total that was not checked, that is every turn."""
        if self.unchecked_total is not None:
            return tuple(TURNS[1:])
        return self.breakdown.trusted_turns if self.breakdown else ()

    @property
    def proved_turns(self) -> tuple[int, ...]:
        """The turns whose written score is right in every building order."""
        if not (self.game and self.breakdown):
            return ()
        blamed = {turn for finding in self.breakdown.miscounts for turn in finding.turns}
        written = self.game.scores
        right = [
            turn.number
            for turn in self.breakdown.turns[1:]
            if turn.points == written[turn.number] is not None
        ]
        return tuple(
            turn for turn in right if turn not in blamed and turn not in self.trusted_turns
        )

    @property
    def keeps_the_winner_open(self) -> bool:
        """Whether nobody in this sheet's game may be named the winner yet."""
        has_no_total_yet = self.claims and self.claims.withheld is Withheld.SEARCH_RAN_OUT
        return bool(self.doubts or self.claimants or has_no_total_yet)

    @property
    def shown(self) -> Breakdown | None:
        """The breakdown to step through: that of the likeliest order, if the total is estimated."""
        return self.estimate.breakdown if self.estimate else self.breakdown

    @property
    def recall(self) -> Recall | None:
        """The next question about the order, for a player who wants a narrower estimate."""
        recalls = self.estimate.recalls if self.estimate else ()
        return next((recall for recall in recalls if recall.turn not in self.entry.forgotten), None)

    @property
    def doubts(self) -> tuple[Question, ...]:
        """The questions to put first: all but those that an estimate stands in for."""
        return tuple(
            question for question in self.questions if not (question.on_order and self.estimate)
        )

    @property
    def in_play(self) -> bool:
        """Whether the village stops before the last turn."""
        return bool(self.breakdown and self.breakdown.last_turn < LAST_TURN)

    @property
    def total(self) -> int | None:
        return self.breakdown.total if self.breakdown else None

    @property
    def unchecked_total(self) -> int | None:
        """The player's own total, where we have none: the dice are missing or in doubt, or the search ran out."""
        if not (self.game and self.claims) or self.in_play:
            return None
        is_open = self.claims.withheld in (Withheld.SEARCH_RAN_OUT, Withheld.ROLL_IN_DOUBT)
        return self.game.own_total if is_open or self.claims.breakdown.missing_rolls else None

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The total twice, or else the lowest and the highest that it can be."""
        if self.total is not None:
            return self.total, self.total
        return self.breakdown.total_range if self.breakdown else None
