"""Which table a sheet and a phone are at, and what is scored when."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from rooms import Room, id_of
from tables import ROLLS, after_turn, camera_for, game_of, last_change, rolls_at, table_of, table_with, type_dice

from village.game.marks import NO_ROLLS
from village.web.results import saved_scoring
from village.web.store.saved_tables import timestamp

LOW, HIGH = sorted((game_of(seed, ROLLS) for seed in range(2)), key=lambda game: game.total)


@pytest.fixture
def scorings(monkeypatch):
    """The number of sheets in each table that is scored from now on."""
    sizes, score_table = [], saved_scoring.score_table

    def counted(entries, **options):
        sizes.append(len(entries))
        return score_table(entries, **options)

    monkeypatch.setattr(saved_scoring, "score_table", counted)
    return sizes


def test_sheets_that_are_scored_together_are_offered_no_other_game(room):
    table_with(room)
    table = room.upload("/sheets", LOW, replace(HIGH, rolls=NO_ROLLS), game_of(7), game_of(8))
    sheets = [f"{table}/sheets/{sheet}" for sheet in room.scored(table).results]
    assert not any('id="offer"' in room.get(sheet).text for sheet in sheets)
    assert 'id="offer"' in room.get(room.upload("/sheets", replace(HIGH, rolls=NO_ROLLS))).text


def test_an_older_photo_leaves_a_finished_total_and_says_so(room):
    sheet = room.upload(f"{table_with(room)}/sheets", HIGH)
    shown = room.upload(f"{sheet}/photo", after_turn(HIGH, 7))
    assert room.totals(table_of(sheet)) == [(None, HIGH.total)]
    assert "from earlier in the game (Turn 7)" in room.words(shown)


def make_summaries_stale(room):
    """As a migration does."""
    with closing(sqlite3.connect(room.store.path)) as db, db:
        db.execute("UPDATE summaries SET revision = 'stale'")


def test_a_slow_table_holds_up_no_other_page(room, monkeypatch):
    slow, quick = (table_of(room.upload("/sheets", *games)) for games in ((LOW, HIGH), (LOW,)))
    sheet = f"{quick}/sheets/{next(iter(room.scored(quick).results))}"
    begun, may_end, score_table = threading.Event(), threading.Event(), saved_scoring.score_table

    def stalling(entries, **options):
        if len(entries) == 2:
            begun.set()
            assert may_end.wait(60), "a page waited for the slow table"
        return score_table(entries, **options)

    monkeypatch.setattr(saved_scoring, "score_table", stalling)
    make_summaries_stale(room)
    restarted = Room(room.folder)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(restarted.get, slow)
        assert begun.wait(60)
        statuses = [restarted.get(page).status for page in ("/", "/games", quick, sheet, f"{slow}/version")]
        assert (statuses, waiting.done()) == ([200] * 5, False)
        may_end.set()
    assert waiting.result().status == 200


def test_stale_results_are_shown_until_they_are_counted_again(room, scorings):
    room.upload("/sheets", HIGH)
    assert not Room(room.folder).site.scorer.catch_up()
    make_summaries_stale(room)
    scorings.clear()
    restarted = Room(room.folder)
    assert f"{HIGH.total} points Counting" in restarted.words("/games") and not scorings
    assert [restarted.site.scorer.catch_up() for _ in range(2)] == [True, False]
    assert "Counting" not in restarted.words("/games")


def test_a_table_that_fails_does_not_stop_the_others_from_catching_up(room, monkeypatch, caplog):
    sound, failing = (id_of(table_of(room.upload("/sheets", *games))) for games in ((LOW,), (LOW, HIGH)))
    make_summaries_stale(room)
    score_table = saved_scoring.score_table
    monkeypatch.setattr(
        saved_scoring,
        "score_table",
        lambda entries, **options: score_table(entries, **options) if len(entries) == 1 else 1 / 0,
    )
    restarted = Room(room.folder)
    assert [restarted.site.scorer.catch_up() for _ in range(3)] == [True, True, False]
    assert [table for table, _ in restarted.store.stale_tables()] == [failing] != [sound]
    assert "ZeroDivisionError" in caplog.text


def test_play_again_scores_no_earlier_game(room, scorings):
    first = table_with(room)
    room.upload(f"{first}/sheets", LOW, HIGH)
    scorings.clear()
    second = room.post(f"{first}/again").location
    for page in (first, second, "/", "/games"):
        room.get(page)
    assert not any(scorings)


def test_a_late_sheet_changes_the_winner_on_the_phones_that_have_gone_on(room):
    first = table_with(room)
    room.upload(camera_for(room, first, "Low"), LOW)
    second = room.post(f"{first}/again").location
    camera = camera_for(room, second, "High")
    before = [room.get(page).text for page in (f"{second}/version", "/version")]
    assert table_of(room.upload(camera, HIGH)) == first
    assert not {room.get(page).text for page in (f"{second}/version", "/version")} & set(before)
    assert "Winner: High" in room.words(second)


def test_somebody_elses_new_table_leads_no_phone_away(room):
    ours = table_with(room, ROLLS[:3])
    room.get(ours, "seated")
    theirs = room.post("/tables", "stranger").location
    room.get(theirs, "stranger")
    back_to = {phone: room.store.table_in_play(f"phone-of-{phone}").id for phone in ("seated", "new", "stranger")}
    assert back_to == {"seated": id_of(ours), "new": id_of(ours), "stranger": id_of(theirs)}
    assert f'id="current" href="{ours}"' in room.get("/", "seated").text


def test_play_again_on_last_weeks_game_begins_a_new_evening(room):
    old = table_with(room)
    room.post(f"{old}/again")
    with closing(sqlite3.connect(room.store.path)) as db, db:
        db.execute("UPDATE tables SET created = ?", (timestamp(timedelta(days=7)),))
    new = room.post(f"{old}/again").location
    assert room.store.table(id_of(new)).evening == (id_of(new),)
    assert room.post(f"{old}/again").location == new


def test_play_again_rolls_the_setup_only_where_the_page_rolled_the_last_game(room):
    typed, on_screen = type_dice(room, room.post("/tables").location, ROLLS), room.post("/tables").location
    room.post(f"{on_screen}/roll", turn=0)
    photographed = table_of(room.upload("/sheets", LOW))
    rolled = [len(rolls_at(room, room.post(f"{last}/again").location)) for last in (typed, photographed, on_screen)]
    assert rolled == [0, 0, 1]


def test_an_undone_upload_leaves_no_game_until_it_is_redone(room):
    table = table_of(room.upload("/sheets", LOW))
    for games in (0, 1):
        room.post(last_change(room, table))
        assert len(room.store.listings()) == games


def test_a_key_works_for_one_request_only(room):
    key = "2382141326-1087718371-3163718042-88412"
    first, again = (room.request("POST", "/tables", idempotency_key=key).location for _ in range(2))
    assert (first, len(room.store.listings())) == (again, 1)
    reused = room.request("POST", f"{first}/roll", b"turn=0", idempotency_key=key)
    assert (reused.status, "Idempotency-Key" in reused.text, rolls_at(room, first)) == (422, True, [])
