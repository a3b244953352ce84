"""What each finished sheet was settled as, so that an upgrade never changes a finished game.

A sheet's row holds its marks and its total, with two digests of the evidence that they rest on: the sheet's own, and
its whole table's. A row counts only while the sheet has that evidence. Rows for earlier evidence are kept, so that
undoing a correction brings back the game as it was. Names are not evidence.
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
from village.web.store.saved_tables import SavedSheet, SavedTable, load_table


class SettledRow(NamedTuple):
    """The columns of the table `settled`, in order."""

    sheet: str
    sheet_evidence: str
    table_evidence: str
    total: int | None
    marks: str | None


def load_settled(db: sqlite3.Connection, table: SavedTable) -> dict[str, Settled]:
    """By sheet id, for each sheet of the table that was settled on the evidence that it has now."""
    table_evidence, found = _table_evidence(table), {}
    for row in stored_rows(db, table):
        marks = marks_from_json(json.loads(row.marks)) if row.marks else None
        found[row.sheet] = Settled(marks, row.total, row.table_evidence == table_evidence)
    return found


def stored_rows(db: sqlite3.Connection, table: SavedTable) -> set[SettledRow]:
    query = "SELECT * FROM settled WHERE sheet_id = ? AND sheet_evidence = ?"
    rows = (
        db.execute(query, (sheet.id, _sheet_evidence(sheet, table))).fetchone()
        for sheet in table.sheets
    )
    return {SettledRow(*row) for row in rows if row}


def rows_to_keep(table: SavedTable, results: Mapping[str, Result]) -> set[SettledRow]:
    table_evidence, rows = _table_evidence(table), set()
    for sheet in table.sheets:
        result = results[sheet.id]
        total = result.total if result.status is Status.SCORED else None
        marks = json.dumps(marks_to_json(result.settled_marks)) if result.settled_marks else None
        if total is not None or marks:
            rows.add(
                SettledRow(sheet.id, _sheet_evidence(sheet, table), table_evidence, total, marks)
            )
    return rows


def replace_rows(
    db: sqlite3.Connection, old: Iterable[SettledRow], new: Iterable[SettledRow]
) -> None:
    db.executemany(
        "DELETE FROM settled WHERE sheet_id = ? AND sheet_evidence = ?", [row[:2] for row in old]
    )
    db.executemany("REPLACE INTO settled VALUES (?, ?, ?, ?, ?)", list(new))


def carry_over(db: sqlite3.Connection, before: SavedTable, after: SavedTable) -> None:
    """Keep a table's rows when the table, its sheets and its photos have been given new ids."""
    renamed = {old.id: new for old, new in zip(before.sheets, after.sheets, strict=True)}
    for row in stored_rows(db, before):
        sheet = renamed[row.sheet]
        is_unchanged = row.table_evidence == _table_evidence(before)
        table_evidence = _table_evidence(after) if is_unchanged else row.table_evidence
        replace_rows(
            db,
            [row],
            [SettledRow(sheet.id, _sheet_evidence(sheet, after), table_evidence, *row[3:])],
        )


def settle_every_sheet(db: sqlite3.Connection, totals: Mapping[str, int]) -> None:
    """For tables from a release that kept no marks. `totals` has those that it saved as `scored`, by sheet id."""
    for (table_id,) in db.execute("SELECT id FROM tables").fetchall():
        table = load_table(db, table_id)
        table_evidence = _table_evidence(table)
        for sheet in table.sheets:
            row = SettledRow(
                sheet.id, _sheet_evidence(sheet, table), table_evidence, totals.get(sheet.id), None
            )
            replace_rows(db, [], [row])


def _sheet_evidence(sheet: SavedSheet, table: SavedTable) -> str:
    """Stored rows depend on exactly what goes into this digest. Changing that would reopen every finished game."""
    answers = sorted(correction(mark, value) for mark, value in sheet.answers.items())
    return _digest(
        [
            sheet.photos,
            sheet.village and str(sheet.village),
            answers,
            sorted(sheet.forgotten),
            table.rolls,
        ]
    )


def _table_evidence(table: SavedTable) -> str:
    return _digest(sorted(_sheet_evidence(sheet, table) for sheet in table.sheets))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
