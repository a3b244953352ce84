"""What `--brief` prints under its table: a few notes, and the questions that decide something."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from village.game.marks import Field
from village.reports import coach_phrases, phrases
from village.reports.text.question_lines import Asked, QuestionLines
from village.reports.text.text_layout import said
from village.scoring.breakdown import Basis
from village.table.asking.questions import Question
from village.table.claims import Status
from village.table.ranking.win_chances import decides_the_winner
from village.table.result import Result
from village.words import Lang, Text, listing

# A note about more sheets than this says how many they are, and does not name them.
MAX_SHEETS_NAMED = 4
# In these fields the player writes the points that they counted themselves.
COUNTED_FIELDS = (Field.SCORE, Field.SQUARES, Field.TOTAL)


def note_lines(results: Sequence[Result], lang: Lang) -> Iterator[str]:
    """Yield each note once, with the sheets that it is about."""
    sheets_by_note: dict[str, list[Result]] = {}
    for result in results:
        for note in _notes(result):
            sheets_by_note.setdefault(note.say(lang), []).append(result)
    for words, sheets in sheets_by_note.items():
        if len(sheets) > MAX_SHEETS_NAMED:
            names = Text("report.sheet_count", count=len(sheets))
        else:
            names = listing(map(phrases.sheet_title, sheets))
        yield said(Text("report.about_sheet", name=names, text=words), lang)


def _notes(result: Result) -> list[Text]:
    """Return any notes that explain the sheet's line, and the headlines of hindsight and coaching.

    A line needs explaining if the sheet has no total, if one of its photos shows another sheet, or
    if it is a copy of another sheet. If we ask for a better photo, that is the only explanation.
    """
    has_no_total = (
        result.status is Status.INCOMPLETE
        or result.unchecked_total is not None
        or not result.bounds
    )
    texts: list[Text] = []
    if result.retake:
        texts.append(result.retake)
    elif has_no_total or result.entry.strangers or result.copy_of:
        # The table already has a column for the game, and another for the player's own total.
        in_the_table = ("report.several_games", "report.own_total_only")
        texts += [note for note in result.notes if note.key not in in_the_table]
        texts += [slip.text for slip in result.breakdown.slips] if result.breakdown else []
    texts += phrases.hindsight_texts(result)[:1]
    if result.coaching:
        texts += coach_phrases.headline(result.coaching)
    return texts


def deciding_question_lines(results: Sequence[Result], lang: Lang) -> Iterator[str]:
    """Yield at most one question for each sheet, since one answer may settle other questions."""
    questions = QuestionLines(results, lang)
    left_out = 0
    for result in phrases.by_rank(list(results)):
        if result.copy_of:
            continue
        left_out += len(phrases.question_texts(result))
        if first := next(_deciding_questions(result, questions), None):
            words, answers = first
            about = Text("report.about_sheet", name=phrases.sheet_title(result), text="")
            yield said(about, lang, bold=True) + words
            if not result.claimants:
                answers = [_on_one_line(answers, lang)]
            yield from ("    " + answer for answer in answers)
            left_out -= bool(phrases.question_texts(result))
    if left_out:
        yield said(Text("report.more_questions", count=left_out), lang)


def _on_one_line(answers: list[str], lang: Lang) -> str:
    """Join a question's answers with "or", without the spaces that aligned them in a column."""
    unpadded = [re.sub(r" {2,}(?=\S*--set )", " ", answer, count=1) for answer in answers]
    return Text("report.or_answer").say(lang).join(unpadded)


def _deciding_questions(result: Result, questions: QuestionLines) -> Iterator[Asked]:
    yield from questions.whose(result)
    if result.retake:
        return
    for question in result.doubts:
        if _decides_something(question, result):
            yield questions.doubt(result, question)
    if decides_the_winner(result) and not result.doubts:
        yield from questions.recall(result)


def _decides_something(question: Question, result: Result) -> bool:
    """Whether the answer could change the total or the winner, and not only the list of slips.

    A question such as "When you counted turn 5, was this house there?" matters only if first place
    could depend on it. And if we recounted the game from its turn numbers, the points that the
    player wrote cannot change the total.
    """
    if question.counted_turn is not None:
        return question.decides_the_winner
    is_recounted = result.breakdown and result.breakdown.basis is Basis.TURNS
    return not (is_recounted and question.mark.field in COUNTED_FIELDS)
