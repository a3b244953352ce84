"""The questions that a sheet raises, in a player's words."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from village.analysis.estimate.total_estimate import Recall
from village.game.board import CELL_NAMES, Project
from village.game.marks import Field, Game, Mark, Value, Window
from village.game.rules import BONUS, SETUP, Roll
from village.reading.mark_classes import Cover
from village.reading.sheet_reading import Doubt, Habit, Reading
from village.scoring.breakdown import Breakdown
from village.scoring.findings import Slip, one, when
from village.table.dice.dice_pool import DicePool
from village.table.entry import Entry
from village.words import Text, listing


@dataclass(frozen=True)
class Question:
    """A mark that a person should settle, and its likely values."""

    mark: Mark
    options: tuple[Value, ...]
    text: Text
    # True if it is about how the game went, and not about what the sheet says.
    on_order: bool = False
    # Other cells drawn with the same sign, which the same answer settles.
    alike: tuple[int, ...] = ()
    # For "When you counted turn 5, was this house already there?", that turn. The options are then yes and no.
    counted_turn: int | None = None
    # True if we ask only because first place could depend on the answer.
    decides_the_winner: bool = False


def value_text(mark: Mark, value: Value) -> Text:
    if mark.field is Field.DRAWING:
        return one(value if isinstance(value, Project) else None)
    if isinstance(value, Window):
        return Text("report.between_turns", first=value.first, last=value.last)
    return Text("report.blank") if value is None else Text("game.plain", text=value)


def _choices(mark: Mark, options: tuple[Value, ...]) -> Text:
    return listing([value_text(mark, option) for option in options], "game.or")


def about_marks(reading: Reading, covers: Mapping[Mark, Cover]) -> list[Question]:
    questions = []
    for doubt in reading.doubts:
        text = _wording(doubt, reading)
        if doubt.mark in covers and not doubt.alike:
            text = Text("report.ask_hidden", question=text, cover=covers[doubt.mark].text)
        questions.append(Question(doubt.mark, doubt.options, text, alike=doubt.alike))
    return questions


def _wording(doubt: Doubt, reading: Reading) -> Text:
    mark, likeliest = doubt.mark, doubt.options[0]
    if doubt.alike:
        cells = listing(CELL_NAMES[cell] for cell in sorted((mark.at, *doubt.alike)))
        name = Text(
            f"report.your_{likeliest.word}s"
            if isinstance(likeliest, Project)
            else "report.your_unused"
        )
        return Text("report.ask_legend", name=name, cells=cells, cell=mark.cell)
    running = mark.field is Field.SCORE and Habit.RUNNING_TOTALS in reading.habits
    key = "report.ask_gain" if running else f"report.ask_{mark.field}"
    return Text(key, cell=mark.cell, when=when(mark.at), choices=_choices(mark, doubt.options))


def about_table_dice(entry: Entry, reading: Reading, pool: DicePool) -> list[Question]:
    """Rolls on this sheet that as many other sheets contradict."""
    questions, doubted = [], {doubt.mark for doubt in reading.doubts}
    for turn, roll in enumerate(reading.game.rolls):
        mark, rivals = Mark(Field.ROLL, turn), pool.rivals(turn, roll)
        if rivals and mark not in entry.answers and mark not in doubted:
            text = Text(
                "report.ask_table_roll",
                when=when(turn),
                own=roll,
                others=listing(rivals, "game.or"),
            )
            questions.append(Question(mark, (roll, *rivals), text))
    return questions


def about_disputed_answer(mark: Mark, entry: Entry, reading: Reading) -> Question:
    """For a turn number from memory, which the reading has left out."""
    answer = entry.answers[mark]
    assert isinstance(answer, int)
    others = sorted(
        turn for turn in reading.breakdown.turns_by_cell.get(mark.at, ()) if turn != answer
    )
    return Question(mark, (None, *others), Text("report.ask_disputed", cell=mark.cell, turn=answer))


def about_order(game: Game, breakdown: Breakdown, settled: Collection[Mark]) -> list[Question]:
    """The one roll or turn number that would narrow an open total most, if any would and it is not `settled`."""
    cell = breakdown.question
    if breakdown.total is None and (about_dice := _about_inferred_roll(breakdown)):
        return [about_dice]
    # A wrong turn number may be on either of two cells, and then the total depends on which.
    misnumbered = any(found.kind is Slip.TURN_NUMBER for found in breakdown.rule_breaks)
    if cell is None or not (breakdown.total is None or misnumbered):
        return []
    mark, turns = Mark(Field.TURN, cell), tuple(sorted(breakdown.turns_by_cell[cell]))
    if (game.turns[cell] is not None and not misnumbered) or mark in settled:
        return []
    return [
        Question(
            mark,
            turns,
            Text("report.ask_turn", cell=mark.cell, choices=_choices(mark, turns)),
            on_order=True,
        )
    ]


def _about_inferred_roll(breakdown: Breakdown) -> Question | None:
    widths = {
        turn.number: turn.points_range[1] - turn.points_range[0]
        for turn in breakdown.turns
        if turn.points_range
        and turn.points is None
        and len(breakdown.inferred_rolls.get(turn.number, ())) > 1
    }
    if not widths:
        return None
    turn = max(widths, key=widths.__getitem__)
    return about_roll(turn, breakdown.inferred_rolls[turn])


def about_roll(turn: int, rolls: tuple[Roll, ...]) -> Question:
    """For a turn whose dice are not on the sheet."""
    mark = Mark(Field.ROLL, turn)
    return Question(
        mark,
        rolls,
        Text("report.ask_roll", when=when(turn), choices=_choices(mark, rolls)),
        on_order=True,
    )


def recall_text(recall: Recall, game: Game) -> Text:
    """The turn and its dice, and what was drawn for them. It does not name the cells."""
    projects, roll = {game.village.cells[cell] for cell in recall.cells}, game.rolls[recall.turn]
    project = projects.pop() if len(projects) == 1 else None
    which = Text(f"report.which_{project.word if project else 'drawing'}")
    if recall.turn == SETUP:
        return Text("report.recall_setup", which=which)
    return Text(
        "report.recall_bonus" if recall.task is BONUS else "report.recall",
        turn=recall.turn,
        roll=roll,
        which=which,
    )


def recall_answers(recall: Recall) -> list[tuple[Mark, int]]:
    return [(Mark(Field.TURN, cell), recall.turn) for cell in recall.cells]
