"""A scored table as text that fits 80 columns. Nothing is parsed as markup, so a player's name stays a name.

It has ANSI colours, which `typer.echo` drops unless the output is a terminal.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from itertools import zip_longest

from typer import style

from village.formats.corrections import correction
from village.reports import phrases
from village.reports.as_json import turn_letters
from village.scoring.board import COLUMNS, PROJECTS, Project, Row
from village.scoring.breakdown import Breakdown
from village.scoring.game import Game
from village.table.entry import printable
from village.table.result import Result, Status
from village.words import Lang, Text

COLOURS = {Project.HOUSE: "red", Project.FOREST: "green", Project.LAKE: "blue", Project.SQUARE: "yellow"}
NUMERIC = ("turn", "points", "written", "game", "rank", "total")


def said(text: Text, lang: Lang, bold: bool = False) -> str:
    return style(printable(text.say(lang)), bold=bold)


def table_text(results: list[Result], lang: Lang) -> str:
    shown = [result for result in results if result.status is not Status.ERROR]
    lines = [line for result in shown for line in _sheet(result, lang, named=len(shown) > 1)]
    if len(results) > 1 and shown:
        keys = ["game"] * phrases.in_games(results) + ["rank", "total", "status", "player"]
        lines += _columns(keys, [_ranked(result, lang)[-len(keys) :] for result in phrases.by_rank(results)], lang)
    return "".join(f"{line}\n" for line in lines)


def _ranked(result: Result, lang: Lang) -> list[list[str]]:
    status = Text(f"report.status_{result.status}").say(lang)
    cells = (str(result.game_number or "-"), str(result.rank or "-"), phrases.total_of(result), status, result.label)
    return [[cell] for cell in cells]


def village_text(result: Result, lang: Lang) -> str:
    """The sheet's name and its grid."""
    assert result.game and result.breakdown
    turns = turn_letters(result.game, result.breakdown).replace("?", " ").replace(".", " ")
    names = {project: Text(f"sheet.{project.word}").say(lang) for project in PROJECTS}
    letters = {project: style(name[0].upper(), COLOURS[project], bold=True) for project, name in names.items()}
    lines = [style(result.label, bold=True, underline=True), ""]
    lines.append("    " + "   ".join(str(column + 1) for column in range(COLUMNS)))
    for row in Row:
        cells = ((result.game.village.cells[c], turns[c]) for c in range(row * COLUMNS, (row + 1) * COLUMNS))
        drawn = "  ".join((letters[project] if project else ".") + turn for project, turn in cells)
        legend = f"    {letters[PROJECTS[row]]} {names[PROJECTS[row]]}" if row < len(PROJECTS) else ""
        lines.append(f" {row.name}  {drawn}{legend}")
    return "\n".join([*lines, ""])


def _sheet(result: Result, lang: Lang, named: bool) -> Iterator[str]:
    game, breakdown = result.game, result.breakdown
    assert game and breakdown
    yield village_text(result, lang)
    if breakdown.turns:
        yield from _turns(game, breakdown, lang)
        yield ""
    yield from (said(phrases.square_text(square), lang) for square in breakdown.squares)
    status = Text(f"report.status_{result.status}")
    yield said(Text("report.total_line", total=phrases.total_of(result), status=status), lang, bold=True)
    remarks = (phrases.basis_text(breakdown), phrases.order_caveat(breakdown), *result.notes)
    yield from (said(text, lang) for text in remarks if text)
    for heading, findings in (("rule_breaks", breakdown.rule_breaks), ("miscounts", breakdown.miscounts)):
        if findings:
            yield "\n" + said(Text(f"report.{heading}"), lang, bold=True)
            yield from ("  " + said(finding.text, lang) for finding in findings)
    if result.questions:
        yield "\n" + said(Text("report.questions"), lang, bold=True)
    for question in result.questions:
        yield "  " + said(question.text, lang)
        for option in question.options:
            answer = f"{result.label}:" * named + correction(question.mark, option)
            yield "    " + style(f"--set {shlex.quote(answer)}", "cyan")
    yield ""


def _turns(game: Game, breakdown: Breakdown, lang: Lang) -> Iterator[str]:
    ordered, written = phrases.shows_an_order(breakdown), any(score is not None for score in game.scores)
    keys = ["turn", "roll", "row", *["built", "groups"] * ordered, "points", *["written"] * written]
    rows = []
    for turn in breakdown.turns:
        any_row = turn.roll and sum(turn.roll) in (2, 12) and not ordered
        score = game.scores[turn.number]
        cells = {
            "turn": [str(turn.number)],
            "roll": [str(turn.roll or "?")],
            "row": [] if turn.row is None else ["*" if any_row else turn.row.name],
            "built": [phrases.built_text(game.village, [cell], lang) for cell in turn.built],
            "groups": [phrases.group_text(group).say(lang) for group in turn.groups if group.points],
            "points": [phrases.span(turn.points_range)] if turn.number else [],
            "written": [] if score is None else [str(score)],
        }
        rows.append([cells[key] for key in keys])
    return _columns(keys, rows, lang)


def _columns(keys: list[str], rows: list[list[list[str]]], lang: Lang) -> Iterator[str]:
    """Each cell of a row is a list of lines."""
    headings = tuple(Text(f"report.{key}").say(lang) for key in keys)
    lines = [headings, *(line for row in rows for line in zip_longest(*row, fillvalue=""))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    for line in lines:
        cells = zip(line, widths, keys, strict=True)
        yield "  ".join(c.rjust(width) if key in NUMERIC else c.ljust(width) for c, width, key in cells).rstrip()
