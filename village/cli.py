"""The command line: arguments in, exit code out.

Each command imports what it needs only when it runs, so that the other commands start fast. The
help texts are in `words/help.toml`.
"""

import errno
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand, TyperGroup

from village.formats.version import RECORD_FORMAT, RELEASE
from village.limits import MAX_BLANK_PAGES
from village.sheet.pages import Paper
from village.terminal.exits import Exit, PrintError, WatchedOutput, complain
from village.terminal.language import language_of_help, languages, system_language
from village.tuning import tune_process
from village.words import Lang, Text, VillageError, catalogue

HELP_LANGUAGE = language_of_help(sys.argv[1:])
# `village serve` listens on this port unless it is told another. No common program uses it.
DEFAULT_PORT = 8765


def _help(name: str) -> str:
    return Text(f"help.{name}").say(HELP_LANGUAGE)


def _translated(page: str) -> str:
    """Replace the English words that Typer itself puts on a help page, such as "Options:"."""
    for name, wordings in catalogue("help").items():
        if name.startswith("typer_"):
            page = page.replace(wordings[Lang.EN], wordings[HELP_LANGUAGE])
    return page


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return _translated(super().get_help(ctx))


class _Group(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return _translated(super().get_help(ctx))


Language = Annotated[Lang | None, Option(case_sensitive=False, help=_help("lang"))]

# With plain help and plain tracebacks, Typer never imports the library rich, which is slow to load.
app = typer.Typer(
    cls=_Group,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@contextmanager
def _plain_errors(lang: Lang) -> Iterator[None]:
    """Turn bad input into one message and an exit code, with no traceback."""
    try:
        yield
    except VillageError as error:
        complain(error.text, lang)
        sys.exit(int(Exit.USAGE))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"village, version {RELEASE}")
        raise typer.Exit


@app.callback(help=_help("village"))
def village(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help=_help("version"))
    ] = False,
) -> None:
    """Typer needs this function to hold the options that come before a command's name."""


@app.command(cls=_Command, help=_help("score"))
def score(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help=_help("score_inputs"))],
    rolls: Annotated[str | None, Option(metavar="TEXT|FILE", help=_help("score_rolls"))] = None,
    scores: Annotated[list[str] | None, Option(metavar="TEXT", help=_help("score_scores"))] = None,
    corrections: Annotated[
        list[str] | None, Option("--set", metavar="B4=lake", help=_help("score_set"))
    ] = None,
    separate: Annotated[bool, Option("--separate", help=_help("score_separate"))] = False,
    same_sheet: Annotated[bool, Option("--same-sheet", help=_help("score_same_sheet"))] = False,
    hindsight: Annotated[bool, Option("--hindsight", help=_help("score_hindsight"))] = False,
    coach: Annotated[bool, Option("--coach", help=_help("score_coach"))] = False,
    brief: Annotated[bool, Option("--brief", help=_help("score_brief"))] = False,
    json: Annotated[bool, Option("--json", help=_help("score_json"))] = False,
    picture: Annotated[Path | None, Option(metavar="PATH", help=_help("score_picture"))] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help=_help("score_html"))] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help=_help("score_csv"))] = None,
    standings: Annotated[Path | None, Option(metavar="FILE", help=_help("score_standings"))] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help=_help("score_report"))] = None,
    keep_name: Annotated[bool, Option("--keep-name", help=_help("score_keep_name"))] = False,
    whole_photo: Annotated[bool, Option("--whole-photo", help=_help("score_whole_photo"))] = False,
    debug: Annotated[Path | None, Option(metavar="DIR", help=_help("score_debug"))] = None,
    lang: Language = None,
) -> None:
    from village.terminal import score_command
    from village.terminal.gather_entries import TypedOptions

    typed = TypedOptions(rolls, scores or [], corrections or [], same_sheet)
    outputs = score_command.Outputs(
        json=json,
        brief=brief,
        hindsight=hindsight,
        coach=coach,
        picture=picture,
        html=html,
        csv=csv,
        debug=debug,
        standings=standings,
        report=report,
        keep_name=keep_name,
        whole_photo=whole_photo,
    )
    exit_code = score_command.score(inputs, typed, separate, outputs, languages(lang))
    sys.exit(int(exit_code))


@app.command(cls=_Command, help=_help("sheet"))
def sheet(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help=_help("sheet_output"))
    ] = None,
    names: Annotated[str | None, Option(metavar="TEXT|FILE", help=_help("sheet_names"))] = None,
    paper: Annotated[Paper, Option(case_sensitive=False, help=_help("sheet_paper"))] = Paper.A4,
    per_page: Annotated[int, Option(min=1, max=2, metavar="N", help=_help("sheet_per_page"))] = 1,
    pages: Annotated[
        int, Option(min=1, max=MAX_BLANK_PAGES, metavar="N", help=_help("sheet_pages"))
    ] = 1,
    layout: Annotated[Path | None, Option(metavar="FILE", help=_help("sheet_layout"))] = None,
    rules: Annotated[bool, Option("--rules", help=_help("sheet_rules"))] = False,
    lang: Language = None,
) -> None:
    from village.terminal.sheet_command import SheetOptions, write_sheets

    text_language, file_language = languages(lang)
    options = SheetOptions(output, names, paper, per_page, pages, layout, rules)
    with _plain_errors(text_language):
        for message in write_sheets(options, file_language):
            complain(message, text_language)


@app.command(cls=_Command, help=_help("roll"))
def roll(
    dice: Annotated[list[int] | None, Argument(metavar="[A B]", help=_help("roll_dice"))] = None,
    log: Annotated[Path, Option(metavar="FILE", help=_help("roll_log"))] = Path("village-dice.txt"),
    seed: Annotated[str | None, Option(metavar="TEXT", help=_help("roll_seed"))] = None,
    lang: Language = None,
) -> None:
    from village.terminal.roll_command import roll_turn

    text_language = languages(lang).text
    with _plain_errors(text_language):
        for line in roll_turn(log, dice or [], seed):
            print(line.say(text_language))


@app.command(cls=_Command, help=_help("serve"))
def serve(
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help=_help("serve_port"))
    ] = DEFAULT_PORT,
    data: Annotated[Path | None, Option(metavar="DIR", help=_help("serve_data"))] = None,
    lan: Annotated[bool, Option("--lan", help=_help("serve_lan"))] = False,
    host: Annotated[str | None, Option(metavar="ADDRESS", help=_help("serve_host"))] = None,
    new_token: Annotated[bool, Option("--new-token", help=_help("serve_new_token"))] = False,
    lang: Annotated[Lang | None, Option(case_sensitive=False, help=_help("serve_lang"))] = None,
) -> None:
    from village.web.server import run

    text_language = languages(lang).text
    with _plain_errors(text_language):
        try:
            run(port, data, lan, host, new_token, lang, text_language)
        except KeyboardInterrupt:
            # An ordinary exit would wait for the threads that are still scoring. Every change that
            # the page confirmed is on disk already, so nothing is lost by leaving at once.
            os._exit(Exit.INTERRUPTED)


def _refuse(error: typer.TyperException) -> None:
    """Say what is wrong with the arguments."""
    # Typer's usage errors can show themselves, but their class is not one of its public names.
    if hasattr(error, "show"):
        error.show()
    else:
        print(error.format_message(), file=sys.stderr)

    # A script that asked for JSON gets a record even when the arguments themselves were wrong.
    if "--json" in sys.argv:
        import json

        record = {"format": RECORD_FORMAT, "sheets": [], "message": error.format_message()}
        print(json.dumps(record))


def _run() -> int | None:
    """Run the command. Typer returns an exit code of its own after --help and after Ctrl-C."""
    try:
        code: int | None = app(prog_name="village", standalone_mode=False)
    except typer.Abort:
        return Exit.INTERRUPTED
    except typer.TyperException as error:
        _refuse(error)
        return Exit.USAGE
    finally:
        if sys.stdout:
            sys.stdout.flush()
    return code


def main() -> None:
    tune_process()
    # A terminal that lacks a character, such as an accent in a name, shows a stand-in for it.
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="replace")
    if isinstance(plain := sys.stdout, io.TextIOWrapper):
        sys.stdout = WatchedOutput(
            plain.buffer, plain.encoding, "replace", line_buffering=plain.line_buffering
        )
    try:
        sys.exit(int(_run() or 0))
    except PrintError as error:
        # We point standard output at nothing, or Python would fail again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if error.errno != errno.EPIPE:
            complain(Text("error.stdout", cause=error.strerror), system_language())
        sys.exit(int(Exit.USAGE))
    except OSError as error:
        complain(Text("error.system", cause=error), system_language())
        sys.exit(int(Exit.USAGE))
    finally:
        # This spares the garbage collector a last search for cycles while Python shuts down.
        gc.freeze()
