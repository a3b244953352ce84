"""Who plays at a table, whose sheets we are waiting for, and who may still be drawing."""

from __future__ import annotations

import time
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from village.game.rules import LAST_TURN
from village.play.turn_instructions import next_turn
from village.web.results.saved_standings import SavedStandings, expected_players, saved_standings
from village.web.results.summary import PastGame, SheetSummary, Summary
from village.web.site import Visit
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedTable

if TYPE_CHECKING:
    from village.web.at_table import AtTable

# This long after the last roll of a game, we assume that nobody is still drawing.
STILL_DRAWING_S = 3600
# Until this turn of a new game is rolled, somebody may still be finishing the previous game.
JUST_BEGUN_TURN = 3


@dataclass
class Attendance:
    """Templates know this object as `at.people`."""

    at: AtTable

    @cached_property
    def evening(self) -> list[PastGame]:
        """The games of this evening, newest first. It is empty if this is the only game."""
        if len(self.at.table.evening) <= 1:
            return []
        return self.at.visit.site.scorer.past_games(self.at.table.evening)

    @property
    def standings(self) -> SavedStandings:
        return saved_standings(self.at.visit.site.scorer, self.evening)

    @cached_property
    def players(self) -> list[Player]:
        """Everybody whom we expect in this game, whether or not they have a sheet yet."""
        return expected_players(self.at.table, self.evening)

    @property
    def without_a_phone(self) -> list[Player]:
        """The expected players who have neither a sheet nor a phone of their own at this table."""
        table = self.at.table
        return [
            player
            for player in self.players
            if player != self.at.visit.phone.player and player not in table.seated
            if not player.is_computer and not table.sheet_of(player.id)
        ]

    @cached_property
    def awaited(self) -> list[Player]:
        """The players whose finished sheet we are waiting for.

        We wait for nobody once the players have gone on to another game, or the evening is over.
        """
        table = self.at.table
        if table.onward or not table.playing or not table.is_recent:
            return []
        awaited = []
        for player in self.players:
            result = self.at.result_of(player)
            has_finished = result and not result.in_play
            if not has_finished and table.is_playing(player):
                awaited.append(player)
        return awaited

    @property
    def still_playing(self) -> bool:
        """Whether this phone's player may still be drawing, and so needs to see the latest roll."""
        # In the list of past games, the link to a game that has a winner ends in `?podium`.
        # Somebody who follows that link wants to see the ranking.
        is_looking_back = self.at.visit.has("podium") and self.at.is_over and self.at.ranked
        if is_looking_back:
            return False
        return _is_still_playing(self.at.visit, self.at.table, self.at.scored.summary)

    @property
    def game_left_unfinished(self) -> str | None:
        """The previous game's address, if this phone's player may still be finishing that game.

        This happens when the others tap "Play again" before this phone has sent its sheet. A
        newcomer who was not in the previous game has nothing to finish, and so gets `None`.
        """
        table = self.at.table
        has_just_begun = self.at.next_turn <= JUST_BEGUN_TURN and not table.peoples_sheets
        if not table.earlier or not has_just_begun:
            return None
        previous = self.at.visit.store.table(table.earlier[-1])
        phone = self.at.visit.phone
        own_players = [phone.player] if phone.player else []
        if previous.id not in self.at.visit.store.tables_taken_part_in(phone.id, own_players):
            return None
        summaries = (game.summary for game in self.evening if game.table.id == previous.id)
        if _is_still_playing(self.at.visit, previous, next(summaries, Summary())):
            return f"/tables/{previous.id}"
        return None


def _is_still_playing(visit: Visit, table: SavedTable, summary: Summary) -> bool:
    """Return whether this phone's player may still be drawing in the game at `table`.

    Everybody counts as still drawing until the last turn has been rolled and the table has a sheet
    that is not the computer's. From then on, a phone counts as still drawing until it has a
    finished sheet, or until `STILL_DRAWING_S` have passed since the last roll.
    """
    if not table.playing:
        return False
    if next_turn(table.played) <= LAST_TURN or not table.peoples_sheets:
        return True
    own_sheet = table.own_sheet(visit.phone)
    sheets = [own_sheet] if own_sheet else table.sent_by(visit.phone)
    for sheet in sheets:
        sheet_summary = summary.sheets.get(sheet.id, SheetSummary())
        if not sheet_summary.in_play:
            return False
    return abs(time.time() - visit.store.last_rolled(table.id)) < STILL_DRAWING_S
