"""What a page says about the game's rolls: which may be wrong, missing, or just corrected."""

from __future__ import annotations

import time
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from village.game.rules import LAST_TURN, Roll
from village.play.running_totals import doubted_by_most
from village.play.word_dice import are_from_seed, next_seed
from village.table.entry import short
from village.table.result import Result
from village.web.store.changes import Action
from village.web.store.slots import ROLL_SLOTS
from village.words import Text

if TYPE_CHECKING:
    from village.web.at_table import AtTable

# The Roll button ignores taps for this long after a roll. Nobody draws a turn so quickly. A tap
# within this time comes from a player who wanted to roll the turn that another phone has just
# rolled.
ROLL_PAUSE_S = 2.5
# `replayed_turn` looks at the latest change of these kinds. The page says that a turn is being
# played again only while that change is the replay.
_CHANGES_TO_ROLLS = (Action.ROLLED, Action.DICE, Action.REPLAYED, Action.TAKEN_BACK)


@dataclass
class TableDice:
    """Templates know this object as `at.dice`."""

    at: AtTable

    @property
    def pause_ms(self) -> int:
        """How much longer the Roll button should ignore taps."""
        since_rolled_s = abs(time.time() - self.at.visit.store.last_rolled(self.at.table.id))
        return round(1000 * max(0, ROLL_PAUSE_S - since_rolled_s))

    @cached_property
    def to_check(self) -> list[int]:
        """The turns whose dice may have been noted wrongly, because most papers do not fit them.

        We do not count the sheets on the screen. They are drawn from the noted dice, and so fit
        those dice even if the dice are wrong. We stop asking about a roll that has been confirmed.
        """
        at = self.at
        papers = [result for result in at.scored.players if not at.saved(result).is_on_screen]
        return [
            turn
            for turn in doubted_by_most(papers)
            if at.table.played[turn] and not at.table.thrown[turn]
        ]

    def is_ahead(self, result: Result) -> bool:
        """Return whether this is a paper that already has the turn `at.next_turn` drawn in full.

        Such a paper is *ahead* of the game, because the table has no roll for that turn yet.
        """
        at = self.at
        sheet = at.saved(result)
        if at.is_over or sheet.is_on_screen or not at.scored.follows_the_rolls(sheet.id):
            return False
        breakdown = result.breakdown
        if not breakdown:
            return False
        last_whole_turn = (
            breakdown.last_turn - 1 if breakdown.stopped_midway else breakdown.last_turn
        )
        return last_whole_turn >= at.next_turn

    @cached_property
    def sheet_ahead(self) -> Result | None:
        return next(filter(self.is_ahead, self.at.scored.players), None)

    @property
    def were_thrown_unseen(self) -> bool:
        """Whether the next turn was drawn with real dice that nobody has tapped in yet.

        The page must then not roll that turn itself. A paper is also ahead of the game after a roll
        has been taken back, but in that case the players do want a new roll.
        """
        return self.sheet_ahead is not None and not self.at.table.other_rolls[self.at.next_turn]

    @property
    def written_ahead(self) -> Roll | None:
        """The next turn's roll, if it is written on the paper that is ahead of the game."""
        result = self.sheet_ahead
        return result.game.rolls[self.at.next_turn] if result and result.game else None

    @cached_property
    def replayed_turn(self) -> int | None:
        """The turn from which the players chose to play again, after its roll was corrected.

        This is `None` if there was no such choice, or if the rolls have changed since.
        """
        change = self.at.visit.store.latest_change(self.at.table.id, _CHANGES_TO_ROLLS)
        if not change or change.kind is not Action.REPLAYED:
            return None
        places = [edit.place for edit in change.edits]
        turns = [place.at for place in places if place.slot in ROLL_SLOTS]
        return min((int(turn or 0) for turn in turns), default=None)

    @property
    def just_kept(self) -> Text | None:
        """Words that name the turn which this phone has just chosen to keep as it was played."""
        last = self.at.last_change if self.at.visit.has("kept") else None
        if last and last.change.kind is Action.KEPT and not last.change.undone:
            return last.text
        return None

    @property
    def word(self) -> str | None:
        """The word that the game's dice come from, cut to a length that the page can show."""
        seed = self.at.table.seed
        return short(seed) if seed else None

    @property
    def next_word(self) -> str | None:
        """The word that the dice will come from after "Play again", cut in the same way."""
        seed = self.at.table.seed
        return short(next_seed(seed)) if seed else None

    @property
    def are_from_the_word(self) -> bool:
        """Whether a friend who plays with the same word gets the same rolls as this table.

        That is not so if some roll differs from the word's, or if the rolls that are still to come
        will be thrown with real dice.
        """
        table = self.at.table
        if not table.seed or (table.real_dice and self.at.next_turn <= LAST_TURN):
            return False
        return are_from_seed(table.rolls, table.seed)
