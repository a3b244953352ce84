"""A saved table with its sheets, as frozen values. `table_queries.py` loads these values."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from village.game.board import Village
from village.game.marks import Mark, Rolls, Value
from village.play.computer_player import Strength
from village.play.followed_rolls import OtherRolls
from village.play.screen_turn import Bonuses
from village.web.store.player_rows import Player

# An evening is a series of games, each of which was started with "Play again" at an earlier game.
# A game that was started longer ago than this is not being played any more, and "Play again" at
# such a game begins a new evening.
AN_EVENING = timedelta(hours=12)


class NotFound(Exception):
    """The table, sheet or player does not exist, or has been deleted."""


@dataclass(frozen=True)
class Phone:
    """A browser, which we know by its cookie."""

    id: str | None
    player: Player | None = None


@dataclass(frozen=True)
class SavedSheet:
    id: str
    # Sheets are numbered from 1 at each table. A sheet without a player is called "Sheet 3".
    number: int
    player: Player | None
    # These are the ids of the sheet's photos, in the order of arrival.
    photos: tuple[str, ...]
    # A player may copy a paper sheet into the page by tapping its cells. Such a sheet has a village
    # instead of photos. A sheet that is played on the screen has an empty village.
    village: Village | None
    # A person has given these values, which override what the photos or the village say.
    answers: dict[Mark, Value]
    # The player has said that they do not remember these turns.
    forgotten: frozenset[int]
    # This is the id of the phone that sent the sheet.
    sender: str | None
    # This is the id of the phone whose user said that the sheet is their own.
    owner: str | None
    # If the computer plays this sheet, this says how well it plays.
    computer: Strength | None
    # The player took this many hints while playing on the screen.
    hints: int
    # The player took this many hints on a sheet of this game that they then gave up for a pencil.
    earlier_hints: int
    # The player tapped these projects as bonuses on the screen. The computer stores none.
    bonuses: Bonuses

    @property
    def is_on_screen(self) -> bool:
        """Whether the sheet is played on the screen.

        Such a sheet is saved as an empty village, and each of its drawings is saved as an answer.
        """
        return not self.photos and self.village == Village()

    @property
    def can_leave(self) -> bool:
        """Whether the sheet may be removed when its player sits the game out.

        No person's drawings may be lost. So the sheet must be played on the screen, and must either
        be the computer's sheet or still be blank.
        """
        if not self.is_on_screen:
            return False
        return bool(self.computer) or not self.answers


@dataclass(frozen=True)
class TableHeader:
    """What a fully loaded table and a table in a list of games have in common."""

    id: str
    # This time is in the form that `timestamp` returns.
    created: str
    # This is true if the table was made for playing a game, and stays true when the game is over.
    # It is false for a table that was made only to hold finished sheets.
    playing: bool

    @property
    def is_recent(self) -> bool:
        """Whether the table is new enough that people may still be playing at it."""
        return self.created > timestamp(AN_EVENING)


@dataclass(frozen=True)
class SavedTable(TableHeader):
    # The version rises whenever anything on the table's pages changes. Phones poll it.
    version: int
    # The revision is a random string. Each change that could affect the table's scores replaces it.
    revision: str
    # This is true if the players throw real dice, rather than letting the page roll.
    real_dice: bool
    # If the table has a seed, its rolls are generated from that word. Friends who play elsewhere
    # with the same word then get the same rolls.
    seed: str | None
    # This is the id of the phone that made the latest roll, or that entered it from real dice.
    roller: str | None
    # This is true if "Play again" made the table, and somebody then undid that.
    withdrawn: bool
    # These are the ids of the evening's tables, with the oldest first. They include this table.
    evening: tuple[str, ...]
    # This is the id of the table that the players have gone on to, if they have left this table.
    onward: str | None
    # These are the rolls as they were given during play.
    played: Rolls
    # These are the later corrections to the rolls. A turn without a correction has `None`.
    corrected: Rolls
    # A player said that the real dice showed these rolls, which left the game's rolls as they were.
    thrown: Rolls
    # For each turn, these are the rolls that the page once showed or that were really thrown, apart
    # from the roll that counts. A player may have followed any of them on paper.
    other_rolls: OtherRolls
    sheets: list[SavedSheet]
    # A player who was added to the game has `True` here, and a player who sits it out has `False`.
    guests: dict[Player, bool]
    # These players' phones are at this table, as `Store.seat` has noted.
    seated: frozenset[Player]

    def sheet(self, sheet: str) -> SavedSheet:
        """Return the sheet with this id, or raise `NotFound`."""
        for saved in self.sheets:
            if saved.id == sheet:
                return saved
        raise NotFound

    def sheet_of(self, player: str | None) -> SavedSheet | None:
        """Return the first sheet of the player with this id, if there is any."""
        for sheet in self.sheets:
            if sheet.player and sheet.player.id == player:
                return sheet
        return None

    def is_playing(self, player: Player | None) -> bool:
        """Return `True`, unless somebody has said that this player sits the game out."""
        return not player or self.guests.get(player, True)

    def own_sheet(self, phone: Phone) -> SavedSheet | None:
        """Return the sheet of the person who holds this phone.

        If the phone has a player, and that player has a sheet here, we return that sheet. Otherwise
        we return the latest sheet that the phone's user said was their own. We skip such a sheet if
        the sheet and the phone have different players.
        """
        if phone.player and (players_sheet := self.sheet_of(phone.player.id)):
            return players_sheet
        if not phone.id:
            return None
        for sheet in reversed(self.sheets):
            both_have_players = sheet.player and phone.player
            if sheet.owner == phone.id and not both_have_players:
                return sheet
        return None

    def sent_by(self, phone: Phone) -> list[SavedSheet]:
        """Return the sheets that came from this phone, whoever played them."""
        return [sheet for sheet in self.sheets if phone.id and sheet.sender == phone.id]

    def may_be_late(self, phone: Phone) -> bool:
        """Whether the others stopped waiting for this phone's player, whose sheet may still come.

        Somebody who has sent other people's sheets from this phone had every chance to send their
        own, and so is taken not to have played.
        """
        if self.is_playing(phone.player) or self.own_sheet(phone):
            return False
        return not any(sheet.sender == phone.id for sheet in self.sheets)

    def without(self, sheets: Collection[str]) -> SavedTable:
        """Return a copy of the table without the sheets that have these ids."""
        remaining = [sheet for sheet in self.sheets if sheet.id not in sheets]
        return replace(self, sheets=remaining)

    @property
    def peoples_sheets(self) -> list[SavedSheet]:
        return [sheet for sheet in self.sheets if not sheet.computer]

    @property
    def rolls(self) -> Rolls:
        """The game's one list of rolls: each turn's correction, or else its roll as it was played.

        `actions/roll_list.py` makes every change to this list.
        """
        return tuple(
            corrected or played
            for played, corrected in zip(self.played, self.corrected, strict=True)
        )

    @property
    def date(self) -> str:
        """The day on which the table was made, in this computer's time zone, like "2025-03-14"."""
        local_time = datetime.fromisoformat(self.created).astimezone()
        return local_time.date().isoformat()

    @property
    def earlier(self) -> tuple[str, ...]:
        """The ids of the evening's tables that came before this table."""
        return self.evening[: self.evening.index(self.id)]


class ListedSheet(NamedTuple):
    id: str
    number: int
    player: Player | None


@dataclass(frozen=True)
class Listing(TableHeader):
    """A table in a list of games. It is much cheaper to load than a `SavedTable`."""

    sheets: list[ListedSheet]
    # This is the JSON of the summary that was saved when the table was last scored.
    summary: str | None
    # This is true if nothing that the scores rest on has changed since the summary was saved.
    is_fresh: bool


def timestamp(ago: timedelta = timedelta()) -> str:
    """Return the time `ago` before now, as the database stores it.

    Two such strings compare in the same order as the times that they stand for.
    """
    return (datetime.now(UTC) - ago).isoformat(timespec="seconds")
