"""The pages of one sheet: its score, its marks, its dice, the coach's advice, and hindsight.

*Hindsight* is the best game that we can find for the same dice, with all the rolls known.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from starlette.responses import RedirectResponse, Response

from village.game.marks import Field, Mark
from village.play.running_totals import turns_to_check
from village.table.add_coaching import can_be_coached, with_coach
from village.table.add_hindsight import has_hindsight
from village.table.asking.questions import recall_answers, recall_text
from village.table.dice.dice_pool import RollSource
from village.table.entry import name_key
from village.table.ranking.win_chances import decides_the_winner
from village.web.at_table import AtTable
from village.web.moments import now_at_sheet
from village.web.pages.table_pages import render_at_table
from village.web.results.saved_scoring import Scored, dice_misfit
from village.web.results.summary import PastGame
from village.web.site import Visit, mark_named
from village.web.store.player_rows import Player
from village.web.store.saved_tables import NotFound

# A sheet can be moved to one of this many other games: the games that were started nearest to its
# own. We also try the dice of these games on a sheet that seems to be at the wrong table.
GAMES_OFFERED = 8


def breakdown(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show a sheet's main page, or with the flag `correcting` all its marks to be corrected."""
    scored = visit.scored(table_id)
    if sheet_id not in scored.results:
        return _redirect_for_missing_sheet(visit, table_id, sheet_id)
    at = AtTable(visit, scored, sheet_id)
    result = scored.result(sheet_id)
    if visit.has("correcting"):
        corrected = _corrected_marks(scored, sheet_id)
        return render_at_table(at, "correct.html", result=result, corrected=corrected)

    other_games = _nearest_games(visit, table_id) if _may_be_misplaced(scored, sheet_id) else []
    fitting_game = visit.site.scorer.game_among(result.entry, other_games)
    # These are the last three arguments of the macro `recall` in `questions.html`.
    recall_arguments = None
    recall = result.recall
    if recall and result.game:
        recall_arguments = (recall, recall_text(recall, result.game), recall_answers(recall))
    return render_at_table(
        at,
        "sheet.html",
        now=now_at_sheet(at, result, fits_another_game=bool(fitting_game)),
        result=result,
        twins=scored.twins(sheet_id),
        misfit=dice_misfit(result),
        dice_to_check=turns_to_check(result),
        offer=fitting_game,
        recall=recall_arguments,
        decisive=decides_the_winner(result),
        hindsight=has_hindsight(result) and not result.in_play,
        coach=can_be_coached(result),
    )


def _redirect_for_missing_sheet(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Follow a sheet that was moved, or go back to the table if the sheet is only hidden."""
    current_table_id = visit.store.table_of(sheet_id)
    if current_table_id == table_id:
        return RedirectResponse(f"/tables/{table_id}", 303)
    return RedirectResponse(f"/tables/{current_table_id}/sheets/{sheet_id}", 303)


def move(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show the games to which this sheet can be moved."""
    scored = visit.scored(table_id)
    if sheet_id not in scored.results:
        raise NotFound
    at = AtTable(visit, scored, sheet_id)
    return render_at_table(at, "move.html", others=_nearest_games(visit, table_id))


class PlayerChoice(NamedTuple):
    """The people to whom a sheet can be given, in three lists that are each sorted by name."""

    without_a_sheet: list[Player]
    with_a_sheet: list[Player]
    from_other_games: list[Player]


def whose(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show the players from whom to pick this sheet's player, with this game's players first."""
    scored = visit.scored(table_id)
    at = AtTable(visit, scored, sheet_id)
    result = scored.result(sheet_id)
    with_a_sheet = {at.table.sheet(other).player for other in scored.opponents(sheet_id)}
    # A player who sits the game out is offered too, since their sheet may only have come late.
    at_table = {*at.players, *at.table.guests}

    choice = PlayerChoice([], [], [])
    players = sorted(visit.store.players().values(), key=lambda player: name_key(player.label))
    for player in players:
        if player.is_computer or player == at.saved(result).player:
            continue
        if player in with_a_sheet:
            choice.with_a_sheet.append(player)
        elif player in at_table:
            choice.without_a_sheet.append(player)
        elif player.is_active:
            choice.from_other_games.append(player)
    return render_at_table(at, "whose.html", result=result, choice=choice)


def _may_be_misplaced(scored: Scored, sheet_id: str) -> bool:
    """Return whether it is worth looking for another game that this sheet belongs to.

    That is so if the sheet is alone at a table without rolls, if it does not fit the table's dice,
    or if some of its rolls are missing or had to be worked out from its drawings.
    """
    result = scored.result(sheet_id)
    is_alone = len(scored.results) == 1 and not any(scored.table.rolls)
    lacks_dice = bool(result.breakdown and result.breakdown.lacks_dice)
    return is_alone or result.set_aside or lacks_dice


def _nearest_games(visit: Visit, table_id: str) -> list[PastGame]:
    """Return the other games that are nearest to this one in the list of all games."""
    games = visit.site.scorer.past_games()
    index_by_id = {game.table.id: index for index, game in enumerate(games)}
    own_index = index_by_id.get(table_id, 0)

    def distance(game: PastGame) -> int:
        return abs(index_by_id[game.table.id] - own_index)

    other_games = [game for game in games if game.table.id != table_id]
    return sorted(other_games, key=distance)[:GAMES_OFFERED]


def _corrected_marks(scored: Scored, sheet_id: str) -> set[Mark]:
    """Return the marks of a sheet whose value a person has corrected."""
    sheet = scored.table.sheet(sheet_id)
    corrected = set()
    for mark in sheet.answers:
        # A sheet that is played on the screen saves every drawing and turn number as an answer.
        # Those answers are the player's moves, and not corrections.
        is_tap = sheet.is_on_screen and mark.cell
        if not is_tap:
            corrected.add(mark)
    roll_sources = scored.result(sheet_id).roll_sources
    for turn, corrected_roll in enumerate(scored.table.corrected):
        if corrected_roll and roll_sources[turn] is RollSource.TABLE:
            corrected.add(Mark(Field.ROLL, turn))
    return corrected


def one_mark(visit: Visit, table_id: str, sheet_id: str, mark_name: str) -> Response:
    """Show the page on which one mark is corrected.

    The page of a cell has both its drawing and its turn number, starting with the mark that the
    address names. An empty cell has no turn number, unless a person has given it one.
    """
    scored = visit.scored(table_id)
    mark = mark_named(mark_name)
    result = scored.result(sheet_id)
    corrected = _corrected_marks(scored, sheet_id)
    marks = [mark]
    if mark.cell and result.game:
        drawing = Mark(Field.DRAWING, mark.at)
        turn_number = Mark(Field.TURN, mark.at)
        is_empty = not result.game.village.cells[mark.at]
        if is_empty and turn_number not in corrected:
            marks = [drawing]
        elif mark == drawing:
            marks = [drawing, turn_number]
        else:
            marks = [turn_number, drawing]
    at = AtTable(visit, scored, sheet_id)
    return render_at_table(at, "mark.html", result=result, marks=marks, corrected=corrected)


def all_dice(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show the ten rolls that this sheet is scored with, in boxes that can be changed."""
    scored = visit.scored(table_id)
    game = scored.result(sheet_id).game
    assert game
    at = AtTable(visit, scored, sheet_id)
    return render_at_table(at, "dice.html", rolls=game.rolls)


def coaching(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show the coach's advice. The sheet's page fetches this slow part after it has been shown."""
    result = visit.scored(table_id).result(sheet_id)
    return visit.page("coach.html", result=with_coach(result))


def hindsight(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show what these dice could have scored. The sheet's page fetches this slow part too."""
    scored = visit.scored(table_id)
    result = scored.result(sheet_id)
    best_play = visit.site.scorer.hindsight(scored, sheet_id)
    return visit.page("hindsight.html", result=replace(result, hindsight=best_play))
