"""A sheet's open questions as text, each with the `--set` options that would answer it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from typer import style

from village.formats.corrections import correction
from village.formats.json_record_writer import answers_to
from village.reports.text.set_options import set_option, sheet_prefix
from village.reports.text.text_layout import said
from village.table import basis_notes
from village.table.asking.questions import Question, recall_answers, recall_text
from village.table.result import Result
from village.words import Lang, Text

# A question as it is printed: its words, and then a line for each answer.
Asked = tuple[str, list[str]]


class QuestionLines:
    """Puts the questions about the sheets of one table into words."""

    def __init__(self, results: Sequence[Result], lang: Lang) -> None:
        self._lang = lang
        self._numbers = {result.file_label: number for number, result in enumerate(results, 1)}
        self._has_several_sheets = sum(not result.entry.failure for result in results) > 1

    def whose(self, result: Result) -> Iterator[Asked]:
        """Yield the question of whose sheet this is, if its copies name different players."""
        question = basis_notes.whose_question(result)
        if not question or result.copy_of:
            return
        answers = []
        for claimant in result.claimants:
            prefixes = [sheet_prefix(copy, self._numbers[copy]) for copy in claimant.other_copies]
            options = [_coloured(f"{prefix}player={claimant.name}") for prefix in prefixes]
            answers.append(" ".join(options))
        yield said(question, self._lang), answers

    def doubt(self, result: Result, question: Question) -> Asked:
        words = said(question.text, self._lang)
        if question.decides_the_winner:
            words += " " + Text("report.could_decide").say(self._lang)
        options = [self._option(result, answer) for answer in answers_to(question)]
        if question.counted_turn is None:
            return words, options

        # A question about a turn's count is a yes-or-no question, so we say what each option means.
        meanings = [Text(f"report.{key}").say(self._lang) for key in ("yes", "no", "dont_remember")]
        width = max(map(len, meanings))
        pairs = zip(meanings, options, strict=True)
        return words, [f"{meaning.ljust(width)}  {option}" for meaning, option in pairs]

    def recall(self, result: Result) -> Iterator[Asked]:
        """Yield the question about the building order that would narrow an estimate, if any."""
        if result.recall and result.game:
            answers = [correction(*answer) for answer in recall_answers(result.recall)]
            words = said(recall_text(result.recall, result.game), self._lang)
            yield words, [self._option(result, answer) for answer in answers]

    def _option(self, result: Result, answer: str) -> str:
        if not self._has_several_sheets:
            return _coloured(answer)
        # A player's name is enough, unless that player has sheets in several games.
        name = result.label if result.label == result.address else result.file_label
        return _coloured(sheet_prefix(name, self._numbers[result.file_label]) + answer)


def _coloured(answer: str) -> str:
    return style(set_option(answer), "cyan")
