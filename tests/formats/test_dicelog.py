import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from village import VillageError
from village.formats.dicelog import parse_log
from village.formats.text_decoding import decode
from village.game.rules import FACES, Roll
from village.terminal.options import read_rolls
from village.terminal.roll_command import append_roll

ROLLS = tuple(Roll(*divmod(pair, 10)) for pair in (35, 22, 61, 14, 56, 33, 21, 45, 66, 13))


def add(log, roll):
    turn, _ = append_roll(log, lambda _: roll)
    return turn


def each(form, joint="\n", start=0, rolls=ROLLS):
    return joint.join(form.format(n=n, a=a, b=b, sum=a + b) for n, (a, b) in enumerate(rolls, start))


NINE = each("{a} {b}", rolls=ROLLS[1:])
FORMS = {
    "pairs": each("{a}{b}", " "),
    "run together": each("{a}{b}", ""),
    "dashes": each("{a}-{b}", ", "),
    "flat": each("{a} {b}", " "),
    "lines": each("{a} {b}"),
    "a die a line": each("{a}\n{b}"),
    "python": str([tuple(roll) for roll in ROLLS]),
    "faces": " ".join(chr(0x267F + a) + chr(0x267F + b) for a, b in ROLLS),
    "notes": "SETUP : 3 + 5\n\n" + each("Round {n} : {a} + {b}\n", start=1, rolls=ROLLS[1:]),
    "notes with sums": "Set-up: 3+5=8\n" + each("Turn {n}: {a}+{b}={sum}", start=1, rolls=ROLLS[1:]),
    "french": "Partie du 12/03/2026\nMise en place\u00a0: 3 et 5\n"
    + each("Manche {n}\u00a0: {a} et {b}", start=1, rolls=ROLLS[1:]),
    "notes on one line": "setup 35, " + each("t{n} {a}{b}", ", ", 1, ROLLS[1:]),
    "numbered": each("{n}. {a} {b}"),
    "counted from 1": each("{n}) {a}-{b}", start=1),
    "comments": "# game 2\n" + each("{a} {b}  # roll number {n}"),
    "csv": each("{a},{b}"),
    "turn column": each("{n},{a},{b}"),
    "turn column and pairs": each("{n}\t{a}{b}"),
    "sum column": each("{a};{b};{sum}"),
    "decimals": each("{n}.0,{a}.0,{b}.0"),
    "exponents": each("{a}.00E+00,{b}.00E+00"),
    "bare exponents": each("{a}E+00,{b}E+00"),
    "dated": "25/12/26\nStart: 14h\n" + each("Round {n}: {a} + {b}"),
    "date on the line": "2024-05-01: " + each("{a}{b}", " "),
    "slashes": each("{a}{b}", "/"),
    "pandas": ",0,1\n" + each("{n},{a},{b}"),
    "sums in brackets": each("Round {n}: {a} + {b} ({sum})"),
    "header": "Game night 2026,,\n,,\nTurn,Die 1,Die 2\n" + each('"{n}","{a}","{b}"') + "\n,,\n",
    "french header": "Tour;Dé 1;Dé 2;Somme;Note\n" + each("{n};{a},0;{b},0;{sum};vu à 20h"),
    "columns reordered": "die2\tdie1\tround\n" + each("{b}\t{a}\t{n}"),
    "newest first": "turn,d1,d2\n" + "\n".join(each("{n},{a},{b}").split("\n")[::-1]),
    "slashed dice": each("{a}/{b}", " "),
    "slashed dice and commas": each("{a}/{b}", ", "),
    "commas within and semicolons between": each("{a},{b}", "; "),
    "times as a gap": each("{a}x{b}"),
    "android chat": each("24/12/2026, 20:1{n} - Zoé 2: {a} {b}") + "\n24/12/2026, 20:31 - Max: I scored 33",
    "iphone chat": each("[12/24/26, 8:1{n}:05\u202fPM] +33 6 12 34 56 61: {a}{b}"),
    "chat with times alone": each("20:1{n} Max: {a}-{b}"),
    "chat with labels": each("[20:1{n}] Max: turn {n}: {a} {b}"),
    "chat with headings": each("Max, [24.12.2026 20:1{n}]\n{a} {b}\n"),
    "names": each("Max rolled {a} and {b}"),
    "keycaps": each("{a}\ufe0f\u20e3{b}\ufe0f\u20e3"),
    "doubles in words": each("{a} {b}")
    .replace("2 2", "double 2")
    .replace("3 3", "Double three")
    .replace("6 6", "double-six"),
    "doubles in a list": each("{a}{b}", " ").replace("22", "double 2").replace("33", "double trois"),
    "doubles said twice": each("{a} {b}").replace("2 2", "double 2 2").replace("3 3", "3 3, double 3"),
    "remarks": each("{a} {b}").replace("6 6", "6 6 lucky!") + " at last",
    "a title and a footer": "Game 12\n" + each("{a} {b}") + "\nMax won with 54",
    "a title on the line": "Game 12: " + each("{a}{b}", " "),
    "rich text": "{\\rtf1\\ansi\\ansicpg1252{\\fonttbl\\f0 Helvetica;}\n\\f0\\fs24 " + each("{a} {b}", "\\\n") + "}",
    "an odd name for the setup": "Turn,Die 1,Die 2\nInit,3,5\n" + each("{n},{a},{b}", start=1, rolls=ROLLS[1:]),
    "labels last": "3 5 setup\n" + each("{a} {b} round {n}", start=1, rolls=ROLLS[1:]),
    "coloured dice": "Lancer;Rouge;Bleu;Points\n" + each("{n};{a};{b};12"),
    "results": "Results: " + each("{a}{b}", " "),
    "a result a round": each("Round {n}/9 result: {a} {b}"),
    "a page number": each("{a} {b}") + "\n1/1",
    "indented json": json.dumps(ROLLS).replace("], ", "],\n ").replace("[[", "[\n [").replace("]]", "]\n]"),
    "a row a die": f"Turn,{each('{n}', ',')}\nDie 1,{each('{a}', ',')}\nDie 2,{each('{b}', ',')}",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_means_the_same(form):
    assert parse_log(FORMS[form], "log") == ROLLS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_every_encoding_means_the_same(tmp_path, encoding):
    (tmp_path / "dés.csv").write_bytes(FORMS["french header"].replace("\n", "\r\n").encode(encoding))
    assert read_rolls(str(tmp_path / "dés.csv")).rolls == ROLLS


@given(
    st.sampled_from(["", "# Zoé\n", "# soirée d’été\n"]),
    st.sampled_from(["", "Tour {}\xa0: ", "• ", "n°{} "]),
    st.sampled_from(["–", "×", "\xa0", "+", ", "]),
    st.integers(3, 10),
    st.sampled_from(["utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
    st.booleans(),
)
def test_even_a_short_log_decodes_whole_and_can_be_added_to(title, label, between, rolls, encoding, with_bom):
    text = title + "".join(f"{label.format(turn)}{a}{between}{b}\n" for turn, (a, b) in enumerate(ROLLS[:rolls]))
    data = ("\ufeff" * (with_bom and encoding != "cp1252") + text).encode(encoding)
    found, found_encoding = decode(data, "log")
    assert (found, "3 5\n".encode(found_encoding)) == (text, "3 5\n".encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_rolling_keeps_the_byte_order_and_writes_no_second_mark(tmp_path, encoding):
    log = tmp_path / "log"
    log.write_bytes("\ufeff3 5\n".encode(encoding))
    for roll in ROLLS[1:3]:
        add(log, roll)
    text = log.read_bytes().decode(encoding)
    assert text.count("\ufeff") == 1
    assert parse_log(text, "log", unfinished=True)[:3] == ROLLS[:3]


@pytest.mark.parametrize("padding", ["\x1a", "\0" * 400])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_padding_at_the_end_is_not_part_of_the_text(padding, encoding):
    assert decode((NINE + padding).encode(encoding), "log")[0] == NINE


@pytest.mark.parametrize("data", [b"PK\3\4\0\0dice", bytes(range(256)), b"3 5\0" + b"2 2\n" * 200])
def test_a_file_that_is_no_text_is_told_so(data):
    with pytest.raises(VillageError, match="log is not a text file"):
        decode(data, "log")


@pytest.mark.parametrize("form", ["{a}{b}", "Round {n}: {a} + {b}", "{n},{a},{b}"])
def test_nine_rolls_are_turns_1_to_9(form):
    assert parse_log(each(form, start=1, rolls=ROLLS[1:]), "log") == (None, *ROLLS[1:])


@pytest.mark.parametrize(
    "footer",
    [
        "Score: 33",
        "Total 61",
        "Final score = 45",
        "Résultat : 56",
        "# 33",
        "Sent from my iPhone",
        "```",
        "-----\nZoé won",
    ],
)
def test_a_footer_below_nine_rolls_is_not_a_tenth(footer):
    assert parse_log(f"{NINE}\n{footer}", "log") == (None, *ROLLS[1:])


@given(st.integers(0, 10), st.text("abcdefgh ?", min_size=1).filter(str.strip), st.sampled_from(["{a} {b}", "{a}{b}"]))
def test_words_in_a_rolls_place_never_move_the_others(at, words, form):
    lines = each(form).split("\n")
    lines[at : at + 1] = [words]
    with suppress(VillageError):
        assert parse_log("\n".join(lines), "log")[1:] == ROLLS[1:]


@pytest.mark.parametrize("header", ["Column1,Column2", "Die 1 Die 2", "Dé 1 / Dé 2"])
def test_a_header_above_nine_rolls_is_not_the_setup(header):
    assert parse_log(f"{header}\n" + each("{a},{b}", rolls=ROLLS[1:]), "log") == (None, *ROLLS[1:])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (FORMS["lines"].replace("6 1", "7 1"), "line 3: 7 is not a die"),
        (FORMS["header"].replace('"6","1"', '"6","0"'), "line 6: 0 is not a die"),
        (FORMS["lines"].replace("6 1", "6"), "line 3: a die has no partner"),
        ("35 2 61 14 56 33 21 45 66 13 4", "line 1: a die has no partner"),
        ("3-5, 2, 6-1, 1-4, 5-6, 3-3, 2-1, 4-5, 6-6, 1-3, 4", "line 1: a die has no partner"),
        (each("{a} {b}", rolls=ROLLS[:8]), "line 8: the log has 8 rolls"),
        (FORMS["lines"] + "\n1 1", "line 11: the log has 11 rolls"),
        (FORMS["notes"].replace("Round 4", "Round 3"), "line 9: turn 3 appears twice"),
        (FORMS["notes"].replace("Round 4 : 5 + 6", ""), "line 11: turn 4 is missing"),
        (FORMS["notes"].replace("Round 9 : 1 + 3", ""), "turn 9 is missing"),
        (FORMS["notes with sums"].replace("=4", "=5", 1), "line 2: the dice"),
        (f"{each('{a}', ',')}\n{each('{b}', ',')}", "could be a die each"),
        ("Game 35\n" + each("{a} {b}", rolls=ROLLS[1:]), "a title or the setup"),
        ("# village dice log, format 2\n", "format 2"),
        ("hello", "no rolls"),
        *((FORMS["pairs"].replace("56", lost), "line 1") for lost in ("??", "ll", "null")),
        *((FORMS["csv"].replace("5,6", lost), "line 5") for lost in ("?,?", "five,six", "#REF!,#REF!")),
        ("die1,die2\n" + FORMS["csv"].replace("5,6", "?,?"), "line 6"),
        (FORMS["lines"] + " last turn, 61 points", "line 10"),
        (FORMS["notes"].replace("Round 5 : 3 + 3", "Round 5: 3"), "line 11: a die has no partner"),
        (f"{each('{a}', '')}\n{each('{b}', '')}", "could be a die each"),
        ("turn,die1,die2\n", "no rolls"),
        (FORMS["csv"].replace("3", "NaN", 1), "line 1"),
        *((FORMS["lines"].replace("3 3", twice), "line 6: .* could be doubles") for twice in ("3x2", "2 × 3", "3*2")),
        (FORMS["lines"].replace("1 3", "one and three"), "line 10"),
        (FORMS["pairs"].replace("13", "snake eyes"), "line 1"),
        (each("Round {n}: {a} {b}", start=1).replace("10: 1 3", "10: same again"), "line 10"),
        *(
            (f"{NINE}\n{footer}", "line 10")
            for footer in ("33", "Max: 33", "33 points", "Max beat Zoé 3-2", "Table 12")
        ),
        (NINE.replace("\n", "\nso far 12\n", 1), "line 2"),
        *((text.format(each("{a}{b}", " ", rolls=ROLLS[1:])), "line 1") for text in ("{} total 61", "game 12 {}")),
        *((FORMS["pairs"].replace("56", hole), "line 1") for hole in ("--", "__", "...", "-")),
        (each("{a}{b}", ",").replace("56", ""), "line 1"),
        *((FORMS["lines"].replace("5 6", hole), "line 5") for hole in ("-", "...", '"', "🎲", "Score 5 6")),
        *((each("{a}{b}", rolls=ROLLS[1:]) + f"\n{footer}", "line 10") for footer in ("= 33", "(33)", "1/1")),
        (each("[20:1{n}] Zoé: {a} {b}", rolls=ROLLS[1:]) + "\n[20:30] Max: 1 1", "line 10"),
        *(
            (f"{first}\n" + each("Round {n}: {a} {b}", start=1, rolls=ROLLS[1:]), "line 1")
            for first in ("Init: 3 5", "Setup: three and five")
        ),
        (f"2d6\n{NINE}", "line 1"),
        ("<html><body><h1>35 22</h1>", "plain text"),
        (FORMS["csv"].replace("3", "#DIV/0!", 1), "line 1"),
    ],
)
def test_a_bad_log_gets_the_line_and_the_cause(text, complaint):
    with pytest.raises(VillageError, match=complaint):
        parse_log(text, "log")


PIECES = [*"0123456789 ,;\t\n\r-+=:.#()[]\"'⚂é²٣\x00", "turn", "setup", "Die 1", "Die 2", "round ", "total"]


@given(
    st.text() | st.lists(st.sampled_from(PIECES), max_size=80).map("".join),
    st.sampled_from(list(FORMS.values())),
    st.integers(0, 200),
)
def test_any_text_is_read_or_refused(noise, form, at):
    for text in (noise, form[:at] + noise[:3] + form[at + 1 :]):
        try:
            rolls = parse_log(text, "log")
        except VillageError as error:
            assert str(error).startswith("log")
        else:
            assert len(rolls) == 10 and all(die in FACES for roll in rolls[1:] for die in roll)


def test_roll_says_what_to_do_and_stops_after_turn_9(cli, tmp_path):
    said = [cli("roll", *roll).stdout for roll in ROLLS]
    assert "in column 3, and a different one in column 5" in said[0]
    assert "a square in any empty cell" in said[1]
    assert "a lake in column 1" in said[2] and "a house in column 6" in said[2] and "row C scores" in said[2]
    assert ["Bonus" in text for text in said] == [turn in (3, 6, 9) for turn in range(10)]
    assert "you pick the row" in said[8]
    assert cli("roll").exit_code == 2
    assert read_rolls("village-dice.txt").rolls == ROLLS


@pytest.mark.parametrize("dice", [[7, 1], [3], [1, 2, 3]])
def test_roll_refuses_bad_dice_and_writes_nothing(cli, tmp_path, dice):
    assert cli("roll", *dice).exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        ("35 22", "utf-8"),
        ("Tour;Dé 1;Dé 2\r\n0;3;5\r\n1;2;2", "utf-16"),
        ("Départ : 3 + 5\nTour 1 : 2 + 2\n", "cp1252"),
    ],
)
def test_rolling_keeps_a_players_own_log(tmp_path, start, encoding):
    log = tmp_path / "log"
    log.write_bytes(start.encode(encoding))
    assert [add(log, roll) for roll in ROLLS[2:]] == list(range(2, 10))
    assert log.read_bytes().startswith(start.encode(encoding))
    assert read_rolls(str(log)).rolls == ROLLS


def test_a_bare_log_rolled_to_turn_8_is_not_taken_for_turns_1_to_9(tmp_path):
    (tmp_path / "log").write_text("3 5\n")
    for roll in ROLLS[1:9]:
        add(tmp_path / "log", roll)
    with pytest.raises(VillageError, match="turn 9 is missing"):
        _ = read_rolls(str(tmp_path / "log")).rolls


def test_rolling_leaves_a_file_that_is_no_log_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("buy milk")
    assert cli("roll", "--log", "notes.txt").exit_code == 2
    assert (tmp_path / "notes.txt").read_text() == "buy milk"


def test_rolls_at_the_same_moment_are_all_kept(tmp_path):
    with ThreadPoolExecutor(10) as pool:
        turns = list(pool.map(lambda roll: add(tmp_path / "log", roll), ROLLS))
    assert [read_rolls(str(tmp_path / "log")).rolls[turn] for turn in turns] == list(ROLLS)


@pytest.mark.parametrize(
    ("text", "count"),
    [("11 53 44", 3), ("12 53", 2), ("35 22 61", 3), ("3 5 2 2 6 1", 3), ("1 1 5 3", 2), ("11 53 44\n12 36 41", 6)],
)
def test_a_list_that_is_too_short_is_refused_with_its_count(text, count):
    with pytest.raises(VillageError, match=f"has {count} rolls. A game has ten"):
        parse_log(text, "--rolls")


@pytest.mark.parametrize("text", ["0 3 5", "0,3,5,8", "0 35"])
def test_the_only_line_of_a_game_in_play_may_start_with_its_turn(text):
    assert parse_log(text, "dice.txt", unfinished=True)[:2] == ((3, 5), None)


def test_typed_rolls_do_not_wait_for_the_library_that_guesses_encodings(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert read_rolls(each("{a}{b}", " ")).rolls == ROLLS
