"""A scored table as text that fits 80 columns. Nothing is parsed as markup, so a player's name stays a name."""

from __future__ import annotations

import shlex
from itertools import zip_longest

from click import echo, style

from village.companion.entry import Result, Status, printable
from village.companion.questions import correction
from village.companion.reports import phrases
from village.companion.reports.as_json import turn_letters
from village.scoring.board import COLUMNS, PROJECTS, Project, Row
from village.scoring.breakdown import Breakdown
from village.scoring.game import Game
from village.words import Lang, Text

COLOURS = {Project.HOUSE: "red", Project.FOREST: "green", Project.LAKE: "blue", Project.SQUARE: "yellow"}
NUMERIC = ("turn", "points", "written", "rank", "total")


class Report:
    def __init__(self, lang: Lang, stderr: bool = False) -> None:
        self.lang, self.stderr = lang, stderr

    def line(self, text: str = "") -> None:
        """Colours are dropped unless the output is a terminal."""
        echo(text, err=self.stderr)

    def say(self, text: Text | None, indent: str = "", bold: bool = False) -> None:
        if text:
            self.line(indent + style(printable(text.say(self.lang)), bold=bold))

    def table(self, results: list[Result]) -> None:
        shown = [result for result in results if result.status is not Status.ERROR]
        for result in shown:
            self._sheet(result, named=len(shown) > 1)
        if len(results) > 1 and shown:
            rows = [
                [[str(r.rank or "-")], [phrases.total_of(r)], [self._word(f"status_{r.status}")], [r.label]]
                for r in phrases.by_rank(results)
            ]
            self._columns(["rank", "total", "status", "player"], rows)

    def village(self, result: Result) -> None:
        assert result.game and result.breakdown
        turns = turn_letters(result.game, result.breakdown).replace("?", " ").replace(".", " ")
        names = {project: Text(f"sheet.{project.word}").say(self.lang) for project in PROJECTS}
        letters = {project: style(name[0].upper(), COLOURS[project], bold=True) for project, name in names.items()}
        self.line(style(result.label, bold=True, underline=True))
        self.line("\n    " + "   ".join(str(column + 1) for column in range(COLUMNS)))
        for row in Row:
            cells = ((result.game.village.cells[c], turns[c]) for c in range(row * COLUMNS, (row + 1) * COLUMNS))
            drawn = "  ".join((letters[project] if project else ".") + turn for project, turn in cells)
            legend = f"    {letters[PROJECTS[row]]} {names[PROJECTS[row]]}" if row < len(PROJECTS) else ""
            self.line(f" {row.name}  {drawn}{legend}")
        self.line()

    def _word(self, key: str) -> str:
        return Text(f"report.{key}").say(self.lang)

    def _sheet(self, result: Result, named: bool) -> None:
        game, breakdown = result.game, result.breakdown
        assert game and breakdown
        self.village(result)
        if breakdown.turns:
            self._turns(game, breakdown)
        for square in breakdown.squares:
            self.say(phrases.square_text(square))
        status = Text(f"report.status_{result.status}")
        self.say(Text("report.total_line", total=phrases.total_of(result), status=status), bold=True)
        for text in (phrases.basis_text(breakdown), phrases.order_caveat(breakdown), *result.notes):
            self.say(text)
        for heading, findings in (("rule_breaks", breakdown.rule_breaks), ("miscounts", breakdown.miscounts)):
            self.say(Text(f"report.{heading}") if findings else None, "\n", bold=True)
            for finding in findings:
                self.say(finding.text, "  ")
        self.say(Text("report.questions") if result.questions else None, "\n", bold=True)
        for question in result.questions:
            self.say(question.text, "  ")
            answers = (f"{result.label}:" * named + correction(question.mark, option) for option in question.options)
            for answer in answers:
                self.line("    " + style(f"--set {shlex.quote(answer)}", "cyan"))
        self.line()

    def _turns(self, game: Game, breakdown: Breakdown) -> None:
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
                "built": [phrases.built_text(game.village, [cell], self.lang) for cell in turn.built],
                "groups": [phrases.group_text(group).say(self.lang) for group in turn.groups if group.points],
                "points": [phrases.span(turn.points_range)] if turn.number else [],
                "written": [] if score is None else [str(score)],
            }
            rows.append([cells[key] for key in keys])
        self._columns(keys, rows)
        self.line()

    def _columns(self, keys: list[str], rows: list[list[list[str]]]) -> None:
        """Each cell of a row is a list of lines."""
        lines = [tuple(map(self._word, keys)), *(line for row in rows for line in zip_longest(*row, fillvalue=""))]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, tuple("-" * width for width in widths))
        for line in lines:
            cells = zip(line, widths, keys, strict=True)
            self.line(
                "  ".join(c.rjust(width) if key in NUMERIC else c.ljust(width) for c, width, key in cells).rstrip()
            )
