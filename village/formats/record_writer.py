"""Writing a game record: the JSON edge on the way out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from village.analysis.engine.coach import CoachedTurn, Coaching
from village.analysis.hindsight.best_change import Hindsight
from village.formats.corrections import correction, forgetting
from village.formats.version import RECORD_FORMAT
from village.game.board import CELL_NAMES, Village, in_rows
from village.game.marks import ANY_TIME, Field, Game, Mark
from village.scoring.breakdown import Basis, Breakdown
from village.scoring.findings import Finding
from village.table import basis_notes
from village.table.asking.questions import Question, recall_answers, recall_text
from village.table.claims import Withheld
from village.table.result import Result
from village.words import Lang


def record(results: list[Result], lang: Lang) -> dict[str, Any]:
    return {"format": RECORD_FORMAT, "sheets": [_sheet(result, lang) for result in results]}


def dumps(value: dict[str, Any]) -> str:
    """Indented, with each list of numbers or cells on one line, so that it is easy to edit."""
    text = json.dumps(value, indent=1)
    item = r'(?:-?\d+|null|"[\w.?]{1,6}"|\[[\d, ]+\])'
    for _ in range(2):
        text = re.sub(
            rf"\[\n\s*({item}(?:,\n\s*{item})*)\n\s*\]",
            lambda found: f"[{' '.join(found[1].split())}]",
            text,
        )
    return text + "\n"


def turn_letters(game: Game, breakdown: Breakdown) -> str:
    """A missing turn number is filled in only where the evidence fixes it, so that rescoring changes nothing."""
    deduced = breakdown.basis is Basis.TURNS and not breakdown.slips and not breakdown.lacks_dice
    letters = ""
    for cell, (project, turn) in enumerate(zip(game.village.cells, game.turns, strict=True)):
        options = breakdown.turns_by_cell.get(cell, ())
        if turn is None and deduced and len(options) == 1:
            turn = options[0]
        letters += "." if project is None else "?" if turn is None else str(turn)
    return letters


def _sheet(result: Result, lang: Lang) -> dict[str, Any]:
    entry, game, breakdown = result.entry, result.game, result.breakdown
    sheet: dict[str, Any] = {"source": entry.source, "player": entry.player}
    if game is None or breakdown is None:
        assert entry.failure
        sheet |= {"status": result.status.value, "message": entry.failure.say(lang)}
        unknown = dict.fromkeys(("basis", "turn_scores", "squares", "total", "total_range", "rank"))
        lists: dict[str, Any] = {"doubts": [], "rule_breaks": [], "miscounts": [], "notes": []}
        later: dict[str, Any] = {"inferred_rolls": [], "own_total": None, "misunderstandings": []}
        later |= {"trusted_turns": [], "source_sheet": entry.place_in_file}
        return sheet | unknown | lists | {"game": None, "estimate": None} | later

    def finding(found: Finding) -> dict[str, Any]:
        about = {
            "kind": found.kind.value,
            "cell": found.cell,
            "turn": found.turn,
            "message": found.text.say(lang),
        }
        return about | {"likely_turns": list(found.suspects)} if found.suspects else about

    doubts = [
        {
            "kind": question.mark.field.value,
            "cell": question.mark.cell,
            "turn": question.mark.turn if question.counted_turn is None else question.counted_turn,
            "message": question.text.say(lang),
            "options": answers_to(question),
            "alike": [CELL_NAMES[cell] for cell in question.alike],
        }
        for question in result.questions
    ]
    built_otherwise = [
        found.example for found in breakdown.misunderstandings if found.breaks_a_rule
    ]
    return sheet | {
        "rolls": [roll and list(roll) for roll in game.rolls],
        "village": str(game.village).split(),
        "turns": in_rows(turn_letters(game, breakdown)),
        "written_scores": list(game.scores[1:]),
        "written_squares": game.squares,
        "written_total": game.total,
        "unsure": list(_unsure(result.questions)),
        "status": result.status.value,
        "basis": breakdown.basis.value,
        "turn_scores": list(breakdown.turn_scores),
        "squares": breakdown.square_points,
        "total": breakdown.total,
        "total_range": breakdown.total_range and list(breakdown.total_range),
        "rank": result.rank,
        "doubts": [*_whose(result, lang), *doubts],
        "rule_breaks": [finding(found) for found in (*built_otherwise, *breakdown.rule_breaks)],
        "miscounts": [finding(found) for found in breakdown.miscounts],
        "notes": [note.say(lang) for note in basis_notes.remarks(result)],
        "breakdown": _turns(breakdown) if breakdown.order_is_known else None,
        "game": result.game_number,
        "estimate": _estimate(result),
        "likeliest_order": result.estimate
        and _order(result.estimate.order, result.estimate.breakdown),
        "recall": _recall(result, lang),
        **_windows(game),
        **({"hindsight": _hindsight(result.hindsight)} if result.hindsight else {}),
        **({"same_sheet_as": result.copy_of.entry.source} if result.copy_of else {}),
        "inferred_rolls": list(result.inferred_rolls),
        "own_total": game.own_total,
        "misunderstandings": [
            finding(one.example) | {"kind": one.kind.value} for one in breakdown.misunderstandings
        ],
        **({"coach": _coach(result.coaching, lang)} if result.coaching else {}),
        "trusted_turns": list(result.trusted_turns),
        "source_sheet": entry.place_in_file,
        **({"sheet_id": entry.identity} if entry.identity else {}),
        **({"forgotten_turns": sorted(entry.forgotten)} if entry.forgotten else {}),
        **(
            {"hard_to_read": True}
            if result.claims and result.claims.withheld is Withheld.HARD_TO_READ
            else {}
        ),
    }


def answers_to(question: Question) -> list[str]:
    """Each answer as a correction. A question from memory ends with "I don't remember"."""
    answers = [correction(question.mark, option) for option in question.options]
    return (
        answers if question.counted_turn is None else [*answers, forgetting(question.counted_turn)]
    )


def _whose(result: Result, lang: Lang) -> list[dict[str, Any]]:
    """Giving this copy another claimant's name settles that the sheet is theirs."""
    question = basis_notes.whose_question(result)
    if question is None:
        return []
    options = [
        f"player={claimant.name}"
        for claimant in result.claimants
        if result.file_label in claimant.other_copies
    ]
    about = {"kind": "player", "cell": None, "turn": None}
    return [about | {"message": question.say(lang), "options": options, "alike": []}]


def _coach(coaching: Coaching, lang: Lang) -> dict[str, Any]:
    def drawings(turn: CoachedTurn, village: Village) -> list[dict[str, str]]:
        projects = {cell: village.cells[cell] for cell in turn.new_cells(village)}
        return [
            {"cell": CELL_NAMES[cell], "project": project.word}
            for cell, project in projects.items()
            if project
        ]

    turns = [
        {
            "turn": turn.number,
            "luck": turn.luck,
            "lost": turn.lost,
            "played": drawings(turn, turn.played),
            "better": drawings(turn, turn.best) if turn.lost else [],
            "reason": turn.reason and turn.reason.say(lang),
        }
        for turn in coaching.turns
    ]
    return {"par": coaching.par, "luck": coaching.luck, "lost": coaching.lost, "turns": turns}


def _estimate(result: Result) -> dict[str, Any] | None:
    if not result.estimate:
        return None
    return {
        "total": result.estimate.total,
        "likely": list(result.estimate.likely),
        "chance_to_win": result.chance_to_win,
    }


def _order(game: Game, breakdown: Breakdown) -> dict[str, Any]:
    return {
        "turns": in_rows(turn_letters(game, breakdown)),
        "turn_scores": list(breakdown.turn_scores),
    }


def _recall(result: Result, lang: Lang) -> dict[str, Any] | None:
    if not (result.recall and result.game):
        return None
    options = [correction(*answer) for answer in recall_answers(result.recall)]
    return {
        "turn": result.recall.turn,
        "message": recall_text(result.recall, result.game).say(lang),
        "options": options,
    }


def _windows(game: Game) -> dict[str, Any]:
    """Only for a sheet that was photographed during play, or whose player answered from memory."""
    known = {
        name: list(window)
        for name, window in zip(CELL_NAMES, game.windows, strict=True)
        if window != ANY_TIME
    }
    return {"turn_windows": known} if known else {}


def _hindsight(found: Hindsight) -> dict[str, Any]:
    change = found.change
    return {
        "village": str(found.game.village).split(),
        **_order(found.game, found.breakdown),
        "total": found.breakdown.total,
        "squares": found.breakdown.square_points,
        "rolls": [roll and list(roll) for roll in found.game.rolls],
        "best_change": change
        and {
            "turn": change.turn,
            "from": correction(Mark(Field.DRAWING, change.cell), change.project),
            "to": correction(Mark(Field.DRAWING, change.to_cell), change.to_project),
            "gain": change.gain,
        },
    }


def _unsure(questions: Iterable[Question]) -> Iterator[list[str]]:
    """A record does not say which drawings are alike, so a question about a sign stays open in each of its cells."""
    for question in questions:
        for mark in (
            ()
            if question.on_order
            else (question.mark, *(Mark(Field.DRAWING, c) for c in question.alike))
        ):
            yield [correction(mark, option) for option in question.options]


def _turns(breakdown: Breakdown) -> list[dict[str, Any]]:
    return [
        {
            "turn": turn.number,
            "row": None if turn.row is None else turn.row.name,
            "built": [CELL_NAMES[cell] for cell in turn.built],
            "groups": [
                {
                    "project": group.project.word,
                    "cells": [CELL_NAMES[cell] for cell in group.cells],
                    "points": group.points,
                }
                for group in turn.groups
            ],
        }
        for turn in breakdown.turns
    ]
