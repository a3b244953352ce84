"""The command line: arguments in, exit code out. Each command imports what it needs, so that the others start fast.

It uses click rather than typer and rich, which take as long to start as a photo takes to read.
"""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from village.limits import MAX_BLANK_PAGES
from village.sheet.pages import Paper
from village.tuning import tune_process
from village.words import Lang, Text, VillageError

USAGE_ERROR, INTERRUPTED = 2, 130
PATH = click.Path(path_type=Path)
LANG = click.Choice(Lang, case_sensitive=False)
lang_option = click.option("--lang", type=LANG, default=Lang.EN, help="The language.")


@contextmanager
def _plain_errors(lang: Lang) -> Iterator[None]:
    try:
        yield
    except VillageError as error:
        from village.companion.command import complain

        complain(error.text, lang)
        sys.exit(USAGE_ERROR)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="village")
def app() -> None:
    """Print a Rolling Village sheet, play with a pencil, photograph it, get the score."""


@app.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--rolls", metavar="TEXT|FILE", help='The dice, like "35 22 61 ...", or a dice log.')
@click.option("--scores", multiple=True, help='The nine turn scores, like "0 3 5 ...".')
@click.option("--set", "corrections", metavar="B4=lake", multiple=True, help="A correction. Also B4@3, anna.jpg:B4@3.")
@click.option("--separate", is_flag=True, help="Each sheet is a game of its own.")
@click.option("--json", is_flag=True, help="Print a game record.")
@click.option("--picture", type=PATH, help="Write a score card, with what was read drawn over the photo.")
@click.option("--html", type=PATH, metavar="FILE", help="Write the breakdown as one web page.")
@click.option("--csv", type=PATH, metavar="FILE", help="Write the scores for a spreadsheet.")
@lang_option
def score(
    inputs: tuple[str, ...],
    rolls: str | None,
    scores: tuple[str, ...],
    corrections: tuple[str, ...],
    separate: bool,
    json: bool,
    picture: Path | None,
    html: Path | None,
    csv: Path | None,
    lang: Lang,
) -> None:
    """Score the sheets of one table, turn by turn.

    An INPUT is a photo, a PDF scan, a game record or a folder of them.

    Exits with 0 if all are scored, 1 if one needs a person, 2 on wrong usage, 3 if an input cannot be read.
    """
    from village.companion import command

    outputs = command.Outputs(json, picture, html, csv)
    sys.exit(int(command.score(list(inputs), rolls, list(scores), list(corrections), separate, outputs, lang)))


@app.command()
@click.option("--output", "-o", type=PATH, metavar="FILE", required=True, help="The PDF to write.")
@click.option("--paper", type=click.Choice(Paper, case_sensitive=False), default=Paper.A4, help="A4 unless given.")
@click.option("--per-page", type=click.IntRange(1, 2), default=1, help="Sheets on a page.")
@click.option("--pages", type=click.IntRange(1, MAX_BLANK_PAGES), default=1, help="Pages in the PDF.")
@click.option("--layout", type=PATH, metavar="FILE", help="Also write where each box is, as JSON.")
@lang_option
def sheet(output: Path, paper: Paper, per_page: int, pages: int, layout: Path | None, lang: Lang) -> None:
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
@click.argument("dice", metavar="[A B]", nargs=-1, type=int)
@click.option("--log", type=PATH, metavar="FILE", default="village-dice.txt", show_default=True, help="The dice log.")
@lang_option
def roll(dice: tuple[int, ...], log: Path, lang: Lang) -> None:
    """Roll the next turn, and say what to build.

    The roll is added to the log. Give A and B to record real dice instead.
    """
    from village.companion.rolling import roll_turn

    with _plain_errors(lang):
        print("\n".join(text.say(lang) for text in roll_turn(log, list(dice))))


@app.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free one.")
@click.option("--data", type=PATH, metavar="DIR", help="Where tables are kept; your data folder unless given.")
@click.option("--lan", is_flag=True, help="Let phones on your network in, through a secret address.")
@click.option("--lang", type=LANG, help="The language; each browser's own unless given.")
def serve(port: int, data: Path | None, lan: bool, lang: Lang | None) -> None:
    """Start the web page, for a whole evening from the players' phones."""
    from village.companion.web.server import run

    with _plain_errors(lang or Lang.EN):
        run(port, data, lan, lang)


def main() -> None:
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="village", standalone_mode=False)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        error.show()
        # A script that asked for JSON gets a record even when the arguments themselves were wrong.
        if "--json" in sys.argv:
            import json

            print(json.dumps({"format": 1, "sheets": [], "message": error.format_message()}))
        sys.exit(USAGE_ERROR)
    finally:
        # Spares a last search for cycles while the interpreter shuts down.
        gc.freeze()
