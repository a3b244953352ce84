"""The page's routes in this process, with made-up readings for photos, so that a whole evening takes a moment."""

import asyncio
import html
import json
import re
import shutil
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

from made_up import in_one_hand, scan_of, seen

from village.game.marks import Game
from village.reading.scan import Scan
from village.web.app import make_app
from village.web.results.saved_scoring import TableScorer
from village.web.site import Site
from village.web.store import Store
from village.web.store.photo_files import Upload
from village.web.uploads import Intake
from village.words import Lang


class Reply(NamedTuple):
    status: int
    text: str

    @property
    def location(self):
        assert self.status == 200, self.text
        return json.loads(self.text)["location"]


@dataclass(frozen=True)
class Paper:
    """A game whose pen strokes are recognised in a second photo, and the name that is printed on its sheet."""

    game: Game
    name: str | None = None


def photo_of(shown):
    if isinstance(shown, Scan):
        return shown
    if isinstance(shown, Paper):
        return replace(scan_of(in_one_hand(shown.game)), printed_name=shown.name)
    return scan_of(seen(shown))


class Camera(Intake):
    """Every upload gives one scan for each item of `games`, which is a `Game`, a `Paper` or a ready-made `Scan`."""

    games = ()

    async def read(self, request, lang):
        return [Upload(photo_of(game), b"") for game in self.games], 0


def id_of(address):
    return address.partition("?")[0].rpartition("/")[2]


class Room:
    """It is used like a `Server`, and each request may name a phone."""

    def __init__(self, folder):
        self.folder, self.store, self._copies = folder, Store(folder), count()
        self.site = Site(self.store, TableScorer(self.store), intake=Camera())
        self._app = make_app(self.site)

    def request(self, method, address, body=b"", phone="host", **headers):
        path, _, query = address.partition("?")
        headers = {"host": "localhost", "cookie": f"village_phone=phone-of-{phone}", "x_village": "1", **headers}
        encoded = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
        scope = {"type": "http", "method": method, "path": path, "query_string": query.encode(), "headers": encoded}
        sent = []

        async def receive():
            return {"type": "http.request", "body": body}

        async def send(message):
            sent.append(message)

        asyncio.run(self._app(scope, receive, send))
        return Reply(sent[0]["status"], b"".join(message.get("body", b"") for message in sent).decode(errors="replace"))

    def get(self, address, phone="host"):
        return self.request("GET", address, phone=phone)

    def post(self, address, phone="host", **form):
        return self.request("POST", address, urlencode(form).encode(), phone)

    def upload(self, address, *games, phone="host"):
        self.site.intake.games = games
        return self.post(address, phone).location

    def words(self, address, phone="host"):
        """A page's text, without its markup."""
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.get(address, phone).text)).split())

    def scored(self, table):
        return self.site.scorer.score(id_of(table), Lang.EN)

    def totals(self, table):
        return [(result.entry.player, result.total) for result in self.scored(table).results.values()]

    def names(self, table):
        return [player for player, _ in self.totals(table)]

    def players(self):
        """The label of every active player, with the player's id."""
        return {player.label: player.id for player in self.store.players().values() if player.is_active}

    def player_of(self, phone):
        player = self.store.phone(f"phone-of-{phone}").player
        return player and player.label

    def copy(self):
        """As a backup is, or the same games on another phone."""
        folder = self.folder.with_name(f"{self.folder.name}-{next(self._copies)}")
        return Room(shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns("*.reserve")))

    def restore(self, backup):
        return self.store.restore(backup.copy().store)
