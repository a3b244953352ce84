"""How often a simulated photo gives the right total, by writers and seeds kept out of training."""

from __future__ import annotations

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from training.benchmarks.scenes import ROWS, Scene, scene
from training.simulator.library import Split
from training.workspace import arguments, library
from village.companion.entry import Result, Status
from village.companion.inputs import entries_of
from village.companion.table import score_table
from village.scanner.marks import Marks
from village.scoring.board import CELL_NAMES, PROJECTS
from village.scoring.game import Game

MAX_ANSWERS = 8
CLASSES = {"drawings": "HFLS.?", "digits": "0123456789.?"}


@dataclass
class Verdict:
    outcome: str
    # Doubts listed at first, and answers needed when they are asked one at a time.
    listed: int = 0
    answers: int = 0
    right_in_the_end: bool = False
    blamed: bool = False
    # Counts by (kind of mark, before or after the rules, truth, reading).
    confusions: Counter[tuple[str, str, str, str]] = field(default_factory=Counter)


def letters_of(game: Game) -> dict[str, str]:
    """What is in each field of the layout, with `.` for a blank box."""
    numbers = {f"turn.{name}": (turn, 1) for name, turn in zip(CELL_NAMES, game.turns, strict=True)}
    for turn, roll in enumerate(game.rolls):
        numbers |= {f"die.{turn}.{die + 1}": (roll[die] if roll else None, 1) for die in (0, 1)}
    numbers |= {f"score.{turn}": (score, 2) for turn, score in enumerate(game.scores) if turn}
    numbers |= {"squares": (game.squares, 2), "total": (game.total, 3)}
    return {
        name: ("" if number is None else str(number)).rjust(width, ".") for name, (number, width) in numbers.items()
    }


def _confusions(written: Game, marks: Marks, read: Game) -> Counter[tuple[str, str, str, str]]:
    counts: Counter[tuple[str, str, str, str]] = Counter()
    for truth, odds, after in zip(written.village.cells, marks.drawings, read.village.cells, strict=True):
        letter = truth.value if truth else "."
        counts["drawings", "before", letter, CLASSES["drawings"][np.argmax(odds)]] += 1
        counts["drawings", "after", letter, after.value if after in PROJECTS and after else "."] += 1
    truths, afters = letters_of(written), letters_of(read)
    for name, boxes in marks.digits.items():
        for letter, odds, figure in zip(truths[name], boxes, afters[name], strict=False):
            counts["digits", "before", letter, CLASSES["digits"][np.argmax(odds)]] += 1
            counts["digits", "after", letter, figure] += 1
    return counts


def _outcome(result: Result, shown: Scene) -> str:
    assert result.breakdown
    if shown.slip is not None:
        if CELL_NAMES[shown.slip] in [found.cell for found in result.breakdown.rule_breaks]:
            return "named"
        return "hidden" if result.status is Status.SCORED else "asked"
    if result.status is Status.SCORED:
        return "right" if result.total == shown.truth.total else "silently wrong"
    return "asked"


def judge(shown: Scene) -> Verdict:
    """Score the photo, then answer its questions truthfully, one at a time."""
    entries = entries_of(shown.jpeg, "photo.jpg")
    entries[0].answers |= shown.given
    result = score_table(entries)[0]
    if not (result.game and result.breakdown and result.marks):
        return Verdict("refused")
    verdict = Verdict(_outcome(result, shown), len(result.questions))
    verdict.confusions = _confusions(shown.written, result.marks, result.game)
    faults = len(result.breakdown.rule_breaks) > (shown.slip is not None) or bool(result.breakdown.miscounts)
    verdict.blamed = faults and not result.questions
    while result.questions and verdict.answers < MAX_ANSWERS:
        mark = result.questions[0].mark
        entries[0].answers[mark] = shown.truth.marks()[mark]
        verdict.answers += 1
        result = score_table(entries)[0]
    verdict.right_in_the_end = result.total == shown.truth.total and not result.questions
    return verdict


def _run(data: Path, split: Split, row: str, seed: int) -> Verdict:
    cv2.setNumThreads(1)
    return judge(scene(row, seed, library(data, split), split))


def summary(row: str, verdicts: list[Verdict]) -> str:
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    asked = [verdict for verdict in verdicts if verdict.outcome == "asked"]
    shares = ", ".join(f"{outcome} {count} ({count / len(verdicts):.1%})" for outcome, count in outcomes.most_common())
    return (
        f"{row}, {len(verdicts)} sheets: {shares}\n"
        f"  of those asked, sheets by answers needed: {dict(sorted(Counter(v.answers for v in asked).items()))},"
        f" by doubts listed: {dict(sorted(Counter(v.listed for v in asked).items()))},"
        f" right once answered: {sum(v.right_in_the_end for v in asked)}\n"
        f"  a misread put to the player with no question: {sum(v.blamed for v in verdicts)}"
    )


def confusion_table(kind: str, counts: Counter[tuple[str, str, str, str]]) -> str:
    """Markdown. Each cell is the count before the rules' help, then after it where that differs."""
    classes = CLASSES[kind]

    def cell(truth: str, read: str) -> str:
        before, after = (counts[kind, stage, truth, read] for stage in ("before", "after"))
        return f"{before} → {after}" if before != after else str(before or "")

    total = sum(count for key, count in counts.items() if key[:2] == (kind, "before"))
    right = [sum(counts[kind, stage, c, c] for c in classes) / total for stage in ("before", "after")]
    rows = [f"| `{truth}` | {' | '.join(cell(truth, read) for read in classes)} |" for truth in classes[:-1]]
    header = f"| true, read as | {' | '.join(f'`{c}`' for c in classes)} |\n|{'---|' * (len(classes) + 1)}"
    return "\n".join(
        [f"\n{kind}: {total} marks, {right[0]:.2%} right before the rules, {right[1]:.2%} after\n", header, *rows]
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"any of: {' '.join(ROWS)}")
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    parser.add_argument("--sheets", type=int, help="sheets a row, in place of the usual number")
    options = parser.parse_args()
    library(options.data, options.split)
    with ProcessPoolExecutor() as pool:
        for row in options.rows:
            seeds = range(options.sheets or ROWS[row][1])
            verdicts = list(pool.map(partial(_run, options.data, options.split, row), seeds))
            print(summary(row, verdicts), flush=True)
            for kind in CLASSES if row == "kitchen" else ():
                print(confusion_table(kind, sum((verdict.confusions for verdict in verdicts), Counter())), flush=True)


if __name__ == "__main__":
    main()
