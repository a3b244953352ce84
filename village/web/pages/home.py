"""The pages that belong to no table: the home page, the list of games and each player's page."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import PlainTextResponse, Response

from village.play.turn_instructions import next_turn
from village.table.add_coaching import with_coach
from village.table.entry import name_key
from village.web.change_texts import described_for_player
from village.web.results.saved_standings import saved_standings
from village.web.results.summary import PastGame
from village.web.site import Visit
from village.web.store.player_rows import Player
from village.web.store.saved_tables import NotFound

# The home page lists only this many of the latest games. The page "All games" has the rest.
GAMES_AT_HOME = 3
# A player's page lists this many of the latest changes to that player.
CHANGES_SHOWN = 20
# The coach works out how many points a player's choices cost. A player's page shows that for only
# this many games, since each game takes a second or two on a phone.
GAMES_COACHED = 10
# A made-up seed word has this many syllables, which gives 24 million words that are easy to say.
SEED_SYLLABLES = 4
SEED_CONSONANTS = "bdfgklmnprstvz"
SEED_VOWELS = "aeiou"


def version(visit: Visit) -> Response:
    """Return a text that changes whenever a list of games does. Open pages poll for it."""
    return PlainTextResponse(visit.store.version_of_all())


def home(visit: Visit) -> Response:
    # We read the version before the games. If something changes while we build the page, the page
    # has an old version, and so updates itself when it next polls.
    shown_version = visit.store.version_of_all()
    latest_games = visit.site.scorer.past_games()[:GAMES_AT_HOME]
    current = visit.store.table_in_play(visit.phone.id)
    if current:
        # The game in play has its own button, and is listed only once somebody has finished it.
        latest_games = [
            game for game in latest_games if game.table.id != current.id or game.finishers
        ]
    return visit.page(
        "home.html",
        version=shown_version,
        phone=visit.phone,
        current=current,
        next_turn=next_turn(current.played) if current else 0,
        games=latest_games,
    )


def games(visit: Visit) -> Response:
    shown_version = visit.store.version_of_all()
    past_games = visit.site.scorer.past_games()
    lines = saved_standings(visit.site.scorer, past_games).lines
    with_a_total = [line for line in lines if line.games]
    # A best score that needed hints comes after every score that did not.
    best_first = sorted(
        with_a_total, key=lambda line: (line.best.hints > 0, -(line.best.total or 0))
    )
    return visit.page(
        "games.html",
        version=shown_version,
        games=past_games,
        records=best_first,
    )


def one_player(visit: Visit, player_id: str) -> Response:
    """Show a player's record and games, with forms to rename the player or merge two players."""
    players = visit.store.players()
    if player_id not in players:
        raise NotFound
    player = players[player_id]

    def namesakes_first(other: Player) -> tuple[bool, str]:
        has_another_name = name_key(other.name) != name_key(player.name)
        return has_another_name, name_key(other.label)

    games_played = [
        game
        for game in visit.site.scorer.past_games()
        if any(sheet.player == player for sheet in game.table.sheets)
    ]
    opponents = _opponents(player, games_played)
    merge_candidates = [
        other
        for other in players.values()
        if other.is_active and other.is_computer == player.is_computer
        if other != player and other not in opponents
    ]
    record = saved_standings(visit.site.scorer, games_played).line_of(player)
    changes = visit.store.changes_to(player_id, CHANGES_SHOWN)
    newest_first = sorted(changes, key=lambda change: -change.id)
    return visit.page(
        "player.html",
        player=player,
        record=record if record and record.games else None,
        games=games_played,
        others=sorted(merge_candidates, key=namesakes_first),
        changes=[described_for_player(change, players) for change in newest_first],
    )


def _opponents(player: Player, games: list[PastGame]) -> set[Player | None]:
    """Return everybody who has a sheet in the same game as one of this player's sheets."""
    opponents = set()
    for game in games:
        own_games = {line.score.game for line in game.lines if line.sheet.player == player}
        for line in game.lines:
            if line.score.game and line.score.game in own_games:
                opponents.add(line.sheet.player)
    return opponents


class Loss(NamedTuple):
    """The points that a player's choices cost in one game, as the coach judges them."""

    game: PastGame
    # This is the address of the player's sheet in that game.
    link: str
    points: int
    is_exact: bool


def losses(visit: Visit, player_id: str) -> Response:
    """Show the points that the player's choices cost in their latest games, the earliest first.

    Coaching is slow, so the player's page fetches this part after it has been shown.
    """
    latest_sheets = _finished_sheets(visit, player_id)[:GAMES_COACHED]
    player_losses = []
    for game, sheet_id in reversed(latest_sheets):
        scored = visit.scored(game.table.id)
        result = with_coach(scored.result(sheet_id))
        if result.coaching:
            loss = Loss(
                game=game,
                link=scored.link(result),
                points=round(result.coaching.lost),
                is_exact=not result.estimate,
            )
            player_losses.append(loss)
    return visit.page("losses.html", losses=player_losses)


def _finished_sheets(visit: Visit, player_id: str) -> list[tuple[PastGame, str]]:
    """Return the game and the id of each finished sheet that counts for a player, newest first."""
    finished = []
    for game in visit.site.scorer.past_games():
        for line in game.lines:
            player = line.sheet.player
            counts = line.score.game and line.score.points is not None
            if counts and player and player.id == player_id:
                finished.append((game, line.sheet.id))
    return finished


def same_dice(visit: Visit) -> Response:
    """Offer a game with a seed word, which comes from a friend's link or is made up here."""
    return visit.page("same_dice.html", seed=visit.seed or _made_up_word())


def _made_up_word() -> str:
    syllables = [
        secrets.choice(SEED_CONSONANTS) + secrets.choice(SEED_VOWELS) for _ in range(SEED_SYLLABLES)
    ]
    return "".join(syllables)


def template_page(template: str) -> Callable[[Visit], Response]:
    """Return a route for a template that needs to know only which phone is asking."""

    def show(visit: Visit) -> Response:
        return visit.page(template, phone=visit.phone)

    return show


def empty_grid(visit: Visit, table_id: str | None = None) -> Response:
    """Show the grid into which a player copies a village from paper, by tapping its cells."""
    table = visit.store.table(table_id) if table_id else None
    return visit.page(
        "grid.html",
        here=f"/tables/{table_id}" if table_id else "",
        phone=visit.phone,
        has_a_sheet=table and table.own_sheet(visit.phone),
        can_play=table and table.playing,
    )
