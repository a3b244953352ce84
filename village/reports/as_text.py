"""A scored table as text that fits 80 columns. Nothing is parsed as markup, so a player's name stays a name.

It has ANSI colours, which `typer.echo` drops unless the output is a terminal.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Iterator
from itertools import zip_longest
from textwrap import wrap

from typer import style

from village.analysis.engine.coach import CoachedTurn
from village.formats.corrections import correction
from village.formats.record_writer import answers_to, turn_letters
from village.game.board import CELLS, COLUMNS, PROJECTS, Project, Row, Village
from village.game.marks import Game
from village.game.rules import active_row
from village.reports import coach_phrases, phrases
from village.scoring.breakdown import Breakdown, Turn
from village.table import basis_notes
from village.table.asking.questions import recall_answers, recall_text
from village.table.claims import Status
from village.table.entry import printable
from village.table.ranking.win_chances import decides_the_winner
from village.table.result import Result
from village.words import Lang, Text

COLOURS = {
    Project.HOUSE: "red",
    Project.FOREST: "green",
    Project.LAKE: "blue",
    Project.SQUARE: "yellow",
}
TEXT_WIDTH, GROUPS_WIDTH, SIDE_BY_SIDE = 80, 28, 32
# The column of groups gives up some of its width to a table that has one more column.
NARROW_GROUPS_WIDTH = 22
COLOUR_CODE = re.compile(r"\x1b\[\d+m")
NUMERIC = ("turn", "points", "written", "game", "rank", "total", "own_total", "possible", "chance")


def said(text: Text, lang: Lang, bold: bool = False) -> str:
    return style(printable(text.say(lang)), bold=bold)


def table_text(results: list[Result], lang: Lang) -> str:
    shown = [result for result in results if result.status is not Status.ERROR]
    lines = [line for result in shown for line in _sheet(result, lang, named=len(shown) > 1)]
    if len(results) > 1 and shown:
        lines += _ranking(results, lang)
    return "".join(f"{line}\n" for line in lines)


def brief_text(results: list[Result], lang: Lang) -> str:
    """The ranking, each sheet's slips, and what a person must still settle."""
    shown = [result for result in phrases.by_rank(results) if result.status is not Status.ERROR]
    lines = list(_ranking(results, lang)) if shown else []
    for result in shown:
        assert result.breakdown
        has_no_total = (
            result.status is Status.INCOMPLETE
            or result.unchecked_total is not None
            or not result.bounds
        )
        reasons = result.notes if has_no_total or result.entry.strangers or result.copy_of else ()
        texts = [
            *reasons,
            *(finding.text for finding in result.breakdown.slips),
            *phrases.hindsight_texts(result)[:1],
        ]
        texts += coach_phrases.headline(result.coaching) if result.coaching else ()
        own = ["  " + said(text, lang) for text in texts] + list(
            _questions(result, lang, len(shown) > 1)
        )
        own += _recall(result, lang, len(shown) > 1) if decides_the_winner(result) else ()
        lines += ["", style(result.label, bold=True), *own] if own else []
    return "".join(f"{line}\n" for line in lines)


def _ranking(results: list[Result], lang: Lang) -> Iterator[str]:
    estimated = any(result.estimate for result in results)
    keys = ["game"] * phrases.in_games(results) + ["rank", "total"]
    keys += ["estimated"] * estimated + ["chance"] * (estimated and len(results) > 1)
    keys += ["own_total"] * any(result.unchecked_total is not None for result in results)
    keys += ["status", *["trusted_turns"] * any(result.trusted_turns for result in results)]
    keys += [*["slips"] * any(map(phrases.slips_in_short, results)), "player"]
    rows = []
    for result in phrases.by_rank(results):
        chance = phrases.chance_of(result)
        cells = {
            "game": str(result.game_number or "-"),
            "rank": str(result.rank or "-"),
            "total": phrases.total_of(result),
            "estimated": f"{result.estimate.total} ({basis_notes.span(result.estimate.likely)})"
            if result.estimate
            else "",
            "chance": chance.say(lang) if chance else "",
            "status": phrases.status_text(result).say(lang),
            "trusted_turns": phrases.in_short(result.trusted_turns),
            "own_total": "" if result.unchecked_total is None else str(result.unchecked_total),
            "player": result.label,
        }
        slips = [text.say(lang) for text in phrases.slips_in_short(result)]
        rows.append([slips if key == "slips" else [cells[key]] for key in keys])
    yield from _columns(keys, rows, lang)
    yield from (said(verdict, lang, bold=True) for verdict in phrases.verdicts(results))


def village_text(result: Result, lang: Lang, marked: Collection[int] = ()) -> str:
    """The sheet's name and its grid, with a question mark on each marked cell."""
    assert result.game and result.breakdown
    turns = turn_letters(result.game, result.breakdown).replace("?", " ")
    turns = "".join("?" if cell in marked else turn for cell, turn in enumerate(turns))
    return "\n".join(
        [
            style(result.label, bold=True, underline=True),
            "",
            *_grid(result.game.village, turns, lang),
            "",
        ]
    )


def _grid(village: Village, turns: str, lang: Lang, has_legend: bool = True) -> Iterator[str]:
    names = {project: Text(f"sheet.{project.word}").say(lang) for project in PROJECTS}
    letters = {
        project: style(name[0].upper(), COLOURS[project], bold=True)
        for project, name in names.items()
    }
    yield "    " + "   ".join(str(column + 1) for column in range(COLUMNS))
    for row in Row:
        cells = (
            (village.cells[cell], turns[cell]) for cell in range(row * COLUMNS, (row + 1) * COLUMNS)
        )
        drawn = "  ".join(letters[project] + turn if project else ". " for project, turn in cells)
        legend = (
            f"    {letters[PROJECTS[row]]} {names[PROJECTS[row]]}"
            if has_legend and row < len(PROJECTS)
            else ""
        )
        yield f" {row.name}  {drawn}{legend}"


def _sheet(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    game, breakdown = result.game, result.breakdown
    assert game and breakdown and result.shown
    yield village_text(result, lang)
    if breakdown.turns:
        yield from _own_turns(result, lang)
        yield ""
    yield from (said(phrases.square_text(square), lang) for square in breakdown.squares)
    status = phrases.status_text(result)
    yield said(
        Text("report.total_line", total=phrases.total_of(result), status=status), lang, bold=True
    )
    if result.unchecked_total is not None:
        yield said(Text("report.own_total_line", total=result.unchecked_total), lang, bold=True)
    if estimate := phrases.estimate_text(result):
        yield said(estimate, lang, bold=True)
    yield from (said(text, lang) for text in (*basis_notes.basis_texts(result), *result.notes))
    for heading, findings in phrases.slips_by_heading(breakdown):
        yield "\n" + said(heading, lang, bold=True)
        yield from ("  " + said(finding.text, lang) for finding in findings)
    if result.doubts or result.claimants:
        yield "\n" + said(Text("report.questions"), lang, bold=True)
        yield from _questions(result, lang, named)
    elif result.recall:
        yield "\n" + said(
            Text("report.questions" if decides_the_winner(result) else "report.if_you_remember"),
            lang,
            True,
        )
        yield from _recall(result, lang, named)
    yield from _coaching(result, lang)
    yield from _hindsight(result, lang)
    yield ""


def _questions(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    whose = basis_notes.whose_question(result)
    if whose and not result.copy_of:
        yield "  " + said(whose, lang)
        for claimant in result.claimants:
            renamings = [f"{copy}:player={claimant.name}" for copy in claimant.other_copies]
            yield "    " + " ".join(map(_flag, renamings))
    sheet = f"{result.label}:" if named else ""
    for question in result.doubts:
        reason = f" {Text('report.could_decide').say(lang)}" if question.decides_the_winner else ""
        yield "  " + said(question.text, lang) + reason
        answers = answers_to(question)
        if question.counted_turn is None:
            yield from ("    " + _flag(sheet + answer) for answer in answers)
        else:
            meanings = [Text(f"report.{key}").say(lang) for key in ("yes", "no", "dont_remember")]
            for meaning, answer in zip(meanings, answers, strict=True):
                yield f"    {meaning.ljust(max(map(len, meanings)))}  {_flag(sheet + answer)}"


def _recall(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    if result.recall and result.game:
        yield "  " + said(recall_text(result.recall, result.game), lang)
        sheet = f"{result.label}:" if named else ""
        yield from (
            "    " + _flag(sheet + correction(*answer)) for answer in recall_answers(result.recall)
        )


def _flag(answer: str) -> str:
    return style("--set " + shlex.quote(printable(answer)), "cyan")


def _coaching(result: Result, lang: Lang) -> Iterator[str]:
    if not result.coaching:
        return
    yield ""
    yield from (said(text, lang, bold=True) for text in coach_phrases.headline(result.coaching))
    for turn in result.coaching.lessons:
        yield f"\n{said(coach_phrases.cost(turn), lang, bold=True)} ({turn.roll})"
        yield from wrap(coach_phrases.lesson(turn).say(lang), TEXT_WIDTH)
        yield (
            " " * 4
            + Text("coach.yours").say(lang).ljust(SIDE_BY_SIDE)
            + Text("coach.better").say(lang)
        )
        yield from _side_by_side(turn, lang)
    for text in coach_phrases.remarks(result):
        yield from ("", *wrap(text.say(lang), TEXT_WIDTH))


def _side_by_side(turn: CoachedTurn, lang: Lang) -> Iterator[str]:
    """The player's village and the better one, with a star on each of the turn's drawings."""
    grids: list[Iterator[str]] = []
    for village in (turn.played, turn.best):
        stars = "".join("*" if cell in turn.new_cells(village) else " " for cell in CELLS)
        grids.append(_grid(village, stars, lang, has_legend=bool(grids)))
    for left, right in zip(*grids, strict=True):
        yield (left + " " * (SIDE_BY_SIDE - len(COLOUR_CODE.sub("", left))) + right).rstrip()


def _hindsight(result: Result, lang: Lang) -> Iterator[str]:
    if best := result.hindsight:
        headline, *remarks = phrases.hindsight_texts(result)
        yield "\n" + said(headline, lang, bold=True)
        yield from (said(text, lang) for text in remarks)
        yield from (
            "",
            *_grid(best.game.village, turn_letters(best.game, best.breakdown), lang),
            "",
        )
        yield from _best_turns(best.game, best.breakdown, lang)
        yield from (said(phrases.square_text(square), lang) for square in best.breakdown.squares)


def _own_turns(result: Result, lang: Lang) -> Iterator[str]:
    """The player's game turn by turn. Whatever the sheet does not prove has a question mark, where it stands."""
    game, shown = result.game, result.shown
    assert game and shown and result.breakdown
    ordered = phrases.shows_an_order(shown)
    keys = ["turn", "roll", "row", *["built", "groups"] * ordered, "points"]
    keys += ["possible"] * bool(result.estimate) + ["written"] * any(
        score is not None for score in game.scores
    )
    keys += ["assurance"] * bool(result.breakdown.trusted_turns)
    groups_width = (
        NARROW_GROUPS_WIDTH if "assurance" in keys or "possible" in keys else GROUPS_WIDTH
    )
    rows, has_guesses = [], False
    for turn, in_any_order in zip(shown.turns, result.breakdown.turns, strict=False):
        guesses = phrases.guesses_in(result, turn)
        has_guesses |= guesses.roll or (ordered and any(guesses))
        cells = _turn_cells(game, turn, guesses, groups_width, lang)
        if turn.roll and active_row(turn.roll) is None and not ordered and cells["row"]:
            cells["row"] = ["*"]
        if result.estimate and turn.number and in_any_order.points is None:
            cells["points"] = [f"≈{turn.points}"]
        check, written = phrases.check_of(result, turn.number), game.scores[turn.number]
        cells["possible"] = [basis_notes.span(in_any_order.points_range)] if turn.number else []
        cells["written"] = [] if written is None else [str(written)]
        cells["assurance"] = [check.say(lang)] if check else []
        rows.append([cells[key] for key in keys])
    if has_guesses:
        yield Text("report.guess_sign").say(lang)
    yield from _columns(keys, rows, lang)


def _best_turns(game: Game, breakdown: Breakdown, lang: Lang) -> Iterator[str]:
    turns = [
        _turn_cells(game, turn, phrases.NO_GUESSES, GROUPS_WIDTH, lang) for turn in breakdown.turns
    ]
    return _columns(list(turns[0]), [list(cells.values()) for cells in turns], lang)


def _turn_cells(
    game: Game, turn: Turn, guesses: phrases.Guesses, groups_width: int, lang: Lang
) -> dict[str, list[str]]:
    """The lines of each column that every table of turns has, by the column's key."""
    group_lines = []
    for group in (group for group in turn.groups if group.points):
        text = phrases.group_text(group, guesses).say(lang)
        group_lines += wrap(text, groups_width, subsequent_indent="  ")
    return {
        "turn": [str(turn.number)],
        "roll": [str(turn.roll or "?") + "?" * guesses.roll],
        "row": [] if turn.row is None else [turn.row.name],
        "built": [
            phrases.built_text(game.village, [cell], lang) + "?" * (cell in guesses.cells)
            for cell in turn.built
        ],
        "groups": group_lines,
        "points": [basis_notes.span(turn.points_range)] if turn.number else [],
    }


def _columns(keys: list[str], rows: list[list[list[str]]], lang: Lang) -> Iterator[str]:
    """Each cell of a row is a list of lines."""
    headings = tuple(Text(f"report.{key}").say(lang) for key in keys)
    lines = [headings, *(line for row in rows for line in zip_longest(*row, fillvalue=""))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    for line in lines:
        cells = zip(line, widths, keys, strict=True)
        yield "  ".join(
            c.rjust(width) if key in NUMERIC else c.ljust(width) for c, width, key in cells
        ).rstrip()
