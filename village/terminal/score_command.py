"""What `village score` does, from its options to its exit code."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typer

from village.disk import write_atomically
from village.formats import record_writer
from village.table.claims import Status
from village.table.entry import Entry, printable
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.table_scoring import score_table
from village.terminal.exits import Exit, complain
from village.terminal.gather_entries import TypedOptions, gather
from village.terminal.inputs import Loaded, expand
from village.terminal.output_safety import Output, check_outputs
from village.words import Lang, Text, VillageError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


@dataclass(frozen=True)
class Outputs:
    json: bool
    brief: bool
    hindsight: bool
    coach: bool
    picture: Path | None
    html: Path | None
    csv: Path | None
    debug: Path | None


def score(
    paths: list[str], typed: TypedOptions, separate: bool, outputs: Outputs, lang: Lang
) -> Exit:
    results: list[Result] = []
    problem, reader = None, Reader()
    try:
        entries = _entries(paths, typed, outputs, reader, lang)
        results = score_table(entries, separate, reader)
        for failure in filter(None, (result.entry.failure for result in results)):
            complain(failure, lang)
        if not outputs.json and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            from village.terminal.asking import ask

            results = ask(results, separate, reader, lang)
        if outputs.hindsight:
            from village.table.add_hindsight import with_hindsight

            results = [with_hindsight(result, results) for result in results]
        if outputs.coach:
            results = _coached(results, lang)
        _write_files(results, outputs, lang)
    except VillageError as error:
        problem = error.text
        complain(problem, lang)

    if outputs.json:
        message = {"message": problem.say(lang)} if problem else {}
        sys.stdout.write(record_writer.dumps(record_writer.record(results, lang) | message))
    else:
        from village.reports.as_text import brief_text, table_text

        typer.echo((brief_text if outputs.brief else table_text)(results, lang), nl=False)
    statuses = {result.status for result in results}
    if problem or Status.ERROR in statuses:
        return Exit.USAGE if problem else Exit.UNREADABLE
    return Exit.SCORED if statuses == {Status.SCORED} else Exit.NEEDS_A_PERSON


def _coached(results: list[Result], lang: Lang) -> list[Result]:
    from village.table.add_coaching import with_coach

    coached = list(map(with_coach, results))
    for result in coached:
        if result.game and not result.coaching:
            complain(Text("page.about", name=result.label, text=Text("coach.not_coached")), lang)
    return coached


def _entries(
    paths: list[str], typed: TypedOptions, outputs: Outputs, reader: Reader, lang: Lang
) -> list[Entry]:
    """Checks the outputs before any work is done."""
    names = expand(paths, lambda note: complain(note, lang))
    files = {Output.CARD: outputs.picture, Output.HTML: outputs.html, Output.CSV: outputs.csv}
    check_outputs(files, [*names, typed.rolls] if isinstance(typed.rolls, str) else names)
    if outputs.picture and outputs.picture.suffix.lower() not in PICTURE_SUFFIXES:
        raise VillageError(Text("error.picture_type", name=outputs.picture))
    if outputs.debug:
        from village.terminal.debug import prepare

        prepare(outputs.debug)
    pictures = bool(outputs.picture or outputs.html)
    entries = gather(
        names, typed, reader, pictures, outputs.debug, partial(_with_progress, names, lang)
    )
    # A record names the photos that it came from.
    check_outputs(files, [entry.source for entry in entries])
    return entries


def _with_progress(names: list[str], lang: Lang, files: Iterator[Loaded]) -> Iterator[Loaded]:
    if len(names) == 1:
        yield from files
    elif sys.stderr.isatty():
        label = Text("report.reading").say(lang)
        with typer.progressbar(
            files, length=len(names), label=label, show_pos=True, file=sys.stderr
        ) as bar:
            yield from bar
    else:
        for done, (loaded, name) in enumerate(zip(files, names, strict=True), 1):
            print(f"[{done}/{len(names)}] {printable(name)}", file=sys.stderr)
            yield loaded


def _write_files(results: list[Result], outputs: Outputs, lang: Lang) -> None:
    if outputs.csv:
        from village.reports.as_csv import table_csv

        write_atomically(outputs.csv, table_csv(results, lang))
    if outputs.html:
        from village.reports.as_html import report_html

        write_atomically(outputs.html, report_html(results, lang).encode())
    if outputs.picture and any(result.game for result in results):
        from village.reports.score_card import score_card

        write_atomically(outputs.picture, score_card(results, lang, outputs.picture.suffix))
