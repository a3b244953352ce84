"""One phone at one table: what it sees of the game, the players and their sheets."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from functools import cached_property

from village.game.game_state import Placement
from village.game.rules import LAST_TURN, Roll
from village.play.running_totals import Progress, doubted_by_most, progress
from village.play.screen_turn import OpenTurn, game_of, open_turn
from village.play.turn_instructions import next_turn
from village.reports.photo_crops import shows_a_name
from village.table.result import Result
from village.web.change_texts import DescribedChange, described
from village.web.next_step import Control, NextStep
from village.web.results.saved_scoring import Scored
from village.web.results.standings import Record, expected_players, records
from village.web.results.summary import PastGame, SheetSummary, Summary
from village.web.site import Visit
from village.web.store.changes import Action
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.words import Text

# Nobody draws a turn in less, so a tap on Roll this soon after a roll was meant for that one.
ROLL_PAUSE_S = 2.5
# This long after the last roll, nobody is still drawing.
STILL_DRAWING_S = 3600
# Up to this turn of a game, somebody may still be finishing the last.
JUST_BEGUN = 3


@dataclass
class AtTable:
    """What every page of a table can show, worked out as its template asks."""

    visit: Visit
    found: Scored
    sheet: str | None = None
    _open_turns: dict[str, OpenTurn | None] = field(default_factory=dict, init=False)

    @property
    def table(self) -> SavedTable:
        return self.found.table

    @property
    def url(self) -> str:
        return f"/tables/{self.table.id}"

    @property
    def here(self) -> str:
        """The sheet's address, on a sheet's pages, and otherwise the table's."""
        return f"{self.url}/sheets/{self.sheet}" if self.sheet else self.url

    @property
    def next_turn(self) -> int:
        return next_turn(self.table.played)

    @property
    def over(self) -> bool:
        return self.next_turn > LAST_TURN or not self.table.playing

    @property
    def roll(self) -> Roll | None:
        return self.table.rolls[self.next_turn - 1] if self.next_turn else None

    @property
    def roll_pause_ms(self) -> int:
        return round(1000 * max(0, ROLL_PAUSE_S - _since_rolled_s(self.visit, self.table)))

    @cached_property
    def own(self) -> Result | None:
        sheet = self.table.without(self.found.set_aside).own_sheet(self.visit.phone)
        return self.found.results[sheet.id] if sheet else None

    @property
    def sent(self) -> list[Result]:
        """The sheets that came from this phone."""
        phone = self.visit.phone.id
        return [
            self.found.results[sheet.id]
            for sheet in self.table.sheets
            if phone and sheet.sender == phone
        ]

    @property
    def still_playing(self) -> bool:
        """Whether this phone needs the last roll's instructions more than the ranking."""
        is_looking_back = self.visit.has("podium") and self.over and bool(self.ranked)
        return not is_looking_back and _is_still_playing(self.visit, self.table, self.found.summary)

    @property
    def game_left_unfinished(self) -> str | None:
        """The last game, if others have just gone on from it before this phone sent its sheet."""
        if not self.table.earlier or self.next_turn > JUST_BEGUN or self.table.peoples_sheets:
            return None
        last = self.visit.store.table(self.table.earlier[-1])
        summary = next(
            (game.summary for game in self.evening if game.table.id == last.id), Summary()
        )
        return f"/tables/{last.id}" if _is_still_playing(self.visit, last, summary) else None

    @cached_property
    def progress(self) -> Progress | None:
        return progress(self.found.players)

    @property
    def ranked(self) -> list[Result]:
        """All but those that are set aside, and those that the running totals stand in for."""
        rows = self.progress.rows if self.progress else ()
        left_out = {
            *self.found.set_aside,
            *(self.found.sheet_id(result) for result, _ in rows if result.in_play),
        }
        return [result for sheet, result in self.found.results.items() if sheet not in left_out]

    @cached_property
    def dice_to_check(self) -> list[int]:
        """The computer has no say, since it plays whatever dice were noted."""
        people = [result for result in self.found.players if not self.saved(result).computer]
        return [turn for turn in doubted_by_most(people) if self.table.played[turn]]

    @cached_property
    def evening(self) -> list[PastGame]:
        """The newest first."""
        return (
            self.visit.site.scorer.past_games(self.table.evening)
            if len(self.table.evening) > 1
            else []
        )

    @property
    def standings(self) -> list[Record]:
        return records(self.evening)

    @cached_property
    def players(self) -> list[Player]:
        return expected_players(self.table, self.evening)

    def result_of(self, player: Player) -> Result | None:
        sheet = self.table.sheet_of(player.id)
        return self.found.results[sheet.id] if sheet else None

    @cached_property
    def awaited(self) -> list[Player]:
        """Those who have no finished sheet here. Nobody is waited for once the evening has gone on, or is over."""
        if self.table.onward or not (self.table.playing and self.table.is_recent):
            return []
        results = {player: self.result_of(player) for player in self.players}
        missing = [player for player, result in results.items() if not result or result.in_play]
        return [player for player in missing if self.table.is_playing(player)]

    @property
    def contenders(self) -> list[Result]:
        """The ranked sheets, and the unfinished ones that may yet beat them."""
        unfinished = (
            result for result in self.found.players if result.in_play and result not in self.ranked
        )
        expected = [
            result for result in unfinished if self.table.is_playing(self.saved(result).player)
        ]
        return self.ranked + expected if self.table.is_recent else self.ranked

    @property
    def plays_on_screen(self) -> bool:
        return bool(self.own and self.saved(self.own).is_on_screen)

    @property
    def owes_a_photo(self) -> bool:
        """Whether this phone's own sheet is on paper, and still to be photographed."""
        player = self.visit.phone.player
        if self.plays_on_screen or not self.table.is_playing(player):
            return False
        return self.still_playing or player in self.awaited

    @property
    def may_be_watched(self) -> bool:
        """Whether the viewfinder can follow this phone's sheet through the rest of the game."""
        return not self.over and self.owes_a_photo

    @property
    def begun_for_others(self) -> list[Result]:
        """The unfinished sheets that this phone has photographed for other players."""
        begun = (result for result in self.sent if result.in_play and result is not self.own)
        expected = (
            result for result in begun if self.saved(result).player in (None, *self.awaited)
        )
        return [result for result in expected if self.saved(result).photos and self.table.is_recent]

    @cached_property
    def cameras(self) -> list[NextStep]:
        """One for each sheet on paper that is still to come, the one that this phone should take first."""
        if not self.table.playing:
            return []
        in_play, phone = "" if self.over else "&in_play", self.visit.phone
        own_text = Text("page.photograph" if self.over else "page.score_this_turn")
        own = NextStep(Control.CAMERA, f"{self.url}/sheets?mine{in_play}", own_text, "camera")
        others = {
            f"{self.found.link(result)}/photo?in_play": result.label
            for result in self.begun_for_others
        }
        for player in sorted(self.awaited, key=lambda player: player in self.table.seated):
            if player != phone.player and not self.table.sheet_of(player.id):
                others[f"{self.url}/sheets?player_id={player.id}{in_play}"] = player.label
        wanted = [
            NextStep(own.control, url, Text("page.photograph_for", name=name), own.icon)
            for url, name in others.items()
        ]

        if self.owes_a_photo:
            # A phone with no name may only be the camera of the players who have no phone.
            serves_others = not phone.player and any(
                player not in self.table.seated for player in self.awaited
            )
            wanted.insert(len(wanted) if serves_others else 0, own)
        if self.over and len(wanted) == 1 and any(not result.in_play for result in self.ranked):
            return [replace(wanted[0], url=f"{wanted[0].url}&last")]
        return wanted

    def saved(self, result: Result) -> SavedSheet:
        return self.table.sheet(self.found.sheet_id(result))

    def open_turn(self, result: Result) -> OpenTurn | None:
        saved = self.saved(result)
        if not saved.is_on_screen:
            return None
        if saved.id not in self._open_turns:
            self._open_turns[saved.id] = open_turn(game_of(saved.answers, self.table.rolls))
        return self._open_turns[saved.id]

    @cached_property
    def to_draw(self) -> Result | None:
        """A sheet that is played on this screen, and has a turn to draw: this page's, or else the furthest behind."""
        if self.sheet and self.open_turn(self.found.results[self.sheet]):
            return self.found.results[self.sheet]
        turns = [
            (turn.number, result)
            for result in (*self.sent, self.own)
            if result and (turn := self.open_turn(result))
        ]
        return min(turns, key=lambda due: due[0])[1] if turns else None

    def has_hint(self, result: Result) -> bool:
        """Whether the last thing done on this sheet was to ask for one."""
        sheet = self.saved(result)
        changes = self.visit.store.changes(self.table.id, 1, sheet.id) if sheet.hints else []
        return any(change.kind is Action.HINTED for change in changes)

    def hint(self, result: Result) -> Placement | None:
        turn = self.open_turn(result)
        if not (turn and self.has_hint(result)):
            return None
        from village.analysis.engine.move_choice import move_values

        best_first = move_values(turn.positions)
        return next(
            move for move in best_first if move.cell in turn.legal_cells.get(move.project, ())
        )

    def rub_out_url(self, result: Result) -> str | None:
        """Undoes the last change, if that was a tap on this sheet."""
        change = self.last_change.change if self.last_change else None
        if (
            not change
            or change.undone
            or (change.kind, change.sheet) != (Action.DREW, self.found.sheet_id(result))
        ):
            return None
        return f"{self.url}/changes/{change.id}/undo" + (
            f"?sheet={self.sheet}" if self.sheet else ""
        )

    def name_crop(self, result: Result) -> str | None:
        """Its address, which changes with the photo. `None` where no name is written."""
        photos = self.saved(result).photos
        return (
            f"{self.found.link(result)}/crops/name?{photos[-1]}" if shows_a_name(result) else None
        )

    @cached_property
    def last_change(self) -> DescribedChange | None:
        changes = self.visit.store.changes(self.table.id, 1, self.sheet)
        return described(changes[0], self.found, self.visit.store.players()) if changes else None


def _since_rolled_s(visit: Visit, table: SavedTable) -> float:
    return abs(time.time() - visit.store.last_rolled(table.id))


def _is_still_playing(visit: Visit, table: SavedTable, summary: Summary) -> bool:
    if next_turn(table.played) <= LAST_TURN or not table.playing:
        return table.playing
    own, phone = table.own_sheet(visit.phone), visit.phone.id
    sheets = [own] if own else [sheet for sheet in table.sheets if phone and sheet.sender == phone]
    has_finished = any(not summary.sheets.get(sheet.id, SheetSummary()).in_play for sheet in sheets)
    return not table.peoples_sheets or (
        not has_finished and _since_rolled_s(visit, table) < STILL_DRAWING_S
    )
