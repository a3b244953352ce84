"""Settling doubts with a person at a terminal."""

from __future__ import annotations

import sys

from village.companion.entry import Entry, Question, Result
from village.companion.questions import parse_correction, target
from village.companion.reports.terminal import Report
from village.companion.table import score_table
from village.scoring.game import Mark, Value
from village.words import Lang, Text


def ask(entries: list[Entry], separate: bool, lang: Lang) -> list[Result]:
    """One question at a time, since each answer may settle the next. An empty answer leaves a sheet as it is."""
    report = Report(lang, stderr=True)
    results = score_table(entries, separate)
    for index, entry in enumerate(entries):
        shown = False
        while (result := results[index]).questions:
            if not shown:
                report.village(result)
                shown = True
            try:
                answer = _answer(report, result.questions[0])
            except EOFError:
                return results
            if answer is None or entry.answers.get(answer[0], ...) == answer[1]:
                break
            entry.answers.update([answer])
            results = score_table(entries, separate)
    return results


def _typed(report: Report) -> str:
    print(Text("report.prompt").say(report.lang), end="", file=sys.stderr, flush=True)
    return input().strip()


def _answer(report: Report, question: Question) -> tuple[Mark, Value] | None:
    report.say(question.text, bold=True)
    while typed := _typed(report):
        if answer := parse_correction(target(question.mark) + typed) or parse_correction(typed):
            return answer
        report.say(Text(f"report.hint_{question.mark.field}"))
    return None
