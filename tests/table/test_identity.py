"""A sheet is the same sheet, under the same label, whatever it is named and however often it is saved."""

import json
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import SAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import embedding, in_one_hand, scan_of, seen
from PIL import Image
from tables import ROLLS, game_of

import village
from training.simulator import games
from village.formats.json_record_writer import record
from village.game.marks import NO_ROLLS, Field, Mark
from village.table.dice.dice_pool import DicePool
from village.table.entry import Entry, Typed
from village.table.identity.sheet_labels import addresses, sheets_called
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table
from village.words import Lang

GAMES = [game_of(seed, ROLLS) for seed in range(4)]


def outcome(sheets):
    return [(sheet["player"], sheet["total"], sheet["rank"]) for sheet in sheets]


def ranks(*inputs, **options):
    return [sheet["rank"] for sheet in village.score(*inputs, **options)["sheets"]]


def nearly(game):
    """Another player's game that has the same village, in another order or in the same."""
    return replace(game, total=None)


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """A PDF of three pupils' sheets."""
    path = tmp_path_factory.mktemp("class") / "week1.pdf"
    first, *others = (
        Image.open(SAMPLES / f"{name}.jpg") for name in ("turn-numbers", "written-scores", "miscount-no-dice")
    )
    first.save(path, save_all=True, append_images=others, resolution=170)
    return path


def test_one_photo_given_for_two_players_is_ranked_once_until_somebody_says_whose_it_is(cli):
    photo = SAMPLES / "turn-numbers.jpg"
    names = ["--set", "1:player=Anna", "--set", "2:player=Ben"]
    sheets = json.loads(cli("score", photo, photo, *names, "--json").stdout)["sheets"]
    assert [(sheet["status"], sheet["rank"]) for sheet in sheets] == [("review", 1), ("review", None)]
    assert [sheet["doubts"][0]["options"] for sheet in sheets] == [["player=Ben"], ["player=Anna"]]
    text = cli("score", photo, photo, *names, "--brief").stdout
    assert "There is no winner yet" in text
    for hint, owner in zip(re.findall(r"--set .*", text), ("Anna", "Ben"), strict=True):
        settled = json.loads(cli("score", photo, photo, *names, *shlex.split(hint), "--json").stdout)["sheets"]
        assert [(sheet["player"], sheet["status"]) for sheet in settled if sheet["rank"]] == [(owner, "scored")]


def test_the_same_strokes_are_one_sheet_whatever_the_names():
    photos = [Entry(f"{name}.jpg", scan_of(in_one_hand(GAMES[0])), name) for name in ("Anna", "Ben")]
    assert [(result.rank, len(result.claimants)) for result in score_table(photos)] == [(1, 2), (None, 2)]
    in_another_hand = in_one_hand(GAMES[0])
    in_another_hand.looks["drawings"] = [
        look and embedding(20 + n % 4, n) for n, look in enumerate(in_another_hand.looks["drawings"])
    ]
    photos[1] = replace(photos[1], content=scan_of(in_another_hand))
    assert [(result.rank, result.claimants) for result in score_table(photos)] == [(1, ())] * 2


def test_a_photo_its_copy_and_its_saved_result_are_ranked_once(tmp_path):
    photo, copy = SAMPLES / "turn-numbers.jpg", shutil.copy(SAMPLES / "turn-numbers.jpg", tmp_path / "copy.jpg")
    saved = village.score(photo)
    from_earlier_release = {
        "sheets": [{k: v for k, v in saved["sheets"][0].items() if k not in ("sheet_id", "source_sheet")}]
    }
    for result in (saved, from_earlier_release):
        for inputs in ((copy, photo, result), (result, copy, photo)):
            assert sorted(ranks(*inputs), key=bool) == [None, None, 1]
    assert ranks(copy, saved) == [1, None]


def test_pupils_of_one_file_are_never_copies_however_alike_their_villages(week):
    (sheet,) = record(score_table([Entry("class.pdf", Typed(GAMES[0]))]), Lang.EN)["sheets"]
    del sheet["source_sheet"]
    assert ranks({"sheets": [sheet] * 3}) == [1, 1, 1]
    saved = village.score(week)
    assert [rank for rank in ranks(week, saved) if rank] == [sheet["rank"] for sheet in saved["sheets"]]


def test_a_files_third_sheet_stays_its_third_whichever_sheets_are_named(cli, week):
    saved = village.score(week)
    reordered = {"sheets": saved["sheets"][:0:-1]}
    for source in (week, reordered):
        corrections = ["1:player=Zoé", "week1.pdf#3:squares=90"]
        changed = [
            sheet
            for sheet in village.score(source, corrections=corrections)["sheets"]
            if sheet["written_squares"] == 90
        ]
        assert [sheet["village"] for sheet in changed] == [saved["sheets"][2]["village"]]
    text = cli("score", week, "--set", "1:player=Zoé", "--brief").stdout
    assert re.search(rf"{saved['sheets'][2]['total']} .* week1.pdf#3\n", text) and "week1.pdf#1" not in text


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a.jpg", "b/a.jpg", "c/a.jpg", "w.pdf", "a.jpg (2)"]),
            st.sampled_from([None, 1, 2]),
            st.sampled_from([None, "Anna", "anna", "Anna#1", "2", "w.pdf#1", "Anna (a.jpg)", "a"]),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_every_address_is_different_and_means_its_own_sheet(sheets):
    entries = [Entry(source, Typed(GAMES[0]), player, place_in_file=place) for source, place, player in sheets]
    assert [sheets_called(label, entries) for label in addresses(entries)] == [[index] for index in range(len(entries))]


def test_a_correction_goes_to_the_player_whom_the_report_shows():
    saved = record(
        score_table([Entry("t", Typed(game), name) for game, name in zip(GAMES, ("Anna", "Ben"), strict=False)]),
        Lang.EN,
    )
    corrections = ["1:player=Ben", "2:player=Anna", "Ben:squares=90"]
    sheets = village.score(saved, corrections=corrections)["sheets"]
    assert [sheet["player"] for sheet in sheets if sheet["written_squares"] == 90] == ["Ben"]


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_a_saved_result_scored_again_has_the_same_players_totals_and_ranks(seed):
    rng, entries = np.random.default_rng(seed), []
    for place in range(1, rng.integers(2, 6)):
        game = GAMES[rng.integers(len(GAMES))] if rng.random() < 0.8 else game_of(seed)
        slip = [lambda game, rng: (game,), games.with_small_miscount, games.with_wrong_project][rng.integers(3)]
        hidden = [nearly, games.without_turns, lambda game: replace(game, rolls=NO_ROLLS)][rng.integers(3)]
        game = hidden(slip(game, rng)[0])
        content = (
            Typed(game) if rng.random() < 0.4 else scan_of(in_one_hand(game) if rng.random() < 0.5 else seen(game))
        )
        identity = None if isinstance(content, Typed) else f"photo-{place}"
        player = rng.choice([None, "Anna", "Ben"])
        entries.append(Entry("class.pdf", content, player, place_in_file=place, identity=identity))
    results = score_table(entries)
    for index, result in enumerate(results):
        if result.doubts and rng.random() < 0.5:
            question = result.doubts[0]
            entries[index] = entries[index].answered({question.mark: question.options[-1]})
    saved = record(score_table(entries), Lang.EN)
    again = village.score(saved)
    assert outcome(again["sheets"]) == outcome(saved["sheets"])
    assert outcome(village.score(again)["sheets"]) == outcome(saved["sheets"])


def test_an_unclear_roll_is_pooled_from_the_way_up_that_the_sheet_was_read():
    game = games.without_scores(GAMES[0])
    upright, upside_down = seen(game), seen(replace(game, rolls=(ROLLS[0], *ROLLS[:0:-1])))
    upside_down.drawings.reverse()
    upright.cost = 1.0
    entry = Entry("photo", scan_of(upside_down, upright, is_our_layout=False))
    reading = Reader().read(entry)
    assert reading.view_index == 1
    pool, unsettled = DicePool(), Mark(Field.ROLL, 1)
    pool.add(entry, replace(reading, game=reading.game.with_mark(unsettled, None)))
    assert pool.rolls[1] == ROLLS[1] != ROLLS[9]
