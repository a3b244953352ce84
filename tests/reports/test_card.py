import pytest
from conftest import truth

from village.reports.easel import Canvas, can_draw
from village.sheet.typefaces import Face


@pytest.mark.parametrize("name", ["Żółć", "Nguyễn", "Дмитрий", "Σοφία", "Zoé – l’été"])
def test_the_font_has_european_and_vietnamese_letters(name):
    assert can_draw(name)


def test_a_name_that_the_font_lacks_becomes_the_sheets_number(cli, record, tmp_path):
    cards = []
    for name in ("Sheet 1", "美咲", "محمد", "Max 🎲", "Sheet 2"):
        cli("score", record({**truth("turn-numbers"), "player": name}), "--picture", "card.png")
        cards.append((tmp_path / "card.png").read_bytes())
    assert [card == cards[0] for card in cards] == [True, True, True, True, False]


def test_an_estimate_keeps_its_sign_and_no_character_is_left_out(cli, record, monkeypatch):
    drawn, draw = [], Canvas.text

    def noted(canvas, x, y, text, size, colour, face=Face.PLAIN, align="left"):
        drawn.append((text, face))
        draw(canvas, x, y, text, size, colour, face, align)

    monkeypatch.setattr(Canvas, "text", noted)
    cli("score", record(truth("other-board") | {"turns": None, "written_scores": None}), "--picture", "card.png")
    assert "≈46" in dict(drawn)
    assert [text for text, face in drawn if not can_draw(text, face)] == []
