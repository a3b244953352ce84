"""Settling doubts with a person at a terminal."""

from __future__ import annotations

import sys
from contextlib import suppress
from dataclasses import replace

import typer

from village.formats.corrections import parse_correction, target
from village.game.board import CELL_NAMES
from village.reports import phrases
from village.reports.as_text import said, village_text
from village.table import basis_notes
from village.table.asking.questions import Question, recall_text
from village.table.entry import Entry, name_key
from village.table.ranking.win_chances import decides_the_winner
from village.table.reading_cache import Reader
from village.table.result import Claimant, Result
from village.table.table_scoring import score_table
from village.words import Lang, Text, listing

YES = ("y", "yes", "o", "oui")
NO = ("n", "no", "non")


def ask(first_results: list[Result], separate: bool, reader: Reader, lang: Lang) -> list[Result]:
    """One question at a time, since each answer may settle the next. An empty answer leaves a sheet as it is."""
    entries, results = [result.entry for result in first_results], list(first_results)

    def changed(index: int, entry: Entry | None) -> bool:
        if entry is None or entry == entries[index]:
            return False
        entries[index] = entry
        results[:] = score_table(entries, separate, reader)
        return True

    def ask_about(index: int) -> bool:
        """Returns whether anything was answered."""
        before = entries[index]
        if results[index].doubts and results[index].doubts[0].counted_turn is None:
            typer.echo(village_text(results[index], lang), err=True)
        while results[index].doubts and changed(index, _settled(results[index], lang)):
            pass
        if results[index].doubts:
            skipped.add(index)
        return entries[index] != before

    skipped: set[int] = set()
    with suppress(EOFError):
        for index in range(len(entries)):
            is_disputed = results[index].claimants and not results[index].copy_of
            if is_disputed and (owner := _owner(results[index], lang)):
                for copy, result in enumerate(list(results)):
                    if result.file_label in owner.other_copies:
                        changed(copy, replace(entries[copy], player=owner.name))
        # An answer may change who leads, and so raise a question about a sheet that had none.
        while any(ask_about(index) for index in range(len(entries)) if index not in skipped):
            pass
        undecided = [index for index, result in enumerate(results) if decides_the_winner(result)]
        for index in undecided:
            while decides_the_winner(results[index]) and changed(
                index, _recalled(results[index], lang)
            ):
                pass
        if (
            not undecided
            and any(result.recall for result in results)
            and _wants_questions(results, lang)
        ):
            for index in range(len(entries)):
                while changed(index, _recalled(results[index], lang)):
                    pass
    return results


def _typed(prompt: Text, lang: Lang) -> str:
    print(prompt.say(lang), end="", file=sys.stderr, flush=True)
    return input().strip()


def _owner(result: Result, lang: Lang) -> Claimant | None:
    question, by_name = (
        basis_notes.whose_question(result),
        {name_key(one.name): one for one in result.claimants},
    )
    assert question
    typer.echo(village_text(result, lang) + "\n" + said(question, lang, bold=True), err=True)
    while typed := _typed(Text("report.prompt"), lang):
        if name_key(typed) in by_name:
            return by_name[name_key(typed)]
        names = listing([claimant.name for claimant in result.claimants], "game.or")
        typer.echo(said(Text("report.hint_whose", names=names), lang), err=True)
    return None


def _remembered(result: Result, question: Question, turn: int, lang: Lang) -> Entry | None:
    """Ask whether a drawing was already there when this turn was counted."""
    typer.echo("\n" + village_text(result, lang, [question.mark.at]), err=True)
    if question.decides_the_winner:
        typer.echo(said(Text("report.could_decide"), lang), err=True)
    typer.echo(said(question.text, lang, bold=True), err=True)
    if_yes, if_no = question.options
    while typed := _typed(Text("report.yes_or_no_prompt"), lang).lower():
        if typed == "?":
            return replace(result.entry, forgotten=result.entry.forgotten | {turn})
        if typed in YES + NO:
            return result.entry.answered({question.mark: if_yes if typed in YES else if_no})
        typer.echo(said(Text("report.hint_yes_or_no"), lang), err=True)
    return None


def _settled(result: Result, lang: Lang) -> Entry | None:
    question = result.doubts[0]
    if question.counted_turn is not None:
        return _remembered(result, question, question.counted_turn, lang)
    typer.echo(said(question.text, lang, bold=True), err=True)
    while typed := _typed(Text("report.prompt"), lang):
        if answer := parse_correction(target(question.mark) + typed) or parse_correction(typed):
            return result.entry.answered(dict([answer]))
        typer.echo(said(Text(f"report.hint_{question.mark.field}"), lang), err=True)
    return None


def _wants_questions(results: list[Result], lang: Lang) -> bool:
    for result in results:
        if estimate := phrases.estimate_text(result):
            typer.echo(f"{result.label}. {said(estimate, lang)}", err=True)
    return _typed(Text("report.narrow_prompt"), lang).lower() in YES


def _recalled(result: Result, lang: Lang) -> Entry | None:
    recall, entry, estimate = result.recall, result.entry, phrases.estimate_text(result)
    if not (recall and result.game and estimate):
        return None
    typer.echo("\n" + village_text(result, lang, recall.cells), err=True)
    typer.echo(
        said(estimate, lang) + "\n" + said(recall_text(recall, result.game), lang, bold=True),
        err=True,
    )
    names = [CELL_NAMES[cell] for cell in recall.cells]
    while typed := _typed(Text("report.recall_prompt", cells=listing(names, "game.or")), lang):
        if typed == "?":
            return replace(entry, forgotten=entry.forgotten | {recall.turn})
        if answer := parse_correction(
            f"{typed}@{recall.turn}" if typed.upper() in names else typed
        ):
            return entry.answered(dict([answer]))
        typer.echo(said(Text("report.hint_recall"), lang), err=True)
    return None
