"""Every report in `tests/misread` is a test. The README in that folder says what is asserted, and why."""

import shutil
import zipfile
from pathlib import Path

import pytest
from conftest import SAMPLES

from training.benchmarks.misread import FOLDER, Outcome, outcome_of, reports_in, table, verdicts_on


def is_a_fault_expected(path, verdict):
    if path.parent.name in ("mended", "known-faults"):
        return path.parent.name == "known-faults"
    return verdict.when_sent.is_a_fault


def check(path):
    known_faults = []
    for verdict in verdicts_on(path):
        # Corrections cannot help a photo that is refused, but they must mend any other misreading.
        if verdict.today is not Outcome.REFUSED and path.parent.name != "known-faults":
            assert not verdict.with_corrections.is_a_fault, verdict
        if verdict.today.is_a_fault:
            assert is_a_fault_expected(path, verdict), verdict
            known_faults.append(f"{verdict.name} is still {verdict.today}")
    if known_faults:
        pytest.xfail("; ".join(known_faults))


@pytest.mark.parametrize("path", reports_in(FOLDER), ids=lambda path: path.relative_to(FOLDER).as_posix())
def test_a_reported_sheet_is_read_right_or_asked_about(path):
    check(path)


def test_only_a_simulated_report_is_called_simulated():
    paths = reports_in(FOLDER)
    labelled = [path for path in paths if b'"simulated": true' in zipfile.ZipFile(path).read("village-report.json")]
    assert labelled and labelled == [path for path in paths if path.name.startswith("simulated-")]


@pytest.fixture
def dropped(cli, tmp_path):
    """Reports a clear sample with these corrections, and drops the zip into an empty folder."""

    def drop(*corrections):
        options = [part for correction in corrections for part in ("--set", correction)]
        (tmp_path / "misread").mkdir()
        cli("score", SAMPLES / "turn-numbers.jpg", *options, "--report", "misread/new.zip")
        (path,) = reports_in(tmp_path / "misread")
        return path

    return drop


def moved(path, folder):
    (path.parent / folder).mkdir()
    return Path(shutil.copy(path, path.parent / folder))


def test_a_dropped_report_becomes_a_test_and_a_row(dropped):
    path = dropped("total=68")
    check(path)
    rows = table([*verdicts_on(path), *verdicts_on(FOLDER / "simulated-sums.zip")])
    assert "| new.zip | real | " in rows and "| simulated-sums.zip | simulated | " in rows
    assert "real sheets: 1, right 1" in rows and "simulated sheets: 1, " in rows


def test_a_report_that_is_still_misread_is_a_known_fault_until_it_is_called_mended(dropped):
    # The sheet clearly says 68. If its sender says 70, then every version of the networks hides that miscount.
    path = dropped("total=70")
    with pytest.raises(pytest.xfail.Exception, match="still hidden"):
        check(path)
    with pytest.raises(AssertionError):
        check(moved(path, "mended"))


def test_a_sheet_that_was_no_fault_fails_when_it_becomes_one(dropped, monkeypatch):
    path = dropped("total=68")
    monkeypatch.setattr("village.scanner.pipeline.MIN_SIDE_PX", 5000)
    with pytest.raises(AssertionError):
        check(path)
    with pytest.raises(pytest.xfail.Exception, match="still refused"):
        check(moved(path, "known-faults"))


def result(status="scored", total=60, total_range=None, unsure=(), miscounts=()):
    slips = [{"kind": "turn", "cell": None, "turn": turn} for turn in miscounts]
    totals = {"total": total, "total_range": total_range}
    return {
        "status": status,
        **totals,
        "unsure": unsure,
        "miscounts": slips,
        "rule_breaks": [],
        "misunderstandings": [],
    }


@pytest.mark.parametrize(
    ("read", "truth", "outcome"),
    [
        (result(), result(), Outcome.RIGHT),
        (result(miscounts=[4]), result(miscounts=[4]), Outcome.RIGHT),
        (result("range", None, [50, 70]), result("range", None, [50, 70]), Outcome.RIGHT),
        (result("review", 58, unsure=[["B4=lake", "B4=house"]]), result(), Outcome.ASKED),
        (result("incomplete", None), result(), Outcome.ASKED),
        (result("range", None, [50, 70]), result(), Outcome.ASKED),
        (result("range", None, [40, 55]), result(), Outcome.SILENTLY_WRONG),
        (result(total=58), result(), Outcome.SILENTLY_WRONG),
        (result(), result("range", None, [50, 70]), Outcome.SILENTLY_WRONG),
        (result(miscounts=[4]), result(), Outcome.ACCUSED),
        (result(), result(miscounts=[4]), Outcome.HIDDEN),
        (result("error", None), result(), Outcome.REFUSED),
        (result(), None, Outcome.UNCHECKED),
    ],
)
def test_a_reading_is_judged_by_its_total_and_its_slips(read, truth, outcome):
    assert outcome_of(read, truth) is outcome
