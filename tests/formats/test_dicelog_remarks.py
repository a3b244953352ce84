"""A remark that could be another roll is refused by its line. Any other remark is ignored."""

import pytest

from village import VillageError
from village.formats.dicelog import parse_log
from village.game.rules import Roll
from village.words import Lang

ROLLS = tuple(Roll(*divmod(pair, 10)) for pair in (35, 44, 61, 14, 22, 33, 21, 45, 66, 56))
# The remarks are about turn 4, whose roll is 2 2. It is on line 5 of a log with no header.
TURN = 4

OTHER_DICE = [
    "sorry, actually 3 1",
    "actually 31",
    "should be 3-1",
    "maybe 3+1",
    "the roll 3 1 is right",
    "actually three and one",
    "it was a three and a one",
    "make that double 3",
    "actually two threes",
    "a pair of sixes",
    "snake eyes",
    "no, the second was a 3",
    "no, the second one was a three",
    "one of them was a 1",
    "die 2 is 3",
    "the red shows a 1",
    "actually 3 + 6 = 9",
    "scored 12 points, but rolled 3 1",
    "turn 3 was 2 2",
    "pardon, en fait 3 et 1",
    "plutôt trois et un",
    "c’était un 3 et un as",
    "non, le deuxième était un trois",
    "en fait deux six",
    "plutôt double trois",
]
HARMLESS = [
    "doubles",
    "row D",
    "scored 12 points",
    "sum 4",
    "yes, 2 and 2",
    "two twos",
    "deux et deux",
    "nice one",
    "no one scored",
    "first double: 2 2",
    "same as before",
    "sorry for the delay",
    "square in B4",
    "house in column 3, lake in column 5",
    "two houses and one lake",
    "Anna was 3 points ahead",
    "total so far 21",
    "around 21:15",
    "un lac et deux maisons",
    "tu as vu",
    "12 points pour Zoé",
    "turn 3 was a good one",
]


def log(form, remarked, first_turn=0, header=""):
    """A line in `form` for each roll, except that the line of TURN is in the form `remarked`."""
    lines = [
        (remarked if turn == TURN else form).format(turn=turn, a=a, b=b, sum=a + b) for turn, (a, b) in enumerate(ROLLS)
    ]
    return header + "\n".join(lines[first_turn:])


LABELLED = "Turn {turn}: {a} {b}"
BARE = "{a} {b}"
CHAT = "[20:1{turn}] Zoé: {a} {b}"
ROW = "{turn};{a};{b};{sum};12;"
HEADER = "Turn;Die 1;Die 2;Sum;Score;Notes\n"
# Each place where a remark may stand: the log, with REMARK for the remark, and the remark's line.
PLACES = {
    "round brackets": (log(LABELLED, LABELLED + " (REMARK)"), 5),
    "square brackets": (log(LABELLED, LABELLED + " [REMARK]"), 5),
    "after a hash": (log(LABELLED, LABELLED + " # REMARK"), 5),
    "after slashes": (log(BARE, BARE + " // REMARK"), 5),
    "among nine bare rolls": (log(BARE, BARE + " (REMARK)", first_turn=1), 4),
    "a notes column": (log(ROW, ROW + "REMARK", header=HEADER), 6),
}
# These have no brackets or sign to mark the remark, so a number in a harmless remark may be refused as a stray die.
LOOSE_PLACES = {
    "after the roll": (log(LABELLED, LABELLED + " REMARK"), 5),
    "the next line": (log(LABELLED, LABELLED + "\nREMARK"), 6),
    "a row of its own": (log(ROW, ROW + "\n;;;;;REMARK", header=HEADER), 7),
    "a chat": (log(CHAT, CHAT + "\n[20:14] Max: REMARK"), 6),
    "a footer": (log(LABELLED, LABELLED) + "\nScore: 33 (REMARK)", 11),
}


@pytest.mark.parametrize("place", PLACES | LOOSE_PLACES)
def test_a_remark_with_other_dice_is_refused(place):
    text, line = (PLACES | LOOSE_PLACES)[place]
    for remark in OTHER_DICE:
        with pytest.raises(VillageError, match=f"line {line}:"):
            parse_log(text.replace("REMARK", remark), "log")
            pytest.fail(f"{remark!r} was passed over")


@pytest.mark.parametrize("place", PLACES)
def test_a_harmless_remark_is_ignored(place):
    text, _ = PLACES[place]
    for remark in HARMLESS:
        assert parse_log(text.replace("REMARK", remark), "log")[1:] == ROLLS[1:], remark


@pytest.mark.parametrize("first_turn", [0, 1])
@pytest.mark.parametrize(
    "corrected",
    [
        *(f"2 2{sign}3 1" for sign in (" -> ", " → ", " / ", " #", "\n*", "\n-> ", "\nsorry ", "\nno, ", "\nit was ")),
        *(f"2 2{remark}" for remark in (" (3 1)", " [3 1]", " (double 3)", "\n3 1*", "\n3 1 sorry", "\n(3 1)")),
        "~~2 2~~\n3 1",
        "2 2\nsorry, turn 4 was 3 1",
        "2 2\nturn 4: 3 1",
        "2 2\npardon, 3 et 1",
    ],
)
def test_a_correction_is_not_taken_for_one_more_roll(corrected, first_turn):
    with pytest.raises(VillageError, match=f"line [{5 - first_turn}{6 - first_turn}]:"):
        parse_log(log(BARE, corrected, first_turn), "log")


@pytest.mark.parametrize(
    "text",
    [
        "44 61 14 22 -> 31 33 21 45 66 56",
        "44 61 14 22 (31) 33 21 45 66 56",
        "35 44 61 14 22 (sorry, 61) 33 21 45 66 56",
        log(LABELLED, LABELLED + " (sum 8)"),
        log(LABELLED, "really 3 1, " + LABELLED),
        log(LABELLED, LABELLED) + "\nTurn 4 was three and one",
        log(LABELLED, LABELLED) + "\nsorry, the fourth was five and six",
        log(ROW, ROW + "31", header=HEADER),
        log(ROW, ROW + "3-1", header=HEADER),
        log(ROW, ROW + "hmm;3;1", header=HEADER),
        log(ROW, ROW, header=HEADER) + "\nsorry, turn 4 was 3 1",
        log(ROW, ROW, header="Note: turn 4 was 3 1\n" + HEADER),
        "Die 1,3,4,6,1,2,3,2,4,6,5\nDie 2,5,4,1,4,2,3,1,5,6,6\nNotes,,,,,or 3 1",
    ],
)
def test_a_correction_in_any_other_place_is_refused(text):
    with pytest.raises(VillageError, match=r"could give other dice|could add a roll or correct one"):
        parse_log(text, "log")


@pytest.mark.parametrize(
    "text",
    [
        log(LABELLED, "# Turn 4: 3 1 (sorry, wrong)\n" + LABELLED),
        log(BARE, "// 3 1\n" + BARE),
        log(ROW, "# 4;3;1\n" + ROW, header=HEADER),
        log(ROW.replace("12", "3+1"), ROW, header=HEADER) + "\nTotal;36;37;73;61;",
        log(LABELLED, LABELLED, header="Class 4-2, Friday 13\n") + "\nAnna 45, Max 54\nScores: 3 5 2 1 4 6 6 1 2",
        log(LABELLED, LABELLED + "\nyes, two and two"),
        log(BARE, BARE).replace("6 6", "6 6 (12)").replace("5 6", "5 6 # 11"),
        log("> {a} {b}", "> {a} {b}"),
        log("it was {a} {b}", "it was {a} {b}"),
        "35 -> 44 -> 61 -> 14 -> 22 -> 33 -> 21 -> 45 -> 66 -> 56",
        "(35) 44 61 14 22 33 21 45 66 56",
    ],
)
def test_what_only_resembles_a_correction_is_read(text):
    assert parse_log(text, "log") == ROLLS


def test_the_refusal_gives_the_line_the_cause_and_the_next_step():
    with pytest.raises(VillageError) as refusal:
        parse_log(log(LABELLED, LABELLED + " (sorry, actually 3 1)"), "dice.txt")
    assert refusal.value.text.say(Lang.EN) == (
        'dice.txt, line 5: the remark in "turn 4: 2 2 (sorry, actually 3 1)" could give other dice. '
        "Write the right roll in its place, and delete the remark or move it to a line that starts with #."
    )
    assert "ligne 5 : la remarque" in refusal.value.text.say(Lang.FR).replace("\xa0", " ").replace("\u202f", " ")
