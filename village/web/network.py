"""How phones reach the server: this computer's address, the token, and the QR code that holds both."""

from __future__ import annotations

import ipaddress
import re
import secrets
import socket
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

import ifaddr
import segno

from village.disk import write_atomically

LOOPBACK = "127.0.0.1"
# Reserved for documentation, so it is on no local network.
ELSEWHERE = ("192.0.2.1", 9)
# Black on bright white, whatever the terminal's own colours.
BLACK_ON_WHITE, BLACK, WHITE, RESET = "\x1b[30;107m", "\x1b[40m", "\x1b[107m", "\x1b[0m"
# By whether the upper and the lower module are dark.
HALF_BLOCKS = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}


def _default_route() -> str | None:
    """Connecting a datagram socket sends nothing: it only has the system choose the address that it would send from."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as unsent:
        unsent.connect(ELSEWHERE)
        return str(unsent.getsockname()[0])
    return None


def lan_hosts() -> list[str]:
    """This machine's addresses: that of the default route, then those of a home network, then virtual adapters'."""
    listed = (
        ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
    )
    hosts = [
        str(ip)
        for ip in map(ipaddress.ip_address, listed)
        if not ip.is_loopback and not ip.is_link_local
    ]
    hosts.sort(key=lambda host: (not host.startswith("192.168."), not host.startswith("10.")))
    preferred = _default_route() if len(hosts) > 1 else None
    return sorted(hosts, key=lambda host: host != preferred) or [LOOPBACK]


def kept_token(folder: Path, renew: bool) -> str:
    """The same at each start, so that phones stay in, until it is renewed."""
    path = folder / "village.token"
    with suppress(OSError, ValueError):
        if not renew and re.fullmatch(
            r"[\w-]{24}", token := path.read_text(encoding="ascii").strip()
        ):
            return token
    token = secrets.token_urlsafe(18)
    write_atomically(path, f"{token}\n".encode(), mode=0o600)
    return token


def terminal_code(link: str, encoding: str) -> str:
    """A QR code in half blocks or, for an encoding that lacks them, in coloured spaces."""
    rows = [
        list(row) for row in segno.make(link, error="L", boost_error=False).matrix_iter(border=2)
    ]
    try:
        "".join(HALF_BLOCKS.values()).encode(encoding)
    except (UnicodeError, LookupError):
        return "\n".join(
            "".join((BLACK if dark else WHITE) + "  " for dark in row) + RESET for row in rows
        )
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=[0] * len(rows))
    lines = ("".join(HALF_BLOCKS[modules] for modules in zip(*pair, strict=True)) for pair in pairs)
    return "\n".join(BLACK_ON_WHITE + line + RESET for line in lines)
