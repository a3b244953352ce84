"""What we conclude about one entry. Every report and every web page is made from these results."""

from __future__ import annotations

from dataclasses import dataclass

from village.analysis.engine.coach import Coaching
from village.analysis.estimate.total_estimate import Estimate, Recall
from village.analysis.hindsight.best_change import Hindsight
from village.game.marks import Field, Game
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
    """One of several players whose names were given to copies of the same sheet."""

    name: str
    player_id: str | None
    # The file labels of the copies that have another player's name.
    other_copies: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """A scored entry. If the entry gave no sheet, then `game` and `claims` are `None`."""

    entry: Entry
    game: Game | None = None
    claims: Claims | None = None
    questions: tuple[Question, ...] = ()
    notes: tuple[Text, ...] = ()
    # A scan has a view for each way up that the sheet may be. This is the view that was read, or
    # `None` if the sheet is not a photo.
    view: View | None = None
    # The sheet's place in its game, from 1. It is `None` if the sheet is not ranked, or if open
    # totals leave its place unknown.
    rank: int | None = None
    # The name under which we show the sheet. This is usually the player's name.
    label: str = ""
    # A name that no other sheet has. It differs from `label` if the player is in several games.
    address: str = ""
    # A name that depends only on the sheet's file, such as `week1.pdf#3`.
    file_label: str = ""
    # The table's games are numbered from 1. An error, or a sheet that fits no game, has no number.
    game_number: int | None = None
    # True if dice were rolled at the table, and this sheet was not played with those dice.
    set_aside: bool = False
    # Where the roll of each turn comes from.
    roll_sources: tuple[RollSource, ...] = ()
    # The turns whose roll we worked out from the drawings. This includes the turns for which the
    # player wrote only the sum of the dice.
    inferred_rolls: tuple[int, ...] = ()
    # If the same sheet came twice, this is the other result, which is ranked in place of this copy.
    copy_of: Result | None = None
    # This is empty unless the sheet and its copies have different players' names. We then ask whose
    # sheet it is.
    claimants: tuple[Claimant, ...] = ()
    # The marks to save with the table, so that the photo need not be read again. This is `None`
    # unless the sheet is a photo of a finished game on which nothing is in doubt.
    settled_marks: SettledMarks | None = None
    # The likely total, if the game is finished but its total depends on the building order.
    estimate: Estimate | None = None
    # The chance, from 0 to 1, that this sheet has won. It is `None` unless the total of some sheet
    # in the same game is estimated.
    chance_to_win: float | None = None
    # Hindsight and coaching are slow, so only `with_hindsight` and `with_coach` fill them in.
    hindsight: Hindsight | None = None
    coaching: Coaching | None = None
    # How to take the photo again, if that is less trouble than the questions. Every output then
    # shows this advice first, and in place of the list of questions.
    retake: Text | None = None
    # True if the notes advise a better photo, whether or not that advice replaces the questions.
    has_a_poor_photo: bool = False

    @property
    def breakdown(self) -> Breakdown | None:
        return self.claims.breakdown if self.claims else None

    @property
    def status(self) -> Status:
        if not self.claims:
            return Status.ERROR
        return self.claims.status(self._needs_an_answer)

    @property
    def assurance(self) -> Assurance | None:
        if not (self.claims and self.game):
            return None
        return self.claims.assurance(self.game, self._needs_an_answer)

    @property
    def _needs_an_answer(self) -> bool:
        """Whether a person must settle something before we can stand by this result."""
        if self.claimants or self.entry.strangers:
            return True
        if self.total is None:
            # A sheet with an open total may have a question about the order. That question alone
            # must not turn its status from `range` into `review`.
            return any(not question.on_order for question in self.questions)
        return bool(self.questions)

    @property
    def trusted_turns(self) -> tuple[int, ...]:
        """The turns whose written score we take on trust. With an `unchecked_total`, all are."""
        if self.unchecked_total is not None:
            return tuple(TURNS[1:])
        return self.breakdown.trusted_turns if self.breakdown else ()

    @property
    def proved_turns(self) -> tuple[int, ...]:
        """The turns whose written score is right in every building order."""
        if not (self.game and self.breakdown):
            return ()
        unproved = set(self.trusted_turns)
        for miscount in self.breakdown.miscounts:
            unproved.update(miscount.turns)
        proved = []
        for turn in self.breakdown.turns[1:]:
            written_score = self.game.scores[turn.number]
            is_right = written_score is not None and written_score == turn.points
            if is_right and turn.number not in unproved:
                proved.append(turn.number)
        return tuple(proved)

    @property
    def keeps_the_winner_open(self) -> bool:
        """Whether this sheet must be settled before anybody in its game is named the winner."""
        search_ran_out = self.claims and self.claims.withheld is Withheld.SEARCH_RAN_OUT
        return bool(self.doubts or self.claimants or search_ran_out)

    @property
    def shown(self) -> Breakdown | None:
        """The breakdown to show turn by turn. With an estimate, it follows a likely order."""
        return self.estimate.breakdown if self.estimate else self.breakdown

    @property
    def recall(self) -> Recall | None:
        """The next question about the order, for a player who wants a narrower estimate."""
        if not self.estimate:
            return None
        for recall in self.estimate.recalls:
            if recall.turn not in self.entry.forgotten:
                return recall
        return None

    @property
    def doubts(self) -> tuple[Question, ...]:
        """The questions that a person should answer before we offer to narrow an estimate.

        These are all the sheet's questions, except that a sheet with an estimate leaves out those
        about the order. `recall` asks about the order instead.
        """
        if not self.estimate:
            return self.questions
        return tuple(question for question in self.questions if not question.on_order)

    @property
    def may_not_need_its_last_roll(self) -> bool:
        """Whether the only roll that is missing belongs to a turn that may never have been played.

        A smudge can look like the first drawing of the next turn. If our next question is about
        that cell, we ask that question before we ask for dice that may not have been rolled yet.
        """
        breakdown = self.breakdown
        if not (breakdown and breakdown.turns and self.doubts):
            return False
        last_turn = breakdown.turns[-1]
        question = self.doubts[0]
        asks_if_empty = question.mark.field is Field.DRAWING and None in question.options
        is_the_turns_only_drawing = last_turn.built == (question.mark.at,)
        lacks_only_that_roll = breakdown.missing_rolls == (last_turn.number,)
        return asks_if_empty and is_the_turns_only_drawing and lacks_only_that_roll

    @property
    def in_play(self) -> bool:
        """Whether the village stops before the last turn."""
        return bool(self.breakdown and self.breakdown.last_turn < LAST_TURN)

    @property
    def total(self) -> int | None:
        return self.breakdown.total if self.breakdown else None

    @property
    def own_total(self) -> int | None:
        """The total by the player's own scores, or `None` if any part of it is in doubt."""
        return self.claims.own_total if self.claims else None

    @property
    def is_unread(self) -> bool:
        """Whether so much is in doubt that we should not yet show off the village."""
        return bool(self.retake or (self.doubts and not self.bounds))

    @property
    def unchecked_total(self) -> int | None:
        """The total by the player's own scores, for a finished game that we could not count.

        We cannot count a game if its dice are missing or in doubt, or if the search ran out.
        """
        if not self.claims or self.in_play:
            return None
        is_withheld = self.claims.withheld in (Withheld.SEARCH_RAN_OUT, Withheld.ROLL_IN_DOUBT)
        if is_withheld or self.claims.breakdown.missing_rolls:
            return self.own_total
        return None

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The lowest and the highest total. If the sheet has a total, both ends are that total."""
        if self.total is not None:
            return self.total, self.total
        return self.breakdown.total_range if self.breakdown else None
