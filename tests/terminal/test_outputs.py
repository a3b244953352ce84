import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SAMPLES, SAVED, truth

from village import disk

PHOTO = (SAMPLES / "turn-numbers.jpg").read_bytes()
SHEET = truth("turn-numbers")
OUTPUTS = {
    "card.jpg": ["score", "game.json", "--picture"],
    "table.csv": ["score", "game.json", "--csv"],
    "table.html": ["score", "game.json", "--html"],
    "blank.pdf": ["sheet", "-o"],
    "layout.json": ["sheet", "-o", "other.pdf", "--layout"],
}


@pytest.mark.parametrize("command", OUTPUTS.values(), ids=OUTPUTS)
@pytest.mark.parametrize(
    "content", [PHOTO, b"Rank,Player\n1,Anna\n", b"%PDF-1.4 a scan", b"<!doctype html>"], ids=range(4)
)
def test_an_output_never_replaces_a_file_of_the_users(cli, record, tmp_path, command, content):
    record(SHEET)
    (tmp_path / "anna.jpg").write_bytes(content)
    result = cli(*command, "anna.jpg")
    assert (result.exit_code, "anna.jpg exists" in result.stderr) == (2, True)
    assert (tmp_path / "anna.jpg").read_bytes() == content


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_replaces_its_own_kind_in_any_language_and_no_other(cli, record, tmp_path, name):
    record(SHEET)
    (tmp_path / name).touch()
    assert [cli(*OUTPUTS[name], name, "--lang", lang).exit_code for lang in ("fr", "en", "fr")] == [0, 0, 0]
    assert {cli(*command, name).exit_code for other, command in OUTPUTS.items() if other != name} == {2}


def test_a_sheet_that_was_filled_in_on_a_tablet_is_not_replaced(cli, tmp_path):
    cli("sheet", "-o", "mine.pdf")
    with (tmp_path / "mine.pdf").open("ab") as file:
        file.write(b"9 0 obj << /Subtype /Ink >> endobj\n%%EOF\n")
    assert cli("sheet", "-o", "mine.pdf").exit_code == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot sync a folder")
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_the_file_is_synced_before_its_rename_and_the_folder_after(tmp_path, monkeypatch, platform):
    import fcntl

    path, synced = tmp_path / "out", []

    def note(descriptor, *how):
        synced.append((os.fstat(descriptor).st_ino, path.exists(), *how))

    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(os, "fsync", note)
    monkeypatch.setattr(fcntl, "fcntl", note)
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    disk.write_atomically(path, b"new")
    full = (51,) * (platform == "darwin")
    assert synced == [(path.stat().st_ino, False, *full), (tmp_path.stat().st_ino, True, *full)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["score", "game.json"], ["score", "game.json", "--json"], ["roll"], ["--help"]])
def test_a_full_standard_output_is_explained(record, tmp_path, arguments):
    record(SHEET)
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "village", *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=full, stderr=subprocess.PIPE, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines()), b"could not be printed" in done.stderr) == (2, 1, True)


def test_another_error_of_the_system_is_not_a_failure_to_print():
    program = (
        "from village import cli\n"
        "def fail(): print('so far'); raise PermissionError(13, 'Permission denied', 'fonts')\n"
        "cli._run = fail; cli.main()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "so far\n", 1)
    assert "Permission denied: 'fonts'" in done.stderr and "printed" not in done.stderr


def test_a_folder_names_what_it_passed_over(cli, record, tmp_path):
    record(SHEET)
    (tmp_path / "monday").mkdir()
    for name, content in (("ben.dng", b"raw"), ("IMG_0042", PHOTO), ("more.zip", b"PK"), ("notes.txt", b"milk")):
        (tmp_path / name).write_bytes(content)
    result = cli("score", ".")
    assert "ben.dng, IMG_0042 and more.zip" in result.stderr and "monday" in result.stderr
    assert (result.exit_code, "notes.txt" in result.stderr) == (0, False)


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize(
    "edit",
    [lambda ours: ours + b"3,Tom,by hand,41\r\n", lambda ours: ours + ours.splitlines(True)[-1], bytes.swapcase],
    ids=["a row typed", "a row copied", "changed"],
)
def test_a_csv_of_ours_that_somebody_has_worked_on_is_kept(cli, tmp_path, edit, lang):
    arguments, path = ("score", SAVED / "record-1.json", "--lang", lang, "--csv", "ours.csv"), tmp_path / "ours.csv"
    assert cli(*arguments).exit_code == cli(*arguments).exit_code != 2
    path.write_bytes(edited := edit(path.read_bytes()))
    result = cli(*arguments)
    assert (result.exit_code, "ours.csv" in result.stderr, path.read_bytes()) == (2, True, edited)


def test_a_name_that_looks_like_a_checksum_stays_a_name(cli, record, tmp_path):
    names = ["#0000000a", "#00000000", "#deadbeef"]
    arguments = ("score", record(*({**SHEET, "player": name} for name in names)), "--csv", "ours.csv")
    assert [cli(*arguments).exit_code for _ in range(2)] == [0, 0]
    rows = (tmp_path / "ours.csv").read_text("utf-8-sig").splitlines()[1:]
    assert [row.split(",")[1].strip('"') for row in rows] == names


def test_a_csv_without_our_checksum_is_kept(cli, tmp_path):
    path = tmp_path / "old.csv"
    old = '"Rank","Player","Source","Total"\r\n1,"Anna","anna.jpg",68\r\n'.encode("utf-8-sig")
    path.write_bytes(old)
    result = cli("score", SAVED / "record-1.json", "--csv", "old.csv")
    assert (result.exit_code, "old.csv" in result.stderr, path.read_bytes()) == (2, True, old)
