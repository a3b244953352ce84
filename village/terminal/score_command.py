"""What `village score` does, from its options to its exit code."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import typer

from village.disk import write_atomically
from village.formats import json_record_writer
from village.table.claims import Status
from village.table.entry import Entry, printable
from village.table.ranking.pile_standings import pile_standings
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.table_scoring import score_table
from village.terminal.exits import Exit, complain
from village.terminal.folders import expand
from village.terminal.gather_entries import Gathered, Origin, TypedOptions, gather
from village.terminal.inputs import Loaded
from village.terminal.language import Languages
from village.terminal.outputs.output_safety import Output, check_outputs
from village.words import Lang, Text, VillageError

# The formats in which a score card can be written.
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


@dataclass(frozen=True)
class Outputs:
    """What the user asked for, with one field for each option of the same name."""

    json: bool
    brief: bool
    hindsight: bool
    coach: bool
    picture: Path | None
    html: Path | None
    csv: Path | None
    debug: Path | None
    standings: Path | None
    report: Path | None
    keep_name: bool
    whole_photo: bool


def score(
    paths: list[str], typed: TypedOptions, separate: bool, outputs: Outputs, languages: Languages
) -> Exit:
    """Score the sheets, write the files, and print the result.

    Whatever was scored is printed even if a later step fails, such as writing a file.
    """
    before_asking: list[Result] = []
    results: list[Result] = []
    about_report: list[Text] = []
    problem = None
    is_asking = _has_a_person() and not outputs.json
    try:
        reader = Reader()
        entries, origins = _gathered(paths, typed, outputs, reader, languages.text)
        results = before_asking = _scored(entries, separate, reader, languages.text)
        if is_asking:
            from village.terminal.asking import ask

            results = ask(results, separate, reader, languages.text)
        if outputs.hindsight:
            from village.table.add_hindsight import with_hindsight

            results = [with_hindsight(result, results) for result in results]
        if outputs.coach:
            results = _coached(results, languages.text)
        _write_files(results, outputs, languages)
        about_report = _write_report(results, origins, outputs, languages.files)
    except VillageError as error:
        problem = error.text
        complain(problem, languages.text)

    if outputs.json:
        _print_record(results, problem, languages.files)
    else:
        from village.reports.as_text import brief_text, table_text

        as_text = brief_text if outputs.brief else table_text
        typer.echo(as_text(results, languages.text), nl=False)
    if is_asking:
        from village.terminal.asking import show_answers

        show_answers(before_asking, results, languages.text)
    for line in about_report:
        complain(line, languages.text)
    return Exit.USAGE if problem else _exit_code(results, outputs)


def _has_a_person() -> bool:
    """Whether somebody is at a terminal, to whom we can put the open questions."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def _scored(entries: list[Entry], separate: bool, reader: Reader, lang: Lang) -> list[Result]:
    """Score the table, and say why any input gave no sheet."""
    results = score_table(entries, separate, reader)
    for result in results:
        if result.entry.failure:
            complain(result.entry.failure, lang)
    return results


def _print_record(results: list[Result], problem: Text | None, lang: Lang) -> None:
    record = json_record_writer.record(results, lang)
    if problem:
        record["message"] = problem.say(lang)
    sys.stdout.write(json_record_writer.dumps(record))


def _exit_code(results: list[Result], outputs: Outputs) -> Exit:
    statuses = {result.status for result in results}
    if Status.ERROR in statuses:
        return Exit.UNREADABLE
    if statuses != {Status.SCORED} or _standings_need_a_check(results, outputs):
        return Exit.NEEDS_A_PERSON
    return Exit.SCORED


def _standings_need_a_check(results: list[Result], outputs: Outputs) -> bool:
    """Whether we gave standings that mark a total as still to be checked.

    That happens even if every sheet is `scored`, when two sheets of one game have the same name.
    """
    pile = pile_standings(results)
    if not (pile.spans_games or outputs.standings):
        return False
    return any(score.is_to_be_checked for line in pile.lines for score in line.played)


def _coached(results: list[Result], lang: Lang) -> list[Result]:
    """Add the coach's view to each result, and name the sheets that cannot be coached."""
    from village.table.add_coaching import with_coach

    coached = list(map(with_coach, results))
    for result in coached:
        if result.game and not result.coaching:
            complain(Text("page.about", name=result.address, text=Text("coach.not_coached")), lang)
    return coached


def _gathered(
    paths: list[str], typed: TypedOptions, outputs: Outputs, reader: Reader, lang: Lang
) -> Gathered:
    """Read the inputs. The outputs are checked first, so that a bad path wastes no work."""
    names = expand(paths, lambda note: complain(note, lang))
    files = {
        Output.CARD: outputs.picture,
        Output.HTML: outputs.html,
        Output.CSV: outputs.csv,
        Output.STANDINGS: outputs.standings,
        Output.REPORT: outputs.report,
    }
    input_paths = [*names, typed.rolls] if isinstance(typed.rolls, str) else names
    check_outputs(files, input_paths)
    if outputs.picture and outputs.picture.suffix.lower() not in PICTURE_SUFFIXES:
        raise VillageError(Text("error.picture_type", name=outputs.picture))
    if not outputs.report and (outputs.keep_name or outputs.whole_photo):
        option = "--keep-name" if outputs.keep_name else "--whole-photo"
        raise VillageError(Text("misreading.needs_report", option=option))
    if outputs.debug:
        from village.terminal.outputs.debug import prepare

        prepare(outputs.debug)

    needs_pictures = bool(outputs.picture or outputs.html or outputs.report)
    progress = partial(_with_progress, names, lang)
    gathered = gather(names, typed, reader, needs_pictures, outputs.debug, progress)
    # A record names the photos that it came from, and no output may replace those photos either.
    check_outputs(files, [entry.source for entry in gathered.entries])
    return gathered


def _with_progress(names: list[str], lang: Lang, files: Iterator[Loaded]) -> Iterator[Loaded]:
    """Yield the files, and show a progress bar, or a line per file if stderr is no terminal."""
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


def _write_files(results: list[Result], outputs: Outputs, languages: Languages) -> None:
    lang = languages.files
    if outputs.csv:
        from village.reports.as_csv import table_csv

        write_atomically(outputs.csv, table_csv(results, lang))
    if outputs.standings and any(result.game_number for result in results):
        from village.reports.as_csv import standings_csv

        pile = pile_standings(results)
        write_atomically(outputs.standings, standings_csv(pile, lang))
        # The printed result has these notes only if it has standings too.
        if not pile.spans_games:
            for note in pile.notes:
                complain(note, languages.text)
    if outputs.html:
        from village.reports.as_html import report_html

        write_atomically(outputs.html, report_html(results, lang).encode())
    if outputs.picture and any(result.game for result in results):
        from village.reports.score_card import score_card

        write_atomically(outputs.picture, score_card(results, lang, outputs.picture.suffix))


def _write_report(
    results: list[Result], origins: list[Origin], outputs: Outputs, lang: Lang
) -> list[Text]:
    """Write the misreading report, if one is wanted, and return what to tell the user about it."""
    if not outputs.report:
        return []
    from village.terminal.outputs.report_option import ReportOptions, write_report

    options = ReportOptions(outputs.report, outputs.keep_name, outputs.whole_photo)
    return write_report(results, origins, options, lang)
