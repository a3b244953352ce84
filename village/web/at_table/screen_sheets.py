"""The sheets that are drawn on the screen: whose go it is, hints, and the villages to watch."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from village.game.board import Village
from village.game.game_state import Placement
from village.game.rules import LAST_TURN, SETUP
from village.play.screen_turn import OpenTurn, game_of, open_turn
from village.table.claims import with_only_cells
from village.table.result import Result
from village.web.store.changes import Action, Change
from village.web.store.player_rows import Player
from village.web.store.slots import Slot, answer_place

if TYPE_CHECKING:
    from village.web.at_table import AtTable


class Rival(NamedTuple):
    """An opponent's village, as far as this phone's player may see it."""

    result: Result
    village: Village


@dataclass
class ScreenSheets:
    """Templates know this object as `at.screen`."""

    at: AtTable
    _open_turns: dict[str, OpenTurn | None] = field(default_factory=dict, init=False)

    @property
    def own_result(self) -> Result | None:
        """The result of this phone's own sheet, if that sheet is played on the screen."""
        result = self.at.own_result
        return result if result and self.at.saved(result).is_on_screen else None

    @property
    def companions(self) -> list[Player]:
        """The players who by default share this phone's screen, if its player plays with no paper.

        These are the players without a phone. The list is empty if another phone is at the table,
        or if turn 1 has been rolled, because those players are then more likely to be using
        pencils.
        """
        at = self.at
        has_other_phones = at.table.seated - {at.visit.phone.player}
        is_under_way = at.next_turn > 1
        return [] if has_other_phones or is_under_way else at.people.without_a_phone

    def open_turn(self, result: Result) -> OpenTurn | None:
        """Return the turn that is waiting to be drawn on this sheet, if it is played on screen."""
        sheet = self.at.saved(result)
        if not sheet.is_on_screen or sheet.computer:
            return None
        if sheet.id not in self._open_turns:
            game = game_of(sheet.answers, self.at.table.rolls)
            self._open_turns[sheet.id] = open_turn(game, sheet.bonuses)
        return self._open_turns[sheet.id]

    @cached_property
    def pauses_between_turns(self) -> bool:
        """Whether this sheet's page shows the turn just drawn, although the next one is waiting.

        A player who catches up, or plays turns again, thus sees the points of each turn.
        """
        at = self.at
        turn = self.open_turn(at.scored.results[at.sheet_id]) if at.sheet_id else None
        if not turn or turn.drawn:
            return False
        return at.visit.form.get("drew") == str(turn.number - 1)

    @cached_property
    def to_draw(self) -> Result | None:
        """The sheet to draw on this screen now, or `None` if none has a turn waiting.

        On a sheet's page, we choose that sheet if its player is drawing. Otherwise we choose the
        phone's sheet that is furthest behind, since several players may be sharing the phone.
        """
        shown = self.at.scored.results[self.at.sheet_id] if self.at.sheet_id else None
        if shown and self.open_turn(shown) and not self.pauses_between_turns:
            return shown
        furthest_behind = None
        earliest_turn = LAST_TURN + 1
        for result in (*self.at.sent_results, self.at.own_result, shown):
            turn = self.open_turn(result) if result else None
            if turn and turn.number < earliest_turn:
                furthest_behind = result
                earliest_turn = turn.number
        return furthest_behind

    def has_hint(self, result: Result) -> bool:
        """Return whether the latest change that concerns this sheet was to ask for a hint."""
        sheet = self.at.saved(result)
        if not sheet.hints:
            return False
        latest = self.at.visit.store.changes(self.at.table.id, 1, sheet.id)
        return any(change.kind is Action.HINTED for change in latest)

    def hint(self, result: Result) -> Placement | None:
        """Return the best next drawing that we can find, if a hint has just been asked for."""
        turn = self.open_turn(result)
        if not turn or not self.has_hint(result):
            return None
        from village.analysis.engine.move_choice import move_values

        best_first = move_values(turn.positions)
        return next(
            move for move in best_first if move.cell in turn.legal_cells.get(move.project, ())
        )

    def rub_out_url(self, result: Result) -> str | None:
        """Return the address that undoes this sheet's latest tap, if that tap can be undone.

        Hints and the other players' taps may have come since. A player cannot go back to the
        previous turn once the next turn is shown, because they have then seen its roll.
        """
        at = self.at
        sheet = at.saved(result)
        turn = self.open_turn(result)
        if turn and not turn.drawn and not self.pauses_between_turns:
            return None
        tap = at.visit.store.latest_change(at.table.id, [Action.DREW], sheet.id)
        if not tap or not self._is_still_drawn(tap, result):
            return None
        url = f"{at.url}/changes/{tap.id}/undo"
        return f"{url}?sheet={at.sheet_id}" if at.sheet_id else url

    def _is_still_drawn(self, tap: Change, result: Result) -> bool:
        """Return whether the tap's drawing is still there. A change of the dice may rub it out."""
        sheet = self.at.saved(result)
        drawn = {answer_place(sheet.id, mark) for mark in sheet.answers}
        added = [edit for edit in tap.edits if edit.place.slot is Slot.ANSWER and edit.after]
        return all(edit.place in drawn for edit in added)

    def rivals(self, shown: Result | None) -> list[Rival]:
        """Return the villages of the computer and of this phone's other players on the screen.

        `shown` is the sheet whose village the page shows in full, if any. It is not a rival. Each
        rival's village stops before the turn that is still to be drawn at this phone, because the
        computer's drawings for that turn would be a free hint.
        """
        at = self.at
        last_turn = self.last_turn_shown
        rivals = []
        for result in at.scored.players:
            sheet = at.saved(result)
            is_played_here = sheet.computer or result in at.sent_results
            if result is shown or not (sheet.is_on_screen and is_played_here):
                continue
            game = game_of(sheet.answers, at.table.rolls)
            cells = [cell for turn in range(last_turn + 1) for cell in game.cells_numbered(turn)]
            rivals.append(Rival(result, with_only_cells(game.village, cells)))
        return rivals

    @cached_property
    def last_turn_shown(self) -> int:
        """The last turn whose drawings and points this phone may see on the computer's sheet."""
        at = self.at
        if self.to_draw and (turn := self.open_turn(self.to_draw)):
            return turn.number - 1
        if self.own_result or (at.is_over and not at.people.still_playing):
            return at.next_turn - 1
        # A player with a pencil may still be drawing the latest roll, or a turn that is played
        # again. So we stop before that turn, unless a photo shows that the player is further on.
        replayed_turn = at.dice.replayed_turn
        being_drawn = at.next_turn - 1 if replayed_turn is None else replayed_turn
        return max(being_drawn - 1, self._last_turn_photographed())

    def _last_turn_photographed(self) -> int:
        """Return the last whole turn on this phone's own paper, or -1 if there is none."""
        result = self.at.own_result
        breakdown = result.breakdown if result else None
        if not breakdown:
            return SETUP - 1
        return breakdown.last_turn - 1 if breakdown.stopped_midway else breakdown.last_turn
