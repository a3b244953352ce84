"""How phones reach the server: this computer's address, the token, and the QR code that holds both."""

from __future__ import annotations

import io
import ipaddress
import re
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import ifaddr
import segno

from village.disk import write_atomically

LOOPBACK = "127.0.0.1"
# Reserved for documentation, so it is on no local network.
ELSEWHERE = ("192.0.2.1", 9)
# segno draws the light modules in the colour of the text, so we ask for white text on black.
WHITE_ON_BLACK = "\x1b[97;40m"
# This escape code gives the terminal its own colours back.
RESET_COLOURS = "\x1b[0m"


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
    """Return a QR code of the link, as text to print on a terminal that uses this encoding."""
    # The least error correction gives the smallest code, and the narrow border keeps even the
    # large form within 80 columns.
    code = segno.make(link, error="L", boost_error=False)
    compact = _can_encode("▀▄█", encoding)
    drawn = io.StringIO()
    code.terminal(drawn, border=2, compact=compact)
    lines = drawn.getvalue().splitlines()
    # The large form is made of spaces in reverse video, and so has the terminal's own colours.
    if compact:
        lines = [WHITE_ON_BLACK + line + RESET_COLOURS for line in lines]
    return "\n".join(lines)


def _can_encode(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except (UnicodeError, LookupError):
        return False
    return True
