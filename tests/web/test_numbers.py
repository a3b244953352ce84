"""No number in an address or a form is an error of ours, however long or strange the number is."""

import re
from urllib.parse import quote

import pytest
from rooms import id_of
from tables import ROLLS, game_of, table_with

from village.web.app import FORMS, PAGES

# Python refuses to convert more than 4,300 digits, and SQLite holds no integer above 2 ** 63.
NUMBERS = ("9" * 5000, "9" * 30, "-1", "1e999", "²", "٣")
# Each form that holds a number, by the end of its route. "N" stands for the strange number.
FORMS_WITH_NUMBERS = {
    "{table_id}": ("late=N&first=2&second=6", "late=1&first=N&second=6"),
    "{sheet_id}": ("earlier=N",),
    "/roll": ("turn=N", "turn=4&first=N&second=6", "turn=4&first=2&second=N"),
    "{table_id}/undo": ("turn=N",),
    "/rolls/{turn_text}": ("first=N&second=6",),
    "/dice": ("roll2=N", "roll2=26&was2=N", "log=N", "log=Turn N: 3 5"),
    "/correction": ("roll2=N", "roll2=26&was2=N"),
    "/answers": ("mark=score-2&number=N", "mark=score-N&number=2", "forgotten=N", "forget=roll-N", "set=A1@N"),
    "/scores": ("score2=N",),
    "/draw": ("turn=N&set=A1=lake",),
    "/print": ("per_page=N", "paper=N", "game=N"),
    "/sheet.pdf": ("per_page=N", "list=N", "game=N"),
    "/standings": ("games=N",),
    "/same-dice": ("seed=N",),
}
IDS = ("table_id", "sheet_id", "player_id")


@pytest.mark.parametrize("number", NUMBERS, ids=lambda number: ascii(number[:5]) + str(len(number)))
def test_no_route_fails_on_a_strange_number(room, number):
    table = table_with(room, ROLLS[:4])
    sheet = room.upload(f"{table}/sheets", game_of(1, ROLLS))
    room.post(f"{sheet}/name", player="Anna")
    ids = dict(zip(IDS, (id_of(table), id_of(sheet), room.players()["Anna"]), strict=True))

    def filled_in(route, other_parts):
        return re.sub(r"{(\w+)[^}]*}", lambda part: ids.get(part[1], other_parts), route)

    requests = []
    for method, routes in (("GET", PAGES), ("POST", FORMS)):
        for route in routes:
            if set(re.findall(r"{(\w+)", route)) - set(IDS):
                requests.append((method, filled_in(route, number)))
            for ending, queries in FORMS_WITH_NUMBERS.items():
                if route.endswith(ending):
                    address = filled_in(route, "3")
                    requests += [(method, f"{address}?{query.replace('N', quote(number))}") for query in queries]
    assert ("POST", f"{table}/changes/{number}/undo") in requests
    for method, address in requests:
        assert room.request(method, address).status < 500, (method, address[:200])
