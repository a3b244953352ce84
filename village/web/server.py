"""Starting the server, and telling people how to reach it."""

from __future__ import annotations

import ipaddress
import secrets
import socket
from pathlib import Path

import ifaddr
import platformdirs
import segno
import uvicorn

from village.web.app import make_app
from village.web.scores import Scorer
from village.web.site import Site
from village.web.store import Store
from village.words import Lang, Text, VillageError

LOOPBACK = "127.0.0.1"


def lan_hosts() -> list[str]:
    """This machine's addresses, those of a home network first. Containers and VPNs tend to take the others."""
    found = (
        ipaddress.ip_address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
    )
    hosts = [str(address) for address in found if not address.is_loopback and not address.is_link_local]
    return sorted(hosts, key=lambda host: (not host.startswith("192.168."), not host.startswith("10."))) or [LOOPBACK]


def run(port: int, data: Path | None, lan: bool, lang: Lang | None) -> None:
    folder = data or platformdirs.user_data_path("village", appauthor=False)
    store = Store(folder)
    try:
        listener = socket.create_server(("" if lan else LOOPBACK, port))
    except OSError as error:
        raise VillageError(Text("error.port", port=port, cause=error.strerror)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    addresses = [f"http://{host}:{listener.getsockname()[1]}" for host in (lan_hosts() if lan else [LOOPBACK])]
    token = secrets.token_urlsafe(18) if lan else None
    site = Site(store, Scorer(store), lang, token, addresses[0] if lan else None)

    links = [f"{address}/?token={token}" if token else f"{address}/" for address in addresses]
    lines = [Text("page.open", address=links[0]), *(Text("page.or_open", address=link) for link in links[1:])]
    lines += [Text("page.kept_in", folder=folder), Text("page.lan_on" if lan else "page.lan_off")]
    print("\n".join(line.say(lang or Lang.EN) for line in lines), flush=True)
    if lan:
        segno.make(links[0]).terminal(compact=True)
        print(flush=True)
    config = uvicorn.Config(
        make_app(site), log_level="warning", proxy_headers=False, timeout_graceful_shutdown=3, ws="none"
    )
    uvicorn.Server(config).run([listener])
