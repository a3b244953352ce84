"""Settling doubts with a person at a terminal."""

from __future__ import annotations

import sys

import typer

from village.formats.corrections import parse_correction, target
from village.reports.as_text import said, village_text
from village.scoring.game import Mark, Value
from village.table.entry import Entry
from village.table.questions import Question
from village.table.reader import Reader
from village.table.result import Result
from village.table.scorer import score_table
from village.words import Lang, Text


def ask(entries: list[Entry], separate: bool, reader: Reader, lang: Lang) -> list[Result]:
    """One question at a time, since each answer may settle the next. An empty answer leaves a sheet as it is."""
    entries, results = list(entries), score_table(entries, separate, reader)
    for index in range(len(entries)):
        if results[index].questions:
            typer.echo(village_text(results[index], lang), err=True)
        while results[index].questions:
            try:
                answer = _answer(results[index].questions[0], lang)
            except EOFError:
                return results
            if answer is None or answer in entries[index].answers.items():
                break
            entries[index] = entries[index].answered(dict([answer]))
            results = score_table(entries, separate, reader)
    return results


def _typed(lang: Lang) -> str:
    print(Text("report.prompt").say(lang), end="", file=sys.stderr, flush=True)
    return input().strip()


def _answer(question: Question, lang: Lang) -> tuple[Mark, Value] | None:
    typer.echo(said(question.text, lang, bold=True), err=True)
    while typed := _typed(lang):
        if answer := parse_correction(target(question.mark) + typed) or parse_correction(typed):
            return answer
        typer.echo(said(Text(f"report.hint_{question.mark.field}"), lang), err=True)
    return None
