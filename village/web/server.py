"""Starting the server, and telling people how to reach it."""

from __future__ import annotations

import logging
import socket
import sys
from pathlib import Path

import platformdirs
import typer
import uvicorn

from village.web.app import make_app
from village.web.network import LOOPBACK, kept_token, lan_hosts, terminal_code
from village.web.results.saved_scoring import TableScorer
from village.web.site import Site
from village.web.store import Store
from village.words import Lang, Text, VillageError

EVERY_ADDRESS = "0.0.0.0"
# Threads take turns this often. At Python's own 5 ms, a page waits that long for a busy thread after every query.
SWITCH_INTERVAL_S = 0.0002


def run(
    port: int, data: Path | None, lan: bool, host: str | None, new_token: bool, lang: Lang | None
) -> None:
    """`host` is the one address to listen on and to name. Any but this computer's loopback needs the token."""
    folder = data or platformdirs.user_data_path("village", appauthor=False)
    store, listener = Store(folder), _listen(host or (EVERY_ADDRESS if lan else LOOPBACK), port)
    bound, port = listener.getsockname()
    lan = lan or not bound.startswith("127.")
    addresses = [
        f"http://{name}:{port}"
        for name in (lan_hosts() if bound == EVERY_ADDRESS else [host or bound])
    ]
    token = kept_token(folder, new_token) if lan or new_token else None
    site = Site(
        store, TableScorer(store), lang, token if lan else None, addresses[0] if lan else None, host
    )

    links = [f"{address}/?token={token}" if lan else f"{address}/" for address in addresses]
    lines = [
        Text("page.open", address=links[0]),
        *(Text("page.or_open", address=link) for link in links[1:]),
    ]
    lines += [Text("page.kept_in", folder=folder), Text("page.lan_on" if lan else "page.lan_off")]
    print("\n".join(line.say(lang or Lang.EN) for line in lines), flush=True)
    if lan:
        typer.echo(terminal_code(links[0], sys.stdout.encoding), color=True)
    config = uvicorn.Config(
        make_app(site),
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=3,
        ws="none",
    )
    server = uvicorn.Server(config)
    # Ctrl-C cancels the requests that are still running. Nothing was confirmed to them, so that is no error.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    site.counting.start(site.scorer)
    server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        # Tried on any free port first, to tell a wrong address from a port in use.
        socket.create_server((host, 0)).close()
    except (OSError, UnicodeError, TypeError):
        raise VillageError(Text("error.bad_host", host=host)) from None
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise VillageError(Text("error.port", port=port, cause=error.strerror)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
