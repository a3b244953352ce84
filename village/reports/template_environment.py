"""What the templates need to draw a breakdown, for the HTML report and the web page alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from village.formats.corrections import correction
from village.formats.record_writer import turn_letters
from village.game import board, rules
from village.game.marks import Game
from village.play import turn_instructions
from village.play.running_totals import running_totals
from village.reports import coach_phrases, phrases
from village.scoring import findings
from village.scoring.breakdown import Breakdown, Turn
from village.scoring.findings import Finding
from village.sheet import art, symbols, taught_rules
from village.table import basis_notes
from village.table.ranking.winners import winners
from village.table.result import Result
from village.words import Lang, Text, unbroken

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")
# One for each pairing of dash and marker that the style sheet has.
MAX_CHART_LINES = 20


@dataclass(frozen=True)
class Chart:
    """Each line is a sheet and its running total: 0, after each turn, then with the squares."""

    lines: list[tuple[Result, list[int]]]
    top: int


def chart(results: list[Result]) -> Chart | None:
    lines = []
    for result in phrases.by_rank(results):
        is_counted = result.total is not None and not result.copy_of
        if is_counted and result.breakdown and None not in result.breakdown.turn_scores:
            points = [score or 0 for score in result.breakdown.turn_scores]
            lines.append((result, list(accumulate([0, *points, result.breakdown.square_points]))))
    return (
        Chart(lines[:MAX_CHART_LINES], (max(totals[-1] for _, totals in lines) // 20 + 1) * 20)
        if lines
        else None
    )


def running_total(breakdown: Breakdown, turn: int) -> int | None:
    scores = breakdown.turn_scores[:turn]
    return None if None in scores else sum(score or 0 for score in scores)


def turns_built(game: Game, turns: Sequence[Turn]) -> dict[int, int]:
    """For each drawing. One that no turn has is there from the start."""
    built = {cell: turn.number for turn in turns for cell in turn.built}
    return {cell: built.get(cell, rules.SETUP) for cell in game.village.drawn()}


def slips_by_turn(result: Result) -> dict[int | None, list[Finding]]:
    slips: dict[int | None, list[Finding]] = {}
    for found in result.breakdown.slips if result.breakdown else ():
        slips.setdefault(found.turn, []).append(found)
    return slips


@cache
def environment(lang: Lang, *more_templates: Path) -> Environment:
    """The web page adds its own templates to those of the report."""

    def say(text: Text | str, /, **values: object) -> str:
        """A key alone is one of the page's own words."""
        if isinstance(text, str):
            text = Text(text if "." in text else f"page.{text}", **values)
        return unbroken(text.say(lang, on_page=True))

    made = Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.globals.update(
        t=say, lang=lang, phrases=phrases, board=board, rules=rules, findings=findings, symbols=symbols,
        chart=chart, running_total=running_total, turn_letters=turn_letters, correction=correction,
        slips_by_turn=slips_by_turn, running_totals=running_totals,
        rulebook=taught_rules, art=art, turns_of_play=turn_instructions,
        turns_built=turns_built, basis_notes=basis_notes, winners=winners, advice=coach_phrases,
    )  # fmt: skip
    return made
