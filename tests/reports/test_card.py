import pytest
from conftest import truth

from village.reports.easel import can_draw


@pytest.mark.parametrize("name", ["Żółć", "Nguyễn", "Дмитрий", "Σοφία", "Zoé – l’été"])
def test_the_font_has_european_and_vietnamese_letters(name):
    assert can_draw(name)


def test_a_name_that_the_font_lacks_becomes_the_sheets_number(cli, record, tmp_path):
    cards = []
    for name in ("Sheet 1", "美咲", "محمد", "Max 🎲", "Sheet 2"):
        cli("score", record({**truth("turn-numbers"), "player": name}), "--picture", "card.png")
        cards.append((tmp_path / "card.png").read_bytes())
    assert [card == cards[0] for card in cards] == [True, True, True, True, False]
