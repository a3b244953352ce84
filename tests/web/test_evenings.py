"""Which table a sheet and a phone are at, and what is scored when."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from rooms import Paper, Room, id_of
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


def game_that_went_on_without_ben(room):
    table = table_with(room)
    room.post(f"{table}/name", "ben", player="Ben")
    room.get(table, "ben")
    room.upload(camera_for(room, table, "Anna"), LOW)
    room.post(f"{table}/players?enough")
    return table


@pytest.mark.parametrize("address", ["{table}/sheets?mine", "{table}/sheets", "/sheets?mine"])
@pytest.mark.parametrize("sheet", [HIGH, replace(HIGH, rolls=NO_ROLLS)])
def test_a_late_sheet_from_a_players_own_phone_has_its_name_and_its_game(room, address, sheet):
    table = game_that_went_on_without_ben(room)
    assert "Photograph your sheet" in room.words(table, "ben")
    assert table_of(room.upload(address.format(table=table), sheet, phone="ben")) == table
    assert "Ben wins!" in room.words(table) and len(room.store.listings()) == 1
    assert "Photograph your sheet" not in room.words(table, "ben")


def test_a_late_sheet_from_the_phone_that_took_the_others_is_not_that_phones(room):
    room.post("/name", player="Teacher")
    table = table_with(room)
    room.get(table)
    room.upload(camera_for(room, table, "Anna"), LOW)
    room.post(f"{table}/players", player="Ben")
    room.post(f"{table}/players?enough")
    late = room.upload(f"{table}/sheets", HIGH)
    assert room.names(table) == ["Anna", None] and "Pick a player" in room.words(late)
    assert f'value="{room.store.players().popitem()[0]}"><bdi>Ben' in room.get(f"{late}/whose").text


@pytest.mark.parametrize(("phone", "sheet"), [("stranger", HIGH), ("ben", game_of(7))])
def test_a_sheet_from_home_joins_no_game_that_it_or_its_phone_was_not_in(room, phone, sheet):
    table = game_that_went_on_without_ben(room)
    assert table_of(room.upload("/sheets?mine", sheet, phone=phone)) != table


def test_the_same_paper_from_home_twice_is_one_sheet(room):
    room.post("/name", player="Marie")
    first, second = (room.upload("/sheets?mine", Paper(HIGH)) for _ in range(2))
    assert (first, len(room.store.listings()), room.names(table_of(first))) == (second, 1, ["Marie"])


def test_a_phone_that_came_only_for_the_podium_owes_that_game_no_sheet(room):
    first = game_that_went_on_without_ben(room)
    room.get(first, "newcomer")
    second = room.post(f"{first}/again").location
    assert ["not in yet" in room.words(second, phone) for phone in ("ben", "newcomer")] == [True, False]


def test_a_pile_at_a_game_with_players_ends_by_asking_whose_the_sheets_are(room):
    table = table_with(room)
    for name in ("Anna", "Ben"):
        room.post(f"{table}/players", player=name)
    for game in (LOW, HIGH):
        room.upload(f"{table}/sheets?many&pile", game)
    for sheet, player in zip(room.scored(table).results, room.players().values(), strict=True):
        next_steps = room.get(table).text.partition('id="next"')[2]
        assert "Name the sheets" in next_steps and "Photograph" not in next_steps
        room.post(f"{table}/sheets/{sheet}/name?listed", player_id=player)
    assert "Ben wins!" in room.words(table)


@pytest.mark.parametrize("older_rolls", [ROLLS[:3], ROLLS])
def test_home_leads_to_the_new_game_before_its_first_roll(room, older_rolls):
    older = table_with(room, older_rolls)
    for phone in ("host", "guest"):
        room.get(older, phone)
    if older_rolls == ROLLS:
        room.upload(f"{older}/sheets", LOW)
    newer = room.post("/tables").location
    room.get(newer)
    room.get(older if older_rolls == ROLLS else newer)
    for phone in ("host", "guest", "new"):
        assert f'id="current" href="{newer}"' in room.get("/", phone).text, phone
