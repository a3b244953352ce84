"""A table's pages: the game, its dice, its names and its history."""

from __future__ import annotations

import time
from dataclasses import dataclass
from functools import cached_property

from starlette.responses import PlainTextResponse, Response

from village.reports.snippets import shows_a_name
from village.scoring.rules import LAST_TURN, TURNS, Roll
from village.table.progress import Progress, doubted_by_most, progress
from village.table.result import Result
from village.table.turns import instructions, next_turn
from village.web.actions.dice import chosen_dice, turn_of
from village.web.history import DescribedChange, described
from village.web.scores import Scored
from village.web.site import Visit
from village.web.standings import Record, awaited, records
from village.web.store.players import Player
from village.web.store.saved import NotFound, SavedTable
from village.web.summary import PastGame, SheetSummary, Summary
from village.words import Text

# Nobody draws a turn in less, so a tap on Roll this soon after a roll was meant for that one.
ROLL_PAUSE_S = 2.5
# This long after the last roll, nobody is still drawing.
STILL_DRAWING_S = 3600
# Up to this turn of a game, somebody may still be finishing the last.
JUST_BEGUN = 3
CHANGES_SHOWN = 200


@dataclass
class AtTable:
    """What every page of a table can show, worked out as its template asks."""

    visit: Visit
    found: Scored
    sheet: str | None = None

    @property
    def table(self) -> SavedTable:
        return self.found.table

    @property
    def url(self) -> str:
        return f"/tables/{self.table.id}"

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
    def instructions(self) -> list[Text]:
        return instructions(self.next_turn - 1, self.roll) if self.roll else []

    @property
    def roll_pause_ms(self) -> int:
        return round(1000 * max(0, ROLL_PAUSE_S - _since_rolled_s(self.visit, self.table)))

    @cached_property
    def own(self) -> Result | None:
        sheet = self.table.without(self.found.set_aside).own_sheet(self.visit.phone)
        return self.found.results[sheet.id] if sheet else None

    @property
    def _sent(self) -> list[Result]:
        """The sheets that came from this phone."""
        phone = self.visit.phone.id
        return [self.found.results[sheet.id] for sheet in self.table.sheets if phone and sheet.sender == phone]

    @property
    def still_playing(self) -> bool:
        """Whether this phone needs the last roll's instructions more than the ranking."""
        return _is_still_playing(self.visit, self.table, self.found.summary)

    @property
    def game_left_unfinished(self) -> str | None:
        """The last game, if others have just gone on from it before this phone sent its sheet."""
        if not self.table.earlier or self.next_turn > JUST_BEGUN or self.table.sheets:
            return None
        last = self.visit.store.table(self.table.earlier[-1])
        summary = next((game.summary for game in self.evening if game.table.id == last.id), Summary())
        return f"/tables/{last.id}" if _is_still_playing(self.visit, last, summary) else None

    @cached_property
    def progress(self) -> Progress | None:
        return progress(self.found.players)

    @property
    def ranked(self) -> list[Result]:
        """All but those that are set aside, and those that the running totals stand in for."""
        rows = self.progress.rows if self.progress else ()
        left_out = {*self.found.set_aside, *(self.found.sheet_id(result) for result, _ in rows if result.in_play)}
        return [result for sheet, result in self.found.results.items() if sheet not in left_out]

    @cached_property
    def dice_to_check(self) -> list[int]:
        return [turn for turn in doubted_by_most(self.found.players) if self.table.played[turn]]

    @cached_property
    def evening(self) -> list[PastGame]:
        """The newest first."""
        return self.visit.site.scorer.past_games(self.table.evening) if len(self.table.evening) > 1 else []

    @property
    def standings(self) -> list[Record]:
        return records(self.evening)

    @property
    def awaited(self) -> list[Player]:
        return awaited(self.table, self.evening)

    @property
    def others_to_photograph(self) -> list[tuple[str, str]]:
        """For a phone that serves several players: where each one's next photo goes, and their name."""
        phone, in_play = self.visit.phone, "" if self.over else "in_play"
        begun = [result for result in self._sent if result.in_play and result is not self.own]
        new = [player for player in self.awaited if player != phone.player and self.next_turn > 1]
        return [
            *((f"{self.found.link(result)}/photo?in_play", result.label) for result in begun),
            *((f"{self.url}/sheets?player_id={player.id}&{in_play}", player.label) for player in new),
        ]

    def name_crop(self, result: Result) -> str | None:
        """Its address, which changes with the photo. `None` where no name is written."""
        photos = self.table.sheet(self.found.sheet_id(result)).photos
        return f"{self.found.link(result)}/crops/name?{photos[-1]}" if shows_a_name(result) else None

    @property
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
    return not table.sheets or (not has_finished and _since_rolled_s(visit, table) < STILL_DRAWING_S)


def page_of(at: AtTable, template: str, **values: object) -> Response:
    return at.visit.page(template, at=at, table=at.table, link=at.found.link, phone=at.visit.phone, **values)


def game(visit: Visit, table: str) -> Response:
    late = (turn_of(visit.form["late"]), chosen_dice(visit)) if "late" in visit.form else None
    at = AtTable(visit, visit.scored(table))
    return page_of(at, "table.html", lan=bool(visit.site.lan_address), unread=visit.has("unread"), late=late)


def version(visit: Visit, table: str) -> Response:
    return PlainTextResponse(str(visit.store.version(table)))


def one_roll(visit: Visit, table: str, turn: str) -> Response:
    if turn not in map(str, TURNS):
        raise NotFound
    return page_of(AtTable(visit, visit.scored(table)), "roll.html", turn=int(turn))


def all_dice(visit: Visit, table: str) -> Response:
    at = AtTable(visit, visit.scored(table))
    return page_of(at, "dice.html", here=at.url, rolls=at.table.rolls)


def names(visit: Visit, table: str) -> Response:
    return page_of(AtTable(visit, visit.scored(table)), "names.html", unread=visit.has("unread"))


def history(visit: Visit, table: str) -> Response:
    at = AtTable(visit, visit.scored(table))
    changes = sorted(visit.store.changes(table, CHANGES_SHOWN), key=lambda change: -change.id)
    players = visit.store.players()
    return page_of(at, "history.html", changes=[described(change, at.found, players) for change in changes])
