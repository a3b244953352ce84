"""The command line: arguments in, exit code out. Each command imports what it needs, so that the others start fast."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from village.sheet.pages import MAX_PAGES, Paper
from village.words import Lang, Text, VillageError

app = typer.Typer(
    help="Print a Rolling Village sheet, play with a pencil, photograph it, get the score.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
LangOption = Annotated[Lang, typer.Option(case_sensitive=False, help="The language.")]
USAGE_ERROR = 2


@contextmanager
def _plain_errors(lang: Lang) -> Iterator[None]:
    try:
        yield
    except VillageError as error:
        from village.companion.command import complain

        complain(error.text, lang)
        raise typer.Exit(USAGE_ERROR) from None


@app.command()
def score(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Photos, PDF scans, folders or game records.")
    ],
    rolls: Annotated[
        str | None, typer.Option(metavar="TEXT|FILE", help='The dice, like "35 22 61 ...", or a log.')
    ] = None,
    scores: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help='The nine turn scores, like "0 3 5 ...".')
    ] = None,
    corrections: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="B4=lake", help="A correction: B4=lake, B4@3, anna.jpg:B4=lake."),
    ] = None,
    separate: Annotated[bool, typer.Option("--separate", help="Each sheet is a game of its own.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print a game record.")] = False,
    picture: Annotated[Path | None, typer.Option(help="Write a score card, with what was read over the photo.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the breakdown as one web page.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the scores for a spreadsheet.")] = None,
    lang: LangOption = Lang.EN,
) -> None:
    """Score the sheets of one table, turn by turn.

    Exits with 0 if all are scored, 1 if one needs a person, 2 on wrong usage, 3 if an input cannot be read.
    """
    from village.companion import command

    outputs = command.Outputs(json, picture, html, csv)
    raise typer.Exit(command.score(inputs, rolls, scores or [], corrections or [], separate, outputs, lang))


@app.command()
def sheet(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The PDF to write.")],
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="The paper size.")] = Paper.A4,
    per_page: Annotated[int, typer.Option(min=1, max=2, help="Sheets on a page.")] = 1,
    pages: Annotated[int, typer.Option(min=1, max=MAX_PAGES, help="Pages in the PDF.")] = 1,
    lang: LangOption = Lang.EN,
    layout: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write where each box is, as JSON.")] = None,
) -> None:
    """Make blank sheets to print."""
    from village.companion.files import check_outputs, write_atomically
    from village.sheet.pages import layout_json, plan_page
    from village.sheet.pdf import sheet_pdf

    page = plan_page(paper, per_page)
    with _plain_errors(lang):
        check_outputs((output, layout))
        write_atomically(output, sheet_pdf(page, pages, lang))
        if layout:
            write_atomically(layout, layout_json(page).encode())
    print(Text("play.written", name=output).say(lang), file=sys.stderr)


@app.command()
def roll(
    dice: Annotated[list[int] | None, typer.Argument(metavar="[A B]", help="Real dice to record instead.")] = None,
    log: Annotated[Path, typer.Option(metavar="FILE", help="The dice log to add to.")] = Path("village-dice.txt"),
    lang: LangOption = Lang.EN,
) -> None:
    """Roll the next turn, add it to the log, and say what to build."""
    from village.companion.rolling import roll_turn

    with _plain_errors(lang):
        print("\n".join(text.say(lang) for text in roll_turn(log, dice or [])))


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes any free one.")] = 8765,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where tables are kept. [default: your data folder]")
    ] = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on your network in, with a secret address.")] = False,
    lang: Annotated[
        Lang | None, typer.Option(case_sensitive=False, help="The language. [default: the browser's]")
    ] = None,
) -> None:
    """Start the web page that carries a game from the first roll to the podium."""
    from village.companion.web.server import run

    with _plain_errors(lang or Lang.EN):
        run(port, data, lan, lang)


def main() -> None:
    # The matrices here are tiny: starting threads for them costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="village")
    except SystemExit as stop:
        # A script that asked for JSON gets a record even when the arguments themselves were wrong.
        if stop.code == USAGE_ERROR and "--json" in sys.argv and "village.companion.command" not in sys.modules:
            print('{"format": 1, "sheets": [], "message": "Wrong usage: see village score --help."}')
        raise
