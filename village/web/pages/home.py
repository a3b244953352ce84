"""The pages outside any table."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from starlette.responses import Response

from village.table.turns import next_turn
from village.web.site import Visit
from village.web.standings import PastGame, records
from village.web.store.saved import name_key

GAMES_AT_HOME = 5
# A table that was started longer ago is not being played at any more.
AN_EVENING = timedelta(hours=12)


def home(visit: Visit) -> Response:
    listings, player = visit.store.listings(), visit.phone.player
    games = visit.site.scorer.past_games(listings if player else listings[:GAMES_AT_HOME])
    current = _in_progress(games)
    return visit.page(
        "home.html",
        phone=visit.phone,
        current=current,
        next_turn=next_turn(current.summary.rolls) if current else 0,
        record=next((record for record in records(games) if name_key(record.player) == name_key(player)), None),
        games=[game for game in games[:GAMES_AT_HOME] if game is not current or game.summary.finishers],
    )


def _in_progress(games: list[PastGame]) -> PastGame | None:
    """The latest table that was started, for as long as others may still have a sheet to send to it."""
    latest = next((game for game in games if game.table.playing), None)
    is_recent = latest and datetime.now(UTC) - datetime.fromisoformat(latest.table.created) < AN_EVENING
    return latest if is_recent else None


def games(visit: Visit) -> Response:
    past = visit.site.scorer.past_games(visit.store.listings())
    return visit.page("games.html", games=past, records=sorted(records(past), key=lambda record: -record.best))


def ruling(visit: Visit) -> Response:
    return visit.page("ruling.html")


def empty_grid(visit: Visit, table: str | None = None) -> Response:
    return visit.page("grid.html", here=f"/tables/{visit.store.table(table).id}" if table else "")
