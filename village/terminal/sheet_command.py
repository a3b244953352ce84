"""What `village sheet` does: writing blank sheets, or the rules, as a PDF."""

from __future__ import annotations

from itertools import count
from pathlib import Path

from village.disk import write_atomically
from village.sheet.pages import Paper, layout_json, plan_page
from village.sheet.pdf import sheet_pdf
from village.sheet.rules_pdf import rules_pdf
from village.terminal.output_safety import Output, check_outputs, is_users_file
from village.words import Lang, Text, VillageError


def write_sheets(
    output: Path | None,
    paper: Paper,
    per_page: int,
    pages: int,
    layout: Path | None,
    rules: bool,
    lang: Lang,
) -> Path:
    """Write the PDF, and the layout file if one is asked for. Returns the path of the PDF."""
    if rules and layout:
        raise VillageError(Text("error.rules_layout"))
    if output is None:
        output = _free_name("village-rules" if rules else "village-sheet")
    check_outputs({Output.SHEET: output, Output.LAYOUT: layout})

    page = plan_page(paper, per_page)
    make_pdf = rules_pdf if rules else sheet_pdf
    write_atomically(output, make_pdf(page, pages, lang))
    if layout:
        write_atomically(layout, layout_json(page).encode())
    return output


def _free_name(stem: str) -> Path:
    """Return `stem.pdf`, or `stem-2.pdf` and so on if the user has a file of that name."""
    path, numbers = Path(f"{stem}.pdf"), count(2)
    while path.is_dir() or is_users_file(path, Output.SHEET):
        path = Path(f"{stem}-{next(numbers)}.pdf")
    return path
