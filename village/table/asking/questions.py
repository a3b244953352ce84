"""The questions that a sheet raises, in a player's words."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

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

# A question about a written number offers at most this many values. Nobody picks from a longer
# list: it is quicker to look at the sheet and give the number.
MAX_NUMBERS_OFFERED = 4


@dataclass(frozen=True)
class Question:
    """A mark that a person should settle, and the values that the mark is likely to have."""

    mark: Mark
    options: tuple[Value, ...]
    text: Text
    # True if the question is about how the game went, such as when a cell was built or what was
    # rolled. False if the question is about what the sheet says.
    on_order: bool = False
    # A player may draw a project with a sign of their own. If we ask what such a sign means, these
    # are the other cells that have the same sign. One answer settles all of these cells.
    alike: tuple[int, ...] = ()
    # The turn that is named in a question such as "When you counted turn 5, was this house already
    # there?". The two options then mean yes and no. Any other kind of question has `None`.
    counted_turn: int | None = None
    # True if we ask only because first place could depend on the answer.
    decides_the_winner: bool = False


def value_text(mark: Mark, value: Value) -> Text:
    """Return the words for one value of a mark, such as "a house", "3 + 5" or "blank"."""
    if mark.field is Field.DRAWING:
        return one(value if isinstance(value, Project) else None)
    if isinstance(value, Window):
        return Text("report.between_turns", first=value.first, last=value.last)
    if value is None:
        return Text("report.blank")
    return Text("game.plain", text=value)


def _choices_text(mark: Mark, options: tuple[Value, ...]) -> Text:
    """Return the options as a list in words, such as "a house or a lake"."""
    return listing([value_text(mark, option) for option in options], "game.or")


def about_marks(reading: Reading, covers: Mapping[Mark, Cover]) -> list[Question]:
    """Return a question for each doubt of a reading. `covers` says what hides which marks."""
    questions = []
    for doubt in map(_with_options_to_offer, reading.doubts):
        if doubt.alike:
            text = _unnamed_sign_text(doubt)
        else:
            text = _unclear_mark_text(doubt, reading)
            if doubt.mark in covers:
                text = Text("report.ask_hidden", question=text, cover=covers[doubt.mark].text)
        questions.append(Question(doubt.mark, doubt.options, text, alike=doubt.alike))
    return questions


def _with_options_to_offer(doubt: Doubt) -> Doubt:
    """Return the doubt with each of its values only once, and with only its likeliest numbers."""
    distinct: dict[Value, Value] = {}
    for option in doubt.options:
        # For example, 3 + 5 is the same roll as 5 + 3.
        distinct.setdefault(option.ordered() if isinstance(option, Roll) else option, option)
    options = tuple(distinct.values())
    if doubt.mark.field is not Field.DRAWING:
        options = options[:MAX_NUMBERS_OFFERED]
    return replace(doubt, options=options)


def _unnamed_sign_text(doubt: Doubt) -> Text:
    """Return the words that ask which project the player means by a sign in several cells."""
    cells = sorted((doubt.mark.at, *doubt.alike))
    cell_names = listing(CELL_NAMES[cell] for cell in cells)
    likeliest = doubt.options[0]
    if isinstance(likeliest, Project):
        name = Text(f"report.your_{likeliest.word}s")
    else:
        name = Text("report.your_unused")
    return Text("report.ask_legend", name=name, cells=cell_names, cell=doubt.mark.cell)


def _unclear_mark_text(doubt: Doubt, reading: Reading) -> Text:
    mark = doubt.mark
    # If the sheet has running totals, the options are still the points that this one turn gained.
    is_a_running_total = mark.field is Field.SCORE and Habit.RUNNING_TOTALS in reading.habits
    key = "report.ask_gain" if is_a_running_total else f"report.ask_{mark.field}"
    choices = [value_text(mark, option) for option in doubt.options]
    if mark.field is not Field.DRAWING and len(choices) == MAX_NUMBERS_OFFERED:
        choices.append(Text("report.something_else"))
    return Text(key, cell=mark.cell, when=when(mark.at), choices=listing(choices, "game.or"))


def about_table_dice(entry: Entry, reading: Reading, pool: DicePool) -> list[Question]:
    """Return a question for each roll on this sheet that ties or loses in its game's vote."""
    doubted_marks = {doubt.mark for doubt in reading.doubts}
    questions = []
    for turn, roll in enumerate(reading.game.rolls):
        mark = Mark(Field.ROLL, turn)
        rival_rolls = pool.rival_rolls(turn, roll)
        if not rival_rolls or mark in entry.answers or mark in doubted_marks:
            continue
        text = Text(
            "report.ask_table_roll",
            when=when(turn),
            own=roll,
            others=listing(rival_rolls, "game.or"),
        )
        questions.append(Question(mark, (roll, *rival_rolls), text))
    return questions


def about_disputed_answer(mark: Mark, entry: Entry, reading: Reading) -> Question:
    """Return a question about a turn number from memory that contradicts the written scores.

    `reading` was made without that answer. The first option, `None`, takes the answer back.
    """
    answered_turn = entry.answers[mark]
    assert isinstance(answered_turn, int)
    possible_turns = reading.breakdown.turns_by_cell.get(mark.at, ())
    other_turns = sorted(turn for turn in possible_turns if turn != answered_turn)
    text = Text("report.ask_disputed", cell=mark.cell, turn=answered_turn)
    return Question(mark, (None, *other_turns), text)


def about_order(game: Game, breakdown: Breakdown, not_to_ask: Collection[Mark]) -> list[Question]:
    """Return a list of at most one question, whose answer would narrow an open total the most.

    The question is about a roll if possible, and otherwise about the turn in which a cell was
    built. We do not ask for a turn number that is among the marks in `not_to_ask`.
    """
    is_total_open = breakdown.total is None
    if is_total_open and (roll_question := _about_inferred_roll(breakdown)):
        return [roll_question]

    cell = breakdown.question
    if cell is None:
        return []
    # If the turn numbers break a rule, either of two cells may have the wrong number, and the total
    # depends on which cell it is. We then ask even though the sheet has a total, and even if the
    # cell has a number.
    is_misnumbered = any(slip.kind is Slip.TURN_NUMBER for slip in breakdown.rule_breaks)
    lacks_a_needed_number = is_total_open and game.turns[cell] is None
    mark = Mark(Field.TURN, cell)
    if mark in not_to_ask or not (is_misnumbered or lacks_a_needed_number):
        return []
    possible_turns = tuple(sorted(breakdown.turns_by_cell[cell]))
    text = Text("report.ask_turn", cell=mark.cell, choices=_choices_text(mark, possible_turns))
    return [Question(mark, possible_turns, text, on_order=True)]


def _about_inferred_roll(breakdown: Breakdown) -> Question | None:
    """Return a question about a worked-out roll that leaves its turn's points open, if any.

    If there are several such turns, we ask about the turn with the widest range of points.
    """
    width_by_turn = {}
    for turn in breakdown.turns:
        possible_rolls = breakdown.inferred_rolls.get(turn.number, ())
        if len(possible_rolls) > 1 and turn.points_range and turn.points is None:
            low, high = turn.points_range
            width_by_turn[turn.number] = high - low
    if not width_by_turn:
        return None
    widest_turn = max(width_by_turn, key=width_by_turn.__getitem__)
    return about_roll(widest_turn, breakdown.inferred_rolls[widest_turn])


def about_roll(turn: int, rolls: tuple[Roll, ...]) -> Question:
    """Return the question of what was rolled in a turn whose dice are not on the sheet."""
    mark = Mark(Field.ROLL, turn)
    text = Text("report.ask_roll", when=when(turn), choices=_choices_text(mark, rolls))
    return Question(mark, rolls, text, on_order=True)


def recall_text(recall: Recall, game: Game) -> Text:
    """Return the words that ask which drawing was made in a turn, to narrow an estimate.

    The words name the turn, its dice and the project. The caller shows the cells to choose from.
    """
    projects = {game.village.cells[cell] for cell in recall.cells}
    project = projects.pop() if len(projects) == 1 else None
    which = Text(f"report.which_{project.word if project else 'drawing'}")
    if recall.turn == SETUP:
        return Text("report.recall_setup", which=which)
    key = "report.recall_bonus" if recall.task is BONUS else "report.recall"
    return Text(key, turn=recall.turn, roll=game.rolls[recall.turn], which=which)


def recall_answers(recall: Recall) -> list[tuple[Mark, int]]:
    """Return each answer that a player can give: the mark of a cell's turn number, and the turn."""
    return [(Mark(Field.TURN, cell), recall.turn) for cell in recall.cells]
