import json

import pytest
from conftest import SAVED, truth
from hypothesis import given
from hypothesis import strategies as st

import village
from village.formats.json_record_reader import parse_record
from village.table.table_scoring import score_table

SHEET = {key: truth("turn-numbers")[key] for key in ("village", "turns", "rolls")}
TOTAL, SCORES = truth("turn-numbers")["total"], truth("turn-numbers")["turn_scores"]
OTHER = truth("miscount-no-dice")
CASES = {
    "turns": (SHEET, "scored", "turns", TOTAL),
    "miscount": ({**SHEET, "written_scores": [30, *SCORES[1:]]}, "scored", "turns", TOTAL),
    "written": ({**SHEET, "turns": None, "written_scores": SCORES}, "scored", "written", TOTAL),
    "failed audit": (
        {**SHEET, "turns": None, "written_scores": [*SCORES[:8], SCORES[8] + 1]},
        "review",
        "written",
        TOTAL,
    ),
    "bare": ({**SHEET, "turns": None}, "range", "village", None),
    "no dice": ({"village": SHEET["village"]}, "incomplete", "village", None),
    "a roll unknown": ({**SHEET, "rolls": [*SHEET["rolls"][:9], None]}, "scored", "turns", TOTAL),
    "a doubt": ({**SHEET, "unsure": [["A1=forest", "A1=lake"]]}, "review", "turns", TOTAL),
    "a doubt edited away": ({**SHEET, "unsure": [["A1=lake", "A1=forest"]]}, "scored", "turns", TOTAL),
    "no setup": ({**SHEET, "rolls": SHEET["rolls"][1:]}, "scored", "turns", TOTAL),
    "loosely typed": (
        {
            "Village": " ".join(SHEET["village"]).lower(),
            "turns": SHEET["turns"],
            "rolls": [[str(a), float(b)] for a, b in SHEET["rolls"]],
        },
        "scored",
        "turns",
        TOTAL,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_result_has_its_status_and_scores_again_to_the_same(record, case):
    sheet, status, basis, total = CASES[case]
    first = village.score(record(sheet))
    assert [first["sheets"][0][key] for key in ("status", "basis", "total")] == [status, basis, total]
    assert village.score(record(*first["sheets"], name="again.json")) == first


def test_computed_keys_are_ignored(record):
    assert (
        village.score(record({**SHEET, "total": 1, "status": "error", "turn_scores": 5}))["sheets"][0]["total"] == TOTAL
    )


def test_a_table_shares_its_dice_and_equal_totals_share_a_rank(record):
    path = record({**OTHER, "rolls": None}, SHEET, {**SHEET, "rolls": None})
    assert [sheet["rank"] for sheet in village.score(path)["sheets"]] == [3, 1, 1]
    apart = village.score(path, separate=True)["sheets"]
    assert [sheet["inferred_rolls"] for sheet in apart] == [list(range(1, 10)), [], list(range(1, 10))]


def test_top_level_rolls_are_the_default(record):
    assert village.score(record({**SHEET, "rolls": None}, rolls=SHEET["rolls"]))["sheets"][0]["total"] == TOTAL


def test_a_roll_that_differs_from_the_tables_is_queried(record):
    miscopied = {**OTHER, "rolls": [*SHEET["rolls"][:9], [1, 2]]}
    sheets = village.score(record(SHEET, SHEET, miscopied))["sheets"]
    assert [sheet["status"] for sheet in sheets] == ["scored", "scored", "review"]
    assert sheets[2]["doubts"][0]["turn"] == 9


def test_a_split_table_stays_in_doubt_when_scored_again(record):
    miscopied = {**SHEET, "rolls": [*SHEET["rolls"][:9], [1, 2]]}
    first = village.score(record(miscopied, SHEET, {**SHEET, "rolls": None}))["sheets"]
    assert (first[2]["total"], first[2]["rule_breaks"]) == (TOTAL, [])
    assert [sheet["status"] for sheet in village.score(record(*first))["sheets"]] == ["review"] * 3


def test_nine_given_rolls_say_that_the_sheets_setup_is_dropped(record):
    (sheet,) = village.score(record(SHEET), rolls=str(SHEET["rolls"][1:]))["sheets"]
    assert "didn’t check the setup’s dice" in sheet["notes"][0]


def test_a_rank_is_open_where_a_range_could_change_it(record):
    assert [sheet["rank"] for sheet in village.score(record(SHEET, {**SHEET, "turns": None}))["sheets"]] == [None, None]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"format": 2, "sheets": []}', "format 2"),
        ('{"sheets": [\n{"village": ]}', "line 2"),
        ('{"sheets": [{"village": ["HH"]}]}', "five strings of six"),
        ('{"sheets": [], "sheets": []}', "twice"),
        ("[" * 100_000, "not a game record"),
        (json.dumps({"sheets": [{**SHEET, "rolls": [[7, 1]] * 10}]}), "dice from 1 to 6"),
        (json.dumps({"sheets": [{**SHEET, "written_scores": [True] * 9}]}), "nine whole numbers"),
        (json.dumps({"sheets": [{}] * 2001}), "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_refused_by_name(tmp_path, text, complaint):
    (tmp_path / "bad.json").write_text(text)
    (sheet,) = village.score(tmp_path / "bad.json")["sheets"]
    assert sheet["status"] == "error" and "bad.json" in sheet["message"] and complaint in sheet["message"]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=10) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=12,
)
KEYS = [
    "village",
    "turns",
    "rolls",
    "written_scores",
    "written_total",
    "player",
    "source",
    "message",
    "format",
    "sheets",
    "unsure",
]


@given(
    st.dictionaries(st.sampled_from(KEYS), values, max_size=2),
    st.dictionaries(st.sampled_from(KEYS), values, max_size=1),
)
def test_any_json_is_scored_or_refused(in_sheet, at_top):
    try:
        entries = parse_record(json.dumps({"sheets": [SHEET | in_sheet]} | at_top), "record")
    except village.VillageError as error:
        assert str(error).startswith("record")
    else:
        for result in score_table(entries):
            assert (result.status == "error") == bool(result.entry.failure)


def test_a_record_and_a_log_in_format_1_open_whole():
    saved = SAVED
    (before,) = json.loads((saved / "record-1.json").read_text())["sheets"]
    (after,) = village.score(saved / "record-1.json", rolls=saved / "dice-1.txt")["sheets"]
    assert {key: after[key] for key in before} == before
