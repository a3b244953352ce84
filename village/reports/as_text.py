"""A scored table as text for a terminal of 80 columns.

Nothing here is parsed as markup, so a player's name is always shown as a name. The text has ANSI
colours, which `typer.echo` drops unless the output is a terminal. Each private function that is
named after a part of the report yields the lines of that part.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from textwrap import wrap

from typer import style

from village.analysis.engine.coach import CoachedTurn
from village.formats.json_record_writer import turn_letters
from village.game.board import CELLS, Village
from village.reports import coach_phrases, phrases
from village.reports.standings_phrases import key_to_marks
from village.reports.text import brief_report
from village.reports.text.question_lines import Asked, QuestionLines
from village.reports.text.text_layout import grid_lines, said, side_by_side
from village.reports.text.text_tables import (
    best_turns_table,
    played_turns_table,
    ranking_table,
    standings_table,
)
from village.table import basis_notes
from village.table.claims import Status
from village.table.ranking.pile_standings import PileStandings, pile_standings
from village.table.ranking.win_chances import decides_the_winner
from village.table.result import Result
from village.words import Lang, Text

# The coach's paragraphs wrap at the width of a standard terminal.
TEXT_WIDTH_CHARS = 80
# Where two villages stand side by side, the left one gets this much room: its grid and a gap.
LEFT_VILLAGE_WIDTH_CHARS = 32


def table_text(results: list[Result], lang: Lang) -> str:
    """Return the full report: each sheet in detail, then any ranking, and then any standings."""
    scored = _without_errors(results)
    questions = QuestionLines(results, lang)
    lines: list[str] = []
    for result in scored:
        describe = _poor_photo if result.retake else _sheet
        lines += describe(result, questions, lang)
    if len(results) > 1 and scored:
        lines += _ranking(results, lang)
    pile = pile_standings(results)
    if pile.spans_games:
        lines += ["", *_standings(pile, lang)]
    return _joined(lines)


def brief_text(results: list[Result], lang: Lang) -> str:
    """Return the short report: a line for each player, and the questions that decide something."""
    scored = _without_errors(phrases.by_rank(results))
    if not scored:
        return ""
    pile = pile_standings(results)
    table = _standings(pile, lang) if pile.spans_games else _ranking(results, lang)
    lines = list(table)
    notes = list(brief_report.note_lines(scored, lang))
    questions = list(brief_report.deciding_question_lines(results, lang))
    for part in (notes, questions):
        if part:
            lines += ["", *part]
    return _joined(lines)


def village_text(result: Result, lang: Lang, marked: Collection[int] = ()) -> str:
    """Return the sheet's name and its grid, with a question mark on each of the `marked` cells."""
    assert result.game and result.breakdown
    known_turns = turn_letters(result.game, result.breakdown).replace("?", " ")
    signs = "".join("?" if cell in marked else turn for cell, turn in enumerate(known_turns))
    grid = grid_lines(result.game.village, signs, lang)
    return "\n".join([_title(result, lang), "", *grid, ""])


def retake_text(result: Result, lang: Lang) -> str:
    """Return the sheet's name, and the advice on how to take its photo again."""
    advice = said(Text("report.retake", advice=result.retake), lang, bold=True)
    return "\n".join([_title(result, lang), "", advice])


def _title(result: Result, lang: Lang) -> str:
    return style(phrases.sheet_title(result).say(lang), bold=True, underline=True)


def _without_errors(results: list[Result]) -> list[Result]:
    return [result for result in results if result.status is not Status.ERROR]


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _heading(text: Text, lang: Lang) -> str:
    """Return the text in bold, with an empty line above it."""
    return "\n" + said(text, lang, bold=True)


def _ranking(results: list[Result], lang: Lang) -> Iterator[str]:
    yield from ranking_table(results, lang)
    for verdict in phrases.verdicts(results):
        yield said(verdict, lang, bold=True)


def _standings(pile: PileStandings, lang: Lang) -> Iterator[str]:
    yield said(Text("report.standings"), lang, bold=True)
    yield from standings_table(pile, lang)
    for text in (*key_to_marks(pile.lines), *pile.notes):
        yield said(text, lang)


def _poor_photo(result: Result, questions: QuestionLines, lang: Lang) -> Iterator[str]:
    """Yield the advice, and one question for a person who no longer has the sheet to hand."""
    yield retake_text(result, lang)
    yield from _questions(questions.whose(result))
    if result.doubts:
        yield "\n" + said(Text("report.or_answer_questions"), lang)
        yield from _questions([questions.doubt(result, result.doubts[0])])
    yield ""


def _sheet(result: Result, questions: QuestionLines, lang: Lang) -> Iterator[str]:
    breakdown = result.breakdown
    assert breakdown
    yield village_text(result, lang)
    if breakdown.turns:
        yield from played_turns_table(result, lang)
        yield ""
    for square in breakdown.squares:
        yield said(phrases.square_text(square), lang)
    yield from _totals(result, lang)
    for note in (*basis_notes.basis_texts(result), *result.notes):
        yield said(note, lang)
    for heading, slips in phrases.slips_by_heading(result):
        yield _heading(heading, lang)
        for slip in slips:
            yield "  " + said(slip.text, lang)

    if result.doubts or result.claimants:
        doubts = [questions.doubt(result, question) for question in result.doubts]
        yield _heading(Text("report.questions"), lang)
        yield from _questions([*questions.whose(result), *doubts])
    elif result.recall:
        key = "report.questions" if decides_the_winner(result) else "report.if_you_remember"
        yield _heading(Text(key), lang)
        yield from _questions(questions.recall(result))

    yield from _coaching(result, lang)
    yield from _hindsight(result, lang)
    yield ""


def _totals(result: Result, lang: Lang) -> Iterator[str]:
    total_line = Text(
        "report.total_line",
        total=phrases.total_of(result),
        status=phrases.status_text(result),
    )
    yield said(total_line, lang, bold=True)
    if result.unchecked_total is not None:
        own_total_line = Text("report.own_total_line", total=result.unchecked_total)
        yield said(own_total_line, lang, bold=True)
    if estimate := phrases.estimate_text(result):
        yield said(estimate, lang, bold=True)


def _questions(asked: Iterable[Asked]) -> Iterator[str]:
    """Yield each question, followed by the command-line options that would answer it."""
    for words, answers in asked:
        yield "  " + words
        for answer in answers:
            yield "    " + answer


def _coaching(result: Result, lang: Lang) -> Iterator[str]:
    if not result.coaching:
        return
    yield ""
    for text in coach_phrases.headline(result.coaching):
        yield said(text, lang, bold=True)
    for turn in result.coaching.lessons:
        yield from _lesson(turn, lang)
    for remark in coach_phrases.remarks(result):
        yield ""
        yield from wrap(remark.say(lang), TEXT_WIDTH_CHARS)


def _lesson(turn: CoachedTurn, lang: Lang) -> Iterator[str]:
    """Yield what one turn cost and why, and then the player's village beside the better one."""
    yield f"{_heading(coach_phrases.cost(turn), lang)} ({turn.roll})"
    yield from wrap(coach_phrases.lesson(turn).say(lang), TEXT_WIDTH_CHARS)

    played_caption = Text("coach.yours").say(lang)
    best_caption = Text("coach.better").say(lang)
    yield "    " + played_caption.ljust(LEFT_VILLAGE_WIDTH_CHARS) + best_caption
    played_grid = grid_lines(turn.played, _stars(turn, turn.played), lang, has_legend=False)
    best_grid = grid_lines(turn.best, _stars(turn, turn.best), lang)
    yield from side_by_side(played_grid, best_grid, LEFT_VILLAGE_WIDTH_CHARS)


def _stars(turn: CoachedTurn, village: Village) -> str:
    """Return a character for each cell: a star if this turn drew in it, and otherwise a space."""
    new_cells = turn.new_cells(village)
    return "".join("*" if cell in new_cells else " " for cell in CELLS)


def _hindsight(result: Result, lang: Lang) -> Iterator[str]:
    best = result.hindsight
    if not best:
        return
    headline, *remarks = phrases.hindsight_texts(result)
    yield _heading(headline, lang)
    for remark in remarks:
        yield said(remark, lang)
    yield ""
    turns = turn_letters(best.game, best.breakdown)
    yield from grid_lines(best.game.village, turns, lang)
    yield ""
    yield from best_turns_table(best.game, best.breakdown, lang)
    for square in best.breakdown.squares:
        yield said(phrases.square_text(square), lang)
