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
# Python lets its threads take turns this often. At the default of 5 ms, a page would wait that
# long for a busy thread, such as one that is scoring, after each of its database queries.
SWITCH_INTERVAL_S = 0.0002
# After Ctrl-C, a request that is still running gets this long to finish.
SHUTDOWN_GRACE_S = 3


def run(
    port: int,
    data: Path | None,
    lan: bool,
    host: str | None,
    new_token: bool,
    lang: Lang | None,
    console_lang: Lang,
) -> None:
    """Serve the page until Ctrl-C is pressed. Most arguments are options of `village serve`.

    `lang` is the page's language, or `None` to follow each browser. `console_lang` is the language
    of what we print.

    If `host` is given, it is the only address that we listen on and print. Phones need the token
    with `lan`, and also with any `host` that is not a loopback address.
    """
    folder = data or platformdirs.user_data_path("village", appauthor=False)
    store = Store(folder)
    default_host = EVERY_ADDRESS if lan else LOOPBACK
    listener = _listen(host or default_host, port)
    # If port 0 was asked for, the system has now chosen a free port.
    bound_host, port = listener.getsockname()
    is_on_network = lan or not bound_host.startswith("127.")
    host_names = lan_hosts() if bound_host == EVERY_ADDRESS else [host or bound_host]
    addresses = [f"http://{name}:{port}" for name in host_names]

    site = Site(store, TableScorer(store), lang, host=host)
    if is_on_network:
        site.token = kept_token(folder, new_token)
        site.lan_address = addresses[0]
    elif new_token:
        # No token is needed today, but the old one must not work at the next start with `--lan`.
        kept_token(folder, renew=True)

    _print_directions(addresses, site.token, folder, console_lang)
    _serve(site, listener)


def _listen(host: str, port: int) -> socket.socket:
    """Return a listening socket, or raise a `VillageError` that says which option is wrong."""
    try:
        # We try any free port first, to tell a wrong address from a port that is in use.
        socket.create_server((host, 0)).close()
    except (OSError, UnicodeError, TypeError):
        raise VillageError(Text("error.bad_host", host=host)) from None
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise VillageError(Text("error.port", port=port, cause=error.strerror)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _print_directions(addresses: list[str], token: str | None, folder: Path, lang: Lang) -> None:
    """Print the links to open. If phones need a token, print a QR code of the first link too."""
    query = f"?token={token}" if token else ""
    first_link, *other_links = [f"{address}/{query}" for address in addresses]
    lines = [
        Text("page.open", address=first_link),
        *(Text("page.or_open", address=link) for link in other_links),
        Text("page.kept_in", folder=folder),
        Text("page.lan_on" if token else "page.lan_off"),
    ]
    print("\n".join(line.say(lang) for line in lines), flush=True)
    if token:
        typer.echo(terminal_code(first_link, sys.stdout.encoding), color=True)


def _serve(site: Site, listener: socket.socket) -> None:
    config = uvicorn.Config(
        make_app(site),
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=SHUTDOWN_GRACE_S,
        ws="none",
    )
    server = uvicorn.Server(config)
    # Ctrl-C cancels the requests that are still running, and uvicorn would log each as an error.
    # No change was confirmed to those phones, so nothing is lost and we hide the messages.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    site.scoring_queue.start(site.scorer)
    server.run([listener])
