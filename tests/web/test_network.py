"""The page on other people's machines."""

import asyncio
import mimetypes
import re
import signal
import socket
import sys
from types import SimpleNamespace

import cv2
import ifaddr
import numpy as np
import pytest

from training.benchmarks.serving import Server
from village.web import network
from village.web.app import make_app
from village.web.results.saved_scoring import TableScorer
from village.web.site import Site
from village.web.store import Store

LINK = "http://192.168.178.120:8765/?token=" + "aB3-" * 6


def test_a_script_is_a_script_whatever_the_system_says(tmp_path, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    app, sent = make_app(Site(store := Store(tmp_path), TableScorer(store))), []

    async def send(message):
        sent.append(message)

    for name, kind in (
        ("page.js", b"text/javascript"),
        ("stepper.js", b"text/javascript"),
        ("village.css", b"text/css"),
    ):
        scope = {
            "type": "http",
            "method": "HEAD",
            "path": f"/static/{name}",
            "query_string": b"",
            "asgi": {"spec_version": "2.4"},
        }
        asyncio.run(app(scope | {"headers": [(b"host", b"localhost")]}, None, send))
        assert dict(sent[-2]["headers"])[b"content-type"].startswith(kind)


@pytest.mark.parametrize(("route", "first"), [("10.0.0.7", "10.0.0.7"), (None, "192.168.56.1")])
def test_the_address_of_the_default_route_comes_before_a_virtual_adapters(monkeypatch, route, first):
    addresses = ["127.0.0.1", "172.17.0.1", "192.168.56.1", "10.0.0.7"]
    monkeypatch.setattr(
        ifaddr, "get_adapters", lambda: [SimpleNamespace(ips=[SimpleNamespace(ip=ip)]) for ip in addresses]
    )
    monkeypatch.setattr(network, "_default_route", lambda: route)
    assert network.lan_hosts()[0] == first


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_code_scans_in_any_encoding(encoding):
    rows = []
    for line in network.terminal_code(LINK, encoding).encode(encoding).decode(encoding).splitlines():
        shown = re.sub(r"\x1b\[[\d;]+m", "", line)
        assert len(shown) <= 80
        if encoding == "cp1252":
            runs = re.findall(r"\[(7|49)m( +)", line)
            rows.append([colour == "49" for colour, spaces in runs for _ in spaces[::2]])
        else:
            assert line.startswith(network.WHITE_ON_BLACK)
            rows += [[char not in light_halves for char in shown] for light_halves in ("▀█", "▄█")]
    picture = np.kron(np.where(rows, 0, 255), np.ones((8, 8))).astype(np.uint8)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == LINK


def test_the_token_lasts_until_it_is_renewed(tmp_path):
    tokens = []
    for options in ([], [], ["--new-token"], []):
        server = Server(tmp_path, "--lan", "--host", "127.0.0.1", *options)
        try:
            tokens.append(server.token)
            assert server.get(f"/?token={tokens[0]}").status == (303 if len(tokens) < 3 else 403)
        finally:
            server.kill()
    assert tokens[0] == tokens[1] != tokens[2] == tokens[3]


def test_a_host_that_is_not_this_computers_is_explained(cli, tmp_path, monkeypatch):
    def not_ours(address):
        raise OSError(99, "Cannot assign requested address")

    monkeypatch.setattr(socket, "create_server", not_ours)
    result = cli("serve", "--host", "192.168.1.20", "--data", tmp_path)
    assert result.exit_code == 2 and "not a name or an address of this computer" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_during_an_upload_prints_no_traceback(tmp_path, capfd):
    server = Server(tmp_path)
    with socket.create_connection(("127.0.0.1", server.port)) as upload:
        upload.sendall(b"POST /sheets HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 1000\r\n\r\nhalf")
        assert server.get("/").status == 200
        server.process.send_signal(signal.SIGINT)
        server.process.communicate(timeout=60)
    assert capfd.readouterr().err.strip() == ""
