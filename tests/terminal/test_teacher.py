"""What a teacher sees of a class's counting."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest

from training.simulator import games
from training.simulator.misplayed import counted_wrongly, misplayed
from village.game.board import CELL_NAMES, in_rows
from village.game.rule_variants import Building, Counting

RNG = np.random.default_rng(8)
OWN_COLUMN, _ = misplayed(Building.OWN_COLUMN, RNG)
RIGHT = games.play(RNG, OWN_COLUMN.rolls)
SLIPPED, _ = games.with_small_miscount(games.play(RNG, RIGHT.rolls), RNG)
ROW_ONLY = counted_wrongly(COUNTED := games.play(RNG, RIGHT.rolls), Counting.ROW_ONLY)
ALL_WRONG = replace(RIGHT, scores=(None, *(score + 1 + turn % 2 for turn, score in enumerate(RIGHT.scores[1:]))))
PUPILS = {"Anna": RIGHT, "Ben": SLIPPED, "Cleo": ROW_ONLY, "Dan": OWN_COLUMN, "Eve": ALL_WRONG}


def as_sheet(name, game):
    turns = in_rows("".join("." if turn is None else str(turn) for turn in game.turns))
    return {"player": name, "village": str(game.village).split(), "turns": turns, "written_scores": game.scores[1:]}


@pytest.fixture
def pupils(record):
    return record(*(as_sheet(name, game) for name, game in PUPILS.items()), rolls=RIGHT.rolls)


def test_the_brief_ranking_shows_each_sheets_slips(cli, pupils):
    text = cli("score", pupils, "--brief").stdout
    for name, slips in (("Anna", ""), ("Ben", "1 miscount"), ("Cleo", "row’s cells only"), ("Eve", "9 miscounts")):
        assert re.search(rf"counted +{slips} +{name}\n", text)
    assert re.search(r"review +own die’s column +Dan\n", text)
    assert len(text.splitlines()) == 2 + len(PUPILS)


def test_the_spreadsheet_has_the_written_scores_and_the_number_of_miscounts(cli, pupils, tmp_path):
    cli("score", pupils, "--csv", "class.csv")
    rows = {row["Player"]: row for row in csv.DictReader((tmp_path / "class.csv").read_text("utf-8-sig").splitlines())}
    wrong_turns = sum(written != right for written, right in zip(ROW_ONLY.scores, COUNTED.scores, strict=True))
    assert [int(row["Miscounts"]) for row in rows.values()] == [0, 1, wrong_turns, 0, 9]
    assert [int(rows["Cleo"][f"Written, turn {turn}"]) for turn in range(1, 10)] == list(ROW_ONLY.scores[1:])
    assert (rows["Cleo"]["Own total"], rows["Cleo"]["Total"]) == (str(ROW_ONLY.total), str(COUNTED.total))


def test_a_record_names_a_misunderstanding_and_scores_again_the_same(cli, pupils, tmp_path):
    first = cli("score", pupils, "--json").stdout
    _, _, cleo, dan, _ = json.loads(first)["sheets"]
    assert [[found["kind"] for found in sheet["misunderstandings"]] for sheet in (cleo, dan)] == [
        ["row_only"],
        ["own_column"],
    ]
    assert (cleo["miscounts"], cleo["rule_breaks"], len(dan["rule_breaks"])) == ([], [], 1)
    (tmp_path / "again.json").write_text(first)
    assert cli("score", "again.json", "--json").stdout == first


def test_sheets_with_no_dice_are_in_the_order_of_their_own_totals(cli, record):
    sheets = [as_sheet(name, game) | {"turns": None} for name, game in PUPILS.items()]
    text = cli("score", record(*sheets), "--brief").stdout
    listed = re.findall(r"- +\? +(\d+) +incomplete +1–9 +(\w+)", text)
    assert listed == sorted(
        ((str(game.own_total), name) for name, game in PUPILS.items()), key=lambda row: -int(row[0])
    )
    assert "not checked" in text


def printed_pages(chromium, path, paper="A4"):
    page = chromium.new_page()
    page.goto(path.as_uri())
    document = pypdfium2.PdfDocument(page.pdf(format=paper))
    page.close()
    return [" ".join(sheet.get_textpage().get_text_range().split()) for sheet in document]


@pytest.mark.parametrize(("paper", "lang"), [("A4", "en"), ("Letter", "fr")])
def test_the_report_prints_as_the_ranking_and_then_a_page_for_each_player_in_the_order_of_the_pile(
    cli, record, chromium, tmp_path, paper, lang
):
    sheets = [as_sheet(name, game) for name, game in PUPILS.items()]
    sheets[-1] |= {"written_squares": 7, "written_total": 3}
    path = record(*sheets, rolls=RIGHT.rolls)
    cli("score", path, "--html", "class.html", "--lang", lang)
    ranking, *pages = printed_pages(chromium, tmp_path / "class.html", paper)
    assert all(name in ranking.replace(" ", "") for name in PUPILS)
    assert [[name for name in PUPILS if name in text] for text in pages] == [[name] for name in PUPILS]
    praise = {"en": "Well done", "fr": "Bravo"}[lang]
    assert [praise in text for text in pages] == [True, False, False, False, False]
    totals = [sheet["total"] for sheet in json.loads(cli("score", path, "--json").stdout)["sheets"]]
    assert [f"{total} points" in text for total, text in zip(totals, pages, strict=True)] == [True] * len(PUPILS)


def test_a_printed_page_asks_no_question_and_gives_no_praise_while_one_is_open(cli, record, chromium, tmp_path):
    unsure = as_sheet("Anna", RIGHT) | {"unsure": [[f"score1={RIGHT.scores[1]}", "score1=77"]]}
    cli("score", record(unsure, rolls=RIGHT.rolls), "--html", "anna.html")
    assert "is the written score" in (tmp_path / "anna.html").read_text("utf-8")
    (page,) = printed_pages(chromium, tmp_path / "anna.html")
    assert "may still change" in page and "?" not in page and "Well done" not in page


def test_the_brief_report_keeps_only_the_questions_that_decide_something(cli, record):
    cell = RIGHT.village.drawn()[0]
    drawn = f"{CELL_NAMES[cell]}={RIGHT.village.cells[cell].word}"
    about_blame = as_sheet("Anna", RIGHT) | {"unsure": [[f"score1={RIGHT.scores[1]}", "score1=77"]]}
    about_total = as_sheet("Ben", RIGHT) | {"unsure": [[drawn, f"{CELL_NAMES[cell]}=empty"]]}
    text = cli("score", record(about_blame, about_total, rolls=RIGHT.rolls), "--brief").stdout
    assert f"--set Ben:{drawn}" in text and "score1" not in text and "1 more question is open" in text


def test_the_brief_report_gives_a_note_once_for_all_its_sheets(cli, record):
    sheets = [as_sheet(name, game) | {"turns": None} for name, game in PUPILS.items()]
    text = cli("score", record(*sheets), "--brief").stdout
    assert text.count("The dice are missing") == 1 and "5 sheets: The dice are missing" in text
