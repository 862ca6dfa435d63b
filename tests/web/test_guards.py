import os
import sys
import time
from pathlib import Path

import pytest

from neurochaos.web.server import Server

OWN = "http://127.0.0.1:8000"


@pytest.fixture
def client(flowers, visit):
    return visit("flowers.csv").client


@pytest.mark.parametrize(
    "path", ["/", "/secre/", "/secrets/", "/é/", "/0/state", "/static/page.js"]
)
def test_nothing_is_served_without_the_token(client, path):
    response = client.get(OWN + path)
    assert response.status_code == 403 and "secret" not in str(response.headers)


def test_another_host_or_origin_is_refused_even_with_the_token(client):
    for host in ("example.test:8000", "127.0.0.1.example.test:8000", "127.0.0.1:8001"):
        assert client.get(f"{OWN}/secret/", headers={"Host": host}).status_code == 403
    change = {"id": 1, "labels": [[0, "a"]]}
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:8001"}):
        assert client.post(f"{OWN}/secret/0/label", json=change, headers=headers).status_code == 403
    assert client.get(f"{OWN}/secret/0/state", headers={"Origin": "null"}).status_code == 403
    assert not Path("flowers.csv.labels.db").exists()
    assert client.get("http://localhost:8000/secret/").status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "static/../server.py",
        "static/%2e%2e/server.py",
        "static/..%2ftemplates%2fpage.html",
        "flowers.csv",
        "0/picture/0/0/100",
        "0/sound/0/0",
        "0/rows?rows=150",
        "0/cards?current=-1",
    ],
)
def test_no_other_file_or_row_is_served(client, path):
    assert client.get(f"{OWN}/secret/{path}").status_code in (404, 405)


def test_a_file_that_is_no_picture_any_more_is_not_served(media_folder, visit):
    visitor = visit(media_folder("pictures"))
    assert visitor.get("picture/0/0/100").data[8:12] == b"WEBP"
    for path in Path("pictures").rglob("*.tif"):
        path.write_text("private words")
    response = visitor.get("picture/0/0/100")
    assert response.status_code == 400 and "private" not in response.text


def test_the_browsers_ticket_works_once(client):
    assert client.get(f"{OWN}/ticket/").location == "/secret/"
    assert client.get(f"{OWN}/ticket/").status_code == 403


def test_each_run_has_its_own_secret_on_loopback(flowers, visit):
    session = visit("flowers.csv").session
    servers = [Server(session), Server(session)]
    tokens = {server.address.split("/")[3] for server in servers}
    assert [len(token) for token in tokens] == [32, 32]
    for server in servers:
        assert server._server.socket.getsockname()[0] == "127.0.0.1"
        server._server.close()


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script as the browser")
def test_the_browser_is_started_without_the_secret(flowers, serve):
    script = Path("browser").resolve()
    script.write_text('#!/bin/sh\necho "$1" > draft && mv draft asked')
    script.chmod(0o755)
    server = serve("flowers.csv", env=os.environ | {"BROWSER": str(script)})
    for _ in range(200):
        if Path("asked").exists():
            break
        time.sleep(0.05)
    asked, printed = Path("asked").read_text().split("/"), server.address.split("/")
    assert asked[2] == printed[2] and asked[3] != printed[3]
