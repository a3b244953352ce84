"""What `village score` does, from its options to its exit code."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import click

from village.companion import inputs, options
from village.companion.entry import Entry, Result, Status, printable
from village.companion.files import check_outputs, write_atomically
from village.companion.reports import as_json
from village.companion.table import score_table
from village.words import Lang, Text, VillageError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


class Exit(IntEnum):
    SCORED = 0
    NEEDS_A_PERSON = 1
    USAGE = 2
    UNREADABLE = 3


@dataclass(frozen=True)
class Outputs:
    json: bool
    picture: Path | None
    html: Path | None
    csv: Path | None


def complain(text: Text, lang: Lang) -> None:
    print(printable(text.say(lang)), file=sys.stderr)


def gather(
    names: list[str],
    rolls: str | None,
    scores: list[str],
    corrections: list[str],
    pictures: bool = False,
    interactive: Lang | None = None,
) -> list[Entry]:
    """Read the files, and apply the options. `interactive` uses all the cores, and shows progress in that language."""
    givens = [*map(options.parse_scores, scores), *map(options.parse_set, corrections)]
    answers = {} if rolls is None else options.roll_answers(options.read_rolls(rolls))
    # With one file, these can only be for its sheet. Knowing them now spares a search without them.
    early = {
        mark: value for given in givens if not given.sheet and len(names) == 1 for mark, value in given.answers.items()
    }
    loaded = inputs.load(names, answers | early, pictures, parallel=interactive is not None)
    if interactive and len(names) > 1:
        loaded = _with_progress(loaded, names, interactive)
    entries = [entry for found in loaded for entry in found]
    options.apply(entries, givens)
    return entries


def _with_progress(loaded: Iterator[list[Entry]], names: list[str], lang: Lang) -> Iterator[list[Entry]]:
    if sys.stderr.isatty():
        label = Text("report.reading").say(lang)
        with click.progressbar(loaded, len(names), label, show_pos=True, file=sys.stderr) as bar:
            yield from bar
        return
    for done, (entries, name) in enumerate(zip(loaded, names, strict=True), 1):
        print(f"[{done}/{len(names)}] {printable(name)}", file=sys.stderr)
        yield entries


def score(
    paths: list[str],
    rolls: str | None,
    scores: list[str],
    corrections: list[str],
    separate: bool,
    outputs: Outputs,
    lang: Lang,
) -> Exit:
    results: list[Result] = []
    problem = None
    try:
        names = inputs.expand(paths, lambda note: complain(note, lang))
        files = (outputs.picture, outputs.html, outputs.csv)
        check_outputs(files, [*names, *filter(None, [rolls])])
        if outputs.picture and outputs.picture.suffix.lower() not in PICTURE_SUFFIXES:
            raise VillageError(Text("error.picture_type", name=outputs.picture))
        entries = gather(names, rolls, scores, corrections, bool(outputs.picture or outputs.html), lang)
        # A record names the photos that it came from.
        check_outputs(files, [entry.source for entry in entries])
        for entry in entries:
            if isinstance(entry.content, Text):
                complain(entry.content, lang)
        if not outputs.json and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            from village.companion.asking import ask

            results = ask(entries, separate, lang)
        else:
            results = score_table(entries, separate)
        _write_files(results, outputs, lang)
    except VillageError as error:
        problem = error.text
        complain(problem, lang)

    if outputs.json:
        sys.stdout.write(
            as_json.dumps(as_json.record(results, lang) | ({"message": problem.say(lang)} if problem else {}))
        )
    else:
        from village.companion.reports.terminal import Report

        Report(lang).table(results)
    statuses = {result.status for result in results}
    if problem or Status.ERROR in statuses:
        return Exit.USAGE if problem else Exit.UNREADABLE
    return Exit.SCORED if statuses == {Status.SCORED} else Exit.NEEDS_A_PERSON


def _write_files(results: list[Result], outputs: Outputs, lang: Lang) -> None:
    if outputs.csv:
        from village.companion.reports.as_csv import table_csv

        write_atomically(outputs.csv, table_csv(results, lang))
    if outputs.html:
        from village.companion.reports.as_html import report_html

        write_atomically(outputs.html, report_html(results, lang).encode())
    if outputs.picture and any(result.game for result in results):
        from village.companion.reports.card import score_card

        write_atomically(outputs.picture, score_card(results, lang, outputs.picture.suffix))
