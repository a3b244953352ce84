"""The saved marks and total of each finished sheet, so that an upgrade never changes its game.

A new release might read the same photo differently. So once nothing on a sheet is in doubt, the
sheet is *settled*: we save its marks and its total in a *settled row*, and use those from then on.

The marks and the total rest on *evidence*: photos, tapped villages, answers, forgotten turns and
rolls. Names are not evidence. A row holds one digest of the sheet's own evidence, and one digest of
the whole table's evidence.

A row counts only while the sheet still has the same evidence. We keep the rows for earlier evidence
too, so that undoing a correction brings the game back exactly as it was.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from village.formats.corrections import correction
from village.formats.settled_marks import marks_from_json, marks_to_json
from village.table.claims import Status
from village.table.entry import Settled
from village.table.result import Result
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.table_queries import column, load_table


class SettledRow(NamedTuple):
    """The columns of the SQL table `settled`, in order."""

    sheet: str
    sheet_evidence: str
    table_evidence: str
    # A sheet has a total here only if its status was `scored`.
    total: int | None
    # This is the JSON of what the photo was read as, once nothing on the photo was in doubt.
    marks: str | None


def load_settled(db: sqlite3.Connection, table: SavedTable) -> dict[str, Settled]:
    """Return the saved marks and totals that match the sheets' present evidence, by sheet id."""
    table_evidence = _table_evidence(table)
    settled = {}
    for row in stored_rows(db, table):
        settled[row.sheet] = Settled(
            marks=marks_from_json(json.loads(row.marks)) if row.marks else None,
            total=row.total,
            is_table_unchanged=row.table_evidence == table_evidence,
        )
    return settled


def stored_rows(db: sqlite3.Connection, table: SavedTable) -> set[SettledRow]:
    """Return the stored rows that match the present evidence of the table's sheets."""
    query = "SELECT * FROM settled WHERE sheet_id = ? AND sheet_evidence = ?"
    rows = set()
    for sheet in table.sheets:
        evidence = _sheet_evidence(sheet, table)
        if row := db.execute(query, (sheet.id, evidence)).fetchone():
            rows.add(SettledRow(*row))
    return rows


def rows_to_keep(table: SavedTable, results: Mapping[str, Result]) -> set[SettledRow]:
    """Return a row for each sheet whose total or marks are settled. `results` are by sheet id."""
    table_evidence = _table_evidence(table)
    rows = set()
    for sheet in table.sheets:
        result = results[sheet.id]
        total = result.total if result.status is Status.SCORED else None
        marks = None
        if result.settled_marks:
            marks = json.dumps(marks_to_json(result.settled_marks))
        if total is not None or marks:
            sheet_evidence = _sheet_evidence(sheet, table)
            rows.add(SettledRow(sheet.id, sheet_evidence, table_evidence, total, marks))
    return rows


def replace_rows(
    db: sqlite3.Connection, old: Iterable[SettledRow], new: Iterable[SettledRow]
) -> None:
    old_keys = [(row.sheet, row.sheet_evidence) for row in old]
    db.executemany("DELETE FROM settled WHERE sheet_id = ? AND sheet_evidence = ?", old_keys)
    db.executemany("REPLACE INTO settled VALUES (?, ?, ?, ?, ?)", list(new))


def carry_over(db: sqlite3.Connection, before: SavedTable, after: SavedTable) -> None:
    """Keep a table's rows valid after the table, its sheets and its photos have got new ids.

    The digests include the photos' ids, so we must calculate the digests again.
    """
    sheets_by_old_id = {old.id: new for old, new in zip(before.sheets, after.sheets, strict=True)}
    for old_row in stored_rows(db, before):
        sheet = sheets_by_old_id[old_row.sheet]
        new_row = old_row._replace(sheet=sheet.id, sheet_evidence=_sheet_evidence(sheet, after))
        # If the table had changed since the sheet was settled, its digest must stay out of date.
        if old_row.table_evidence == _table_evidence(before):
            new_row = new_row._replace(table_evidence=_table_evidence(after))
        replace_rows(db, old=[old_row], new=[new_row])


def settle_every_sheet(db: sqlite3.Connection, totals: Mapping[str, int]) -> None:
    """Give a row without marks to every sheet, in a database from a release that kept no marks.

    `totals` has the total of each sheet that the old release saved as `scored`, by sheet id.
    """
    for table_id in column(db, "SELECT id FROM tables"):
        table = load_table(db, table_id)
        table_evidence = _table_evidence(table)
        for sheet in table.sheets:
            row = SettledRow(
                sheet=sheet.id,
                sheet_evidence=_sheet_evidence(sheet, table),
                table_evidence=table_evidence,
                total=totals.get(sheet.id),
                marks=None,
            )
            replace_rows(db, old=[], new=[row])


def _sheet_evidence(sheet: SavedSheet, table: SavedTable) -> str:
    """Return a digest of the sheet's own evidence and of the table's rolls.

    Never change what goes into this digest, or in which order. No stored row would match any
    more, and every finished game would be opened again.
    """
    village = str(sheet.village) if sheet.village else None
    answers = sorted(correction(mark, value) for mark, value in sheet.answers.items())
    return _digest([sheet.photos, village, answers, sorted(sheet.forgotten), table.rolls])


def _table_evidence(table: SavedTable) -> str:
    """Return a digest of all the sheets' digests. Like those digests, it must never change."""
    return _digest(sorted(_sheet_evidence(sheet, table) for sheet in table.sheets))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
