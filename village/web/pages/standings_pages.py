"""The standings over any games that a person ticks.

The address lists the ids of the ticked tables, joined by hyphens: `/standings?games=3f2a-9c41`.
So a teacher can keep that address or send it on. `games=all` means every game.
"""

from __future__ import annotations

from starlette.responses import Response

from village.reports.as_csv import standings_csv
from village.table.ranking.pile_standings import PileStandings
from village.table.ranking.standings import Standing
from village.web.pages.downloads import download
from village.web.results.saved_standings import saved_standings
from village.web.results.summary import PastGame
from village.web.site import Visit
from village.web.store.saved_tables import NotFound
from village.web.uploads import Refused
from village.words import Text

# The name of each game's tick box is this, followed by the id of the game's table.
TICK_PREFIX = "game-"


def show(visit: Visit) -> Response:
    """Show the standings of the ticked games. With the flag `choosing`, show the games to tick."""
    scorer = visit.site.scorer
    shown_version = visit.store.version_of_all()
    all_games = [game for game in scorer.past_games() if game.table.sheets]
    ticked = _ticked_among(all_games, visit)
    if not ticked or visit.has("choosing"):
        ticked_ids = {game.table.id for game in ticked}
        return visit.page("tick_games.html", games=all_games, ticked=ticked_ids)
    return visit.page(
        "ticked_standings.html",
        version=shown_version,
        standings=saved_standings(scorer, ticked),
        is_being_counted=any(game.is_being_counted for game in ticked),
    )


def _ticked_among(games: list[PastGame], visit: Visit) -> list[PastGame]:
    """Return the games that the address names. A game that has since been deleted is left out."""
    table_ids = set(visit.form.get("games", "").split("-"))
    return [game for game in games if "all" in table_ids or game.table.id in table_ids]


def tick(visit: Visit) -> str:
    """Return the address of the standings of the games that are ticked in the form."""
    table_ids = [
        game.table.id
        for game in reversed(visit.site.scorer.past_games())
        if TICK_PREFIX + game.table.id in visit.form
    ]
    if not table_ids:
        raise Refused(422, Text("page.nothing_ticked"))
    return "/standings?games=" + "-".join(table_ids)


def spreadsheet(visit: Visit) -> Response:
    """Return the standings of the ticked games as the CSV file that `--standings` writes."""
    scorer = visit.site.scorer
    standings = saved_standings(scorer, _ticked_among(scorer.past_games(), visit))
    if not standings.lines:
        raise NotFound
    pile = PileStandings(
        lines=[Standing(line.player.label, line.scores, line.rank) for line in standings.lines],
        game_numbers=list(range(1, len(standings.rounds) + 1)),
        notes=[],
        first_sheets={},
    )
    return download(standings_csv(pile, visit.lang), "village-standings.csv", "text/csv")
