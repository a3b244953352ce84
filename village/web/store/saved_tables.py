"""Saved tables, as values, and the queries that load them."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from village.formats.corrections import parse_correction
from village.game.board import Village
from village.game.marks import Mark, Rolls, Value
from village.game.rules import TURNS
from village.play.computer_player import Strength
from village.web.store.player_rows import Player, load_players
from village.web.store.slots import unpacked

# A game that was started longer ago is not being played any more, and the next one begins a new evening.
AN_EVENING = timedelta(hours=12)
# For a query on `tables`. One whose "Play again" or only upload was undone is no game.
_IS_A_GAME = """((playing AND withdrawn IS NULL)
                 OR EXISTS (SELECT 1 FROM sheets WHERE table_id = tables.id AND hidden IS NULL))"""


class NotFound(Exception):
    """The table, sheet or player is not there, or no longer."""


@dataclass(frozen=True)
class Phone:
    """A browser, known by its cookie."""

    id: str | None
    player: Player | None = None


@dataclass(frozen=True)
class SavedSheet:
    id: str
    number: int
    player: Player | None
    # In the order that they came. A sheet that was tapped in has a `village` instead.
    photos: tuple[str, ...]
    village: Village | None
    answers: dict[Mark, Value]
    forgotten: frozenset[int]
    # The phone that sent it, and the phone that sent it as its own.
    sender: str | None
    owner: str | None
    # Of a sheet on the screen: how well the computer plays it, if it does; and how many hints its player took.
    computer: Strength | None
    hints: int

    @property
    def is_on_screen(self) -> bool:
        """Such a sheet starts empty, and each drawing is an answer."""
        return not self.photos and self.village == Village()

    @property
    def can_leave(self) -> bool:
        """Whether it goes with its player, should they sit the game out: nobody's drawings are lost."""
        return self.is_on_screen and (bool(self.computer) or not self.answers)


@dataclass(frozen=True)
class TableHeader:
    """What a fully loaded table and a table in a list of games have in common."""

    id: str
    created: str
    # False for a table made only to hold finished sheets.
    playing: bool

    @property
    def is_recent(self) -> bool:
        return self.created > timestamp(AN_EVENING)


@dataclass(frozen=True)
class SavedTable(TableHeader):
    # The first changes with anything that its pages show, and the second with anything that its scores rest on.
    version: int
    revision: str
    real_dice: bool
    # The word that its dice come from, if they are shared with friends.
    seed: str | None
    # The phone that gave the last roll.
    roller: str | None
    # True if "Play again" made it, and was undone.
    withdrawn: bool
    # The tables of its evening in order, with it among them.
    evening: tuple[str, ...]
    # The table that its players have gone on to.
    onward: str | None
    # As played, and as corrected since.
    played: Rolls
    corrected: Rolls
    sheets: list[SavedSheet]
    # Whether each player who was added or taken out is playing; and the players whose phones are here.
    guests: dict[Player, bool]
    seated: frozenset[Player]

    def sheet(self, sheet: str) -> SavedSheet:
        for saved in self.sheets:
            if saved.id == sheet:
                return saved
        raise NotFound

    def sheet_of(self, player: str | None) -> SavedSheet | None:
        return next(
            (sheet for sheet in self.sheets if sheet.player and sheet.player.id == player), None
        )

    def is_playing(self, player: Player | None) -> bool:
        """False only for one who has been said to sit this game out."""
        return not player or self.guests.get(player, True)

    def own_sheet(self, phone: Phone) -> SavedSheet | None:
        """Its player's; or one that it sent as its own, while either of the two has no player."""
        sent = (sheet for sheet in reversed(self.sheets) if phone.id and sheet.owner == phone.id)
        unnamed = next((sheet for sheet in sent if not (sheet.player and phone.player)), None)
        return self.sheet_of(phone.player.id if phone.player else None) or unnamed

    def without(self, sheets: Collection[str]) -> SavedTable:
        return replace(self, sheets=[sheet for sheet in self.sheets if sheet.id not in sheets])

    @property
    def peoples_sheets(self) -> list[SavedSheet]:
        return [sheet for sheet in self.sheets if not sheet.computer]

    @property
    def rolls(self) -> Rolls:
        return tuple(
            corrected or played
            for played, corrected in zip(self.played, self.corrected, strict=True)
        )

    @property
    def date(self) -> str:
        """On this computer's calendar."""
        return datetime.fromisoformat(self.created).astimezone().date().isoformat()

    @property
    def earlier(self) -> tuple[str, ...]:
        return self.evening[: self.evening.index(self.id)]


class ListedSheet(NamedTuple):
    id: str
    number: int
    player: Player | None


@dataclass(frozen=True)
class Listing(TableHeader):
    """A table in a list of games."""

    sheets: list[ListedSheet]
    # As it was last kept; and whether the table is unchanged since.
    summary: str | None
    is_fresh: bool


def timestamp(ago: timedelta = timedelta()) -> str:
    """As tables store it. These sort as the times do."""
    return (datetime.now(UTC) - ago).isoformat(timespec="seconds")


def one(cursor: sqlite3.Cursor) -> tuple[Any, ...]:
    row: tuple[Any, ...] | None = cursor.fetchone()
    if row is None:
        raise NotFound
    return row


def load_phone(db: sqlite3.Connection, phone: str | None) -> Phone:
    row = db.execute("SELECT player FROM phones WHERE id = ?", (phone,)).fetchone()
    return Phone(phone, load_players(db).get(row[0]) if row else None)


def load_table(db: sqlite3.Connection, table: str) -> SavedTable:
    query = """SELECT created, playing, version, revision, real_dice, roller, withdrawn, evening, follows, seed
               FROM tables WHERE id = ?"""
    created, playing, version, revision, real_dice, roller, withdrawn, evening, follows, seed = one(
        db.execute(query, (table,))
    )
    query = f"SELECT id FROM tables WHERE evening = ? AND ({_IS_A_GAME} OR id = ?) ORDER BY created, rowid"
    tables = tuple(other for (other,) in db.execute(query, (evening, table)))
    onward = _latest_from(db, table, evening)
    if withdrawn and not onward:
        onward = next((other for other in (*reversed(tables), follows) if other != table), None)
    query = "SELECT turn, played, corrected FROM rolls WHERE table_id = ?"
    rolls = {turn: dice for turn, *dice in db.execute(query, (table,))}
    played, corrected = zip(
        *(map(unpacked, rolls.get(turn, (None, None))) for turn in TURNS), strict=True
    )
    players = load_players(db)
    guests = db.execute(
        "SELECT player, is_playing FROM guests WHERE table_id = ?", (table,)
    ).fetchall()
    seated = db.execute(
        "SELECT player FROM seats JOIN phones ON phone = id WHERE table_id = ?", (table,)
    ).fetchall()
    query = "SELECT id FROM sheets WHERE table_id = ? AND hidden IS NULL ORDER BY number"
    return SavedTable(
        id=table,
        created=created,
        playing=bool(playing),
        version=version,
        revision=revision,
        real_dice=bool(real_dice),
        seed=seed,
        roller=roller,
        withdrawn=bool(withdrawn),
        evening=tables,
        onward=None if onward == table else onward,
        played=played,
        corrected=corrected,
        sheets=[
            _load_sheet(db, sheet, players) for (sheet,) in db.execute(query, (table,)).fetchall()
        ],
        guests={players[player]: bool(is_playing) for player, is_playing in guests},
        seated=frozenset(players[player] for (player,) in seated),
    )


def _latest_from(db: sqlite3.Connection, table: str, evening: str) -> str | None:
    """The latest game still in play, of this evening or of one that "Play again" began from this table."""
    query = """SELECT id FROM tables
               WHERE evening IN (SELECT ? UNION SELECT evening FROM tables WHERE follows = ?)
               AND playing AND withdrawn IS NULL AND created > ? ORDER BY created DESC, rowid DESC"""
    row = db.execute(query, (evening, table, timestamp(AN_EVENING))).fetchone()
    return row[0] if row else None


def _load_sheet(db: sqlite3.Connection, sheet: str, players: Mapping[str, Player]) -> SavedSheet:
    def column(query: str) -> list[Any]:
        return [value for (value,) in db.execute(query, (sheet,))]

    query = (
        "SELECT number, player, village, sender, owner, computer, hints FROM sheets WHERE id = ?"
    )
    number, player, village, sender, owner, computer, hints = one(db.execute(query, (sheet,)))
    typed = column("SELECT correction FROM answers WHERE sheet_id = ? ORDER BY mark")
    return SavedSheet(
        id=sheet,
        number=number,
        player=players.get(player),
        photos=tuple(
            column("SELECT id FROM photos WHERE sheet_id = ? AND hidden IS NULL ORDER BY rowid")
        ),
        village=Village.parse(village) if village else None,
        answers=dict(filter(None, map(parse_correction, typed))),
        forgotten=frozenset(column("SELECT turn FROM forgotten_turns WHERE sheet_id = ?")),
        sender=sender,
        owner=owner,
        computer=Strength(computer) if computer else None,
        hints=hints or 0,
    )


def load_listings(db: sqlite3.Connection, only: Collection[str] | None) -> list[Listing]:
    """The newest first."""
    among = "" if only is None else f"AND id IN ({', '.join('?' * len(only))})"
    rows = db.execute(
        f"""SELECT id, created, playing, summary, summaries.revision = tables.revision
            FROM tables LEFT JOIN summaries ON table_id = id
            WHERE {_IS_A_GAME} {among} ORDER BY created DESC, tables.rowid DESC""",
        tuple(only or ()),
    ).fetchall()
    players, listings = load_players(db), []
    for table, created, playing, summary, is_fresh in rows:
        query = "SELECT id, number, player FROM sheets WHERE table_id = ? AND hidden IS NULL ORDER BY number"
        sheets = [
            ListedSheet(id, number, players.get(player))
            for id, number, player in db.execute(query, (table,))
        ]
        listings.append(Listing(table, created, bool(playing), sheets, summary, bool(is_fresh)))
    return listings


def stale_tables(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """The id and the revision of each that has no summary of that revision. The newest first."""
    query = """SELECT id, tables.revision FROM tables LEFT JOIN summaries ON table_id = id
               WHERE summaries.revision IS NOT tables.revision ORDER BY created DESC, tables.rowid DESC"""
    return db.execute(query).fetchall()


def table_in_play(db: sqlite3.Connection, phone: str | None) -> SavedTable | None:
    """Where this phone's players are: on from the table that it was last at, or else at the latest that has begun."""
    query = """SELECT id FROM tables WHERE playing AND withdrawn IS NULL AND created > ?
               ORDER BY id IN (SELECT table_id FROM seats WHERE phone = ?) DESC,
                   id IN (SELECT table_id FROM rolls WHERE played UNION SELECT table_id FROM sheets) DESC,
                   created DESC, rowid DESC"""
    if not (row := db.execute(query, (timestamp(AN_EVENING), phone)).fetchone()):
        return None
    table = load_table(db, row[0])
    return load_table(db, table.onward) if table.onward else table
