"""A scored table as text. Nothing here is parsed as markup, so a player's name stays a name."""

from __future__ import annotations

import shlex

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text as Styled

from village.companion.entry import Question, Result, Status, printable
from village.companion.questions import correction
from village.companion.reports import phrases
from village.companion.reports.as_json import turn_letters
from village.scoring.board import COLUMNS, PROJECTS, Project, Row
from village.scoring.breakdown import Breakdown
from village.scoring.game import Game
from village.words import Lang, Text

COLOURS = {Project.HOUSE: "red", Project.FOREST: "green", Project.LAKE: "blue", Project.SQUARE: "yellow"}


def open_console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 120
    return console


class Report:
    def __init__(self, console: Console, lang: Lang) -> None:
        self.console, self.lang = console, lang

    def say(self, text: Text | None, style: str = "", indent: str = "") -> None:
        if text:
            self.console.print(indent + printable(text.say(self.lang)), style=style, soft_wrap=True)

    def word(self, key: str) -> str:
        return Text(f"report.{key}").say(self.lang)

    def table(self, results: list[Result]) -> None:
        shown = [result for result in results if result.status is not Status.ERROR]
        for result in shown:
            self.sheet(result, named=len(shown) > 1)
        if len(results) > 1 and shown:
            self._ranking(results)

    def sheet(self, result: Result, named: bool) -> None:
        game, breakdown = result.game, result.breakdown
        assert game and breakdown
        self.console.print(result.label, style="bold underline")
        self.village(game, breakdown)
        if breakdown.turns:
            self._turns(game, breakdown)
        for square in breakdown.squares:
            self.say(phrases.square_text(square))
        status = Text(f"report.status_{result.status}")
        self.say(Text("report.total_line", total=phrases.total_of(result), status=status), "bold")
        for text in (phrases.basis_text(breakdown), phrases.order_caveat(breakdown), *result.notes):
            self.say(text)
        for heading, findings in (("rule_breaks", breakdown.rule_breaks), ("miscounts", breakdown.miscounts)):
            self.say(Text(f"report.{heading}") if findings else None, "bold yellow", "\n")
            for finding in findings:
                self.say(finding.text, indent="  ")
        self.say(Text("report.questions") if result.questions else None, "bold yellow", "\n")
        for question in result.questions:
            self._question(question, f"{result.label}:" if named else "")
        self.console.print()

    def _question(self, question: Question, prefix: str) -> None:
        self.say(question.text, indent="  ")
        options = [f"--set {shlex.quote(prefix + correction(question.mark, option))}" for option in question.options]
        self.console.print("    " + "  |  ".join(options), style="cyan", soft_wrap=True)

    def village(self, game: Game, breakdown: Breakdown) -> None:
        turns = turn_letters(game, breakdown).replace("?", " ").replace(".", " ")
        letters = {project: Text(f"sheet.{project.word}").say(self.lang) for project in PROJECTS}
        self.console.print("\n    " + "".join(f"{column + 1:<4}" for column in range(COLUMNS)).rstrip(), style="dim")
        for row in Row:
            line = Styled.assemble((f" {row.name}  ", "dim"))
            for cell in range(row * COLUMNS, (row + 1) * COLUMNS):
                project = game.village.cells[cell]
                line.append(
                    letters[project][0].upper() if project else ".", f"bold {COLOURS[project]}" if project else "dim"
                )
                line.append(turns[cell] + "  ")
            if row < len(PROJECTS):
                name = letters[PROJECTS[row]]
                line.append(f"  {name[0].upper()} {name}", "dim")
            self.console.print(line)
        self.console.print()

    def _turns(self, game: Game, breakdown: Breakdown) -> None:
        ordered, written = phrases.shows_an_order(breakdown), any(score is not None for score in game.scores)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for key in ("turn", "roll", "row", *["built", "groups"] * ordered, "points", *["written"] * written):
            numeric = key in ("turn", "points", "written")
            table.add_column(
                self.word(key), justify="right" if numeric else "left", no_wrap=key not in ("built", "groups")
            )
        for turn in breakdown.turns:
            cells = [str(turn.number), str(turn.roll or "?"), "" if turn.row is None else turn.row.name]
            if turn.roll and sum(turn.roll) in (2, 12) and turn.number and not ordered:
                cells[-1] = "*"
            if ordered:
                groups = (phrases.group_text(group).say(self.lang) for group in turn.groups if group.points)
                cells += [phrases.built_text(game.village, turn.built, self.lang), "\n".join(groups)]
            cells.append(phrases.span(turn.points_range) if turn.number else "")
            if written:
                cells.append("" if game.scores[turn.number] is None else str(game.scores[turn.number]))
            table.add_row(*cells)
        self.console.print(table)
        self.console.print()

    def _ranking(self, results: list[Result]) -> None:
        table = Table(*map(self.word, ("rank", "player", "total", "status")), box=box.SIMPLE_HEAD, show_edge=False)
        for result in phrases.by_rank(results):
            table.add_row(
                str(result.rank or "-"),
                Styled(result.label),
                phrases.total_of(result),
                self.word(f"status_{result.status}"),
            )
        self.console.print(table)
