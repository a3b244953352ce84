"""A scored table as text for a terminal of 80 columns.

Nothing here is parsed as markup, so a player's name is always shown as a name. The text has ANSI
colours, which `typer.echo` drops unless the output is a terminal. Each private function that is
named after a part of the report yields the lines of that part.
"""

from __future__ import annotations

import shlex
from collections.abc import Collection, Iterable, Iterator
from textwrap import wrap

from typer import style

from village.analysis.engine.coach import CoachedTurn
from village.formats.corrections import correction
from village.formats.json_record_writer import answers_to, turn_letters
from village.game.board import CELLS, Village
from village.reports import coach_phrases, phrases
from village.reports.text_layout import grid_lines, side_by_side
from village.reports.text_tables import best_turns_table, played_turns_table, ranking_table
from village.table import basis_notes
from village.table.asking.questions import Question, recall_answers, recall_text
from village.table.claims import Status
from village.table.entry import printable
from village.table.ranking.win_chances import decides_the_winner
from village.table.result import Result
from village.words import Lang, Text

# The coach's paragraphs wrap at the width of a standard terminal.
TEXT_WIDTH_CHARS = 80
# Where two villages stand side by side, the left one gets this much room: its grid and a gap.
LEFT_VILLAGE_WIDTH_CHARS = 32


def said(text: Text, lang: Lang, bold: bool = False) -> str:
    """Return the text in the language, without any characters that could steer a terminal."""
    return style(printable(text.say(lang)), bold=bold)


def table_text(results: list[Result], lang: Lang) -> str:
    """Return the full report: each sheet in detail, and a ranking if there are several sheets."""
    scored = _without_errors(results)
    lines: list[str] = []
    for result in scored:
        lines += _sheet(result, lang, is_one_of_several=len(scored) > 1)
    if len(results) > 1 and scored:
        lines += _ranking(results, lang)
    return _joined(lines)


def brief_text(results: list[Result], lang: Lang) -> str:
    """Return the short report: the ranking, each sheet's slips, and what a person must settle."""
    scored = _without_errors(phrases.by_rank(results))
    if not scored:
        return ""
    lines = list(_ranking(results, lang))
    for result in scored:
        sheet_lines = list(_sheet_in_brief(result, lang, is_one_of_several=len(scored) > 1))
        if sheet_lines:
            lines += ["", style(result.label, bold=True), *sheet_lines]
    return _joined(lines)


def village_text(result: Result, lang: Lang, marked: Collection[int] = ()) -> str:
    """Return the sheet's name and its grid, with a question mark on each of the `marked` cells."""
    assert result.game and result.breakdown
    known_turns = turn_letters(result.game, result.breakdown).replace("?", " ")
    signs = "".join("?" if cell in marked else turn for cell, turn in enumerate(known_turns))
    title = style(result.label, bold=True, underline=True)
    grid = grid_lines(result.game.village, signs, lang)
    return "\n".join([title, "", *grid, ""])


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


def _sheet_in_brief(result: Result, lang: Lang, is_one_of_several: bool) -> Iterator[str]:
    assert result.breakdown
    has_no_total = (
        result.status is Status.INCOMPLETE
        or result.unchecked_total is not None
        or not result.bounds
    )
    texts: list[Text] = []
    # The short report keeps the notes only where the ranking would be puzzling without them: the
    # sheet has no total, one of its photos shows another sheet, or it is a copy of another sheet.
    if has_no_total or result.entry.strangers or result.copy_of:
        texts += result.notes
    texts += [slip.text for slip in result.breakdown.slips]
    texts += phrases.hindsight_texts(result)[:1]
    if result.coaching:
        texts += coach_phrases.headline(result.coaching)
    for text in texts:
        yield "  " + said(text, lang)

    answer_prefix = _answer_prefix(result, is_one_of_several)
    yield from _questions(result, lang, answer_prefix)
    if decides_the_winner(result):
        yield from _recall(result, lang, answer_prefix)


def _sheet(result: Result, lang: Lang, is_one_of_several: bool) -> Iterator[str]:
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
    for heading, slips in phrases.slips_by_heading(breakdown):
        yield _heading(heading, lang)
        for slip in slips:
            yield "  " + said(slip.text, lang)

    answer_prefix = _answer_prefix(result, is_one_of_several)
    if result.doubts or result.claimants:
        yield _heading(Text("report.questions"), lang)
        yield from _questions(result, lang, answer_prefix)
    elif result.recall:
        key = "report.questions" if decides_the_winner(result) else "report.if_you_remember"
        yield _heading(Text(key), lang)
        yield from _recall(result, lang, answer_prefix)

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


def _answer_prefix(result: Result, is_one_of_several: bool) -> str:
    """Return the prefix that says which sheet an answer is about, like "Anna:".

    If there is only one sheet, the prefix is empty.
    """
    return f"{result.label}:" if is_one_of_several else ""


def _set_option(answer: str) -> str:
    """Return the `--set` option that gives this answer, quoted so that a user can paste it."""
    return style("--set " + shlex.quote(printable(answer)), "cyan")


def _questions(result: Result, lang: Lang, answer_prefix: str) -> Iterator[str]:
    """Yield each open question, followed by the command-line options that would answer it."""
    whose = basis_notes.whose_question(result)
    if whose and not result.copy_of:
        yield "  " + said(whose, lang)
        for claimant in result.claimants:
            renamings = [f"{copy}:player={claimant.name}" for copy in claimant.other_copies]
            yield "    " + " ".join(map(_set_option, renamings))
    for question in result.doubts:
        line = "  " + said(question.text, lang)
        if question.decides_the_winner:
            line += " " + Text("report.could_decide").say(lang)
        yield line
        yield from _answers(question, lang, answer_prefix)


def _answers(question: Question, lang: Lang, answer_prefix: str) -> Iterator[str]:
    options = [_set_option(answer_prefix + answer) for answer in answers_to(question)]
    if question.counted_turn is None:
        for option in options:
            yield "    " + option
        return

    # A question about a turn's count is a yes-or-no question, so we say what each option means.
    meanings = [Text(f"report.{key}").say(lang) for key in ("yes", "no", "dont_remember")]
    width = max(map(len, meanings))
    for meaning, option in zip(meanings, options, strict=True):
        yield f"    {meaning.ljust(width)}  {option}"


def _recall(result: Result, lang: Lang, answer_prefix: str) -> Iterator[str]:
    """Yield the question about the building order that would narrow an estimate, if any."""
    if not (result.recall and result.game):
        return
    yield "  " + said(recall_text(result.recall, result.game), lang)
    for answer in recall_answers(result.recall):
        yield "    " + _set_option(answer_prefix + correction(*answer))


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
