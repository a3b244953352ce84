"""A scored table as text that fits 80 columns. Nothing is parsed as markup, so a player's name stays a name.

It has ANSI colours, which `typer.echo` drops unless the output is a terminal.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from textwrap import wrap

from typer import style

from village.formats.corrections import correction
from village.reports import advice, phrases
from village.reports.as_json import turn_letters
from village.scoring.board import CELLS, COLUMNS, PROJECTS, Group, Project, Row, Village
from village.scoring.breakdown import Breakdown
from village.scoring.coach import CoachedTurn
from village.scoring.game import Game, Mark, Value
from village.scoring.rules import active_row
from village.table.chances import decides_the_winner
from village.table.entry import printable
from village.table.questions import recall_answers, recall_text
from village.table.result import Result, Status
from village.words import Lang, Text

COLOURS = {Project.HOUSE: "red", Project.FOREST: "green", Project.LAKE: "blue", Project.SQUARE: "yellow"}
TEXT_WIDTH, GROUPS_WIDTH, SIDE_BY_SIDE = 80, 28, 32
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
        reasons = result.notes if result.status is Status.INCOMPLETE or result.entry.strangers or result.copy_of else ()
        texts = [*reasons, *(finding.text for finding in result.breakdown.slips), *phrases.hindsight_texts(result)[:1]]
        texts += advice.headline(result.coaching) if result.coaching else ()
        own = ["  " + said(text, lang) for text in texts] + list(_questions(result, lang, len(shown) > 1))
        own += _recall(result, lang, len(shown) > 1) if decides_the_winner(result) else ()
        lines += ["", style(result.label, bold=True), *own] if own else []
    return "".join(f"{line}\n" for line in lines)


def _ranking(results: list[Result], lang: Lang) -> Iterator[str]:
    estimated = any(result.estimate for result in results)
    keys = ["game"] * phrases.in_games(results) + ["rank", "total"]
    keys += ["estimated"] * estimated + ["chance"] * (estimated and len(results) > 1)
    keys += ["own_total"] * any(result.unchecked_total is not None for result in results)
    keys += ["status", *["slips"] * any(map(phrases.slips_in_short, results)), "player"]
    rows = []
    for result in phrases.by_rank(results):
        chance = phrases.chance_of(result)
        cells = {
            "game": str(result.game_number or "-"),
            "rank": str(result.rank or "-"),
            "total": phrases.total_of(result),
            "estimated": f"{result.estimate.total} ({phrases.span(result.estimate.likely)})" if result.estimate else "",
            "chance": chance.say(lang) if chance else "",
            "status": Text(f"report.status_{result.status}").say(lang),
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
    return "\n".join([style(result.label, bold=True, underline=True), "", *_grid(result.game.village, turns, lang), ""])


def _grid(village: Village, turns: str, lang: Lang, has_legend: bool = True) -> Iterator[str]:
    names = {project: Text(f"sheet.{project.word}").say(lang) for project in PROJECTS}
    letters = {project: style(name[0].upper(), COLOURS[project], bold=True) for project, name in names.items()}
    yield "    " + "   ".join(str(column + 1) for column in range(COLUMNS))
    for row in Row:
        cells = ((village.cells[cell], turns[cell]) for cell in range(row * COLUMNS, (row + 1) * COLUMNS))
        drawn = "  ".join(letters[project] + turn if project else ". " for project, turn in cells)
        legend = f"    {letters[PROJECTS[row]]} {names[PROJECTS[row]]}" if has_legend and row < len(PROJECTS) else ""
        yield f" {row.name}  {drawn}{legend}"


def _sheet(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    game, breakdown = result.game, result.breakdown
    assert game and breakdown and result.shown
    yield village_text(result, lang)
    if breakdown.turns:
        yield from _turns(game, result.shown, lang, breakdown if result.estimate else None)
        yield ""
    yield from (said(phrases.square_text(square), lang) for square in breakdown.squares)
    status = Text(f"report.status_{result.status}")
    yield said(Text("report.total_line", total=phrases.total_of(result), status=status), lang, bold=True)
    if result.unchecked_total is not None:
        yield said(Text("report.own_total_line", total=result.unchecked_total), lang, bold=True)
    if estimate := phrases.estimate_text(result):
        yield said(estimate, lang, bold=True)
    remarks = (phrases.basis_text(result), phrases.order_caveat(result), *result.notes)
    yield from (said(text, lang) for text in remarks if text)
    for heading, findings in phrases.slips_by_heading(breakdown):
        yield "\n" + said(heading, lang, bold=True)
        yield from ("  " + said(finding.text, lang) for finding in findings)
    if result.doubts:
        yield "\n" + said(Text("report.questions"), lang, bold=True)
        yield from _questions(result, lang, named)
    elif result.recall:
        yield "\n" + said(
            Text("report.questions" if decides_the_winner(result) else "report.if_you_remember"), lang, True
        )
        yield from _recall(result, lang, named)
    yield from _coaching(result, lang)
    yield from _hindsight(result, lang)
    yield ""


def _questions(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    for question in result.doubts:
        yield "  " + said(question.text, lang)
        yield from _flags(result, [(question.mark, option) for option in question.options], named)


def _recall(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    if result.recall and result.game:
        yield "  " + said(recall_text(result.recall, result.game), lang)
        yield from _flags(result, recall_answers(result.recall), named)


def _flags(result: Result, answers: Iterable[tuple[Mark, Value]], named: bool) -> Iterator[str]:
    for answer in answers:
        yield "    " + style("--set " + shlex.quote(f"{result.label}:" * named + correction(*answer)), "cyan")


def _coaching(result: Result, lang: Lang) -> Iterator[str]:
    if not result.coaching:
        return
    yield ""
    yield from (said(text, lang, bold=True) for text in advice.headline(result.coaching))
    for turn in result.coaching.lessons:
        yield f"\n{said(advice.cost(turn), lang, bold=True)} ({turn.roll})"
        yield from wrap(advice.lesson(turn).say(lang), TEXT_WIDTH)
        yield " " * 4 + Text("coach.yours").say(lang).ljust(SIDE_BY_SIDE) + Text("coach.better").say(lang)
        yield from _side_by_side(turn, lang)
    for text in advice.remarks(result):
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
        yield from ("", *_grid(best.game.village, turn_letters(best.game, best.breakdown), lang), "")
        yield from _turns(best.game, best.breakdown, lang)
        yield from (said(phrases.square_text(square), lang) for square in best.breakdown.squares)


def _turns(game: Game, breakdown: Breakdown, lang: Lang, all_orders: Breakdown | None = None) -> Iterator[str]:
    """Beside the likeliest order, `all_orders` gives what each turn could have scored."""
    ordered, written = phrases.shows_an_order(breakdown), any(score is not None for score in game.scores)
    keys = ["turn", "roll", "row", *["built", "groups"] * ordered, "points"]
    keys += ["possible"] * bool(all_orders) + ["written"] * written
    rows = []
    for turn, in_any_order in zip(breakdown.turns, (all_orders or breakdown).turns, strict=False):
        any_row = turn.roll and active_row(turn.roll) is None and not ordered
        score = game.scores[turn.number]
        cells = {
            "turn": [str(turn.number)],
            "roll": [str(turn.roll or "?")],
            "row": [] if turn.row is None else ["*" if any_row else turn.row.name],
            "built": [phrases.built_text(game.village, [cell], lang) for cell in turn.built],
            "groups": [line for group in turn.groups if group.points for line in _group_lines(group, lang)],
            "points": [phrases.span(turn.points_range)] if turn.number else [],
            "possible": [phrases.span(in_any_order.points_range)] if turn.number else [],
            "written": [] if score is None else [str(score)],
        }
        rows.append([cells[key] for key in keys])
    return _columns(keys, rows, lang)


def _group_lines(group: Group, lang: Lang) -> list[str]:
    return wrap(phrases.group_text(group).say(lang), GROUPS_WIDTH, subsequent_indent="  ")


def _columns(keys: list[str], rows: list[list[list[str]]], lang: Lang) -> Iterator[str]:
    """Each cell of a row is a list of lines."""
    headings = tuple(Text(f"report.{key}").say(lang) for key in keys)
    lines = [headings, *(line for row in rows for line in zip_longest(*row, fillvalue=""))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    for line in lines:
        cells = zip(line, widths, keys, strict=True)
        yield "  ".join(c.rjust(width) if key in NUMERIC else c.ljust(width) for c, width, key in cells).rstrip()
