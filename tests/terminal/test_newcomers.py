"""What a first-time user meets: no -o, no dice, and a computer that is not set to English."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest
from conftest import SAMPLES, truth

from village.terminal.language import LANGUAGE_VARIABLES, system_language

SHEET = truth("turn-numbers")
WRITTEN = truth("written-scores")
DICE = (SAMPLES / "dice.txt").read_text().strip()


def test_a_sheet_needs_no_name_and_never_replaces_a_users_file(cli, tmp_path):
    (tmp_path / "village-sheet.pdf").write_bytes(b"%PDF my own")
    for _ in range(2):
        done = cli("sheet")
        assert (done.exit_code, "village-sheet-2.pdf" in done.stderr) == (0, True)
    assert cli("sheet", "--rules").exit_code == 0
    assert (tmp_path / "village-sheet.pdf").read_bytes() == b"%PDF my own"
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["village-rules", "village-sheet", "village-sheet-2"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"LANG": "fr_CA.UTF-8"}, "fr"),
        ({"LANG": "fr_FR.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_GB.UTF-8", "LC_MESSAGES": "fr_BE"}, "fr"),
        ({"LANGUAGE": "de:fr:en", "LANG": "de_DE.UTF-8"}, "fr"),
        ({"LANG": "French_France.1252"}, "fr"),
        ({"LANG": "frr_DE"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_the_systems_language(monkeypatch, settings, expected):
    for variable in LANGUAGE_VARIABLES:
        monkeypatch.setenv(variable, settings.get(variable, ""))
    assert system_language() == expected


def test_text_follows_the_system_and_files_and_json_stay_in_english(cli, record, tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "fr")
    path = record(WRITTEN)
    assert "Total : 34 (ça se tient)" in cli("score", path, "--csv", "t.csv").stdout
    assert (tmp_path / "t.csv").read_text("utf-8-sig").startswith('"Rank","Player"')
    assert "Your scores fit" in json.loads(cli("score", path, "--json").stdout)["sheets"][0]["notes"][0]
    assert "Total: 34 (adds up)" in cli("score", path, "--lang", "en").stdout


@pytest.mark.parametrize(("language", "options"), [("fr", []), ("en", ["--lang", "fr"])])
def test_help_is_in_french_too(language, options):
    command = [sys.executable, "-m", "village", "sheet", *options, "--help"]
    environment = os.environ | {"LANGUAGE": language, "PYTHONIOENCODING": "utf-8"}
    shown = subprocess.run(command, capture_output=True, env=environment, check=True).stdout.decode()
    assert "feuilles vierges" in shown and "Options :" in shown and "par défaut" in shown
    assert "Show this message" not in shown


def at_a_terminal(*arguments, typing):
    """What `village score` printed, and what it asked."""
    import pty

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "village", "score", *arguments]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as process:
        os.write(ours, "".join(f"{line}\n" for line in typing).encode())
        printed = process.communicate(timeout=60)[0]
    os.close(theirs)
    asked = b""
    with suppress(OSError):
        while more := os.read(ours, 4096):
            asked += more
    return printed.decode(), asked.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
class TestAtATerminal:
    @pytest.mark.parametrize("dice", [DICE, f"'{SAMPLES / 'dice.txt'}'"])
    def test_missing_dice_are_asked_for_once_and_serve_the_table(self, record, dice):
        path = record(*({**sheet, "rolls": None, "turns": None} for sheet in (WRITTEN, SHEET)))
        printed, asked = at_a_terminal(path, "--brief", typing=["37 22", dice, "?", "?"])
        assert (asked.count("has no dice on it"), asked.count("Type the rolls")) == (1, 2)
        assert "68  adds up" in printed and "34  adds up" in printed

    def test_skipping_leaves_the_players_own_totals(self, record):
        path = record(*({**sheet, "rolls": None, "turns": None} for sheet in (WRITTEN, SHEET)))
        printed, asked = at_a_terminal(path, typing=[""])
        assert asked.count("Type the rolls") == 1 and "Own total: 34 (not checked)" in printed

    def test_one_missing_roll_is_asked_for_by_its_turn(self, record):
        rolls = [None if turn == 4 else roll for turn, roll in enumerate(SHEET["rolls"])]
        path = record({**SHEET, "rolls": rolls, "turns": None, "written_scores": [1, *[None] * 8]})
        printed, asked = at_a_terminal(path, typing=["9", "3 and 1", ""])
        assert asked.count("what was rolled in turn 4") == 2 and "(range)" in printed

    def test_a_question_that_suggests_one_roll_takes_yes_for_an_answer(self):
        printed, asked = at_a_terminal(SAMPLES / "miscount-no-dice.jpg", typing=["yes"])
        assert "was the roll 1 + 3?" in asked and "Total: 28" in printed

    def test_a_turn_that_decides_the_game_is_asked_about(self, record):
        path = record({**SHEET, "turns": None, "player": "Anna"}, {**SHEET, "player": "Ben"})
        printed, asked = at_a_terminal(path, "--brief", typing=["perhaps", *["?"] * 9])
        assert "was the" in asked and "Type y for yes" in asked
        assert "68  adds up" in printed and "no winner yet" not in printed

    def test_one_sheet_under_two_names_is_asked_about(self):
        photo, names = SAMPLES / "turn-numbers.jpg", ["--set", "1:player=Anna", "--set", "2:player=Ben"]
        printed, asked = at_a_terminal(photo, photo, *names, "--brief", typing=["Cleo", "ben"])
        assert "Type Anna or Ben" in asked and "Anna" not in printed
