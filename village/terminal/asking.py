"""Putting a table's open questions to a person at a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import typer

from village.formats.corrections import parse_correction, parse_roll, target
from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark
from village.reports import phrases
from village.reports.as_text import retake_text, village_text
from village.reports.text.set_options import options_for_answers
from village.reports.text.text_layout import said
from village.table import basis_notes
from village.table.asking.questions import Question, recall_text
from village.table.dice.listed_dice import settled_rolls
from village.table.entry import Entry, name_key
from village.table.ranking.win_chances import decides_the_winner
from village.table.reading_cache import Reader
from village.table.result import Claimant, Result
from village.table.table_scoring import score_table
from village.terminal.options import read_rolls, roll_answers
from village.words import Lang, Text, VillageError, listing

# What a person may type for yes, in English or French.
YES = ("y", "yes", "o", "oui")
# What a person may type for no, in English or French.
NO = ("n", "no", "non")
# Up to this many missing rolls are asked for one by one. For more, we ask for the whole list.
MAX_ROLLS_ASKED_SINGLY = 3

# A function that asks one question about a sheet. It returns the sheet's entry with the answer, or
# `None` if there is nothing to ask or the person skips the question.
Asker = Callable[[Result, Lang], Entry | None]


def ask(first_results: list[Result], separate: bool, reader: Reader, lang: Lang) -> list[Result]:
    """Return the table's results once the person has answered or skipped every question."""
    interview = _Interview(first_results, separate, reader, lang)
    # Ctrl-D ends the questions, and keeps the answers that were given so far.
    try:
        with suppress(EOFError):
            interview.ask_about_poor_photos()
            interview.ask_whose_sheets()
            interview.ask_for_missing_dice()
            interview.ask_about_doubts()
            interview.ask_about_the_order()
    except KeyboardInterrupt:
        show_answers(first_results, interview.results, lang)
        raise
    return interview.results


def show_answers(first_results: list[Result], results: list[Result], lang: Lang) -> None:
    """Print the person's answers as options, so that a later command need not ask again."""
    if options := options_for_answers(first_results, results):
        _show("\n" + said(Text("terminal.keep_answers"), lang))
        _show("  " + " ".join(options))


class _Interview:
    """Asks one question at a time.

    The table is scored again after each answer, since one answer may settle other questions.
    """

    def __init__(self, results: list[Result], separate: bool, reader: Reader, lang: Lang) -> None:
        self.results = results
        self._separate = separate
        self._reader = reader
        self._lang = lang
        # The indices of the sheets whose poor photo the person will take again.
        self._to_retake: set[int] = set()

    def ask_about_poor_photos(self) -> None:
        """Say how to take each poor photo again, and offer to go on with its questions instead."""
        for index, result in enumerate(self.results):
            if not result.retake:
                continue
            if result.doubts:
                _show(retake_text(result, self._lang))
                if _prompt(Text("report.keep_photo_prompt"), self._lang).lower() in YES:
                    continue
            self._to_retake.add(index)

    def ask_whose_sheets(self) -> None:
        """Ask about each sheet that was given for several players."""
        for index in range(len(self.results)):
            result = self.results[index]
            if not result.claimants or result.copy_of:
                continue
            if owner := _ask_for_owner(result, self._lang):
                for copy_index, copy in enumerate(self.results):
                    if copy.file_label in owner.other_copies:
                        self._replace_entry(copy_index, replace(copy.entry, player=owner.name))

    def ask_for_missing_dice(self) -> None:
        """Ask for the rolls that each sheet lacks.

        The sheets of a game share their dice. So if the person skips the question for one sheet, we
        do not ask about the other sheets, unless the sheets are scored separately.
        """
        for index in range(len(self.results)):
            if index in self._to_retake:
                continue
            self._keep_asking(index, self._ask_whether_the_last_turn_was_played)
            if _missing_rolls(self.results[index]):
                self._keep_asking(index, self._ask_for_dice)
            if _missing_rolls(self.results[index]) and not self._separate:
                return

    def ask_about_doubts(self) -> None:
        """Ask each sheet's open questions, until all are answered or skipped.

        We look from the first sheet again each time, because an answer may change who leads, and so
        raise a question about an earlier sheet.
        """
        skipped = set(self._to_retake)
        while (index := self._first_in_doubt(skipped)) is not None:
            # `_ask_if_it_was_there` prints the village itself, with the drawing marked. For any
            # other kind of question, we print the village here.
            if self.results[index].doubts[0].counted_turn is None:
                _show(village_text(self.results[index], self._lang))
            self._keep_asking(index, _ask_about_first_doubt)
            if self.results[index].doubts:
                skipped.add(index)

    def ask_about_the_order(self) -> None:
        """Ask about the building order of each sheet whose estimate could decide who has won.

        If there is no such sheet, we offer to narrow the other estimates instead.
        """
        sheets = range(len(self.results))
        deciding = [index for index in sheets if decides_the_winner(self.results[index])]
        for index in deciding:
            self._keep_asking(index, _ask_while_the_winner_depends_on_it)

        has_estimates = any(result.recall for result in self.results)
        if not deciding and has_estimates and _wants_questions(self.results, self._lang):
            for index in sheets:
                self._keep_asking(index, _ask_which_cell)

    def _first_in_doubt(self, skipped: set[int]) -> int | None:
        for index, result in enumerate(self.results):
            if result.doubts and index not in skipped:
                return index
        return None

    def _keep_asking(self, index: int, asker: Asker) -> None:
        """Ask about one sheet until nothing is left to ask, or an answer changes nothing."""
        while answered := asker(self.results[index], self._lang):
            if answered == self.results[index].entry:
                return
            self._replace_entry(index, answered)

    def _replace_entry(self, index: int, entry: Entry) -> None:
        entries = [result.entry for result in self.results]
        entries[index] = entry
        self.results = score_table(entries, self._separate, self._reader)

    def _ask_whether_the_last_turn_was_played(self, result: Result, lang: Lang) -> Entry | None:
        if not result.may_not_need_its_last_roll:
            return None
        _show(village_text(result, lang))
        return _ask_about_first_doubt(result, lang)

    def _ask_for_dice(self, result: Result, lang: Lang) -> Entry | None:
        missing = _missing_rolls(result)
        if not missing:
            return None
        if len(missing) <= MAX_ROLLS_ASKED_SINGLY:
            return _ask_for_one_roll(result, missing[0], lang)

        _show(said(Text("terminal.no_dice", name=phrases.sheet_title(result)), lang, bold=True))
        while typed := _prompt(Text("terminal.dice_prompt"), lang):
            try:
                # A terminal puts quotes around the path of a file that is dragged into it.
                name = typed.strip("'\"")
                given = read_rolls(name, name_of_text=typed)
                rolls = given.rolls or settled_rolls(
                    given.lists, [result.entry], self._reader, name
                )
            except VillageError as error:
                _show(said(error.text, lang))
                continue
            return result.entry.answered(roll_answers(rolls))
        return None


def _missing_rolls(result: Result) -> tuple[int, ...]:
    return result.breakdown.missing_rolls if result.breakdown and not result.copy_of else ()


def _show(text: str) -> None:
    """Questions go to standard error, so that standard output holds only the result."""
    typer.echo(text, err=True)


def _prompt(prompt: Text, lang: Lang) -> str:
    """Return what the person types. An empty answer skips the question."""
    typer.echo(said(prompt, lang), err=True, nl=False)
    sys.stderr.flush()
    return input().strip()


def _ask_for_one_roll(result: Result, turn: int, lang: Lang) -> Entry | None:
    while typed := _prompt(
        Text("terminal.roll_prompt", name=phrases.sheet_title(result), turn=turn), lang
    ):
        if roll := parse_roll(typed):
            return result.entry.answered({Mark(Field.ROLL, turn): roll})
        _show(said(Text("report.hint_roll"), lang))
    return None


def _ask_for_owner(result: Result, lang: Lang) -> Claimant | None:
    question = basis_notes.whose_question(result)
    assert question
    _show(village_text(result, lang))
    _show(said(question, lang, bold=True))
    by_name = {name_key(claimant.name): claimant for claimant in result.claimants}
    while typed := _prompt(Text("report.prompt"), lang):
        if name_key(typed) in by_name:
            return by_name[name_key(typed)]
        names = listing([claimant.name for claimant in result.claimants], "game.or")
        _show(said(Text("report.hint_whose", names=names), lang))
    return None


def _ask_about_first_doubt(result: Result, lang: Lang) -> Entry | None:
    if not result.doubts:
        return None
    question = result.doubts[0]
    if question.counted_turn is not None:
        return _ask_if_it_was_there(result, question, question.counted_turn, lang)

    _show(said(question.text, lang, bold=True))
    # Some questions suggest one answer, as in "Was the roll 1 + 3?" or "Are these your forests?".
    # A person may answer those questions with yes.
    suggests_one_answer = len(question.options) == 1 or bool(question.alike)
    while typed := _prompt(Text("report.prompt"), lang):
        if suggests_one_answer and typed.lower() in YES:
            return result.entry.answered({question.mark: question.options[0]})
        # The answer may be a bare value, such as "lake", or a whole correction, such as "B4=lake".
        answer = parse_correction(target(question.mark) + typed) or parse_correction(typed)
        if answer:
            mark, value = answer
            return result.entry.answered({mark: value})
        _show(said(Text(f"report.hint_{question.mark.field}"), lang))
    return None


def _ask_if_it_was_there(result: Result, question: Question, turn: int, lang: Lang) -> Entry | None:
    """Ask whether a drawing was already there when this turn was counted."""
    _show("\n" + village_text(result, lang, [question.mark.at]))
    if question.decides_the_winner:
        _show(said(Text("report.could_decide"), lang))
    _show(said(question.text, lang, bold=True))
    if_yes, if_no = question.options
    while typed := _prompt(Text("report.yes_or_no_prompt"), lang).lower():
        if typed == "?":
            return _with_turn_forgotten(result.entry, turn)
        if typed in YES + NO:
            return result.entry.answered({question.mark: if_yes if typed in YES else if_no})
        _show(said(Text("report.hint_yes_or_no"), lang))
    return None


def _with_turn_forgotten(entry: Entry, turn: int) -> Entry:
    return replace(entry, forgotten=entry.forgotten | {turn})


def _wants_questions(results: list[Result], lang: Lang) -> bool:
    """Show the estimates, and ask whether the person wants to narrow them."""
    for result in results:
        if estimate := phrases.estimate_text(result):
            _show(f"{phrases.sheet_title(result).say(lang)}. {said(estimate, lang)}")
    return _prompt(Text("report.narrow_prompt"), lang).lower() in YES


def _ask_while_the_winner_depends_on_it(result: Result, lang: Lang) -> Entry | None:
    return _ask_which_cell(result, lang) if decides_the_winner(result) else None


def _ask_which_cell(result: Result, lang: Lang) -> Entry | None:
    """Ask a question such as "Turn 4, on 5 + 3: which forest did you draw?"."""
    recall = result.recall
    estimate = phrases.estimate_text(result)
    if not (recall and result.game and estimate):
        return None
    _show("\n" + village_text(result, lang, recall.cells))
    _show(said(estimate, lang))
    _show(said(recall_text(recall, result.game), lang, bold=True))

    cell_names = [CELL_NAMES[cell] for cell in recall.cells]
    prompt = Text("report.recall_prompt", cells=listing(cell_names, "game.or"))
    while typed := _prompt(prompt, lang):
        if typed == "?":
            return _with_turn_forgotten(result.entry, recall.turn)
        correction = f"{typed}@{recall.turn}" if typed.upper() in cell_names else typed
        if answer := parse_correction(correction):
            mark, value = answer
            return result.entry.answered({mark: value})
        _show(said(Text("report.hint_recall"), lang))
    return None
