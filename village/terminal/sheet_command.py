"""What `village sheet` does: writing blank sheets, named sheets or the rules, as a PDF."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from math import ceil
from pathlib import Path

from village.disk import write_atomically
from village.limits import MAX_BLANK_PAGES
from village.sheet.pages import Paper, layout_json, plan_page
from village.sheet.pdf import can_print, sheet_pdf
from village.sheet.rules_pdf import rules_pdf
from village.terminal.names_option import read_names
from village.terminal.outputs.output_safety import Output, check_outputs, is_users_file
from village.words import Lang, Text, VillageError


@dataclass(frozen=True)
class SheetOptions:
    """What the user asked for, with one field for each option of the same name."""

    output: Path | None
    names: str | None
    paper: Paper
    per_page: int
    pages: int
    layout: Path | None
    rules: bool


def write_sheets(options: SheetOptions, lang: Lang) -> list[Text]:
    """Write the PDF, and the layout file if one is asked for. Returns what to tell the user."""
    if options.rules and options.layout:
        raise VillageError(Text("error.rules_layout"))
    if options.rules and options.names is not None:
        raise VillageError(Text("error.rules_names"))
    names = [] if options.names is None else read_names(options.names)
    page_count = options.pages * ceil(len(names) / options.per_page)
    if page_count > MAX_BLANK_PAGES:
        raise VillageError(Text("error.too_many_named", pages=page_count, limit=MAX_BLANK_PAGES))
    output = options.output or _free_name("village-rules" if options.rules else "village-sheet")
    inputs = [options.names] if options.names else []
    check_outputs({Output.SHEET: output, Output.LAYOUT: options.layout}, inputs)

    page = plan_page(options.paper, options.per_page)
    if options.rules:
        write_atomically(output, rules_pdf(page, options.pages, lang))
    else:
        write_atomically(output, sheet_pdf(page, options.pages, lang, names))
    if options.layout:
        write_atomically(options.layout, layout_json(page).encode())
    return [Text("play.written", name=output), *_about_the_names(names)]


def _about_the_names(names: list[str]) -> list[Text]:
    """Return messages that list the names, so that the user spots a misreading before printing."""
    texts = []
    if names:
        texts.append(Text("terminal.sheets_for", count=len(names), names=", ".join(names)))
    if unprintable := [name for name in names if not can_print(name)]:
        texts.append(
            Text("terminal.blank_names", count=len(unprintable), names=", ".join(unprintable))
        )
    return texts


def _free_name(stem: str) -> Path:
    """Return `stem.pdf`, or `stem-2.pdf` and so on if the user has a file of that name.

    A PDF that we wrote earlier, and that nobody has edited since, may be overwritten.
    """
    path, numbers = Path(f"{stem}.pdf"), count(2)
    while path.is_dir() or is_users_file(path, Output.SHEET):
        path = Path(f"{stem}-{next(numbers)}.pdf")
    return path
