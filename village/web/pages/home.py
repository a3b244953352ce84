"""The pages outside any table."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import PlainTextResponse, Response

from village.play.turn_instructions import next_turn
from village.table.add_coaching import with_coach
from village.table.entry import name_key
from village.web.change_texts import described_for_player
from village.web.results.standings import record_of, records
from village.web.results.summary import PastGame
from village.web.site import Visit
from village.web.store.player_rows import Player
from village.web.store.saved_tables import NotFound

GAMES_AT_HOME = 3
CHANGES_SHOWN = 20
# Each takes a second or two on a phone.
GAMES_COACHED = 10
SYLLABLES = 4


def version(visit: Visit) -> Response:
    return PlainTextResponse(visit.store.version_of_all())


def home(visit: Visit) -> Response:
    shown_version = visit.store.version_of_all()
    games, current = visit.site.scorer.past_games(), visit.store.table_in_play(visit.phone.id)
    over = [
        game
        for game in games[:GAMES_AT_HOME]
        if not current or game.table.id != current.id or game.finishers
    ]
    return visit.page(
        "home.html",
        version=shown_version,
        phone=visit.phone,
        current=current,
        next_turn=next_turn(current.played) if current else 0,
        games=over,
    )


def games(visit: Visit) -> Response:
    shown_version, past = visit.store.version_of_all(), visit.site.scorer.past_games()
    best_first = sorted(records(past), key=lambda record: -record.best)
    return visit.page("games.html", version=shown_version, games=past, records=best_first)


def one_player(visit: Visit, player: str) -> Response:
    players = visit.store.players()
    if player not in players:
        raise NotFound
    shown = players[player]

    def namesakes_first(other: Player) -> tuple[bool, str]:
        return name_key(other.name) != name_key(shown.name), name_key(other.label)

    past = visit.site.scorer.past_games()
    games = [game for game in past if any(sheet.player == shown for sheet in game.table.sheets)]
    changes = sorted(visit.store.changes_to(player, CHANGES_SHOWN), key=lambda change: -change.id)
    return visit.page(
        "player.html",
        player=shown,
        record=record_of(shown, games),
        games=games,
        others=sorted(
            (other for other in players.values() if other.is_active and other != shown),
            key=namesakes_first,
        ),
        changes=[described_for_player(change, players) for change in changes],
    )


class Loss(NamedTuple):
    """What a player's choices cost in one game."""

    game: PastGame
    link: str
    points: int
    is_exact: bool


def losses(visit: Visit, player: str) -> Response:
    """A part of a player's page: their latest games that can be coached, the earliest first."""
    finished = [
        (game, line.sheet.id)
        for game in visit.site.scorer.past_games()
        for line in game.lines
        if line.sheet.player
        and line.sheet.player.id == player
        and line.score.game
        and line.score.points is not None
    ]
    found = []
    for game, sheet in reversed(finished[:GAMES_COACHED]):
        scored = visit.scored(game.table.id)
        result = with_coach(scored.result(sheet))
        if result.coaching:
            found.append(
                Loss(game, scored.link(result), round(result.coaching.lost), not result.estimate)
            )
    return visit.page("losses.html", losses=found)


def same_dice(visit: Visit) -> Response:
    """With the word from a friend's link, or else a new one that is easy to say."""
    made_up = "".join(
        secrets.choice(letters) for letters in ("bdfgklmnprstvz", "aeiou") * SYLLABLES
    )
    return visit.page("same_dice.html", seed=visit.seed or made_up)


def plain(template: str) -> Callable[[Visit], Response]:
    return lambda visit: visit.page(template, phone=visit.phone)


def empty_grid(visit: Visit, table: str | None = None) -> Response:
    saved = visit.store.table(table) if table else None
    return visit.page(
        "grid.html",
        here=f"/tables/{table}" if table else "",
        phone=visit.phone,
        has_a_sheet=saved and saved.own_sheet(visit.phone),
        can_play=saved and saved.playing,
    )
