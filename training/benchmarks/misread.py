"""How we read the sheets that people have reported as misread: a row for each zip in `tests/misread`.

`tests/test_misread_sheets.py` judges the same reports with the same functions.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from village.formats.input_entries import entries_of
from village.formats.misreading_zip import MisreadSheet, SheetRecord, report_from_zip
from village.reports.misreading.report_contents import record_of
from village.table.claims import Status
from village.table.entry import Entry
from village.table.reading_cache import Reader

FOLDER = Path(__file__).parents[2] / "tests" / "misread"
# These keys of a game record list a player's *slips*, which are the mistakes that the player made.
SLIP_KEYS = ("rule_breaks", "miscounts", "misunderstandings")


class Outcome(StrEnum):
    """How a reading compares with the sender's corrected result."""

    RIGHT = "right"
    # The result asks about a mark, and is then not checked any further. Or it asks nothing and has none of the faults
    # below, but differs from the corrected result, for example by giving a range for an exact total.
    ASKED = "asked"
    # The sender did not say what is right, so we cannot judge a result that asks nothing.
    UNCHECKED = "unchecked"
    REFUSED = "refused"
    # The result blames the player for a slip that they did not make, and asks about no mark.
    ACCUSED = "accused"
    # The result is given as final, but misses a slip that the player did make.
    HIDDEN = "hidden"
    # The result is given as final, but its total is wrong, or its range leaves out a true total.
    SILENTLY_WRONG = "silently wrong"

    @property
    def is_a_fault(self) -> bool:
        return self not in (Outcome.RIGHT, Outcome.ASKED, Outcome.UNCHECKED)


class Verdict(NamedTuple):
    """What became of one reported sheet."""

    # The file's name, with the sheet's number if the report has several sheets.
    name: str
    version: str
    is_simulated: bool
    # How the sender's release read the original photo.
    when_sent: Outcome
    # How today's reader, `village.reading`, reads the probabilities that the sender's networks gave. If this is right
    # and `when_sent` is not, the reader has been mended.
    from_scan: Outcome
    # How today's networks and today's reader together read the report's picture.
    today: Outcome
    # As `today`, but with the sender's corrections applied.
    with_corrections: Outcome


def reports_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".zip")


def verdicts_on(path: Path) -> Iterator[Verdict]:
    """Read each sheet of one report again, and judge it."""
    data = path.read_bytes()
    report = report_from_zip(data, path.name)
    entries = entries_of(data, path.name)
    reader = Reader()
    for number, (sheet, entry) in enumerate(zip(report.sheets, entries, strict=True), 1):
        truth = truth_of(sheet)
        scans = [Entry(path.name, photo.scan) for photo in sheet.photos if photo.scan]
        from_scan = outcome_of(record_of(sheet.given.entry(scans), reader), truth) if scans else Outcome.REFUSED
        yield Verdict(
            name=f"{path.name}#{number}" if len(entries) > 1 else path.name,
            version=report.version,
            is_simulated=report.is_simulated,
            when_sent=outcome_of(sheet.read, truth),
            from_scan=from_scan,
            today=outcome_of(record_of(entry, reader), truth),
            with_corrections=outcome_of(record_of(entry.answered(sheet.given.corrections), reader), truth),
        )


def truth_of(sheet: MisreadSheet) -> SheetRecord | None:
    """Return the corrected result, or `None` if the sender corrected nothing or left a mark in doubt."""
    corrected = sheet.corrected
    if not sheet.given.corrections or corrected["status"] == Status.ERROR or corrected["unsure"]:
        return None
    return corrected


def outcome_of(read: SheetRecord, truth: SheetRecord | None) -> Outcome:
    """Judge a result by its total and its slips. A misread mark that changes neither is no fault."""
    if read["status"] == Status.ERROR:
        return Outcome.REFUSED
    if read["unsure"]:
        return Outcome.ASKED
    if not truth:
        return Outcome.UNCHECKED

    stands_alone = read["status"] in (Status.SCORED, Status.RANGE)
    if stands_alone and not _allows_total_of(read, truth):
        return Outcome.SILENTLY_WRONG
    if _slips(read) - _slips(truth):
        return Outcome.ACCUSED
    if stands_alone and _slips(truth) - _slips(read):
        return Outcome.HIDDEN
    is_same = read["status"] == truth["status"] and _bounds(read) == _bounds(truth) and _slips(read) == _slips(truth)
    return Outcome.RIGHT if is_same else Outcome.ASKED


def _allows_total_of(read: SheetRecord, truth: SheetRecord) -> bool:
    """Whether every total that the true sheet may have is within the range that was read."""
    read_bounds, true_bounds = _bounds(read), _bounds(truth)
    if not (read_bounds and true_bounds):
        return read_bounds == true_bounds
    return read_bounds[0] <= true_bounds[0] and true_bounds[1] <= read_bounds[1]


def _bounds(sheet: SheetRecord) -> list[int] | None:
    """Return the lowest and the highest total."""
    bounds: list[int] | None = sheet["total_range"] if sheet["total"] is None else [sheet["total"]] * 2
    return bounds


def _slips(sheet: SheetRecord) -> set[tuple[str, str | None, int | None]]:
    return {(slip["kind"], slip["cell"], slip["turn"]) for key in SLIP_KEYS for slip in sheet[key]}


def table(verdicts: list[Verdict]) -> str:
    """Return a Markdown table, and a count of today's outcomes. Simulated sheets are counted apart."""
    lines = ["| report | sheet | version | when sent | from its scan | today |", "|---|---|---|---|---|---|"]
    for verdict in verdicts:
        kind = "simulated" if verdict.is_simulated else "real"
        cells = (verdict.name, kind, verdict.version, verdict.when_sent, verdict.from_scan, verdict.today)
        lines.append(f"| {' | '.join(cells)} |")
    lines.append("")
    for kind, is_simulated in (("real", False), ("simulated", True)):
        outcomes = Counter(verdict.today for verdict in verdicts if verdict.is_simulated == is_simulated)
        counts = "".join(f", {outcome} {count}" for outcome, count in outcomes.most_common())
        lines.append(f"{kind} sheets: {outcomes.total()}{counts}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=FOLDER, help="another folder of reports")
    paths = reports_in(parser.parse_args().folder)
    print(table([verdict for path in paths for verdict in verdicts_on(path)]))


if __name__ == "__main__":
    main()
