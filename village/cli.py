"""The command line: arguments in, exit code out. Each command imports what it needs, so that the others start fast."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from village.limits import MAX_BLANK_PAGES
from village.sheet.pages import Paper
from village.terminal.exits import Exit, complain
from village.tuning import tune_process
from village.words import Lang, Text, VillageError

Language = Annotated[Lang, Option(case_sensitive=False, help="The language.")]

# Plain help and plain tracebacks: rich is then never imported.
app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@contextmanager
def _plain_errors(lang: Lang) -> Iterator[None]:
    try:
        yield
    except VillageError as error:
        complain(error.text, lang)
        sys.exit(int(Exit.USAGE))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"village, version {version('village')}")
        raise typer.Exit


@app.callback()
def village(
    _: Annotated[
        bool,
        Option(
            "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Print a Rolling Village sheet, play with a pencil, photograph it, get the score."""


@app.command()
def score(
    inputs: Annotated[
        list[str],
        Argument(
            metavar="INPUT...",
            help="A photo, a PDF scan, a game record, or a folder or zip of them.",
        ),
    ],
    rolls: Annotated[
        str | None,
        Option(metavar="TEXT|FILE", help='The dice, like "35 22 61 ...", or a dice log.'),
    ] = None,
    scores: Annotated[
        list[str] | None, Option(metavar="TEXT", help='The nine turn scores, like "0 3 5 ...".')
    ] = None,
    corrections: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="B4=lake",
            help="A correction. Also B4@3, anna.jpg:B4@3, anna.jpg:player=Anna.",
        ),
    ] = None,
    separate: Annotated[
        bool, Option("--separate", help="Each sheet is a game of its own.")
    ] = False,
    same_sheet: Annotated[
        bool,
        Option("--same-sheet", help="The inputs are photos of one sheet, taken during one game."),
    ] = False,
    hindsight: Annotated[
        bool, Option("--hindsight", help="Also find the best village for these dice.")
    ] = False,
    coach: Annotated[
        bool,
        Option("--coach", help="Also part luck from skill, and show the turns that cost most."),
    ] = False,
    brief: Annotated[
        bool, Option("--brief", help="Print only the ranking and the open questions.")
    ] = False,
    json: Annotated[bool, Option("--json", help="Print a game record.")] = False,
    picture: Annotated[
        Path | None,
        Option(metavar="PATH", help="Write a score card, with what was read drawn over the photo."),
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the breakdown as one web page.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the scores for a spreadsheet.")
    ] = None,
    debug: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write what the scanner saw, to attach to a bug report."),
    ] = None,
    lang: Language = Lang.EN,
) -> None:
    """Score the sheets of one table, turn by turn.

    Exits with 0 if all are scored, 1 if one needs a person, 2 on wrong usage, 3 if an input cannot be read.
    """
    from village.terminal import score_command
    from village.terminal.gather_entries import TypedOptions

    typed = TypedOptions(rolls, scores or [], corrections or [], same_sheet)
    outputs = score_command.Outputs(json, brief, hindsight, coach, picture, html, csv, debug)
    sys.exit(int(score_command.score(inputs, typed, separate, outputs, lang)))


@app.command()
def sheet(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The PDF to write.")],
    paper: Annotated[Paper, Option(case_sensitive=False, help="The paper's size.")] = Paper.A4,
    per_page: Annotated[int, Option(min=1, max=2, metavar="N", help="Sheets on a page.")] = 1,
    pages: Annotated[
        int, Option(min=1, max=MAX_BLANK_PAGES, metavar="N", help="Pages in the PDF.")
    ] = 1,
    layout: Annotated[
        Path | None, Option(metavar="FILE", help="Also write where each box is, as JSON.")
    ] = None,
    rules: Annotated[
        bool, Option("--rules", help="Write the rules on one page, in place of a sheet.")
    ] = False,
    lang: Language = Lang.EN,
) -> None:
    """Make blank sheets, or the rules, to print."""
    from village.disk import write_atomically
    from village.sheet.pages import layout_json, plan_page
    from village.sheet.pdf import sheet_pdf
    from village.sheet.rules_pdf import rules_pdf
    from village.terminal.output_safety import Output, check_outputs

    page = plan_page(paper, per_page)
    with _plain_errors(lang):
        if rules and layout:
            raise VillageError(Text("error.rules_layout"))
        check_outputs({Output.SHEET: output, Output.LAYOUT: layout})
        write_atomically(output, (rules_pdf if rules else sheet_pdf)(page, pages, lang))
        if layout:
            write_atomically(layout, layout_json(page).encode())
    print(Text("play.written", name=output).say(lang), file=sys.stderr)


@app.command()
def roll(
    dice: Annotated[
        list[int] | None,
        Argument(metavar="[A B]", help="Two real dice to record, instead of rolling."),
    ] = None,
    log: Annotated[Path, Option(metavar="FILE", help="The dice log.")] = Path("village-dice.txt"),
    seed: Annotated[
        str | None,
        Option(metavar="TEXT", help="A word. Everyone who gives the same one gets the same dice."),
    ] = None,
    lang: Language = Lang.EN,
) -> None:
    """Roll the next turn, and say what to build.

    The roll is added to the log.
    """
    from village.terminal.roll_command import roll_turn

    with _plain_errors(lang):
        print("\n".join(text.say(lang) for text in roll_turn(log, dice or [], seed)))


@app.command()
def serve(
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8765,
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where tables are kept; your data folder unless given."),
    ] = None,
    lan: Annotated[
        bool, Option("--lan", help="Let phones on your network in, through a secret address.")
    ] = False,
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="The one address of this computer to serve on.")
    ] = None,
    new_token: Annotated[
        bool, Option("--new-token", help="Change the secret address, which shuts every phone out.")
    ] = False,
    lang: Annotated[
        Lang | None,
        Option(case_sensitive=False, help="The language; each browser's own unless given."),
    ] = None,
) -> None:
    """Start the web page, for a whole evening from the players' phones."""
    from village.web.server import run

    with _plain_errors(lang or Lang.EN):
        try:
            run(port, data, lan, host, new_token, lang)
        except KeyboardInterrupt:
            # Python would wait for the threads that are still scoring. All that was confirmed is on disk already.
            os._exit(Exit.INTERRUPTED)


def _refuse(error: typer.TyperException) -> None:
    # The class that has `show` is not one of typer's public names.
    getattr(error, "show", lambda: print(error.format_message(), file=sys.stderr))()
    # A script that asked for JSON gets a record even when the arguments themselves were wrong.
    if "--json" in sys.argv:
        import json

        from village.formats.version import RECORD_FORMAT

        print(
            json.dumps({"format": RECORD_FORMAT, "sheets": [], "message": error.format_message()})
        )


def _run() -> int | None:
    try:
        # Typer returns a code of its own after --help and after Ctrl-C.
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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        sys.exit(int(_run() or 0))
    except OSError as error:
        # Every file has its own message, which leaves the standard streams. Python would flush them again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            complain(Text("error.stdout", cause=error.strerror), Lang.EN)
        sys.exit(int(Exit.USAGE))
    finally:
        # Spares a last search for cycles while the interpreter shuts down.
        gc.freeze()
