"""How often a simulated photo gives the right total, by writers, shapes and seeds kept out of training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from training.benchmarks.scenes import ROWS, Scene, scene
from training.simulator.library import Split
from training.simulator.memory import truthful_answer
from training.simulator.printer import Printing, Toner
from training.workspace import arguments, library
from village.formats.input_entries import entries_of
from village.game.marks import Field, Game, Value
from village.game.rule_variants import Building, Counting
from village.game.rules import TURNS, Roll
from village.reading.mark_classes import Figure
from village.reading.scan import View
from village.reading.sheet_reading import Answers, RollCosts
from village.scanner.decode.photo_file import open_pictures
from village.scanner.dice_list import read_dice_list
from village.scoring.breakdown import Breakdown, score_game
from village.sheet.printed_layouts import CURRENT_LAYOUT, LAYOUTS
from village.table.claims import Status
from village.table.dice.listed_dice import settled_rolls
from village.table.entry import Entry
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.table_scoring import score_table
from village.terminal.options import roll_answers
from village.tuning import tune_process
from village.words import VillageError

MAX_ANSWERS = 8
# A letter for each `Shape`. A bare X is counted as the square that it is in the kitchen row.
SHAPE_LETTERS = "HFLS.?S??"


class Outcome(StrEnum):
    RIGHT = "right"
    ASKED = "asked"
    REFUSED = "refused"
    # A slip that the player did not make, with no question about what the sheet says.
    ACCUSED = "accused"
    SILENTLY_WRONG = "silently wrong"
    # For a player who did slip: it is reported as it would be for the game typed in, or the sheet passes without it.
    NAMED = "named"
    HIDDEN = "hidden"
    # Told of a misunderstanding that the player does not have.
    MISJUDGED = "misjudged"
    # A misunderstanding that is reported only as separate slips.
    AS_SLIPS = "as slips"


WORTH_A_LOOK = (Outcome.REFUSED, Outcome.ACCUSED, Outcome.SILENTLY_WRONG, Outcome.HIDDEN, Outcome.MISJUDGED)


@dataclass
class Verdict:
    outcome: Outcome
    # The answers needed when the questions are asked one at a time, and whether the total is then right.
    answers: int = 0
    right_in_the_end: bool = False
    # By kind of mark: how many there are, how many the networks alone got right, and how many the reading did.
    marks: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The set that its real cells are from, if it has any.
    source: str = ""


def _figures(value: Value, places: int) -> list[int]:
    digits = list(value) if isinstance(value, Roll) else [] if value is None else [int(d) for d in str(value)]
    return [Figure.BLANK] * (places - len(digits)) + digits


def _marks_right(written: Game, view: View, read: Game) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    readings = read.marks()
    for mark, truth in written.marks().items():
        if mark.field is Field.DRAWING:
            project = written.village.cells[mark.at]
            seen_right = SHAPE_LETTERS[np.argmax(view.drawings[mark.at].probabilities)] == (
                project.value if project else "."
            )
        elif truth is not None and mark in view.figures:
            figures = view.figures[mark]
            seen_right = [np.argmax(seen.probabilities) for seen in figures] == _figures(truth, len(figures))
        else:
            continue
        stages = {"marks": True, "alone": seen_right, "read": readings[mark] == truth}
        counts.update({(mark.field.value, stage): int(right) for stage, right in stages.items()})
    return counts


def slip_places(breakdown: Breakdown) -> set[tuple[str | None, int | None]]:
    return {(found.cell, found.turn) for found in breakdown.slips}


def outcome_of(result: Result, shown: Scene) -> Outcome:
    if not result.breakdown:
        return Outcome.REFUSED
    named = [found.kind for found in result.breakdown.misunderstandings]
    if shown.misunderstood:
        return _outcome_of_misunderstanding(result, shown, named)
    if named and not shown.slipped:
        return Outcome.MISJUDGED
    found, made = slip_places(result.breakdown), slip_places(score_game(shown.written)) if shown.slipped else set()
    in_doubt = any(not question.on_order for question in result.questions)
    if made and made <= found and (in_doubt or made == found):
        return Outcome.NAMED
    if result.status is Status.SCORED and shown.slipped and not found:
        return Outcome.HIDDEN
    if result.status is Status.SCORED and result.total != shown.truth.total:
        return Outcome.SILENTLY_WRONG
    if found and not in_doubt:
        return Outcome.ACCUSED
    if shown.has_no_total and not in_doubt:
        assert result.game
        return Outcome.RIGHT if result.game.village == shown.written.village else Outcome.SILENTLY_WRONG
    return Outcome.RIGHT if result.status is Status.SCORED else Outcome.ASKED


def _outcome_of_misunderstanding(result: Result, shown: Scene, named: list[Building | Counting]) -> Outcome:
    """It is named if nothing else is blamed or asked, and the total is as drawn; or with no turn numbers, in range."""
    assert result.breakdown
    low, high = result.bounds or (0, -1)
    has_total = low <= (shown.truth.total or 0) <= high and (low == high or not any(shown.written.turns))
    if named and named != [shown.misunderstood]:
        return Outcome.MISJUDGED
    if any(not question.on_order or question.counted_turn for question in result.questions):
        return Outcome.ASKED
    if named and has_total and len(result.breakdown.slips) == 1:
        return Outcome.NAMED
    if result.status is Status.SCORED and not has_total:
        return Outcome.SILENTLY_WRONG if result.breakdown.slips else Outcome.HIDDEN
    return Outcome.AS_SLIPS if result.breakdown.slips else Outcome.HIDDEN


def dice_lists_in(shown: Scene) -> tuple[RollCosts, ...]:
    """Returns each way to read the scene's photo of a list of dice, or nothing if it has no such photo."""
    if not shown.dice_photo:
        return ()
    return tuple(listed.rolls for listed in read_dice_list(open_pictures(shown.dice_photo, "dice.jpg")[0]))


def with_given_dice(entry: Entry, given: Answers, dice_lists: Sequence[RollCosts], reader: Reader) -> Entry:
    """Returns the entry with what was typed beside its photo, or with the dice from a photographed list."""
    if dice_lists:
        # A list that is refused leaves the sheet without dice.
        with suppress(VillageError):
            return entry.answered(roll_answers(settled_rolls(dice_lists, [entry], reader)))
    return entry.answered(given)


def judged_on_reading(entry: Entry, shown: Scene) -> Entry:
    """A player who made no slip remembers no turn, so that every question counted here is about our reading.

    `training.benchmarks.claims` measures how often such a player is asked about a turn from memory.
    """
    return entry if shown.slipped or shown.misunderstood else replace(entry, forgotten=frozenset(TURNS))


def judge(shown: Scene, entry: Entry | None = None) -> Verdict:
    """Score the photo, then answer its questions truthfully, one at a time. `entry` is the photo, already scanned."""
    reader = Reader()
    entry = entry or entries_of(shown.jpeg, "photo.jpg")[0]
    entry = with_given_dice(entry, shown.given, dice_lists_in(shown), reader)
    entry = judged_on_reading(entry, shown)
    (result,) = score_table([entry], reader=reader)
    verdict = Verdict(outcome_of(result, shown), source=shown.source)
    if result.game and result.view:
        verdict.marks = _marks_right(shown.written, result.view, result.game)
    while verdict.outcome is Outcome.ASKED and not shown.slipped and result.questions and verdict.answers < MAX_ANSWERS:
        question = result.questions[0]
        truth = shown.written if shown.misunderstood and not question.on_order else shown.truth
        entry = entry.answered({question.mark: truthful_answer(question, truth)})
        verdict.answers += 1
        (result,) = score_table([entry], reader=reader)
    verdict.right_in_the_end = result.total == shown.truth.total and not result.questions
    return verdict


def _run(data: Path, split: Split, printing: Printing, row: str, seed: int) -> Verdict:
    cv2.setNumThreads(1)
    return judge(scene(row, seed, library(data, split), split, printing))


def summary(row: str, verdicts: list[Verdict]) -> str:
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    shares = ", ".join(f"{outcome} {count} ({count / len(verdicts):.1%})" for outcome, count in outcomes.most_common())
    answered = [verdict for verdict in verdicts if verdict.answers]
    needed = dict(sorted(Counter(verdict.answers for verdict in answered).items()))
    ends = f"; sheets by answers needed {needed}, then right {sum(verdict.right_in_the_end for verdict in answered)}"
    seeds = [f"{seed} ({verdict.outcome})" for seed, verdict in enumerate(verdicts) if verdict.outcome in WORTH_A_LOOK]
    look_at = f"; see {', '.join(seeds)}" if seeds and not row.startswith(" ") else ""
    return f"{row}, {len(verdicts)} sheets: {shares}{ends if answered else ''}{look_at}"


def mark_by_mark(verdicts: list[Verdict]) -> str:
    counts = sum((verdict.marks for verdict in verdicts), Counter())
    lines = []
    for kind in (kind for kind in Field if counts[kind, "marks"]):
        alone, read = (counts[kind, stage] / counts[kind, "marks"] for stage in ("alone", "read"))
        lines.append(f"  {kind}: {counts[kind, 'marks']} marks, {alone:.2%} right alone, {read:.2%} as read")
    return "\n".join(lines)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"any of: {' '.join(ROWS)}")
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    parser.add_argument("--sheets", type=int, help="sheets a row, in place of the usual number")
    parser.add_argument("--layout", type=int, choices=LAYOUTS, default=CURRENT_LAYOUT.version, help="of our sheet")
    parser.add_argument("--toner", type=Toner, choices=list(Toner), default=Toner.EITHER, help="how it is printed")
    options = parser.parse_args()
    printing = Printing(LAYOUTS[options.layout], options.toner)
    library(options.data, options.split)
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        for row in options.rows:
            run = partial(_run, options.data, options.split, printing, row)
            verdicts = list(pool.map(run, range(options.sheets or ROWS[row].sheets)))
            print(summary(row, verdicts), flush=True)
            for source in sorted({verdict.source for verdict in verdicts} - {""}):
                print(summary(f"  {source}", [verdict for verdict in verdicts if verdict.source == source]))
            if row in ("ink", "kitchen"):
                print(mark_by_mark(verdicts), flush=True)


if __name__ == "__main__":
    main()
