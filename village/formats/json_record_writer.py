"""Writing results as a game record, which is the JSON that `village score --json` prints.

Other programs read this format, so its keys keep their names and their order. `json_record_reader`
reads a record back, and scoring it again must give the same result.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from village.analysis.engine.coach import CoachedTurn, Coaching
from village.analysis.hindsight.best_change import Hindsight
from village.formats.corrections import correction, forgetting
from village.formats.version import RECORD_FORMAT
from village.game.board import CELL_NAMES, Group, Village, in_rows
from village.game.marks import ANY_TIME, Field, Game, Mark
from village.scoring.breakdown import Basis, Breakdown
from village.scoring.findings import Finding
from village.table import basis_notes
from village.table.asking.questions import Question, recall_answers, recall_text
from village.table.claims import Withheld
from village.table.ranking.pile_standings import pile_standings
from village.table.ranking.standings import Standing
from village.table.result import Result
from village.words import Lang

# A short item of a JSON list: 12, null, "B4", "HF..L." or [3, 5].
_SHORT_ITEM = r'(?:-?\d+|null|"[\w.?]{1,6}"|\[[\d, ]+\])'
# A list of short items with each item on a line of its own, as `json.dumps` indents it.
_LIST_OF_SHORT_ITEMS = re.compile(rf"\[\n\s*({_SHORT_ITEM}(?:,\n\s*{_SHORT_ITEM})*)\n\s*\]")


def record(results: list[Result], lang: Lang) -> dict[str, Any]:
    """Return the record of these results, with its messages in the language `lang`."""
    sheets = [_sheet(result, lang) for result in results]
    written: dict[str, Any] = {"format": RECORD_FORMAT, "sheets": sheets}
    pile = pile_standings(results)
    if pile.spans_games:
        written["standings"] = [_standing(line) for line in pile.lines]
    return written


def dumps(value: dict[str, Any]) -> str:
    """Return indented JSON in which each list of numbers or cells is on one line, for editing."""

    def on_one_line(match: re.Match[str]) -> str:
        items = " ".join(match[1].split())
        return f"[{items}]"

    text = json.dumps(value, indent=1)
    text = _LIST_OF_SHORT_ITEMS.sub(on_one_line, text)
    # Each roll is now on one line, so a second pass can join the list of rolls.
    text = _LIST_OF_SHORT_ITEMS.sub(on_one_line, text)
    return text + "\n"


def turn_letters(game: Game, breakdown: Breakdown) -> str:
    """Return a letter for each cell: its turn, "?" if its turn is unknown, or "." if it is empty.

    Where the player wrote no turn number, we fill one in only if the rest of the sheet proves it. A
    guess would be read back as a fact, and scoring the record again could then give another result.
    """
    may_fill_in = (
        breakdown.basis is Basis.TURNS and not breakdown.slips and not breakdown.lacks_dice
    )
    letters = ""
    for cell, project in enumerate(game.village.cells):
        turn = game.turns[cell]
        possible_turns = breakdown.turns_by_cell.get(cell, ())
        if project is None:
            letters += "."
        elif turn is not None:
            letters += str(turn)
        elif may_fill_in and len(possible_turns) == 1:
            letters += str(possible_turns[0])
        else:
            letters += "?"
    return letters


def answers_to(question: Question) -> list[str]:
    """Return each answer to a question as a correction.

    A question that the player must answer from memory also offers "I don't remember", at the end.
    """
    answers = [correction(question.mark, option) for option in question.options]
    if question.counted_turn is not None:
        answers.append(forgetting(question.counted_turn))
    return answers


def _standing(line: Standing[str]) -> dict[str, Any]:
    return {
        "player": line.player,
        "rank": line.rank,
        "games": line.games,
        "wins": line.wins,
        "points": line.points,
        "totals": [score and score.total for score in line.scores],
        "slips": [score and score.slips for score in line.scores],
        "settled": [score and score.is_exact for score in line.scores],
    }


def _sheet(result: Result, lang: Lang) -> dict[str, Any]:
    entry = result.entry
    game = result.game
    breakdown = result.breakdown
    if game is None or breakdown is None:
        return _failed_sheet(result, lang)

    sheet: dict[str, Any] = {
        "source": entry.source,
        "player": entry.player,
        "rolls": _rolls(game),
        "village": str(game.village).split(),
        "turns": in_rows(turn_letters(game, breakdown)),
        "written_scores": list(game.scores[1:]),
        "written_squares": game.squares,
        "written_total": game.total,
        "unsure": _unsure(result.questions),
        "status": result.status.value,
        "basis": breakdown.basis.value,
        "turn_scores": list(breakdown.turn_scores),
        "squares": breakdown.square_points,
        "total": breakdown.total,
        "total_range": breakdown.total_range and list(breakdown.total_range),
        "rank": result.rank,
        "doubts": _doubts(result, lang),
        "rule_breaks": _rule_breaks(breakdown, lang),
        "miscounts": [_finding(miscount, lang) for miscount in breakdown.miscounts],
        "notes": [note.say(lang) for note in basis_notes.remarks(result)],
        "breakdown": _turns(breakdown) if breakdown.order_is_known else None,
        "game": result.game_number,
        "estimate": _estimate(result),
        "likeliest_order": _likeliest_order(result),
        "recall": _recall(result, lang),
    }
    if windows := _windows(game):
        sheet["turn_windows"] = windows
    if result.hindsight:
        sheet["hindsight"] = _hindsight(result.hindsight)
    if result.copy_of:
        sheet["same_sheet_as"] = result.copy_of.entry.source
    sheet["inferred_rolls"] = list(result.inferred_rolls)
    sheet["own_total"] = result.own_total
    sheet["misunderstandings"] = _misunderstandings(breakdown, lang)
    if result.coaching:
        sheet["coach"] = _coach(result.coaching, lang)
    sheet["trusted_turns"] = list(result.trusted_turns)
    sheet["source_sheet"] = entry.place_in_file
    if entry.identity:
        sheet["sheet_id"] = entry.identity
    if entry.forgotten:
        sheet["forgotten_turns"] = sorted(entry.forgotten)
    if result.claims and result.claims.withheld is Withheld.HARD_TO_READ:
        sheet["hard_to_read"] = True
    return sheet


def _failed_sheet(result: Result, lang: Lang) -> dict[str, Any]:
    """Return the sheet for an input that could not be read.

    The main keys of a result are there with empty values, so that a program can use them on every
    sheet.
    """
    entry = result.entry
    assert entry.failure
    return {
        "source": entry.source,
        "player": entry.player,
        "status": result.status.value,
        "message": entry.failure.say(lang),
        "basis": None,
        "turn_scores": None,
        "squares": None,
        "total": None,
        "total_range": None,
        "rank": None,
        "doubts": [],
        "rule_breaks": [],
        "miscounts": [],
        "notes": [],
        "game": None,
        "estimate": None,
        "inferred_rolls": [],
        "own_total": None,
        "misunderstandings": [],
        "trusted_turns": [],
        "source_sheet": entry.place_in_file,
    }


def _rolls(game: Game) -> list[list[int] | None]:
    return [list(roll) if roll else None for roll in game.rolls]


def _cell_names(cells: Iterable[int]) -> list[str]:
    return [CELL_NAMES[cell] for cell in cells]


def _windows(game: Game) -> dict[str, list[int]]:
    """Return each cell's window, which is the first and last turn in which it may have been drawn.

    A cell that may have been drawn in any turn is left out. Windows come from photos that were
    taken during play, and from answers given from memory.
    """
    return {
        cell_name: list(window)
        for cell_name, window in zip(CELL_NAMES, game.windows, strict=True)
        if window != ANY_TIME
    }


def _unsure(questions: Iterable[Question]) -> list[list[str]]:
    """Return the options of each mark that is in doubt, so that the doubt can be read back.

    A player may draw a sign of their own, such as a star, in several cells, and we then ask only
    once what the sign means. But `json_record_reader` cannot tell which drawings look alike, so
    that question is written once for each of those cells.
    """
    unsure = []
    for question in questions:
        if question.on_order:
            continue
        alike_marks = [Mark(Field.DRAWING, cell) for cell in question.alike]
        for mark in (question.mark, *alike_marks):
            unsure.append([correction(mark, option) for option in question.options])
    return unsure


def _doubts(result: Result, lang: Lang) -> list[dict[str, Any]]:
    doubts = [_doubt_about_a_mark(question, lang) for question in result.questions]
    if doubt_about_the_player := _doubt_about_the_player(result, lang):
        doubts.insert(0, doubt_about_the_player)
    return doubts


def _doubt_about_a_mark(question: Question, lang: Lang) -> dict[str, Any]:
    mark = question.mark
    return {
        "kind": mark.field.value,
        "cell": mark.cell,
        "turn": mark.turn if question.counted_turn is None else question.counted_turn,
        "message": question.text.say(lang),
        "options": answers_to(question),
        "alike": _cell_names(question.alike),
    }


def _doubt_about_the_player(result: Result, lang: Lang) -> dict[str, Any] | None:
    """Return the question of whose sheet this is, if its copies came under several names.

    For example, one sheet may come once under the name Anna and once under the name Max. Anna's
    copy then gets the option `player=Max`. With that answer both copies have Max's name, so the
    sheet is his.
    """
    question = basis_notes.whose_question(result)
    if question is None:
        return None
    options = [
        f"player={claimant.name}"
        for claimant in result.claimants
        if result.file_label in claimant.other_copies
    ]
    return {
        "kind": "player",
        "cell": None,
        "turn": None,
        "message": question.say(lang),
        "options": options,
        "alike": [],
    }


def _finding(finding: Finding, lang: Lang) -> dict[str, Any]:
    written: dict[str, Any] = {
        "kind": finding.kind.value,
        "cell": finding.cell,
        "turn": finding.turn,
        "message": finding.text.say(lang),
    }
    if finding.suspects:
        written["likely_turns"] = list(finding.suspects)
    return written


def _rule_breaks(breakdown: Breakdown, lang: Lang) -> list[dict[str, Any]]:
    """Return an example of each misunderstanding that breaks a rule, and then the other breaks."""
    findings = [
        misunderstanding.example
        for misunderstanding in breakdown.misunderstandings
        if misunderstanding.breaks_a_rule
    ]
    findings.extend(breakdown.rule_breaks)
    return [_finding(finding, lang) for finding in findings]


def _misunderstandings(breakdown: Breakdown, lang: Lang) -> list[dict[str, Any]]:
    """Return an item for each rule that the player misunderstood.

    The item describes one example of the mistake. Only its `kind` differs from that example's, and
    names the misunderstanding.
    """
    misunderstandings = []
    for misunderstanding in breakdown.misunderstandings:
        written = _finding(misunderstanding.example, lang)
        written["kind"] = misunderstanding.kind.value
        misunderstandings.append(written)
    return misunderstandings


def _turns(breakdown: Breakdown) -> list[dict[str, Any]]:
    return [
        {
            "turn": turn.number,
            "row": None if turn.row is None else turn.row.name,
            "built": _cell_names(turn.built),
            "groups": [_group(group) for group in turn.groups],
        }
        for turn in breakdown.turns
    ]


def _group(group: Group) -> dict[str, Any]:
    return {
        "project": group.project.word,
        "cells": _cell_names(group.cells),
        "points": group.points,
    }


def _estimate(result: Result) -> dict[str, Any] | None:
    if not result.estimate:
        return None
    return {
        "total": result.estimate.total,
        "likely": list(result.estimate.likely),
        "chance_to_win": result.chance_to_win,
    }


def _likeliest_order(result: Result) -> dict[str, Any] | None:
    if not result.estimate:
        return None
    return _order(result.estimate.order, result.estimate.breakdown)


def _order(game: Game, breakdown: Breakdown) -> dict[str, Any]:
    """Return the order in which a village was built, and what each turn scores in that order."""
    return {
        "turns": in_rows(turn_letters(game, breakdown)),
        "turn_scores": list(breakdown.turn_scores),
    }


def _recall(result: Result, lang: Lang) -> dict[str, Any] | None:
    if not result.recall or not result.game:
        return None
    return {
        "turn": result.recall.turn,
        "message": recall_text(result.recall, result.game).say(lang),
        "options": [correction(mark, value) for mark, value in recall_answers(result.recall)],
    }


def _hindsight(hindsight: Hindsight) -> dict[str, Any]:
    best_change = None
    if change := hindsight.change:
        best_change = {
            "turn": change.turn,
            "from": correction(Mark(Field.DRAWING, change.cell), change.project),
            "to": correction(Mark(Field.DRAWING, change.to_cell), change.to_project),
            "gain": change.gain,
        }
    return {
        "village": str(hindsight.game.village).split(),
        **_order(hindsight.game, hindsight.breakdown),
        "total": hindsight.breakdown.total,
        "squares": hindsight.breakdown.square_points,
        "rolls": _rolls(hindsight.game),
        "best_change": best_change,
    }


def _coach(coaching: Coaching, lang: Lang) -> dict[str, Any]:
    return {
        "par": coaching.par,
        "luck": coaching.luck,
        "lost": coaching.lost,
        "turns": [_coached_turn(turn, lang) for turn in coaching.turns],
    }


def _coached_turn(turn: CoachedTurn, lang: Lang) -> dict[str, Any]:
    return {
        "turn": turn.number,
        "luck": turn.luck,
        "lost": turn.lost,
        "played": _new_drawings(turn, turn.played),
        "better": _new_drawings(turn, turn.best) if turn.lost else [],
        "reason": turn.reason and turn.reason.say(lang),
    }


def _new_drawings(turn: CoachedTurn, village: Village) -> list[dict[str, str]]:
    """Return the drawings that `village` has and that were not there before this turn."""
    drawings = []
    for cell in turn.new_cells(village):
        if project := village.cells[cell]:
            drawings.append({"cell": CELL_NAMES[cell], "project": project.word})
    return drawings
