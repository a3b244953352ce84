"""Scoring the sheets of one table: their statuses, their questions and their ranks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from village.companion.dicepool import DicePool
from village.companion.entry import Entry, Question, Result, Status, short
from village.companion.questions import question_for, value_text
from village.scanner.marks import Scan
from village.scanner.reconstruct import Reading
from village.scanner.weights import plainly_read
from village.scoring.breakdown import Breakdown
from village.scoring.findings import when
from village.scoring.game import Field, Mark
from village.scoring.rules import LAST_TURN, SETUP, Roll
from village.words import Text, listing

# With more doubts than this, a better photo is quicker than answering them.
FEW_DOUBTS = 3
# With more rule breaks than this the dice are suspect, and asking about the order would not help.
MANY_BREAKS = 4


def score_table(entries: list[Entry], separate: bool = False) -> list[Result]:
    """A result for each entry, in order. With `separate`, the sheets share no dice and each ranks alone."""
    readable = [entry for entry in entries if not isinstance(entry.content, Text)]
    pool = DicePool(readable) if len(readable) > 1 and not separate else None
    results = [_result(entry, pool) for entry in entries]
    return [
        replace(result, label=label, rank=_rank(result, [result] if separate else results))
        for result, label in zip(results, labels(entries), strict=True)
    ]


def labels(entries: list[Entry]) -> list[str]:
    """A name for each sheet that no other has: its player, or its file, numbered if need be."""
    names = [short(entry.player or PurePath(entry.source).name or entry.source) for entry in entries]
    counts, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = f"{name}#{seen[name]}" if counts[name] > 1 else name
    return names


def _result(entry: Entry, pool: DicePool | None) -> Result:
    if isinstance(entry.content, Text):
        return Result(entry, Status.ERROR)
    reading = pool.reading(entry) if pool else entry.reading()
    game, breakdown = reading.game, entry.score(reading.game)
    questions = [question_for(doubt.mark, doubt.options) for doubt in reading.doubts]
    if pool and pool.includes(entry):
        questions += _dice_questions(entry, reading, pool)

    if breakdown.missing_rolls or breakdown.last_turn < LAST_TURN:
        status = Status.INCOMPLETE
    elif questions or breakdown.rule_breaks or breakdown.audit_failed or not breakdown.exhaustive:
        status = Status.REVIEW
    else:
        status = Status.RANGE if breakdown.total is None else Status.SCORED
    order_matters = breakdown.total is None or breakdown.audit_failed
    if breakdown.question is not None and order_matters and len(breakdown.rule_breaks) <= MANY_BREAKS:
        mark, turns = Mark(Field.TURN, breakdown.question), breakdown.turns_by_cell[breakdown.question]
        if mark not in [question.mark for question in questions] and game.turns[mark.at] is None:
            questions.append(replace(question_for(mark, tuple(sorted(turns))), on_order=True))

    notes = [*_explanations(breakdown), *_differences(entry)]
    for mark, ink in reading.overruled:
        notes.append(
            Text(f"report.overruled_{mark.field}", cell=mark.cell, when=when(mark.at), ink=ink, read=game.marks()[mark])
        )
    if pool and pool.several_games:
        notes.append(Text("report.several_games"))
    marks = None
    if isinstance(entry.content, Scan):
        marks = entry.content.ways_up[reading.way_up]
        if entry.content.advice and (reading.doubts or breakdown.missing_rolls):
            notes.append(entry.content.advice)
        elif len(reading.doubts) > FEW_DOUBTS:
            notes.append(Text("error.advice_general"))
    return Result(entry, status, game, breakdown, tuple(questions), tuple(notes), marks)


def _dice_questions(entry: Entry, reading: Reading, pool: DicePool) -> Iterator[Question]:
    doubted = {doubt.mark for doubt in reading.doubts}
    for turn, roll in enumerate(reading.game.rolls):
        mark, rivals = Mark(Field.ROLL, turn), pool.rivals(turn, roll)
        if rivals and mark not in entry.answers and mark not in doubted:
            text = Text("report.ask_table_roll", when=when(turn), own=roll, others=listing(rivals, "game.or"))
            yield Question(mark, (roll, *rivals), text)


def _explanations(breakdown: Breakdown) -> Iterator[Text]:
    missing = breakdown.missing_rolls
    if missing:
        yield (
            Text("report.no_dice")
            if len(missing) == breakdown.last_turn
            else Text("report.some_dice", turns=listing(missing))
        )
    if breakdown.last_turn < LAST_TURN:
        yield Text("report.unfinished", turn=breakdown.last_turn)
    if len(breakdown.rule_breaks) > MANY_BREAKS:
        yield Text("report.many_breaks")
    elif not breakdown.exhaustive:
        yield Text("report.search_limit")


def _differences(entry: Entry) -> Iterator[Text]:
    """Where given dice or scores replace something else that is plainly on the sheet."""
    if isinstance(entry.content, Text) or not entry.answers:
        return
    content = entry.content
    on_sheet = plainly_read(content.ways_up[0]) if isinstance(content, Scan) else content.marks()
    for mark, given in entry.answers.items():
        own = on_sheet.get(mark)
        if mark == Mark(Field.ROLL, SETUP) and own and not given:
            yield Text("report.setup_dropped", own=own)
        if mark.field in (Field.ROLL, Field.SCORE) and own is not None and given is not None:
            same = (
                own.ordered() == given.ordered() if isinstance(own, Roll) and isinstance(given, Roll) else own == given
            )
            if not same:
                yield Text(
                    f"report.replaced_{mark.field}",
                    when=when(mark.at),
                    own=value_text(mark, own),
                    given=value_text(mark, given),
                )


def _rank(result: Result, rivals: list[Result]) -> int | None:
    """Equal totals share a rank. It is open if another sheet's range could put that sheet above or below."""
    own = result.bounds
    if own is None:
        return None
    others = [other.bounds for other in rivals if other is not result and other.bounds]
    surely, possibly = sum(low > own[1] for low, _ in others), sum(high > own[0] for _, high in others)
    return surely + 1 if surely == possibly and (result.total is not None or others) else None
