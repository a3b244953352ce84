"""The Jinja environment that the HTML report and the web page share, and its helper functions.

`environment` gives the templates some single functions and some whole modules. No type checker
sees how the templates use them. So search the templates before you rename one of those functions,
or anything in one of those modules.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from village.formats.corrections import correction
from village.formats.json_record_writer import turn_letters
from village.game import board, rules
from village.game.marks import Game
from village.play import turn_instructions
from village.play.running_totals import running_totals, summed_turns
from village.reports import coach_phrases, phrases, standings_phrases
from village.reports.feedback import closing_words, slip_pictures
from village.scoring import findings
from village.scoring.breakdown import Turn
from village.scoring.findings import Finding
from village.sheet import art, symbols, taught_rules
from village.table import basis_notes
from village.table.claims import with_only_cells
from village.table.ranking.pile_standings import sheets_by_game
from village.table.ranking.winners import winners
from village.table.result import Result
from village.words import Lang, Text, unbroken

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")
# A reader can follow this many lines in a chart, each of which has a colour of its own.
MAX_CHART_LINES = 6
# The top of the chart is a multiple of this, so that its quarters are round numbers of points.
CHART_STEP_POINTS = 20


@dataclass(frozen=True)
class Chart:
    """A line chart of each sheet's points as the game went on."""

    # Each line is a sheet and its running totals. The totals start at 0, go on with the total after
    # each turn, and end with the final total, which includes the squares.
    lines: list[tuple[Result, list[int]]]
    # The vertical axis ends at this many points.
    top: int
    # True if the chart shows only the game's best sheets, because there are too many for it.
    is_of_leaders: bool


def charts(results: list[Result]) -> list[Chart]:
    """Return a chart for each game that has at least two sheets whose every turn is known."""
    each_game = map(_chart, sheets_by_game(results).values())
    return [chart for chart in each_game if chart]


def _chart(results: list[Result]) -> Chart | None:
    lines = []
    for result in phrases.by_rank(results):
        breakdown = result.breakdown
        if not breakdown or breakdown.total is None:
            continue
        if None in breakdown.turn_scores:
            continue
        turn_scores = [score or 0 for score in breakdown.turn_scores]
        totals = accumulate([0, *turn_scores, breakdown.square_points])
        lines.append((result, list(totals)))
    if len(lines) < 2:
        return None
    highest_total = max(totals[-1] for _, totals in lines)
    top = (highest_total // CHART_STEP_POINTS + 1) * CHART_STEP_POINTS
    return Chart(lines[:MAX_CHART_LINES], top, is_of_leaders=len(lines) > MAX_CHART_LINES)


def turns_built(game: Game, turns: Sequence[Turn]) -> dict[int, int]:
    """Return the turn of each drawing, by cell. A drawing that is in no turn counts as setup."""
    turn_by_cell = dict.fromkeys(game.village.drawn(), rules.SETUP)
    for turn in turns:
        for cell in turn.built:
            if cell in turn_by_cell:
                turn_by_cell[cell] = turn.number
    return turn_by_cell


def slips_by_turn(result: Result) -> dict[int | None, list[Finding]]:
    """Return the sheet's slips by turn. The slips that name no turn are under `None`."""
    if not result.breakdown:
        return {}
    slips: dict[int | None, list[Finding]] = {}
    for slip in result.breakdown.slips:
        slips.setdefault(slip.turn, []).append(slip)
    return slips


@cache
def environment(lang: Lang, *more_templates: Path) -> Environment:
    """Return the environment for one language.

    The web page passes its own folders as `more_templates`, which are searched before ours.
    """

    def say(text: Text | str, /, **values: object) -> str:
        """Return a message in this language. Templates call this function as `t`.

        A string is the key of a message. A key without a dot, like "why", is short for "page.why".
        """
        if isinstance(text, str):
            key = text if "." in text else f"page.{text}"
            text = Text(key, **values)
        return unbroken(text.say(lang, on_page=True))

    jinja = Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.globals.update(
        t=say,
        lang=lang,
        max_pictures=slip_pictures.MAX_PICTURES_ON_A_PAGE,
        # These are whole modules.
        advice=coach_phrases,
        art=art,
        basis_notes=basis_notes,
        board=board,
        closing_words=closing_words,
        findings=findings,
        phrases=phrases,
        rulebook=taught_rules,
        rules=rules,
        standing=standings_phrases,
        symbols=symbols,
        turns_of_play=turn_instructions,
        # These are single functions.
        all_slip_pictures=slip_pictures.all_slip_pictures,
        charts=charts,
        correction=correction,
        only_cells=with_only_cells,
        outline_of=slip_pictures.outline_of,
        running_totals=running_totals,
        slip_picture=slip_pictures.slip_picture,
        slips_by_turn=slips_by_turn,
        summed_turns=summed_turns,
        turn_letters=turn_letters,
        turns_built=turns_built,
        winners=winners,
    )
    return jinja
