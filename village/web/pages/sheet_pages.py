"""A sheet's pages: its breakdown, its marks, its dice, its coaching and its hindsight."""

from __future__ import annotations

from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from village.game.marks import Field, Mark
from village.play.running_totals import turns_to_check
from village.table.add_coaching import can_be_coached, with_coach
from village.table.add_hindsight import has_hindsight
from village.table.asking.questions import recall_answers, recall_text
from village.table.dice.dice_pool import RollSource
from village.table.ranking.win_chances import decides_the_winner
from village.web.at_table import AtTable
from village.web.moments import now_at_sheet
from village.web.pages.table_pages import page_of
from village.web.results.saved_scoring import Scored, dice_misfit
from village.web.results.summary import PastGame
from village.web.site import Visit, mark_named

# A sheet is offered to, and can be moved to, this many other games: those started nearest to its own.
GAMES_OFFERED = 8


def breakdown(visit: Visit, table: str, sheet: str) -> Response:
    found = visit.scored(table)
    if sheet not in found.results:
        # It was moved, or its upload undone.
        home = visit.store.table_of(sheet)
        return RedirectResponse(f"/tables/{home}" + f"/sheets/{sheet}" * (home != table), 303)
    at, result = AtTable(visit, found, sheet), found.result(sheet)
    if visit.has("correcting"):
        return page_of(at, "correct.html", result=result, corrected=_corrected(found, sheet))
    others = _other_games(visit, table) if _may_be_misplaced(found, sheet) else []
    offer = visit.site.scorer.game_among(result.entry, others)
    recall = result.recall
    return page_of(
        at,
        "sheet.html",
        now=now_at_sheet(at, result, is_offered=bool(offer)),
        result=result,
        twins=found.twins(sheet),
        misfit=dice_misfit(result),
        dice_to_check=turns_to_check(result),
        offer=offer,
        recall=recall
        and result.game
        and (recall, recall_text(recall, result.game), recall_answers(recall)),
        decisive=decides_the_winner(result),
        hindsight=has_hindsight(result) and not result.in_play,
        coach=can_be_coached(result),
    )


def move(visit: Visit, table: str, sheet: str) -> Response:
    found = visit.scored(table)
    found.result(sheet)
    return page_of(AtTable(visit, found, sheet), "move.html", others=_other_games(visit, table))


def _may_be_misplaced(found: Scored, sheet: str) -> bool:
    """A sheet that is scored among the others that it came with is where it belongs."""
    result = found.result(sheet)
    is_alone = len(found.results) == 1 and not any(found.table.rolls)
    return is_alone or result.set_aside or bool(result.breakdown and result.breakdown.lacks_dice)


def _other_games(visit: Visit, table: str) -> list[PastGame]:
    games = visit.site.scorer.past_games()
    here = next((place for place, game in enumerate(games) if game.table.id == table), 0)
    nearest = sorted(enumerate(games), key=lambda placed: abs(placed[0] - here))
    return [game for _, game in nearest if game.table.id != table][:GAMES_OFFERED]


def _corrected(found: Scored, sheet: str) -> set[Mark]:
    """The marks whose value a person gave."""
    saved, sources = found.table.sheet(sheet), found.result(sheet).roll_sources
    answered = [mark for mark in saved.answers if not (saved.is_on_screen and mark.cell)]
    turns = (
        turn
        for turn, roll in enumerate(found.table.corrected)
        if roll and sources[turn] is RollSource.TABLE
    )
    return {*answered, *(Mark(Field.ROLL, turn) for turn in turns)}


def one_mark(visit: Visit, table: str, sheet: str, mark: str) -> Response:
    """A cell's page has its drawing and its turn number, the one asked for first."""
    found, asked = visit.scored(table), mark_named(mark)
    result, corrected, marks = found.result(sheet), _corrected(found, sheet), [asked]
    if asked.cell and result.game:
        drawing, number = Mark(Field.DRAWING, asked.at), Mark(Field.TURN, asked.at)
        has_a_number = result.game.village.cells[asked.at] or number in corrected
        marks = (
            sorted([drawing, number], key=lambda other: other != asked)
            if has_a_number
            else [drawing]
        )
    return page_of(
        AtTable(visit, found, sheet), "mark.html", result=result, marks=marks, corrected=corrected
    )


def all_dice(visit: Visit, table: str, sheet: str) -> Response:
    found = visit.scored(table)
    result = found.result(sheet)
    assert result.game
    return page_of(AtTable(visit, found, sheet), "dice.html", rolls=result.game.rolls)


def coaching(visit: Visit, table: str, sheet: str) -> Response:
    """A part of the breakdown's page, which that page fetches once it is shown."""
    return visit.page("coach.html", result=with_coach(visit.scored(table).result(sheet)))


def hindsight(visit: Visit, table: str, sheet: str) -> Response:
    """Likewise."""
    found = visit.scored(table)
    result = replace(found.result(sheet), hindsight=visit.site.scorer.hindsight(found, sheet))
    return visit.page("hindsight.html", result=result)
