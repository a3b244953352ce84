"""What one phone sees at one table: the game, the players and their sheets.

A table is one saved game. An evening is a run of tables that "Play again" has linked together.
"""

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
from village.web.next_step import NextStep, camera_step
from village.web.people.player_by_name import is_called
from village.web.people.sheet_of_photo import printed_name_on
from village.web.results.saved_scoring import Scored
from village.web.results.saved_standings import SavedStandings, expected_players, saved_standings
from village.web.results.summary import PastGame, SheetSummary, Summary
from village.web.site import Visit
from village.web.store.changes import Action
from village.web.store.player_rows import Player
from village.web.store.saved_tables import Phone, SavedSheet, SavedTable
from village.words import Text

# The Roll button ignores taps for this long after a roll. Nobody draws a turn so quickly. A tap
# within this time comes from a player who wanted to roll the turn that another phone has just
# rolled.
ROLL_PAUSE_S = 2.5
# This long after the last roll of a game, we assume that nobody is still drawing.
STILL_DRAWING_S = 3600
# Until this turn of a new game is rolled, somebody may still be finishing the previous game.
JUST_BEGUN_TURN = 3


@dataclass
class AtTable:
    """Everything that a page of a table can show. Templates know this object as `at`.

    It lives for one request, and works out each value only when the value is asked for. mypy does
    not see the templates, so search them before you rename an attribute.
    """

    visit: Visit
    scored: Scored
    # On the pages of one sheet, this is the id of that sheet.
    sheet_id: str | None = None
    _open_turns: dict[str, OpenTurn | None] = field(default_factory=dict, init=False)

    # The table and its dice

    @property
    def table(self) -> SavedTable:
        return self.scored.table

    @property
    def url(self) -> str:
        return f"/tables/{self.table.id}"

    @property
    def here(self) -> str:
        """The sheet's address on the pages of a sheet, and the table's address on other pages."""
        if self.sheet_id:
            return f"{self.url}/sheets/{self.sheet_id}"
        return self.url

    @property
    def next_turn(self) -> int:
        """The turn to roll next: 0 before the setup, and 10 after the last roll."""
        return next_turn(self.table.played)

    @property
    def is_over(self) -> bool:
        """Whether no roll is still to come. Players may still be drawing the last turn."""
        return self.next_turn > LAST_TURN or not self.table.playing

    @property
    def roll(self) -> Roll | None:
        """The latest roll, or `None` before the setup."""
        if not self.next_turn:
            return None
        return self.table.rolls[self.next_turn - 1]

    @property
    def roll_pause_ms(self) -> int:
        """How much longer the Roll button should ignore taps."""
        remaining_s = ROLL_PAUSE_S - _since_rolled_s(self.visit, self.table)
        return round(1000 * max(0, remaining_s))

    @cached_property
    def dice_to_check(self) -> list[int]:
        """The turns whose dice may have been noted wrongly, because most sheets do not fit them.

        We do not count the sheets of computer players. They are drawn from the noted dice, and so
        fit those dice even if the dice are wrong.
        """
        peoples_results = [
            result for result in self.scored.players if not self.saved(result).computer
        ]
        doubted_turns = doubted_by_most(peoples_results)
        return [turn for turn in doubted_turns if self.table.played[turn]]

    @cached_property
    def last_change(self) -> DescribedChange | None:
        """The latest change. On a sheet's page, the changes to other sheets are passed over."""
        store = self.visit.store
        changes = store.changes(self.table.id, 1, self.sheet_id)
        if not changes:
            return None
        return described(changes[0], self.scored, store.players())

    # The sheets

    def saved(self, result: Result) -> SavedSheet:
        """Return the saved sheet that this result was scored from."""
        return self.table.sheet(self.scored.sheet_id(result))

    def result_of(self, player: Player) -> Result | None:
        sheet = self.table.sheet_of(player.id)
        return self.scored.results[sheet.id] if sheet else None

    @cached_property
    def own_result(self) -> Result | None:
        """The result of this phone's own sheet. A sheet that is set aside does not count."""
        table = self.table.without(self.scored.set_aside)
        sheet = table.own_sheet(self.visit.phone)
        return self.scored.results[sheet.id] if sheet else None

    @property
    def sent_results(self) -> list[Result]:
        """The results of all the sheets that came from this phone, whoever played them."""
        sheets = _sent_by(self.visit.phone, self.table)
        return [self.scored.results[sheet.id] for sheet in sheets]

    def name_crop(self, result: Result) -> str | None:
        """Return the address of a picture of the sheet's name box, or `None` if that box is blank.

        The address includes the latest photo's id, so that a new photo gives a new address.
        """
        if not shows_a_name(result):
            return None
        latest_photo = self.saved(result).photos[-1]
        return f"{self.scored.link(result)}/crops/name?{latest_photo}"

    def unnamed_picture(self, result: Result) -> str | None:
        """Return `name_crop` if the sheet has no player. The picture then stands in for a name."""
        return None if result.entry.player else self.name_crop(result)

    def printed_name_in_use(self, result: Result) -> str | None:
        """Return the sheet's printed name, if a player of that name has another sheet in the game.

        The page uses this to explain why the sheet has no player. If the sheet does have a player,
        we return `None`.
        """
        scorer = self.visit.site.scorer
        sheet = self.saved(result)
        name = None if sheet.player else printed_name_on(scorer, sheet)
        if not name:
            return None
        for opponent_id in self.scored.opponents(sheet.id):
            player = self.table.sheet(opponent_id).player
            if player and is_called(player, name):
                return name
        return None

    @property
    def players_with_two_sheets(self) -> list[Player]:
        """The players who have two sheets in one game.

        We refuse to name or move a sheet in a way that leads to this. But an earlier release
        allowed it, and restoring a backup may cause it too.
        """
        sheets_by_player: dict[Player, set[str]] = {}
        for sheet in self.table.sheets:
            if sheet.player:
                sheets_by_player.setdefault(sheet.player, set()).add(sheet.id)
        return [
            player
            for player, sheet_ids in sheets_by_player.items()
            if len(sheet_ids) > 1
            and any(sheet_ids.intersection(self.scored.opponents(one)) for one in sheet_ids)
        ]

    # The ranking

    @cached_property
    def progress(self) -> Progress | None:
        """Each sheet's points after each turn so far, or `None` if no sheet is still in play."""
        return progress(self.scored.players)

    @property
    def ranked(self) -> list[Result]:
        """The results that the ranking lists, in the order in which the sheets came.

        A sheet that is set aside is left out. So is an unfinished sheet that already has a row in
        `progress`.
        """
        left_out = set(self.scored.set_aside)
        if self.progress:
            for result, _ in self.progress.rows:
                if result.in_play:
                    left_out.add(self.scored.sheet_id(result))
        results = self.scored.results
        return [results[sheet_id] for sheet_id in results if sheet_id not in left_out]

    @property
    def contenders(self) -> list[Result]:
        """The ranked results, and the unfinished sheets that may yet beat them.

        The podium's headline and its confetti depend on these results. An unfinished sheet is left
        out if its player sits the game out, or if the table is too old for anybody to be playing.
        """
        ranked = self.ranked
        if not self.table.is_recent:
            return ranked
        unfinished = [
            result
            for result in self.scored.players
            if result.in_play
            and result not in ranked
            and self.table.is_playing(self.saved(result).player)
        ]
        return ranked + unfinished

    # The evening and its players

    @cached_property
    def evening(self) -> list[PastGame]:
        """The games of this evening, newest first. It is empty if this is the only game."""
        if len(self.table.evening) <= 1:
            return []
        return self.visit.site.scorer.past_games(self.table.evening)

    @property
    def standings(self) -> SavedStandings:
        return saved_standings(self.visit.site.scorer, self.evening)

    @cached_property
    def players(self) -> list[Player]:
        """Everybody whom we expect in this game, whether or not they have a sheet yet."""
        return expected_players(self.table, self.evening)

    @property
    def knows_players(self) -> bool:
        """Whether there is anybody to pick as a sheet's player, from this game or from another."""
        players = self.visit.store.players().values()
        return any(
            not player.is_computer and (player.is_active or player in self.table.guests)
            for player in players
        )

    @cached_property
    def awaited(self) -> list[Player]:
        """The players whose finished sheet we are waiting for.

        We wait for nobody once the players have gone on to another game, or the evening is over.
        """
        table = self.table
        if table.onward or not table.playing or not table.is_recent:
            return []
        awaited = []
        for player in self.players:
            result = self.result_of(player)
            has_finished = result and not result.in_play
            if not has_finished and table.is_playing(player):
                awaited.append(player)
        return awaited

    @property
    def has_sheets_to_name(self) -> bool:
        """Whether a sheet that we are waiting for may be here already, without its name.

        This happens after a pile of photos. We do not count an unnamed sheet that a phone has sent
        as its own, because that sheet belongs to the phone's user.
        """
        if all(self.table.sheet_of(player.id) for player in self.awaited):
            return False
        sheets = [self.saved(result) for result in self.scored.players]
        return any(not sheet.player and not sheet.owner for sheet in sheets)

    @property
    def names_url(self) -> str:
        """The address of the list of sheets to name, scrolled to the first that needs a name."""
        unnamed = [sheet for sheet in self.table.sheets if not sheet.player]
        anchor = f"#sheet-{unnamed[0].id}" if unnamed else ""
        return f"{self.url}/names{anchor}"

    @property
    def late_camera(self) -> NextStep | None:
        """A button for this phone's own sheet, if the others have stopped waiting for it."""
        if not self.is_over or not self.table.may_be_late(self.visit.phone):
            return None
        return camera_step(f"{self.url}/sheets?mine", Text("page.photograph"))

    @property
    def still_playing(self) -> bool:
        """Whether this phone's player may still be drawing, and so needs to see the latest roll."""
        # In the list of past games, the link to a game that has a winner ends in `?podium`.
        # Somebody who follows that link wants to see the ranking.
        is_looking_back = self.visit.has("podium") and self.is_over and self.ranked
        if is_looking_back:
            return False
        return _is_still_playing(self.visit, self.table, self.scored.summary)

    @property
    def game_left_unfinished(self) -> str | None:
        """The previous game's address, if this phone's player may still be finishing that game.

        This happens when the others tap "Play again" before this phone has sent its sheet. A
        newcomer who was not in the previous game has nothing to finish, and so gets `None`.
        """
        table = self.table
        has_just_begun = self.next_turn <= JUST_BEGUN_TURN and not table.peoples_sheets
        if not table.earlier or not has_just_begun:
            return None
        previous = self.visit.store.table(table.earlier[-1])
        phone = self.visit.phone
        own_players = [phone.player] if phone.player else []
        if previous.id not in self.visit.store.tables_taken_part_in(phone.id, own_players):
            return None
        summaries = (game.summary for game in self.evening if game.table.id == previous.id)
        if _is_still_playing(self.visit, previous, next(summaries, Summary())):
            return f"/tables/{previous.id}"
        return None

    # Sheets on paper

    @property
    def owes_a_photo(self) -> bool:
        """Whether this phone's own sheet is on paper, and is still to be photographed."""
        player = self.visit.phone.player
        if self.plays_on_screen or not self.table.is_playing(player):
            return False
        return self.still_playing or player in self.awaited

    @property
    def may_be_watched(self) -> bool:
        """Whether to offer a viewfinder that stays open and photographs this phone's sheet.

        The viewfinder then takes a new photo as the village grows, for the rest of the game.
        """
        return not self.is_over and self.owes_a_photo

    @cached_property
    def cameras(self) -> list[NextStep]:
        """A camera button for each paper sheet that is still to come, the most urgent first."""
        if not self.table.playing:
            return []
        in_play_flag = "" if self.is_over else "&in_play"
        cameras = self._cameras_for_others(in_play_flag)

        if self.owes_a_photo:
            text = Text("page.photograph" if self.is_over else "page.score_this_turn")
            own_camera = camera_step(f"{self.url}/sheets?mine{in_play_flag}", text)
            # If a phone has no player's name, its holder may not be playing at all, and may only be
            # taking photos for the players who have no phone. The buttons for the other players
            # then come before the button for the phone's own sheet.
            somebody_has_no_phone = not self.table.seated.issuperset(self.awaited)
            if somebody_has_no_phone and not self.visit.phone.player:
                cameras.append(own_camera)
            else:
                cameras.insert(0, own_camera)

        # If other sheets are finished and only one is missing, we add the flag `last`. The upload
        # then leads to the podium instead of the sheet's own page.
        is_last_sheet = self.is_over and len(cameras) == 1
        if is_last_sheet and any(not result.in_play for result in self.ranked):
            (camera,) = cameras
            return [replace(camera, url=f"{camera.url}&last")]
        return cameras

    def _cameras_for_others(self, in_play_flag: str) -> list[NextStep]:
        """Return the camera buttons for other players' sheets.

        First come the unfinished sheets that this phone has photographed before. Then come the
        awaited players who have no sheet here yet.
        """

        def camera_for(name: str, url: str) -> NextStep:
            return camera_step(url, Text("page.photograph_for", name=name))

        cameras = []
        for result in self._begun_for_others():
            camera = camera_for(result.label, f"{self.scored.link(result)}/photo?in_play")
            cameras.append(replace(camera, name_picture=self.unnamed_picture(result)))
        # Players who have a phone at this table can take their own photo, so they come last.
        for player in sorted(self.awaited, key=lambda player: player in self.table.seated):
            if player != self.visit.phone.player and not self.table.sheet_of(player.id):
                url = f"{self.url}/sheets?player_id={player.id}{in_play_flag}"
                cameras.append(camera_for(player.label, url))
        return cameras

    def _begun_for_others(self) -> list[Result]:
        """Return the unfinished sheets that this phone has photographed for other players."""
        if not self.table.is_recent:
            return []
        begun = []
        for result in self.sent_results:
            if not result.in_play or result is self.own_result:
                continue
            sheet = self.saved(result)
            is_expected = sheet.player is None or sheet.player in self.awaited
            if is_expected and sheet.photos:
                begun.append(result)
        return begun

    # Sheets on the screen

    @property
    def plays_on_screen(self) -> bool:
        result = self.own_result
        return result is not None and self.saved(result).is_on_screen

    def open_turn(self, result: Result) -> OpenTurn | None:
        """Return the turn that is waiting to be drawn on this sheet, if it is played on screen."""
        sheet = self.saved(result)
        if not sheet.is_on_screen:
            return None
        if sheet.id not in self._open_turns:
            game = game_of(sheet.answers, self.table.rolls)
            self._open_turns[sheet.id] = open_turn(game)
        return self._open_turns[sheet.id]

    @cached_property
    def to_draw(self) -> Result | None:
        """The sheet to draw on this screen now, or `None` if none has a turn waiting.

        On a sheet's page, we choose that sheet if it has a turn waiting. Otherwise we choose the
        phone's sheet that is furthest behind, since several players may be sharing the phone.
        """
        if self.sheet_id:
            shown = self.scored.results[self.sheet_id]
            if self.open_turn(shown):
                return shown
        furthest_behind = None
        earliest_turn = LAST_TURN + 1
        for result in (*self.sent_results, self.own_result):
            turn = self.open_turn(result) if result else None
            if turn and turn.number < earliest_turn:
                furthest_behind = result
                earliest_turn = turn.number
        return furthest_behind

    def has_hint(self, result: Result) -> bool:
        """Return whether the latest change that concerns this sheet was to ask for a hint."""
        sheet = self.saved(result)
        if not sheet.hints:
            return False
        latest = self.visit.store.changes(self.table.id, 1, sheet.id)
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
        """Return the address that undoes the latest change, if that was a tap on this sheet."""
        if not self.last_change:
            return None
        change = self.last_change.change
        is_tap_here = change.kind is Action.DREW and change.sheet == self.scored.sheet_id(result)
        if change.undone or not is_tap_here:
            return None
        url = f"{self.url}/changes/{change.id}/undo"
        return f"{url}?sheet={self.sheet_id}" if self.sheet_id else url


def _sent_by(phone: Phone, table: SavedTable) -> list[SavedSheet]:
    if not phone.id:
        return []
    return [sheet for sheet in table.sheets if sheet.sender == phone.id]


def _since_rolled_s(visit: Visit, table: SavedTable) -> float:
    return abs(time.time() - visit.store.last_rolled(table.id))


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
    sheets = [own_sheet] if own_sheet else _sent_by(visit.phone, table)
    for sheet in sheets:
        sheet_summary = summary.sheets.get(sheet.id, SheetSummary())
        if not sheet_summary.in_play:
            return False
    return _since_rolled_s(visit, table) < STILL_DRAWING_S
