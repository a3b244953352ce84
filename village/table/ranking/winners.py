"""Who has won a game. The podium, the reports and the list of past games all ask here."""

from __future__ import annotations

from village.table.claims import Status
from village.table.result import Result


def is_undecided(players: list[Result]) -> bool:
    return any(
        player.keeps_the_winner_open or player.status is Status.INCOMPLETE for player in players
    )


def winners(results: list[Result]) -> list[Result]:
    """Of one game. There are none while a question is open, a sheet is unfinished, or the order of building decides."""
    players = [result for result in results if not result.copy_of]
    if is_undecided(players):
        return []
    return [result for result in players if result.rank == 1 or result.chance_to_win == 1]
