"""How phones reach the server: this computer's address, the token, and a QR code of both."""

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
# `_default_route` asks the system how it would reach this address. The address is reserved for
# documentation and is on no local network, so the system picks the default route. Nothing is ever
# sent to it.
OUTSIDE_ADDRESS = ("192.0.2.1", 9)
# A token of 144 random bits cannot be guessed, and still makes a small QR code.
TOKEN_BYTES = 18
# `TOKEN_BYTES` random bytes are written as 24 characters of URL-safe base 64.
TOKEN_PATTERN = r"[\w-]{24}"
# In a compact QR code, segno prints the light squares as block characters, which take the colour of
# the text. This escape code therefore asks for white text on black.
WHITE_ON_BLACK = "\x1b[97;40m"
# This escape code gives the terminal its own colours back.
RESET_COLOURS = "\x1b[0m"


def lan_hosts() -> list[str]:
    """Return this computer's IPv4 addresses, starting with the one that phones most likely reach.

    The address of the default route comes first, then the addresses that look like a home
    network's, and then the rest, which are often virtual adapters. A computer that is on no
    network gets the loopback address.
    """
    hosts = []
    for adapter in ifaddr.get_adapters():
        for entry in adapter.ips:
            # ifaddr gives an IPv4 address as a string, and an IPv6 address as a tuple.
            if not isinstance(entry.ip, str):
                continue
            address = ipaddress.ip_address(entry.ip)
            if not address.is_loopback and not address.is_link_local:
                hosts.append(str(address))
    if not hosts:
        return [LOOPBACK]
    default_host = _default_route() if len(hosts) > 1 else None

    def rank(host: str) -> int:
        if host == default_host:
            return 0
        if host.startswith("192.168."):
            return 1
        return 2 if host.startswith("10.") else 3

    return sorted(hosts, key=rank)


def _default_route() -> str | None:
    """Return our own address on the default route, or `None` if there is no such route.

    Connecting a datagram socket sends nothing. It only makes the system choose the address that
    it would send from.
    """
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(OUTSIDE_ADDRESS)
        return str(probe.getsockname()[0])
    return None


def kept_token(folder: Path, renew: bool) -> str:
    """Return the token that is kept in the folder, so that it stays valid after a restart.

    A new token is made and kept if `renew` is true, or if the file is missing or damaged.
    """
    path = folder / "village.token"
    if not renew:
        with suppress(OSError, ValueError):
            token = path.read_text(encoding="ascii").strip()
            if re.fullmatch(TOKEN_PATTERN, token):
                return token
    token = secrets.token_urlsafe(TOKEN_BYTES)
    write_atomically(path, f"{token}\n".encode(), mode=0o600)
    return token


def terminal_code(link: str, encoding: str) -> str:
    """Return a QR code of the link, as text to print on a terminal that uses this encoding."""
    # The compact form of the code needs block characters. Without them we print the large form,
    # which is twice as wide. The lowest error correction and a narrow border keep even the large
    # form within 80 columns.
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
