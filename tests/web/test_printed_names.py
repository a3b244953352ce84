"""Sheets with a name printed on them: printing them, and whose they are when they come back."""

import pypdfium2
import pytest
from rooms import Paper, id_of
from tables import ROLLS, after_turn, camera_for, game_of, last_change, table_of, table_with

ANNA, BEN, SPARE = (Paper(game_of(seed, ROLLS), name) for seed, name in enumerate(("Anna", "Ben", "Anna")))
NEXT_WEEK = Paper(game_of(7), "Anna")


@pytest.mark.parametrize("query", ["", "?mine", "?many", "?many&pile"])
def test_a_printed_name_is_the_same_player_week_after_week(room, query):
    tables = [table_of(room.upload(f"/sheets{query}", paper)) for paper in (ANNA, NEXT_WEEK)]
    assert [room.names(table) for table in tables] == [["Anna"], ["Anna"]]
    assert (list(room.players()), room.player_of("host")) == (["Anna"], None)


def test_a_class_that_is_scored_sheet_by_sheet_from_home_is_one_game(room):
    first, second = (table_of(room.upload("/sheets?mine", paper)) for paper in (ANNA, BEN))
    assert (first, room.names(first)) == (second, ["Anna", "Ben"])


def test_sheets_may_be_shown_in_any_order(room):
    table = table_with(room)
    for_anna = camera_for(room, table, "anna")
    camera_for(room, table, "Ben")
    for paper in (BEN, ANNA):
        room.upload(for_anna, paper)
    assert room.totals(table) == [("Ben", BEN.game.total), ("anna", ANNA.game.total)]


def test_a_phone_with_a_name_sends_somebody_elses_sheet_and_then_its_own(room):
    room.post("/name", player="Marie")
    table = table_with(room)
    room.upload(f"{table}/sheets?mine", ANNA)
    room.upload(f"{table}/sheets?mine", Paper(BEN.game))
    assert (room.names(table), room.player_of("host")) == (["Anna", "Marie"], "Marie")


@pytest.mark.parametrize(("typed", "names"), [("Marie", ["Marie"]), ("", [None])])
@pytest.mark.parametrize("address", ["{sheet}/photo", "{table}/sheets?mine", "{table}/sheets?many"])
def test_a_typed_name_wins_over_the_code_of_every_later_photo(room, address, typed, names):
    table = table_with(room)
    sheet = room.upload(f"{table}/sheets?in_play", Paper(after_turn(ANNA.game, 5), "Anna"))
    room.post(f"{sheet}/name", player=typed)
    room.upload(address.format(sheet=sheet, table=table), ANNA)
    assert (room.names(table), room.totals(table)[0][1]) == (names, ANNA.game.total)
    assert "Anna" not in room.players()


def test_a_retake_names_a_sheet_whose_code_was_not_read_and_undo_unnames_it(room):
    sheet = room.upload("/sheets", Paper(ANNA.game))
    room.upload(f"{sheet}/photo", ANNA)
    assert room.names(table_of(sheet)) == ["Anna"]
    room.post(last_change(room, table_of(sheet)))
    assert (room.names(table_of(sheet)), room.players()) == ([None], {})


def test_a_retake_with_another_printed_name_is_refused(room):
    sheet = room.upload("/sheets", ANNA)
    room.site.intake.games = (Paper(ANNA.game, "Ben"),)
    refusal = room.post(f"{sheet}/photo")
    assert (refusal.status, "Ben" in refusal.text, list(room.players())) == (422, True, ["Anna"])


@pytest.mark.parametrize("in_one_file", [True, False])
def test_a_second_sheet_with_the_same_name_in_a_game_is_asked_about(room, in_one_file):
    table = table_with(room)
    for papers in [(ANNA, SPARE)] if in_one_file else [(ANNA,), (SPARE,)]:
        room.upload(f"{table}/sheets?many", *papers)
    assert (room.names(table), list(room.players())) == (["Anna", None], ["Anna"])
    _, spare = room.scored(table).results
    assert "the name Anna printed on it" in room.words(f"{table}/sheets/{spare}")


def test_a_spare_copy_goes_to_the_player_who_was_asked_for(room):
    table = table_with(room)
    room.upload(f"{table}/sheets", ANNA)
    room.upload(camera_for(room, table, "Cleo"), SPARE)
    assert room.names(table) == ["Anna", "Cleo"]


def test_a_printed_sheet_is_asked_about_if_its_player_was_given_an_unnamed_one(room):
    table = table_with(room)
    room.upload(camera_for(room, table, "Ben"), game_of(5, ROLLS))
    sheet = room.upload(camera_for(room, table, "Cleo"), BEN)
    assert room.names(table) == ["Ben", None]
    assert "the name Ben printed on it" in room.words(sheet)


def test_a_pile_of_two_weeks_gives_a_player_a_sheet_in_each_game(room):
    table = room.upload("/sheets?many", ANNA, BEN, NEXT_WEEK)
    assert [result.entry.player for result in room.scored(table).results.values()] == ["Anna", "Ben", "Anna"]
    for _ in ("undo", "redo"):
        assert room.post(last_change(room, table)).status == 200
    assert list(room.players()) == ["Anna", "Ben"]


def test_an_undone_sheet_and_a_later_one_are_still_one_player(room):
    table = table_of(room.upload("/sheets", ANNA))
    room.post(last_change(room, table))
    assert room.players() == {}
    room.upload("/sheets", NEXT_WEEK)
    room.post(last_change(room, table))
    assert list(room.players()) == ["Anna"]


@pytest.mark.parametrize("is_merged", [True, False])
def test_a_photocopy_outlives_a_new_name(room, is_merged):
    room.upload("/sheets", ANNA)
    page = f"/players/{room.players()['Anna']}"
    if is_merged:
        room.post("/name", "hers", player="Anna B")
        room.post(f"{page}/merge", into=room.players()["Anna B"])
    else:
        room.post(f"{page}/name", player="Anna B")
    assert room.names(table_of(room.upload("/sheets", NEXT_WEEK))) == ["Anna B"]


def pages_of(server, **form):
    address = server.post("/print", **form).location
    assert "Anna" not in address
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(server.get(address).body)]


def test_a_pasted_list_is_printed_in_order_with_no_name_in_any_address(server):
    names = "First name\tLast name\nAnna\tBerg\nÉlodie\tRoy\nŁukasz\tNowak\n"
    first, second = pages_of(server, print="a4 2", whose="list", names=names)
    assert "Anna Berg" in first and "Élodie Roy" in first and "Łukasz Nowak" in second
    assert len(pages_of(server, print="a4 1", whose="nobody", names=names)) == 1
    assert "Anna" not in "".join(pages_of(server, print="letter rules", whose="list", names=names))


def test_the_players_of_a_game_are_offered_without_the_computer(server):
    table = table_with(server, ROLLS[:1])
    for name in ("Zoé", "Anna"):
        server.post(f"{table}/players", player=name)
    server.post(f"{table}/computer", strength="easy")
    assert f"/print?game={id_of(table)}" in server.get(table).text
    assert "<bdi>Anna</bdi>, <bdi>Zoé</bdi></p>" in server.get(f"/print?game={id_of(table)}").text
    first, second = pages_of(server, print="letter 1", whose="players", game=id_of(table))
    assert "Anna" in first and "Zoé" in second


@pytest.mark.parametrize(("names", "words"), [("Anna\nanna", "initial"), (" \n", "empty"), ("W" * 150, "too long")])
def test_a_list_that_cannot_be_printed_is_refused_with_its_reason(room, names, words):
    refusal = room.post("/print", print="a4 1", whose="list", names=names)
    assert (refusal.status, words in refusal.text) == (422, True)


def test_a_players_name_that_no_code_holds_is_refused_and_a_forgotten_list_gives_no_blank_sheets(room):
    table = table_with(room, ROLLS[:1])
    room.post(f"{table}/players", player="W" * 150)
    refusal = room.post("/print", print="a4 1", whose="players", game=id_of(table))
    assert (refusal.status, "too long" in refusal.text) == (422, True)
    assert room.get("/sheet.pdf?list=from-before-a-restart").status == 404


def test_the_pages_to_hand_back_keep_the_order_of_the_pile(room):
    pile = sorted((ANNA, BEN), key=lambda paper: paper.game.total)
    table = room.upload("/sheets?many", *pile)
    pages = room.get(f"{table}/export.html").text.split("<article")[1:]
    assert [paper.name in page for paper, page in zip(pile, pages, strict=False)] == [True, True]


def test_a_pile_asks_for_names_only_until_a_second_look_has_read_every_code(room):
    table = table_with(room)
    assert room.upload(f"{table}/sheets?many&pile", Paper(ANNA.game)) == f"{table}/names"
    assert room.upload(f"{table}/sheets?many&pile", ANNA) == table
    assert room.upload(f"{table}/sheets?many&pile", ANNA).endswith("?known")
    assert room.names(table) == ["Anna"]
