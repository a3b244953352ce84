import pytest
from conftest import truth
from PIL import Image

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


@pytest.fixture
def drawn(monkeypatch):
    """Each text that is drawn, with its face."""
    drawn, draw = [], Canvas.text

    def noted(canvas, x, y, text, size, colour, face=Face.PLAIN, align="left"):
        drawn.append((text, face))
        draw(canvas, x, y, text, size, colour, face, align)

    monkeypatch.setattr(Canvas, "text", noted)
    return drawn


def test_an_estimate_keeps_its_sign_and_no_character_is_left_out(cli, record, drawn):
    cli("score", record(truth("other-board") | {"turns": None, "written_scores": None}), "--picture", "card.png")
    assert "≈46" in dict(drawn)
    assert [text for text, face in drawn if not can_draw(text, face)] == []


@pytest.mark.parametrize("count", [4, 25])
def test_the_card_of_a_class_has_every_player_and_is_no_strip(cli, record, tmp_path, drawn, count):
    names = [f"Pupil {number}" for number in range(count)]
    cli("score", record(*({**truth("turn-numbers"), "player": name} for name in names)), "--picture", "card.jpg")
    assert {f"1. {name}" for name in names} <= set(dict(drawn)) and set("ABCDE") <= set(dict(drawn))
    with Image.open(tmp_path / "card.jpg") as card:
        assert 0.5 < card.width / card.height < 2


def test_a_card_that_would_be_too_large_is_drawn_smaller(cli, record, tmp_path, monkeypatch):
    monkeypatch.setattr("village.reports.score_card.MAX_CARD_PIXELS", 10**6)
    cli("score", record(*({**truth("turn-numbers"), "player": name} for name in "ABCDEFGH")), "--picture", "card.jpg")
    with Image.open(tmp_path / "card.jpg") as card:
        assert 0.3 * 10**6 < card.width * card.height <= 10**6
