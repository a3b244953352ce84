"""The pages of one sheet: its score, its marks, its dice, the coach's advice, and hindsight.

*Hindsight* is the best game that we can find for the same dice, with all the rolls known.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from starlette.responses import RedirectResponse, Response

from village.game.marks import Field, Mark
from village.game.rules import TURNS
from village.play.running_totals import turns_to_check
from village.play.screen_turn import game_of
from village.table.add_coaching import can_be_coached, with_coach
from village.table.add_hindsight import has_hindsight
from village.table.asking.questions import recall_answers, recall_text
from village.table.dice.dice_pool import RollSource
from village.table.entry import name_key
from village.table.ranking.win_chances import decides_the_winner
from village.web.at_table import AtTable
from village.web.moments import what_now
from village.web.pages.table_pages import render_at_table
from village.web.results.saved_scoring import Scored, dice_misfit
from village.web.site import Visit, mark_named
from village.web.store.player_rows import Player
from village.web.store.saved_tables import NotFound


def breakdown(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show a sheet's main page, or with the flag `correcting` all its marks to be corrected."""
    scored = visit.scored(table_id)
    if sheet_id not in scored.results:
        return _redirect_for_missing_sheet(visit, table_id, sheet_id)
    at = AtTable(visit, scored, sheet_id)
    result = scored.result(sheet_id)
    sheet = scored.table.sheet(sheet_id)
    if visit.has("correcting") and not sheet.is_on_screen:
        corrected = _corrected_marks(scored, sheet_id)
        return render_at_table(at, "correct.html", result=result, corrected=corrected)

    # These are the last three arguments of the macro `recall` in `questions.html`.
    recall_arguments = None
    recall = result.recall
    if recall and result.game:
        recall_arguments = (recall, recall_text(recall, result.game), recall_answers(recall))
    return render_at_table(
        at,
        "sheet.html",
        now=what_now(at),
        result=result,
        twins=scored.twins(sheet_id),
        misfit=dice_misfit(result),
        dice_to_check=turns_to_check(result),
        offer=at.fitting_game,
        earlier_turn=_earlier_turn(visit),
        recall=recall_arguments,
        decisive=decides_the_winner(result),
        # The coach and hindsight speak to the player of the sheet, so the computer gets neither.
        hindsight=has_hindsight(result) and not result.in_play and not sheet.computer,
        coach=can_be_coached(result) and not sheet.computer,
    )


def _earlier_turn(visit: Visit) -> int | None:
    """Return the turn in the field `earlier`, which a new photo shows although we have a later."""
    text = visit.form.get("earlier", "")
    return int(text) if text in map(str, TURNS) else None


def pencil(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show a village from the screen with its turn numbers, to be copied onto paper."""
    at = AtTable(visit, visit.scored(table_id), sheet_id)
    sheet = at.table.sheet(sheet_id)
    if sheet.computer or not sheet.is_on_screen:
        raise NotFound
    return render_at_table(at, "pencil.html", game=game_of(sheet.answers, at.table.rolls))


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
    return render_at_table(at, "move.html", others=at.nearest_games)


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
    at_table = {*at.people.players, *at.table.guests}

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


def _corrected_marks(scored: Scored, sheet_id: str) -> set[Mark]:
    """Return the marks of a sheet whose value a person has corrected."""
    sheet = scored.table.sheet(sheet_id)
    corrected = set(sheet.answers)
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
    if scored.table.sheet(sheet_id).is_on_screen:
        return RedirectResponse(scored.link(result), 303)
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
    scored = visit.scored(table_id)
    if scored.table.sheet(sheet_id).computer:
        raise NotFound
    return visit.page("coach.html", result=with_coach(scored.result(sheet_id)))


def hindsight(visit: Visit, table_id: str, sheet_id: str) -> Response:
    """Show what these dice could have scored. The sheet's page fetches this slow part too."""
    scored = visit.scored(table_id)
    result = scored.result(sheet_id)
    best_play = visit.site.scorer.hindsight(scored, sheet_id)
    return visit.page("hindsight.html", result=replace(result, hindsight=best_play))
