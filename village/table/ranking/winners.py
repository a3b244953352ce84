"""Decides who has won a game, for the podium, the reports and the list of past games alike."""

from __future__ import annotations

from village.table.claims import Status
from village.table.result import Result


def is_undecided(players: list[Result]) -> bool:
    """Whether some sheet is incomplete, or must be settled before we name a winner."""
    return any(
        player.keeps_the_winner_open or player.status is Status.INCOMPLETE for player in players
    )


def winners(results: list[Result]) -> list[Result]:
    """Return the winners among the results of one game. Players with equal totals share the win.

    There is no winner while a question is open, while a sheet is incomplete, or while first place
    depends on a building order that we do not know.
    """
    players = [result for result in results if not result.copy_of]
    if is_undecided(players):
        return []
    return [player for player in players if player.rank == 1 or player.chance_to_win == 1]
