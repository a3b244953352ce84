"""Write a misreading report about a simulated sheet, in procedural strokes alone, as its player would send it."""

from __future__ import annotations

import argparse
from pathlib import Path

from training.benchmarks.misread import Outcome, outcome_of, truth_of
from training.benchmarks.scenes import ROWS, Scene, scene
from training.simulator.library import Split
from village.formats.input_entries import entries_of
from village.formats.misreading_zip import MisreadingReport, MisreadSheet
from village.reading.scan import Scan
from village.reports.misreading.report_contents import given_answers, misread_sheet, sent_photo
from village.reports.misreading.report_summary import Shown, contents, zip_with_readme
from village.table.table_scoring import score_table
from village.words import Lang

# We give up after this many sheets that were all read right.
MAX_SHEETS_TRIED = 200


def as_reported(shown: Scene) -> MisreadSheet | None:
    """Correct every mark that we misread, and return the sheet's part of a report. `None` if that changes nothing."""
    entry = entries_of(shown.jpeg, "simulated.jpg", keep_pictures=True)[0].answered(shown.given)
    (as_read,) = score_table([entry])
    if not (as_read.game and isinstance(entry.content, Scan)):
        return None
    read_marks = as_read.game.marks()
    true_marks = {**shown.written.marks(), **shown.given}
    corrections = {mark: value for mark, value in true_marks.items() if read_marks[mark] != value}
    if not corrections:
        return None

    (corrected,) = score_table([entry.answered(corrections)])
    given = given_answers(corrected, keep_name=False, typed=shown.given)
    sheet = misread_sheet(corrected, [sent_photo(entry.content, corrected, keep_name=False)], given)
    truth = truth_of(sheet)
    return sheet if truth and outcome_of(sheet.read, truth) is not Outcome.RIGHT else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row", choices=ROWS, help="the row of the accuracy benchmark to take a misread sheet from")
    parser.add_argument("output", type=Path, help="the zip to write")
    options = parser.parse_args()
    for seed in range(MAX_SHEETS_TRIED):
        # The empty library of handwriting leaves the simulator only its own procedural strokes.
        if sheet := as_reported(scene(options.row, seed, {}, Split.TUNE)):
            lines = contents(sheet.given, Shown.of(sheet.photos[0].scan, keep_name=False), photo_count=1)
            report = MisreadingReport((sheet,), is_simulated=True)
            options.output.write_bytes(zip_with_readme(report, lines, Lang.EN))
            print(f"{options.output} holds sheet {seed} of the row {options.row}")
            return
    raise SystemExit(f"None of {MAX_SHEETS_TRIED} sheets was misread. Try a harder row.")


if __name__ == "__main__":
    main()
