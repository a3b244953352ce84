import csv
import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from itertools import accumulate

import pytest
from conftest import SAMPLES, truth
from PIL import Image

SHEET = truth("turn-numbers")
PHOTO = SAMPLES / "turn-numbers.jpg"
DICE = (SAMPLES / "dice.txt").read_text()


def sheets(result):
    return json.loads(result.stdout)["sheets"]


def test_the_readmes_command_prints_the_breakdown(cli):
    result = cli("score", PHOTO)
    assert result.exit_code == 0
    assert f"Total: {SHEET['total']} (counted)" in result.stdout
    assert "Square C2, beside a house, a forest and a lake: 10" in result.stdout


def test_french(cli, record):
    assert "Total : 68 (compté)" in cli("score", record(SHEET), "--lang", "fr").stdout


def test_a_range_exits_1_and_its_own_corrections_settle_it(cli, record):
    path, corrections = record({**SHEET, "turns": None, "written_scores": None}), []
    assert "which lake did you draw?" in cli("score", path).stdout
    while (result := cli("score", path, "--json", *corrections)).exit_code == 1:
        doubt = sheets(result)[0]["doubts"][0]
        turn = SHEET["turns"]["ABCDE".index(doubt["cell"][0])][int(doubt["cell"][1]) - 1]
        assert f"{doubt['cell']}@{turn}" in doubt["options"]
        corrections += ["--set", f"{doubt['cell']}@{turn}"]
    assert sheets(result)[0]["total"] == SHEET["total"]


def test_a_correction_names_its_sheet_where_there_are_several(cli, record):
    path = record({**SHEET, "player": "Zoé"}, {**SHEET, "player": "Max"})
    assert cli("score", path, "--set", "A1=lake").exit_code == 2
    for name in ("max", "2"):
        assert [s["village"][0][0] for s in sheets(cli("score", path, "--json", "--set", f"{name}:a1=Lac"))] == [
            "F",
            "L",
        ]


def test_given_rolls_and_scores_replace_the_sheets_and_the_difference_is_named(cli):
    scores = " ".join(map(str, [9, *SHEET["turn_scores"][1:]]))
    (sheet,) = sheets(cli("score", PHOTO, "--json", "--rolls", DICE.replace("64", "65"), "--scores", scores))
    assert (sheet["rolls"][9], sheet["written_scores"][0], sheet["status"]) == ([6, 5], 9, "review")
    assert [note.split(",")[0] for note in sheet["notes"]] == [
        "Turn 9: we read the dice 6 + 4 on the sheet",
        "Turn 1: we read the score 1 on the sheet",
    ]


@pytest.mark.parametrize(
    "options",
    [
        ["--rolls", "37 22"],
        ["--rolls", "lost.txt"],
        ["--scores", "1 2"],
        ["--set", "G9=lake"],
        ["--set", "A2@3"],
        ["--csv", "game.json"],
        ["--html", "no/such/folder.html"],
        ["--picture", "card.txt"],
    ],
)
def test_wrong_usage_exits_2_and_still_prints_a_record(cli, record, options):
    path = record(SHEET)
    before = path.read_bytes()
    result = cli("score", path, "--json", *options)
    assert (result.exit_code, sheets(result), path.read_bytes()) == (2, [], before)
    assert json.loads(result.stdout)["message"] in result.stderr


def test_an_unknown_option_still_prints_a_record():
    done = subprocess.run([sys.executable, "-m", "village", "score", "--json", "--nope"], capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["sheets"]) == (2, [])


def test_an_output_never_replaces_an_input_through_a_link(cli, record, tmp_path):
    (tmp_path / "link.csv").hardlink_to(record(SHEET))
    assert cli("score", "game.json", "--csv", "link.csv").exit_code == 2


def test_an_output_never_replaces_the_photo_that_a_record_came_from(cli, record, tmp_path):
    (tmp_path / "anna.jpg").write_bytes(b"photo")
    assert cli("score", record({**SHEET, "source": "anna.jpg"}), "--picture", "anna.jpg").exit_code == 2
    assert (tmp_path / "anna.jpg").read_bytes() == b"photo"


@pytest.mark.parametrize("card", ["card.png", "card.jpg", "card.webp"])
def test_a_score_card_in_the_folder_is_not_another_player(cli, tmp_path, card):
    (tmp_path / "anna.jpg").write_bytes(PHOTO.read_bytes())
    cli("score", ".", "--picture", card)
    result = cli("score", ".", "--picture", card, "--json")
    assert (result.exit_code, len(sheets(result)), card in result.stderr) == (0, 1, True)


def test_a_failed_write_leaves_the_old_file(cli, record, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    cli("score", record({**SHEET, "player": "old"}), "--csv", "out.csv")
    old = (tmp_path / "out.csv").read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    result = cli("score", record(SHEET), "--csv", "out.csv")
    assert result.exit_code == 2 and "No space" in result.stderr and "Total: 68" in result.stdout
    assert (tmp_path / "out.csv").read_bytes() == old
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.json", "out.csv"]


def test_a_name_stays_text_in_every_report(cli, record, tmp_path):
    name = "=SUM(A1)<script>alert(1)</script>[bold]\x1b[2J\ud800é"
    result = cli(
        "score", record({**SHEET, "player": name}, SHEET), "--csv", "t.csv", "--html", "t.html", "--picture", "t.png"
    )
    assert "[bold]" in result.stdout and "\x1b" not in result.stdout
    rows = list(csv.reader(io.StringIO((tmp_path / "t.csv").read_text(encoding="utf-8-sig"))))
    assert rows[1][1].startswith("'=SUM") and rows[1][4] == "68"
    html = (tmp_path / "t.html").read_text(encoding="utf-8")
    assert "<script>alert" not in html and "&lt;script&gt;alert" in html
    assert Image.open(tmp_path / "t.png").format == "PNG"


def test_a_folder_is_one_table_on_several_cores(cli):
    result = cli("score", SAMPLES, SAMPLES, "--json")
    assert "[8/8]" in result.stderr
    assert [sheet["total"] for sheet in sheets(result)] == [28, None, 68, 34] * 2
    assert sheets(result)[0]["miscounts"][0]["turn"] == 4


def test_help_and_typed_games_load_no_opencv(record):
    for arguments in (["--help"], ["score", str(record(SHEET))]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "village", *arguments], capture_output=True, text=True
        )
        assert (
            done.returncode == 0
            and "village.cli" in done.stderr
            and "cv2" not in done.stderr
            and "numpy" not in done.stderr
        )


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_and_its_answers_are_printed_as_options(cli, record):
    import pty

    path = record({**SHEET, "turns": None, "written_scores": None})
    ours, theirs = pty.openpty()
    answers = [
        f"{'ABCDE'[r]}{c + 1}@{turn}"
        for r, row in enumerate(SHEET["turns"])
        for c, turn in enumerate(row)
        if turn != "."
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "village", "score", path], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    ) as process:
        # The empty lines skip any further question, so that the command cannot wait for ever.
        os.write(ours, "\n".join(["y", "what?", "?", *answers, *[""] * 9]).encode())
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
        assert b"Total: 68 (counted)" in process.communicate(timeout=60)[0]
    assert b"Type one of those cells" in shown and b"did you draw?" in shown

    kept = shown.decode().partition("add this to the same command next time:")[2]
    again = cli("score", path, *shlex.split(kept))
    assert "forgot=" in kept and "Total: 68 (counted)" in again.stdout


@pytest.mark.parametrize("gap", [" ", ", ", ";", "/", " | ", "-", " - ", "+", "\t", "\n"])
@pytest.mark.parametrize("running", [False, True])
def test_scores_take_the_usual_gaps_and_running_totals(cli, record, gap, running):
    scores = accumulate(SHEET["turn_scores"]) if running else SHEET["turn_scores"]
    path = record({**SHEET, "turns": None, "written_scores": None})
    (sheet,) = sheets(cli("score", path, "--json", "--scores", gap.join(map(str, scores))))
    assert (sheet["status"], sheet["turn_scores"]) == ("scored", SHEET["turn_scores"])


def test_an_empty_score_keeps_its_place(cli, record):
    (sheet,) = sheets(cli("score", record(SHEET), "--json", "--scores", "1,1,,7,4,5,11,12,12"))
    assert sheet["written_scores"] == [1, 1, None, 7, 4, 5, 11, 12, 12]
    for shifted in ("1,1,,7,4,5,11,12,12,68", "/ 1 5 7 4 5 11 12 12 68"):
        assert cli("score", record(SHEET), "--scores", shifted).exit_code == 2
