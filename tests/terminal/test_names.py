"""Names from a list onto the paper, and from the paper into the results."""

import json
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pypdfium2
import pytest
from conftest import SAMPLES
from made_up import scan_of, seen
from PIL import Image

import village
from training.simulator import games
from training.simulator.player import Player
from training.simulator.sheets import played_sheet
from village.formats.input_entries import entries_of
from village.reports.postcard import postcard
from village.table.entry import Entry
from village.table.table_scoring import score_table
from village.words import Lang

RNG = np.random.default_rng(5)
ANNA = games.play(RNG)
BEN = games.play(RNG, ANNA.rolls)


def texts_of(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path.read_bytes())]


def test_each_name_gets_a_sheet_in_order_and_pages_repeats_the_list(cli, tmp_path):
    result = cli("sheet", "--names", "Zoé, Anna", "--pages", "2")
    names = [[name for name in ("Zoé", "Anna") if name in text] for text in texts_of(tmp_path / "village-sheet.pdf")]
    assert names == [["Zoé"], ["Anna"]] * 2 and "2 players: Zoé, Anna" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_spreadsheets_export_is_read_in_its_own_encoding(cli, tmp_path, encoding):
    (tmp_path / "class.csv").write_bytes("Nom;Prénom\r\nLe Gall;Élodie\r\nMüller;Zoé\r\n".encode(encoding))
    assert "Élodie Le Gall, Zoé Müller\n" in cli("sheet", "--names", "class.csv", "--per-page", "2").stderr
    assert len(texts_of(tmp_path / "village-sheet.pdf")) == 1


def test_the_user_is_told_of_a_name_that_is_printed_as_a_blank(cli):
    result = cli("sheet", "--names", "Anna, 美咲")
    assert result.exit_code == 0 and "1 name: 美咲." in result.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--names", "clas.txt"], "no such file"),
        (["--names", "class 4, autumn.csv"], "no such file"),
        (["--names", "lists/class"], "no such file"),
        (["--names", "class.xlsx"], "Save the list as CSV"),
        (["--names", "class.rtf"], "Save the list as CSV"),
        (["--names", SAMPLES / "turn-numbers.jpg"], "Save the list as CSV"),
        (["--names", "."], "not a file"),
        (["--names", ""], "holds no names"),
        (["--names", "Anna, anna"], "Add an initial"),
        (["--names", "class.txt", "-o", "class.txt"], "would be overwritten"),
        (["--names", "class.txt", "--layout", "class.txt"], "would be overwritten"),
        (["--names", "class.txt", "-o", "class.rtf"], "village did not write it"),
        (["--names", "class.txt", "--rules"], "no place for a name"),
        (["--names", "class.txt", "--pages", "501"], "1002 pages"),
    ],
)
def test_a_bad_list_or_output_is_refused_and_no_file_is_touched(cli, tmp_path, arguments, advice):
    (tmp_path / "class.txt").write_text("Anna\nBen\n")
    (tmp_path / "class.rtf").write_text(r"{\rtf1\ansi Anna\par Ben}")
    with zipfile.ZipFile(tmp_path / "class.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli("sheet", *arguments)
    assert result.exit_code == 2 and advice in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """Simulated flat scans: two sheets with printed names, and one with a handwritten name."""
    folder = tmp_path_factory.mktemp("scans")
    for file, game, name in (
        ("a.jpg", ANNA, "Anna"),
        ("b.jpg", BEN, "美咲"),
        ("c.jpg", games.play(RNG, ANNA.rolls), None),
    ):
        player = Player({}, RNG, messy=False, kind="ballpoint")
        cv2.imwrite(str(folder / file), played_sheet(game, player, RNG, per_page=1, name=name))
    return folder


def players_in(record):
    return [sheet["player"] for sheet in record["sheets"]]


def test_the_printed_name_is_the_player_in_a_folder_a_zip_and_a_pdf(scans, tmp_path):
    assert players_in(village.score(scans)) == ["Anna", "美咲", None]
    with zipfile.ZipFile(tmp_path / "pile.zip", "w") as pile:
        pile.write(scans / "a.jpg", "a.jpg")
    with Image.open(scans / "b.jpg") as page:
        page.save(tmp_path / "pile.pdf", resolution=180)
    assert players_in(village.score(tmp_path / "pile.zip", tmp_path / "pile.pdf")) == ["Anna", "美咲"]


def test_a_series_of_photos_keeps_the_printed_name(scans):
    assert players_in(village.score(scans / "a.jpg", scans / "a.jpg", same_sheet=True)) == ["Anna"]


def test_a_typed_name_wins_even_over_another_copy_of_the_sheet(cli, scans, tmp_path):
    saved = cli("score", scans / "a.jpg", "--set", "Anna:player=Max", "--json").stdout
    (tmp_path / "saved.json").write_text(saved)
    both = json.loads(cli("score", scans / "a.jpg", "saved.json", "--json").stdout)
    assert players_in(both) == ["Max", "Max"]
    assert [doubt for sheet in both["sheets"] for doubt in sheet["doubts"] if doubt["kind"] == "player"] == []


def test_two_printed_names_are_never_one_sheet_and_one_readable_code_names_both_photos():
    def results(*names):
        scan = scan_of(seen(ANNA))
        sheets = [replace(scan, printed_name=name) for name in names]
        identity = None if all(names) else "the same paper"
        return score_table([Entry(f"{n}.jpg", s, s.printed_name, identity=identity) for n, s in enumerate(sheets)])

    assert [(result.rank, result.claimants) for result in results("Anna", "Ben")] == [(1, ()), (1, ())]
    assert [(result.entry.player, result.rank) for result in results(None, "Anna")] == [("Anna", 1), ("Anna", None)]


def test_only_a_sheet_without_a_player_is_shown_by_its_handwriting(cli, scans, tmp_path, monkeypatch):
    pasted = []
    monkeypatch.setattr("village.reports.score_card.paste_handwriting", lambda *call: pasted.append("card"))
    monkeypatch.setattr("village.reports.postcard.paste_handwriting", lambda *call: pasted.append("postcard"))
    cli("score", scans / "a.jpg", scans / "c.jpg", "--html", "report.html", "--picture", "card.jpg")
    overview, anna, nameless = (tmp_path / "report.html").read_text("utf-8").split("<article")
    assert [part.count('<img class="handwriting"') for part in (anna, nameless)] == [0, 1]
    assert '<img class="handwriting"' in overview and pasted == ["card"]

    (entry,) = entries_of((scans / "c.jpg").read_bytes(), "c.jpg", keep_pictures=True)
    for player in ("Cleo", None):
        postcard(score_table([replace(entry, player=player)]), Lang.EN, "2026-12-31")
    assert pasted == ["card", "postcard"]
