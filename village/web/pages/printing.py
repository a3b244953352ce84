"""The page "Print sheets", and the PDF that it leads to.

A browser shows or saves a PDF by asking for its address, and an address ends up in the browser's
history and in logs. So the names to print never go into an address. The form posts them, we keep
them in memory for a while, and the PDF's address holds only a random key to that list.
"""

from __future__ import annotations

from starlette.responses import Response

from village.formats.name_list import check_names, parse_names
from village.sheet.pages import Paper, plan_page
from village.web.at_table import AtTable
from village.web.pages.downloads import download
from village.web.site import Visit, bad_form
from village.web.uploads import Refused
from village.words import Text

# Each button of the form sends a paper size and a kind of page, in the field `print`. For example,
# "a4 2" asks for two sheets on each page of A4. This maps the kind to a part of the PDF's address.
QUERY_BY_KIND = {"1": "per_page=1", "2": "per_page=2", "rules": "rules"}


def choices(visit: Visit) -> Response:
    """Show what can be printed. One choice is a named sheet for each player of the current game.

    The link in a table's menu gives that table's id in the field `game`. Without that field, we
    take the table at which this phone is most likely playing, if there is any.
    """
    table_id = visit.form.get("game")
    if not table_id and (current := visit.store.table_in_play(visit.phone.id)):
        table_id = current.id
    players = _names_at(visit, table_id) if table_id else []
    return visit.page("print.html", game=table_id, players=players)


def _names_at(visit: Visit, table_id: str) -> list[str]:
    at = AtTable(visit, visit.scored(table_id))
    return [player.label for player in at.people.players if not player.is_computer]


def prepare(visit: Visit) -> str:
    """Check the names that the form asks for, and return the address of the PDF."""
    paper, _, kind = visit.form.get("print", "").partition(" ")
    if paper not in list(Paper) or kind not in QUERY_BY_KIND:
        raise bad_form()
    address = f"/sheet.pdf?paper={paper}&{QUERY_BY_KIND[kind]}"
    names = [] if kind == "rules" else _chosen_names(visit)
    if not names:
        return address
    return f"{address}&list={visit.site.name_lists.keep(names)}"


def _chosen_names(visit: Visit) -> list[str]:
    """Return the names to print. The field `whose` says `nobody`, `players` or `list`."""
    whose = visit.form.get("whose")
    if whose == "list":
        if "names" not in visit.form:
            raise Refused(422, Text("page.list_is_empty"))
        return parse_names(visit.form["names"], Text("page.your_list").say(visit.lang))
    if whose != "players":
        return []
    names = _names_at(visit, visit.form.get("game", ""))
    check_names(names, Text("page.this_game").say(visit.lang))
    return names


def pdf(visit: Visit) -> Response:
    """Return a PDF of sheets to print, or of the rules if the address has `rules`."""
    from village.sheet.pdf import sheet_pdf
    from village.sheet.rules_pdf import rules_pdf

    paper = Paper.LETTER if visit.form.get("paper") == Paper.LETTER else Paper.A4
    sheets_per_page = 2 if visit.form.get("per_page") == "2" else 1
    page = plan_page(paper, sheets_per_page)
    if visit.has("rules"):
        rules = rules_pdf(page, 1, visit.lang)
        return download(rules, f"village-rules-{paper}.pdf", "application/pdf")

    names: list[str] = []
    if "list" in visit.form:
        names = visit.site.name_lists.names(visit.form["list"])
        if not names:
            raise Refused(404, Text("page.list_is_gone"))
    sheets = sheet_pdf(page, 1, visit.lang, names)
    return download(sheets, f"village-{paper}.pdf", "application/pdf")
