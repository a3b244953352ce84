"""The rules on paper, in the docs, and as slips point to them."""

from pathlib import Path

import pypdfium2
import pytest
from tables import ROLLS

from village.game.board import CELL_NAMES, Project, score_row
from village.game.game_state import GameState
from village.game.rules import Roll, active_row
from village.scoring.findings import Finding, Slip
from village.sheet import taught_rules
from village.sheet.taught_rules import Rule, rule_of
from village.words import Lang, Text

DOCS = Path(__file__).parents[2] / "docs" / "rules.md"


def sentences(lang):
    texts = [*(rule.heading for rule in Rule), *(rule.text for rule in Rule), *taught_rules.worked_example()]
    return [text.say(lang) for text in texts]


@pytest.mark.parametrize("lang", Lang)
def test_every_rule_and_the_example_print_on_one_page(cli, tmp_path, lang):
    for _ in range(2):
        assert cli("sheet", "--rules", "-o", "rules.pdf", "--lang", lang).exit_code == 0
    (page,) = pypdfium2.PdfDocument(tmp_path / "rules.pdf")
    printed = " ".join(page.get_textpage().get_text_range().split())
    assert [sentence for sentence in sentences(lang) if sentence not in printed] == []


def test_the_rules_have_no_layout(cli, tmp_path):
    done = cli("sheet", "--rules", "-o", "rules.pdf", "--layout", "rules.json")
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "Leave out --layout" in done.stderr


def test_the_docs_have_the_same_rules():
    written = " ".join(DOCS.read_text("utf-8").split())
    assert [sentence for sentence in sentences(Lang.EN) if sentence not in written] == []


def test_the_example_is_a_legal_turn_and_says_what_is_so():
    position = GameState((taught_rules.EXAMPLE_ROLL,) * 5, taught_rules.EXAMPLE_START, taught_rules.EXAMPLE_TURN)
    for built in taught_rules.EXAMPLE_BUILT.items():
        position = position.play(next(move for move in position.legal_moves() if move[:2] == built))
    assert (
        position.village == taught_rules.EXAMPLE_END
        and active_row(taught_rules.EXAMPLE_ROLL) is taught_rules.EXAMPLE_ROW
    )
    assert score_row(position.village, taught_rules.EXAMPLE_ROW) == 9
    assert position.village.with_drawing(CELL_NAMES.index("D3"), Project.SQUARE).squares()[0].points == 10


@pytest.mark.parametrize(
    ("kind", "message", "turn", "rule"),
    [
        (Slip.PROJECT, "project", 4, Rule.BUILD),
        (Slip.MISSING, "missing_anywhere", 1, Rule.DOUBLES),
        (Slip.COLUMN, "column", 0, Rule.SETUP),
        (Slip.PROJECT, "square_as_bonus", 3, Rule.BONUS),
        (Slip.FULL_COLUMN, "misunderstood_wraps", 8, Rule.FULL_COLUMN),
        (Slip.TURN, "misunderstood_diagonals", 5, Rule.GROUPS),
        (Slip.TURN, "miscount", 5, Rule.ROW),
        (Slip.DICE, "other_dice", None, Rule.BUILD),
    ],
)
def test_a_slip_is_about_one_rule(kind, message, turn, rule):
    rolls = (ROLLS[0], Roll(3, 3), *[Roll(2, 4)] * 8)
    assert rule_of(Finding(kind, Text(f"game.{message}"), turn=turn), rolls) is rule


def test_a_roll_says_what_to_do_with_a_full_column_once_one_can_be(cli):
    assert ["Column full?" in cli("roll", 4, 4).stdout for _ in range(4)] == [False, False, True, True]
