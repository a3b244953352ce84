"""Which game a photo belongs to, when that may not be the game that it was sent to."""

from __future__ import annotations

from village.game.rules import LAST_TURN
from village.play.turn_instructions import next_turn
from village.reading.scan import Scan
from village.reading.series.same_sheet import turn_shown
from village.table.entry import Entry
from village.web.people.player_by_name import called
from village.web.people.sheet_of_photo import has_another_own_village, sheets_with_these_strokes
from village.web.site import Visit

# We compare a photo from the home page with the dice of this many of the latest games. Each
# comparison may mean reading the sheet again, and hardly anybody sends a sheet from an older game.
GAMES_TRIED = 8


def table_for_late_sheet(visit: Visit, table_id: str, scan: Scan) -> str:
    """Return the id of the previous table if this sheet belongs there, and otherwise `table_id`.

    A slow player may send a finished sheet after the others have tapped "Play again". The sheet
    goes to the previous game if this game's last turn has not been rolled yet, and the sheet fits
    the previous game's dice.
    """
    table = visit.store.table(table_id)
    game_is_finished = next_turn(table.played) > LAST_TURN
    if not table.earlier or game_is_finished or turn_shown(scan) < LAST_TURN:
        return table_id
    scorer = visit.site.scorer
    previous_games = scorer.past_games(table.earlier[-1:])
    fitting_game = scorer.game_among(Entry("", scan), previous_games)
    return fitting_game.table.id if fitting_game else table_id


def table_for_photo_from_home(visit: Visit, scan: Scan) -> str | None:
    """Return the id of the game that this photo is from, or `None` if it starts a game of its own.

    The sheet must fit the game's dice, and must not show a turn whose roll the game lacks. We try
    only the games in which this phone, the phone's player, or a player with the sheet's printed
    name took part.
    """
    scorer = visit.site.scorer
    last_turn_shown = turn_shown(scan)
    games = [
        game
        for game in scorer.past_games(_tables_taken_part_in(visit, scan))[:GAMES_TRIED]
        if game.summary.rolls[last_turn_shown]
    ]
    fitting_game = scorer.game_among(Entry("", scan), games)
    if not fitting_game:
        return None
    table = visit.store.table(fitting_game.table.id)
    if scan.printed_name or sheets_with_these_strokes(scorer, table, scan):
        return table.id
    # If this phone's user already has another village in that game, they may have played the same
    # dice again, as "Same dice as a friend" allows. So the photo starts a new table. The sheet's
    # page then offers to move the sheet to the earlier game, and the player decides.
    if visit.has("mine") and has_another_own_village(visit, table, scan):
        return None
    return table.id


def _tables_taken_part_in(visit: Visit, scan: Scan) -> set[str]:
    players = [visit.phone.player] if visit.phone.player else []
    if scan.printed_name:
        players += called(scan.printed_name, visit.store.players().values())
    return visit.store.tables_taken_part_in(visit.phone.id, players)
